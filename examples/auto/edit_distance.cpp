// The table of edit distances between the prefixes of two strings.
#include "../harness.h"

#include <algorithm>

void edit_distance(int m, int n, const int *s, const int *t, int *d) {
  const int w = n + 1;
#pragma weave auto
  for (int i = 1; i <= m; i++)
    for (int j = 1; j <= n; j++)
      d[i * w + j] =
          std::min(std::min(d[(i - 1) * w + j], d[i * w + j - 1]) + 1, d[(i - 1) * w + j - 1] + (s[i - 1] != t[j - 1]));
}

int main(int argc, char **argv) {
  int m = size_argument(argc, argv, 1, 5000), n = size_argument(argc, argv, 2, 5000);
  int *s = random_ints(m, 2), *t = random_ints(n, 2), *d = random_ints((m + 1) * (n + 1), 1);
  for (int i = 0; i <= m; i++) d[i * (n + 1)] = i;
  for (int j = 0; j <= n; j++) d[j] = j;
  result(d, sizeof(int) * (m + 1) * (n + 1));
  while (timing()) edit_distance(m, n, s, t, d);
}
