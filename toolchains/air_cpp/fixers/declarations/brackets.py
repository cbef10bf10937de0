"""A parenthesis or a square bracket without its other half."""

from collections.abc import Iterator, Sequence

from air_cpp.fixers.declarations.balance import lone_slip, unbalanced
from air_cpp.fixers.declarations.blocks import CONTROLS, PRIMITIVES, ends_operand, is_name
from air_cpp.fixers.declarations.places import offer, offer_rivals
from air_cpp.fixers.declarations.source import CLOSERS, Source, one
from air_cpp.fixers.editing import Repair
from air_cpp.fixers.scene import Scene
from air_lsp.api import FORCED, Candidate, Diagnostic

_OPERATORS = frozenset(
    {"+", "-", "*", "/", "%", "&&", "||", "==", "!=", "<=", ">=", "<<", "?", "=", "|", "&", "^"}
)
_BOUNDS = ("(", ",", "=", "return")
_AFTER_PARAMETERS = frozenset({"const", "noexcept", "override", "final"})


def balance_brackets(error: Diagnostic, scene: Scene) -> Sequence[Candidate]:
    for source in unbalanced(error, scene):
        at = next((index for index in source.unmatched if source[index] not in "{}"), None)
        if at is None:
            continue
        if slip := lone_slip(source, "()[]", scene):
            return offer([slip], scene)
        repairs = _closings(source, at) if source[at] in CLOSERS else _strays(source, at)
        return offer_rivals(list(repairs), "the bracket has several places", scene)
    return []


def _closings(source: Source, opener: int) -> Iterator[Repair]:
    closer = CLOSERS[source[opener]]
    end = _end(source, opener)
    inside = range(opener, end)
    empty = [
        i
        for i in inside
        if source[i] == "(" and source[i + 1] in _OPERATORS - {"-", "*", "+"} | {".", "->", ",", ":"}
    ]
    for at in empty[:1] or [end - 1, *_earlier_ends(source, opener, end)]:
        title = f"Add the missing '{closer}' after {source.text(range(max(opener - 1, at - 2), at + 1))}"
        yield Repair(" ".join(title.split()), [source.after(at, closer)], FORCED)


def _end(source: Source, opener: int) -> int:
    """The first token that cannot be inside."""
    is_control = source[opener - 1] in CONTROLS
    is_initialiser = source[opener - 2] in (":", ",") and source[source.parent[opener]] != "("
    semicolons = 2 if source[opener - 1] == "for" else 0
    for at in source.level(opener + 1):
        word, previous = source[at], source[at - 1]
        is_spaced = source.tokens[at].start > source.tokens[at - 1].end
        semicolons -= word == ";"
        if semicolons < 0 or word in ("}", ")", "return", "break", "continue", "throw"):
            return at
        if word == "{" and is_spaced and previous != ",":
            return at
        if word in _AFTER_PARAMETERS and source[at + 1] in (*_AFTER_PARAMETERS, "{", ";", "="):
            return at
        if word == ":" and not is_control and source[at + 2] in ("(", "{") and source.starts_line(at):
            return at
        if word == "," and is_initialiser and source.starts_line(at + 1) and source[at + 2] == "(":
            return at
        if word == "=" and (source[opener] == "[" or source[at + 1] in ("delete", "default")):
            return at
        declares = previous in PRIMITIVES or previous == "const" or source[at + 1] in ("=", ":")
        if (
            is_control
            and is_name(word)
            and ends_operand(previous)
            and (source.starts_line(at) or not declares)
        ):
            return at
    return len(source)


def _earlier_ends(source: Source, opener: int, end: int) -> Iterator[int]:
    """Any inner bracket may be the open one, having taken the other half of an outer one."""
    start = source.statement_start(opener)
    is_outermost = not {"=", "return", *_OPERATORS} & set(source.words(source.level(start, opener)))
    for at in range(opener + 1, end):
        outer = source.parent[at]
        if source[outer] != source[opener] or not ends_operand(source[at - 1]):
            continue
        is_comparison = source[at] in "<>" and source.tokens[at].start > source.tokens[at - 1].end
        is_operator = source[at] in _OPERATORS or is_comparison
        is_inner = outer != opener
        if (is_inner and source[at] == ",") or (is_operator and (is_inner or not is_outermost)):
            yield at - 1


def _strays(source: Source, closer: int) -> Iterator[Repair]:
    start = source.statement_start(closer)
    for loop in source.find("for", range(source.at(source.line(closer)), start)):
        if source[(early := source.partner.get(loop + 1, closer)) + 1] == ";" and early < closer:
            yield Repair("Remove the extra ')' in the for", [source.replace(one(early), "")], FORCED)
            return
    level = list(source.level(start, closer))
    keyword = next((index for index in level if source[index] in CONTROLS), None)
    if keyword is not None and source[closer] == ")":
        early = source.partner.get(keyword + 1, -1)
        if early < 0:
            yield Repair(
                f"Add the missing '(' after {source[keyword]}", [source.before(keyword + 1, "(")], FORCED
            )
            return
        if early != closer - 1:
            yield Repair(
                f"Remove the extra ')' in the {source[keyword]}", [source.remove(one(early))], FORCED
            )
            yield from _openings(source, keyword + 1, closer)
            return
    yield Repair(f"Remove the extra '{source[closer]}'", [source.replace(one(closer), "")], FORCED)
    if source[closer] == ")":
        yield from _openings(source, start, closer)
    if source[closer - 1] != source[closer]:
        for early in [source.partner[index] for index in level if source[index] == "("][-1:]:
            yield Repair(
                f"Remove the ')' after {source[early - 1]}", [source.replace(one(early), "")], FORCED
            )


def _openings(source: Source, start: int, closer: int) -> Iterator[Repair]:
    """Where a lost `(` would group an operator's operands, and not just a whole expression."""
    for at in range(start + 1, closer):
        previous = source[at - 1]
        if previous not in (*_OPERATORS, *_BOUNDS, "!", ":", "<", ">") or source[at] in (")", "<", ">"):
            continue
        level = list(source.level(at, closer + 1))
        end = next((index for index in level if source[index] in (")", "]")), closer)
        grouped = {source[index] for index in level if at < index < end}
        is_whole = previous in _BOUNDS and source[end + 1] in (")", ";", ",", "{")
        if source[end] == ")" and grouped & {*_OPERATORS, "<", ">"} and "," not in grouped and not is_whole:
            yield Repair(f"Add the missing '(' before {source[at]}", [source.before(at, "(")], FORCED)
