// Calls the function that tvm_pipelines.py compiled.
#pragma once

#include <tvm/ffi/c_api.h>

#include <algorithm>
#include <cstdlib>

extern "C" int __tvm_ffi_pipeline(void *self, const TVMFFIAny *arguments, int32_t count, TVMFFIAny *result);
extern "C" int TVMBackendParallelLaunch(void *task, void *closure, int count);
extern "C" void *TVMBackendAllocWorkspace(int deviceType, int device, uint64_t bytes, int typeCode, int typeBits);
extern "C" int TVMBackendFreeWorkspace(int deviceType, int device, void *workspace);

// TVM's module loader would fill in these pointers into its runtime.
extern "C" {
auto *__TVMBackendParallelLaunch = TVMBackendParallelLaunch;
auto *__TVMBackendAllocWorkspace = TVMBackendAllocWorkspace;
auto *__TVMBackendFreeWorkspace = TVMBackendFreeWorkspace;
}

/// A dense array. Its extents are given outermost first.
struct Array {
  int64_t shape[4];
  DLTensor tensor;

  template <int Rank>
  Array(const float *data, const int (&extents)[Rank])
      : tensor{const_cast<float *>(data), {kDLCPU, 0}, Rank, {kDLFloat, 32, 1}, shape, nullptr, 0} {
    std::copy_n(extents, Rank, shape);
  }

  TVMFFIAny argument() {
    TVMFFIAny any = {};
    any.type_index = kTVMFFIDLTensorPtr;
    any.v_ptr = &tensor;
    return any;
  }
};

template <class... Arrays> void callPipeline(Arrays &&...arrays) {
  TVMFFIAny arguments[] = {arrays.argument()...}, result = {};
  if (__tvm_ffi_pipeline(nullptr, arguments, sizeof...(arrays), &result)) std::abort();
}
