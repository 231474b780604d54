# Links nothing but libc: the GPU runner compiles these files on machines that have only a C compiler.
add_library(ccl_launch STATIC manifest.c manifest_text.c seed.c)
