// Clang gives all lanes of an `omp simd` loop one copy of a local array, unless the loop has a `safelen`.
// optimized
// occurs: 8 simd\s+safelen
// occurs: 2 omp\s+simd\)
#include "case.h"

#include <array>

static inline float pick(float a, int k) {
  const float t[3] = {a, a * 2, a + 5};
  return t[k % 3];
}

struct Triple {
  float c[3];
  float &operator[](int k) { return c[k]; }
};

// begin
static void in_callee(int n, const float *in, const int *k, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) out[i] = pick(in[i], k[i]);
}

static void only_read(int n, const float *in, const int *k, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    float t[3] = {in[i], in[i] * 2, in[i] + 5};
    out[i] = t[k[i] % 3];
  }
}

static void written(int n, const float *in, const int *k, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    float t[3];
    t[0] = in[i];
    t[1] = in[i] * 2;
    t[2] = in[i] + 5;
    out[i] = t[k[i] % 3];
  }
}

static void in_branch(int n, const float *in, const int *k, float *out) {
#pragma weave parallel(i) vectorize(i)
  for (int i = 0; i < n; i++)
    if (in[i] > -2) {
      const std::array<float, 3> t{in[i], in[i] * 2, in[i] + 5};
      out[i] = t[k[i] % 3];
    }
}

static void in_struct(int n, const float *in, const int *k, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    Triple t{{in[i], in[i] * 2, in[i] + 5}};
    t[1] += 1;
    out[i] = t[k[i] % 3];
  }
}

static void by_counter(int n, const float *in, const int *, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    Triple t{{in[i], in[i] * 2, in[i] + 5}};
    t.c[1] += 1;
    out[i] = t.c[i % 3];
  }
}

static void declared_outside(int n, const float *in, const int *k, float *out) {
  float t[2];
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    t[0] = in[i];
    t[1] = in[i] * 2;
    out[i] = t[k[i] & 1];
  }
}

static void temporary(int n, const float *in, const int *k, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) out[i] = Triple{{in[i], in[i] * 2, in[i] + 5}}[k[i] % 3];
}

// These two have all their values in registers or in a table.
static void constant_subscripts(int n, const float *in, const int *, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    Triple t{{in[i], in[i] * 2, in[i] + 5}};
    t[1] += 1;
    out[i] = t[0] * t[1] - t.c[2] + pick(in[i], 1);
  }
}

static void table(int n, const float *in, const int *k, float *out) {
#pragma weave vectorize(i)
  for (int i = 0; i < n; i++) {
    const float weights[3] = {1, 2, 5};
    out[i] = in[i] * weights[k[i] % 3];
  }
}
// end

int main() {
  float in[100], out[100] = {};
  int k[100];
  fill(in, 100);
  for (int i = 0; i < 100; i++) k[i] = i * 7;
  for (const auto kernel : {in_callee, only_read, written, in_branch, in_struct, by_counter, declared_outside, temporary,
                            constant_subscripts, table}) {
    kernel(100, in, k, out);
    show(out, sizeof out);
  }
}
