// With the stride of the base, the two runs would seem to lie apart.
// fallback
// occurs: 1 from_at \+ 8 \*
#include "case.h"

struct Point { float x; };
struct Weighted : Point { float weight; };

// begin
static void shift(int n, Point *to, Point *from) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) static_cast<Weighted *>(to)[i].x = static_cast<Weighted *>(from)[i].x + 1;
}
// end

int main() {
  static Weighted all[64];
  shift(24, all + 16, all);
  show(all, sizeof all);
}
