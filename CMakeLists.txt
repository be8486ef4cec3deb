cmake_minimum_required(VERSION 3.25)
project(Loopweave VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Loop schedules for C and C++, proved to keep results")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
# The generator expression keeps a multi-configuration generator from adding a folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)

find_package(Clang 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_library(ISL_LIBRARY NAMES libisl.a isl REQUIRED)
find_path(ISL_INCLUDE_DIR isl/cpp.h REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)

add_compile_options(-Wall -Wextra)
include_directories(${PROJECT_SOURCE_DIR})

# The model, the dependence analysis and the transforms never see Clang.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS analysis/model/*.cpp analysis/dependence/*.cpp transforms/*.cpp)
add_library(loopweave_core STATIC ${core_sources})
target_include_directories(loopweave_core SYSTEM PUBLIC ${ISL_INCLUDE_DIR})
target_link_libraries(loopweave_core PUBLIC ${ISL_LIBRARY} ${GMP_LIBRARY})
# See IslIntegers.h and EmptyPieces.cpp in analysis/model.
set(wrapped init clear set set_si add sub mul addmul submul divexact gcd lcm cmp cmpabs cmp_si cmp_ui)
list(TRANSFORM wrapped PREPEND __gmpz_)
list(APPEND wrapped isl_map_coalesce isl_set_coalesce isl_set_dim_min_val isl_set_dim_max_val isl_set_min_val)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_options(loopweave_core INTERFACE ${wrapped} LINKER:--undefined=__wrap_isl_map_coalesce
  LINKER:--undefined=__wrap___gmpz_set)
target_precompile_headers(loopweave_core PRIVATE <isl/cpp.h> <algorithm> <functional> <map> <optional> <set>)

file(GLOB_RECURSE frontend_sources CONFIGURE_DEPENDS analysis/pragma/*.cpp analysis/frontend/*.cpp)
add_library(loopweave_frontend STATIC ${frontend_sources})
target_include_directories(loopweave_frontend SYSTEM PUBLIC ${CLANG_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_link_libraries(loopweave_frontend PUBLIC loopweave_core)
target_precompile_headers(loopweave_frontend PRIVATE <isl/cpp.h> <map> <set> <clang/AST/ASTContext.h>
  <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h> <clang/AST/StmtOpenMP.h> <clang/Lex/Preprocessor.h> <clang/Sema/Sema.h>)

add_subdirectory(tool)

# For a project that takes this one in with FetchContent or add_subdirectory.
include(cmake/LoopweaveTarget.cmake)
_loopweave_locate(${PROJECT_BINARY_DIR} ${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR} loopweave loopweave_plugin)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
  enable_testing()
  add_subdirectory(test)
endif()
