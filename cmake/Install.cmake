# The program finds its libraries at ../lib, so an installation can be moved as a whole.
include(CMakePackageConfigHelpers)

set(package_folder lib/cmake/Loopweave)
configure_package_config_file(cmake/LoopweaveConfig.cmake.in LoopweaveConfig.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(LoopweaveConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(TARGETS loopweave loopweave_driver loopweave_plugin RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(FILES ${PROJECT_BINARY_DIR}/LoopweaveConfig.cmake ${PROJECT_BINARY_DIR}/LoopweaveConfigVersion.cmake
  cmake/LoopweaveTarget.cmake cmake/LoopweaveOffload.cmake DESTINATION ${package_folder})
install(FILES README.md CHANGELOG.md DESTINATION share/doc/loopweave)
install(DIRECTORY docs examples DESTINATION share/doc/loopweave)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME loopweave)
set(CPACK_PACKAGE_CONTACT "The Loopweave project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(llvm ${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libclang-cpp${llvm}, libllvm${llvm}, libclang-common-${llvm}-dev, libomp-${llvm}-dev, libgmp10, libstdc++6, libc6")
if(MIMALLOC_LIBRARY)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libmimalloc2.0")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++ | clang-${llvm}")
include(CPack)
