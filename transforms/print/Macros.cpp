// The macros that rewritten loops use. They hold all that compilers spell differently, and whatever would otherwise be
// repeated. Each text stands once at the top of a file, and may appear more than once in a translation unit.
#include "transforms/print/Printing.h"

#include "analysis/model/Strings.h"

namespace loopweave::print {
namespace {

// A bare pragma would draw a warning from a compiler that has its dialect off.
constexpr std::string_view OpenMP = R"c(#ifdef _OPENMP
#define LOOPWEAVE_PRAGMA(text) _Pragma(#text)
#else
#define LOOPWEAVE_PRAGMA(text)
#endif
)c";

constexpr std::string_view OpenACC = R"c(#ifdef _OPENACC
#define LOOPWEAVE_ACC_PRAGMA(text) _Pragma(#text)
#else
#define LOOPWEAVE_ACC_PRAGMA(text)
#endif
)c";

// Clang warns of a vector loop that it leaves scalar, and does so at the start of the function.
constexpr std::string_view LeftScalar =
    "#ifdef __clang__\n#pragma clang diagnostic ignored \"-Wpass-failed\"\n#endif\n";

// Clang unrolls a short `omp simd` loop before it vectorizes. It then no longer knows that the lanes are independent,
// and orders the pieces of a register tile so that they spill.
constexpr std::string_view Lanes = R"c(#if defined __clang__ || !defined _OPENMP
#define LOOPWEAVE_LANES(count, others) \
  LOOPWEAVE_PRAGMA(clang loop vectorize(assume_safety) vectorize_width(count) interleave_count(1) unroll(disable))
#else
#define LOOPWEAVE_LANES(count, others) _Pragma(#others)
#endif
)c";

// Once an access is replaced, the user's text may set a local that it no longer reads, and GCC may find fault with
// iterations that never run. It also works out what the original loops would do at the absurd sizes for which the guard
// sends it there.
constexpr std::string_view Warnings = R"c(#ifndef LOOPWEAVE_QUIET
#define LOOPWEAVE_ALLOW(warning) LOOPWEAVE_DIAGNOSTIC(GCC diagnostic ignored warning)
#define LOOPWEAVE_DIAGNOSTIC(text) _Pragma(#text)
#ifdef __clang__
#define LOOPWEAVE_ALLOW_IN_GCC(warning)
#else
#define LOOPWEAVE_ALLOW_IN_GCC LOOPWEAVE_ALLOW
#endif
#define LOOPWEAVE_QUIET_BOUNDS _Pragma("GCC diagnostic push") LOOPWEAVE_ALLOW_IN_GCC("-Wpragmas") LOOPWEAVE_ALLOW_IN_GCC("-Warray-bounds") \
  LOOPWEAVE_ALLOW_IN_GCC("-Wstringop-overread") LOOPWEAVE_ALLOW_IN_GCC("-Wstringop-overflow") LOOPWEAVE_ALLOW_IN_GCC("-Wrestrict") \
  LOOPWEAVE_ALLOW_IN_GCC("-Waggressive-loop-optimizations") LOOPWEAVE_ALLOW_IN_GCC("-Walloc-size-larger-than=")
#define LOOPWEAVE_QUIET LOOPWEAVE_QUIET_BOUNDS LOOPWEAVE_ALLOW("-Wshadow") LOOPWEAVE_ALLOW("-Wunused") LOOPWEAVE_ALLOW("-Wunused-variable") \
  LOOPWEAVE_ALLOW("-Wtautological-compare") LOOPWEAVE_ALLOW("-Wimplicit-fallthrough") LOOPWEAVE_ALLOW_IN_GCC("-Wunused-but-set-variable") \
  LOOPWEAVE_ALLOW_IN_GCC("-Waddress") LOOPWEAVE_ALLOW_IN_GCC("-Waddress-of-packed-member") LOOPWEAVE_ALLOW_IN_GCC("-Wmaybe-uninitialized") \
  LOOPWEAVE_ALLOW("-Warray-bounds") LOOPWEAVE_ALLOW("-Wdiv-by-zero") LOOPWEAVE_ALLOW("-Wshift-count-overflow") LOOPWEAVE_ALLOW("-Wshift-count-negative")
#define LOOPWEAVE_QUIET_EXTENSIONS _Pragma("GCC diagnostic push") LOOPWEAVE_ALLOW("-Wc++17-extensions")
#define LOOPWEAVE_END_QUIET _Pragma("GCC diagnostic pop")
#endif
)c";

// These are macros, because a function could not be inlined into one that is compiled for another processor.
constexpr std::string_view Mode = R"c(#ifndef loopweave_mode
#if defined __SSE__
#define loopweave_mode() __extension__({ unsigned loopweave_sse; unsigned short loopweave_x87; \
  __asm__ __volatile__("stmxcsr %0\n\tfnstcw %1" : "=m"(loopweave_sse), "=m"(loopweave_x87)); \
  (loopweave_sse & 0xffc0) | (unsigned)loopweave_x87 << 16; })
#define LOOPWEAVE_LOAD_MODE(mode) { const unsigned loopweave_sse = mode & 0xffff; const unsigned short loopweave_x87 = (unsigned short)(mode >> 16); \
  __asm__ __volatile__("ldmxcsr %0\n\tfldcw %1" : : "m"(loopweave_sse), "m"(loopweave_x87) : "memory"); }
#elif defined __i386__
#define loopweave_mode() __extension__({ unsigned short loopweave_x87; __asm__ __volatile__("fnstcw %0" : "=m"(loopweave_x87)); (unsigned)loopweave_x87; })
#define LOOPWEAVE_LOAD_MODE(mode) __asm__ __volatile__("fldcw %0" : : "m"(mode) : "memory");
#elif defined __aarch64__
#define loopweave_mode() __extension__({ unsigned long long loopweave_fpcr; __asm__ __volatile__("mrs %0, fpcr" : "=r"(loopweave_fpcr)); (unsigned)loopweave_fpcr; })
#define LOOPWEAVE_LOAD_MODE(mode) __asm__ __volatile__("msr fpcr, %0" : : "r"((unsigned long long)mode) : "memory");
#elif defined __arm__ && defined __ARM_FP
#define loopweave_mode() __extension__({ unsigned loopweave_fpscr; __asm__ __volatile__("vmrs %0, fpscr" : "=r"(loopweave_fpscr)); loopweave_fpscr & 0x07ff9f00; })
#define LOOPWEAVE_LOAD_MODE(mode) __asm__ __volatile__("vmsr fpscr, %0" : : "r"(mode) : "memory");
#else
#define loopweave_mode() 0u
#define LOOPWEAVE_LOAD_MODE(mode) (void)mode;
#endif
#define loopweave_set_mode(mode) __extension__({ const unsigned loopweave_old = loopweave_mode(); \
  if (loopweave_old != mode) { LOOPWEAVE_LOAD_MODE(mode) } loopweave_old; })
#endif
)c";

// GCC's older built-in takes the picks as a vector.
constexpr std::string_view Shuffle = R"c(#if defined __GNUC__ && !defined __clang__ && __GNUC__ < 12
#define loopweave_shuffle(a, b, ...) __builtin_shuffle(a, b, __extension__(__typeof__((a) < (b))){__VA_ARGS__})
#else
#define loopweave_shuffle __builtin_shufflevector
#endif
)c";

// Only a function can be compiled for another processor: in C++ a lambda, and in C one of GCC's nested functions.
// AVX-512 brings fused multiplications, and nothing keeps Clang from using those in the helpers that it inlines.
constexpr std::string_view Versions = R"c(#ifndef LOOPWEAVE_VERSIONS
#if defined __x86_64__ && defined __cplusplus
#define LOOPWEAVE_VERSIONS 1
#define LOOPWEAVE_VERSION(processor) [&]() LOOPWEAVE_FOR_##processor
#define LOOPWEAVE_RUN_VERSION ()
#elif defined __x86_64__ && !defined __clang__
#define LOOPWEAVE_VERSIONS 1
#define LOOPWEAVE_VERSION(processor) __extension__ LOOPWEAVE_FOR_##processor void loopweave_version(void)
#define LOOPWEAVE_RUN_VERSION loopweave_version()
#else
#define LOOPWEAVE_VERSIONS 0
#pragma message("vector loops have only one version: --dispatch needs x86-64, and in C it needs GCC")
#endif
#if defined __clang__ && !defined __FMA__
#define LOOPWEAVE_AVX512_WOULD_FUSE 1
#else
#define LOOPWEAVE_AVX512_WOULD_FUSE 0
#endif
#define LOOPWEAVE_FOR_avx2 __attribute__((__target__("avx2")))
#define LOOPWEAVE_FOR_avx512 __attribute__((__target__("avx512f,avx512bw,avx512dq,avx512vl")))
#ifdef __cplusplus
#define LOOPWEAVE_APART(test) [] { return test; }()
#else
#define LOOPWEAVE_APART(test) (test)
#endif
#define loopweave_runs_avx2() LOOPWEAVE_APART(__builtin_cpu_supports("avx2"))
#define loopweave_runs_avx512() LOOPWEAVE_APART(__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
#endif
)c";

// The type of an element does not tell its alignment, since it may lie in a packed struct. The `asm` keeps GCC from
// taking a line apart into words for the one way that needs them.
constexpr std::string_view Streams = R"c(#ifndef loopweave_fence
#if defined __clang__
#define LOOPWEAVE_BYPASS(instruction, to, from) __builtin_nontemporal_store(from, to)
#elif defined __SSE2__
#define LOOPWEAVE_BYPASS(instruction, to, from) instruction(to, from)
#else
#define LOOPWEAVE_BYPASS(instruction, to, from) (*(to) = (from))
#endif
#define LOOPWEAVE_STREAM(type, shape, instruction, to, from) do { \
  typedef type loopweave_unit __attribute__((shape, __may_alias__)); loopweave_unit loopweave_bits; int loopweave_part; \
  for (loopweave_part = 0; loopweave_part < (int)(sizeof(from) / (sizeof(loopweave_unit))); loopweave_part++) { \
    __builtin_memcpy(&loopweave_bits, (loopweave_unit *)(void *)&from + loopweave_part, sizeof loopweave_bits); \
    LOOPWEAVE_BYPASS(instruction, (loopweave_unit *)(void *)to + loopweave_part, loopweave_bits); } } while (0)
#define loopweave_stream_words(to, from) LOOPWEAVE_STREAM(int, __aligned__(1), __builtin_ia32_movnti, to, from)
#if defined __AVX512F__
#define LOOPWEAVE_STREAM_ALIGNED(to, from) LOOPWEAVE_STREAM(long long, __vector_size__(64), __builtin_ia32_movntdq512, to, from)
#elif defined __AVX__
#define LOOPWEAVE_STREAM_ALIGNED(to, from) LOOPWEAVE_STREAM(long long, __vector_size__(32), __builtin_ia32_movntdq256, to, from)
#else
#define LOOPWEAVE_STREAM_ALIGNED(to, from) LOOPWEAVE_STREAM(long long, __vector_size__(16), __builtin_ia32_movntdq, to, from)
#endif
#define loopweave_stream_line(to, from) do { __asm__("" : "+m"(from)); \
  if ((__SIZE_TYPE__)to % 64 == 0) LOOPWEAVE_STREAM_ALIGNED(to, from); \
  else if ((__SIZE_TYPE__)to % 16) loopweave_stream_words(to, from); \
  else LOOPWEAVE_STREAM(long long, __vector_size__(16), __builtin_ia32_movntdq, to, from); } while (0)
#ifdef __SSE2__
#define loopweave_fence() __builtin_ia32_sfence()
#else
#define loopweave_fence() (void)0
#endif
#endif
)c";

// Each range is its first byte, the byte after its last, the number of its array, and a bit for each array that it must
// not overlap. This sorts them, and sweeps with the furthest end so far of each array.
constexpr std::string_view Rows = R"c(#define loopweave_rows_apart(ranges, count) __extension__({ \
  __typeof__(count) loopweave_gap, loopweave_next, loopweave_at; int loopweave_part, loopweave_clear = 1; \
  __typeof__(ranges[0][0]) loopweave_held, loopweave_end[64] = {0}; \
  for (loopweave_gap = count / 2; loopweave_gap > 0; loopweave_gap = loopweave_gap == 2 ? 1 : loopweave_gap * 5 / 11) \
    for (loopweave_next = loopweave_gap; loopweave_next < count; loopweave_next++) \
      for (loopweave_at = loopweave_next - loopweave_gap; \
           loopweave_at >= 0 && ranges[loopweave_at][0] > ranges[loopweave_at + loopweave_gap][0]; loopweave_at -= loopweave_gap) \
        for (loopweave_part = 0; loopweave_part < 4; loopweave_part++) { \
          loopweave_held = ranges[loopweave_at][loopweave_part]; \
          ranges[loopweave_at][loopweave_part] = ranges[loopweave_at + loopweave_gap][loopweave_part]; \
          ranges[loopweave_at + loopweave_gap][loopweave_part] = loopweave_held; } \
  for (loopweave_at = 0; loopweave_at < count; loopweave_at++) { \
    if (ranges[loopweave_at][1] <= ranges[loopweave_at][0]) continue; \
    for (loopweave_held = ranges[loopweave_at][3]; loopweave_held; loopweave_held &= loopweave_held - 1) \
      if (ranges[loopweave_at][0] < loopweave_end[__builtin_ctzll(loopweave_held)]) loopweave_clear = 0; \
    if (ranges[loopweave_at][1] > loopweave_end[ranges[loopweave_at][2]]) loopweave_end[ranges[loopweave_at][2]] = ranges[loopweave_at][1]; } \
  loopweave_clear; })
)c";

// A table of boxes is their number, their rank, an address and the size of an element, and then a term for each axis of
// each box: a stride, and the least and the greatest factor. `loopweave_sum_hits` asks whether some sum of terms lies
// in a range. It tries the factors of the largest stride, of which arrays that are laid out in rows leave at most two.
// The functions are weak so that an inline function may call them.
constexpr std::string_view Sums = R"c(#ifndef LOOPWEAVE_RARE
#define LOOPWEAVE_RARE __attribute__((weak, cold, visibility("hidden")))
typedef __INT64_TYPE__ loopweave_int;
LOOPWEAVE_RARE int loopweave_sum_hits(const loopweave_int *terms, loopweave_int count, loopweave_int limit, loopweave_int low, loopweave_int high) {
  loopweave_int stride = 0, ends[2][2] = {{0, 0}, {0, 0}}, at, size, sign;
  for (at = 0; at < count; at += 3) {
    size = terms[at] < 0 ? -terms[at] : terms[at];
    if (terms[at + 1] > terms[at + 2]) return 0;
    if (size < limit && size > stride) stride = size; }
  for (at = 0; at < count; at += 3) {
    sign = terms[at] < 0 ? -1 : 1, size = sign * terms[at];
    if (size <= stride) ends[size < stride][sign < 0] += terms[at] * terms[at + 1], ends[size < stride][sign > 0] += terms[at] * terms[at + 2]; }
  if (stride == 0) return low <= 0 && high >= 0;
  for (at = low - ends[1][1] > ends[0][0] ? (low - ends[1][1]) / stride * stride : ends[0][0]; at <= ends[0][1] && at + ends[1][0] <= high; at += stride)
    if (at + ends[1][1] >= low && loopweave_sum_hits(terms, count, stride, low - at, high - at)) return 1;
  return 0; }
LOOPWEAVE_RARE int loopweave_boxes_apart(const loopweave_int *a, const loopweave_int *b, loopweave_int axis) {
  loopweave_int terms[6 * 32], pair, at, *next; const loopweave_int *p, *q, gap = b[2] - a[2];
  for (pair = 0; pair < a[0] * b[0]; pair++) {
    p = a + 4 + pair / b[0] * 3 * a[1], q = b + 4 + pair % b[0] * 3 * b[1], next = terms;
    for (at = 0; at < a[1]; at++, p += 3, next += 3) {
      next[0] = p[0] * a[3], next[1] = p[1], next[2] = p[2];
      if (axis < 0 || p[1] > p[2]) continue;
      next[1] -= q[3 * at + 2], next[2] = q[3 * at + 1] > q[3 * at + 2] ? next[1] - 1 : next[2] - q[3 * at + 1];
      if (at <= axis && next[1] < (at == axis)) next[1] = at == axis;
      if (at < axis && next[2] > 0) next[2] = 0; }
    for (at = 0; axis < 0 && at < b[1]; at++, q += 3, next += 3) next[0] = -q[0] * b[3], next[1] = q[1], next[2] = q[2];
    if (loopweave_sum_hits(terms, next - terms, __INT64_MAX__, gap - a[3] + 1, gap + b[3] - 1)) return 0; }
  return 1; }
#define loopweave_apart(a, b) loopweave_boxes_apart(a, b, -1)
#define loopweave_rows_hold(a, axis) loopweave_boxes_apart(a, a, axis)
#endif
)c";

constexpr std::string_view Scan = R"c(#define loopweave_scan(ends, counter, first, end, entry) do { \
  __INT64_TYPE__ counter = first, loopweave_end = end; __typeof__(+(entry)) loopweave_least, loopweave_most; \
  if (counter >= loopweave_end) break; \
  for (loopweave_least = loopweave_most = (entry); counter < loopweave_end; counter++) { \
    loopweave_least = (entry) < loopweave_least ? (entry) : loopweave_least; \
    loopweave_most = (entry) > loopweave_most ? (entry) : loopweave_most; } \
  ends[0] = (__INT64_TYPE__)loopweave_least, ends[1] = (__INT64_TYPE__)loopweave_most; } while (0)
)c";

// This needs no header. GCC ignores the label inside a template. A program may have a `write` of its own.
constexpr std::string_view Report =
    R"c(extern __PTRDIFF_TYPE__ loopweave_writev(int, const void *, int) __asm__("writev");
#define loopweave_report(text) do { const struct { const char *start; __SIZE_TYPE__ size; } loopweave_text = {text, sizeof text - 1}; \
  loopweave_writev(2, &loopweave_text, 1); } while (0)
)c";

// The `safelen` with which a compiler checks for itself that lanes are independent.
constexpr std::string_view Unpromised = R"c(#ifndef LOOPWEAVE_UNPROMISED
#ifdef __clang__
#define LOOPWEAVE_UNPROMISED(lanes) lanes
#else
#define LOOPWEAVE_UNPROMISED(lanes) 1
#endif
#endif
)c";

// GCC runs each OpenMP thread on a whole warp, only `simd` uses more than one lane of it, and `parallel` inside a block
// allocates memory. So there a block is one such thread, which loads nothing ahead. Clang has a thread for each lane,
// and on the host it would start a thread for each block.
//
// Only Clang on a GPU gives a block exactly the threads that it asks for. Elsewhere a thread stands in for several, so
// it has room for the registers of all, and the static schedule gives it the same ones in each loop.
constexpr std::string_view Kernels = R"c(#ifndef LOOPWEAVE_BLOCKS
#if defined __GNUC__ && !defined __clang__ && !defined __NVCOMPILER
#define LOOPWEAVE_OVER_GRID simd
#define LOOPWEAVE_OVER_BLOCKS parallel for
#define LOOPWEAVE_OVER_THREADS simd
#define LOOPWEAVE_OVER_TEAM simd
#define LOOPWEAVE_ONE_LANE safelen(1)
#define LOOPWEAVE_LOADS_AHEAD 0
#define LOOPWEAVE_BLOCKS(n, least, most, threads)
#define LOOPWEAVE_START_TEAM
#else
extern int loopweave_devices(void) __asm__("omp_get_num_devices");
#define LOOPWEAVE_OVER_GRID
#define LOOPWEAVE_OVER_BLOCKS
#define LOOPWEAVE_OVER_THREADS parallel for schedule(static, 1)
#define LOOPWEAVE_OVER_TEAM for schedule(static, 1)
#define LOOPWEAVE_ONE_LANE
#define LOOPWEAVE_LOADS_AHEAD 1
#define LOOPWEAVE_BLOCKS(n, least, most, threads) \
  num_teams(loopweave_devices() < 1 || (n) < least ? least : (n) < most ? (int)(n) : most) thread_limit(threads)
#define LOOPWEAVE_START_TEAM LOOPWEAVE_PRAGMA(omp parallel)
#endif
#if defined __clang__ && (defined __NVPTX__ || defined __AMDGCN__)
#define LOOPWEAVE_JOIN_TEAM(parts, threads) enum { parts = 1 }; do { int loopweave_own = 0, loopweave_thread; \
  _Pragma("omp for schedule(static, 1) nowait") for (loopweave_thread = 0; loopweave_thread < threads; loopweave_thread++) loopweave_own++; \
  if (loopweave_own > 1) __builtin_trap(); } while (0)
#else
#define LOOPWEAVE_JOIN_TEAM(parts, threads) enum { parts = threads }
#endif
#endif
)c";

// GCC keeps what has no address in registers, which the other lanes do not see.
constexpr std::string_view Shared =
    R"c(#if defined __GNUC__ && !defined __clang__ && !defined __NVCOMPILER && (defined _OPENMP || defined _OPENACC)
#define LOOPWEAVE_SHARED(object) __asm__ volatile("" : : "r"(&object) : "memory")
#else
#define LOOPWEAVE_SHARED(object) (void)0
#endif
)c";

// Under OpenACC, GCC copies a block's own arrays to each thread at each loop. Device 5 is NVIDIA's.
constexpr std::string_view SharedArray =
    R"c(#if defined __GNUC__ && !defined __clang__ && !defined __NVCOMPILER && defined _OPENACC && defined __OPTIMIZE__
#define LOOPWEAVE_SHARED_ARRAY(pointer, array) if (__builtin_acc_on_device(5)) \
  __asm__ volatile("{ .shared .align 16 .b8 tile[%1]; cvta.shared.u64 %0, tile; }" : "=r"(pointer) : "n"(sizeof array))
#else
#define LOOPWEAVE_SHARED_ARRAY(pointer, array) (void)0
#endif
)c";

// Two sections that are mapped at one time must be the same or apart. So those that overlap grow into one, and the
// host's threads take turns. A turn is its thread and how often that has taken it, since a harmless call may
// offload too. It is weak, so that a program has one however many files were rewritten.
constexpr std::string_view Sections = R"c(#define loopweave_join_sections(ends, count) do { int loopweave_pair; \
  for (loopweave_pair = 0; loopweave_pair < count * count * (count - 1); loopweave_pair++) { \
    __SIZE_TYPE__ *const loopweave_a = ends[loopweave_pair / count % count], *const loopweave_b = ends[loopweave_pair % count]; \
    if (loopweave_a[0] >= loopweave_b[1] || loopweave_b[0] >= loopweave_a[1]) continue; \
    loopweave_a[0] = loopweave_b[0] = loopweave_a[0] < loopweave_b[0] ? loopweave_a[0] : loopweave_b[0]; \
    loopweave_a[1] = loopweave_b[1] = loopweave_a[1] > loopweave_b[1] ? loopweave_a[1] : loopweave_b[1]; } } while (0)
)c";

constexpr std::string_view Turns = R"c(#ifndef loopweave_await_turn
#if defined _OPENMP || defined _OPENACC
extern int loopweave_sleep(unsigned) __asm__("usleep");
extern __UINTPTR_TYPE__ loopweave_self(void) __asm__("pthread_self");
extern __UINTPTR_TYPE__ loopweave_turn[2];
__attribute__((weak, visibility("default"))) __UINTPTR_TYPE__ loopweave_turn[2] = {0, 0};
#define loopweave_await_turn() do { \
  while (__atomic_load_n(loopweave_turn, __ATOMIC_RELAXED) != loopweave_self() && \
         !__sync_bool_compare_and_swap(loopweave_turn, 0, loopweave_self())) loopweave_sleep(20); \
  loopweave_turn[1]++; } while (0)
#define loopweave_end_turn() (--loopweave_turn[1] ? (void)0 : __atomic_store_n(loopweave_turn, 0, __ATOMIC_RELEASE))
#else
#define loopweave_await_turn() (void)0
#define loopweave_end_turn() (void)0
#endif
#endif
)c";

// Clang makes an instruction of `omp atomic compare` that replaces any NaN, and GCC a loop that replaces none.
constexpr std::string_view Extremes =
    R"c(#define LOOPWEAVE_KEEP_EXTREME(at, value, beats, replaces_nan) do { __typeof__(value) loopweave_old; \
  if (!at) break; \
  __atomic_load(at, &loopweave_old, __ATOMIC_RELAXED); \
  while ((value beats loopweave_old || (replaces_nan && __builtin_isnan(loopweave_old))) && \
         !__atomic_compare_exchange(at, &loopweave_old, &value, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {} } while (0)
#define loopweave_keep_least(at, value, replaces_nan) LOOPWEAVE_KEEP_EXTREME(at, value, <, replaces_nan)
#define loopweave_keep_most(at, value, replaces_nan) LOOPWEAVE_KEEP_EXTREME(at, value, >, replaces_nan)
)c";

struct MacroGroup {
  std::vector<std::string_view> names, texts;
};

} // namespace

std::string Printing::use(const std::string &name) {
  static const std::vector<MacroGroup> groups{
      {{"LOOPWEAVE_PRAGMA"}, {OpenMP, LeftScalar}},
      {{"LOOPWEAVE_ACC_PRAGMA"}, {OpenACC, LeftScalar}},
      {{"LOOPWEAVE_LANES"}, {OpenMP, LeftScalar, Lanes}},
      {{"LOOPWEAVE_END_QUIET"}, {Warnings}},
      {{"loopweave_mode"}, {Mode}},
      {{"loopweave_shuffle"}, {Shuffle}},
      {{"LOOPWEAVE_VERSIONS"}, {Versions}},
      {{"loopweave_fence"}, {Streams}},
      {{"loopweave_rows_apart"}, {Rows}},
      {{"loopweave_apart", "loopweave_rows_hold"}, {Sums}},
      {{"loopweave_scan"}, {Scan}},
      {{"loopweave_report"}, {Report}},
      {{"LOOPWEAVE_OVER_GRID", "LOOPWEAVE_OVER_BLOCKS", "LOOPWEAVE_OVER_THREADS", "LOOPWEAVE_OVER_TEAM",
        "LOOPWEAVE_LOADS_AHEAD", "LOOPWEAVE_BLOCKS", "LOOPWEAVE_JOIN_TEAM"},
       {OpenMP, Kernels}},
      {{"LOOPWEAVE_UNPROMISED"}, {Unpromised}},
      {{"LOOPWEAVE_SHARED"}, {Shared}},
      {{"LOOPWEAVE_SHARED_ARRAY"}, {SharedArray}},
      {{"loopweave_join_sections"}, {Sections}},
      {{"loopweave_await_turn"}, {Turns}},
      {{"loopweave_keep_least", "loopweave_keep_most"}, {Extremes}},
  };
  for (const MacroGroup &group : groups)
    if (contains(group.names, name))
      for (const std::string_view text : group.texts) preludes.emplace(text);
  return name;
}

std::string Printing::pragma(const std::string &text) {
  if (isDump) return text;
  return use(text.starts_with("acc") ? "LOOPWEAVE_ACC_PRAGMA" : "LOOPWEAVE_PRAGMA") + "(" + text + ")";
}

} // namespace loopweave::print
