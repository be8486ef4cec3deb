cmake_minimum_required(VERSION 3.19)
project(Walk C CXX)

find_package(Loopweave REQUIRED)
add_executable(walk src/main.cpp src/visit.c)
target_include_directories(walk PRIVATE include)
target_compile_options(walk PRIVATE -Wall -Wextra -Werror)
loopweave_target(walk ${OPTIONS})
