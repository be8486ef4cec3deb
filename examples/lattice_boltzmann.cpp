// A D2Q9 lattice Boltzmann step in a channel that is periodic in both directions, with a porous obstacle and a body
// force. Streaming, moments and collision are three passes, each a member function. With the pragma they become
//
//   parallel for each strip of 16 rows, for each row y
//     for q, vector for x: one row of the streamed populations, the wrapped ends apart
//     vector for x: one row of density and velocity
//     for q, vector for x: collide and store
//
// and the streamed populations and the moments shrink to one row for each thread.
#include "harness.h"

#include <utility>
#include <vector>

namespace d2q9 {

constexpr int Q = 9;
constexpr float Cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constexpr float Cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constexpr float Weight[Q] = {4.0f / 9,  1.0f / 9,  1.0f / 9,  1.0f / 9, 1.0f / 9,
                             1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36};

inline float equilibrium(int q, float density, float ux, float uy) {
  const float along = 3 * (Cx[q] * ux + Cy[q] * uy);
  const float speed = 1.5f * (ux * ux + uy * uy);
  return Weight[q] * density * (1 + along + 0.5f * along * along - speed);
}

} // namespace d2q9

struct Parameters {
  float viscosity = 0.1f;
  float force = 1e-5f; // Along x, for each unit of mass.

  float relaxation() const { return 1 / (3 * viscosity + 0.5f); }
};

class Channel {
public:
  Channel(int nx, int ny, const Parameters &parameters)
      : nx_(nx), ny_(ny), omega_(parameters.relaxation()), force_(parameters.force), f_(d2q9::Q * nx * ny),
        next_(f_.size()), streamed_(f_.size()), density_(nx * ny), ux_(nx * ny), uy_(nx * ny),
        porosity_(nx * ny, 1.0f) {
    placeObstacle();
    startAtRest();
  }

  void step();

  const std::vector<float> &populations() const { return f_; }

private:
  int cell(int x, int y) const { return y * nx_ + x; }
  int index(int q, int x, int y) const { return (q * ny_ + y) * nx_ + x; }

  void placeObstacle();
  void startAtRest();
  void stream();
  void moments();
  void collide();

  int nx_, ny_;
  float omega_, force_;
  std::vector<float> f_, next_, streamed_; // Nine planes each.
  std::vector<float> density_, ux_, uy_;
  std::vector<float> porosity_; // 1 in the open channel, less where the flow is braked.
};

// A disc, a quarter of the way down the channel.
void Channel::placeObstacle() {
  const long radius = ny_ / 8;
  for (int row = 0; row < ny_; row++) {
    for (int column = 0; column < nx_; column++) {
      const long dx = column - nx_ / 4, dy = row - ny_ / 2;
      if (dx * dx + dy * dy <= radius * radius) porosity_[cell(column, row)] = 0.2f;
    }
  }
}

// Equilibrium with a little noise, which breaks the symmetry of the wake.
void Channel::startAtRest() {
  fill_random(f_.data(), f_.size());
  for (int direction = 0; direction < d2q9::Q; direction++) {
    const float rest = d2q9::equilibrium(direction, 1, 0, 0);
    float *plane = f_.data() + index(direction, 0, 0);
    for (int at = 0; at < nx_ * ny_; at++) plane[at] = rest * (0.97f + 0.04f * plane[at]);
  }
}

// Each cell pulls the populations that arrive from its neighbours.
void Channel::stream() {
#pragma omp parallel for schedule(static)
  for (int y = 0; y < ny_; y++) {
    const int south = (y + ny_ - 1) % ny_;
    const int north = (y + 1) % ny_;
    for (int x = 0; x < nx_; x++) {
      const int west = x == 0 ? nx_ - 1 : x - 1;
      const int east = x == nx_ - 1 ? 0 : x + 1;
      streamed_[index(0, x, y)] = f_[index(0, x, y)];
      streamed_[index(1, x, y)] = f_[index(1, west, y)];
      streamed_[index(2, x, y)] = f_[index(2, x, south)];
      streamed_[index(3, x, y)] = f_[index(3, east, y)];
      streamed_[index(4, x, y)] = f_[index(4, x, north)];
      streamed_[index(5, x, y)] = f_[index(5, west, south)];
      streamed_[index(6, x, y)] = f_[index(6, east, south)];
      streamed_[index(7, x, y)] = f_[index(7, east, north)];
      streamed_[index(8, x, y)] = f_[index(8, west, north)];
    }
  }
}

void Channel::moments() {
#pragma omp parallel for schedule(static)
  for (int y = 0; y < ny_; y++) {
    for (int x = 0; x < nx_; x++) {
      const float eastward = streamed_[index(1, x, y)] + streamed_[index(5, x, y)] + streamed_[index(8, x, y)];
      const float westward = streamed_[index(3, x, y)] + streamed_[index(6, x, y)] + streamed_[index(7, x, y)];
      const float northward = streamed_[index(2, x, y)] + streamed_[index(5, x, y)] + streamed_[index(6, x, y)];
      const float southward = streamed_[index(4, x, y)] + streamed_[index(7, x, y)] + streamed_[index(8, x, y)];
      const float neither = streamed_[index(0, x, y)] + streamed_[index(2, x, y)] + streamed_[index(4, x, y)];
      const float density = eastward + westward + neither;
      const float scale = porosity_[cell(x, y)] / density;
      density_[cell(x, y)] = density;
      ux_[cell(x, y)] = (eastward - westward) * scale + force_;
      uy_[cell(x, y)] = (northward - southward) * scale;
    }
  }
}

// BGK: every population relaxes towards its equilibrium at one rate.
void Channel::collide() {
#pragma omp parallel for schedule(static)
  for (int y = 0; y < ny_; y++) {
    for (int q = 0; q < d2q9::Q; q++) {
      for (int x = 0; x < nx_; x++) {
        const float before = streamed_[index(q, x, y)];
        const float target = d2q9::equilibrium(q, density_[cell(x, y)], ux_[cell(x, y)], uy_[cell(x, y)]);
        next_[index(q, x, y)] = before + omega_ * (target - before);
      }
    }
  }
}

void Channel::step() {
#pragma split(collide.y, 16) compute_at(collide.yi) parallel(yo) vectorize(x)
#pragma weave scratch(streamed_, density_, ux_, uy_)
  {
    stream();
    moments();
    collide();
  }
  std::swap(f_, next_);
}

int main(int argc, char **argv) {
  Channel channel(size_argument(argc, argv, 1, 1500), size_argument(argc, argv, 2, 1100), Parameters());
  result(channel.populations().data(), sizeof(float) * channel.populations().size());
  while (timing()) {
    channel.step();
    channel.step();
  }
}
