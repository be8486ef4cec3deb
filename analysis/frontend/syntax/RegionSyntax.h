// The statements of one region, as found in the AST and before they are modelled.
#pragma once

#include "analysis/model/Region.h"

#include <map>

namespace clang {
class Expr;
class FieldDecl;
class FunctionDecl;
class Sema;
class Stmt;
class VarDecl;
} // namespace clang

namespace loopweave {

namespace output {
class Fusions;
class Quotations;
} // namespace output

struct PragmaSyntax {
  std::vector<Directive> directives;
  /// The conditions and the sizes that are no constants, by the texts of their arguments.
  std::map<std::string, const clang::Expr *> operands;
  bool looksOutward = false; ///< It stands in a callee, and names stages of the block around the call.
};

bool offloads(const Directive &directive);
/// The refusal points at the directive, or at one of its arguments.
bool isBlamed(const Directive &directive, const Diagnostic &why);
/// They ask for `auto` and for no other change, and the host has the data that the original loops need.
bool mayStayAsItIs(const std::vector<const Directive *> &directives);
/// The same, and not for a device, to which each part would have to take its data anew.
bool leavesAllToAuto(const std::vector<const Directive *> &directives);

struct RegionSyntax {
  const clang::FunctionDecl *function = nullptr; ///< An instantiation, never a template.
  /// Consecutive statements of one block, less the hoisted declarations, or a lone statement.
  std::vector<const clang::Stmt *> statements;
  /// The lines on each statement, at any depth, top to bottom. The key is what `skipPragmas` returns, or
  /// null for lines that apply to all the statements.
  std::map<const clang::Stmt *, std::vector<PragmaSyntax>> pragmas;
  /// Those of the whole translation unit.
  output::Quotations *quotations = nullptr;
  output::Fusions *fusions = nullptr;
  std::set<const clang::FunctionDecl *> scheduledCallees = {}; ///< Those whose lines are among `pragmas`.

  /// Those of all lines.
  std::vector<const Directive *> directives() const;
  bool offloads() const;
  /// Some loop may become a vector loop of the CPU.
  bool mayVectorize() const;
  bool leavesAllToAuto() const { return loopweave::leavesAllToAuto(directives()); }
};

/// The user's statement inside whatever our pragmas wrapped around it; any other statement as it is.
const clang::Stmt *skipPragmas(const clang::Stmt *statement);

} // namespace loopweave
