// Starts to copy *from to shared memory, or zeros if it is not there. Before sm_80 the copy is made at once.
template <typename T>
static __device__ __forceinline__ void copy_async(T *to, const T *from, bool is_there = true)
{
#if __CUDA_ARCH__ >= 800
    if (alignof(T) == sizeof(T) && (sizeof(T) == 4 || sizeof(T) == 8 || sizeof(T) == 16)) {
        const unsigned target = (unsigned)__cvta_generic_to_shared(to), bytes = is_there ? sizeof(T) : 0;
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(target), "l"(from), "n"(sizeof(T)), "r"(bytes) : "memory");
        return;
    }
#endif
    *to = is_there ? *from : T();
}
