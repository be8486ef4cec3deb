// Assigning the base part of `to` leaves `to.next` as it was.
// may-refuse
#include "case.h"

struct Point {
  int at;
};
struct Link : Point {
  int next;
};

static void carry(int *a, int n) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    Link to{{i}, i + 1}, from{{i}, i};
    static_cast<Point &>(to) = from;
    a[to.next] = a[to.at] + 1;
  }
}

int main() {
  auto a = ints(19);
  carry(a.data(), 9);
  show(a);
}
