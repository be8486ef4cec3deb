// Counts checks, and prints each that fails.
#pragma once

#include <cstdio>

inline int checks, failures;

inline void check(bool holds, const char *text) {
  checks++;
  if (!holds) failures++, std::printf("fails: %s\n", text);
}
#define CHECK(holds) check(holds, #holds)

/// Returns the exit status.
inline int summary() {
  std::printf("%d of %d checks fail\n", failures, checks);
  return failures > 0;
}
