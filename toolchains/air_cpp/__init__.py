"""The toolchain for C and C++ projects. Private: Air loads it through its entry point."""
