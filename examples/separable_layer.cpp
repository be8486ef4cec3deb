// A depthwise separable block of a neural network, as an inference library without a graph compiler has it: one
// function for each operator, tensors with the channels last, and activations in new[] buffers. With the pragma the six
// operators become
//
//   parallel for each row y, for each 24 pixels
//     the depthwise convolution, normalization and ReLU6 of those pixels
//     their pointwise convolution and normalization
//     the residual sum
//
// and the activations in between shrink to 24 pixels for each thread.
#include "harness.h"

#include <array>
#include <cmath>
#include <cstddef>
#include <memory>

namespace nn {

using std::size_t;

struct Extent {
  size_t height, width;

  size_t pixels() const { return height * width; }
};

/// Batch normalization, folded for inference into one scale and one shift for each channel.
template <size_t C> struct Normalization {
  std::array<float, C> scale, shift;

  void fold(const float *gamma, const float *beta, const float *mean, const float *variance) {
    for (size_t channel = 0; channel != C; ++channel) {
      scale[channel] = gamma[channel] / std::sqrt(variance[channel] + 1e-5f);
      shift[channel] = beta[channel] - mean[channel] * scale[channel];
    }
  }
};

/// A 3 x 3 filter for each channel. `input` has a border of one pixel.
template <size_t C> void depthwise(Extent size, const float *input, const float *weights, float *output) {
  const size_t stride = size.width + 2;
#pragma omp parallel for
  for (size_t y = 0; y < size.height; ++y) {
    for (size_t x = 0; x < size.width; ++x) {
      for (size_t c = 0; c < C; ++c) {
        float sum = 0;
        for (size_t ky = 0; ky < 3; ++ky)
          for (size_t kx = 0; kx < 3; ++kx)
            sum += input[((y + ky) * stride + x + kx) * C + c] * weights[(ky * 3 + kx) * C + c];
        output[(y * size.width + x) * C + c] = sum;
      }
    }
  }
}

/// A 1 x 1 convolution, which mixes the channels of each pixel.
template <size_t C> void pointwise(Extent size, const float *input, const float *weights, float *output) {
#pragma omp parallel for
  for (size_t y = 0; y < size.height; ++y) {
    for (size_t x = 0; x < size.width; ++x) {
      const float *from = input + (y * size.width + x) * C;
      float *to = output + (y * size.width + x) * C;
      for (size_t c = 0; c < C; ++c) {
        float sum = 0;
        for (size_t k = 0; k < C; ++k) sum += from[k] * weights[k * C + c];
        to[c] = sum;
      }
    }
  }
}

template <size_t C> void normalize(Extent size, const Normalization<C> &norm, float *values) {
#pragma omp parallel for
  for (size_t y = 0; y < size.height; ++y) {
    for (size_t x = 0; x < size.width; ++x) {
      float *pixel = values + (y * size.width + x) * C;
      for (size_t c = 0; c < C; ++c) pixel[c] = pixel[c] * norm.scale[c] + norm.shift[c];
    }
  }
}

/// `input` and `output` may be the same tensor.
template <size_t C> void relu6(Extent size, const float *input, float *output) {
#pragma omp parallel for
  for (size_t y = 0; y < size.height; ++y) {
    for (size_t x = 0; x < size.width; ++x) {
      for (size_t c = 0; c < C; ++c) {
        const size_t at = (y * size.width + x) * C + c;
        const float positive = input[at] > 0 ? input[at] : 0;
        output[at] = positive < 6 ? positive : 6;
      }
    }
  }
}

/// The skip connection. `input` has a border of one pixel.
template <size_t C> void residual(Extent size, const float *input, const float *branch, float *output) {
#pragma omp parallel for
  for (size_t y = 0; y < size.height; ++y) {
    for (size_t x = 0; x < size.width; ++x) {
      const float *skipped = input + ((y + 1) * (size.width + 2) + x + 1) * C;
      const size_t pixel = (y * size.width + x) * C;
      for (size_t c = 0; c < C; ++c) output[pixel + c] = skipped[c] + branch[pixel + c];
    }
  }
}

template <size_t C> class SeparableBlock {
public:
  static constexpr size_t Channels = C;

  SeparableBlock(const float *filters, const float *mixing) : filters_(filters), mixing_(mixing) {}

  Normalization<C> &afterDepthwise() { return first_; }
  Normalization<C> &afterPointwise() { return second_; }

  static size_t inputSize(Extent size) { return (size.height + 2) * (size.width + 2) * C; }
  static size_t outputSize(Extent size) { return size.pixels() * C; }

  void forward(Extent size, const float *input, float *output) const {
    std::unique_ptr<float[]> filtered(new float[size.height * size.width * C]);
    std::unique_ptr<float[]> mixed(new float[size.height * size.width * C]);

#pragma split(residual.x, 24) compute_at(residual.xo) parallel(residual.y) vectorize(c)
    {
      depthwise<C>(size, input, filters_, filtered.get());
      normalize<C>(size, first_, filtered.get());
      relu6<C>(size, filtered.get(), filtered.get());
      pointwise<C>(size, filtered.get(), mixing_, mixed.get());
      normalize<C>(size, second_, mixed.get());
      residual<C>(size, input, mixed.get(), output);
    }
  }

private:
  const float *filters_; // 3 x 3 x C
  const float *mixing_;  // C x C
  Normalization<C> first_ = {}, second_ = {};
};

} // namespace nn

int main(int argc, char **argv) {
  using Block = nn::SeparableBlock<16>;
  constexpr std::size_t C = Block::Channels;
  nn::Extent size = {};
  size.height = size_argument(argc, argv, 1, 800);
  size.width = size_argument(argc, argv, 2, 960);

  Block block{signed_floats(9 * C), signed_floats(C * C)};
  const float *statistics = random_floats(8 * C);
  block.afterDepthwise().fold(statistics, statistics + C, statistics + 2 * C, statistics + 3 * C);
  block.afterPointwise().fold(statistics + 4 * C, statistics + 5 * C, statistics + 6 * C, statistics + 7 * C);

  const float *input = signed_floats(Block::inputSize(size));
  float *output = random_floats(Block::outputSize(size));
  result(output, sizeof(float) * Block::outputSize(size));
  while (timing()) block.forward(size, input, output);
}
