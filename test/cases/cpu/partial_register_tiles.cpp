// A partial tile runs all its lanes on buffers whose spare cells repeat the last one. Each size has some kind of rest.
// occurs: 1+ b_cache\[[^;]*= \(&b_cache\[[^;]*\)\[-1\];
// occurs: 1 ji < 8; ji\+\+\) \{[^}]*c_cache\[ii\]\[ji\] \+=
// occurs: 2 c_cache\[2\]\[ji\] \+=
// occurs: 0 \(&u_cache
#include "case.h"

// begin
void product(int m, int n, int depth, float alpha, const float *a, const float *b, float *c) {
#pragma weave tile(i, j, 3, 8) reorder(jo, io, k, ii, ji) cache(b, jo) cache(c, io) unroll(ii) vectorize(ji)
  for (int i = 0; i < m; i++)
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < n; j++) c[i * n + j] += alpha * a[i * depth + k] * b[k * n + j];
}

// Here a lane that is spare for one k is real for the next.
void triangle(int m, int n, const float *a, const float *u, float *t) {
#pragma weave split(j, 8) reorder(jo, i, k, ji) cache(u, jo) cache(t, i) vectorize(ji)
  for (int i = 0; i < m; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j <= k; j++) t[i * n + j] += a[i * n + k] * u[k * n + j];
}
// end

int main() {
  for (int m : {0, 1, 6, 7})
    for (int n : {0, 1, 8, 13, 23}) {
      auto a = floats(m * 5), b = floats(5 * n), c = floats(m * n), left = floats(m * n), right = floats(n * n);
      product(m, n, 5, 0.3f, a.data(), b.data(), c.data());
      triangle(m, n, left.data(), right.data(), c.data());
      show(c);
    }
}
