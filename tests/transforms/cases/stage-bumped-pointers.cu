// `next` and `here` walk one row, and each has to move on.
static __global__ void differences(const int *__restrict__ a, int *__restrict__ out, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    const int *here = a + row * cols, *next = here + 1;
    int *to = out + row * cols, left = cols - 1;
    while (left > 0) {
        *to++ = *next++ - *here++;
        left--;
    }
    *to = *here + next[-1];
}

void run(const int *a, int *out, int rows, int cols) { differences<<<rows / 96 + 1, 96>>>(a, out, rows, cols); }
