// A tile of 256 x 256 floats is more than a block can share.
// refused: shared a large
void transpose(int n, const float *a, float *b) {
#pragma weave tile(i, j, 256, 256) gpu_blocks(io, jo) gpu_threads(ji) cache(a, jo)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[i * n + j] = a[j * n + i];
}

int main() {}
