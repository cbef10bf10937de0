"""Rules for punctuation, and for declarations that are out of step."""

from air_cpp.fixers.scene import Rule

RULES: tuple[Rule, ...] = ()
