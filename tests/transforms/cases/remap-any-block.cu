// Launched elsewhere, so the block may have any shape. `rank` is taken.
__global__ void brighten(float *image, int rows, int cols, float rank)
{
	int row = blockIdx.x * blockDim.x + threadIdx.x;
	int col = blockIdx.y * blockDim.y + threadIdx.y;
	if (row < rows && col < cols)
		image[row * cols + col] *= rank;
}
