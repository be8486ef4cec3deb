# What the program and the plugin share.
file(GLOB shared_sources CONFIGURE_DEPENDS *.cpp)
add_library(loopweave_tool STATIC ${shared_sources})
target_link_libraries(loopweave_tool PUBLIC loopweave_frontend)
target_precompile_headers(loopweave_tool REUSE_FROM loopweave_frontend)

# libLLVM exports an isl of its own, so ours is linked first and stays hidden.
function(add_loadable target file)
  add_library(${target} MODULE start/IslStreams.cpp ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} PREFIX "")
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL LINKER:--wrap=stderr)
endfunction()

# The program is small, and loads the rest of itself when it has something to parse.
add_executable(loopweave start/Start.cpp Scan.cpp Settings.cpp)
target_compile_definitions(loopweave PRIVATE LOOPWEAVE_DRIVER="../lib/loopweave-driver.so")
target_link_libraries(loopweave PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(loopweave loopweave_driver)
# isl spends a quarter of its time in the C library's allocator.
find_library(MIMALLOC_LIBRARY mimalloc)
if(MIMALLOC_LIBRARY AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_libraries(loopweave PRIVATE ${MIMALLOC_LIBRARY})
endif()

file(GLOB driver_sources CONFIGURE_DEPENDS cli/*.cpp explain/*.cpp launch/*.cpp lsp/*.cpp suggest/*.cpp tune/*.cpp)
file(READ explain/page.css page_style)
file(CONFIGURE OUTPUT PageStyle.inc CONTENT "R\"css(@page_style@)css\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS explain/page.css)
add_loadable(loopweave_driver loopweave-driver ${driver_sources})
set_target_properties(loopweave_driver PROPERTIES CXX_VISIBILITY_PRESET hidden INSTALL_RPATH ${LLVM_LIBRARY_DIR}
  BUILD_WITH_INSTALL_RPATH ON)
set_source_files_properties(start/IslStreams.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
target_include_directories(loopweave_driver PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_precompile_headers(loopweave_driver PRIVATE <isl/cpp.h> <filesystem> <map> <set>
  <clang/Frontend/CompilerInvocation.h> <llvm/Support/JSON.h>)
target_compile_definitions(loopweave_driver PRIVATE LOOPWEAVE_VERSION="${PROJECT_VERSION}"
  LOOPWEAVE_PLUGIN="../lib/loopweave.so")
target_link_libraries(loopweave_driver PRIVATE loopweave_tool loopweave_frontend loopweave_core ${ISL_LIBRARY}
  clang-cpp LLVM ${CMAKE_DL_LIBS})
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(loopweave_driver PRIVATE LINKER:--no-undefined)
endif()

# The plugin takes Clang and LLVM from the compiler that loads it. Its references to them are made weak, so that it also
# loads into another version, and can refuse that by name.
add_library(loopweave_action STATIC plugin/Plugin.cpp)
target_link_libraries(loopweave_action PUBLIC loopweave_tool)
target_precompile_headers(loopweave_action REUSE_FROM loopweave_frontend)
foreach(library loopweave_action loopweave_tool loopweave_frontend)
  set(archive ${CMAKE_CURRENT_BINARY_DIR}/weak_${library}.a)
  add_custom_command(OUTPUT ${archive} DEPENDS ${library} VERBATIM
    COMMAND ${CMAKE_OBJCOPY} --wildcard -W *clang* -W *llvm* $<TARGET_FILE:${library}> ${archive})
  list(APPEND weak_archives ${archive})
endforeach()
add_loadable(loopweave_plugin loopweave plugin/VersionCheck.cpp ${weak_archives})
target_include_directories(loopweave_plugin SYSTEM PRIVATE ${CLANG_INCLUDE_DIRS})
target_link_libraries(loopweave_plugin PRIVATE -Wl,--whole-archive ${weak_archives} -Wl,--no-whole-archive
  loopweave_core)
