// A declaration between two stages, and the size or fill of an allocation, move only if nothing on the way changes them.
// occurs: 6+ io\+\+
#include "case.h"

#include <array>

#define N 24
union Bits { float real; int whole; };

struct Totals {
  static float sum;
  static void add(float term) { sum += term; }
  mutable float seen = 0;
};
float Totals::sum = 0;
struct Tally {
  float term;
  ~Tally() { Totals::sum += term; }
};

// begin
static void declaredTwice(const float *__restrict in, float *__restrict out) {
  float t[N];
  for (int i = 0; i < N; i++) t[i] = in[i] * 2;
  for (int i = 0; i < N; i++) Totals::add(in[i]);
  const float total = Totals::sum;
#pragma split(i, 8) compute_at(io)
  for (int i = 0; i < N; i++) out[i] = t[i] + total;
}

static void mutableMember(const float *__restrict in, float *__restrict out) {
  static const Totals totals;
  float t[N];
  for (int i = 0; i < N; i++) t[i] = in[i] * 2;
  totals.seen = in[1];
  const float seen = totals.seen;
#pragma split(i, 8) compute_at(io)
  for (int i = 0; i < N; i++) out[i] = t[i] + seen;
}

static void changedByDestructor(const float *__restrict in, float *__restrict out) {
  std::vector<float> t(N + 1, Totals::sum);
  (void)Tally{in[2]};
#pragma weave fuse split(i, 8)
  {
    for (int i = 0; i < N; i++) t[i + 1] = in[i];
    for (int i = 0; i < N; i++) out[i] = t[i];
  }
}

static void lastOfVector(const float *__restrict in, float *__restrict out) {
  float t[N];
  std::vector<float> sums(N + 1);
  for (int i = 0; i < N; i++) t[i] = in[i] * 2;
  for (int i = 0; i < N; i++) sums[i + 1] = sums[i] + in[i];
  const float total = sums.back();
#pragma split(i, 8) compute_at(io)
  for (int i = 0; i < N; i++) out[i] = t[i] + total;
}

static void writtenByRangeFor(const float *__restrict in, float *__restrict out) {
  float t[N], weights[2] = {1, 2};
  for (int i = 0; i < N; i++) t[i] = in[i] * 2;
  for (float &weight : weights) weight = in[3];
  const float first = weights[0];
#pragma split(i, 8) compute_at(io)
  for (int i = 0; i < N; i++) out[i] = t[i] * first;
}

static void otherMember(const float *__restrict in, float *__restrict out, Bits *bits) {
  float t[N];
  for (int i = 0; i < N; i++) t[i] = in[i] * 2;
  bits->real = 2;
  const int exponent = bits->whole >> 23;
#pragma split(i, 8) compute_at(io)
  for (int i = 0; i < N; i++) out[i] = t[i] + exponent;
}

static void fillThatChanges(const float *__restrict in, float *__restrict out) {
  float seeds[2] = {1, 2};
  std::vector<float> t(N + 1, seeds[0]);
  for (float &seed : seeds) seed = 7;
#pragma weave fuse split(i, 8)
  {
    for (int i = 0; i < N; i++) t[i + 1] = in[i];
    for (int i = 0; i < N; i++) out[i] = t[i];
  }
}

static void sizeThatChanges(const float *__restrict in, float *__restrict out) {
  int sizes[1] = {N};
  float *t = new float[*sizes];
  sizes[0] = -1;
#pragma weave fuse split(i, 8)
  {
    for (int i = 0; i < N; i++) t[i] = in[i] * 2;
    for (int i = 0; i < N; i++) out[i] = t[i] + sizes[0];
  }
  delete[] t;
}

static void copiesAreNoViews(const float *__restrict in, float *__restrict out) {
  std::array<float, N> t{};
  float u[N] = {};
  const auto before = t;
  const auto old = [=](int i) { return u[i]; };
#pragma weave fuse split(i, 8)
  {
    for (int i = 0; i < N; i++) t[i] = u[i] = in[i];
    for (int i = 0; i < N; i++) out[i] = t[i] - before[i] + u[i] - old(i);
  }
}
// end

int main() {
  std::vector<float> in = floats(N), out(N);
  for (auto run : {declaredTwice, mutableMember, changedByDestructor, lastOfVector,
                   writtenByRangeFor, fillThatChanges, sizeThatChanges, copiesAreNoViews}) {
    run(in.data(), out.data());
    show(out);
  }
  Bits bits{};
  otherMember(in.data(), out.data(), &bits);
  show(out);
}
