// GCC fuses a multiplication with an addition wherever its optimizer happens to meet both, so a schedule would change
// the bits. The output turns that off, and spells out the fusing that Clang does: within one expression.
//
//   sum += a[i] * b[i];   =>   LOOPWEAVE_ADD_TO(sum, +, a[i], b[i]);
//
// The new loops, the original ones and the functions that those call all get the same text.
#pragma once

#include "analysis/model/Diagnostic.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include <array>
#include <map>

namespace loopweave::output {

struct Fusion {
  std::array<const clang::Expr *, 3> operands; ///< In the order of their text.
  std::array<std::string, 4> texts;            ///< What stands around and between them.
};

/// Decides for a translation unit which expressions are spelled so. That depends on nothing but the expression.
class Fusions {
public:
  /// With `isWanted` false, none is.
  Fusions(clang::ASTContext &context, bool isWanted) : context(context), isWanted(isWanted) {}

  /// Only the text of the region's own `file` can be changed for both kinds of loops.
  std::optional<Fusion> at(const clang::Stmt *node, clang::FileID file);
  /// The edits that spell those in some code, in the order of the file. No two start at one offset.
  std::vector<Edit> editsIn(const std::vector<const clang::Stmt *> &code, clang::FileID file);

private:
  /// For each operator in the file: the form that every instantiation has there, or nothing.
  const std::map<clang::SourceLocation, std::optional<Fusion>> &survey(clang::FileID file);

  clang::ASTContext &context;
  const bool isWanted;
  std::map<clang::FileID, std::map<clang::SourceLocation, std::optional<Fusion>>> surveys;
};

} // namespace loopweave::output
