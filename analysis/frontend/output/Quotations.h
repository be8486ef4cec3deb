// What each copy of the user's text stands for. The numbers in the marks of analysis/model/Quotes.h lead here.
#pragma once

#include "analysis/model/Quotes.h"

#include <clang/AST/Decl.h>

#include <deque>
#include <memory>
#include <set>

namespace loopweave::output {

/// The region that a copy lands in.
struct Destination {
  const clang::FunctionDecl *function = nullptr;
  clang::SourceLocation start;
  std::set<const clang::VarDecl *> modified; ///< The new loops may declare a counter or a pointer among these again.
  bool offloads = false;                     ///< A kernel may declare any variable again.
};

struct Quotation {
  std::shared_ptr<const Destination> destination;
  std::vector<const clang::Stmt *> roots;
  /// The nodes below that are quotations of their own, or that the schedule may replace.
  std::set<const clang::Stmt *> holes = {};
  std::set<const clang::Stmt *> retyped = {}; ///< The holes that are filled with something of another type.
  enum class Form : std::uint8_t {
    Written,     ///< The text of the file.
    Expanded,    ///< What its macros expand to.
    Replacement, ///< Other text, with the same type and the same member or global at its head.
  } form = Form::Written;
};

/// Those of one translation unit. They point into its AST.
class Quotations {
public:
  int add(Quotation quotation) {
    all.push_back(std::move(quotation));
    return WholeSite + static_cast<int>(all.size());
  }
  /// Null for a number that marks no copy.
  const Quotation *find(int number) const { return number > WholeSite ? &all.at(number - WholeSite - 1) : nullptr; }

private:
  std::deque<Quotation> all;
};

} // namespace loopweave::output
