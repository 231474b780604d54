# Built on request: cmake --build build --target benchmark_lsp
add_executable(benchmark_lsp EXCLUDE_FROM_ALL main.c)
target_compile_definitions(benchmark_lsp PRIVATE CCL_SOURCE_DIR="${PROJECT_SOURCE_DIR}" CCL_NVCC="${CCL_NVCC}")
target_link_libraries(benchmark_lsp PRIVATE ccl_lsp_client)
set_target_properties(benchmark_lsp PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
