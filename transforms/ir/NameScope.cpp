#include "transforms/ir/NameScope.h"

#include "analysis/model/Names.h"
#include "transforms/ir/Visit.h"

namespace loopweave::ir {

NameScope::NameScope(std::set<std::string> &taken, const Code &inside) : taken(taken) {
  // A name that is declared and never used does no harm.
  anyExpression(inside, [&](const Expr &node) {
    if (node.is(Expr::Kind::Name) && taken.insert(node->text).second) claimed.push_back(node->text);
    return false;
  });
}

NameScope::~NameScope() {
  for (const std::string &each : claimed) taken.erase(each);
}

std::string NameScope::claim(const std::string &wanted) { return claimed.emplace_back(claimName(taken, wanted)); }

Expr NameScope::define(const std::string &wanted, const Expr &value, std::vector<Definition> &definitions) {
  if (value.literal() || value.precedence() == Precedence::Primary) return value;
  const std::string own = claim(wanted);
  definitions.push_back(defineConstant(own, value.isWide() ? wideType() : intType(), value));
  return nameOf(own, value);
}

} // namespace loopweave::ir
