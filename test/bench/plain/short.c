// Loops that a compiler alone does well on, or that have little to gain.
#include <math.h>

void scale(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) c[i] = 0.5f * a[i];
}

void triad(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) c[i] = a[i] + 3 * b[i];
}

void decay(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) c[i] = 0.5f * c[i] + a[i];
}

void mirror(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) c[i] = a[n - 1 - i];
}

void every_third(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) c[i] = a[3 * i] - b[i];
}

void interleave(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) {
    c[2 * i] = a[i];
    c[2 * i + 1] = b[i];
  }
}

void complex_product(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) {
    c[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
    c[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
  }
}

void clip(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) c[i] = a[i] < 0.5f ? 0.5f : a[i] > 1 ? 1 : a[i];
}

void keep_larger(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++)
    if (a[i] > b[i]) c[i] = a[i];
}

void length(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) c[i] = sqrtf(a[i] * a[i] + b[i] * b[i]);
}

void quotient(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) c[i] = a[i] / b[i];
}

void sigmoid(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) c[i] = 1 / (1 + expf(-a[i]));
}

void slope(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 1; i < n; i++) c[i] = a[i + 1] - a[i - 1];
}

void shift_down(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) c[i] = 0.5f * c[i + 1] + a[i];
}

void smooth(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 1; i < n; i++) c[i] = 0.5f * c[i - 1] + a[i];
}

void ring(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) c[i] = a[(i + 1) % n] - a[(i + n - 1) % n];
}

void lookup(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) c[i] = b[(int)(a[i] * 100) & 15];
}

void taps(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < 9; k++) sum += a[i + k] * b[k];
    c[i] = sum;
  }
}

void scatter_taps(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 32; k++) c[i + k] += a[i] * b[k];
}

void channels(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 3; k++) c[3 * i + k] = a[3 * i + k] * b[k];
}

void row_sums(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) {
    c[i] = 0;
    for (int k = 0; k < 4; k++) c[i] += a[4 * i + k];
  }
}

void planes(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int k = 0; k < 4; k++)
    for (int i = 0; i < n; i++) c[k * n + i] = a[4 * i + k];
}

void two_passes(int n, float *a, float *b, float *c) {
#pragma weave auto
  {
    for (int i = 0; i < n; i++) b[i] = a[i] * a[i];
    for (int i = 0; i < n; i++) c[i] = b[i] + a[i];
  }
}

void exchange(int n, float *a, float *b, float *c) {
#pragma weave auto
  for (int i = 0; i < n; i++) {
    const float kept = a[i];
    a[i] = b[i];
    b[i] = kept;
  }
}
