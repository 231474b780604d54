// refused: carries a variable
__global__ void running_total(int *a, int cols)
{
    int total = 0;
    for (int c = 0; c < cols; c++)
        a[threadIdx.x * cols + c] = total += c;
}

// refused: depend on each other through `a`
__global__ void recurrence(int *a, int cols)
{
    for (int c = 1; c < cols; c++)
        a[threadIdx.x * cols + c] += a[threadIdx.x * cols + c - 1];
}

// refused: depend on each other through `a`
__global__ void divides_by_its_first(float *a, int cols)
{
    float first = a[threadIdx.x * cols];
    for (int c = 0; c < cols; c++)
        a[threadIdx.x * cols + c] /= first;
}

// refused: `out` may overlap `in`
__global__ void may_be_one_buffer(const int *in, int *out, int cols)
{
    for (int c = 0; c < cols; c++)
        out[threadIdx.x * cols + c] = in[threadIdx.x * cols + c];
}

// refused: does more than run the loop
__global__ void goes_on(int *__restrict__ a, int *__restrict__ done, int cols)
{
    for (int c = 0; c < cols; c++)
        a[threadIdx.x * cols + c] = c;
    done[threadIdx.x] = 1;
}

// refused: may step over its end
__global__ void tests_for_equality(int *a, int first, int cols)
{
    for (int c = first; c != cols; c++)
        a[threadIdx.x * cols + c] = c;
}

// refused: would drop the comment on line 49
__global__ void comment_in_the_step(int *a, int cols)
{
    for (int c = 0; c < cols; c /* next */ ++)
        a[threadIdx.x * cols + c] = c;
}
