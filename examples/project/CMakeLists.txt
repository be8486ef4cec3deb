# A small program with no pragmas, for docs/tutorial.md.
cmake_minimum_required(VERSION 3.19)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(Frames C)
add_executable(frames main.c filter.c features.c)
