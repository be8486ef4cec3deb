// A temporary proxy stores its value and steps the caller's cursor in its destructor.
#include <cstdio>

struct Put {
  float *&cursor;
  float value;
  ~Put() { *cursor++ = value; }
};

static long pack(int n, const float *in, float *out) {
  float *cursor = out;
#pragma weave split(i, 4)
  for (int i = 0; i < n; i++)
    Put{cursor, in[i]};
  return cursor - out;
}

int main() {
  float in[8] = {1, 2, 3, 4, 5, 6, 7, 8}, out[8] = {};
  const long count = pack(8, in, out);
  std::printf("%ld %g %g\n", count, out[0], out[7]);
}
