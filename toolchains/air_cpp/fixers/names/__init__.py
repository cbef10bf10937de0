"""Rules for a name that the compiler cannot find, or cannot tell from another."""

from air_cpp.fixers.names.remedy import for_all_errors
from air_cpp.fixers.names.standard_header import demanded_header
from air_cpp.fixers.names.unknown_name import unknown_name
from air_cpp.fixers.scene import Rule

RULES: tuple[Rule, ...] = (for_all_errors(unknown_name), for_all_errors(demanded_header))
