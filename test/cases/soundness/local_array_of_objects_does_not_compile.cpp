// A loop may declare an array of a class that has a default constructor.
#include "case.h"

struct Point {
  float x, y;
  Point() : x(0), y(0) {}
};

int main() {
  std::vector<float> a = floats(40);
#pragma weave parallel(i)
  for (int i = 0; i < 40; i++) {
    Point corners[3];
    corners[1].x = a[i];
    a[i] = corners[1].x * 2 + corners[2].y;
  }
  show(a);
}
