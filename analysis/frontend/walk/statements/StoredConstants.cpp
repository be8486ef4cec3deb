#include "analysis/frontend/walk/statements/StoredConstants.h"

#include "analysis/frontend/output/ConstantFactors.h"
#include "analysis/frontend/walk/statements/Operations.h"

using namespace clang;

namespace loopweave::walk {

static const BinaryOperator *assignmentTo(const Draft &draft, int site) {
  const auto isSite = [&](const Stmt *node) {
    return draft.marks.contains(node) && draft.marks.at(node).access == site;
  };
  for (const Stmt *root : site < 0 ? std::vector<const Stmt *>() : draft.code)
    if (const Stmt *found = findNode(root, [&](const Stmt *node) {
          const auto *store = dyn_cast<BinaryOperator>(node);
          return store && store->isAssignmentOp() && findNode(store->getLHS(), isSite);
        }))
      return cast<BinaryOperator>(found);
  return nullptr;
}

/// The product in `t[i] += a * b` has to stay next to its sum, and gets hidden factors of its own.
static bool mayBeFused(const BinaryOperator &store, const ASTContext &context) {
  const Expr *term = store.getRHS()->IgnoreParenCasts();
  while (isa<UnaryOperator>(term)) term = cast<UnaryOperator>(term)->getSubExpr()->IgnoreParenCasts();
  return store.isCompoundAssignmentOp() && isa<BinaryOperator>(term) &&
         cast<BinaryOperator>(term)->getOpcode() == BO_Mul && !term->isEvaluatable(context);
}

static void refuseIfStagesMayJoin(const Memory &memory, const Statement &store) {
  for (const Directive *directive : memory.syntax.directives())
    if (llvm::is_contained({"fuse", "compute_at", "inline", "auto"}, directive->name))
      throw Refusal(store.code.location,
                    "Clang might round a later product with this constant, where the original fuses it with a sum",
                    {{store.code.location, "assign each number by itself, in the loop's own text"}});
}

void hideConstants(Memory &memory, std::vector<Draft> &drafts, Region &region) {
  std::vector<output::Glimpse> glimpses;
  for (const Draft &draft : drafts)
    glimpses.push_back(
        output::glimpseOf(draft.declarator ? std::vector<const Stmt *>{draft.declarator->initializer} : draft.code));
  for (const auto &[index, site] : output::hideConstantFactors(region, glimpses)) {
    Draft &draft = drafts[index];
    Statement &statement = region.statements[index];
    const BinaryOperator *store = assignmentTo(draft, site);
    const Expr *value = store ? store->getRHS()->IgnoreImpCasts() : nullptr;
    if (store && mayBeFused(*store, memory.context)) continue;
    if (!value || !value->getType()->isRealType() || isa<InitListExpr>(value)) {
      refuseIfStagesMayJoin(memory, statement);
      continue;
    }
    draft.marks[value].factor = region.factors.one;
    draft.marks[value].changesType = true;
    draft.statement = statement;
    statement.code.text = textOf(memory.source, draft);
    statement.code.operations = operationsOf(memory.source, draft, memory.context);
  }
}

} // namespace loopweave::walk
