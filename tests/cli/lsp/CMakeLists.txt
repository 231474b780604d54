add_library(ccl_lsp_client STATIC client.c)
target_compile_definitions(ccl_lsp_client PRIVATE CCL_LINTER="$<TARGET_FILE:cuda-coalesce-lint>")
target_link_libraries(ccl_lsp_client PUBLIC ccl_cli)
add_dependencies(ccl_lsp_client cuda-coalesce-lint)

foreach(name protocol documents requests)
    ccl_add_linter_test(test_lsp_${name} SOURCES test_${name}.c editor.c LIBRARIES ccl_lsp_client)
endforeach()
ccl_add_linter_test(test_lsp_fixes SOURCES test_fixes.c editor.c LIBRARIES ccl_lsp_client NEEDS_TOOLKIT)

find_program(CCL_NEOVIM nvim)
add_test(NAME test_lsp_neovim
    COMMAND ${CMAKE_COMMAND} -E env CCL_LINTER=$<TARGET_FILE:cuda-coalesce-lint> CCL_SOURCE_DIR=${PROJECT_SOURCE_DIR}
        ${CCL_NEOVIM} --headless --clean -n -S ${CMAKE_CURRENT_SOURCE_DIR}/neovim.lua)
ccl_describe_test(test_lsp_neovim NEEDS_TOOLKIT ONCE)
if(NOT CCL_NEOVIM)
    set_tests_properties(test_lsp_neovim PROPERTIES DISABLED TRUE)
endif()

add_subdirectory(${PROJECT_SOURCE_DIR}/benchmarks/lsp ${PROJECT_BINARY_DIR}/benchmarks/lsp)
