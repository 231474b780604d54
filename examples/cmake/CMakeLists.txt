# A CUDA project with the targets rows-lint, rows-diff and rows-fix.
# It uses an installed linter, or else builds the one at -DLINTER_REPOSITORY=URL when a target first needs it.
cmake_minimum_required(VERSION 3.22)
project(rows LANGUAGES CUDA)

find_package(cuda-coalesce-lint 0.1 QUIET)
if(NOT cuda-coalesce-lint_FOUND)
    set(LINTER_REPOSITORY "" CACHE STRING "The git repository of cuda-coalesce-lint")
    set(LINTER_TAG main CACHE STRING "Its commit, tag or branch")
    include(FetchContent)
    FetchContent_Declare(cuda-coalesce-lint GIT_REPOSITORY "${LINTER_REPOSITORY}" GIT_TAG "${LINTER_TAG}")
    FetchContent_MakeAvailable(cuda-coalesce-lint)
endif()

add_library(rows scale.cu)
target_include_directories(rows PUBLIC include)
target_compile_definitions(rows PRIVATE TILE=32)
set_target_properties(rows PROPERTIES CUDA_ARCHITECTURES 80)

cuda_coalesce_lint_add_targets(rows)
