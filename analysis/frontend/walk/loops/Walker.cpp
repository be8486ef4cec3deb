#include "analysis/frontend/walk/loops/Walker.h"
#include "analysis/frontend/lifetime/Owners.h"
#include "analysis/model/Strings.h"

#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::walk {

/// Inside one of an image's getters, an argument of its constructor that calls the same getter would look recursive.
static void learnSizesOfOwners(Evaluator &evaluator, const Stmt *code) {
  Memory &memory = evaluator.memory;
  forEachNode(code, [&](const Stmt *node) {
    const VarDecl *variable = isa<DeclRefExpr>(node) ? variableOf(node) : nullptr;
    if (!variable || !sites::onlyOwnsArrays(*variable) || !memory.visibility.finds(*variable)) return true;
    if (const auto object = memory.outer(*variable); object && memory[*object].lifetime.allocation)
      evaluator.run([&] { evaluator.initializers.initializerOf(*variable); });
    return true;
  });
}

void Walker::walkRegion() {
  Memory &memory = evaluator.memory;
  outline.copiedCode = memory.syntax.statements;
  outline.cuts = sites::cutsOf(memory.syntax);
  for (const Stmt *root : memory.syntax.statements) {
    for (const Stmt::StmtClass kind : {Stmt::BreakStmtClass, Stmt::ContinueStmtClass})
      if (const Stmt *jump = findJump(root, kind))
        throw Refusal(because(memory, jump, "this '" + memory.source.spell(jump) + "' leaves the region"));
    if (const Stmt *jump = findWildGoto(root))
      throw Refusal(because(
          memory, jump,
          "this 'goto' leaves its loop nest, or goes back or into a block; one in a region may only skip ahead"));
    // A global counter is followed like a local one, and the guard keeps stores away from it.
    forEachNode(root, [&](const Stmt *node) {
      const VarDecl *counter = isa<ForStmt>(node) ? counterOf(node) : nullptr;
      if (!counter || !integerType(memory.context, counter->getType()) || counter->getType().isVolatileQualified() ||
          !memory.context.getSourceManager().isBeforeInTranslationUnit(counter->getLocation(),
                                                                       memory.syntax.statements[0]->getBeginLoc()))
        return true;
      if (const auto object = memory.outer(*counter); object && !memory[*object].lifetime.exclusive)
        evaluator.environment.trackCounter(*object);
      return true;
    });
  }
  for (const Stmt *root : memory.syntax.statements) learnSizesOfOwners(evaluator, root);
  blocks.block(memory.syntax.statements, nullptr);
  pragmaReader.addPragmas(nullptr, -1, 0);
  for (Pragma &pragma : outline.pragmas)
    if (pragma.blockLast < 0) pragma.blockLast = count(outline.drafts);
  finalValues.addFinalValues();
  redirector.addFinalExchanges();
}

} // namespace loopweave::walk
