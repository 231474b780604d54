#pragma once

// Multiply a row-major matrix in device memory by a factor.
void scale_matrix(float *matrix, int rows, int cols, float factor);
