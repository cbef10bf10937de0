"""Rules for a name that the compiler cannot find, or cannot tell from another."""

from air_cpp.fixers.scene import Rule

RULES: tuple[Rule, ...] = ()
