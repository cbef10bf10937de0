"""Which functions and statements of the old code became which of the new, in any of the changed files."""

import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

from air_cpp.integrity.assertions import claim_of
from air_cpp.integrity.expressions import bare, calls, is_name, value_of
from air_cpp.integrity.passages import changed_passages
from air_cpp.integrity.reader import Code
from air_cpp.integrity.statements import Function, Statement
from air_cpp.integrity.tokens import Words
from air_lsp.api import FileChange

T = TypeVar("T")
# Generated code can have tens of thousands of statements that are alike.
_MOST_RIVALS = 200


class Pairing(Generic[T]):
    """Pairs old items with new ones, by one test after another. What is left was removed or added."""

    def __init__(self, old: list[T], new: list[T]) -> None:
        self.removed, self.added = old, new
        self.pairs: dict[T, T] = {}

    def by(self, key: Callable[[T], Hashable]) -> None:
        """Items with equal keys, in order. A key of None matches nothing."""
        waiting: dict[Hashable, deque[T]] = defaultdict(deque)
        for new in self.added:
            waiting[key(new)].append(new)
        waiting.pop(None, None)
        self._take({old: queue.popleft() for old in self.removed if (queue := waiting.get(key(old)))})

    def by_likeness(self, group: Callable[[T], Hashable], words: Callable[[T], Words], least: float) -> None:
        """Within each group, the most alike first."""
        rivals = defaultdict(list)
        for new in self.added:
            rivals[group(new)].append((new, _features(words(new))))
        scored = []
        for old in self.removed:
            ours = _features(words(old))
            for new, theirs in rivals[group(old)][:_MOST_RIVALS]:
                if (score := 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)) >= least:
                    scored.append((score, old, new))
        found: dict[T, T] = {}
        taken = set()
        for _, old, new in sorted(scored, key=lambda entry: -entry[0]):
            if old not in found and new not in taken:
                found[old] = new
                taken.add(new)
        self._take(found)

    def _take(self, found: dict[T, T]) -> None:
        self.pairs |= found
        taken = set(found.values())
        self.removed = [old for old in self.removed if old not in found]
        self.added = [new for new in self.added if new not in taken]


class Comparison:
    def __init__(self, changes: Iterable[FileChange]) -> None:
        before, after = Code(), Code()
        for change in changes:
            old, new = changed_passages(change.before or "", change.after or "")
            before.read(change.path, old)
            after.read(change.path, new)
        self.functions = Pairing(before.functions, after.functions)
        self.statements = Pairing(before.statements, after.statements)
        self._pair_functions()
        self._pair_statements()
        self.edited = [(old, new) for old, new in self.statements.pairs.items() if old.words != new.words]
        self.edited_heads = [
            (old.head, new.head)
            for old, new in self.functions.pairs.items()
            if old.head.words != new.head.words
        ]
        self._written_at: dict[Hashable, set[str]] = defaultdict(set)
        for statement in (*self.statements.added, *(new for _, new in self.edited)):
            self._written_at[self._place(statement)].update(statement.words)
        self._added_at: dict[Hashable, list[Statement]] = defaultdict(list)
        for statement in self.statements.added:
            self._added_at[self._place(statement)].append(statement)

    def added_beside(self, statement: Statement) -> list[Statement]:
        """The new statements in the same function."""
        return self._added_at[self._place(statement)]

    def is_rewritten(self, statement: Statement) -> bool:
        """Whether anything is added or edited in the same function."""
        return bool(self._written_at[self._place(statement)])

    def is_merged(self, removed: Statement) -> bool:
        """Whether its calls, or else its names and values, turn up in what is new in the same function."""
        place = self._place(removed)
        written = self._written_at[place]
        if isinstance(place, Function) and place.head in (new for _, new in self.edited_heads):
            # An assignment may have become a member initializer.
            written = written | {"=", *place.after_parameters}
        gist = (word for word in removed.words if is_name(word) or value_of(word))
        return written.issuperset(calls(removed.words) or [*gist] or removed.words)

    def _place(self, statement: Statement) -> Hashable:
        function = statement.function
        return self.functions.pairs.get(function, function) if function else statement.path

    def _pair_functions(self) -> None:
        by = self.functions.by
        by(lambda f: (f.head.path, f.owner, f.head.words, _body(f)))
        by(lambda f: (f.head.path, f.owner, f.head.words))
        by(lambda f: (f.name, _body(f)))
        by(lambda f: (f.owner, f.name, tuple(f.parameter_types)))
        by(lambda f: (f.head.path, f.owner, f.name))
        by(lambda f: (f.head.path, _body(f)) if f.body else None)
        by(lambda f: (f.head.path, f.name))
        by(lambda f: (f.head.path, _shape(f.head.words), _shape(_body(f))) if f.body else None)
        self.functions.by_likeness(
            lambda f: (f.head.path, _shape(f.head.words), _body(f)), lambda f: f.head.words, 0
        )
        self.functions.by_likeness(lambda f: f.is_test, lambda f: f.head.words + _body(f), 0.6)

    def _pair_statements(self) -> None:
        statements, place = self.statements, self._place
        statements.by(lambda s: (place(s), s.words, s.conditions, tuple(guard.words for guard in s.guards)))
        statements.by(lambda s: (place(s), s.words))
        statements.by(lambda s: s.words)
        statements.by(lambda s: (place(s), bare(s.words)))
        statements.by_likeness(lambda s: (place(s), _shape(s.words)), lambda s: s.words, 0)
        statements.by_likeness(lambda s: (place(s), _role(s.words)), lambda s: bare(s.words), 0.4)
        statements.by_likeness(place, lambda s: bare(s.words), 0.6)
        statements.by(lambda s: place(s) if claim_of(s) else None)
        statements.by(lambda s: (place(s), _role(s.words)) if _role(s.words) in ("return", "if") else None)


def _body(function: Function) -> Words:
    return tuple(word for statement in function.body for word in statement.words)


def _shape(words: Words) -> Words:
    """What stays the same when names are corrected."""
    return tuple("" if is_name(word) else value_of(word) or word for word in bare(words))


def _role(words: Words) -> str:
    """A directive or a control statement can only become another of its kind."""
    return (
        "".join(words[:2])
        if words[0] == "#define"
        else words[0]
        if words[0] in ("return", "if") or words[0][0] == "#"
        else ""
    )


def _features(words: Words) -> set[str | tuple[str, str]]:
    meaningful = [value_of(word) or word for word in words if word not in ("(", ")", ",")]
    return {
        *meaningful,
        *(word.lower() + "'" for word in words if is_name(word)),
        *itertools.pairwise(meaningful),
    }
