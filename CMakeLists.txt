cmake_minimum_required(VERSION 3.25)
project(Loopweave VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(Clang 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_library(ISL_LIBRARY NAMES libisl.a isl REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)

add_compile_options(-Wall -Wextra)
include_directories(${PROJECT_SOURCE_DIR})

# The model, the dependence analysis and the transforms never see Clang.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS analysis/model/*.cpp analysis/dependence/*.cpp transforms/*.cpp)
add_library(loopweave_core STATIC ${core_sources})
target_link_libraries(loopweave_core PUBLIC ${ISL_LIBRARY} ${GMP_LIBRARY})
target_precompile_headers(loopweave_core PRIVATE <isl/cpp.h> <algorithm> <functional> <map> <optional> <set>)

file(GLOB_RECURSE frontend_sources CONFIGURE_DEPENDS analysis/pragma/*.cpp analysis/frontend/*.cpp)
if(frontend_sources)
  add_library(loopweave_frontend STATIC ${frontend_sources})
  target_include_directories(loopweave_frontend SYSTEM PUBLIC ${CLANG_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
  target_link_libraries(loopweave_frontend PUBLIC loopweave_core)
  target_precompile_headers(loopweave_frontend PRIVATE <isl/cpp.h> <map> <set> <clang/AST/ASTContext.h>
    <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h> <clang/AST/StmtOpenMP.h> <clang/Lex/Preprocessor.h> <clang/Sema/Sema.h>)
endif()

if(frontend_sources)
  add_subdirectory(tool)
endif()
