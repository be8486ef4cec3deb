// Each temporary looks like one that could shrink, but something still sees its pixels.
#include "case.h"

static const float *last;

struct Plain {
  int n;
  float *pixels;
  explicit Plain(int n) : n(n) { pixels = new float[n](); }
  ~Plain() { delete[] pixels; }
  float &operator[](int i) { return pixels[i]; }
  const float *data() const { return pixels; }
  float first() { return (*this)[0]; }
};

struct Reporting {
  float *pixels;
  explicit Reporting(int n) : pixels(new float[n]) {}
  ~Reporting() {
    printf("%a\n", pixels[1]);
    delete[] pixels;
  }
  float &operator[](int i) { return pixels[i]; }
};

struct Registered {
  std::vector<float> pixels;
  explicit Registered(int n) : pixels(n) { last = pixels.data(); }
  float &operator[](int i) { return pixels[i]; }
};

struct Aliased {
  float *pixels, *second = pixels + 1;
  explicit Aliased(int n) : pixels(new float[n]) {}
  ~Aliased() { delete[] pixels; }
  float &operator[](int i) { return pixels[i]; }
};

struct Borrowed {
  float *pixels;
  explicit Borrowed(float *memory) : pixels(memory) {}
  float &operator[](int i) { return pixels[i]; }
};

#define STAGES(t)                                                                                                      \
  for (int i = 0; i < n; i++) t[i] = out[i] * 0.3f;                                                                    \
  for (int i = 0; i < n; i++) out[i] = t[i] + 1;

void run(int n, float *out, float *spare) {
  Plain method(n), early(n), filled(n);
  Reporting reporting(n);
  Registered registered(n);
  Aliased aliased(n);
  Borrowed borrowed(spare);
  const float *view = early.data();
  filled[1] = 5;
  #pragma weave fuse
  { STAGES(method) }
  #pragma weave fuse
  { STAGES(early) }
  #pragma weave fuse
  { STAGES(reporting) }
  #pragma weave fuse
  { STAGES(registered) }
  #pragma weave fuse
  { STAGES(aliased) }
  #pragma weave fuse
  { STAGES(borrowed) }
  #pragma weave fuse
  {
    for (int i = 0; i < n; i++) filled[i] += out[i];
    for (int i = 0; i < n; i++) out[i] = filled[i] * 2;
  }
  printf("%a %a %a %a\n", method.first(), view[2], last[2], *aliased.second);
}

int main() {
  auto out = floats(5), spare = floats(5);
  run(5, out.data(), spare.data());
  show(out);
  show(spare);
}
