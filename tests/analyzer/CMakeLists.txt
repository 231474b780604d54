ccl_add_linter_test(test_request SOURCES test_request.c LIBRARIES ccl_analyzer)

add_library(ccl_test_kernels STATIC analyzed.c formula.c random_kernel.c)
target_link_libraries(ccl_test_kernels PUBLIC ccl_frontend ccl_test_support)
ccl_add_linter_test(test_random_costs SOURCES test_random_costs.c LIBRARIES ccl_test_kernels ONCE)
foreach(name random_relations launches)
    ccl_add_linter_test(test_${name} SOURCES test_${name}.c LIBRARIES ccl_test_kernels)
endforeach()
ccl_add_linter_test(test_random_barriers
    SOURCES test_random_barriers.c random_barriers.c ../verifier/emulator/harness.c
    LIBRARIES ccl_test_kernels ccl_emulator NEEDS_TOOLKIT ONCE)
