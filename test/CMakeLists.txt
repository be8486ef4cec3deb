find_program(LIT_PROGRAM lit HINTS ${LLVM_TOOLS_BINARY_DIR})
if(LIT_PROGRAM)
  add_test(NAME lit COMMAND ${LIT_PROGRAM} --succinct --verbose --param build=${PROJECT_BINARY_DIR}
    --param llvm=${LLVM_TOOLS_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(lit PROPERTIES TIMEOUT 3600)
endif()
