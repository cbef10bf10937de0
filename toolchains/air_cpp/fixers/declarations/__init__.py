"""Rules for punctuation, and for declarations that are out of step."""

from air_cpp.fixers.declarations.braces import balance_braces
from air_cpp.fixers.declarations.brackets import balance_brackets
from air_cpp.fixers.declarations.colons import mend_colon
from air_cpp.fixers.declarations.commas import mend_comma
from air_cpp.fixers.declarations.semicolons import add_semicolon
from air_cpp.fixers.scene import Rule

RULES: tuple[Rule, ...] = (
    balance_brackets,
    balance_braces,
    mend_colon,
    add_semicolon,
    mend_comma,
)
