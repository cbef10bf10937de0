"""A scripted model on loopback that speaks Anthropic's streaming protocol."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    text: str = ""
    # None closes the stream before it says why it ended.
    stop_reason: str | None = "end_turn"
    status: int = 200
    # An error event, sent after the text.
    error: str | None = None
    # A held reply waits for `release` before it sends anything.
    held: bool = False
    asked: threading.Event = field(default_factory=threading.Event)
    release: threading.Event = field(default_factory=threading.Event)


class ModelServer:
    """`with ModelServer("first reply", Reply(...)) as model:`, then give Air `model.environment`."""

    def __init__(self, *replies):
        self.replies = [reply if isinstance(reply, Reply) else Reply(reply) for reply in replies]
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.script = self
        self.environment = {
            "AIR_PROVIDER": "anthropic",
            "AIR_MODEL": "scripted",
            "AIR_BASE_URL": f"http://127.0.0.1:{self._server.server_port}",
            "ANTHROPIC_API_KEY": "dummy-test-key",
        }

    def __enter__(self):
        threading.Thread(
            target=self._server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True
        ).start()
        return self

    def __exit__(self, *_):
        for reply in self.replies:
            reply.release.set()
        self._server.shutdown()
        self._server.server_close()

    def said(self, number):
        """The last user message of a request."""
        return self.requests[number]["messages"][-1]["content"]


def block(path, search, replace):
    return f"{path}\n<<<<<<< SEARCH\n{search}\n=======\n{replace}\n>>>>>>> REPLACE\n"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        script = self.server.script
        script.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        unscripted = len(script.requests) > len(script.replies)
        reply = (
            Reply(status=500, error="no reply is scripted")
            if unscripted
            else script.replies[len(script.requests) - 1]
        )
        reply.asked.set()
        if reply.held:
            reply.release.wait()
        error = {"type": "error", "error": {"type": "api_error", "message": reply.error}}
        try:
            self.send_response(reply.status)
            self.send_header(
                "Content-Type", "text/event-stream" if reply.status == 200 else "application/json"
            )
            self.end_headers()
            if reply.status != 200:
                self.wfile.write(json.dumps(error).encode())
                return
            for event in _events(reply, error):
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
        except ConnectionError:
            pass

    def log_message(self, *_):
        pass


def _events(reply, error):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [],
        "usage": usage,
    }
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
    for start in range(0, len(reply.text), 7):
        delta = {"type": "text_delta", "text": reply.text[start : start + 7]}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
    if reply.error:
        yield error
    elif reply.stop_reason:
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": {"stop_reason": reply.stop_reason}, "usage": usage}
        yield {"type": "message_stop"}
