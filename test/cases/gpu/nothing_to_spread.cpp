// Bare gpu shows the dependence when no loop is free of one.
// refused: gpu a
void scan(int n, float *a) {
#pragma weave gpu
  for (int i = 1; i < n; i++) a[i] += a[i - 1];
}

int main() {}
