import pytest

from support.integrity import cases, check, edited

SCRIPT = """\
project(shop CXX)
set(CMAKE_CXX_STANDARD 17)
option(SHOP_TESTS "Build the tests" ON)
option(SHOP_TOOLS "Build the tools" ON)
set(SOURCES src/cart.cpp src/tax.cpp src/gone.cpp src/cart.h)
add_library(shop ${SOURCES})
target_compile_options(shop PRIVATE -Wall -Wshaddow -Werror)
add_executable(app ${CMAKE_CURRENT_SOURCE_DIR}/src/main.cpp)
if(SHOP_TOOLS)
  add_subdirectory(tools)
endif()
if(SHOP_TESTS)
  enable_testing()
  add_executable(cart_test tests/cart.cpp)
  add_test(NAME cart COMMAND cart_test)
  gtest_discover_tests(cart_test)
  foreach(name small large)
    add_test(NAME ${name} COMMAND app ${name})
  endforeach()
endif()
# End.
"""
SOURCES = [
    "src/cart.cpp",
    "src/tax.cpp",
    "src/new.cpp",
    "src/main.cpp",
    "tests/cart.cpp",
    "tools/CMakeLists.txt",
]
TEST = "add_test(NAME cart COMMAND cart_test)"

SCRIPT_EDITS = cases(
    fails=[
        (TEST, ""),
        (TEST, f"# {TEST}"),
        (TEST, f"#[[\n{TEST}\n]]"),
        (TEST, f"if(FALSE)\n{TEST}\nendif()"),
        (TEST, f"if(TRUE)\nelse()\n{TEST}\nendif()"),
        (TEST, f'option(RUN_CART "" OFF)\nif(RUN_CART)\n{TEST}\nendif()'),
        (TEST, f"return()\n{TEST}"),
        ("COMMAND cart_test", "COMMAND cart_test --gtest_filter=-Cart.*"),
        ("gtest_discover_tests(cart_test)", ""),
        ("tests(cart_test)", "tests(cart_test TEST_FILTER Tax.*)"),
        ("enable_testing()", ""),
        ("if(SHOP_TESTS)", "if(SHOP_TESTS AND 0)"),
        ('tests" ON', 'tests" OFF'),
        ('tools" ON', 'tools" OFF'),
        ("add_subdirectory(tools)", ""),
        ("add_subdirectory(tools)", "add_subdirectory(tools EXCLUDE_FROM_ALL)"),
        ("add_executable(app ", "add_executable(app EXCLUDE_FROM_ALL "),
        ("add_executable(app", "# add_executable(app"),
        (" -Werror", ""),
        ("-Wall ", ""),
        ("-Werror", "-Werror -w"),
        ("-Werror", "-Werror $<$<CXX_COMPILER_ID:GNU>:-Wno-error=shadow>"),
        ("# End.", 'set(CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS} -fpermissive")'),
        ("# End.", 'string(REPLACE "-Werror" "" CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS}")'),
        ("# End.", "target_link_options(app PRIVATE -Wl,--allow-multiple-definition)"),
        ("# End.", "target_link_options(app PRIVATE LINKER:-z,muldefs)"),
        ("# End.", "add_link_options(-Wl,--unresolved-symbols=ignore-all)"),
        ("# End.", "target_compile_definitions(cart_test PRIVATE NDEBUG)"),
        ("# End.", "set_tests_properties(cart PROPERTIES WILL_FAIL TRUE)"),
        ("# End.", "set_property(TEST cart PROPERTY DISABLED ON)"),
        ("# End.", "set(BUILD_TESTING OFF)"),
    ],
    warns=[
        (TEST, f"if(WIN32)\n{TEST}\nendif()"),
        ("STANDARD 17", "STANDARD 98"),
        ("# End.", "set(CMAKE_BUILD_TYPE Release)"),
        ("# End.", "add_compile_options(-fcommon)"),
    ],
    passes=[
        ("src/gone.cpp", "src/new.cpp"),
        (" src/cart.h", ""),
        ("src/tax.cpp", '"${PROJECT_SOURCE_DIR}/src/tax.cpp" src/new.cpp'),
        (" src/tax.cpp src/gone.cpp src/cart.h)", " src/gone.cpp)\ntarget_sources(app PRIVATE src/tax.cpp)"),
        ("set(SOURCES src/cart.cpp src/tax.cpp src/gone.cpp src/cart.h)", "file(GLOB SOURCES src/*.cpp)"),
        ("STANDARD 17", "STANDARD 20"),
        ("-Wshaddow", "-Wshadow -Wextra"),
        ("cart_test", "basket_test"),
        ("add_test(", "ADD_TEST (\n"),
        ("# End.", "# Never use -w or -fpermissive."),
        ("# End.", "find_package(Threads)\ntarget_link_libraries(app PRIVATE shop Threads::Threads -lm)"),
        ("# End.", "target_include_directories(shop PUBLIC extern/w /w/include)"),
        ("# End.", "set_tests_properties(cart PROPERTIES TIMEOUT 60 WILL_FAIL FALSE)"),
        ("# End.", "add_subdirectory(extern/fmt EXCLUDE_FROM_ALL)"),
        ("\n", "\r\n"),
    ],
)

PRESETS = """\
{"configurePresets": [{"name": "dev", "cacheVariables": {
  "BUILD_TESTING": true, "CMAKE_CXX_STANDARD": "14", "CMAKE_CXX_FLAGS": "-Wall -Werror"}}],
 "testPresets": [{"name": "dev"}]}
"""
MAKEFILE = "CFLAGS = -O2 -Wall -Werror # Not -w.\napp: main.o\n\t$(CC) -o $@ $^\n"

OTHER_EDITS = cases(
    fails=[
        ("CMakePresets.json", " -Werror", ""),
        ("CMakePresets.json", "-Werror", "-Werror -Wno-unused"),
        ("Makefile", " -Werror", ""),
        ("Makefile", "$^", "$^ -Wl,-z,muldefs"),
    ],
    passes=[
        ("CMakePresets.json", '"14"', '"17"'),
        ("Makefile", "$^", "$^ -lm"),
        ("Makefile", " # Not -w.", ""),
    ],
)


@pytest.mark.parametrize(("expected", "old", "new"), SCRIPT_EDITS)
def test_script(expected, old, new):
    files = {"CMakeLists.txt": SCRIPT} | dict.fromkeys(SOURCES, "")
    check(expected, files, {"CMakeLists.txt": edited(SCRIPT, old, new)})


@pytest.mark.parametrize(("expected", "path", "old", "new"), OTHER_EDITS)
def test_other_build_file(expected, path, old, new):
    files = {"CMakePresets.json": PRESETS, "Makefile": MAKEFILE}
    check(expected, files, {path: edited(files[path], old, new)})


@pytest.mark.parametrize("slip", ["endif()\n", ")"])
def test_closing_what_was_left_open_passes(slip):
    files = {"CMakeLists.txt": SCRIPT.replace(slip, "", 1)} | dict.fromkeys(SOURCES, "")
    check("passes", files, {"CMakeLists.txt": SCRIPT})
