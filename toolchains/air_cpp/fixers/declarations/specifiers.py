"""What belongs only on a declaration, repeated on the definition."""

import re
from collections.abc import Sequence

from air_cpp.fixers.declarations.members import redeclarations
from air_cpp.fixers.declarations.places import offer_for_all, place_of
from air_cpp.fixers.declarations.signatures import Signature, signature_around
from air_cpp.fixers.declarations.source import one
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Candidate, Diagnostic, guess

_SPECIFIER = re.compile(
    r"'(?:virtual|explicit|static|override|final)' (?:outside class|can only be specified inside"
    r"|specifier is not al)"
    r"|cannot declare member function .* to have static linkage|virt-specifiers in"
    r"|'static' may not be used when defin"
)
_DEFAULT = re.compile(r"default argument given for parameter|redefinition of default argument")
_QUALIFIER = re.compile(r"extra qualification")


def drop_repeated_specifier(error: Diagnostic, scene: Scene) -> Sequence[Candidate]:
    return offer_for_all(error, scene, _repair)


def _repair(error: Diagnostic, scene: Scene) -> Repair | None:
    is_mine = any(pattern.match(error.message) for pattern in (_SPECIFIER, _DEFAULT, _QUALIFIER))
    if not is_mine or not (place := place_of(error, scene)) or place.source.unmatched:
        return None
    source, at = place
    function = signature_around(source, at)
    if _QUALIFIER.match(error.message):
        if not function or not function.qualifiers:
            return None
        edit = source.replace(function.qualifiers, "")
        return Repair(f"Remove the extra qualifier from {function.label}", [edit], FORCED)
    if _DEFAULT.match(error.message):
        return _without_defaults(function, scene) if function else None
    if function and not function.qualifiers:
        return None
    head = source.level(source.statement_start(at), function.suffix.stop if function else at + 1)
    spare = [i for i in head if source[i] in ("virtual", "explicit", "static", "override", "final")]
    title = f"Remove '{' '.join(source.words(spare))}' from the definition"
    return Repair(
        title + (f" of {function.label}" if function else ""), [source.remove(one(i)) for i in spare], FORCED
    )


def _without_defaults(function: Signature, scene: Scene) -> Repair:
    source, edits, basis = function.source, [], FORCED
    for declaration in redeclarations(function, scene)[1:2]:
        for own, declared in zip(function.parameters, declaration.parameters, strict=True):
            if own.default and declared.default:
                edits.append(source.remove(own.default))
                if source.words(own.default) != declaration.source.words(declared.default):
                    basis = guess(f"the declaration has another default for '{own.name}'")
    return Repair(f"Remove the repeated default argument from {function.label}", edits, basis)
