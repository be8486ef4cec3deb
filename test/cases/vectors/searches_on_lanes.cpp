// Searches keep their rule for ties, NaNs and zeros, however they are written.
// occurs: 7+ loopweave_any_
// optimized
#include "case.h"
#include <algorithm>
#include <cmath>

struct Best {
  double cost;
  long at;
};

// begin
int last_least(int n, const float *a) {
  float best = a[0];
  int at = 0;
#pragma weave vectorize(i)
  for (int i = 1; i < n; i++)
    if (a[i] <= best) best = a[i], at = i;
  return at;
}

size_t by_index(size_t n, const float *a) {
  size_t at = 0;
#pragma weave vectorize(i)
  for (size_t i = 1; i < n; i++)
    if (a[i] > a[at]) at = i;
  return at;
}

int both_ends(int n, const float *a, const int *valid) {
  float low = INFINITY, high = -INFINITY;
  int low_at = -1, high_at = -1;
#pragma weave vectorize(i, 8)
  for (int i = 0; i < n; i++) {
    if (!valid[i]) continue;
    const float v = std::fabs(a[i]);
    if (v < low) { low = v; low_at = i; }
    if (!(v <= high)) { high = v; high_at = i; }
  }
  return 1000 * low_at + high_at;
}

int by_choices(int n, const float *a, float *largest) {
  float best = -1;
  int at = -1;
#pragma weave vectorize(i)
  for (int i = n - 1; i >= 0; i--) {
    at = a[i] > best ? i : at;
    best = std::max(best, a[i]);
  }
  *largest = best;
  return at;
}

void nearest(int points, int n, const float *p, const float *a, float *distance, Best *out) {
#pragma weave parallel(j) vectorize(i)
  for (int j = 0; j < points; j++) {
    Best best{1e9, -1};
    for (int i = 0; i < n; i++) {
      const float d = (a[i] - p[j]) * (a[i] - p[j]);
      distance[j * n + i] = d;
      if (d < best.cost) { best.cost = d; best.at = i; }
    }
    out[j] = best;
  }
}

void in_rows(int rows, int n, const int *a, int *at, int *best) {
#pragma weave vectorize(i)
  for (int r = 0; r < rows; r++)
    for (int i = 0; i < n; i++)
      if (a[r * n + i] > best[r] || (a[r * n + i] == best[r] && i < at[r])) { best[r] = a[r * n + i]; at[r] = i; }
}

long second_and_total(int n, const int *a) {
  int first = -1, second = -1;
  long total = 0;
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    total += a[i];
    if (a[i] > first) { second = first; first = a[i]; }
    else if (a[i] > second) second = a[i];
  }
  return 1000 * total + second;
}
// end

int main() {
  for (int n : {1, 3, 16, 77, 400})
    for (int odd = 0; odd < 4; odd++) {
      auto a = floats(n), p = floats(3), distance = floats(3 * n);
      auto valid = ints(n, 4), scores = ints(3 * n, 50), at = ints(3), best = ints(3, 50);
      for (int i = 0; i < n; i++) a[i] = odd == 3 ? (valid[i] ? 0.0f : -0.0f) : std::round(a[i] * 9);
      if (odd == 1 || odd == 2) a[odd == 1 ? 0 : n / 2] = NAN;
      float largest;
      std::vector<Best> found(3);
      printf("%d %zu %d ", last_least(n, a.data()), by_index(n, a.data()), both_ends(n, a.data(), valid.data()));
      const int chosen = by_choices(n, a.data(), &largest);
      printf("%d %g %ld\n", chosen, largest, second_and_total(3 * n, scores.data()));
      nearest(3, n, p.data(), a.data(), distance.data(), found.data());
      in_rows(3, n, scores.data(), at.data(), best.data());
      show(found), show(distance), show(at), show(best);
    }
}
