pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(ccl_cli STATIC ${sources})
target_link_libraries(ccl_cli PUBLIC ccl_transforms ccl_verify ccl_rules ccl_frontend ccl_trace PkgConfig::JANSSON
    PkgConfig::YAML)

add_executable(cuda-coalesce-lint main.c)
target_compile_definitions(cuda-coalesce-lint PRIVATE CCL_VERSION="${PROJECT_VERSION}")
target_link_libraries(cuda-coalesce-lint PRIVATE ccl_cli)
set_target_properties(cuda-coalesce-lint PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
