"""Rules for link errors."""

from air_cpp.fixers.building.repairs import rule_of
from air_cpp.fixers.linking.project_library import link_project_library
from air_cpp.fixers.linking.unlisted_source import list_source
from air_cpp.fixers.scene import Rule

RULES: tuple[Rule, ...] = tuple(map(rule_of, (link_project_library, list_source)))
