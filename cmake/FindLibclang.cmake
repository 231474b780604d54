# Finds the newest libclang from 19 on, or the one under CCL_LLVM_ROOT.
# Sets Libclang::Libclang, Libclang_MAJOR and Libclang_RESOURCE_FOLDER (the compiler's own headers).
set(CCL_LLVM_ROOT "" CACHE PATH "LLVM installation to take libclang from, such as /usr/lib/llvm-22")

file(GLOB roots /usr/lib/llvm-* /usr/lib64/llvm*)
list(SORT roots COMPARE NATURAL ORDER DESCENDING)
list(APPEND roots ${CMAKE_PREFIX_PATH} /usr/local /usr)
if(CCL_LLVM_ROOT)
    set(roots ${CCL_LLVM_ROOT})
endif()

foreach(root IN LISTS roots)
    file(GLOB wrapper ${root}/lib*/clang/[0-9][0-9]/include/__clang_cuda_runtime_wrapper.h)
    file(GLOB library ${root}/lib/libclang.so ${root}/lib64/libclang.so)
    if(library AND EXISTS ${root}/include/clang-c/Index.h AND wrapper MATCHES "([^;]*/clang/([0-9]+))/include")
        if(CMAKE_MATCH_2 GREATER_EQUAL 19)
            set(Libclang_RESOURCE_FOLDER ${CMAKE_MATCH_1})
            set(Libclang_MAJOR ${CMAKE_MATCH_2})
            list(GET library 0 library)
            file(REAL_PATH ${library} Libclang_LIBRARY) # a link into the system's own folder needs no run path
            add_library(Libclang::Libclang UNKNOWN IMPORTED)
            set_target_properties(Libclang::Libclang PROPERTIES
                IMPORTED_LOCATION ${Libclang_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${root}/include)
            break()
        endif()
    endif()
endforeach()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Libclang REQUIRED_VARS Libclang_LIBRARY
    REASON_FAILURE_MESSAGE "libclang 19 or later is needed: scripts/install-dependencies installs it")
