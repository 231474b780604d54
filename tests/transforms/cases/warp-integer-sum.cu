// options: --transform warp-per-row
// The row's number has to stay 64 bits wide, and the pragma with its loop.
#define THREADS 128

static __global__ void totals(const int *sales, int *out, int shops, int days)
{
    auto shop = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (shop >= shops)
        return;
    int total = out[shop];
#pragma unroll 2
    for (int day = 0; day < days; day++)
        total += sales[shop * days + day];
    out[shop] = total;
}

void run(const int *sales, int *out, int shops, int days)
{
    totals<<<(shops + THREADS - 1) / THREADS, THREADS>>>(sales, out, shops, days);
}
