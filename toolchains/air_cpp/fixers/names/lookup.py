"""Name lookup, as near as tokens allow: who declares a name, and whether a place can see it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from air_cpp.filekinds import is_header
from air_cpp.fixers.names.inclusion import Inclusion
from air_cpp.fixers.names.outline import Declaration, Names
from air_cpp.fixers.names.source import Source, source_of
from air_cpp.fixers.names.tokens import is_name
from air_cpp.fixers.names.unknown import Unknown
from air_cpp.fixers.scene import Scene

_DECLARABLE = re.compile(
    r"""//.*|/\*[\s\S]*?\*/|'\\?.'|"(?:\\.|[^"\\\n])*"|#\s*include.*|(?:(?<!\.)\.|->|\b(?<!using )std::)\w+"""
    r"|([A-Za-z_]\w*)"
)
_DERIVED = re.compile(r"(?:class|struct)\s([^;{()]*?)(?<!:):(?!:)")


class Declared(NamedTuple):
    source: Source
    declaration: Declaration


@lru_cache(maxsize=4096)
def words_in(text: str) -> frozenset[str]:
    """The words that the file might declare: a sieve that spares most files from being parsed."""
    return frozenset(_DECLARABLE.findall(text)) - {""}


def sources_using(name: str, paths: Iterable[str], scene: Scene) -> list[Source]:
    word = re.compile(rf"{re.escape(name)}\b(?<!\w{re.escape(name)})")
    return [source_of(path, scene) for path in paths if word.search(scene.text(path))]


def declarations_of(name: str, paths: Iterable[str], scene: Scene) -> list[Declared]:
    return [
        Declared(source, declaration)
        for path in paths
        if name in scene.text(path) and name in words_in(scene.text(path))
        for source in [source_of(path, scene)]
        for declaration in source.declaring(name)
    ]


def headers_of(scene: Scene) -> list[str]:
    return list(filter(is_header, scene.code_paths))


def files_in_sight(unknown: Unknown, scene: Scene) -> list[str]:
    """The project's files that the failed step read, those nearest to the error first."""
    inclusion = scene.shared(Inclusion)
    unit = inclusion.unit_of(unknown.error) or unknown.source.path
    return list(dict.fromkeys([*inclusion.reached(unknown.source.path), *inclusion.reached(unit)]))


def open_scopes(source: Source, index: int) -> list[Names]:
    """Those whose names need no qualifier here, innermost first, apart from base classes."""
    names = source.scopes[index].names
    enclosing = [names[:length] for length in range(len(names), -1, -1)]
    used = [
        tuple(filter(is_name, source.words[at : directive_end(source, at)]))
        for at in using_directives(source)
        if at < index <= source.scopes[at].last
    ]
    return [*enclosing, *(outer + namespace for namespace in used for outer in enclosing)]


def using_directives(source: Source) -> list[int]:
    return [at for at in source.occurrences("using") if source.word(at + 1) == "namespace"]


def directive_end(source: Source, start: int) -> int:
    end = start + 2
    while is_name(source.word(end)) or source.word(end) == "::":
        end += 1
    return end


def is_found(declaration: Declaration, source: Source, index: int) -> bool:
    """Whether the name here, with the qualifier that it has, leads into the declaration's scope."""
    qualifier = source.qualifier(index)
    if declaration.kind == "macro":
        return source.is_bare(index)
    homes = [declaration.scope]
    if declaration.kind == "enumerator":
        homes.append(declaration.scope + declaration.parents)
    return any(scope + qualifier in homes for scope in open_scopes(source, index))


def shortest_qualifier(scope: Names, source: Source, index: int) -> Names:
    opened = open_scopes(source, index)
    return next(scope[length:] for length in range(len(scope), -1, -1) if scope[:length] in opened)


def lineage(class_name: str, paths: Iterable[str], scene: Scene) -> list[str]:
    """A class and its bases, as far as these files define them."""
    names, paths = [class_name], list(paths)
    for name in names:
        likely = [path for path in paths if name in _heads_with_bases(scene.text(path))]
        for _, declaration in declarations_of(name, likely, scene):
            if declaration.kind == "type":
                names += [base for base in dict.fromkeys(declaration.parents) if base not in names]
    return names


def spelt(names: Names) -> str:
    return "::".join(names)


def count_of(name: str, scene: Scene) -> int:
    return sum(len(source.occurrences(name)) for source in sources_using(name, scene.mentioning(name), scene))


@lru_cache(maxsize=4096)
def _heads_with_bases(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", " ".join(_DERIVED.findall(text))))
