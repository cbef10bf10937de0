"""Tables with a row for each file of a project, which are compared and stored with no loop in Python."""

import marshal
from pathlib import Path
from typing import Any

Table = dict[str, str]


def differing(one: Table, other: Table) -> set[str]:
    """The paths that only one has, or that have different values."""
    return {path for path, _ in one.items() ^ other.items()}


def load_tables(record: Path, count: int) -> list[Table]:
    return list(load_record(record) or ({} for _ in range(count)))


def save_tables(record: Path, *tables: Table) -> None:
    save_record(record, tables)


def load_record(record: Path) -> Any:
    """None if the record is missing or was cut short: it is a cache."""
    try:
        return marshal.loads(record.read_bytes())
    except (FileNotFoundError, EOFError, ValueError):
        return None


def save_record(record: Path, value: Any) -> None:
    """With marshal: the standard JSON is slow, and msgspec refuses a name that is not UTF-8."""
    record.write_bytes(marshal.dumps(value))
