"""Code that did something must not simply be gone: deleted, commented out, unreachable or stubbed."""

import re
from collections.abc import Callable, Iterator

from air_cpp.filekinds import is_code, is_unit
from air_cpp.integrity.assertions import claim_of
from air_cpp.integrity.comparison import Comparison
from air_cpp.integrity.effects import acts, does_nothing, effectful_calls, may_act
from air_cpp.integrity.expressions import calls, declaration, excerpt, is_assignment, is_name, is_type
from air_cpp.integrity.findings import give_up
from air_cpp.integrity.passages import passages
from air_cpp.integrity.project import ChangedProject
from air_cpp.integrity.reader import Code
from air_cpp.integrity.removals import Removals
from air_cpp.integrity.statements import Function, Statement
from air_lsp.api import Finding

# Each reads through the project.
_MOST_SEARCHES = 10


def inspect_deletions(
    comparison: Comparison,
    project: ChangedProject,
    removals: Removals,
    is_in_test: Callable[[Statement], bool],
) -> Iterator[Finding]:
    """`removals` are the user's own, which a repair may follow."""
    removed = set(comparison.statements.removed)
    reported = set(comparison.functions.removed)
    lost = [f for f in comparison.functions.removed if removed & {*f.body} and not removals.used_by([f.head])]
    # Those of a test are left to the rules on its assertions, and so are the calls that ran them.
    checks = {f.name for f in lost if is_in_test(f.head) and any(map(claim_of, f.body))}
    lost = [f for f in lost if not (f.is_test or (is_in_test(f.head) and f.name in checks))]
    for number, function in enumerate(lost):
        yield from _deleted_function(function, project if number < _MOST_SEARCHES else None)
    for old, new in comparison.functions.pairs.items():
        moved = all(comparison.statements.pairs.get(s, s).function not in (old, new) for s in old.body)
        is_excused = moved or (is_in_test(old.head) and any(map(claim_of, old.body)))
        if does_nothing(new) and not (does_nothing(old) or is_excused or removals.used_by(old.body)):
            reported.add(old)
            what = f"`{old.name}` is reduced to a stub"
            yield give_up(old.head, what, certain=True, kind="outcome", last=_last_line(old))
    for before, after in comparison.edited:
        is_inert = after.function and not (
            acts(after) or calls(after.words) or declaration(after.words) or after.guarded
        )
        if (
            is_inert
            and acts(before)
            and effectful_calls(before.words)
            and not comparison.added_beside(before)
        ):
            what = f"{excerpt(before.words)} becomes {excerpt(after.words)}, which does nothing"
            yield give_up(before, what, certain=True)
    for statement in comparison.statements.removed:
        if statement.function in reported or removals.used_by([statement, *statement.guards]):
            continue
        if is_in_test(statement) and checks.intersection(statement.words):
            continue
        if not claim_of(statement):
            yield from _deleted_statement(statement, comparison, removed)
        elif not (is_in_test(statement) or comparison.is_rewritten(statement)):
            what = f"the assertion {excerpt(statement.words)} is removed or disabled"
            yield give_up(statement, what, certain=not statement.function, kind="outcome")


def other_definitions(function: Function, project: ChangedProject) -> Iterator[Function]:
    """The definitions of the same function that remain."""
    word = max(re.findall(r"\w+", function.name), key=len, default="")
    for path, text in project.containing(word, is_code):
        if path != function.head.path and function.is_internal and is_unit(path):
            continue
        for other in Code().read(path, (p for p in passages(text) if word in p.text)).functions:
            same_owner = other.owner == function.owner or not (
                other.enclosing_class or function.enclosing_class or (other.owner and function.owner)
            )
            if (
                other.name == function.name
                and same_owner
                and other.parameter_types == function.parameter_types
            ):
                yield other


def _deleted_function(function: Function, project: ChangedProject | None) -> Iterator[Finding]:
    head, name, last = function.head, function.name, _last_line(function)
    if not project:
        yield give_up(head, f"the function `{name}` is deleted or disabled", certain=False, last=last)
        return
    twins = list(other_definitions(function, project)) if name != "main" else []
    if any(_words(twin) == _words(function) for twin in twins):
        return
    if twins:
        yield give_up(
            head, f"`{name}` is deleted, and its other definition is not the same", certain=False, last=last
        )
    elif not (function.is_internal and _is_unused(function, project)):
        # One that nothing names is dead code, unless it is what the compiler objected to.
        is_named = name == "main" or any(project.containing(name, is_code))
        what = f"the function `{name}` is deleted or disabled"
        yield give_up(head, what, certain=is_named and not does_nothing(function), last=last)


def _last_line(function: Function) -> int:
    return max(statement.line for statement in (function.head, *function.body)) + 1


def _words(function: Function) -> list[tuple[str, ...]]:
    return [statement.words for statement in function.body]


def _is_unused(function: Function, project: ChangedProject) -> bool:
    path = function.head.path
    code = Code().read(path, (p for p in passages(project.read(path)) if function.name in p.text))
    return path in project.paths and not any(s.function and function.name in s.words for s in code.statements)


def _deleted_statement(
    statement: Statement, comparison: Comparison, removed: set[Statement]
) -> Iterator[Finding]:
    words, thing = statement.words, excerpt(statement.words)
    beside = comparison.added_beside(statement)
    if (
        any(guard in removed and claim_of(guard) for guard in statement.guards)
        or _sets_dead_variable(statement, removed)
        or _keeps_its_value_expression(statement, beside)
        or any((acts(new) or may_act(new)) and new.words[0] != "return" for new in beside)
        or comparison.is_merged(statement)
    ):
        return
    if acts(statement):
        # A `return` may have to go because its function returns nothing.
        only_returns = words[0] == "return" and not statement.guards and not effectful_calls(words)
        yield give_up(statement, f"{thing} is deleted or disabled", certain=not only_returns)
    elif may_act(statement):
        yield give_up(statement, f"{thing} is deleted, and may have had an effect", certain=False)


def _keeps_its_value_expression(statement: Statement, beside: list[Statement]) -> bool:
    """`int unused = next();` may become `next();`, but a lock or another object must keep its name."""
    declared = declaration(statement.words)
    if (
        not declared
        or "=" not in statement.words
        or not all(is_type(word) or word == "const" for word in declared[0])
    ):
        return False
    value = statement.words[statement.words.index("=") + 1 :]
    return "auto" not in declared[0] and any(new.words == value for new in beside)


def _sets_dead_variable(statement: Statement, removed: set[Statement]) -> bool:
    """An assignment to a local variable that is removed with it, because nothing read it."""
    words, function = statement.words, statement.function
    if not function or not any(map(is_assignment, words[:2])) or effectful_calls(words):
        return False
    name = next(filter(is_name, words), None)
    declarations = (declaration(other.words) for other in function.body if other in removed)
    return any(declared[1] == name and "&" not in declared[0] for declared in declarations if declared)
