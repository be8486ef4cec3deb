// Threads reduce into some members of a struct while they read others: through an operator, by a subscript, with
// several types and operations, and into a single element.
#include "case.h"
#include <algorithm>

struct Vec {
  double x, y;
  Vec &operator+=(const Vec &other) {
    x += other.x;
    y += other.y;
    return *this;
  }
};
struct Body {
  float place[2], pull[2];
  unsigned hits;
  int nearest;
};

void bodies(int n, Body *body) {
#pragma weave parallel(i) reassociate(body)
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      for (int d = 0; d < 2; d++) {
        body[i].pull[d] += body[j].place[d] - body[i].place[d];
        body[j].pull[d] -= body[j].place[d] - body[i].place[d];
      }
      body[j].hits++;
      body[j].nearest = std::min(body[j].nearest, j - i - 5);
    }
}

void moments(int n, const Vec *in, Vec *sums) {
#pragma weave parallel(i) reassociate(sums)
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 3; k++) sums[k] += in[i];
}

void total(int n, const Vec *in, Vec *sums) {
#pragma weave parallel(i) reassociate(sums)
  for (int i = 0; i < n; i++) sums[2].y += in[i].x;
}

int main() {
  for (int n : {0, 1, 2, 50}) {
    std::vector<Body> body(n);
    std::vector<Vec> in(n), sums(3, {1, -0.0});
    for (Body &each : body) each = {{float(next_random() % 50), float(next_random() % 50)}, {1, 2}, 7, 0};
    for (Vec &each : in) each = {double(next_random() % 50), double(next_random() % 50)};
    bodies(n, body.data());
    moments(n, in.data(), sums.data());
    total(n, in.data(), sums.data());
    show(body);
    show(sums);
  }
}
