#include "transforms/assemble/Preludes.h"

#include "analysis/model/Limits.h"

#include <bit>

namespace loopweave {

std::string targetPrelude(const Target &target) {
  return "#if __SIZEOF_LONG__ != " + std::to_string(target.longBytes) +
         " || __SIZEOF_POINTER__ != " + std::to_string(target.pointerBytes) +
         "\n#error \"this file was rewritten for another size of long or of pointers; run loopweave again\"\n#endif\n";
}

std::string checkingPrelude(const Target &target) {
  const std::string arguments = "(holds, \"these loops were rewritten for another build; run loopweave again\")";
  const std::string check = !target.isCxx            ? "__extension__ _Static_assert" + arguments
                            : target.standard > 1998 ? "static_assert" + arguments
                                                     : "(void)sizeof(char[(holds) ? 1 : -1])";
  return "#define LOOPWEAVE_EXPECT(holds) " + check + "\n#define LOOPWEAVE_EXPECT_TYPE(type, same) LOOPWEAVE_EXPECT(" +
         (target.isCxx ? "__is_same_as" : "__builtin_types_compatible_p") +
         "(type, same))\n#define LOOPWEAVE_TEXT(text) #text\n#define LOOPWEAVE_EXPECT_TEXT(text, same) " +
         "LOOPWEAVE_EXPECT(!__builtin_strcmp(LOOPWEAVE_TEXT(text), LOOPWEAVE_TEXT(same)))\n";
}

int sensibleBits(const Target &target) {
  return std::min(std::countr_zero(static_cast<std::uint64_t>(limits::AllocatedElements)), 8 * target.pointerBytes - 4);
}

std::string absurdityPrelude(const Target &target) {
  return "#define LOOPWEAVE_IS_ABSURD(count) __extension__({ __SIZE_TYPE__ loopweave_count = (__SIZE_TYPE__)(count); "
         "__asm__(\"\" : \"+r\"(loopweave_count)); loopweave_count >> " +
         std::to_string(sensibleBits(target)) + "; })\n";
}

// Nothing tells the preprocessor of -ffp-contract=off. But GCC inlines a function with an `optimize` attribute only
// into one with the very same options, and only an inlined call gives a constant. The pragma has a second option, which
// is GCC's default, so that the loops themselves never have those options.
std::string fusingPrelude(const Target &target, bool spelled) {
  const std::string isGcc = "defined __GNUC__ && !defined __clang__ && defined __FP_FAST_FMAF";
  const std::string pragma = "#pragma GCC optimize(\"fp-contract=off\", \"no-reschedule-modulo-scheduled-loops\")\n";
  if (!spelled)
    return "#if " + (target.picksProcessor ? "defined __GNUC__ && !defined __clang__" : isGcc) + "\n" + pragma +
           "#endif\n";
  return "#ifndef LOOPWEAVE_MUL_ADD\n#if " + isGcc +
         R"c( && defined __OPTIMIZE__ && (defined __cplusplus || !defined __STRICT_ANSI__)
#pragma GCC push_options
#pragma GCC reset_options
__attribute__((const, noclone)) static __inline__ int loopweave_same(int x) { return x; }
__attribute__((const, noclone, optimize("fp-contract=off"))) static __inline__ int loopweave_if_off(int x) { return x; }
#if defined __cplusplus && __cplusplus >= 201703
__attribute__((const)) static constexpr int loopweave_fuses() {
  if (__builtin_is_constant_evaluated()) return 0;
#else
__attribute__((const)) static __inline__ int loopweave_fuses(void) {
#endif
  const int same = loopweave_same(1), off = loopweave_if_off(1);
  return __builtin_constant_p(same) && !__builtin_constant_p(off);
}
#pragma GCC pop_options
#ifdef __cplusplus
#define LOOPWEAVE_AUTO auto
#else
#define LOOPWEAVE_AUTO __auto_type
#endif
#define LOOPWEAVE_FUSE(sign, a, b, op, c, plain) __extension__({ \
  LOOPWEAVE_AUTO loopweave_a = +(a); LOOPWEAVE_AUTO loopweave_b = +(b); LOOPWEAVE_AUTO loopweave_c = +(c); \
  (__typeof__(plain))(!loopweave_fuses() ? plain : sizeof(plain) == sizeof(float) \
    ? __builtin_fmaf(sign(float)loopweave_a, (float)loopweave_b, op(float)loopweave_c) : __builtin_fma(sign(double)loopweave_a, (double)loopweave_b, op(double)loopweave_c)); })
#define LOOPWEAVE_MUL_ADD(a, b, op, c) LOOPWEAVE_FUSE(+, a, b, op, c, loopweave_a * loopweave_b op loopweave_c)
#define LOOPWEAVE_ADD_MUL(c, op, a, b) LOOPWEAVE_FUSE(op, a, b, +, c, loopweave_c op loopweave_a * loopweave_b)
#define LOOPWEAVE_ADD_TO(c, op, a, b) ((c) = LOOPWEAVE_ADD_MUL(c, op, a, b))
#else
#define LOOPWEAVE_MUL_ADD(a, b, op, c) ((a) * (b) op (c))
#define LOOPWEAVE_ADD_MUL(c, op, a, b) ((c) op (a) * (b))
#define LOOPWEAVE_ADD_TO(c, op, a, b) ((c) op##= (a) * (b))
#endif
#endif
)c" + fusingPrelude(target, false);
}

// GCC's PTX leaves the driver free to fuse, whatever -ffp-contract says. Only its lowest level of optimization does
// not.
std::string deviceRoundingPrelude() {
  return R"c(#if defined __GNUC__ && !defined __clang__ && !defined __NVCOMPILER && (defined _OPENMP || defined _OPENACC)
#if !defined __FAST_MATH__ && !defined LOOPWEAVE_KEEPS_ROUNDING
#define LOOPWEAVE_KEEPS_ROUNDING
extern int loopweave_setenv(const char *, const char *, int) __asm__("setenv");
__attribute__((constructor(101))) static void loopweave_keep_rounding(void) { loopweave_setenv("GOMP_NVPTX_JIT", "-O0", 0); }
#endif
#endif
)c";
}

} // namespace loopweave
