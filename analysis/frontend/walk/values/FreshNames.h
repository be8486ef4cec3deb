// Identifiers that mean nothing in the translation unit.
#pragma once

#include <clang/AST/ASTContext.h>

#include <map>
#include <set>

namespace loopweave::walk {

class FreshNames {
public:
  explicit FreshNames(const clang::ASTContext &context) : context(context) {}

  /// Made of the words in the hint.
  std::string fresh(const std::string &hint);
  /// One that goes with a declaration, and is the same in every pass.
  std::string freshFor(const void *node, int frame, const std::string &hint);
  const std::set<std::string> &all() const { return given; }

private:
  const clang::ASTContext &context;
  std::set<std::string> given;
  std::map<std::pair<const void *, int>, std::string> namesByNode;
};

} // namespace loopweave::walk
