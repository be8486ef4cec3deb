#include "transforms/passes/vectors/Layout.h"

#include "analysis/model/Strings.h"
#include "transforms/ir/Arithmetic.h"
#include "transforms/ir/NameScope.h"

namespace loopweave::passes::vectors {

using namespace ir;
using Kind = Expr::Kind;

bool admitsVectors(const Region &region) {
  const Target &target = region.target;
  return target.standard >= (target.isCxx ? 2011 : 1999) && !region.isInConstexpr && !region.isOnDevice &&
         !(region.usesFloatingPoint && target.architecture == "i386");
}

Expr inTypeOf(const LoopHead &head, const Expr &value) { return head.counter.isWide() ? value : narrow(value); }

Code inBlocks(const For &loop, std::int64_t size, std::set<std::string> &taken,
              const std::function<Code(const For &)> &inside) {
  const LoopHead &head = loop.head;
  NameScope names(taken, codeOf(loop));
  const Expr block = name(names.claim(head.counter->text + "_block"));
  For inner = loop, outer = loop;
  inner.threads.reset();
  inner.head.from = nameOf(names.claim(head.counter->text + "_begin"), head.counter);
  inner.head.to = nameOf(names.claim(head.counter->text + "_end"), head.counter);
  outer.lanes.reset();
  outer.threads->collapse = 1;
  outer.head = {block, wideType(), head.from, head.to, size};
  outer.body = inside(inner).after(
      {defineConstant(inner.head.from->text, *head.type, inTypeOf(head, block)),
       defineConstant(inner.head.to->text, *head.type, inTypeOf(head, least(block + size, head.to)))});
  return codeOf(outer);
}

static void addTerms(LinearForm &sum, const Expr &index, std::int64_t factor) {
  constexpr std::int64_t Large = 1 << 24;
  const auto isFactor = [&](const Expr &each) {
    return std::abs(each.literal().value_or(Large)) < Large && std::abs(factor) < Large;
  };
  if (index.literal() && std::abs(*index.literal()) <= INT_MAX) {
    sum.constant += factor * *index.literal();
  } else if (index.is(Kind::Parentheses) || (index.is(Kind::Cast) && index->type.kind != ValueType::Kind::Unsigned)) {
    addTerms(sum, index[0], factor);
  } else if (index.is(Operator::Negate)) {
    addTerms(sum, index[0], -factor);
  } else if (index.is(Operator::Add) || index.is(Operator::Subtract)) {
    addTerms(sum, index[0], factor), addTerms(sum, index[1], index.is(Operator::Add) ? factor : -factor);
  } else if (index.is(Operator::Multiply) && (isFactor(index[0]) || isFactor(index[1]))) {
    const int number = isFactor(index[0]) ? 0 : 1;
    addTerms(sum, index[1 - number], factor * *index[number].literal());
  } else if (const auto known = std::ranges::find(sum.terms, index, &std::pair<Expr, std::int64_t>::first);
             known == sum.terms.end()) {
    sum.terms.emplace_back(index, factor);
  } else if (known->second == -factor) {
    sum.terms.erase(known);
  } else {
    known->second += factor;
  }
}

std::optional<std::int64_t> LinearForm::distanceTo(const LinearForm &other) const {
  return std::ranges::is_permutation(terms, other.terms) ? std::optional(other.constant - constant) : std::nullopt;
}

LinearForm linearForm(const Expr &index) {
  LinearForm sum;
  addTerms(sum,
           mapNodes(index, [](const Expr &node) { return node.is(Kind::Cast) && node[0].literal() ? node[0] : node; }),
           1);
  return sum;
}

std::optional<std::int64_t> stepOf(const Expr &element, const Expr &counter) {
  std::int64_t step = 0;
  for (const auto &[term, factor] : linearForm(element[1]).terms) {
    if (term == counter)
      step = factor;
    else if (namesIn(term).contains(counter->text))
      return std::nullopt;
  }
  return namesIn(element[0]).contains(counter->text) ? std::nullopt : std::optional(step);
}

// Unless it rests on a promise, the guard has made sure that two arrays of one vector loop are apart, or else have one
// shape and one address.
bool liesApart(const Region &region, int first, int second, std::vector<Expr> &tests) {
  const Variable &one = region.variables[std::min(first, second)], &other = region.variables[std::max(first, second)];
  if (one.exclusive || other.exclusive || one.localDepth >= 0 || other.localDepth >= 0) return true;
  if (one.disjoint.contains(std::max(first, second))) return true;
  if (!haveOtherTypes(one, other) && !haveOtherOwners(one, other) && mayRestOnPromise(region, first, second))
    return false;
  if (one.bytes != other.bytes || one.axes.size() != other.axes.size()) return true;
  if (one.hasRows() || other.hasRows() || one.address.empty() || other.address.empty()) return false;
  const auto start = [](const Variable &each) { return cast("const void *", parenthesized(userText(each.address))); };
  if (const Expr test = binary(start(one), Operator::NotEqual, start(other)); !contains(tests, test))
    tests.push_back(test);
  return true;
}

} // namespace loopweave::passes::vectors
