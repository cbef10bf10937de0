"""Rules for what the build scripts leave out."""

from air_cpp.fixers.scene import Rule

RULES: tuple[Rule, ...] = ()
