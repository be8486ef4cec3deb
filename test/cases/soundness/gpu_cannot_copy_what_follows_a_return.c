// The rows after the last that is used need not exist.
// refused: gpu rows exists return
void scale(int most, int n, const int *used, float *restrict rows) {
#pragma weave gpu
  for (int y = 0; y < most; y++) {
    if (!used[y]) return;
    for (int x = 0; x < n; x++) rows[y * n + x] *= 2;
  }
}

int main(void) {}
