# libcuda.so.1 on the emulator, alone in a folder.
add_library(ccl_driver_double SHARED driver_double.c)
target_link_libraries(ccl_driver_double PRIVATE ccl_emulator)
set_target_properties(ccl_driver_double PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/driver-double)

# The same for cuBLAS, beside it.
add_library(ccl_cublas_double SHARED cublas_double.c)
target_link_libraries(ccl_cublas_double PRIVATE ccl_driver_double)
set_target_properties(ccl_cublas_double PROPERTIES
    OUTPUT_NAME cublas SUFFIX .so.13 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/driver-double)

# A test that links to this gets the double built, and CCL_DRIVER_DOUBLE_DIR to put in LD_LIBRARY_PATH.
add_library(ccl_uses_driver_double INTERFACE)
target_compile_definitions(ccl_uses_driver_double INTERFACE
    CCL_DRIVER_DOUBLE_DIR="${PROJECT_BINARY_DIR}/driver-double")
add_dependencies(ccl_uses_driver_double ccl_driver_double ccl_cublas_double)

add_library(ccl_gpu_harness STATIC harness.c)
target_link_libraries(ccl_gpu_harness PUBLIC ccl_gpu ccl_uses_driver_double PkgConfig::CMOCKA)
target_compile_definitions(ccl_gpu_harness PUBLIC
    CCL_RUNNER="$<TARGET_FILE:ccl-gpu-runner>" CCL_IS_SANITIZED=$<BOOL:${CCL_SANITIZE}>)

foreach(name bundle counters results runs)
    ccl_add_test(test_gpu_${name} SOURCES test_${name}.c LIBRARIES ccl_gpu_harness)
endforeach()
foreach(name script toolkit)
    ccl_add_test(test_gpu_${name} SOURCES test_${name}.c LIBRARIES ccl_gpu_harness NEEDS_TOOLKIT ONCE)
endforeach()
