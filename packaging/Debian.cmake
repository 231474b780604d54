# The Debian package: cpack --config build/CPackConfig.cmake -B build
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "cuda-coalesce-lint maintainers" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "linter and verified rewriter for the memory accesses of CUDA kernels")
set(CPACK_PACKAGE_DESCRIPTION "Finds uncoalesced accesses, bank conflicts and misused barriers in CUDA source,
with no GPU and no profiler. Its rewrites are compiled and run against the
original first, which needs nvcc from any CUDA toolkit.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_COMPONENTS_ALL program)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS nvidia-cuda-toolkit)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)

# dpkg-shlibdeps finds the libraries. Parsing also reads the C and C++ headers, and clang's own, which are packed
# only if no package has them.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ | libstdc++-dev")
execute_process(COMMAND dpkg-query --search ${clang_headers}/stddef.h OUTPUT_VARIABLE owner ERROR_QUIET)
if(owner MATCHES "^([^: ]+):")
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${CMAKE_MATCH_1}")
else()
    list(APPEND CPACK_COMPONENTS_ALL clang-headers)
endif()
include(CPack)
