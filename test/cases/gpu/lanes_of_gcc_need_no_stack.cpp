// On a GPU, GCC's lanes share local arrays and lose temporaries, so a kernel that has either asks for one lane.
// occurs: 5 omp\s+target\s+teams
// occurs: 4 omp.*ONE_LANE
#include "case.h"

#include <algorithm>

// begin
static void temporary(int n, const float *in, float *out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) out[i] = std::max(in[i] + 1, 1.25f);
}

static void own_array(int n, const float *in, float *out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) {
    const float t[3] = {in[i], in[i] / 3, 3};
    out[i] = t[i % 3];
  }
}

static void own_buffer(int n, const float *in, float *out) {
  float tmp[2002];
#pragma weave compute_at(out.ii)
  for (int i = 0; i < n + 2; i++) tmp[i] = in[i] / 3;
#pragma weave split(i, 32) gpu_blocks(io) gpu_threads(ii)
  for (int i = 0; i < n; i++) out[i] = tmp[i] - tmp[i + 2];
}

struct Pair {
  float low, high;
};

static void own_struct(int n, const float *in, float *out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) {
    const Pair pair = {in[i], in[i + 1]};
    out[i] = pair.high - pair.low;
  }
}

static void neither(int n, const float *in, float *out) {
#pragma weave gpu
  for (int i = 0; i < n; i++) out[i] = in[i] > in[i + 1] ? in[i] : in[i + 1];
}
// end

int main() {
  static float in[2002], out[2000];
  fill(in, 2002);
  for (const auto kernel : {temporary, own_array, own_buffer, own_struct, neither}) {
    kernel(2000, in, out);
    show(out, sizeof out);
  }
}
