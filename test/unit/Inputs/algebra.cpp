// Checks polynomials, loop bounds and printed expressions, and prints each check that fails.
#include "analysis/frontend/walk/algebra/Polynomial.h"
#include "transforms/emit/Bounds.h"
#include "transforms/emit/Expression.h"

#include <cstdio>

using namespace loopweave;
using walk::Polynomial;

static int checks, failures;

static void check(bool holds, const char *text) {
  checks++;
  if (!holds) failures++, std::printf("fails: %s\n", text);
}
#define CHECK(holds) check(holds, #holds)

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
  const Expressions expressions{Target()};
  const isl::set anything = set("[n] -> { : }");
  const Bounds stepped = boundsOf({set("[n] -> { [i] : 0 <= i < n and i mod 4 = 0 }")}, anything);
  CHECK(stepped.step == 4);
  CHECK(stepped.lower.size() == 1 && expressions.value(stepped.lower[0], anything).literal == 0);

  const isl::set first = set("[n] -> { [i] : 0 <= i < n }"), second = set("[n] -> { [i] : 2 <= i <= n + 1 }");
  const Bounds both = boundsOf({first, second}, anything);
  CHECK(both.step == 1);
  CHECK(first.unite(second).is_subset(both.visited));
  CHECK(both.visited.is_subset(set("[n] -> { [i] : 0 <= i <= n + 1 }")));
  CHECK(boundsOf({set("[n] -> { [i] : 0 <= i < 8 and n > 3 }")}, anything).entry.is_equal(set("[n] -> { : n > 3 }")));
}

static void expressions() {
  Expressions expressions{Target()};
  const Expr wide{"w"}, anyInt{"n", Expr::Primary, false}, lane{"lane", Expr::Primary, false, 0, 7};
  CHECK(expressions.add(Expressions::number(2), Expressions::number(3)).literal == 5);
  CHECK(expressions.multiply(wide, Expressions::number(1)).text == "w");
  CHECK(expressions.multiply(expressions.add(wide, lane), wide).text == "(w + lane) * w");
  CHECK(expressions.subtract(wide, expressions.add(wide, lane)).text == "w - (w + lane)");
  CHECK(expressions.add(anyInt, Expressions::number(1)).wide);
  CHECK(!expressions.add(lane, Expressions::number(1)).wide);
  CHECK(expressions.test(set("[w] -> { : w > 0 }"), set("[w] -> { : w > 5 }")).empty());
  CHECK(expressions.value(isl::pw_aff(islContext(), "[w] -> { [(min(w, 8))] }"), set("[w] -> { : w > 9 }")).literal == 8);
}

int main() {
  polynomials();
  bounds();
  expressions();
  std::printf("%d of %d checks fail\n", failures, checks);
  return failures > 0;
}
