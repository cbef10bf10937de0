"""Rules for warnings that are errors, where the repair cannot change behaviour."""

from air_cpp.fixers.scene import Rule

RULES: tuple[Rule, ...] = ()
