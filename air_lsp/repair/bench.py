"""One snapshot in one shadow, on which changes are built."""

from collections.abc import Awaitable, Callable, Collection

from air_lsp.contracts.reports import Evidence
from air_lsp.patch.changeset import ChangedFiles, ChangeSet
from air_lsp.repair.toolchain import Build, Builder, Project
from air_lsp.workspace.checkout import Checkout
from air_lsp.workspace.snapshot import Snapshot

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

    def files(self, changes: ChangeSet) -> "SnapshotWith":
        return SnapshotWith(self.snapshot, changes)

    async def hold(self, changes: ChangeSet) -> None:
        """Make the shadow hold the snapshot with these changes."""
        if changes != self._held:
            self._held = self._built = None
            await self.checkout.sync(self.snapshot, changes, self.builder.invalidate)
            self._held = changes

    async def build(self, changes: ChangeSet) -> Build:
        await self.hold(changes)
        if self._built is None:
            self._built = await self.builder.build()
            if not changes:
                await self.checkout.keep_products()
        return self._built


class SnapshotWith(ChangedFiles):
    def __init__(self, snapshot: Snapshot, changes: ChangeSet) -> None:
        super().__init__(snapshot, changes)
        self._paths = snapshot.paths()
        if any(None in (change.before, change.after) for change in changes):
            self._paths = snapshot.digests_with(changes).keys()

    def paths(self) -> Collection[str]:
        return self._paths
