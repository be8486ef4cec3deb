// The Harris corner response as one kernel. The gray image and the products of its gradients live in shared memory.
#include "harness.h"

#include <vector>

static inline float box(const float *image, int pitch, int y, int x) {
  return image[y * pitch + x] + image[y * pitch + x + 1] + image[y * pitch + x + 2] + image[(y + 1) * pitch + x] +
         image[(y + 1) * pitch + x + 1] + image[(y + 1) * pitch + x + 2] + image[(y + 2) * pitch + x] +
         image[(y + 2) * pitch + x + 1] + image[(y + 2) * pitch + x + 2];
}

void harris(int h, int w, const float *in, float *out) {
  const int ph = h + 4, pw = w + 4, gh = h + 2, gw = w + 2;
  std::vector<float> gray(ph * pw), xx(gh * gw), yy(gh * gw), xy(gh * gw);

  for (int y = 0; y < ph; y++)
    for (int x = 0; x < pw; x++)
      gray[y * pw + x] = 0.299f * in[y * pw + x] + 0.587f * in[(ph + y) * pw + x] + 0.114f * in[(2 * ph + y) * pw + x];

  for (int y = 0; y < gh; y++)
    for (int x = 0; x < gw; x++) {
      float falling = gray[(y + 2) * pw + x + 2] - gray[y * pw + x],
            rising = gray[y * pw + x + 2] - gray[(y + 2) * pw + x];
      float dx = (falling + rising + 2 * (gray[(y + 1) * pw + x + 2] - gray[(y + 1) * pw + x])) * (1.0f / 12);
      float dy = (falling - rising + 2 * (gray[(y + 2) * pw + x + 1] - gray[y * pw + x + 1])) * (1.0f / 12);
      xx[y * gw + x] = dx * dx;
      yy[y * gw + x] = dy * dy;
      xy[y * gw + x] = dx * dy;
    }

#pragma weave tile(y, x, 28, 60) compute_at(xo) gpu
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sxx = box(xx.data(), gw, y, x), syy = box(yy.data(), gw, y, x), sxy = box(xy.data(), gw, y, x);
      out[y * w + x] = sxx * syy - sxy * sxy - 0.04f * (sxx + syy) * (sxx + syy);
    }
}

int main(int argc, char **argv) {
  int h = size_argument(argc, argv, 1, 2048), w = size_argument(argc, argv, 2, 3072);
  float *in = random_floats(3 * (h + 4) * (w + 4)), *out = random_floats(h * w);
  result(out, sizeof(float) * h * w);
  while (timing()) harris(h, w, in, out);
}
