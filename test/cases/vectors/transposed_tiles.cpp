// Columns that a short vector loop reads or writes go through tiles that shuffles turn, for each size of element.
// occurs: 1+ loopweave_transpose_u8x16
// occurs: 1+ loopweave_transpose_u16x8
// occurs: 3+ loopweave_transpose_f32x4
// occurs: 1+ loopweave_transpose_f64x2
// optimized
#include "case.h"
#include <cstdint>

// begin
template <class T> void loads(int m, int n, const T *in, T *out) {
#pragma weave split(i, 16) reorder(io, j) parallel(io) vectorize(ii)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) out[j * m + i] = in[i * n + j];
}

void stores(int m, int n, const uint16_t *in, uint16_t *out) {
#pragma weave tile(i, j, 24, 8) vectorize(ji)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) out[j * m + (m - 1 - i)] = in[i * n + j] + 1;
}

void rotates(int m, int n, const float *in, float *out) {
#pragma weave tile(j, i, 8, 8) vectorize(ii)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) out[j * m + i] = in[i * n + n - 1 - j] > 0 ? in[i * n + n - 1 - j] : 0;
}

// Each row's sum keeps its order.
void rows_times_vector(int m, int n, const float *a, const float *x, float *y) {
#pragma weave vectorize(i)
  for (int i = 0; i < m; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++) sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
}

// With one array for both, a column reads what the one before has stored.
void shifts(int m, int n, const float *in, float *out) {
#pragma weave split(i, 8) reorder(io, j) vectorize(ii)
  for (int i = 0; i < m; i++)
    for (int j = 1; j < n; j++) out[i * n + j] = in[i * n + j - 1] * 0.5f + 1;
}
// end

template <class T> std::vector<T> numbers(int count) {
  const std::vector<int> values = ints(count, 250);
  return {values.begin(), values.end()};
}

template <class T> void check(int m, int n, void (*turn)(int, int, const T *, T *)) {
  std::vector<T> in = numbers<T>(m * n), out(m * n);
  turn(m, n, in.data(), out.data());
  show(out);
}

int main() {
  for (int m : {1, 16, 51})
    for (int n : {3, 16, 37}) {
      check<uint8_t>(m, n, loads<uint8_t>), check<double>(m, n, loads<double>);
      check(m, n, stores), check(m, n, rotates), check(m, n, shifts);
      auto a = floats(m * n), x = floats(n), y = floats(m);
      rows_times_vector(m, n, a.data(), x.data(), y.data());
      shifts(m, n, a.data(), a.data());
      show(y), show(a);
    }
}
