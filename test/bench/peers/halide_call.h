// Calls the pipeline that halide_pipelines.py compiled.
#pragma once

#include <HalideRuntime.h>

#include <cstdlib>

extern "C" int pipeline_argv(void **arguments);

/// A dense array. Its extents are given outermost first.
struct Array {
  halide_dimension_t dimensions[4];
  halide_buffer_t buffer = {};

  template <class T, int Rank> Array(const T *data, const int (&extents)[Rank]) {
    for (int d = 0, stride = 1; d < Rank; stride *= dimensions[d++].extent)
      dimensions[d] = {0, extents[Rank - 1 - d], stride};
    buffer.host = reinterpret_cast<uint8_t *>(const_cast<T *>(data));
    buffer.type = halide_type_of<T>();
    buffer.dimensions = Rank;
    buffer.dim = dimensions;
  }
};

template <class... Arrays> void callPipeline(Arrays &&...arrays) {
  void *arguments[] = {&arrays.buffer...};
  if (pipeline_argv(arguments)) std::abort();
}
