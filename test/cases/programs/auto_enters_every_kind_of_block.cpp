// The statement under each pragma has no model. The nests inside it have.
// occurs: 6+ omp parallel
#include "case.h"
#include <stdexcept>

static int visits;
static void obstacle() { __asm__ volatile(""); visits++; }

// begin
void in_switch(int mode, int n, float *a) {
#pragma weave auto
  {
    switch (mode) {
    case 0:
      for (int i = 0; i < n; i++) a[i] = a[i] / 3 + 1 / (2 + a[i] * a[i]);
      __asm__ volatile("");
      break;
    default: obstacle();
    }
  }
}

void in_try(int n, float *a) {
#pragma weave auto
  {
    try {
      for (int i = 0; i < n; i++) a[i] = a[i] / 5 + 1 / (2 + a[i] * a[i]);
      __asm__ volatile("");
      if (n == 3) throw std::runtime_error("three");
    } catch (const std::exception &) {
      for (int i = 0; i < n; i++) a[i] = a[i] / 7 + 1 / (2 + a[i] * a[i]);
    }
  }
}

void after_label(int n, float *a) {
  int rounds = 0;
#pragma weave auto
  {
  again:
    for (int i = 0; i < n; i++) a[i] = a[i] / 9 + 1 / (2 + a[i] * a[i]);
    if (++rounds < 2) goto again;
  }
}

// The lambda keeps its own schedule, and `auto` gives way.
void around_lambda(int n, float *a) {
#pragma weave auto
  {
    const auto scale = [&] {
#pragma weave parallel(i)
      for (int i = 0; i < n; i++) a[i] *= 0.3f;
    };
    for (int round = 0; round < 2; round++) scale();
  }
}

static float total;
static void add_up(int n, const float *a) {
  for (int i = 0; i < n; i++) total += float(int(a[i] * 4));
}

// Only the callee names the sum, which is exact in any order.
void sums_in_callee(int n, const float *a) {
#pragma weave auto reassociate(total)
  {
    add_up(n, a);
    __asm__ volatile("");
    for (int i = 0; i < 2; i++) obstacle();
  }
}
// end

int main() {
  for (int n : {3, 200000}) {
    auto a = floats(n);
    in_switch(0, n, a.data()), in_switch(1, n, a.data());
    in_try(n, a.data());
    after_label(n, a.data());
    around_lambda(n, a.data());
    sums_in_callee(n, a.data());
    show(a);
    printf("%d %g\n", visits, total);
  }
}
