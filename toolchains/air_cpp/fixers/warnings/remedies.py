"""One rule for all warnings, so that a file's warnings of every kind cost one build together."""

from collections.abc import Sequence

from air_cpp.fixers.declarations.places import offer, offer_for_all, offer_rivals, place_of
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.scene import Scene
from air_cpp.fixers.warnings import (
    flow,
    formats,
    initialisers,
    parentheses,
    signs,
    spelling,
    unused,
    variables,
)
from air_cpp.fixers.warnings.site import Site, SiteRepairer
from air_lsp.api import Candidate, Diagnostic

# The repairs of one warning here all behave alike.
_ALIKE: dict[str, SiteRepairer] = {
    "-Wunused-variable": variables.drop_variable,
    "-Wunused-const-variable": variables.drop_variable,
    "-Wunused-but-set-variable": variables.drop_written_variable,
    "-Wunused-parameter": unused.unname_parameter,
    "-Wunused-but-set-parameter": unused.unname_parameter,
    "-Wunused-function": unused.drop_function,
    "-Wunused-lambda-capture": unused.drop_capture,
    "-Wunused-label": unused.drop_label,
    "-Wunused-local-typedef": unused.drop_alias,
    "-Wunused-local-typedefs": unused.drop_alias,
    "-Wunused-private-field": unused.mark_field,
    "-Wreorder": initialisers.sort_initialisers,
    "-Wreorder-ctor": initialisers.sort_initialisers,
    "-Wsuggest-override": spelling.add_override,
    "-Winconsistent-missing-override": spelling.add_override,
    "-Winconsistent-missing-destructor-override": spelling.add_override,
    "-Wsuggest-destructor-override": spelling.add_override,
    "-Wextra-semi": spelling.drop_semicolon,
    "-Wextra-semi-stmt": spelling.drop_semicolon,
    "-Wc++98-compat-extra-semi": spelling.drop_semicolon,
    "-Wpedantic": spelling.drop_semicolon,
    "-Wpessimizing-move": spelling.drop_move,
    "-Wredundant-move": spelling.drop_move,
    "-Wcatch-value": spelling.catch_by_reference,
    "-Wrange-loop-construct": spelling.loop_by_reference,
    "-Wignored-qualifiers": spelling.drop_return_const,
    "-Wzero-as-null-pointer-constant": spelling.write_nullptr,
    "-Wstrict-prototypes": spelling.write_void,
    "-Wnon-virtual-dtor": spelling.make_destructor_virtual,
    "-Wformat": formats.match_specifier,
    "-Wlogical-op-parentheses": parentheses.group,
    "-Wbitwise-op-parentheses": parentheses.group,
}
# These warnings may have found a bug, and then their repairs are different programs.
_RIVALS: dict[str, SiteRepairer] = {
    "-Wsign-compare": signs.compare_alike,
    "-Wparentheses": parentheses.group,
    "-Wshift-op-parentheses": parentheses.group,
    "-Wimplicit-fallthrough": flow.end_case,
    "-Wempty-body": flow.drop_empty_body,
    "-Wreturn-type": flow.return_result,
}


def remedy_warning(error: Diagnostic, scene: Scene) -> Sequence[Candidate]:
    repairs = _repairs(error, scene)
    if error.code in _RIVALS and len(repairs) > 1:
        return offer_rivals(repairs, f"{error.code} may have found a bug", scene)
    return [*offer_for_all(error, scene, _undisputed), *offer(repairs[1:], scene)] if repairs else []


def _undisputed(error: Diagnostic, scene: Scene) -> Repair | None:
    repairs = _repairs(error, scene)
    return repairs[0] if len(repairs) == 1 or (repairs and error.code in _ALIKE) else None


def _repairs(error: Diagnostic, scene: Scene) -> Sequence[Repair]:
    remedy = _ALIKE.get(error.code or "") or _RIVALS.get(error.code or "")
    place = place_of(error, scene) if remedy else None
    if not remedy or not place or place.source.line(place.at) != error.line:
        return []
    return remedy(Site(error, *place, scene))
