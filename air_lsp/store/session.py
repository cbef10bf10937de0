"""A session's database. The editor's server and the CLI may have it open at once."""

import asyncio
import json
import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.resources import files
from pathlib import Path

import aiosqlite
from filelock import AsyncFileLock

from air_lsp.contracts.errors import AirError
from air_lsp.contracts.events import ArtifactStored, Event, TurnMoved, TurnRecorded
from air_lsp.contracts.reports import ChangeReport, Evidence, FixReport, VerifyReport, to_json
from air_lsp.contracts.text import encode, printable
from air_lsp.patch.changeset import ChangeSet
from air_lsp.store.layout import LocalFolder
from air_lsp.store.records import Proposal, Turn, TurnKind, TurnState, pack, unpack

SCHEMA_VERSION = 1
_BUSY_SECONDS = 30


@asynccontextmanager
async def open_session(root: Path) -> AsyncIterator["Session"]:
    folder = LocalFolder(root)
    await asyncio.to_thread(folder.create)
    path = await asyncio.to_thread(folder.database)
    try:
        async with aiosqlite.connect(path, timeout=_BUSY_SECONDS, isolation_level=None) as database:
            await _prepare(database, path)
            yield Session(folder, database)
    except sqlite3.DatabaseError as error:
        raise AirError(
            f"Cannot use {path}: {error}. To start a new session, delete {folder.path}/current."
        ) from error


class Session:
    def __init__(self, folder: LocalFolder, database: aiosqlite.Connection) -> None:
        self.folder = folder
        self._database = database

    async def keep_log(self, label: str, text: str) -> Evidence:
        sha256 = await self._keep(label, encode(text))
        return Evidence(label, str(self.folder.artifact(sha256)), sha256)

    async def record(
        self,
        kind: TurnKind,
        report: FixReport | VerifyReport | ChangeReport,
        proposals: Sequence[Proposal] = (),
    ) -> None:
        stored = [await self._keep("proposal", await asyncio.to_thread(pack, p)) for p in proposals]
        gates = [] if isinstance(report, ChangeReport) else [report.gates]
        gates += [choice.gates for choice in report.choices] if isinstance(report, FixReport) else []
        async with self._transaction(TurnRecorded(report.id, kind, report.status)) as event:
            await self._database.execute(
                "INSERT INTO turns VALUES (?, ?, ?, ?, 'answered', NULL, ?, ?)",
                (report.id, kind, report.status, json.dumps(to_json(report)), event, event),
            )
            await self._database.executemany(
                "INSERT INTO proposals VALUES (?, ?, ?)",
                [(report.id, choice, artifact) for choice, artifact in enumerate(stored, 1)],
            )
            await self._database.executemany(
                "INSERT INTO gates VALUES (?, ?, ?, ?, ?, ?)",
                [
                    (
                        report.id,
                        choice,
                        g.name,
                        g.result,
                        printable(g.reason),
                        g.evidence[0].sha256 if g.evidence else None,
                    )
                    for choice, of_choice in enumerate(gates)
                    for g in of_choice
                ],
            )

    async def back_up(self, changes: ChangeSet) -> str:
        return await self._keep("backup", pack(changes))

    async def move(self, turn_id: str, state: TurnState, backup: str | None = None) -> None:
        async with self._transaction(TurnMoved(turn_id, state)) as event:
            await self._database.execute(
                "UPDATE turns SET state = ?, backup = coalesce(?, backup), moved = ? WHERE id = ?",
                (state, backup, event, turn_id),
            )

    async def turn(self, turn_id: str) -> Turn | None:
        return await self._turn("id = ?", printable(turn_id))

    async def last_proposing_turn(self) -> Turn | None:
        return await self._turn("kind IN (?, ?) ORDER BY recorded DESC", "fix", "verify")

    async def last_moved_to(self, state: TurnState) -> Turn | None:
        return await self._turn("state = ? ORDER BY moved DESC", state)

    async def proposals(self, turn: Turn) -> list[Proposal]:
        rows = await self._database.execute_fetchall(
            "SELECT artifact FROM proposals WHERE turn = ? ORDER BY choice", (turn.id,)
        )
        return await asyncio.to_thread(
            lambda: [unpack(self.folder.read_artifact(row[0]), Proposal) for row in rows]
        )

    async def applied_changes(self, turn: Turn) -> ChangeSet:
        return unpack(await asyncio.to_thread(self.folder.read_artifact, turn.backup or ""), ChangeSet)

    async def _turn(self, condition: str, *values: str) -> Turn | None:
        query = f"SELECT id, kind, status, state, backup FROM turns WHERE {condition} LIMIT 1"
        return next((Turn(*row) for row in await self._database.execute_fetchall(query, values)), None)

    async def _keep(self, label: str, content: bytes) -> str:
        sha256 = await asyncio.to_thread(self.folder.write_artifact, content)
        async with self._transaction(ArtifactStored(sha256, label)):
            await self._database.execute(
                "INSERT OR IGNORE INTO artifacts VALUES (?, ?, ?)", (sha256, len(content), label)
            )
        return sha256

    @asynccontextmanager
    async def _transaction(self, event: Event) -> AsyncIterator[int | None]:
        """Yields the event's number. The event commits with what is written meanwhile, or not at all."""
        payload = to_json(event)
        try:
            await self._database.execute("BEGIN IMMEDIATE")
            cursor = await self._database.execute(
                "INSERT INTO events (type, payload) VALUES (?, ?)", (payload.pop("type"), json.dumps(payload))
            )
            yield cursor.lastrowid
            await self._database.commit()
        except BaseException:
            await self._database.rollback()
            raise


async def _prepare(database: aiosqlite.Connection, path: Path) -> None:
    # Switching to WAL does not wait for a busy database, so only one process sets it up at a time.
    async with AsyncFileLock(path.with_suffix(".lock")):
        ((version,),) = await database.execute_fetchall("PRAGMA user_version")
        if version > SCHEMA_VERSION:
            raise AirError(
                f"{path} was written by a newer Air (format {version}). Upgrade air-lsp to open it."
            )
        if version == 0:
            schema = files(__package__).joinpath("schema.sql").read_text("utf-8")
            await database.executescript(
                f"PRAGMA journal_mode = WAL; BEGIN; {schema} PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;"
            )
    await database.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = OFF;")
