// Distributions build isl's archive for programs, where it may refer to `stderr` directly. In our shared objects, the
// linker points those references at this copy.
#include <cstdio>

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
extern FILE *__real_stderr;
__attribute__((visibility("hidden"))) FILE *__wrap_stderr;
}
// NOLINTEND(bugprone-reserved-identifier)

namespace {

__attribute__((constructor(101))) void copyStream() { __wrap_stderr = __real_stderr; }

} // namespace
