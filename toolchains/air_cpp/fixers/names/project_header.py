"""A name that one of the project's headers declares, in a file that does not include it."""

import posixpath
from collections.abc import Sequence

from air_cpp.fixers.names.cycle import break_cycle
from air_cpp.fixers.names.inclusion import Inclusion
from air_cpp.fixers.names.lookup import Declared, declarations_of, headers_of, is_found
from air_cpp.fixers.names.remedy import Include, Remedy
from air_cpp.fixers.names.source import Source
from air_cpp.fixers.names.unknown import Unknown
from air_cpp.fixers.scene import Scene
from air_lsp.api import Diagnostic, one_of


def project_header(unknown: Unknown, scene: Scene) -> list[Remedy]:
    source, index = unknown.source, unknown.index
    if unknown.is_member or unknown.qualifier[:1] == ("std",):
        return []
    # A namespace is opened in many headers, so it is the name after it that tells which.
    last = index
    while True:
        found = [
            declared
            for declared in declarations_of(source.word(last), headers_of(scene), scene)
            if is_found(declared.declaration, source, last) and declared.source is not source
        ]
        if source.word(last + 1) != "::" or not any(d.declaration.kind == "namespace" for d in found):
            break
        last += 2
    found = [declared for declared in found if declared.declaration.within.kind == "namespace"]
    defining = [declared for declared in found if declared.declaration.kind not in ("forward", "using")]
    reached = scene.shared(Inclusion).reached
    for declared in defining:
        if source.path in reached(declared.source.path) and declared.declaration.kind == "type":
            return break_cycle(source, declared, unknown.error, scene)
    # An inline function is of no use without its body.
    inline = [d for d in defining if d.declaration.kind == "function" and d.declaration.has_body]
    is_declared_apart = all(d.source.path in reached(body.source.path) for d in defining for body in inline)
    return including_one_of(
        (inline if is_declared_apart else []) or defining or found, source, index, unknown.error, scene
    )


def including_one_of(
    found: Sequence[Declared], source: Source, index: int, error: Diagnostic, scene: Scene
) -> list[Remedy]:
    inclusion = scene.shared(Inclusion)
    headers = list(dict.fromkeys(declared.source.path for declared in found))
    if set(headers) & set(inclusion.reached(source.path)):
        return []
    headers.sort(key=lambda header: -len(posixpath.commonpath([header, source.path])))
    # A header that brings in another of them only adds to that one, as an `-inl.h` does.
    basic = [h for h in headers if not any(other in inclusion.reached(h)[1:] for other in headers)] or headers
    spellings = [spelt for header in basic if (spelt := inclusion.spell(header, source.path, error))]
    if not spellings:
        spellings = [_beyond_include_path(header, source.path, inclusion) for header in basic]
    return [
        Remedy(
            includes=(Include(source.path, spelt, index),),
            basis=one_of(spellings, "several headers declare the name"),
        )
        for spelt in spellings
    ]


def _beyond_include_path(header: str, includer: str, inclusion: Inclusion) -> str:
    """The usual spelling leaves the include path to be repaired next."""
    usual = [
        spelt
        for spelt, _ in inclusion.spellings_in_use(header).most_common()
        if "/include/" in f"/{header}" and inclusion.resolve(spelt, includer) == header
    ]
    return (
        usual[0] if usual else '"' + posixpath.relpath(f"/{header}", f"/{posixpath.dirname(includer)}") + '"'
    )
