# A small program with no pragmas, for docs/tutorial.md.
cmake_minimum_required(VERSION 3.19)
project(Frames C)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
add_executable(frames main.c filter.c features.c)
