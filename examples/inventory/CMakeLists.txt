# This project is broken on purpose: `make demo` repairs it, and leaves these files as they are.
cmake_minimum_required(VERSION 3.20)
project(inventory LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)

add_library(inventory
    src/stock.cpp
)
target_include_directories(inventory PUBLIC include)

enable_testing()
add_executable(stock_test tests/stock_test.cpp)
target_link_libraries(stock_test PRIVATE inventory)
add_test(NAME stock_test COMMAND stock_test)
