// Arrays of 50 MB shrink when views reach them, when they are made inside the region or released between its stages.
// max-rss-mb: 30
#include "case.h"
#include <cstdlib>
#include <cstring>
#include <span>

void through_span(int n, float *out) {
  std::vector<double> cells(n * n + 1);
  std::span<double> view(cells);
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) view[y * n + x] = x - y;
  #pragma compute_at(y)
  for (int y = 0; y < n; y++) out[y] += cells[y * n] + view[y * n + n - 1];
}

void through_lambda_and_pointer(int n, float *out) {
  std::vector<double> cells(n * n + 1, 2);
  const auto at = [&](int y, int x) -> double & { return cells[y * n + x]; };
  const double *second = &cells[1];
  for (int y = 0; y < n; y++)
    for (int x = 1; x < n; x++) at(y, x) = x - y;
  #pragma compute_at(y)
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n - 1; x++) out[y] += at(y, x) - second[y * n + x] / 4;
}

void rows_of_vectors(int n, float *out) {
  std::vector<std::vector<double>> rows(n + 1, std::vector<double>(n, 1.5));
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) rows[y][x] = x * y;
  #pragma compute_at(y)
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x += 99) out[y] += rows[y + 1][x] - rows[y][x];
}

void made_inside(int n, float *out) {
  #pragma weave fuse
  {
    std::vector<double> ramp(n * n + 1, 0.5);
    double *twice = (double *)std::calloc(n * n + 1, sizeof(double));
    if (!twice) std::abort();
    for (int i = 1; i < n * n; i++) ramp[i] = i % 7;
    for (int i = 0; i < n * n; i++) twice[i] += ramp[i] * 2;
    for (int i = 0; i < n * n; i++) out[0] += twice[i];
    std::free(twice);
  }
}

void released_between(int n, float *out) {
  double *first = new double[n * n];
  for (int i = 0; i < n * n; i++) first[i] = i % 5;
  double *second = new double[n * n];
  for (int i = 0; i < n * n; i++) second[i] = first[i] / 3;
  delete[] first;
  #pragma compute_at(i)
  for (int i = 0; i < n * n; i++) out[0] += second[i];
  delete[] second;
}

void sized_and_cleared_later(int n, float *out) {
  std::vector<double> first;
  double *second = new double[n * n];
  first.resize(n * n);
  std::memset(second, 0, n * n * sizeof *second);
  for (int i = 0; i < n * n; i++) first[i] = i % 5;
  for (int i = 0; i < n * n; i++) second[i] = first[i] / 3;
  #pragma compute_at(i)
  for (int i = 0; i < n * n; i++) out[0] += second[i];
  delete[] second;
}

int main() {
  for (int n : {0, 1, 7, 2500})
    for (auto kernel : {through_span, through_lambda_and_pointer, rows_of_vectors, made_inside, released_between,
                        sized_and_cleared_later}) {
      auto out = floats(n + 1);
      kernel(n, out.data());
      show(out);
    }
}
