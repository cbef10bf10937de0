"""A parameter, function, capture, label, alias or field that nothing uses."""

from air_cpp.filekinds import is_header
from air_cpp.fixers.declarations.places import earlier_source
from air_cpp.fixers.declarations.signatures import list_items, signature_around
from air_cpp.fixers.declarations.source import Source, one
from air_cpp.fixers.editing import Edit, Repair
from air_cpp.fixers.warnings.site import Site
from air_lsp.api import FORCED, guess


def unname_parameter(site: Site) -> list[Repair]:
    source, name = site.source, site.subject
    opener = next((index for index in source.around(site.at) if source[index] == "("), None)
    if opener is None or opener not in source.partner:
        return []
    named = source.find(name, range(site.at, source.partner[opener]))
    body = next((i for i in source.level(source.partner[opener] + 1) if source[i] == "{"), None)
    if not named or body not in source.partner:
        return []
    title = f"Mark the parameter {name} as unused"
    if not site.is_c and not source.find(name, range(named[0] + 1, source.partner[body])):
        return [Repair(title, [source.replace(one(named[0]), f"/*{name}*/")], FORCED)]
    if not source.starts_line(body + 1):
        return [Repair(title, [source.after(body, f" (void){name};")], FORCED)]
    indent = source.indent(body + 1) + ("    " if source[body + 1] == "}" else "")
    offset = source.offset(source.line(body) + 1)
    return [Repair(title, [Edit(source.path, offset, offset, f"{indent}(void){name};\n")], FORCED)]


def drop_function(site: Site) -> list[Repair]:
    source = site.source
    function = signature_around(source, site.at)
    if not function or site.at not in function.named or function.qualifiers or function.is_in_class:
        return []
    name, start = function.name, function.start
    if is_header(source.path) and "static" in function.prefix and function.body:
        return [Repair(f"Make {name} inline", [source.before(function.returns.start, "inline ")], FORCED)]
    mark = Repair(f"Mark {name} as possibly unused", [source.before(start, site.unused_attribute)], FORCED)
    earlier = earlier_source(source.path, site.scene)
    if earlier and len(earlier.find(name)) > len(source.find(name)):
        mark = mark._replace(basis=guess(f"the last call of {name} was just removed, perhaps by mistake"))
    # New work is about to be used, and a mention may be in another configuration.
    is_wanted = (earlier and not earlier.find(name)) or len(source.find(name)) > 1
    if is_wanted or any(name in text for _, text in source.directives):
        return [mark]
    removal = _paragraph(source, range(start, function.body.stop or function.suffix.stop + 1))
    return [Repair(f"Remove the unused function {name}", [removal], mark.basis), mark]


def drop_capture(site: Site) -> list[Repair]:
    source = site.source
    opener = source.parent[site.at]
    if source[opener] != "[" or opener not in source.partner:
        return []
    # Together, since removing two neighbours one by one would edit their comma twice.
    places = [e for e in site.scene.errors if (e.code, e.file) == (site.error.code, site.error.file)]
    unused = {source.at(e.line or 1, e.column or 1) for e in places}
    items = list_items(source, opener + 1, source.partner[opener])
    kept = [item for item in items if not unused & set(item) or "(" in source.words(item)]
    edit = source.replace(range(opener + 1, source.partner[opener]), ", ".join(map(source.text, kept)))
    return [Repair(f"Remove the unused capture {site.subject}", [edit], FORCED)]


def drop_label(site: Site) -> list[Repair]:
    source = site.source
    if source[site.at + 1] != ":" or any(source[at - 1] == "goto" for at in source.find(site.word)):
        return []
    is_in_switch = source[source.partner.get(source.parent[site.at] - 1, 0) - 1] == "switch"
    basis = guess(f"'{site.word}' may be a misspelt case") if is_in_switch else FORCED
    return [
        Repair(f"Remove the unused label {site.word}", [source.remove(range(site.at, site.at + 2))], basis)
    ]


def drop_alias(site: Site) -> list[Repair]:
    source = site.source
    start = source.statement_start(site.at)
    span = range(start, next((i for i in source.level(site.at) if source[i] == ";"), start) + 1)
    scope = range(start, source.partner.get(source.parent[start], start))
    if not span or source[start] not in ("using", "typedef") or len(source.find(site.word, scope)) > 1:
        return []
    return [Repair(f"Remove the unused alias {site.word}", [source.remove(span)], FORCED)]


def mark_field(site: Site) -> list[Repair]:
    """Removing it would change the layout of the class."""
    edit = site.source.before(site.source.statement_start(site.at), site.unused_attribute)
    return [Repair(f"Mark {site.word} as possibly unused", [edit], FORCED)]


def _paragraph(source: Source, span: range) -> Edit:
    """With the comment above it, and one of the blank lines around it."""
    if not (source.starts_line(span.start) and source.starts_line(span.stop)):
        return source.remove(span)
    first, last = source.line(span.start), source.line(span[-1])
    while first > 1 and source.lines[first - 2].lstrip().startswith(b"//"):
        first -= 1
    is_spaced = first == 1 or not source.lines[first - 2].strip()
    if is_spaced and last < len(source.lines) - 1 and not source.lines[last].strip():
        last += 1
    return Edit(source.path, source.offset(first), source.offset(last + 1), "")
