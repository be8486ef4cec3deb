#include "analysis/frontend/walk/drafting/PragmaReader.h"

#include "analysis/frontend/walk/values/PlaceText.h"
#include "analysis/model/Strings.h"

#include <clang/AST/StmtOpenMP.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace loopweave::walk {

PragmaReader::PragmaReader(Evaluator &evaluator, Outline &outline, Scope &scope, LoopFinder &finder)
    : memory(evaluator.memory), fixpoint(evaluator.fixpoint), point(evaluator.point), stack(evaluator.stack),
      assumptions(evaluator.assumptions), recorder(evaluator.recorder), environment(evaluator.environment),
      operators(evaluator.operators), evaluator(evaluator), outline(outline), scope(scope), finder(finder) {}

void PragmaReader::addPragmas(const Stmt *statement, int loop, int first) {
  const auto lines = memory.syntax.pragmas.find(statement);
  if (lines == memory.syntax.pragmas.end()) return;
  for (const PragmaSyntax &line : lines->second) {
    Pragma pragma = {line.directives, loop, count(scope.loops), first, count(outline.drafts)};
    pragma.blockLast = line.looksOutward ? CallersBlock : OpenBlock;
    for (Directive &directive : pragma.directives) readOperands(line, directive);
    outline.pragmas.push_back(std::move(pragma));
  }
}

void PragmaReader::readOperands(const PragmaSyntax &line, Directive &directive) {
  for (Argument &argument : directive.arguments) {
    const auto operand = line.operands.find(argument.text);
    const auto isThatLoop = [&](const LoopDraft &draft) { return draft.loop.name == argument.text; };
    const bool isSize = (directive.name == "split" || directive.name == "tile") && operand != line.operands.end() &&
                        std::ranges::none_of(outline.loops, isThatLoop);
    if (directive.name == "assume")
      assume(operand->second);
    else if (directive.name == "specialize")
      specialize(directive, operand->second);
    else if (isSize)
      argument.parameter = parameterFor(directive, operand->second);
    else if (stack.inCall() && argument.isName && directive.name != "stage")
      argument.text = inCallersTerms(argument.text);
  }
}

void PragmaReader::specialize(const Directive &directive, const Expr *condition) {
  // The version is picked by the very set that simplifies it, so that set need not be exactly the condition.
  const auto collecting = assumptions.startCollecting();
  Truth truth;
  const Trace trace = evaluator.run([&] { truth = operators.test(condition); });
  if (!truth.exact || trace.changesMemory() || involvesDimensions(truth.yes))
    return recorder.refuse(condition, "the condition of " + directive.spelling() + " may change while the region runs");
  const auto isSame = [&](const Specialization &other) { return other.parameters.is_equal(truth.yes.params()); };
  if (std::ranges::none_of(outline.specializations, isSame))
    outline.specializations.push_back({directive, truth.yes.params()});
}

/// The name of a parameter with the value of a size, which the guard tests to be one.
std::string PragmaReader::parameterFor(const Directive &directive, const Expr *size) {
  Symbols &symbols = memory.symbols;
  Value value;
  const Trace trace = evaluator.run([&] { value = evaluator.expressions.read(size); });
  if (!value.isInteger() || !symbols.isInvariant(value.number) || trace.changesMemory()) {
    recorder.refuse(size, "the size '" + memory.source.spell(size) + "' in " + directive.spelling() +
                              " may change while the region runs");
    return "";
  }
  const std::optional<int> atom = value.number.asAtom();
  const Polynomial named = atom && symbols[*atom].kind == Atom::Kind::Parameter
                               ? value.number
                               : symbols.wideParameter(symbols.spell(symbols.linearized(value.number)));
  assumptions.commit({{named, point.domain, islValue(1), {}}}, point.domain);
  return symbols[*named.asAtom()].parameter.name;
}

/// The region knows an array by the caller's name for it, and not by that of the callee's parameter.
std::string PragmaReader::inCallersTerms(const std::string &name) {
  const StringRef head = StringRef(name).take_while([](char c) { return c != '.' && c != '-'; });
  for (const ParmVarDecl *parameter : stack.top().function->parameters()) {
    const std::optional<int> object = parameter->getName() == head ? environment.objectOf(*parameter) : std::nullopt;
    if (const Value value = object ? environment.valueOf(*object) : Value(); value.places.size() == 1)
      return namesOf(memory, value.places[0]).front() + name.substr(head.size());
  }
  return name;
}

/// Refuses the loops inside one statement of the model if the user wants something done with them.
void PragmaReader::checkHiddenLoops(const Stmt *root, const Obstacle &why) {
  // The evaluator refuses it by name.
  if (isa<OMPExecutableDirective>(root) && !asLoopDirective(root)) return;
  const auto isNamed = [&](const std::string &name) {
    for (const Directive *directive : memory.syntax.directives())
      for (const Argument &argument : directive->arguments)
        if (argument.isName && !argument.value && directive->name != "harmless" && directive->name != "approximate" &&
            (argument.text == name || argument.text.ends_with("." + name)))
          return true;
    return false;
  };
  const auto sharesOutLoop = [](const Stmt *node) { return asLoopDirective(node) && !isa<OMPSimdDirective>(node); };
  const auto isRoot = [&](const Stmt *top) { return top == root || unwrap(top) == root; };
  const bool isStage = scope.loops.empty() &&
                       (memory.syntax.pragmas.contains(nullptr) || llvm::none_of(memory.syntax.statements, isRoot));
  // The refusal sends `auto` inside.
  const bool hidesNests = why && isStage && memory.syntax.leavesAllToAuto() && !stack.inCall() && finder.hasLoops(root);
  forEachNode(root, [&](const Stmt *node) {
    const VarDecl *counter = isForLoop(node) || (why && node == root) ? counterOf(node) : nullptr;
    const FunctionDecl *callee = node == root ? finder.stageBehind(node) : nullptr;
    const std::string name = counter ? nameOfLoop(*counter) : callee ? callee->getNameAsString() : "";
    const bool wanted = (memory.syntax.pragmas.contains(node) && !evaluator.calls.resultOf(node)) ||
                        (!name.empty() && isNamed(name)) ||
                        (why && isStage && node == root && (callee || isForLoop(node))) || sharesOutLoop(node) ||
                        (why && callee && findThroughCalls(node, sharesOutLoop));
    if (wanted && !fixpoint.speculates)
      fixpoint.widenings.emplace_back([](FixpointState &all) { all.speculates = true; });
    else if (wanted && !fixpoint.splitsTables)
      fixpoint.widenings.emplace_back([](FixpointState &all) { all.splitsTables = true; });
    if (!(wanted || hidesNests) || recorder.refusal()) return true;
    const std::string what = callee                    ? "the loops of '" + name + "'"
                             : counter                 ? "the loop over '" + name + "'"
                             : isa<CompoundStmt>(node) ? "this block"
                             : isa<IfStmt>(node)       ? "the loops in this 'if'"
                                                       : "this loop";
    const Diagnostic reason = why.value_or(
        because(memory, root, "it is inside this statement, which is not a 'for' loop, a block or an 'if'"));
    Diagnostic refusal = {reason.location, "cannot schedule " + what + ": " + reason.message, reason.notes};
    if (memory.source.locate(node).line != reason.location.line)
      refusal.notes.push_back({memory.source.locate(node), callee ? "called here" : "it starts here"});
    recorder.refuse(refusal);
    return true;
  });
}

void PragmaReader::assume(const Expr *condition) {
  const llvm::SaveAndRestore untested(memory.constancy.assumedValues, {});
  const auto collecting = assumptions.startCollecting();
  Truth truth;
  const Trace trace = evaluator.run([&] { truth = operators.test(condition); });
  if (truth.exact && !trace.changesMemory()) {
    assumptions.commit(assumptions.collected(), point.domain);
    const isl::set failing = involvesDimensions(truth.no) ? truth.no.intersect(point.domain) : truth.no;
    assumptions.exclude(failing.params());
    return;
  }
  const auto isInside = [&](const VarDecl *variable) {
    const auto object = environment.objectOf(*variable);
    return !object || memory[*object].kind != Object::Kind::Outer || environment.isTracked(*object);
  };
  if (trace.changesMemory() || std::ranges::any_of(variablesIn(condition), isInside))
    recorder.refuse(condition,
                    "assume(" + memory.source.spell(condition) + ") cannot be tested before the region starts");
  assumptions.require("(" + memory.source.spell(condition) + ")");
}

} // namespace loopweave::walk
