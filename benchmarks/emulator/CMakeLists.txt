# Built on request: cmake --build build --target benchmark_emulator
find_program(CCL_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATH_SUFFIXES bin PATHS /usr/local/cuda)
if(NOT CCL_NVCC)
    return()
endif()

set(ptx ${CMAKE_CURRENT_BINARY_DIR}/kernels.ptx)
add_custom_command(OUTPUT ${ptx} DEPENDS kernels.cu
    COMMAND ${CCL_NVCC} -ptx -lineinfo -arch=sm_80 ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o ${ptx})
add_executable(benchmark_emulator EXCLUDE_FROM_ALL main.c ${ptx})
target_compile_definitions(benchmark_emulator PRIVATE CCL_KERNELS_PTX="${ptx}")
target_link_libraries(benchmark_emulator PRIVATE ccl_emulator)
set_target_properties(benchmark_emulator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
