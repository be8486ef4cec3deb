// Assigning the base leaves the other members as an earlier iteration set them.
// may-refuse
#include "case.h"

struct Point {
  int at;
};
struct Link : Point {
  int next;
};

static void carry(int n, const Point *in, int *out) {
  Link kept[4] = {};
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 4; k++) static_cast<Point &>(kept[k]) = in[k];
    for (int k = 0; k < 4; k++) out[i * 4 + k] = kept[k].at + kept[k].next;
    for (int k = 0; k < 4; k++) kept[k].next = i;
  }
}

int main() {
  const Point in[] = {{1}, {2}, {3}, {4}};
  std::vector<int> out(40);
  carry(10, in, out.data());
  show(out);
}
