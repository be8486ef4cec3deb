#include "analysis/frontend/output/Fusion.h"

#include "analysis/frontend/output/BodyVisitor.h"
#include "analysis/frontend/syntax/Footprint.h"
#include "analysis/frontend/syntax/SourceText.h"
#include "analysis/frontend/syntax/Tree.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace loopweave::output {
namespace {

using sites::SourceSpan;

/// Each term of a sum is one more macro inside another.
constexpr int LongestSum = 64;

/// The text of an expression, if that is no part of a macro's expansion or of its arguments.
std::optional<SourceSpan> spanOf(const ASTContext &context, const Expr *value) {
  const SourceManager &sources = context.getSourceManager();
  const SourceLocation first = value->getBeginLoc(), last = value->getEndLoc();
  if ((first.isMacroID() && !Lexer::isAtStartOfMacroExpansion(first, sources, context.getLangOpts())) ||
      (last.isMacroID() && !Lexer::isAtEndOfMacroExpansion(last, sources, context.getLangOpts())))
    return std::nullopt;
  return sites::tokenSpan(context, value->getSourceRange());
}

const BinaryOperator *asProduct(const ASTContext &context, const Expr *term, QualType type) {
  const auto *product = dyn_cast<BinaryOperator>(term->IgnoreParens());
  return product && product->getOpcode() == BO_Mul && product->getOperatorLoc().isFileID() &&
                 context.hasSameUnqualifiedType(product->getType(), type) && !product->isEvaluatable(context)
             ? product
             : nullptr;
}

bool isShortSum(const Expr *sum) {
  for (int terms = 0; terms < LongestSum; terms++) {
    const auto *operation = dyn_cast<BinaryOperator>(sum->IgnoreParens());
    if (!operation) return true;
    sum = operation->getLHS();
  }
  return false;
}

/// One outside parentheses, as in a template's arguments, would end the argument of a macro.
bool hasOpenComma(StringRef text) {
  int depth = 0;
  return llvm::any_of(text, [&](char next) {
    depth += int(next == '(') - int(next == ')');
    return next == ',' && depth <= 0;
  });
}

std::optional<Fusion> formOf(const ASTContext &context, const BinaryOperator &sum) {
  const bool updates = sum.getOpcode() == BO_AddAssign || sum.getOpcode() == BO_SubAssign;
  const QualType type = sum.getType();
  if ((!updates && !sum.isAdditiveOp()) || !sum.getOperatorLoc().isFileID() || type.isVolatileQualified() ||
      !(type->isSpecificBuiltinType(BuiltinType::Float) || type->isSpecificBuiltinType(BuiltinType::Double)) ||
      !isShortSum(&sum) || !sum.getFPFeaturesInEffect(context.getLangOpts()).allowFPContractWithinStatement())
    return std::nullopt;
  // The macro names the target of an update twice, and takes the operands in an order of its own.
  const Expr *left = sum.getLHS(), *right = sum.getRHS();
  if (sum.getLHS()->HasSideEffects(context, false) || right->HasSideEffects(context, false)) return std::nullopt;
  const BinaryOperator *first = updates ? nullptr : asProduct(context, left, type),
                       *second = asProduct(context, right, type);
  if (!first && !second) return std::nullopt;
  const std::string sign = sum.getOpcodeStr().take_front().str();
  Fusion fusion =
      first ? Fusion{{first->getLHS(), first->getRHS(), right}, {"LOOPWEAVE_MUL_ADD(", ", ", ", " + sign + ", ", ")"}}
            : Fusion{{left, second->getLHS(), second->getRHS()},
                     {updates ? "LOOPWEAVE_ADD_TO(" : "LOOPWEAVE_ADD_MUL(", ", " + sign + ", ", ", ", ")"}};
  const std::optional<SourceSpan> whole = spanOf(context, &sum);
  if (!whole || sites::textOf(context, *whole).contains('#')) return std::nullopt;
  SourceLocation from = whole->begin;
  for (std::size_t index = 0; index <= fusion.operands.size(); index++) {
    const bool isLast = index == fusion.operands.size();
    const std::optional<SourceSpan> operand =
        isLast ? SourceSpan{whole->end, whole->end} : spanOf(context, fusion.operands[index]);
    if (!operand || operand->begin < from) return std::nullopt;
    if (!isLast && !fusion.operands[index]->IgnoreUnlessSpelledInSource()->getType()->isRealType()) return std::nullopt;
    // The lines after it keep their numbers.
    fusion.texts[index].append(sites::textOf(context, {from, operand->begin}).count('\n'), '\n');
    from = operand->end;
    if (!hasOpenComma(sites::textOf(context, *operand))) continue;
    fusion.texts[index] += '(';
    fusion.texts[index + 1].insert(0, ")");
  }
  return fusion;
}

class Surveyor : public BodyVisitor {
public:
  Surveyor(const ASTContext &context, FileID file)
      : context(context), sources(context.getSourceManager()), file(file) {}

  std::map<SourceLocation, std::optional<Fusion>> forms;

  bool TraverseDecl(Decl *declaration) override {
    if (declaration && !isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(declaration) &&
        sources.isInSystemHeader(declaration->getLocation()))
      return true;
    return DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  void visitBody(const FunctionDecl &function) override {
    if (sources.getFileID(sources.getExpansionLoc(function.getBody()->getBeginLoc())) != file) return;
    // Another translation unit may instantiate a header's template for a class.
    add(function.getBody(), (!function.isConstexpr() || isLambdaCallOperator(&function)) &&
                                (file == sources.getMainFileID() || !function.getTemplateInstantiationPattern()));
  }

private:
  void add(const Stmt *node, bool isPlain) {
    if (isa<LambdaExpr, UnaryExprOrTypeTraitExpr, OMPAtomicDirective>(node)) return;
    const auto *operation = dyn_cast<BinaryOperator>(node);
    if (operation || isa<CXXOperatorCallExpr>(node)) {
      std::optional<Fusion> form = operation && isPlain ? formOf(context, *operation) : std::nullopt;
      if (form) {
        // The macro names the target of an update twice, and has an order of its own for the operands.
        const bool hasSubscript = operation->isAssignmentOp() && !isa<DeclRefExpr>(operation->getLHS());
        if (llvm::count_if(form->operands, sites::mayStore) > (hasSubscript ? 0 : 1)) form.reset();
      }
      const auto [known, isNew] = forms.try_emplace(cast<Expr>(node)->getExprLoc(), form);
      if (!isNew && (!form || !known->second || form->texts != known->second->texts)) known->second.reset();
    }
    for (const Stmt *child : sites::childrenOf(node)) add(child, isPlain);
  }

  const ASTContext &context;
  const SourceManager &sources;
  const FileID file;
};

} // namespace

const std::map<SourceLocation, std::optional<Fusion>> &Fusions::survey(FileID file) {
  if (!surveys.contains(file)) {
    Surveyor surveyor(context, file);
    for (Decl *declaration : context.getTranslationUnitDecl()->noload_decls()) surveyor.TraverseDecl(declaration);
    surveys[file] = std::move(surveyor.forms);
  }
  return surveys[file];
}

std::optional<Fusion> Fusions::at(const Stmt *node, FileID file) {
  const auto *sum = isWanted ? dyn_cast<BinaryOperator>(node) : nullptr;
  if (!sum || !sum->getType()->isRealFloatingType()) return std::nullopt;
  const auto known = survey(file).find(sum->getOperatorLoc());
  return known != survey(file).end() && known->second ? formOf(context, *sum) : std::nullopt;
}

std::vector<Edit> Fusions::editsIn(const std::vector<const Stmt *> &code, FileID file) {
  std::set<SourceLocation> done;
  std::map<SourceLocation, std::pair<std::string, SourceSpan>> gaps;
  std::map<SourceLocation, std::string> insertions;
  const std::function<void(const Stmt *)> add = [&](const Stmt *node) {
    const std::optional<Fusion> fusion = at(node, file);
    if (fusion && done.insert(cast<Expr>(node)->getExprLoc()).second) {
      const SourceSpan whole = spanOf(context, cast<Expr>(node)).value();
      SourceLocation from = whole.begin;
      for (const auto &[index, text] : llvm::enumerate(fusion->texts)) {
        const SourceSpan next = index < fusion->operands.size() ? spanOf(context, fusion->operands[index]).value()
                                                                : SourceSpan{whole.end, whole.end};
        // Outer macros open first, and closing parentheses are all alike.
        SourceSpan &replaced = gaps.try_emplace(from, "", SourceSpan{from, from}).first->second.second;
        if (next.begin == from)
          insertions[from] += text;
        else
          gaps[from].first = text, replaced.end = next.begin;
        from = next.end;
      }
    }
    llvm::for_each(sites::childrenOf(node), add);
  };
  if (isWanted) llvm::for_each(code, add);
  std::vector<Edit> edits;
  edits.reserve(gaps.size());
  for (const auto &[place, gap] : gaps)
    edits.push_back(sites::editOf(context, gap.second, insertions[place] + gap.first));
  return edits;
}

} // namespace loopweave::output
