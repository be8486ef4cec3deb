// No device can run these loops. That is no error for `auto gpu`.
// occurs: 0 omp\s+target
#include "case.h"

struct Node {
  struct Node *next;
  float value;
};

// begin
static void halve(struct Node *first) {
#pragma weave auto gpu
  for (struct Node *node = first; node; node = node->next) node->value /= 2;
}

static void print(int n, const float *a) {
#pragma weave auto gpu
  for (int i = 0; i < n; i++) printf("%g\n", a[i]);
}
// end

int main(void) {
  struct Node last = {0, 3}, first = {&last, 5};
  halve(&first);
  const float values[] = {first.value, last.value};
  print(2, values);
}
