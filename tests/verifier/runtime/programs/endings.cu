// A clean kernel, and then the ending that -DENDING names.
#include <cstdio>
#include <unistd.h>

__global__ void clear(float *out) { out[threadIdx.x] = 0; }

__global__ void reverse(float *values) { values[threadIdx.x] = values[63 - threadIdx.x] + 1; }

__global__ void allocate(void **out) { *out = malloc(4); }

__global__ void spin(volatile float *flag)
{
    while (*flag == 0)
        ;
}

int fail(float *) { return 3; }
int vanish(float *) { _exit(0); }
int race(float *a) { return reverse<<<1, 64>>>(a), 0; }
int unsupported(float *a) { return allocate<<<1, 1>>>((void **)a), 0; }
int endless(float *a) { return spin<<<1, 1>>>(a), 0; }
int misuse(float *a)
{
    float host[64];
    clear<<<1, 64>>>(host);
    cudaFree(a);
    reverse<<<1, 1>>>(a);
    return *a;
}
int succeed(float *) { return 0; }

int stray(float *a);

int main()
{
    float *a;
    cudaMalloc(&a, 64 * sizeof *a);
    clear<<<1, 64>>>(a);
    puts("the program's own words");
    return ENDING(a);
}

#line 1 "/nowhere/generated.cu"
__global__ void overrun(float *out) { out[64] = 0; }
int stray(float *a) { return overrun<<<1, 1>>>(a), 0; }
