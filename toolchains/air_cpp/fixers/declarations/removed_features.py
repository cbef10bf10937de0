"""What C++17 removed, and old code still has when a newer compiler makes C++17 the default."""

from air_cpp.fixers.declarations.places import offer, place_of, together
from air_cpp.fixers.declarations.source import one
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Candidate, Diagnostic


def drop_removed_feature(error: Diagnostic, scene: Scene) -> list[Candidate]:
    if not _removal(error, scene):
        return []
    # A declaration and its definition must lose an exception specification together.
    return offer([together([repair for other in scene.errors if (repair := _removal(other, scene))])], scene)


def _removal(error: Diagnostic, scene: Scene) -> Repair | None:
    if "ISO C++17 does not allow" not in error.message or not (place := place_of(error, scene)):
        return None
    source, at = place
    if "'register'" in error.message:
        # GCC points at the name that is declared, and Clang at the keyword.
        found = source.find("register", range(source.statement_start(at), at + 1))
        return Repair("Remove 'register'", [source.remove(one(found[-1]))], FORCED) if found else None
    if source[at] != "throw" or at + 1 not in source.partner:
        return None
    span = range(at, source.partner[at + 1] + 1)
    # Without one, a destructor would promise not to throw.
    is_destructor = at - 1 in source.partner and source[source.partner[at - 1] - 2] == "~"
    edit = source.replace(span, "noexcept(false)") if is_destructor else source.remove(span)
    return Repair("Remove dynamic exception specifications", [edit], FORCED)
