foreach(name faults instructions parser runs timing)
    ccl_add_test(test_emulator_${name} SOURCES test_${name}.c harness.c LIBRARIES ccl_emulator)
endforeach()
ccl_add_test(test_emulator_pairs SOURCES test_pairs.c harness.c LIBRARIES ccl_emulator NEEDS_TOOLKIT)

# Always compiled, so that it cannot rot; linked only by a build that is instrumented for libFuzzer.
add_library(fuzz_parser_harness OBJECT fuzz_parser.c)
target_link_libraries(fuzz_parser_harness PUBLIC ccl_emulator)
if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
    add_executable(fuzz_parser)
    target_link_libraries(fuzz_parser PRIVATE fuzz_parser_harness)
    target_link_options(fuzz_parser PRIVATE -fsanitize=fuzzer)
endif()
