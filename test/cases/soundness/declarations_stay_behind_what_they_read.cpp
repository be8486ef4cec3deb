// A declaration between two stages, and the size or fill of an allocation, move only if nothing on the way changes them.
// occurs: 6+ io\+\+
#include "case.h"

#include <array>

#define N 24
union Bits { float real; int whole; };

// begin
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
  for (auto run : {lastOfVector, writtenByRangeFor, fillThatChanges, sizeThatChanges, copiesAreNoViews}) {
    run(in.data(), out.data());
    show(out);
  }
  Bits bits{};
  otherMember(in.data(), out.data(), &bits);
  show(out);
}
