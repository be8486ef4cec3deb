// OpenACC has no reduction into an array that GCC takes.
// refused: OpenACC bins
// args: --offload=openacc
void histogram(int n, const int *a, int *bins) {
#pragma weave gpu
  for (int i = 0; i < n; i++) bins[a[i] & 7]++;
}

int main() {}
