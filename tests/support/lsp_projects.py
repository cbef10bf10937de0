"""Small projects for the tests of the server."""

from support.model_server import block
from support.projects import write

CMAKE = """\
cmake_minimum_required(VERSION 3.16)
project(demo CXX)
add_executable(app main.cpp)
"""
# Its build reports its first step, which never ends.
HANGING = f"""{CMAKE}\
add_custom_target(hang ALL COMMAND sleep 1000 COMMENT "Hanging" USES_TERMINAL)
add_dependencies(app hang)
"""

GOOD = "int twice(int n) { return 2 * n; }\nint main() {\n  int value = twice(0);\n  return value;\n}\n"
NO_SEMICOLON = GOOD.replace("return value;", "return value")
UNDEFINED = "int helper(int, int);\nint main() {\n  return helper(1, 2);\n}\n"

# A model's repair of UNDEFINED.
HELPER = "int helper(int a, int b) { return a + b; }"
NEW_SOURCE = (
    block("CMakeLists.txt", "add_executable(app main.cpp)", "add_executable(app main.cpp helper.cpp)")
    + f"helper.cpp\n<<<<<<< SEARCH\n=======\n{HELPER}\n>>>>>>> REPLACE\n"
)


def cmake_project(root, main=GOOD, files=None):
    return write(root, {"CMakeLists.txt": CMAKE, "main.cpp": main, **(files or {})})


def sources(diagnostics):
    return [diagnostic["source"] for diagnostic in diagnostics]


def lines(diagnostics):
    return [diagnostic["range"]["start"]["line"] for diagnostic in diagnostics]


def from_air(diagnostics):
    return [diagnostic for diagnostic in diagnostics if diagnostic["source"] == "air"]
