// Each producer moves into its consumer, whose text names the temporary in an odd place.
// occurs: 9+ t_\w* = in\[i\]
#include "case.h"

#define GREATER(x, y) ({ __typeof__(x) first = (x); __typeof__(y) second = (y); first > second ? first : second; })
#define SQUARE(v) ({ float one = (v), other = (v); one * other; })
#define REPEAT(sum, v) for (int turn = (v) > 0; turn < 3; turn++) sum += v
#define SPELLED(v) ((v) + #v[0] + sizeof #v)
#define CHECKED(v) ((v) + __LINE__)

struct Reading {
  float value;
  operator double() const { return value; }
  explicit operator float() const { return value + 1; }
};
struct Wrapped {
  float value;
  Wrapped(double from) : value(from) {}
};
static float atLeast(const float *t, int i) { return GREATER(t[i], 0.25f); }
static float named(const float *t, int i) { float own = t[i]; return SPELLED(own * 2) + CHECKED(own); }
static float converted(const float *t, int i) { return Reading{t[i]}; }
static Wrapped constructed(const float *t, int i) { return t[i]; }
static float nested(const float *t, int i) { return ({ float own = t[i]; own * own; }); }

#define N 40
// begin
static void inDeclaration(const float *in, float *out) {
  float t[N];
#pragma compute_at(out.i)
  for (int i = 0; i < N; i++) t[i] = in[i] * 2;
  for (int i = 0; i < N; i++) out[i] = SQUARE(t[i]);
}

static void inLoopHeader(const float *in, float *out) {
  float t[N];
#pragma compute_at(out.i)
  for (int i = 0; i < N; i++) t[i] = in[i] * 2;
  for (int i = 0; i < N; i++) { REPEAT(out[i], t[i]); }
}

static void inString(const float *in, float *out) {
  float t[N];
#pragma compute_at(out.i)
  for (int i = 0; i < N; i++) t[i] = in[i] * 2;
  for (int i = 0; i < N; i++) out[i] = SPELLED(t[i]);
}

static void inCapture(const float *in, float *out) {
  float t[N];
#pragma compute_at(out.i)
  for (int i = 0; i < N; i++) t[i] = in[i] * 2;
  for (int i = 0; i < N; i++) out[i] = [value = t[i]](auto step) { return value + step; }(1);
}

static void inHelperWithMacro(const float *in, float *out) {
  float t[N];
#pragma compute_at(out.i)
  for (int i = 0; i < N; i++) t[i] = in[i] * 2;
  for (int i = 0; i < N; i++) out[i] = atLeast(t, i);
}

static void inHelperThatSpells(const float *in, float *out) {
  float t[N];
#pragma compute_at(out.i)
  for (int i = 0; i < N; i++) t[i] = in[i] * 2;
  for (int i = 0; i < N; i++) out[i] = named(t, i);
}

static void inHelpersThatConvert(const float *in, float *out) {
  float t[N];
#pragma compute_at(out.i)
  for (int i = 0; i < N; i++) t[i] = in[i] * 2;
  for (int i = 0; i < N; i++) out[i] = converted(t, i) + constructed(t, i).value;
}

static void inHelperWithBlock(const float *in, float *out) {
  float t[N];
#pragma compute_at(out.i)
  for (int i = 0; i < N; i++) t[i] = in[i] * 2;
  for (int i = 0; i < N; i++) out[i] = nested(t, i);
}

static void afterResize(const float *in, float *out) {
  std::vector<float> t(4);
  t.resize(N);
#pragma compute_at(out.i)
  for (size_t i = 0; i < t.size(); i++) t[i] = in[i] * 7;
  for (size_t i = 0; i < t.size(); i++) out[i] = t[i];
}
// end

int main() {
  std::vector<float> in = floats(N), out(N);
  for (auto run : {inDeclaration, inLoopHeader, inString, inCapture, inHelperWithMacro, inHelperThatSpells,
                   inHelpersThatConvert, inHelperWithBlock, afterResize}) {
    run(in.data(), out.data());
    show(out);
  }
}
