// options: --transform stage-shared
struct Cell {
    float flow[18];
    double heat;
};

struct Point {
    float x, y, z;
};

static __global__ void relax(const Cell *cells, Cell *next, const Point *__restrict__ in, Point *__restrict__ out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    Cell cell = cells[i];
    cell.heat += cell.flow[3];
    next[i] = cell;
    out[i].x = in[i].y;
    out[i].y = in[i].z;
    out[i].z = in[i].x;
}

void run(const Cell *cells, Cell *next, const Point *in, Point *out, int n)
{
    relax<<<(n + 127) / 128, 128>>>(cells, next, in, out, n);
}
