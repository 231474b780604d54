# The program finds its companions from its own place, so the layout under the prefix is fixed.
set(private_folder lib/cuda-coalesce-lint)
set(cmake_folder lib/cmake/cuda-coalesce-lint)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)

set_target_properties(cuda-coalesce-lint ccl_cudart PROPERTIES INSTALL_RPATH_USE_LINK_PATH TRUE)
install(TARGETS cuda-coalesce-lint EXPORT ccl_exported RUNTIME DESTINATION bin)
install(TARGETS ccl-gpu-runner ccl_cudart RUNTIME DESTINATION ${private_folder} LIBRARY DESTINATION ${private_folder})
file(REAL_PATH ${Libclang_RESOURCE_FOLDER}/include clang_headers)
install(DIRECTORY ${clang_headers}/ DESTINATION ${private_folder}/clang-${Libclang_MAJOR}/include
    COMPONENT clang-headers)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(cuda-coalesce-lint-config-version.cmake COMPATIBILITY SameMajorVersion
    ARCH_INDEPENDENT)
install(EXPORT ccl_exported NAMESPACE cuda-coalesce-lint:: FILE cuda-coalesce-lint-targets.cmake
    DESTINATION ${cmake_folder})
install(FILES cuda-coalesce-lint-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/cuda-coalesce-lint-config-version.cmake
    ../cmake/CudaCoalesceLint.cmake ../cmake/CudaCoalesceLintRun.cmake DESTINATION ${cmake_folder})

install(FILES ../README.md DESTINATION share/doc/cuda-coalesce-lint)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/cuda-coalesce-lint)

if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(describe)
endif()
if(PROJECT_IS_TOP_LEVEL)
    include(Debian.cmake)
endif()
