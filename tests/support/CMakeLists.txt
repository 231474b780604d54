add_library(ccl_test_support STATIC linter.c scratch.c)
target_compile_definitions(ccl_test_support PRIVATE CCL_LINTER="$<TARGET_FILE:cuda-coalesce-lint>")
target_link_libraries(ccl_test_support PUBLIC PkgConfig::CMOCKA PkgConfig::GLIB PkgConfig::JANSSON m)
add_dependencies(ccl_test_support cuda-coalesce-lint)

# ccl_add_linter_test(NAME SOURCES file... [LIBRARIES target...] [NEEDS_TOOLKIT])
# Without NEEDS_TOOLKIT, the linter is kept from finding one, so the test is the same on every machine.
function(ccl_add_linter_test name)
    ccl_add_test(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE ccl_test_support)
    if(NOT "NEEDS_TOOLKIT" IN_LIST ARGN)
        set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT CUDA_HOME=none)
    endif()
endfunction()
