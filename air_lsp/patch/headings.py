"""File names as models write them in prose. This is syntax alone: nothing here knows which files exist."""

import re

FENCE = re.compile(r"\s*(?:`{3,}|~{3,})([^`]*)$")

_LONGEST_HEADING = 400
_LEADING_MARKS = re.compile(r"(?:\s|#+\s|[-*+>]\s|\d+[.)]\s|//+\s|/\*+|<!--|[-=*]{3,}\s|==>|[^\x00-\x7f\w])*")
_TRAILING_MARKS = re.compile(r"(?:\*/|-->|<==|\s[-=*]{3,})$")
_LABEL = re.compile(
    r"(?:(?:new|create|add|edit|update|modify|delete|target|source|header|in)\s+)?"
    r"(?:file(?:[ _]?(?:name|path))?|path)(?:\s+\d+)?\s*:\s*",
    re.I,
)
_ATTRIBUTE = re.compile(r"""\b(?:path|file|filename|title|name)=(?:"([^"]+)"|'([^']+)'|([^\s>]+))""")
_ELEMENT = re.compile(r"<(path|file|file_?name|file_?path)>(.+)</\1>")
_LINK = re.compile(r"\[([^]]+)]\([^)]*\)")
_REMARK = re.compile(
    r"\s+\([^()]*\)$|,?\s+(?:at\s+)?lines?\s+\d+(?:\s*-\s*\d+)?$|\s+[-\u2013\u2014]\s[^/.]*\.?$"
)
_LINE_NUMBER = re.compile(r"(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?|\(\d+(?:,\d+)?\))$")
_WRAPPED = re.compile(r"""(`+|"|'|\*|__?)(.+)\1|\[(.+)]""")
_FILE_NAME = re.compile(r"""[^;{}<>=,"`*?|]*\.[A-Za-z][\w+-]*|[\w./\\-]*/[\w.+-]*\w|[A-Z]\w+file""")
_SENTENCE_WORD = re.compile(
    r"(?:^|\s)(?:a|an|the|this|in|into|to|for|of|from|and|is|now|then|next|also|finally|first|here|see|use"
    r"|add|change|create|delete|edit|fix|implement|include|modify|patch|remove|replace|update|write)\s|[:.]\s",
    re.I,
)
_MENTION = re.compile(r"`([^`\n]+)`|([\w./\\+~-]*[./][\w+-]*\w)")
# "Defined in x.h" and "as in x.h" speak of another file than the one to change.
_POINTER = re.compile(
    r"(?:^[\W\d]*|\b(?:(?<!ed )(?<!as )in|inside|to|for|file|(?:creat|chang|updat|delet)(?:e|ing)"
    r"|(?:edit|fix|modify|patch)(?:ing)?)\W+)$",
    re.I,
)


def path_in_heading(line: str) -> str | None:
    """The file that a line names, if it does nothing else."""
    if len(line) > _LONGEST_HEADING:
        return None
    if fence := FENCE.match(line):
        return _path_in_fence(fence[1].strip())
    line = line.strip()
    if line.startswith("<") and (tagged := _ELEMENT.fullmatch(line) or _ATTRIBUTE.search(line)):
        return tagged[tagged.lastindex or 0].strip()
    line = re.sub(r"^(?:--- a/|\+\+\+ b/)", "", line)
    line = _TRAILING_MARKS.sub("", _LEADING_MARKS.sub("", line, count=1)).replace("**", "")
    line = _LINK.sub(r"\1", line).strip()
    label = _LABEL.match(line)
    name = _undecorated(line[label.end() :] if label else line)
    if label:
        return name if _FILE_NAME.fullmatch(name) or re.fullmatch(r"[\w.+-]+", name) else None
    return name if _FILE_NAME.fullmatch(name) and not _SENTENCE_WORD.search(name) else None


def mentions(prose: str) -> list[str]:
    """Everything in the prose that might be a file's name."""
    lines = [line for line in prose.splitlines() if len(line) <= _LONGEST_HEADING]
    whole_lines = (_undecorated(_LEADING_MARKS.sub("", line, count=1).replace("**", "")) for line in lines)
    words = (_undecorated(found[1] or found[2]) for found in _mentions_in(prose))
    return [name for name in (*whole_lines, *words) if name]


def pointed_at(prose: str) -> list[str]:
    """What the prose seems to give as the place of a change: "In x.h, ...", "Create x.h"."""
    return [
        _undecorated(found[1] or found[2])
        for found in _mentions_in(prose)
        if _POINTER.search(found.string[: found.start()][-40:])
    ]


def looks_like_file(name: str) -> bool:
    return _FILE_NAME.fullmatch(name) is not None


def _mentions_in(prose: str) -> list[re.Match[str]]:
    # The cut keeps the search quick on a flood of text without spaces.
    lines = (re.sub(r"\S{400,}", "", line) for line in prose.splitlines())
    return [found for line in lines for found in _MENTION.finditer(line)]


def _path_in_fence(info: str) -> str | None:
    if attribute := _ATTRIBUTE.search(info):
        return attribute[attribute.lastindex or 0]
    name = _undecorated(re.sub(r"^[\w+#-]+(?::|\s+)", "", info))
    return name if _FILE_NAME.fullmatch(name) else None


def _undecorated(name: str) -> str:
    while True:
        bare = _LINE_NUMBER.sub("", _REMARK.sub("", name.strip().removesuffix(":")))
        if wrapped := _WRAPPED.fullmatch(bare):
            bare = wrapped[2] or wrapped[3]
        if bare == name:
            return name.removeprefix("file://")
        name = bare
