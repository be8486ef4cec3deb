// Checks polynomials, loop bounds and printed expressions, and prints each check that fails.
#include "analysis/frontend/walk/algebra/Polynomial.h"
#include "test/unit/Inputs/check.h"
#include "transforms/print/Expressions.h"
#include "transforms/scan/context/Bounds.h"
#include "transforms/scan/context/Translator.h"

using namespace loopweave;
using namespace ir;
using namespace scan;
using walk::Polynomial;

static isl::set set(const char *text) { return isl::set(islContext(), text); }

static void polynomials() {
  const Polynomial y = Polynomial::ofAtom(0), x = Polynomial::ofAtom(1), w = Polynomial::ofAtom(2);
  CHECK((x + y) * (x - y) == x * x - y * y);
  CHECK((x * w - w * x).isZero());
  CHECK((y * w * x + 1).degree() == 3);
  CHECK((y * w + x).substitute({{2, x + 1}}) == y * x + y + x);
  CHECK(divide(y * w + y * 2 + x, w + 2).quotient == y);
  CHECK(divide(y * w + y * 2 + x, w + 2).remainder == x);
  CHECK(divideExactly(y * w * 6, w * 3) == y * 2);
  CHECK(!divideExactly(y * w + 1, w));
  CHECK((Polynomial(INT64_MAX) + 1).overflowed);
  CHECK((x * INT64_MAX * 2 - x).overflowed);
}

static void bounds() {
  const Translator translator;
  const isl::set anything = set("[n] -> { : }");
  const Bounds stepped = boundsOf(set("[n] -> { [i] : 0 <= i < n and i mod 4 = 0 }"), anything, false);
  CHECK(stepped.step == 4);
  CHECK(stepped.lower.size() == 1 && translator.value(stepped.lower[0], anything).literal() == 0);

  const isl::set first = set("[n] -> { [i] : 0 <= i < n }"), second = set("[n] -> { [i] : 2 <= i <= n + 1 }");
  const Bounds both = boundsOf(uniteWithin({first, second}, anything), anything, true);
  CHECK(both.step == 1);
  CHECK(first.unite(second).is_subset(both.visited));
  CHECK(both.visited.is_subset(set("[n] -> { [i] : 0 <= i <= n + 1 }")));
  CHECK(boundsOf(set("[n] -> { [i] : 0 <= i < 8 and n > 3 }"), anything, false).entry.is_equal(set("[n] -> { : n > 3 }")));
}

static std::string text(const Expr &value) { return print::spell(value, Target()); }

static void expressions() {
  const Expr wide = name("w"), anyInt = intName("n"), lane = intName("lane", 0, 7);
  CHECK((Expr(2) + 3).literal() == 5);
  CHECK(wide * 1 == wide && wide + 0 == wide && (wide * 0).literal() == 0);
  CHECK(text((wide + lane) * wide) == "(w + lane) * w");
  CHECK(text(wide - (wide + lane)) == "w - (w + lane)");
  CHECK(text(wide + -3) == "w - 3");
  CHECK(text(0 - (0 - wide)) == "-(-w)");
  CHECK(text(anyInt + 1) == "n + 1L" && text(narrow(anyInt + 1)) == "n + 1");
  CHECK(text(anyInt * anyInt) == "(long)n * n");
  CHECK(text(narrow(wide + 1)) == "(int)(w + 1)");
  CHECK(!(lane * 4 + 1).isWide() && (lane * 4 + 1)->high == 29);
  CHECK(text((wide + 1) % 8) == "(w + 1) & 7" && text(wide % 3) == "w % 3");
  CHECK(text(floorDivide(wide, 4)) == "w >> 2" && text(floorDivide(wide, 3)) == "(w < 0 ? w - 2 : w) / 3");
  CHECK(text(either(both(less(wide, 1), wide), lane)) == "(w < 1 && w) || lane");

  const Translator translator;
  CHECK(!translator.test(set("[w] -> { : w > 0 }"), set("[w] -> { : w > 5 }")));
  CHECK(translator.value(isl::pw_aff(islContext(), "[w] -> { [(min(w, 8))] }"), set("[w] -> { : w > 9 }")).literal() == 8);
}

/// Our shortcuts for small integers give what GMP gives, on both sides of each limit of a word.
static void integers() {
  std::vector<isl::val> values = {islValue(0)};
  for (const int bits : {0, 1, 3, 30, 31, 32, 62, 63, 64, 65})
    for (const int offset : {-1, 0, 1}) {
      const isl::val value = islValue(bits).pow2().add(offset);
      values.insert(values.end(), {value, value.neg()});
    }
  // What is scaled by this is never small.
  const isl::val large = islValue(100).pow2();
  const auto pair = [](const isl::val &x, const isl::val &y) {
    return isl::aff(islContext(), "{ [x, y] -> [x] }").scale(x).add(isl::aff(islContext(), "{ [x, y] -> [y] }").scale(y));
  };
  for (const isl::val &a : values)
    for (const isl::val &b : values) {
      const isl::val x = a.mul(large), y = b.mul(large);
      CHECK(a.add(b).mul(large).eq(x.add(y)) && a.sub(b).mul(large).eq(x.sub(y)));
      CHECK(a.mul(b).mul(large).eq(x.mul(b)) && a.gcd(b).mul(large).eq(x.gcd(y)));
      CHECK(a.lt(b) == x.lt(y) && a.eq(b) == x.eq(y) && a.abs_eq(b) == x.abs_eq(y));
      CHECK(b.is_zero() || a.div(b).add(1).eq(x.add(y).div(y)));
      const isl::point at = universe(2).intersect(dimension(2, 0).eq_set(call(isl_pw_aff_val_on_domain, universe(2), a)))
                                .intersect(dimension(2, 1).eq_set(constant(2, 3))).sample_point();
      CHECK(pair(b, a).eval(at).mul(large).eq(x.mul(b.add(3))));
    }
}

int main() {
  integers();
  polynomials();
  bounds();
  expressions();
  return summary();
}
