// Clang gets no vectors here, and so nothing else would use the copy of `in->data`.
// occurs: 1+ \(void\)in_data
#include "case.h"

#define SCALED(x) ((x) * 4)

struct Grid {
  int width;
  const short *data;
};
struct Pair {
  short first, second;
};
struct Pairs {
  int width;
  struct Pair *data;
};

// begin
static void firsts(int n, const struct Grid *in, const struct Pairs *out) {
#pragma weave split(i, 2) vectorize(ii) unroll(io, 4)
  for (int i = 0; i < n; i++) out->data[0 * out->width + i].first = (short)(SCALED((unsigned)in->data[i + 1]) ^ 21u);
}
// end

int main(void) {
  short data[30];
  struct Pair out[29] = {{0, 0}};
  for (int i = 0; i < 30; i++) data[i] = (short)next_random();
  firsts(29, &(struct Grid){30, data}, &(struct Pairs){29, out});
  show(out, sizeof out);
}
