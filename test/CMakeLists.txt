find_program(LIT_PROGRAM lit HINTS ${LLVM_TOOLS_BINARY_DIR})
if(LIT_PROGRAM)
  add_test(NAME lit COMMAND ${LIT_PROGRAM} --succinct --verbose --param build=${PROJECT_BINARY_DIR}
    --param llvm=${LLVM_TOOLS_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(lit PROPERTIES TIMEOUT 3600)
endif()

# The judge's own tests reach below the command line.
foreach(name audit conditions brute_force)
  add_executable(judge_${name} judge/Inputs/${name}.cpp)
  target_link_libraries(judge_${name} PRIVATE loopweave_core)
endforeach()

add_executable(library_rows library/Inputs/rows.cpp)
target_link_libraries(library_rows PRIVATE loopweave_frontend clang-cpp LLVM)

add_executable(unit_algebra unit/Inputs/algebra.cpp ${PROJECT_SOURCE_DIR}/analysis/frontend/walk/algebra/Polynomial.cpp)
target_link_libraries(unit_algebra PRIVATE loopweave_core)

add_executable(unit_passes unit/Inputs/passes.cpp)
target_link_libraries(unit_passes PRIVATE loopweave_core)
