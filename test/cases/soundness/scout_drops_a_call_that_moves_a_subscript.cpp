// Each call changes a local that a subscript then uses, so the guard has to make the call too, or the schedule be refused.
// may-refuse
// fallback
#include "case.h"

struct Random {
  unsigned state;
  unsigned operator()() { return state = state * state / 9 + 100; }
};
static unsigned advance(unsigned &state) { return state = state * state / 9 + 100; }

static void functor(int n, const int *seed, const float *x, float *y) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    Random random{unsigned(seed[i])};
    const float noise = x[0] * random();
    y[i] = noise + x[random.state];
  }
}

static void member(int n, const int *seed, const float *x, float *y) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    Random random{unsigned(seed[i])};
    y[i] = advance(random.state);
    y[i] += x[random.state];
  }
}

static void lambda(int n, const int *seed, const float *x, float *y) {
#pragma weave reverse(i)
  for (int i = 0; i < n; i++) {
    int j = seed[i];
    const auto step = [&] { return j = j * j / 9 + 100; };
    y[i] = step();
    y[i] += x[j];
  }
}

int main() {
  const std::vector<int> seed = ints(30, 10);
  for (const auto kernel : {functor, member, lambda}) {
    std::vector<float> arena = floats(200);
    kernel(30, seed.data(), &arena[0], &arena[102]);
    show(arena);
  }
}
