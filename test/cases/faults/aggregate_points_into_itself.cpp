// may-refuse
#include "case.h"

struct Small {
  int local[2];
  int *data = local;
};

static void carry(int *a, int n) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    Small at{{i, i}};
    at.data[1]++;
    a[at.local[1]] = a[at.local[0]] + 1;
  }
}

int main() {
  auto a = ints(30);
  carry(a.data(), 20);
  show(a);
}
