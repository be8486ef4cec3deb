// In a gpu body, the member of a local that hides an outer struct is replaced by the copy of the outer one's member.
// refused: redirect
#include "case.h"

struct Point {
  float x, y;
};

void kernel(const Point &p, const Point *points, float *out, int n) {
#pragma weave gpu
  for (int i = 0; i < n; i++) {
    out[i] = p.x;
    if (points[i].y > 0) {
      Point p = points[i];
      out[i] += p.x;
    }
  }
}

int main() {
  const Point points[4] = {{1, 1}, {2, 1}, {3, -1}, {4, 1}};
  float out[4];
  kernel({100, 0}, points, out, 4);
  for (float each : out) printf("%g\n", each);
}
