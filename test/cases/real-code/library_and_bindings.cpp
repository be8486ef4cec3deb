// Reverse iterators, algorithms, rows of vectors, structured bindings and lambda arguments all let stages fuse.
// trace: (PC)+
#include "case.h"
#include <algorithm>
#include <array>
#include <span>

using Floats = std::vector<float>;

void backwards(Floats &values, Floats &out) {
  #pragma weave fuse
  {
    for (auto it = values.rbegin(); it != values.rend(); ++it) *it = probe('P', it[0] * (it - values.rbegin()));
    for (size_t i = values.size(); i-- > 0;) out[i] = probe('C', values[i] + 1);
  }
}

void medians(int n, const float *in, float *mid, float *out) {
  #pragma weave fuse
  {
    for (int i = 0; i < n; i++) {
      std::array<float, 3> window = {in[i], in[i + 1], in[i + 2]};
      std::nth_element(window.begin(), window.begin() + 1, window.end());
      mid[i] = probe('P', window[1]);
    }
    for (int i = 0; i < n; i++) out[i] = probe('C', *std::max_element(in + i, in + i + 3) - mid[i]);
  }
}

void rows_of_a_span(size_t h, size_t w, std::span<float> cells) {
  #pragma weave fuse(first, second)
  for (size_t y = 0; y < h; y++) {
    auto row = cells.subspan(y * w, w);
    #pragma weave stage(first)
    for (float &cell : row) cell = probe('P', cell * 3);
    #pragma weave stage(second)
    for (float &cell : row) cell = probe('C', cell + 1);
  }
}

struct Flag {
  int level;
  explicit operator bool() const { return level > 0; }
};

void flagged_rows(const Flag *flags, std::vector<Floats> &rows) {
  #pragma weave fuse(first, second)
  for (size_t y = 0; y < rows.size(); y++)
    if (flags[y]) {
      #pragma weave stage(first)
      for (size_t x = 0; x < rows[y].size(); x++) rows[y][x] = probe('P', rows.at(y).at(x) * 3);
      #pragma weave stage(second)
      for (float &cell : rows[y]) cell = probe('C', cell + 1);
    }
}

struct Particle {
  Particle(float place, float speed) : place(place), speed(speed) {}
  float place, speed;
};

float advance(std::vector<Particle> &particles) {
  float moment = 0;
  #pragma weave fuse
  {
    for (auto &[place, speed] : particles) place += probe('P', speed);
    for (auto [place, speed] : particles) moment += probe('C', (place *= 2) * speed);
  }
  return moment;
}

float made_and_copied(int n, const float *in) {
  std::vector<Particle> particles(n, Particle(0, 0));
  float moment = 0;
  #pragma weave fuse
  {
    for (int i = 0; i < n; i++) particles[i] = Particle(probe('P', in[i]), 2);
    for (Particle particle : particles) moment += probe('C', particle.place * particle.speed);
  }
  return moment;
}

struct Step {
  int back, weight;
};

void steps_from_table(std::pair<int, float> settings, const float *in, float *mid, float *out) {
  static constexpr Step steps[] = {{0, 3}, {2, 1}};
  const auto [n, gain] = settings;
  #pragma weave fuse split(i, 4) vectorize(k)
  {
    for (int i = 2; i < n; i++) mid[i] = probe('P', in[i] * gain);
    for (int i = 2; i < n; i++) {
      float sum = 0;
      for (auto [back, weight] : steps) sum += mid[i - back] * weight;
      for (int k = 0; k < 2; k++) out[2 * i + k] = sum * gain;
      mid[i] += probe('C', 0);
    }
  }
}

template <class Function> void apply(int n, float *mid, float *out, Function function) {
  #pragma weave fuse
  {
    for (int i = 0; i < n; i++) mid[i] = probe('P', function(i));
    for (int i = 0; i < n; i++) out[i] = probe('C', mid[i] + 1);
  }
}

int main() {
  for (int n : {0, 1, 11}) {
    Floats in = floats(n + 2), mid = floats(n + 2), out = floats(2 * n + 2);
    backwards(mid, out), show(out);
    medians(n, in.data(), mid.data(), out.data()), show(out);
    steps_from_table({n, 1.5f}, in.data(), mid.data(), out.data()), show(out);
    rows_of_a_span(2, n, out), show(out);
    const float *data = in.data();
    apply(n, mid.data(), out.data(), [=](int i) { return data[i] * n; }), show(out);
    apply(n, mid.data(), out.data(), [](int i) { return i / 3.0f; }), show(out);
    std::vector<Floats> rows(3, floats(n));
    const Flag flags[] = {{1}, {0}, {2}};
    flagged_rows(flags, rows), show(rows[1]), show(rows[2]);
    std::vector<Particle> particles(n, Particle(in[0], in[1]));
    const float moment = advance(particles) + made_and_copied(n, in.data());
    show(particles), show(&moment, sizeof moment);
  }
}
