"""An override that is out of step with the function that it overrides."""

import re
from collections.abc import Sequence

from air_cpp.fixers.declarations.members import (
    ancestors_of,
    earlier_forms,
    functions_named,
    is_same,
    redeclarations,
)
from air_cpp.fixers.declarations.places import offer, offer_for_all, place_of
from air_cpp.fixers.declarations.reshaping import closeness, reconcile
from air_cpp.fixers.declarations.signatures import Signature, signature_around, signatures_named
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Basis, Candidate, Diagnostic, guess

_SYMPTOM = re.compile(
    r".* marked '(?:override|final)',? (?:but|hides)|only virtual member functions can be marked"
    r"|looser exception"
    r"|conflicting return type|exception specification of overriding"
    r"|virtual function .* has a different return"
    r"|invalid covariant return|return type of virtual function|.* hides overloaded virtual"
)
_ABSTRACT = re.compile(
    r"abstract (?:class )?type '(?:[\w: ]*[: ])?(\w+)|'(?:[\w: ]*[: ])?(\w+)' is an abstract class"
)


def match_override(error: Diagnostic, scene: Scene) -> Sequence[Candidate]:
    return [*offer_for_all(error, scene, _likeliest), *offer(_repairs(error, scene)[1:], scene)]


def _likeliest(error: Diagnostic, scene: Scene) -> Repair | None:
    return next(iter(_repairs(error, scene)), None)


def _repairs(error: Diagnostic, scene: Scene) -> list[Repair]:
    derived = _override(error, scene)
    if not derived:
        return []
    source = derived.source
    namesakes = (f for f in signatures_named(source, derived.name) if f != derived)
    siblings = [f for f in namesakes if source.parent[f.start] == source.parent[derived.start]]
    inherited = [
        function
        for owner in ancestors_of(derived.owner, scene)
        for function in functions_named(derived.name, owner, scene)
        if function.is_in_class and not any(is_same(function, sibling) for sibling in siblings)
    ]
    virtual = [f for f in inherited if "virtual" in f.prefix or f.mark("override")]
    if virtual:
        base = max(virtual, key=lambda function: closeness(function, derived))
        return reconcile(redeclarations(base, scene), redeclarations(derived, scene), scene)
    return [
        Repair(
            f"Make {base.label} virtual",
            [base.source.before(base.returns.start, "virtual ")],
            _basis(base, scene),
        )
        for base in inherited[:1]
        if base.shape == derived.shape and derived.mark("override") and "static" not in base.prefix
    ]


def _basis(base: Signature, scene: Scene) -> Basis:
    was_virtual = any("virtual" in old.prefix for old in earlier_forms(base, scene))
    return guess(f"you have just removed 'virtual' from {base.label}") if was_virtual else FORCED


def _override(error: Diagnostic, scene: Scene) -> Signature | None:
    if _SYMPTOM.match(error.message):
        place = place_of(error, scene)
        return signature_around(*place) if place else None
    found = _ABSTRACT.search(error.message)
    for note in error.notes if found else ():
        place = place_of(note, scene) if "virtual " in note.message else None
        if found and place and (pure := signature_around(*place)) and pure.is_pure:
            for function in functions_named(pure.name, found[1] or found[2], scene):
                if function.is_in_class and not is_same(function, pure):
                    return function
    return None
