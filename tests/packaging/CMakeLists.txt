# These drive shells, CMake and nvcc, so they are scripts. Each gets the build folder.
function(ccl_add_packaging_test name)
    add_test(NAME test_packaging_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_${name} ${PROJECT_BINARY_DIR})
    ccl_describe_test(test_packaging_${name} ONCE ${ARGN})
endfunction()

ccl_add_packaging_test(action NEEDS_TOOLKIT)
ccl_add_packaging_test(hooks)
if(CCL_INSTALL)
    ccl_add_packaging_test(install NEEDS_TOOLKIT)
    ccl_add_packaging_test(cmake NEEDS_TOOLKIT)
    ccl_add_packaging_test(pages)
endif()
