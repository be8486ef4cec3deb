// Walks a region until the walk learns nothing new, and assembles the model.
#include "analysis/frontend/walk/BuildRegion.h"
#include "analysis/frontend/output/BuildChecks.h"
#include "analysis/frontend/walk/algebra/Formula.h"
#include "analysis/frontend/walk/arrays/Variables.h"
#include "analysis/frontend/walk/loops/OpenMP.h"
#include "analysis/frontend/walk/statements/ByValue.h"
#include "analysis/frontend/walk/statements/Operations.h"
#include "analysis/frontend/walk/statements/StatementTraits.h"
#include "analysis/frontend/walk/statements/StoredConstants.h"
#include "analysis/model/Limits.h"
#include "analysis/model/Names.h"
#include "analysis/model/Relations.h"
#include "analysis/model/Strings.h"

#include <clang/AST/ASTLambda.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/ScopeExit.h>

using namespace clang;

namespace loopweave {
namespace walk {
namespace {

/// The identifiers in the text. With `moved`, only those that are left when every site has moved.
void collectNames(const Text &text, std::set<std::string> &names, bool moved = false) {
  for (const Piece &piece : text) {
    if (moved && piece.access >= 0) continue;
    if (!moved || piece.parts.empty()) {
      for (const std::string &name : identifiersIn(piece.text)) names.insert(name);
      names.insert(piece.hiddenNames.begin(), piece.hiddenNames.end());
    }
    collectNames(piece.parts, names, moved);
  }
}

class Assembler {
public:
  Assembler(Walker &walker, Memory &memory, FixpointState &fixpoint)
      : walker(walker), memory(memory), fixpoint(fixpoint), helpers(memory, fixpoint, walker.outline.declaredNames),
        variables(walker, memory, helpers, region) {}

  void addVariables() { variables.addTouched(); }

  Region finish() {
    findStatementTraits(memory, walker.outline.drafts, offloads());
    for (Draft &draft : walker.outline.drafts) addText(draft);
    addLoops();
    region.pragmas = walker.outline.pragmas;
    region.specializations = walker.outline.specializations;
    region.finalValues = walker.outline.finalValues;
    region.cuts = walker.outline.cuts.lines;
    region.conditions = walker.evaluator.assumptions.conditions();
    region.assumptions = walker.evaluator.assumptions.parameters().gist(
        memory.symbols.possible(walker.evaluator.assumptions.parameters().space().universe_set()));
    region.facts = anyParameters();
    for (const Draft &draft : walker.outline.drafts)
      if (draft.throwing && !draft.throwing->is_empty()) include(region.throwing, *draft.throwing);
    if (region.throwing)
      region.throwing = region.throwing->gist(memory.symbols.possible(region.throwing->space().universe_set()));
    region.preamble = memory.preamble;
    variables.addHolders(addParameters());
    // The addresses of those may use further parameters.
    addParameters();
    for (Draft &draft : walker.outline.drafts) region.statements.push_back(std::move(draft.statement));
    keepNamedAllocations();
    addTakenNames();
    addMentions();
    addSurroundings();
    if (memory.context.getLangOpts().getDefaultFPContractMode() == LangOptions::FPM_On && region.usesFloatingPoint)
      hideConstants(memory, walker.outline.drafts, region);
    return std::move(region);
  }

private:
  bool offloads() const { return memory.syntax.offloads(); }

  void addText(Draft &draft) {
    if (memory.syntax.mayVectorize()) callByValue(memory, draft);
    helpers.expand(draft, offloads());
    draft.statement.code.text = textOf(memory.source, draft);
    draft.statement.code.operations = operationsOf(memory.source, draft, memory.context);
    for (const auto &[access, subscripts] : draft.subscripts)
      for (const auto &[expression, formula, frame] : subscripts) {
        Text text = textOfFormula(formula);
        if (expression) {
          Text inner = {{"(" + memory.target.wideType + ")("}};
          append(inner, memory.source.render(expression, draft.marksIn(frame)));
          inner.push_back({")"});
          text.insert(text.begin(), inner.begin(), inner.end());
        }
        draft.statement.accesses[access].subscripts.push_back(text);
      }
  }

  /// The clause says how partial results are combined, and the new loops go by what the statements do.
  void addReduction(const ReductionClause &clause, int variable, SourceLoop &loop) {
    Variable &reduced = region.variables[variable];
    const auto refuse = [&](const Location &at, const std::string &why) {
      throw Refusal(loop.openmp->location, "the reduction of '" + reduced.name + "' cannot be kept: " + why,
                    {{at, "here"}});
    };
    for (const Draft &draft : walker.outline.drafts)
      for (const Access &access : draft.statement.accesses) {
        if (access.variable != variable || !contains(draft.statement.loops, count(region.loops)) ||
            access.cells.is_empty())
          continue;
        if (access.reduction == Reduction::None)
          refuse(access.location, "this use of it is no sum, product, minimum, maximum or bitwise update of a number");
        if (!clause.admits(access.reduction)) refuse(access.location, "the loop updates it by another operation");
      }
    if (!reduced.combiner.empty() && reduced.combiner != clause.declared)
      refuse(reduced.location, "another loop combines it in another way");
    reduced.combiner = clause.declared;
    loop.openmp->reductions.push_back(variable);
  }

  /// What depends on the code around the region and on the functions that it calls.
  void addSurroundings() {
    const SourceManager &files = memory.context.getSourceManager();
    std::set<const FunctionDecl *> followed;
    std::vector<const Stmt *> bodies;
    for (const auto &[frame, callee] : fixpoint.callees)
      if (!files.isInSystemHeader(callee->getLocation()) && followed.insert(callee).second)
        bodies.push_back(callee->getBody());
    const FileID file = files.getFileID(files.getExpansionLoc(memory.syntax.statements.front()->getBeginLoc()));
    region.fusions = memory.syntax.fusions->editsIn(bodies, file);
    region.spellsFusing =
        !region.fusions.empty() || !memory.syntax.fusions->editsIn(memory.syntax.statements, file).empty();
    const output::BuildChecks checks =
        output::buildChecksFor(memory.sema, memory.syntax, followed, memory.elementTypes);
    region.buildChecks.assign(checks.assertions.begin(), checks.assertions.end());
    llvm::append_range(region.conditions, checks.conditions);
    region.compilerTests = join(checks.compilerTests, "");
    region.isInConstexpr = memory.syntax.function->isConstexpr() && !isLambdaCallOperator(memory.syntax.function);
    region.noThreads = obstacleToThreads(memory.source, memory.syntax);
    region.isInOpenMP = standsInOpenMP(memory.syntax);
    region.isOnDevice = runsOnDevice(memory.syntax);
    region.usesFloatingPoint = walker.evaluator.expressions.usesFloatingPoint() && !region.isOnDevice;
  }

  void addLoops() {
    for (LoopDraft &draft : walker.outline.loops) {
      for (const ReductionClause &clause : draft.reductions)
        for (const int variable : variables.at(clause.place)) addReduction(clause, variable, draft.loop);
      for (const int object : draft.lastPrivates)
        llvm::append_range(draft.loop.openmp->lastPrivates, variables.at({object}));
      region.loops.push_back(draft.loop);
    }
    for (const Draft &draft : walker.outline.drafts)
      for (const int loop : draft.statement.loops)
        for (const Access &access : draft.statement.accesses) {
          const Variable &variable = region.variables[access.variable];
          if (!access.isWrite || variable.localDepth > walker.outline.loops[loop].position) continue;
          for (const std::string &name : variable.names)
            if (!contains(region.loops[loop].stageNames, name)) region.loops[loop].stageNames.push_back(name);
        }
  }

  /// Lists the scans that these parameters need, and adds the names that those use.
  void addScans(std::set<std::string> &names) {
    std::set<std::string> read;
    for (const Atom *atom : memory.symbols.parametersAmong(names)) collectNames({{atom->parameter.text}}, read);
    region.scans.clear();
    for (const auto &[scan, place] : memory.indexLists) {
      if (!read.contains(scan.name)) continue;
      // The original might then stop short of the end of the list, or change it.
      for (const Draft &draft : walker.outline.drafts)
        for (const Effect &effect : draft.statement.effects)
          throw Refusal(effect.location, effect.description + " keeps the guard from reading an index list");
      region.scans.push_back(scan);
      collectNames({{scan.first + " " + scan.end + " " + scan.entry}}, names);
      names.erase(scan.counter);
      for (const int variable : variables.at({place.object})) region.variables[variable].isScanned = true;
    }
  }

  /// Lists the parameters that the model uses, and returns the memory that they are read from.
  std::set<int> addParameters() {
    std::set<std::string> names;
    const auto note = [&](const isl::space &space) {
      for (int i = 0; i < call(isl_space_dim, space.get(), isl_dim_param); i++)
        names.insert(isl_space_get_dim_name(space.get(), isl_dim_param, i));
    };
    const auto noteSet = [&](isl::set &set) { note((set = call(isl_set_drop_unused_params, set)).space()); };
    const auto noteMap = [&](isl::map &map) { note((map = call(isl_map_drop_unused_params, map)).space()); };
    const auto noteValue = [&](isl::pw_aff &value) {
      note((value = call(isl_pw_aff_drop_unused_params, value)).space());
    };
    const auto noteText = [&](const std::string &text) { collectNames({{text}}, names); };
    noteSet(region.assumptions);
    if (region.throwing) noteSet(*region.throwing);
    std::ranges::for_each(region.conditions, noteText);
    for (Specialization &each : region.specializations) noteSet(each.parameters);
    for (const Pragma &pragma : region.pragmas)
      for (const Directive &directive : pragma.directives)
        for (const Argument &argument : directive.arguments) noteText(argument.parameter);
    for (SourceLoop &loop : region.loops)
      if (loop.isSharedByTeam()) noteSet(loop.openmp->reached.value()), noteSet(loop.openmp->iterations.value());
    for (FinalValue &value : region.finalValues) {
      noteValue(value.value);
      noteText(value.text);
    }
    for (Variable &variable : region.variables) {
      noteText(variable.base + " " + variable.address);
      if (variable.knownSize) noteValue(*variable.knownSize);
      for (Axis &axis : variable.axes) {
        noteText(axis.stride);
        if (axis.reach) noteText(axis.reach->first + " " + axis.reach->second);
        if (axis.extent) noteValue(*axis.extent);
      }
    }
    for (Draft &draft : walker.outline.drafts) {
      Statement &statement = draft.statement;
      noteSet(statement.domain);
      noteText(statement.ending());
      for (Counter &counter : statement.code.counters) noteValue(counter.value);
      for (const Binding &binding : statement.code.bindings) collectNames(binding.declaration, names);
      for (Access &access : statement.accesses) {
        noteMap(access.cells);
        noteMap(access.crossing);
        for (const Text &subscript : access.subscripts) collectNames(subscript, names);
      }
    }
    addScans(names);
    std::set<int> holders;
    region.parameters.clear();
    for (const Atom *atom : memory.symbols.parametersAmong(names)) {
      region.parameters.push_back(atom->parameter);
      holders.insert(atom->holders.begin(), atom->holders.end());
    }
    return holders;
  }

  /// A temporary that the new code names anywhere but at a site has to exist there.
  void keepNamedAllocations() {
    std::set<std::string> kept;
    const auto close = [](std::set<std::string> &names, const std::vector<Binding> &bindings) {
      for (const Binding &binding : llvm::reverse(bindings))
        if (names.erase(binding.name)) {
          std::set<std::string> used;
          collectNames(binding.declaration, used);
          used.erase(binding.name);
          names.merge(used);
        }
    };
    for (const Statement &statement : region.statements) {
      std::set<std::string> names;
      collectNames(statement.code.text, names, true);
      for (const Access &access : statement.accesses)
        for (const Text &subscript : access.subscripts) collectNames(subscript, names, true);
      close(names, statement.code.bindings);
      kept.merge(names);
    }
    for (const Parameter &parameter : region.parameters) collectNames({{parameter.text}}, kept);
    for (const std::string &condition : region.conditions) collectNames({{condition}}, kept);
    for (const FinalValue &value : region.finalValues) collectNames({{value.text}}, kept);
    for (const TableScan &scan : region.scans) collectNames({{scan.entry}}, kept);
    // The guard may ask for the address of a view.
    for (const Variable &variable : region.variables)
      if (!variable.exclusive) collectNames({{variable.address}}, kept);
    close(kept, region.preamble);
    for (int index = 0; index < count(region.variables); index++) {
      Variable &variable = region.variables[index];
      if (!variable.allocation) continue;
      if (kept.contains(variable.allocation->name) ||
          std::ranges::any_of(variables.ownerOf(index).views,
                              [&](const VarDecl *view) { return kept.contains(view->getNameAsString()); }))
        variable.allocation.reset();
    }
    for (const int object : walker.outline.buffers)
      if (kept.contains(memory[object].names[0]) || !variables.canProvide(object))
        fixpoint.widenings.emplace_back([object](FixpointState &all) { all.keptWhole.insert(object); });
  }

  /// Lists what perhaps only the original loops use: a counter, an index variable, a helper that has been written out.
  void addMentions() {
    const SourceLocation start = memory.syntax.statements.front()->getBeginLoc();
    std::vector<const Stmt *> texts = walker.outline.copiedCode;
    for (int index = 0; index < count(region.variables); index++) {
      if (!region.variables[index].allocation) continue;
      const Object &owner = variables.ownerOf(index);
      if (owner.declaration) texts.push_back(owner.declaration->getInit());
      for (const VarDecl *view : owner.views) texts.push_back(view->getInit());
    }
    const auto add = [&](const ValueDecl &named) {
      if (!named.getIdentifier() ||
          !memory.context.getSourceManager().isBeforeInTranslationUnit(named.getCanonicalDecl()->getLocation(), start))
        return;
      const std::string name = named.getNameAsString();
      if (memory.visibility.visible(name) == &named) {
        // To name one that has no value yet would count as a use of that.
        const bool isUnset = named.getKind() == Decl::Var && !cast<VarDecl>(named).hasInit();
        region.mentions[name] = (isUnset ? "(void)sizeof " : "(void)") + name + ";";
      }
      if (!named.getDeclContext()->isFileContext() || named.isExternallyVisible() ||
          (!memory.target.isCxx && memory.visibility.visible(name)))
        return;
      // Its type picks it from among its overloads.
      const bool isOverloaded =
          memory.target.isCxx && !named.getDeclContext()->lookup(named.getDeclName()).isSingleResult();
      const std::string cast =
          isOverloaded ? "(" + memory.source.spell(memory.context.getPointerType(named.getType())) + ")&" : "";
      const std::string mention = "(void)" + cast + memory.source.qualifiedName(named) + ";";
      std::string &all = region.mentions[isOverloaded ? "" : name];
      if (all.find(mention) == std::string::npos) all += (all.empty() ? "" : " ") + mention;
    };
    for (const Stmt *root : texts)
      for (const VarDecl *variable : variablesIn(root))
        if (!variable->getType().isVolatileQualified() && !isa<VarTemplateSpecializationDecl>(variable)) add(*variable);
    const auto addFunction = [&](const FunctionDecl *callee) {
      if (!callee->getPrimaryTemplate() && !memory.context.getSourceManager().isInSystemHeader(callee->getLocation()))
        add(*callee);
    };
    for (const auto &[frame, callee] : fixpoint.callees) addFunction(callee);
    // One that is not followed may be called only by a statement that never runs.
    for (const Stmt *root : texts)
      forEachNode(root, [&](const Stmt *node) {
        const auto *call = dyn_cast<CallExpr>(node);
        const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
        if (callee && !callee->isExternallyVisible() && !isa<CXXMethodDecl>(callee)) addFunction(callee);
        return true;
      });
  }

  void addTakenNames() {
    std::set<std::string> &names = region.takenNames;
    names = memory.names.all();
    for (const Stmt *code : walker.outline.copiedCode)
      forEachNode(code, [&](const Stmt *node) {
        if (const auto *reference = dyn_cast<DeclRefExpr>(node)) names.insert(reference->getDecl()->getNameAsString());
        if (const auto *member = dyn_cast<MemberExpr>(node)) names.insert(member->getMemberDecl()->getNameAsString());
        return true;
      });
    for (const Statement &statement : region.statements) {
      collectNames(statement.code.text, names);
      for (const Binding &binding : statement.code.bindings) collectNames(binding.declaration, names);
    }
    for (const Parameter &parameter : region.parameters) collectNames({{parameter.name + " " + parameter.text}}, names);
    for (const Variable &variable : region.variables)
      collectNames({{variable.base + " " + variable.address + " " + variable.type + " " + variable.startValue}}, names);
    names.insert(walker.outline.declaredNames.begin(), walker.outline.declaredNames.end());
    for (const auto &macro : memory.sema.getPreprocessor().macros()) names.insert(macro.first->getName().str());
  }

  Walker &walker;
  Memory &memory;
  FixpointState &fixpoint;
  Region region;
  CallInliner helpers;
  Variables variables;
};

/// Applies what the last pass has learned, most basic first. Returns whether there was anything.
bool learn(FixpointState &fixpoint) {
  const auto unknownRecurrences = std::exchange(fixpoint.unknownRecurrences, {}),
             widenings = std::exchange(fixpoint.widenings, {});
  if (std::exchange(fixpoint.foundStore, false)) fixpoint.recurrences.clear();
  if (std::exchange(fixpoint.foundFact, false)) return true;
  for (const auto &lesson : unknownRecurrences.empty() ? widenings : unknownRecurrences) lesson(fixpoint);
  return !unknownRecurrences.empty() || !widenings.empty();
}

/// Forgets all that has been learned of objects and values.
FixpointState restarted(const FixpointState &old) {
  FixpointState fixpoint;
  fixpoint.followsExchanges = old.followsExchanges;
  fixpoint.assumesMore = old.assumesMore;
  fixpoint.scansIndexLists = old.scansIndexLists;
  fixpoint.scouts = old.scouts;
  fixpoint.hooks = old.hooks;
  return fixpoint;
}

Region build(Sema &sema, const RegionSyntax &syntax, const Target &target, FixpointState &fixpoint) {
  std::set<std::string> hidden;
  std::optional<Memory> memory(std::in_place, sema, syntax, target, hidden);
  for (int pass = 0; pass < limits::Passes; pass++) {
    Walker walker(*memory, fixpoint);
    walker.walkRegion();
    const std::size_t known = hidden.size();
    std::set<std::string> declared = walker.outline.declaredNames;
    for (const Draft &draft : walker.outline.drafts) declared.merge(std::set(draft.statement.code.locals));
    std::ranges::set_intersection(declared, memory->namesReliedOn, std::inserter(hidden, hidden.end()));
    if (hidden.size() > known) {
      // Those names need copies, which changes the text of parameters and so all that was learned.
      fixpoint = restarted(fixpoint);
      memory.emplace(sema, syntax, target, hidden);
      continue;
    }
    if (learn(fixpoint)) continue;
    if (walker.evaluator.recorder.refusal()) throw Refusal(*walker.evaluator.recorder.refusal());
    Assembler assembler(walker, *memory, fixpoint);
    assembler.addVariables();
    if (learn(fixpoint)) continue;
    Region region = assembler.finish();
    if (learn(fixpoint)) continue;
    region.target = target;
    region.scouting = fixpoint.scouts            ? Scouting::Always
                      : syntax.leavesAllToAuto() ? Scouting::OncePerLoop
                                                 : Scouting::Never;
    return region;
  }
  throw Refusal(memory->source.locate(syntax.statements.front()),
                "the scalars of this region depend on each other through more than " + std::to_string(limits::Passes) +
                    " steps");
}

Region buildWithOrWithoutSwaps(Sema &sema, const RegionSyntax &syntax, const Target &target, FixpointState &fixpoint) {
  try {
    return build(sema, syntax, target, fixpoint);
  } catch (const Refusal &) {
    if (!fixpoint.sawExchange) throw;
  }
  fixpoint = restarted(fixpoint);
  fixpoint.followsExchanges = true;
  return build(sema, syntax, target, fixpoint);
}

} // namespace
} // namespace walk

Region buildRegion(Sema &sema, const RegionSyntax &syntax, const Target &target, bool *hasUseForTests) {
  walk::FixpointState fixpoint;
  const llvm::scope_exit tell([&] {
    if (hasUseForTests) *hasUseForTests |= !fixpoint.hooks.empty() || fixpoint.sawUseForTest;
  });
  return walk::buildWithOrWithoutSwaps(sema, syntax, target, fixpoint);
}

std::optional<Region> buildRegionAssumingMore(Sema &sema, const RegionSyntax &syntax, const Target &target,
                                              Extra extra) {
  // A device has scouts of its own.
  if (extra != Extra::Tests && syntax.offloads()) return std::nullopt;
  walk::FixpointState fixpoint;
  try {
    walk::buildWithOrWithoutSwaps(sema, syntax, target, fixpoint);
  } catch (const Refusal &) { // NOLINT(bugprone-empty-catch): the walk has shown what could be assumed.
  }
  // A device would still have to compile the hooks.
  if (syntax.offloads()) fixpoint.hooks.clear();
  if (extra == Extra::Scans ? !fixpoint.sawIndexList
                            : extra == Extra::Tests && fixpoint.hooks.empty() && !fixpoint.sawUseForTest)
    return std::nullopt;
  fixpoint = walk::restarted(fixpoint);
  fixpoint.followsExchanges = false;
  fixpoint.assumesMore = true;
  fixpoint.scansIndexLists = extra == Extra::Scans;
  fixpoint.scouts = extra == Extra::Scouts;
  return walk::buildWithOrWithoutSwaps(sema, syntax, target, fixpoint);
}

} // namespace loopweave
