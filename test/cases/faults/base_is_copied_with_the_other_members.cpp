// `Start(from)` copies only that base, so `end` keeps what the first initializer gave it.
// may-refuse
#include "case.h"

struct End {
  int end;
};
struct Start {
  int start;
};
struct Range : End, Start {
  explicit Range(int i) : End{i}, Start{i} {}
  Range(const Range &from, int more) : End{from.end + more}, Start(from) {}
};

static void carry(int *a, int n) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    Range empty(i), one(empty, 1);
    a[one.end] = a[one.start] + 1;
  }
}

int main() {
  auto a = ints(19);
  carry(a.data(), 9);
  show(a);
}
