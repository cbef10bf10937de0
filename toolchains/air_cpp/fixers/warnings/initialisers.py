"""Member initialisers in another order than the one in which they run."""

from air_cpp.fixers.declarations.members import ancestors_of, field_named
from air_cpp.fixers.declarations.places import place_of, reports_of, same_step
from air_cpp.fixers.declarations.signatures import Signature, list_items, signature_around
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.warnings.site import Site
from air_lsp.api import FORCED, guess


def sort_initialisers(site: Site) -> list[Repair]:
    constructor = _constructor(site)
    if not constructor or constructor.source[constructor.suffix.stop] != ":" or not constructor.body:
        return []
    source, owner = constructor.source, constructor.owner
    lines = range(source.line(constructor.suffix.stop), source.line(constructor.body.start))
    if any(line in lines for line, _ in source.directives):
        return []
    bases = ancestors_of(owner, site.scene)

    def rank(item: range) -> tuple[int, int]:
        name = source[item.start]
        if field := field_named(name, owner, site.scene):
            return 1, field.at
        return 0, bases.index(name) if name in bases else 0

    items = list_items(source, constructor.suffix.stop + 1, constructor.body.start)
    ordered = sorted(items, key=rank)
    parameters = {parameter.name for parameter in constructor.parameters}
    early = [
        source[later.start]
        for number, item in enumerate(ordered)
        for later in ordered[number + 1 :]
        if source[later.start] in set(source.words(item[1:])) - parameters
    ]
    edits = [
        source.replace(old, source.text(new)) for old, new in zip(items, ordered, strict=True) if old != new
    ]
    basis = guess(f"{early[0]} is read before it is initialised") if early else FORCED
    return [Repair(f"Put the initialisers of {owner} in the order of its fields", edits, basis)]


def _constructor(site: Site) -> Signature | None:
    """GCC points at the field, and at the constructor in a note or a later message."""
    errors = same_step(site.error, site.scene)
    reports = [r for e in errors[errors.index(site.error) :] for r in reports_of(e)]
    is_gcc = site.error.code == "-Wreorder"
    report = (
        next((r for r in reports if "when initialized here" in r.message), None) if is_gcc else site.error
    )
    place = place_of(report, site.scene) if report else None
    return signature_around(*place) if place else None
