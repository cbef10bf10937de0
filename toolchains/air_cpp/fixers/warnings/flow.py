"""Warnings about control flow, which often find a real bug."""

from air_cpp.fixers.declarations.blocks import is_name
from air_cpp.fixers.declarations.places import place_of
from air_cpp.fixers.declarations.signatures import signature_around
from air_cpp.fixers.declarations.source import one
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.warnings.site import Site
from air_lsp.api import FORCED, guess


def end_case(site: Site) -> list[Repair]:
    source = site.source
    places = [place_of(note, site.scene) for note in site.error.notes if note.message == "here"]
    label = next((place.at for place in places if place and place.source is source), site.at)
    if source[label] not in ("case", "default"):
        return []

    def inserted(statement: str) -> list[Edit]:
        if not source.starts_line(label):
            return [source.before(label, f"{statement} ")]
        offset = source.offset(source.line(label - 1) + 1)
        return [Edit(source.path, offset, offset, f"{source.indent(label - 1)}{statement}\n")]

    mark = "[[fallthrough]];" if site.has_cpp17 else "__attribute__((fallthrough));"
    return [
        Repair("End the case with break", inserted("break;"), FORCED),
        Repair("Mark the fall through as meant", inserted(mark), FORCED),
    ]


def drop_empty_body(site: Site) -> list[Repair]:
    source = site.source
    is_followed = source[site.at + 1] == "{" or source.depth(site.at + 1) > source.depth(site.at)
    if site.word != ";" or source[site.at - 1] != ")" or not is_followed:
        return []
    basis = guess("the empty body may be meant", "tests")
    return [Repair("Remove the ';' that cuts off the body", [source.remove(one(site.at))], basis)]


def return_result(site: Site) -> list[Repair]:
    source = site.source
    function = signature_around(source, site.at - (site.word == "}"))
    if not function or len(function.body) < 2:
        return []
    closer = function.body[-1]
    if function.name.startswith("operator") and function.return_type == (function.owner, "&"):
        value, basis = "*this", FORCED
    else:
        returned = source.words(function.returns)
        level = source.level(function.body.start + 1, closer)
        names = [
            source[at]
            for at in level
            if is_name(source[at])
            and source[at + 1] in ("=", ";", "{")
            and source.words(range(source.statement_start(at), at)) == returned
        ]
        if len(names) != 1 or not returned:
            return []
        value, basis = names[0], guess(f"nothing shows what {function.label} should return", "tests")
    if not source.starts_line(closer):
        return [Repair(f"Return {value}", [source.before(closer, f"return {value}; ")], basis)]
    offset, indent = source.offset(source.line(closer)), source.indent(function.body.start + 1)
    return [
        Repair(f"Return {value}", [Edit(source.path, offset, offset, f"{indent}return {value};\n")], basis)
    ]
