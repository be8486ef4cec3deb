// Clang's matchers, for the few files of this folder that use them: their headers are slow to compile.
#pragma once

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <clang/ASTMatchers/ASTMatchers.h>

namespace loopweave::ast {

/// What a matcher binds at this very node, if it matches.
template <class Matcher, class Node>
std::optional<clang::ast_matchers::BoundNodes> bindingsAt(const Matcher &matcher, const Node &node,
                                                          const clang::ASTContext &context) {
  const auto all = clang::ast_matchers::match(matcher, node, const_cast<clang::ASTContext &>(context));
  return all.empty() ? std::nullopt : std::optional(all.front());
}

} // namespace loopweave::ast
