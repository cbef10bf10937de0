"""One snapshot in one shadow, on which changes are built."""

import asyncio
from collections.abc import Awaitable, Callable, Collection

from air_lsp.contracts.errors import AirError
from air_lsp.contracts.reports import Evidence
from air_lsp.patch.changeset import ChangedFiles, ChangeSet
from air_lsp.repair.toolchain import Build, Builder, Project
from air_lsp.workspace.checkout import Checkout
from air_lsp.workspace.last_green import LastGreen
from air_lsp.workspace.snapshot import Snapshot
from air_lsp.workspace.threads import finish_in_thread

# Stores a log under a label.
KeepLog = Callable[[str, str], Awaitable[Evidence]]


class Bench:
    def __init__(self, project: Project, checkout: Checkout, builder: Builder, snapshot: Snapshot) -> None:
        self.project = project
        self.checkout = checkout
        self.builder = builder
        self.snapshot = snapshot
        self._held: ChangeSet | None = None
        self._built: Build | None = None
        self._is_tested = False
        self._recent: ChangeSet | None = None
        self._last_green = LastGreen(checkout.folder / "green", project.is_source)

    def files(self, changes: ChangeSet) -> "SnapshotWith":
        return SnapshotWith(self.snapshot, changes)

    async def hold(self, changes: ChangeSet) -> None:
        """Make the shadow hold the snapshot with these changes."""
        if changes != self._held:
            self._held = self._built = None
            await self.checkout.sync(self.snapshot, changes, self.builder.invalidate)
            self._held, self._is_tested = changes, False

    async def build(self, changes: ChangeSet, first: Collection[str] = ()) -> Build:
        """If one of the outputs in `first` fails, the result may lack the errors of others."""
        await self.hold(changes)
        if self._built:
            return self._built
        build = await self.builder.build(first)
        self._built = build if build.ok or not first else None
        if not changes:
            await self.checkout.keep_products()
            if build.ok:
                await finish_in_thread(self._last_green.remember, self.snapshot)
        return build

    async def prepare_tests(self, changes: ChangeSet) -> None:
        """For changes that build. Takes back what earlier tests left, so that these find a clean build."""
        if self._is_tested:
            self._held = None
        if not (build := await self.build(changes)).ok:
            raise AirError(f"The same files built at first, and then did not: {build.errors[0]}")
        self._is_tested = True

    async def recent(self) -> ChangeSet:
        """What the user changed since the last build that passed, else since HEAD, else in HEAD."""
        if self._recent is None:
            self._recent = await asyncio.to_thread(self._last_green.changes_to, self.snapshot)
            if not self._recent and (repository := self.checkout.repository):
                is_source = self.project.is_source
                self._recent = await repository.recent(self.snapshot, self.snapshot.overlays, is_source)
        return self._recent


class SnapshotWith(ChangedFiles):
    def __init__(self, snapshot: Snapshot, changes: ChangeSet) -> None:
        super().__init__(snapshot, changes)
        self._paths = snapshot.paths()
        if any(None in (change.before, change.after) for change in changes):
            self._paths = snapshot.digests_with(changes).keys()

    def paths(self) -> Collection[str]:
        return self._paths
