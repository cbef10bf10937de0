"""Rules for link errors."""

from air_cpp.fixers.building.repairs import rule_of
from air_cpp.fixers.linking.absent_library import find_library
from air_cpp.fixers.linking.header_definition import define_once
from air_cpp.fixers.linking.hidden_definition import (
    export_definition,
    leave_unnamed_namespace,
    make_inline_static,
    qualify_definition,
)
from air_cpp.fixers.linking.instantiation import instantiate
from air_cpp.fixers.linking.language_linkage import give_c_linkage
from air_cpp.fixers.linking.project_language import enable_language
from air_cpp.fixers.linking.project_library import link_project_library
from air_cpp.fixers.linking.source_definition import include_header_instead, make_helpers_local
from air_cpp.fixers.linking.static_member import define_static_member
from air_cpp.fixers.linking.system_library import link_system_library
from air_cpp.fixers.linking.unlisted_source import list_source
from air_cpp.fixers.scene import Rule

RULES: tuple[Rule, ...] = tuple(
    map(
        rule_of,
        (
            link_project_library,
            enable_language,
            list_source,
            give_c_linkage,
            define_static_member,
            instantiate,
            export_definition,
            leave_unnamed_namespace,
            make_inline_static,
            qualify_definition,
            link_system_library,
            define_once,
            include_header_instead,
            make_helpers_local,
            find_library,
        ),
    )
)
