// driver ORIGINAL REWRITTEN INDEX...: calls these kernels of two shared libraries, and compares what they compute.
// Each step is announced on standard error, so that a crash, and what a kernel prints there, can be traced to it.
#include "kernels.h"

#include "calls.h"

#include <dlfcn.h>
#include <unistd.h>

enum { SecondsForEachKernel = 5 }; // By the clock, since a deadlock takes no processor time.

static const struct Kernel *find(const char *path, const char *index) {
  char name[32];
  snprintf(name, sizeof name, "entry_%s", index);
  // Lazily, so that a missing function stops only the kernel that calls it.
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  const struct Kernel *kernel = library ? dlsym(library, name) : NULL;
  if (kernel) return kernel;
  fprintf(stderr, "%s\n", dlerror());
  exit(2);
}

// Returns whether the two versions agree.
static bool compare(const struct Kernel *original, const struct Kernel *rewritten, int number) {
  struct Call call;
  unsigned long long digests[2][MostArrays + 1];
  planCall(original, number, &call);
  printCall(stderr, &call);
  makeCall(original, &call, digests[0]);
  fputs("rewritten\n", stderr);
  makeCall(rewritten, &call, digests[1]);
  bool agree = true;
  for (int i = 0; i <= call.count; i++) {
    if (digests[0][i] == digests[1][i]) continue;
    agree = false;
    if (i < call.count)
      fprintf(stderr, "error: array %d differs\n", i);
    else
      fputs("error: a scalar differs\n", stderr);
  }
  return agree;
}

int main(int argc, char **argv) {
  // The threads start now, so that they do not inherit the floating-point mode of some call.
#pragma omp parallel
  flushToZero(0);
  for (int i = 3; i < argc; i++) {
    fprintf(stderr, "kernel %s\n", argv[i]);
    alarm(SecondsForEachKernel);
    const struct Kernel *original = find(argv[1], argv[i]), *rewritten = find(argv[2], argv[i]);
    for (int number = 0; number < Calls && compare(original, rewritten, number); number++) {
    }
  }
  alarm(0);
  fputs("kernel none\n", stderr);
  return 0;
}
