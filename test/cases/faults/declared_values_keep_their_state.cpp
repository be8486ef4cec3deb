// A declaration between the loops is repeated for each statement that uses it only if nothing changes what it makes.
// occurs: 3+ omp\s+parallel
#include "case.h"

template <class Next> static void draw(int n, float *row, Next &&next) {
  row[0] = next();
  for (int x = 1; x < n; x++) row[x] = next();
}

struct Tally {
  mutable int calls = 0;
  int next() const { return ++calls; }
};

// begin
static void mutable_lambda(int n, float (*out)[8]) {
#pragma weave unroll(y, 2)
  for (int y = 0; y < n; y++) {
    auto next = [k = y]() mutable { return k++; };
    out[y][0] = next();
    for (int x = 1; x < 8; x++) out[y][x] = next();
  }
}

static void temporary_argument(int n, float (*out)[8]) {
#pragma weave unroll(y, 2)
  for (int y = 0; y < n; y++) draw(8, out[y], [k = 3]() mutable { return k += 2; });
}

static void extended_temporary(int n, float (*out)[8]) {
#pragma weave parallel(y)
  for (int y = 0; y < n; y++) {
    auto &&sum = 0.f;
    for (int x = 1; x < 8; x++) sum += out[y][x];
    out[y][0] = sum;
  }
}

static void mutable_member(int n, float (*out)[8]) {
#pragma weave parallel(y)
  for (int y = 0; y < n; y++) {
    const Tally &tally = Tally{y};
    out[y][0] = tally.next();
    for (int x = 1; x < 8; x++) out[y][x] = tally.next();
  }
}

// This changes nothing, so the inner loop can still be scheduled.
static void argument_without_state(int n, float (*out)[8]) {
#pragma weave parallel(y) unroll(x, 2)
  for (int y = 0; y < n; y++) draw(8, out[y], [] { return 1.5f; });
}
// end

int main() {
  float out[9][8] = {};
  for (const auto kernel : {mutable_lambda, temporary_argument, extended_temporary, mutable_member,
                            argument_without_state}) {
    kernel(9, out);
    show(out, sizeof out);
  }
}
