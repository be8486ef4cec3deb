# What the program and the plugin share.
file(GLOB shared_sources CONFIGURE_DEPENDS *.cpp)
add_library(loopweave_tool STATIC ${shared_sources})
target_link_libraries(loopweave_tool PUBLIC loopweave_frontend)
target_precompile_headers(loopweave_tool REUSE_FROM loopweave_frontend)

file(GLOB program_sources CONFIGURE_DEPENDS cli/*.cpp explain/*.cpp launch/*.cpp lsp/*.cpp tune/*.cpp)
add_executable(loopweave ${program_sources})
target_precompile_headers(loopweave PRIVATE <isl/cpp.h> <filesystem> <map> <set> <clang/Frontend/CompilerInvocation.h>
  <llvm/Support/JSON.h>)
target_compile_definitions(loopweave PRIVATE LOOPWEAVE_VERSION="${PROJECT_VERSION}")
# libLLVM exports an isl of its own, so ours comes first and stays hidden.
target_link_libraries(loopweave PRIVATE loopweave_tool loopweave_core ${ISL_LIBRARY} clang-cpp LLVM ${CMAKE_DL_LIBS})
target_link_options(loopweave PRIVATE LINKER:--exclude-libs,ALL)
