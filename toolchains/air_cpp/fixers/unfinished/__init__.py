"""Rules that carry the user's half-finished change through."""

from air_cpp.fixers.scene import Rule

RULES: tuple[Rule, ...] = ()
