#include "transforms/prepare/Pieces.h"

#include "analysis/model/Names.h"
#include "analysis/model/Quotes.h"
#include "analysis/model/Strings.h"

namespace loopweave {

static void forEachText(Statement &statement, const std::function<void(Text &)> &visit) {
  const auto visitFragment = [&](Fragment &fragment) {
    visit(fragment.text);
    forEachOperation(fragment.operations, [&](Operation &each) { visit(each.text); });
    for (Binding &binding : fragment.bindings) visit(binding.declaration);
  };
  visitFragment(statement.code);
  for (Fragment &fragment : statement.inlined) visitFragment(fragment);
  for (Access &access : statement.accesses)
    for (Text &subscript : access.subscripts) visit(subscript);
}

static void walk(Text &text, const std::function<void(Piece &)> &visit) {
  for (Piece &piece : text) {
    walk(piece.parts, visit);
    visit(piece);
  }
}

void forEachPiece(Statement &statement, const std::function<void(Piece &)> &visit) {
  forEachText(statement, [&](Text &text) { walk(text, visit); });
}

std::string writtenText(const Text &text) {
  return join(text, "", [](const Piece &piece) { return piece.text.empty() ? writtenText(piece.parts) : piece.text; });
}

/// With macros expanded as far as they are known, and the names that the others hide written as calls.
static std::string outsideSites(const Text &text, const std::function<bool(int site)> &skips) {
  return join(text, "", [&](const Piece &piece) {
    if (piece.access >= 0 && skips(piece.access)) return std::string(" 0 ");
    if (!piece.parts.empty()) return outsideSites(piece.parts, skips);
    return piece.text + join(piece.hiddenNames, "", [](const std::string &name) { return " " + name + "() "; });
  });
}

static bool isPlain(const Operation &operation) {
  static const std::set<std::string> instructions{"abs",  "clamp", "fabs", "fabsf", "fma",
                                                  "fmaf", "max",   "min",  "sqrt",  "sqrtf"};
  if (operation.kind == Operation::Kind::Element) return true;
  return operation.kind != Operation::Kind::Call &&
         (operation.kind != Operation::Kind::Library || instructions.contains(operation.name)) &&
         std::ranges::all_of(operation.operands, isPlain);
}

bool isPlainArithmetic(const Statement &statement) {
  const auto isAllPlain = [](const Fragment &fragment) { return std::ranges::all_of(fragment.operations, isPlain); };
  return statement.effects.empty() && !statement.hasOwnLoop && isAllPlain(statement.code) &&
         std::ranges::all_of(statement.inlined, isAllPlain);
}

static bool isSite(const Text &text, int site) {
  return std::ranges::any_of(
      text, [&](const Piece &piece) { return piece.access >= 0 ? piece.access == site : isSite(piece.parts, site); });
}

bool anyInSite(const Fragment &fragment, int site, const std::function<bool(const Operation &)> &test) {
  return anyOperation(fragment.operations, [&](const Operation &each) {
    return each.kind == Operation::Kind::Element && isSite(each.text, site) && anyOperation(each.operands, test);
  });
}

/// An opaque statement may be a jump.
static bool mayJump(const Operation &statement) {
  const bool holdsStatements = statement.kind == Operation::Kind::If || statement.kind == Operation::Kind::Block;
  return statement.kind == Operation::Kind::Opaque || statement.kind == Operation::Kind::Loop ||
         (holdsStatements && std::ranges::any_of(statement.operands, mayJump));
}

static bool evaluates(const Operation &operation, int site);

static bool evaluates(const std::vector<Operation> &statements, int site) {
  const auto first = std::ranges::find_if(statements, [&](const Operation &each) { return evaluates(each, site); });
  return first != statements.end() && std::none_of(statements.begin(), first, mayJump);
}

static bool evaluates(const Operation &operation, int site) {
  using Kind = Operation::Kind;
  if (operation.kind == Kind::Element) return isSite(operation.text, site);
  if (operation.kind == Kind::Block) return evaluates(operation.operands, site);
  if (operation.kind == Kind::Opaque || operation.kind == Kind::Call || operation.kind == Kind::Loop) return false;
  const bool mayStop = operation.kind == Kind::If || operation.kind == Kind::Select || operation.op == Operator::And ||
                       operation.op == Operator::Or;
  return std::any_of(operation.operands.begin(), mayStop ? operation.operands.begin() + 1 : operation.operands.end(),
                     [&](const Operation &operand) { return evaluates(operand, site); });
}

bool alwaysEvaluates(const Fragment &fragment, int site) {
  if (evaluates(fragment.operations, site)) return true;
  // A binding has only its text, in which any of these may start a condition.
  return std::ranges::any_of(fragment.bindings, [&](const Binding &binding) {
    return writtenText(binding.declaration).find_first_of("?&|") == std::string::npos &&
           isSite(binding.declaration, site);
  });
}

std::set<std::string> namesUsed(const Fragment &fragment, const std::function<bool(int site)> &skips) {
  std::set<std::string> names = identifiersIn(outsideSites(fragment.text, skips));
  for (auto binding = fragment.bindings.rbegin(); binding != fragment.bindings.rend(); ++binding)
    if (names.contains(binding->name)) names.merge(identifiersIn(outsideSites(binding->declaration, skips)));
  return names;
}

bool storeAlike(const Access &a, const Access &b) {
  return a.isWrite && b.isWrite && a.variable == b.variable && a.cells.is_equal(b.cells);
}

/// A piece around a replaced one loses its own text, and so prints as its parts.
static bool replaceIn(Text &text, int site, const std::string &name) {
  bool changed = false;
  for (Piece &piece : text) {
    if (piece.access == site)
      piece = {.text = name, .quoted = quoted(NoQuotation, name)};
    else if (replaceIn(piece.parts, site, name))
      piece.text.clear();
    else
      continue;
    changed = true;
  }
  return changed;
}

void replaceSite(Statement &statement, int site, const std::string &name) {
  forEachText(statement, [&](Text &text) { replaceIn(text, site, name); });
}

static void renumber(Statement &statement, const std::vector<int> &numbers) {
  forEachPiece(statement, [&](Piece &piece) {
    if (piece.access >= 0) piece.access = numbers[piece.access];
    if (piece.operandOf >= 0) piece.operandOf = numbers[piece.operandOf];
  });
  for (Access &access : statement.accesses)
    for (int *site : {&access.site, &access.sharedSite})
      if (*site >= 0) *site = numbers[*site];
}

void eraseAccesses(Statement &statement, const std::function<bool(const Access &)> &doomed) {
  std::vector<int> numbers;
  int next = 0;
  numbers.reserve(statement.accesses.size());
  for (const Access &access : statement.accesses) numbers.push_back(doomed(access) ? -1 : next++);
  renumber(statement, numbers);
  std::vector<Access> kept;
  for (int index = 0; index < count(numbers); index++)
    if (numbers[index] >= 0) kept.push_back(statement.accesses[index]);
  statement.accesses = kept;
}

void renumberAccesses(Statement &statement, int first) {
  renumber(statement, interval(first, first + count(statement.accesses)));
}

} // namespace loopweave
