// Each iteration destroys one temporary, although the value of its expression is a constant.
// may-refuse
#include "case.h"

static int ended;

struct Scope {
  ~Scope() { ended++; }
};

static void set(int n, float *a) {
#pragma weave split(i, 4)
  for (int i = 0; i < n; i++) {
    const int k = ((void)Scope{}, 2);
    a[i] = k;
  }
}

int main() {
  float a[40];
  set(40, a);
  printf("%d\n", ended);
}
