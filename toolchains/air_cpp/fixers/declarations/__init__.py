"""Rules for punctuation, and for declarations that are out of step."""

from air_cpp.fixers.declarations.braces import balance_braces
from air_cpp.fixers.declarations.brackets import balance_brackets
from air_cpp.fixers.declarations.colons import mend_colon
from air_cpp.fixers.declarations.commas import mend_comma
from air_cpp.fixers.declarations.constness import mend_constness
from air_cpp.fixers.declarations.definitions import match_definition
from air_cpp.fixers.declarations.guards import guard_header
from air_cpp.fixers.declarations.moves import avoid_copy
from air_cpp.fixers.declarations.overrides import match_override
from air_cpp.fixers.declarations.prototypes import declare_before_use
from air_cpp.fixers.declarations.qualifiers import qualify_member
from air_cpp.fixers.declarations.removed_features import drop_removed_feature
from air_cpp.fixers.declarations.semicolons import add_semicolon
from air_cpp.fixers.declarations.specifiers import drop_repeated_specifier
from air_cpp.fixers.declarations.undeclared import declare_member
from air_cpp.fixers.scene import Rule

RULES: tuple[Rule, ...] = (
    drop_removed_feature,
    balance_brackets,
    balance_braces,
    mend_colon,
    qualify_member,
    add_semicolon,
    mend_comma,
    match_definition,
    declare_member,
    match_override,
    drop_repeated_specifier,
    mend_constness,
    guard_header,
    declare_before_use,
    avoid_copy,
)
