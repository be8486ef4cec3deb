// Lists the rows of the library's table that no call in a file reaches: library_rows FILE FLAG...
#include "analysis/frontend/ast/Library.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Frontend/ASTUnit.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

using namespace clang;
using namespace loopweave::ast;

namespace {

struct Calls : DynamicRecursiveASTVisitor {
  const SourceManager *sources = nullptr;
  std::set<const LibraryFunction *> reached;

  bool note(const Expr *call, const FunctionDecl *callee) {
    if (sources->isInMainFile(sources->getExpansionLoc(call->getBeginLoc()))) reached.insert(libraryFunction(callee));
    return true;
  }
  bool VisitCallExpr(CallExpr *call) override { return note(call, call->getDirectCallee()); }
  bool VisitCXXConstructExpr(CXXConstructExpr *made) override { return note(made, made->getConstructor()); }
};

} // namespace

int main(int count, char **words) {
  Calls calls;
  calls.ShouldVisitTemplateInstantiations = true;
  const auto text = llvm::MemoryBuffer::getFile(words[1]);
  // Some rows exist in only one standard of the language.
  for (const char *standard : {"-std=c++17", "-std=c++20"}) {
    std::vector<std::string> flags(words + 2, words + count);
    flags.emplace_back(standard);
    const auto unit = tooling::buildASTFromCodeWithArgs((*text)->getBuffer(), flags);
    if (!unit || unit->getDiagnostics().hasErrorOccurred()) return 1;
    calls.sources = &unit->getSourceManager();
    calls.TraverseAST(unit->getASTContext());
  }
  int missed = 0;
  for (const LibraryFunction &row : libraryTable())
    if (!calls.reached.contains(&row))
      missed++, llvm::outs() << "missed " << row.name << "(" << llvm::join(row.parameters, ", ") << ")\n";
  llvm::outs() << missed << " of " << libraryTable().size() << " rows missed\n";
}
