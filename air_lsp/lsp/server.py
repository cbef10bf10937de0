"""The read loop, and the life cycle that LSP prescribes."""

import logging
from collections.abc import AsyncIterator

from air_lsp.contracts.framing import BadFrame
from air_lsp.lsp import messages
from air_lsp.lsp.handshake import read_client
from air_lsp.lsp.messages import BadMessage, Code, Envelope, Id, Json, Send
from air_lsp.lsp.session import Session

_log = logging.getLogger(__name__)


class Server:
    def __init__(self, send: Send) -> None:
        self.shut_down = False
        self._send = send
        self._session: Session | None = None

    async def serve(self, frames: AsyncIterator[bytes | BadFrame]) -> str:
        """Returns what ended it."""
        async for body in frames:
            envelope = Envelope()
            try:
                if isinstance(body, BadFrame):
                    raise BadMessage(Code.PARSE_ERROR, f"A frame is malformed: {body.reason}.")
                message = messages.parse(body)
                envelope = messages.envelope_of(message)
                if envelope.method == "exit":
                    return "the editor sent exit without shutdown"
                await self._handle(envelope, message, body)
            except BadMessage as error:
                self._refuse(envelope, error.code, str(error))
            except Exception as error:
                # A bug in handling one message must not take the user's completion with it.
                _log.exception("Failed to handle %s", envelope.method)
                self._refuse(envelope, Code.INTERNAL_ERROR, f"Internal error: {error!r}.")
        return "the editor closed the connection"

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    async def _handle(self, envelope: Envelope, message: Json, body: bytes) -> None:
        if envelope.method is not None and envelope.id is not None:
            await self._request(envelope.id, envelope.method, message, body)
        elif envelope.method is None and "result" not in message and "error" not in message:
            raise BadMessage(Code.INVALID_REQUEST, "A message has no method, result or error.")
        elif self._session and envelope.method is not None:
            self._session.notify(envelope.method, message.get("params"), body)
        elif self._session and envelope.id is not None:
            self._session.respond(envelope.id, message)

    async def _request(self, request: Id, method: str, message: Json, body: bytes) -> None:
        if self.shut_down:
            raise BadMessage(Code.INVALID_REQUEST, "Air has been shut down.")
        if method == "initialize":
            if self._session:
                raise BadMessage(Code.INVALID_REQUEST, "Air is already initialized.")
            session = Session(read_client(message.get("params")), self._send)
            await session.initialize(request, message["params"])
            self._session = session
        elif self._session is None:
            raise BadMessage(Code.NOT_INITIALIZED, f"{method} came before initialize.")
        elif method == "shutdown":
            self.shut_down = True
            await self.close()
            self._send(messages.result(request, None))
        else:
            self._session.request(request, method, message, body)

    def _refuse(self, envelope: Envelope, code: Code, cause: str) -> None:
        if envelope.method is None:
            # It may have been a response, so its id is not one that the editor waits on.
            self._send(messages.failure(None, code, cause))
        elif envelope.id is None:
            self._send(messages.shown("warning", cause))
        else:
            self._send(messages.failure(envelope.id, code, cause))
