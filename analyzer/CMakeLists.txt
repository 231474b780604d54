pkg_check_modules(ISL REQUIRED IMPORTED_TARGET isl)
pkg_check_modules(XXHASH REQUIRED libxxhash)

# The prelude's headers are built into the program.
ccl_embed(embedded_files.c ccl_embedded_files analyzer/frontend/parser.h frontend/include/*.cuh)

file(GLOB sources CONFIGURE_DEPENDS frontend/*.c)
add_library(ccl_frontend STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.c)
target_include_directories(ccl_frontend PRIVATE ${XXHASH_INCLUDE_DIRS})
target_compile_definitions(ccl_frontend PRIVATE
    CCL_CLANG_MAJOR=${Libclang_MAJOR} CCL_CLANG_RESOURCE_FOLDER="${Libclang_RESOURCE_FOLDER}")
target_link_libraries(ccl_frontend PUBLIC ccl_analyzer PRIVATE Libclang::Libclang)

file(GLOB sources CONFIGURE_DEPENDS *.c model/*.c symbolic/*.c polyhedral/*.c cost/*.c barriers/*.c
    loads/*.c lifetimes/*.c)
add_library(ccl_analyzer STATIC ${sources})
target_link_libraries(ccl_analyzer PUBLIC PkgConfig::GLIB PkgConfig::ISL m)
