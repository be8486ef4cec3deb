// Time loops that swap vectors, objects and members are tiled, and leave each name with the contents that it would have.
// trace: a+b+a.*
#include "case.h"
#include <memory>
#include <utility>

void references(int steps, std::vector<float> &now, std::vector<float> &next) {
  #pragma weave skew(t, i) tile(t, i, 2, 4)
  for (int t = 0; t < steps; t++) {
    for (size_t i = 1; i + 1 < now.size(); i++) next[i] = probe('a' + t, now[i - 1] + now[i + 1]) / 2;
    now.swap(next);
  }
}

void three_locals(int steps, int n) {
  std::vector<float> before = floats(n), now = floats(n), next(n);
  #pragma weave skew(t, i) tile(t, i, 3, 4) wavefront(to, io)
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) next[i] = now[i - 1] + now[i + 1] - before[i];
    std::swap(before, now);
    std::swap(now, next);
  }
  show(before), show(now), show(next);
}

static void relax(int n, const std::vector<float> &from, std::vector<float> &to) {
  for (int y = 1; y < n - 1; y++) {
    const float *row = &from[y * n];
    for (int x = 1; x < n - 1; x++) to[y * n + x] = (row[x - n] + row[x + n] + from.at(y * n + x - 1) + row[x + 1]) / 4;
  }
}

void through_a_stage(int steps, int n) {
  std::vector<float> a = floats(n * n), b = a;
  const float *const first = a.data();
  #pragma weave skew(t, y) tile(t, y, 2, 3) vectorize(x)
  for (int t = 0; t < steps; t++, swap(a, b)) relax(n, a, b);
  show(a), show(b);
  printf("%d\n", first == a.data());
}

class Grid {
public:
  Grid(int rows, int columns) : rows(rows), columns(columns), cells(floats(rows * columns)) {}
  float &operator()(int y, int x) { return cells[y * columns + x]; }
  void print() const { show(cells), printf("%d\n", tag); }
  int rows, columns, tag = next_random() % 100;

private:
  std::vector<float> cells;
};

void objects(int steps, Grid &u, Grid &v) {
  #pragma weave skew(t, y) tile(t, y, 2, 2)
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < u.rows - 1; y++)
      for (int x = 0; x < u.columns; x++) v(y, x) = u(y - 1, x) - u(y + 1, x) + u.tag;
    std::swap(u, v);
  }
}

struct Solver {
  int n;
  std::unique_ptr<float[]> u, v;
  std::vector<float> layers[2];

  explicit Solver(int n) : n(n), u(new float[n]), v(new float[n]()), layers{floats(n), floats(n)} { fill(u.get(), n); }
  float slope(int i) const { return u[i + 1] - u[i - 1]; }
  void step() {
    for (int i = 1; i < n - 1; i++) v[i] = u[i] + slope(i) / 4;
    u.swap(v);
  }
  void run(int steps) {
    #pragma weave skew(t, i) tile(t, i, 2, 4)
    for (int t = 0; t < steps; t++) step();
    show(u.get(), n * sizeof(float)), show(v.get(), n * sizeof(float));
  }
  void run_layers(int steps) {
    #pragma weave auto
    for (int t = 0; t < steps; t++) {
      for (int i = 1; i < n; i++) layers[1][i] = layers[0][i - 1] * 0.5f + 1;
      std::swap(layers[0], layers[1]);
    }
    show(layers[0]), show(layers[1]);
  }
};

void between_stages(int n) {
  std::vector<float> a = floats(n), b(n);
  #pragma weave fuse
  {
    for (int i = 0; i < n; i++) b[i] = a[i] * 3;
    a.swap(b);
    for (int i = 0; i < n; i++) b[i] += a[i];
  }
  show(a), show(b);
}

int main() {
  for (int steps : {4, 5, 1, 0, -1, 3})
    for (int n : {13, 3, 1}) {
      std::vector<float> now = floats(n), next = floats(n);
      references(steps, now, next);
      show(now), show(next);
      three_locals(steps, n);
      through_a_stage(steps, n);
      Grid u(n, 5), v(n, 5);
      objects(steps, u, v);
      u.print(), v.print();
      Solver solver(n);
      solver.run(steps);
      solver.run_layers(steps);
      between_stages(n);
    }
}
