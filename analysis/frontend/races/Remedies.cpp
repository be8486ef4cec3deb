#include "analysis/frontend/races/Remedies.h"

#include "analysis/frontend/ast/Mutations.h"
#include "analysis/frontend/ast/OpenMP.h"
#include "analysis/frontend/ast/Reductions.h"
#include "analysis/frontend/syntax/SourceText.h"

using namespace clang;

namespace loopweave::races {

using namespace sites;

namespace {

std::string operatorOf(Reduction reduction) {
  static const std::map<Reduction, std::string> spellings = {
      {Reduction::Add, "+"}, {Reduction::Multiply, "*"},    {Reduction::And, "&"},       {Reduction::Or, "|"},
      {Reduction::Xor, "^"}, {Reduction::LogicalAnd, "&&"}, {Reduction::LogicalOr, "||"}};
  return isExtreme(reduction) ? isMinimum(reduction) ? "min" : "max" : spellings.at(reduction);
}

/// The one operation by which statements update the variable, if the loop has no other use for it.
std::optional<std::string> reductionOf(const Sharing &sharing, const VarDecl &variable) {
  std::set<std::string> operators;
  std::set<const Stmt *> folded;
  for (const Stmt *node : sharing.tree.within(sharing.body)) {
    if (isa<DeclRefExpr>(node) && variableOf(node) == &variable && !folded.contains(node)) return std::nullopt;
    if (isa_and_nonnull<Expr>(sharing.tree.parent(node)) || folded.contains(node)) continue;
    const Update update = updateIn(sharing.tree.context, node);
    if (update.reduction == Reduction::None || variableOf(update.lvalues.front()) != &variable) continue;
    operators.insert(operatorOf(update.reduction));
    folded.insert(update.lvalues.begin(), update.lvalues.end());
  }
  return operators.size() == 1 ? std::optional(*operators.begin()) : std::nullopt;
}

/// Whether code outside the loop may want what the loop leaves in it.
bool isReadLater(const Sharing &sharing, const VarDecl &variable) {
  const Tree &tree = sharing.tree;
  if (!tree.owns(variable)) return true;
  for (const Stmt *node : tree.nodes) {
    if (!isa<DeclRefExpr>(node) || variableOf(node) != &variable || tree.holds(&sharing.directive, node)) continue;
    const auto setsAnew = [&](const Stmt *around) {
      return isa<ForStmt>(around) && setsFirst(around, &variable) && !tree.holds(around, &sharing.directive);
    };
    const bool mayFollow =
        tree.first(node) > tree.first(&sharing.directive) || llvm::any_of(tree.ancestors(&sharing.directive), isLoop);
    if (mayFollow && llvm::none_of(tree.ancestors(node), setsAnew)) return true;
  }
  return false;
}

} // namespace

std::optional<Note> missingClause(const Sharing &sharing, const VarDecl &variable) {
  const std::string name = variable.getNameAsString();
  const DeclStmt *declaration = sharing.tree.declarationOf(&variable);
  const bool isArray = variable.getType()->isArrayType();
  if ((declaration && sharing.tree.holds(&sharing.directive, declaration)) ||
      !(isArray || variable.getType()->isScalarType()) || isa<OMPDistributeDirective>(sharing.directive))
    return std::nullopt;
  std::string clause;
  if (const std::optional<std::string> combiner = isArray ? std::nullopt : reductionOf(sharing, variable))
    clause = "reduction(" + *combiner + " : " + name + ")";
  else if (isArray || setsFirst(sharing.body, &variable))
    clause = (isReadLater(sharing, variable) ? "lastprivate(" : "private(") + name + ")";
  else
    return std::nullopt;

  const ASTContext &context = sharing.tree.context;
  const SourceLocation begin = sharing.directive.getBeginLoc(), end = sharing.directive.getEndLoc();
  Note note{locate(context.getSourceManager(), begin), "the loop lacks the clause '" + clause + "'"};
  if (listedIn<OMPSharedClause>(sharing.directive).contains(&variable)) {
    note.message = "take '" + name + "' out of the clause 'shared', and add '" + clause + "'";
  } else if (begin.isFileID() && end.isFileID()) {
    if (const RawScan scan(context, {begin, end}); !scan.lines.empty())
      note.fix = editOf(context, {scan.lines[0].span.end, scan.lines[0].span.end}, " " + clause);
  }
  return note;
}

} // namespace loopweave::races
