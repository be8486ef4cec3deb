// One pair of kernels on the arrays of several libraries. The second one's temporary is a local object.
#include "case.h"

#if defined(EIGEN)
#include <eigen3/Eigen/Core>
using Grid = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
#define GRID(name, h, w) Grid name(h, w)
#define AT(grid, y, x) grid(y, x)
#elif defined(OPENCV)
#include <opencv2/core.hpp>
using Grid = cv::Mat;
#define GRID(name, h, w) Grid name(h, w, CV_32F)
#define AT(grid, y, x) grid.at<float>(y, x)
#elif defined(BOOST)
#include <boost/multi_array.hpp>
using Grid = boost::multi_array<float, 2>;
#define GRID(name, h, w) Grid name(boost::extents[h][w])
#define AT(grid, y, x) grid[y][x]
#elif defined(KOKKOS)
#include <Kokkos_Core.hpp>
using Grid = Kokkos::View<float **>;
#define GRID(name, h, w) Grid name("grid", h, w)
#define AT(grid, y, x) grid(y, x)
#else
#include <mdspan>
using Grid = std::mdspan<float, std::dextents<int, 2>>;
#define GRID(name, h, w) std::vector<float> name##_store((h) * (w)); Grid name(name##_store.data(), h, w)
#define AT(grid, y, x) grid[y, x]
#endif

void scale(int h, int w, const Grid &in, Grid &out) {
#pragma weave parallel(y) vectorize(x)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) AT(out, y, x) = AT(in, y, x) * 0.3f;
}

void blur(int h, int w, const Grid &in, Grid &out) {
  GRID(tmp, h, w);
#pragma weave compute_at(out.yi)
  for (int y = 0; y < h; y++)
    for (int x = 1; x < w; x++) AT(tmp, y, x) = AT(in, y, x) + AT(in, y, x - 1);
#pragma weave split(y, 8) parallel(yo) vectorize(x)
  for (int y = 1; y < h; y++)
    for (int x = 1; x < w; x++) AT(out, y, x) = AT(tmp, y, x) + AT(tmp, y - 1, x);
}

int main() {
#ifdef KOKKOS
  const Kokkos::ScopeGuard scope;
#endif
  const int h = 21, w = 19;
  GRID(a, h, w);
  GRID(b, h, w);
  for (int y = 0; y < h; y++) fill(&AT(a, y, 0), w);
  scale(h, w, a, b);
  scale(h, w, b, b);
  blur(h, w, b, a);
  for (int y = 0; y < h; y++) show(&AT(a, y, 0), w * sizeof(float));
}
