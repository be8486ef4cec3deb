// Arrays of structs, structs of arrays, complex numbers, spans, smart pointers, vectors of vectors and local arrays.
// trace: (PC)+
#include "case.h"
#include <complex>
#include <memory>
#include <span>

struct Particle {
  float place[2], speed[2];
  int hits;
};

struct Pair {
  float x, y;
  Pair operator+(const Pair &other) const { return {x + other.x, y + other.y}; }
};

void array_of_structs(int n, Particle *all) {
  #pragma weave fuse parallel(i)
  {
    for (int i = 1; i < n; i++) {
      Particle &own = all[i];
      own.speed[0] = probe('P', own.speed[1] + float(all[i - 1].hits));
    }
    for (int i = 1; i < n; i++) all[i].place[0] += probe('C', all[i].speed[0]);
  }
}

struct Columns {
  int count;
  float before[16], after[16];
};

void struct_of_arrays(Columns *table) {
  #pragma weave fuse
  {
    for (int i = 0; i < table->count; i++) table->after[i] = probe('P', table->before[i] * 3);
    for (int i = 0; i < table->count; i++) table->before[i] = probe('C', table->after[i] + 1);
  }
}

void spans_of_complex(std::span<const float> in, std::span<std::complex<float>> out) {
  auto mid = std::make_unique<std::complex<float>[]>(in.size());
  #pragma weave fuse
  {
    for (size_t i = 0; i < in.size(); i++) mid[i] = std::complex<float>(probe('P', in[i]), 2);
    for (size_t i = 0; i < in.size(); i++) {
      std::complex<float> turned = mid[i] * std::conj(mid[i]) + mid[i];
      out[i] += turned * probe('C', turned.imag());
    }
  }
}

void vectors_of_vectors(int h, int w, std::vector<std::vector<float>> &grid) {
  std::vector<std::vector<float>> mid(h, std::vector<float>(w));
  #pragma weave fuse parallel(y)
  {
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) mid[y][x] = probe('P', grid[y][x] * 3);
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) grid[y][x] = probe('C', mid[y][x] + 1);
  }
}

void small_locals(int n, const float *in, Pair *mid, float *out) {
  #pragma weave fuse parallel(i)
  {
    for (int i = 0; i < n; i++) {
      float sums[2] = {0.5f};
      Pair start{in[i], 1};
      for (int k = 0; k < 2; k++) sums[k] += in[i + k];
      mid[i] = start + Pair{probe('P', sums[0]), sums[1]};
    }
    for (int i = 0; i < n; i++) {
      const auto [x, y] = mid[i];
      out[i] = probe('C', x - y);
    }
  }
}

int main() {
  for (int n : {0, 1, 2, 9}) {
    std::vector<Particle> all(n, Particle{{1, 2}, {3, 4}, 5});
    array_of_structs(n, all.data());
    show(all);
    Columns table{n, {}, {}};
    fill(table.before, 16);
    struct_of_arrays(&table);
    show(&table, sizeof table);
    auto in = floats(n + 1), out = floats(n);
    std::vector<std::complex<float>> waves(n + 1);
    spans_of_complex(in, waves);
    show(waves);
    std::vector<std::vector<float>> grid(3, in);
    vectors_of_vectors(3, n, grid);
    show(grid[2]);
    std::vector<Pair> mid(n);
    small_locals(n, in.data(), mid.data(), out.data());
    show(out);
  }
}
