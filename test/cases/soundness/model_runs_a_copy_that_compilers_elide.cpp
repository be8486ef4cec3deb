// A copy of a cursor starts over. GCC and Clang elide the copy of a named result; the model runs it.
#include <cstdio>

struct Cursor {
  int at;
  explicit Cursor(int start) : at(start) {}
  Cursor(const Cursor &) : at(0) {}
};

static Cursor seek(int position) {
  Cursor cursor(position);
  return cursor;
}

static void twice(const float *in, float *out, int n) {
  float doubled[8];
#pragma weave compute_at(out.i)
  for (int i = 0; i < 8; i++)
    doubled[i] = in[i] * 2;
  for (int i = 0; i < n; i++)
    out[i] = doubled[seek(i).at];
}

int main() {
  float in[8] = {1, 2, 3, 4, 5, 6, 7, 8}, out[8];
  twice(in, out, 8);
  std::printf("%g %g\n", out[0], out[7]);
}
