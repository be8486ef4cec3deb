// A helper compares the addresses of its reference parameters, so their elements cannot move into a cache.
// may-refuse
#include "case.h"

struct Body { float x, mass; };

static float force(const Body &a, const Body &b) { return &a == &b ? 0 : b.mass / (b.x - a.x + 9); }

void forces(const Body *bodies, float *out, int n) {
  #pragma weave auto
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[i] += force(bodies[i], bodies[j]);
}

void cached(const Body *bodies, float *out, int n) {
  #pragma weave tile(i, j, 4, 4) cache(bodies, jo)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[i] += force(bodies[i], bodies[j]);
}

int main() {
  std::vector<Body> bodies(200);
  for (Body &each : bodies) fill(&each.x, 1), fill(&each.mass, 1);
  std::vector<float> first(200), second(200);
  forces(bodies.data(), first.data(), 200);
  cached(bodies.data(), second.data(), 200);
  show(first), show(second);
}
