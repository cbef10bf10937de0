"""Telling a slip of the fingers from another name."""


def is_slip(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    # Two letters at an end make a word, as in `DoWork`.
    is_extended = longer.startswith(shorter) or longer.endswith(shorter)
    allowed = 2 if len(shorter) >= 8 and not is_extended else 1
    return _within(one.lower(), other.lower(), allowed)


def _within(one: str, other: str, edits: int) -> bool:
    """An edit adds, drops or changes a letter, or swaps two neighbours."""
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    if one == other or not edits:
        return one == other
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[:2][::-1]:
        rests.append((one[2:], other[2:]))
    return any(_within(*rest, edits - 1) for rest in rests)
