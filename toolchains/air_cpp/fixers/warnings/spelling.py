"""Warnings whose repair is another way to write the same thing."""

from air_cpp.fixers.declarations.blocks import is_name
from air_cpp.fixers.declarations.signatures import signature_around
from air_cpp.fixers.declarations.source import one
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.warnings.site import Site
from air_lsp.api import FORCED


def add_override(site: Site) -> list[Repair]:
    function = signature_around(site.source, site.at)
    if not function or not function.is_in_class:
        return []
    return [
        Repair(
            f"Mark {function.label} override",
            [site.source.after(function.suffix.stop - 1, " override")],
            FORCED,
        )
    ]


def drop_semicolon(site: Site) -> list[Repair]:
    if site.word != ";" or "';'" not in site.error.message or "no semicolon" in site.error.message:
        return []
    source = site.source
    edit = source.remove(one(site.at)) if source.starts_line(site.at) else source.replace(one(site.at), "")
    return [Repair("Remove the extra ';'", [edit], FORCED)]


def drop_move(site: Site) -> list[Repair]:
    source = site.source
    at = next((i for i in range(site.at - 1, site.at + 4) if source.words((i, i + 1)) == ("move", "(")), None)
    if at is None or source.words((at - 2, at - 1)) != ("std", "::") or at + 1 not in source.partner:
        return []
    closer = source.partner[at + 1]
    edit = source.replace(range(at - 2, closer + 1), source.text(range(at + 2, closer)))
    return [Repair("Remove the needless std::move", [edit], FORCED)]


def catch_by_reference(site: Site) -> list[Repair]:
    source = site.source
    opener = source.parent[site.at] if site.word != ")" else source.partner.get(site.at, -1)
    if source[opener - 1] != "catch" or opener not in source.partner:
        return []
    last = source.partner[opener] - 1
    is_named = last > opener + 1 and is_name(source[last]) and source[last - 1] not in ("::", "const")
    edits = [source.after(last - is_named, "&")]
    if source[opener + 1] != "const":
        constant = [*edits, source.before(opener + 1, "const ")]
        return [Repair("Catch by reference", constant, FORCED), Repair("Catch by reference", edits, FORCED)]
    return [Repair("Catch by reference", edits, FORCED)]


def loop_by_reference(site: Site) -> list[Repair]:
    if "creates a copy" not in site.error.message or site.source[site.at - 1] == "&":
        return []
    return [Repair(f"Take {site.subject} by reference", [site.source.after(site.at - 1, "&")], FORCED)]


def drop_return_const(site: Site) -> list[Repair]:
    source = site.source
    function = signature_around(source, site.at)
    if not function or "return type" not in site.error.message:
        return []
    spare = source.find("const", function.returns)[-1:]
    return [
        Repair(f"Remove the idle const from the result of {function.label}", [source.remove(one(at))], FORCED)
        for at in spare
    ]


def write_nullptr(site: Site) -> list[Repair]:
    if site.word not in ("0", "0L", "NULL"):
        return []
    return [Repair("Write nullptr", [site.source.replace(one(site.at), "nullptr")], FORCED)]


def write_void(site: Site) -> list[Repair]:
    function = signature_around(site.source, site.at)
    if not function or function.close != function.named.stop + 1:
        return []
    return [Repair(f"Declare {function.name}(void)", [site.source.before(function.close, "void")], FORCED)]


def make_destructor_virtual(site: Site) -> list[Repair]:
    source = site.source
    if site.word == "~":
        return [Repair(f"Make ~{source[site.at + 1]} virtual", [source.before(site.at, "virtual ")], FORCED)]
    brace = next((i for i in source.level(site.at) if source[i] == "{"), None)
    if brace not in source.partner:
        return []
    members = list(source.level(brace + 1, source.partner[brace]))
    for at in members:
        if source.words((at, at + 1)) == ("~", site.word):
            return [Repair(f"Make ~{site.word} virtual", [source.before(at, "virtual ")], FORCED)]
    first = next((at for at in members if source[at] == "virtual"), None)
    if first is None:
        return []
    gap = f"\n{source.indent(first)}" if source.starts_line(first) else " "
    edit = source.before(first, f"virtual ~{site.word}() = default;{gap}")
    return [Repair(f"Give {site.word} a virtual destructor", [edit], FORCED)]
