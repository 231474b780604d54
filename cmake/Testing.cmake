pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(CCL_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATH_SUFFIXES bin PATHS /usr/local/cuda)
set(CCL_TEST_CACHE ${PROJECT_BINARY_DIR}/cache CACHE PATH "Where the tests keep precompiled headers")

# ccl_describe_test(NAME [NEEDS_TOOLKIT] [ONCE] [SECONDS n]): settle when a test runs.
#   NEEDS_TOOLKIT  Without a CUDA toolkit, ctest lists it as not run.
#   ONCE           It is left out under the sanitizers (a script by its label, "once"). This is for a test
#                  that mostly waits for other programs, where another takes the same code through the sanitizers.
#                  Any other test that runs nvcc or the linter is labelled "sanitized", and runs only under them.
#   SECONDS        Roughly how long it takes. Long tests start first, so that no core idles at the end.
function(ccl_describe_test name)
    cmake_parse_arguments(TEST "NEEDS_TOOLKIT;ONCE" "SECONDS" "" ${ARGN})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "XDG_CACHE_HOME=${CCL_TEST_CACHE}")
    if(TEST_SECONDS)
        set_tests_properties(${name} PROPERTIES COST ${TEST_SECONDS})
    elseif(TEST_NEEDS_TOOLKIT)
        set_tests_properties(${name} PROPERTIES COST 10)
    endif()
    if(TEST_ONCE)
        set_tests_properties(${name} PROPERTIES LABELS once)
    elseif(TEST_NEEDS_TOOLKIT)
        set_tests_properties(${name} PROPERTIES LABELS sanitized)
    endif()
    if(TEST_NEEDS_TOOLKIT AND NOT CCL_NVCC)
        set_tests_properties(${name} PROPERTIES DISABLED TRUE)
    endif()
endfunction()

# ccl_add_test(NAME SOURCES file... LIBRARIES target... [the options of ccl_describe_test])
# One cmocka program. It finds its data through CCL_SOURCE_DIR and the compiler through CCL_NVCC.
function(ccl_add_test name)
    cmake_parse_arguments(TEST "NEEDS_TOOLKIT;ONCE" "SECONDS" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(${name} ${TEST_SOURCES})
    target_link_libraries(${name} PRIVATE ${TEST_LIBRARIES} PkgConfig::CMOCKA PkgConfig::GLIB)
    target_compile_definitions(${name} PRIVATE CCL_SOURCE_DIR="${PROJECT_SOURCE_DIR}" CCL_NVCC="${CCL_NVCC}")
    target_compile_options(${name} PRIVATE -O0) # compiling a test takes longer than its own code runs
    target_link_options(${name} PRIVATE LINKER:--allow-shlib-undefined) # or the linker reads all of LLVM
    if(CCL_SANITIZE AND TEST_ONCE)
        set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL TRUE)
        return()
    endif()
    add_test(NAME ${name} COMMAND ${name})
    ccl_describe_test(${name} ${ARGN})
endfunction()
