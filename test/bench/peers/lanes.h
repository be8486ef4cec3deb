// The widest vector of the target, and stores of it that bypass the cache when STREAM is defined.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
constexpr int VectorBytes = 64;
#elif defined(__AVX__)
constexpr int VectorBytes = 32;
#else
constexpr int VectorBytes = 16;
#endif

/// `to` is aligned to a vector.
inline void streamVector(void *to, const void *from) {
#if defined(__AVX512F__)
  _mm512_stream_ps(static_cast<float *>(to), _mm512_loadu_ps(from));
#elif defined(__AVX__)
  _mm256_stream_ps(static_cast<float *>(to), _mm256_loadu_ps(static_cast<const float *>(from)));
#elif defined(__SSE2__)
  _mm_stream_ps(static_cast<float *>(to), _mm_loadu_ps(static_cast<const float *>(from)));
#else
  std::memcpy(to, from, VectorBytes);
#endif
}

/// out[i] = value(i) for each i in [0, count).
template <class T, class Function> inline void store(T *__restrict out, int count, Function value) {
  int i = 0;
#ifdef STREAM
  constexpr int Line = 64 / sizeof(T);
  for (; i < count && reinterpret_cast<std::uintptr_t>(out + i) % 64; i++) out[i] = value(i);
  for (; i + Line <= count; i += Line) {
    T line[Line];
#pragma omp simd
    for (int lane = 0; lane < Line; lane++) line[lane] = value(i + lane);
    for (int lane = 0; lane < Line; lane += VectorBytes / sizeof(T)) streamVector(out + i + lane, line + lane);
  }
#endif
#pragma omp simd
  for (int rest = i; rest < count; rest++) out[rest] = value(rest);
}

/// Makes this thread's streamed stores visible to the others.
inline void finishStores() {
#if defined(STREAM) && defined(__SSE2__)
  _mm_sfence();
#endif
}
