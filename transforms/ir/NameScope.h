// New names, which are free again once the scope that declares them has been built.
#pragma once

#include "transforms/ir/Code.h"

namespace loopweave::ir {

class NameScope {
public:
  explicit NameScope(std::set<std::string> &taken) : taken(taken) {}
  /// Its names also differ from all that `inside` uses or declares.
  NameScope(std::set<std::string> &taken, const Code &inside);
  ~NameScope();
  NameScope(const NameScope &) = delete;
  NameScope &operator=(const NameScope &) = delete;

  std::string claim(const std::string &wanted);
  /// A name for a value, defined in `definitions` unless the value is simple enough to repeat.
  Expr define(const std::string &wanted, const Expr &value, std::vector<Definition> &definitions);

private:
  std::set<std::string> &taken;
  std::vector<std::string> claimed;
};

} // namespace loopweave::ir
