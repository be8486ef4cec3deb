// Calls a kernel at random sizes on random data, which depend only on its seed. Include kernels.h first.
#include <stdio.h>

enum { Calls = 20, OverlappingCalls = 4, MostArrays = 96 };

struct Call {
  int n, m, p, count, flushes;
  struct Array arrays[MostArrays];
  int host, guest; // The array `guest`, unless negative, lies `offset` elements into the array `host`.
  size_t offset;
  unsigned long long data;
};

static int below(unsigned long long *state, int limit) {
  *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (int)((*state >> 33) % (unsigned)limit);
}

static int randomSize(unsigned long long *state, int number) {
  if (number % 4 == 0) return below(state, 7) - 3;
  return number % 4 == 1 ? 1 + below(state, 6) : 2 + below(state, 18);
}

static void planCall(const struct Kernel *kernel, int number, struct Call *call) {
  unsigned long long *state = &call->data;
  *state = (kernel->seed * Calls + number) * 0x9e3779b97f4a7c15ULL;
  call->n = randomSize(state, number);
  call->m = randomSize(state, number + below(state, 2));
  call->p = randomSize(state, number + below(state, 2));
  call->count = kernel->arrays(call->n, call->m, call->p, call->arrays);
  call->flushes = kernel->flushes && number >= Calls / 2;
  call->host = call->guest = -1;
  call->offset = 0;
  if (call->count < 2 || !kernel->mayOverlap || number < Calls - OverlappingCalls) return;

  const int one = below(state, call->count), other = (one + 1 + below(state, call->count - 1)) % call->count;
  struct Array *host = &call->arrays[one], *guest = &call->arrays[other];
  if (host->group < 0 || host->group != guest->group) return;
  call->host = one;
  call->guest = other;
  call->offset = below(state, 2) ? 0 : (size_t)below(state, (int)host->count + 2);
  if (host->count < call->offset + guest->count) host->count = call->offset + guest->count;
}

static void printCall(FILE *file, const struct Call *call) {
  if (call->guest < 0)
    fprintf(file, "call n=%d m=%d p=%d%s\n", call->n, call->m, call->p, call->flushes ? ", flushing to zero" : "");
  else
    fprintf(file, "call n=%d m=%d p=%d, array %d is %zu elements into array %d\n", call->n, call->m, call->p,
            call->guest, call->offset, call->host);
}

static void fillArray(unsigned long long *state, void *memory, const struct Array *array) {
  for (size_t i = 0; i < array->count * array->parts; i++) {
    const int whole = below(state, array->limit ? array->limit : 2001);
    const double real = array->limit ? whole : whole / 997.0 - 1;
    unsigned char *bytes = (unsigned char *)memory + i * array->partBytes;
    if (array->kind == FloatParts) ((float *)memory)[i] = (float)real;
    if (array->kind == DoubleParts) ((double *)memory)[i] = real;
    if (array->kind == LongDoubleParts) ((long double *)memory)[i] = real;
    if (array->kind == BoolParts) *bytes = whole & 1;
    // Limits are below 256, and the lowest byte comes first.
    for (size_t byte = 0; array->kind == IntegerParts && byte < array->partBytes; byte++)
      bytes[byte] = (unsigned char)(!array->limit ? below(state, 256) : byte == 0 ? whole : 0);
  }
}

// All NaNs count as one, and the padding of a `long double` does not count.
static unsigned long long digestArray(const void *memory, const struct Array *array) {
  const size_t size = array->kind == LongDoubleParts && __LDBL_MANT_DIG__ == 64 ? 10 : array->partBytes;
  unsigned long long digest = 0;
  for (size_t i = 0; array->compared && i < array->count * array->parts; i++) {
    const unsigned char *bytes = (const unsigned char *)memory + i * array->partBytes;
    const bool isNan = (array->kind == FloatParts && __builtin_isnan(((const float *)memory)[i])) ||
                       (array->kind == DoubleParts && __builtin_isnan(((const double *)memory)[i])) ||
                       (array->kind == LongDoubleParts && __builtin_isnan(((const long double *)memory)[i]));
    for (size_t byte = 0; byte < size; byte++) digest = (digest ^ (isNan ? 255 : bytes[byte])) * 0x100000001b3ULL + 1;
  }
  return digest;
}

static void flushToZero(int on) {
#ifdef __SSE__
  __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~0x8000u) | (on ? 0x8000u : 0));
#else
  (void)on;
#endif
}

// Gives a digest of each array, and after those one of the scalars.
static void makeCall(const struct Kernel *kernel, const struct Call *call, unsigned long long *digests) {
  void *memory[MostArrays], *arguments[MostArrays];
  unsigned long long state = call->data;
  for (int i = 0; i < call->count; i++) {
    const struct Array *array = &call->arrays[i];
    arguments[i] = memory[i] = malloc(array->count * array->parts * array->partBytes);
    fillArray(&state, memory[i], array);
  }
  if (call->guest >= 0) {
    const struct Array *host = &call->arrays[call->host];
    arguments[call->guest] = (char *)memory[call->host] + call->offset * host->parts * host->partBytes;
  }
  double results[Results] = {0};
  flushToZero(call->flushes);
  kernel->run(call->n, call->m, call->p, results, arguments);
  flushToZero(0);
  for (int i = 0; i < call->count; i++) {
    digests[i] = digestArray(memory[i], &call->arrays[i]);
    free(memory[i]);
  }
  const struct Array scalars = {Results, DoubleParts, 1, sizeof(double), 0, -1, 1};
  digests[call->count] = digestArray(results, &scalars);
}

static inline void printCalls(const struct Kernel *kernel) {
  for (int number = 0; number < Calls; number++) {
    struct Call call;
    unsigned long long digests[MostArrays + 1];
    planCall(kernel, number, &call);
    printCall(stdout, &call);
    fflush(stdout);
    makeCall(kernel, &call, digests);
    for (int i = 0; i <= call.count; i++) printf(" %016llx%s", digests[i], i == call.count ? "\n" : "");
  }
}
