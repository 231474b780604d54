foreach(name goldens refusals)
    ccl_add_linter_test(test_transforms_${name} SOURCES test_${name}.c labels.c planned.c LIBRARIES ccl_transforms)
endforeach()
ccl_add_linter_test(test_transforms_random SOURCES test_random.c labels.c grammar.c NEEDS_TOOLKIT ONCE SECONDS 25)
ccl_add_linter_test(test_transforms_loaders SOURCES test_loaders.c NEEDS_TOOLKIT ONCE SECONDS 40)
ccl_add_linter_test(test_transforms_loader_mutants SOURCES test_loader_mutants.c planned.c LIBRARIES ccl_transforms
    NEEDS_TOOLKIT ONCE SECONDS 12)

add_custom_target(refresh-goldens COMMAND ${CMAKE_COMMAND} -E env CCL_TEST_REFRESH=1 $<TARGET_FILE:test_transforms_goldens>
    DEPENDS test_transforms_goldens USES_TERMINAL)
