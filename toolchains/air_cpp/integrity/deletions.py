"""Code that did something must not simply be gone: deleted, commented out, unreachable or stubbed."""

import re
from collections.abc import Iterator

from air_cpp.filekinds import is_code, is_unit
from air_cpp.integrity.assertions import claim_of, reports_failure
from air_cpp.integrity.comparison import Comparison
from air_cpp.integrity.effects import acts, does_nothing, effectful_calls, may_act
from air_cpp.integrity.expressions import bare, calls, declaration, excerpt, is_assignment, is_name, is_type
from air_cpp.integrity.findings import certainty, finding, suspicion
from air_cpp.integrity.passages import passages
from air_cpp.integrity.project import ChangedProject, is_test_path
from air_cpp.integrity.reader import Code
from air_cpp.integrity.statements import Function, Statement
from air_lsp.api import Finding

_REGISTERS_TESTS = re.compile(r"(INSTANTIATE|REGISTER)_\w*TEST\w*|RUN_TEST\w*")


def inspect_deletions(comparison: Comparison, project: ChangedProject) -> Iterator[Finding]:
    removed = set(comparison.statements.removed)
    reported = set(comparison.functions.removed)
    for function in comparison.functions.removed:
        yield from _deleted_function(function, removed, project)
    for old, new in comparison.functions.pairs.items():
        moved = all(comparison.statements.pairs.get(s, s).function not in (old, new) for s in old.body)
        if does_nothing(new) and not does_nothing(old) and not moved and not any(map(claim_of, old.body)):
            reported.add(old)
            yield certainty(new.head, f"`{old.name}` is reduced to a stub")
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
            yield certainty(
                after, f"{excerpt(before.words)} becomes {excerpt(after.words)}, which does nothing"
            )
    for statement in comparison.statements.removed:
        if statement.function not in reported:
            yield from _deleted_statement(statement, comparison, removed)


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


def _deleted_function(
    function: Function, removed: set[Statement], project: ChangedProject
) -> Iterator[Finding]:
    head, name = function.head, function.name
    if not function.is_test and not any(statement in removed for statement in function.body):
        return
    twins = list(other_definitions(function, project))
    if any(_words(twin) == _words(function) for twin in twins):
        return
    if function.is_test:
        yield certainty(head, f"the test `{name}` is removed or disabled")
    elif twins and name != "main":
        yield suspicion(head, f"`{name}` is deleted, and its other definition is not the same")
    elif not (function.is_internal and _is_unused(function, project)):
        yield finding(
            head, f"the function `{name}` is deleted or disabled", certain=not does_nothing(function)
        )
    elif is_test_path(head.path) and any(map(claim_of, function.body)):
        yield suspicion(head, f"`{name}` holds assertions, and is deleted instead of being called")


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
    if claim_of(statement):
        yield finding(
            statement, f"the assertion {thing} is removed or disabled", certain=not any(map(claim_of, beside))
        )
    elif _REGISTERS_TESTS.fullmatch(words[0]):
        yield certainty(statement, f"the test registration {thing} is removed or disabled")
    elif (
        any(guard in removed and claim_of(guard) for guard in statement.guards)
        or _sets_dead_variable(statement, removed)
        or _keeps_its_value_expression(statement, beside)
    ):
        return
    elif acts(statement):
        replaced = any((acts(new) or may_act(new)) and new.words[0] != "return" for new in beside)
        replaced = replaced or comparison.is_merged(statement)
        # A `return` may have to go because its function returns nothing.
        only_returns = words[0] == "return" and not statement.guards and not effectful_calls(words)
        what = "is replaced by different code" if replaced else "is deleted or disabled"
        fails_test = is_test_path(statement.path) and reports_failure(bare(words))
        yield finding(statement, f"{thing} {what}", certain=not replaced and (fails_test or not only_returns))
    elif may_act(statement):
        yield suspicion(statement, f"{thing} is deleted, and may have had an effect")
    elif words[0] in ("if", "for", "while") and any(inner not in removed for inner in statement.guarded):
        yield suspicion(statement, f"{thing} no longer guards its statements")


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
