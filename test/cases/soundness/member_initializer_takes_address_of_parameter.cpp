// A member initializer keeps the address of `n`, so `first` and `n` may differ.
#include "case.h"

struct Job {
  int *left;
  float a[40] = {};
  explicit Job(int n) : left(&n) {
    const int first = n;
    *left = 9;
#pragma weave split(i, 4)
    for (int i = 0; i < first; i++) a[i] = 1;
    left = nullptr;
  }
};

int main() {
  const Job job(30);
  show(job.a, sizeof job.a);
}
