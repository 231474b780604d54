pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(CCL_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATH_SUFFIXES bin PATHS /usr/local/cuda)

# ccl_add_test(NAME SOURCES file... LIBRARIES target... [NEEDS_TOOLKIT])
# One cmocka program. It finds its data through CCL_SOURCE_DIR and the compiler through CCL_NVCC.
# Without a CUDA toolkit, ctest lists a NEEDS_TOOLKIT test as not run.
function(ccl_add_test name)
    cmake_parse_arguments(TEST "NEEDS_TOOLKIT" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(${name} ${TEST_SOURCES})
    target_link_libraries(${name} PRIVATE ${TEST_LIBRARIES} PkgConfig::CMOCKA PkgConfig::GLIB)
    target_compile_definitions(${name} PRIVATE CCL_SOURCE_DIR="${PROJECT_SOURCE_DIR}" CCL_NVCC="${CCL_NVCC}")
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
    if(TEST_NEEDS_TOOLKIT AND NOT CCL_NVCC)
        set_tests_properties(${name} PROPERTIES DISABLED TRUE)
    endif()
endfunction()
