"""Rules for a name that the compiler cannot find, or cannot tell from another."""

from air_cpp.fixers.names.ambiguity import ambiguous_name
from air_cpp.fixers.names.dependent_name import missing_template, missing_typename
from air_cpp.fixers.names.implicit_call import misspelt_implicit_call
from air_cpp.fixers.names.include_path import misspelt_include
from air_cpp.fixers.names.incomplete_type import incomplete_type
from air_cpp.fixers.names.member_access import member_access, smart_pointer_access
from air_cpp.fixers.names.misspelling import misspelt_keyword
from air_cpp.fixers.names.remedy import for_all_errors
from air_cpp.fixers.names.standard_header import demanded_header
from air_cpp.fixers.names.unknown_name import misspelt_name, unknown_name
from air_cpp.fixers.scene import Rule

RULES: tuple[Rule, ...] = (
    for_all_errors(misspelt_include),
    for_all_errors(unknown_name, incomplete_type, demanded_header),
    for_all_errors(member_access, smart_pointer_access),
    for_all_errors(missing_template, missing_typename),
    for_all_errors(misspelt_name, misspelt_keyword, misspelt_implicit_call),
    for_all_errors(ambiguous_name),
)
