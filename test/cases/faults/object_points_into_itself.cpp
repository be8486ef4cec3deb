// The constructor's `this` is the variable itself, so a store through the member `data` changes `local`.
// may-refuse
#include "case.h"

struct Small {
  int local[2];
  int *data;
  explicit Small(int i) : local{i, i}, data(local) {}
};

static void carry(int *a, int n) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    Small at(i);
    at.data[1]++;
    a[at.local[1]] = a[at.local[0]] + 1;
  }
}

int main() {
  auto a = ints(30);
  carry(a.data(), 20);
  show(a);
}
