// Temporaries come from the program's own allocators, and go back through its own functions. They still shrink.
// occurs: 0 \bhalf\[
// occurs: 0 \b(first|second|counted)\[
#include "case.h"
#include <stdlib.h>

template <class T> T *obtain(size_t count) { return static_cast<T *>(malloc(count * sizeof(T))); }

template <class T> void giveBack(T **pointer) {
  if (*pointer != NULL) {
    free(*pointer);
    *pointer = NULL;
  }
}

static void *checkedAlloc(size_t bytes) {
  void *memory = calloc(bytes, 1);
  if (!memory) abort();
  return memory;
}

static void checkedFree(void *memory) {
  if (memory) free(memory);
}

static int allocations;
static void *countedAlloc(size_t bytes) {
  allocations++;
  return malloc(bytes);
}

static void relax(int n, const float *in, float *out) {
  float *half = obtain<float>(n);
#pragma omp parallel for
  for (int i = 0; i < n; i++) half[i] = in[i] * 0.5f;
#pragma omp parallel for
  for (int i = 0; i < n; i++) out[i] = half[i] * half[i] + in[i];
  giveBack(&half);
}

// begin
void inCallee(int n, int steps, float *a, float *b) {
#pragma weave fuse parallel(i)
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) b[i] = a[i] + 1;
    relax(n, b, a);
  }
}

void beforeRegion(int n, const float *in, float *out) {
  float *first = obtain<float>(n);
  float *second = (float *)checkedAlloc(n * sizeof(float));
  float *counted = (float *)countedAlloc(n * sizeof(float));
#pragma weave fuse
  {
    for (int i = 0; i < n; i++) first[i] = in[i] * 3;
    for (int i = 0; i < n; i++) second[i] += first[i] * in[i];
    for (int i = 0; i < n; i++) counted[i] = second[i] - 1;
    for (int i = 0; i < n; i++) out[i] = counted[i] * counted[i];
  }
  giveBack(&first);
  checkedFree(second);
  free(counted);
}
// end

int main() {
  auto a = floats(37), b = floats(37);
  inCallee(37, 3, a.data(), b.data());
  show(a);
  beforeRegion(37, a.data(), b.data());
  show(b);
  printf("%d\n", allocations);
}
