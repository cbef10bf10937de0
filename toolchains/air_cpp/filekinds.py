"""What a file's name says that it is."""

from pathlib import PurePosixPath

_UNITS = frozenset({".c", ".cc", ".cpp", ".cxx", ".c++", ".cppm", ".ixx", ".cu", ".m", ".mm", ".s"})
_HEADERS = frozenset(
    {".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inc", ".inl", ".ipp", ".tpp", ".tcc", ".def"}
)
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")


def is_unit(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _UNITS


def is_header(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _HEADERS


def is_code(path: str) -> bool:
    return is_unit(path) or is_header(path)


def is_cmake(path: str) -> bool:
    return PurePosixPath(path).name == "CMakeLists.txt" or path.endswith(".cmake")


def is_makefile(path: str) -> bool:
    return PurePosixPath(path).name in MAKEFILES or path.endswith((".mk", ".make"))
