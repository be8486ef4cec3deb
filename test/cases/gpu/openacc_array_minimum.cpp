// OpenACC has no atomic minimum.
// refused: atomic least
// args: --offload=openacc
#include <algorithm>

void least_by_key(int n, const int *a, int (&least)[8]) {
#pragma weave gpu
  for (int i = 0; i < n; i++) least[a[i] & 7] = std::min(least[a[i] & 7], a[i]);
}

int main() {}
