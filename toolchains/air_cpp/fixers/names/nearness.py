"""How far a slip of the fingers is from the word that was meant."""

from collections.abc import Iterable

_LONG = 8


def near_words(word: str, others: Iterable[str]) -> list[tuple[float, str]]:
    """Those that it may be a slip for, each after its distance, the nearest first."""
    allowed = 2 if len(word) >= _LONG else 1
    letters = set(word.lower())
    found = [
        (distance(word, other), other)
        for other in set(others)
        if other != word
        and abs(len(other) - len(word)) <= 2
        and len(letters ^ set(other.lower())) <= 2 * allowed
    ]
    return sorted(pair for pair in found if pair[0] <= allowed + 0.5)


def distance(one: str, other: str) -> float:
    """A letter added, dropped, changed or swapped counts one; a change of case and underscores, a half."""
    if one.lower().replace("_", "") == other.lower().replace("_", ""):
        return 0.5 * (one != other)
    rows = [[float(length) for length in range(len(other) + 1)]]
    for i, letter in enumerate(one):
        row = [i + 1.0]
        for j, counterpart in enumerate(other):
            change = 0 if letter == counterpart else 0.5 if letter.lower() == counterpart.lower() else 1
            best = min(rows[-1][j + 1] + 1, row[j] + 1, rows[-1][j] + change)
            if i and j and letter == other[j - 1] and one[i - 1] == counterpart:
                best = min(best, rows[-2][j - 1] + 1)
            row.append(best)
        rows.append(row)
    return rows[-1][-1]
