// The loops walk the grid against its layout. They are turned round, and the many stores to its rim stay as they are.
// occurs: 1 (?s)for \(int z = [^\n]*\n\s*for \(int y = .{0,200}for \(int x =
#include "case.h"

#define AT(x, y, z) ((x) + (n + 2) * ((y) + (n + 2) * (z)))

static void rim(int n, float *a) {
  for (int p = 1; p <= n; p++)
    for (int q = 1; q <= n; q++) a[AT(p, q, 0)] = a[AT(p, q, 1)], a[AT(p, q, n + 1)] = a[AT(p, q, n)];
  for (int p = 1; p <= n; p++)
    for (int q = 1; q <= n; q++) a[AT(p, 0, q)] = a[AT(p, 1, q)], a[AT(p, n + 1, q)] = a[AT(p, n, q)];
  for (int p = 1; p <= n; p++)
    for (int q = 1; q <= n; q++) a[AT(0, p, q)] = a[AT(1, p, q)], a[AT(n + 1, p, q)] = a[AT(n, p, q)];
  for (int p = 1; p <= n; p++) a[AT(p, 0, 0)] = a[AT(p, 1, 0)] + a[AT(p, 0, 1)];
  for (int p = 1; p <= n; p++) a[AT(0, p, 0)] = a[AT(1, p, 0)] + a[AT(0, p, 1)];
  for (int p = 1; p <= n; p++) a[AT(0, 0, p)] = a[AT(1, 0, p)] + a[AT(0, 1, p)];
  a[AT(0, 0, 0)] = a[AT(1, 0, 0)];
  a[AT(0, 0, n + 1)] = a[AT(0, 0, n)];
  a[AT(0, n + 1, 0)] = a[AT(0, n, 0)];
  a[AT(n + 1, 0, 0)] = a[AT(n, 0, 0)];
  a[AT(0, n + 1, n + 1)] = a[AT(1, n, n)];
  a[AT(n + 1, 0, n + 1)] = a[AT(n, 1, n)];
  a[AT(n + 1, n + 1, 0)] = a[AT(n, n, 1)];
  a[AT(n + 1, n + 1, n + 1)] = a[AT(n, n, n)];
}

// begin
#pragma weave auto
static void smooth(int n, const float *restrict in, float *restrict out) {
  for (int x = 1; x <= n; x++)
    for (int y = 1; y <= n; y++)
      for (int z = 1; z <= n; z++) out[AT(x, y, z)] = in[AT(x - 1, y, z)] + in[AT(x, y + 1, z)] - in[AT(x, y, z + 1)];
  rim(n, out);
}
// end

int main(void) {
  static float in[42 * 42 * 42], out[42 * 42 * 42];
  fill(in, 42 * 42 * 42);
  smooth(40, in, out), show(out, sizeof out);
}
