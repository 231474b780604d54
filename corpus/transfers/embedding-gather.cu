// Indirect: each token picks a row of the embedding table, which is scored against a query.
static __global__ void score_tokens(const float *__restrict__ table, const int *__restrict__ tokens,
                                    const float *__restrict__ query, float *__restrict__ scores, int n, int cols)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        const float *embedding = table + (size_t)tokens[i] * cols;
        float dot = 0.0f;
        for (int col = 0; col < cols; col++)
            dot += embedding[col] * query[col]; // finding: indirect-access
        scores[i] = dot;
    }
}

void run(const float *table, const int *tokens, const float *query, float *scores, int n, int cols)
{
    score_tokens<<<(n + 63) / 64, 64>>>(table, tokens, query, scores, n, cols);
}

template <typename T>
static T *filled(int count, int period)
{
    T *data;
    cudaMallocManaged(&data, (count + 1) * sizeof(T));
    for (int i = 0; i < count; i++)
        data[i] = i * 7 % period;
    return data;
}

int main()
{
    const int n = 70, sizes[] = {0, 32, 64, 96, 164, 203}; // no tile, one, two, three and many
    for (int cols : sizes) {
        float *table = filled<float>(23 * cols, 11), *query = filled<float>(cols, 5), *scores = filled<float>(n, 3);
        int *tokens = filled<int>(n, 23);
        run(table, tokens, query, scores, n, cols);
        if (cudaDeviceSynchronize() != cudaSuccess)
            return 2;
        for (int i = 0; i < n; i++) {
            float dot = 0.0f;
            for (int col = 0; col < cols; col++)
                dot += table[tokens[i] * cols + col] * query[col];
            if (scores[i] != dot)
                return 1;
        }
    }
    return 0;
}
