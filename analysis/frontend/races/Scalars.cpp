#include "analysis/frontend/races/Scalars.h"

#include "analysis/frontend/ast/Mutations.h"
#include "analysis/frontend/ast/OpenMP.h"
#include "analysis/frontend/ast/Reductions.h"
#include "analysis/frontend/ast/Trips.h"
#include "analysis/frontend/syntax/SourceText.h"

#include <llvm/ADT/MapVector.h>

using namespace clang;

namespace loopweave::races {

using namespace sites;

namespace {

/// The first store to each variable.
using Stores = llvm::MapVector<const VarDecl *, const Expr *>;

/// Finds the stores that every iteration makes.
class SureStores {
public:
  explicit SureStores(const Sharing &sharing) : sharing(sharing), changed(modifiedIn(sharing.loop)) {}

  Stores in(const Stmt *code) const {
    Stores stores;
    add(code, stores);
    return stores;
  }

private:
  const Sharing &sharing;
  const std::set<const VarDecl *> changed;

  /// It runs as often in each iteration of the OpenMP loop.
  bool isSteady(const ForStmt &loop) const {
    const auto varies = [&](const Stmt *node) {
      const VarDecl *variable = variableOf(node);
      return (isa<CallExpr>(node) && !isa<CXXMemberCallExpr>(node)) ||
             (variable && variable != counterOf(&loop) && (changed.contains(variable) || !sharing.isShared(*variable)));
    };
    return loop.getInit() && progressionOf(sharing.tree.context, &loop).trips != 0 &&
           !findNode(loop.getInit(), varies) && !findNode(loop.getCond(), varies);
  }

  static void note(const Expr *lvalue, Stores &stores) {
    if (const VarDecl *variable = variableOf(lvalue)) stores.try_emplace(variable, lvalue);
  }

  void addChoice(const IfStmt &choice, Stores &stores) const {
    if (const Update update = updateIn(sharing.tree.context, &choice); isExtreme(update.reduction))
      return note(update.lvalues.back(), stores);
    add(choice.getCond(), stores);
    const Stores otherwise = in(choice.getElse());
    for (const auto &store : in(choice.getThen()))
      if (otherwise.contains(store.first)) stores.insert(store);
  }

  void add(const Stmt *code, Stores &stores) const {
    if (!code) return;
    if (const auto *choice = dyn_cast<IfStmt>(code)) return addChoice(*choice, stores);
    if (const auto *choice = dyn_cast<ConditionalOperator>(code)) return add(choice->getCond(), stores);
    if (const auto *loop = dyn_cast<ForStmt>(code)) {
      add(loop->getInit(), stores);
      return add(isSteady(*loop) ? loop->getBody() : nullptr, stores);
    }
    if (const auto *operation = dyn_cast<BinaryOperator>(code)) {
      if (operation->isLogicalOp()) return add(operation->getLHS(), stores);
      if (operation->isAssignmentOp()) note(operation->getLHS(), stores);
    }
    if (const auto *step = dyn_cast<UnaryOperator>(code); step && step->isIncrementDecrementOp())
      note(step->getSubExpr(), stores);
    const auto *declaration = dyn_cast<DeclStmt>(code);
    const auto isStatic = [](const Decl *each) { return isa<VarDecl>(each) && cast<VarDecl>(each)->isStaticLocal(); };
    if (!isa<CompoundStmt, AttributedStmt, BinaryOperator, UnaryOperator, CastExpr, ParenExpr, ArraySubscriptExpr,
             MemberExpr, FullExpr, CXXOperatorCallExpr>(code) &&
        (!declaration || llvm::any_of(declaration->decls(), isStatic)))
      return;
    for (const Stmt *child : childrenOf(code)) {
      add(child, stores);
      // A `break` in a loop of its own only ends that.
      if (findNode(child, llvm::IsaPred<GotoStmt, IndirectGotoStmt>) ||
          (!isLoop(child) && findNode(child, llvm::IsaPred<ContinueStmt, BreakStmt>)))
        return;
    }
  }
};

std::string iterationAt(const Sharing &sharing, std::int64_t number) {
  const Progression known = progressionOf(sharing.tree.context, sharing.loop);
  if (!known.first || !known.step) return "in iteration " + std::to_string(number) + " of the loop";
  return "at " + nameOfLoop(*counterOf(sharing.loop)) + " = " + std::to_string(*known.first + number * *known.step);
}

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

std::map<std::string, Diagnostic> racesOnScalars(const Sharing &sharing, std::int64_t chunk) {
  std::map<std::string, Diagnostic> races;
  if (chunk > 1 && sharing.directive.getLoopsNumber() > 1) return races;
  for (const auto &[variable, store] : SureStores(sharing).in(sharing.body)) {
    if (!variable->getType()->isScalarType() || !sharing.isShared(*variable)) continue;
    const std::string name = variable->getNameAsString();
    const Location place = locate(sharing.tree.context.getSourceManager(), store->getBeginLoc());
    const std::string second = setsFirst(sharing.body, variable) ? "written" : "used";
    races[name] = {
        place,
        "the threads of this loop share '" + name + "', and its iterations write it",
        {{place, name + " is written here " + iterationAt(sharing, 0)},
         {place, "and " + second + " here " + iterationAt(sharing, chunk) + ", which may run at the same time"}}};
  }
  return races;
}

std::optional<Note> missingClause(const Sharing &sharing, const VarDecl &variable) {
  const std::string name = variable.getNameAsString();
  const DeclStmt *declaration = sharing.tree.declarationOf(&variable);
  const bool isArray = variable.getType()->isArrayType();
  if ((declaration && sharing.tree.holds(&sharing.directive, declaration)) ||
      !(isArray || variable.getType()->isScalarType()))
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
