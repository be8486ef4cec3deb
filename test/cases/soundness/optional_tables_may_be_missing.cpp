// The guard reads no row of a table that is null or too short, and a pointer that `fill` stores keeps its array alive.
// occurs: 3+ omp simd
#include "case.h"

#include <algorithm>
#include <span>

static const auto scaled = [](const std::vector<float> &from, int index, float *count) { return ++*count, from[index]; };
static const auto sample = [](int n, const std::vector<float> &from, std::span<float> to) {
  for (int i = 0; i < n; i++) {
    float count = 0;
    to[i] = scaled(from, i, &count) * count;
  }
};

// begin
static void optionalVector(int n, float *out, const std::vector<float> *bias) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    out[i] *= 2;
    if (bias) out[i] += (*bias)[i];
  }
}

static void optionalRows(int n, float *out, float **bias) {
#pragma weave vectorize(x)
  for (int y = 0; y < 2; y++)
    for (int x = 0; x < n; x++) out[y * n + x] += bias ? bias[y][x] : 1;
}

static void emptyTable(int n, float *out, const std::vector<std::vector<float>> &rows) {
#pragma weave vectorize(x)
  for (int y = 0; y < 2; y++)
    for (int x = 0; x < n; x++)
      if (out[y * n + x] > 1e9f) out[y * n + x] = rows[y][x];
}

static float storedPointer(const float *__restrict in, float *__restrict out) {
  float t[16], *rows[2];
  std::fill_n(rows, 2, t + 1);
#pragma weave fuse
  {
    for (int i = 0; i < 16; i++) t[i] = in[i] * 2;
    for (int i = 0; i < 16; i++) out[i] = t[i];
  }
  return rows[1][3];
}

static void lambdasOutsideFunctions(const float *__restrict in, std::span<float> result) {
  std::vector<float> t(16);
#pragma weave fuse
  {
    for (int i = 0; i < 16; i++) t[i] = in[i] * 2;
    sample(16, t, result);
  }
}
// end

int main() {
  std::vector<float> out = floats(32), bias = floats(32);
  float *rows[] = {bias.data(), bias.data() + 16};
  optionalVector(16, out.data(), nullptr);
  optionalVector(16, out.data(), &bias);
  optionalRows(16, out.data(), nullptr);
  optionalRows(16, out.data(), rows);
  emptyTable(16, out.data(), {});
  show(out);
  printf("%a\n", storedPointer(bias.data(), out.data()));
  lambdasOutsideFunctions(bias.data(), out);
  show(out);
}
