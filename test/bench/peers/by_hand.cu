// by_hand KERNEL SIZE...: prints the best time in milliseconds of a hand-written CUDA kernel, with the data on the GPU.
//
// `copy` is the device's copy of so many floats, and `sgemm` is cuBLAS without TF32.
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

namespace {

constexpr int Threads = 256, Each = 4, Rows = 8;

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  std::fprintf(stderr, "%s\n", cublasGetStatusString(status));
  std::exit(1);
}

template <class Element> __global__ void forEach(long count, Element element) {
  const long first = static_cast<long>(blockIdx.x) * Threads * Each + threadIdx.x;
  if (first + (Each - 1) * Threads < count) {
#pragma unroll
    for (int part = 0; part < Each; part++) element(first + part * Threads);
  } else {
    for (long index = first; index < count; index += Threads) element(index);
  }
}

template <class Element> std::function<void()> overElements(long count, Element element) {
  return [=] { forEach<<<(count + Threads * Each - 1) / (Threads * Each), Threads>>>(count, element); };
}

/// A thread walks down a column, and keeps the last two sums along rows.
__global__ void blur(int h, int w, const float *__restrict__ in, float *__restrict__ out) {
  const int x = blockIdx.x * Threads + threadIdx.x, top = blockIdx.y * Rows;
  if (x >= w) return;
  const auto across = [&](long y) {
    const float *row = in + y * (w + 2) + x;
    return (row[0] + row[1] + row[2]) * (1.0f / 3);
  };
  float above = across(top), middle = across(top + 1);
  for (long y = top; y < min(top + Rows, h); y++) {
    const float below = across(y + 2);
    out[y * w + x] = (above + middle + below) * (1.0f / 3);
    above = middle, middle = below;
  }
}

__global__ void heat(int n, const float *__restrict__ in, float *__restrict__ out) {
  const int x = blockIdx.x * Threads + threadIdx.x, top = blockIdx.y * Rows + 1;
  if (x < 1 || x >= n - 1) return;
  for (long y = top; y < min(top + Rows, n - 1); y++) {
    const float *at = in + y * n + x;
    out[y * n + x] = 0.2f * (at[0] + at[-1] + at[1] + at[-n] + at[n]);
  }
}

} // namespace

float *floats(long count) {
  float *values = nullptr;
  check(cudaMalloc(&values, sizeof(float) * count));
  overElements(count, [=] __device__(long i) { values[i] = 0.25f + static_cast<float>(i % 1021) / 1021; })();
  return values;
}

std::function<void()> work(const std::string &name, const std::vector<int> &size) {
  long count = 1;
  for (const int extent : size) count *= extent;
  if (name == "copy") {
    float *from = floats(count), *to = floats(count);
    return [=] { check(cudaMemcpyAsync(to, from, sizeof(float) * count, cudaMemcpyDeviceToDevice)); };
  }
  if (name == "sgemm") {
    const int m = size.at(0), n = size.at(1), depth = size.at(2);
    float *a = floats(1L * m * depth), *b = floats(1L * depth * n), *c = floats(1L * m * n);
    cublasHandle_t library = nullptr;
    check(cublasCreate(&library));
    return [=] {
      const float one = 1;
      check(cublasSgemm(library, CUBLAS_OP_N, CUBLAS_OP_N, n, m, depth, &one, b, n, a, depth, &one, c, n));
    };
  }
  if (name == "add_concat_add") {
    float *a = floats(count), *b = floats(count), *out = floats(2 * count);
    return overElements(count, [=] __device__(long i) {
      const float second = __ldg(b + i), sum = __ldg(a + i) + second;
      out[i] = sum + sum, out[count + i] = second + second;
    });
  }
  if (name == "fuse_split") {
    float *in = floats(count), *out = floats(count);
    return overElements(count, [=] __device__(long i) { out[i] = __ldg(in + i) * __ldg(in + i) + 3; });
  }
  if (name == "two_results") {
    float *x = floats(count), *y = floats(count), *out = floats(count);
    return overElements(count, [=] __device__(long i) {
      const float a = __ldg(x + i), b = __ldg(y + i);
      const float inverse = 1 / sqrtf(a * a + b * b), cosine = a * inverse, sine = b * inverse;
      out[i] = cosine * cosine - sine * sine;
    });
  }
  if (name == "blur") {
    const int h = size.at(0), w = size.at(1);
    float *in = floats((h + 2L) * (w + 2)), *out = floats(count);
    const dim3 blocks((w + Threads - 1) / Threads, (h + Rows - 1) / Rows);
    return [=] { blur<<<blocks, Threads>>>(h, w, in, out); };
  }
  if (name == "heat2d") {
    const int steps = size.at(0), n = size.at(1);
    float *a = floats(1L * n * n), *b = floats(1L * n * n);
    const dim3 blocks((n + Threads - 1) / Threads, (n + Rows - 1) / Rows);
    return [=] {
      for (int step = 0; step < steps; step++) {
        heat<<<blocks, Threads>>>(n, a, b);
        heat<<<blocks, Threads>>>(n, b, a);
      }
    };
  }
  std::fputs("there is no CUDA version\n", stderr);
  std::exit(1);
}

int main(int argc, char **argv) {
  std::vector<int> size;
  for (int index = 2; index < argc; index++) size.push_back(std::stoi(argv[index]));
  const std::function<void()> timed = work(argc > 1 ? argv[1] : "", size);
  double best = 1e30;
  for (int run = 0; run < 30; run++) {
    const auto start = std::chrono::steady_clock::now();
    timed();
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    best = std::min(best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::printf("%f\n", best);
}
