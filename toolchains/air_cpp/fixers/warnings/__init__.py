"""Rules for warnings that are errors, where the repair cannot change behaviour."""

from air_cpp.fixers.scene import Rule
from air_cpp.fixers.warnings.remedies import remedy_warning

RULES: tuple[Rule, ...] = (remedy_warning,)
