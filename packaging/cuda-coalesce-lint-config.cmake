# find_package(cuda-coalesce-lint): the program as an imported target, and cuda_coalesce_lint_add_targets.
include("${CMAKE_CURRENT_LIST_DIR}/cuda-coalesce-lint-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CudaCoalesceLint.cmake")
