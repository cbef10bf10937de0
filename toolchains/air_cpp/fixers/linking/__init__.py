"""Rules for link errors."""

from air_cpp.fixers.scene import Rule

RULES: tuple[Rule, ...] = ()
