#include "analysis/frontend/site/Extent.h"

#include "analysis/frontend/ast/Traversal.h"
#include "analysis/frontend/syntax/Footprint.h"
#include "analysis/model/Vocabulary.h"

#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>

using namespace clang;

namespace loopweave::sites {
namespace {

const Stmt *skipLabels(const Stmt *statement) {
  while (isa<LabelStmt, SwitchCase>(statement)) statement = childrenOf(statement).back();
  return statement;
}

/// Climbs to the outermost statement that cannot be parted from the annotated loop.
const Stmt *withItsDirectives(const Tree &tree, const Stmt *annotated) {
  const SourceManager &sources = tree.context.getSourceManager();
  const Stmt *whole = annotated;
  const bool isBlock = !isForLoop(skipPragmas(annotated));
  unsigned loops = isBlock ? 0 : 1; // From the ancestor down to the annotated statement.
  const Stmt *below = annotated;
  for (const Stmt *ancestor : tree.ancestors(annotated)) {
    if (isLoop(ancestor)) ++loops;
    const auto *directive = dyn_cast<OMPLoopBasedDirective>(ancestor);
    const bool bindsLoop = directive && loops + unsigned(isBlock) <= directive->getLoopsNumber();
    const bool writtenBelow =
        isa<OMPExecutableDirective>(ancestor) &&
        sources.getExpansionLoc(annotated->getBeginLoc()) < sources.getExpansionLoc(ancestor->getBeginLoc());
    if (bindsLoop || writtenBelow || (isa<AttributedStmt>(ancestor) && below == whole)) whole = ancestor;
    below = ancestor;
  }
  return whole;
}

/// What the pragmas of one statement ask of the statements around it.
struct Wishes {
  std::vector<std::string> stages;  ///< A name that may be a stage, or a stage and one of its loops.
  std::vector<std::string> hosts;   ///< The stages of `compute_at(s.l)`.
  std::vector<std::string> inlined; ///< Empty for the statement itself.
  bool pulls = false;

  bool wantsNeighbours() const { return !hosts.empty() || !inlined.empty() || pulls; }
};

/// One statement of a block, with the pragmas on and in it.
struct Sibling {
  const Stmt *statement = nullptr;
  Footprint footprint;
  std::vector<const Directive *> directives;

  Sibling(const Annotations &annotations, const Tree &tree, const Stmt *labelled) : statement(skipLabels(labelled)) {
    footprint.add(statement);
    for (const Stmt *node : tree.within(statement)) llvm::append_range(directives, annotations.directivesOn(node));
  }

  bool says(StringRef name, StringRef argument) const {
    return llvm::any_of(directives, [&](const Directive *directive) {
      return directive->name == name && !directive->arguments.empty() && directive->arguments[0].text == argument;
    });
  }

  bool answersTo(StringRef name) const {
    return !isa<DeclStmt>(statement) && (says("stage", name) || footprint.answersTo(name));
  }

  /// Whether it joins a region without being named. A call that prints or reads a file does not.
  bool joinsUnasked() const {
    return footprint.hasLoop && !isa<DeclStmt, ReturnStmt>(statement) && !(isa<Expr>(statement) && footprint.opaque);
  }

  bool hasLoopCalled(StringRef name) const {
    const auto isCalled = [&](const NamedDecl *declared) { return declared && declared->getNameAsString() == name; };
    return llvm::any_of(footprint.counters, isCalled) || llvm::any_of(footprint.declared, isCalled);
  }
};

StringRef stageOfLoop(StringRef name) { return name.contains('.') ? name.rsplit('.').first : ""; }

Wishes wishesOf(const std::vector<const Directive *> &directives, const Sibling &own) {
  Wishes wishes;
  for (const Directive *directive : directives) {
    const std::string &name = directive->name;
    if (onlyDeclares(name) || name == "stream") continue;
    if (directive->arguments.empty() && name == "compute_at") wishes.pulls = true;
    if (directive->arguments.empty() && name == "inline") wishes.inlined.emplace_back();
    for (const Argument &argument : ArrayRef(directive->arguments).drop_front(name == "cache" ? 1 : 0)) {
      if (!argument.isName) continue;
      const std::string stage = stageOfLoop(argument.text).str();
      if (name == "inline") wishes.inlined.push_back(argument.text);
      if (name == "inline" || (name == "fuse" && !own.hasLoopCalled(argument.text)))
        wishes.stages.push_back(argument.text);
      else if (!stage.empty())
        (name == "compute_at" ? wishes.hosts : wishes.stages).push_back(stage);
      if (name == "compute_at" && (stage.empty() ? argument.text != "root" : own.answersTo(stage))) wishes.pulls = true;
    }
  }
  return wishes;
}

/// The statements of one block around the one that holds the pragmas.
class Block {
public:
  Block(const Annotations &annotations, const Tree &tree, const CompoundStmt &block, const Stmt *inner) {
    for (const Stmt *statement : block.body()) {
      if (tree.holds(statement, inner)) home = siblings.size();
      siblings.emplace_back(annotations, tree, statement);
    }
    first = last = home;
  }

  /// Takes in what is wished for and found here, and strikes it from the wishes.
  void grant(Wishes &wishes, const Sibling &own) {
    std::erase_if(wishes.stages, [&](const std::string &name) { return takeStage(name, own); });
    // A stage that updates an array in place has the name of its host.
    std::erase_if(wishes.hosts, [&](const std::string &name) { return takeNamed(name) || own.answersTo(name); });
    std::erase_if(wishes.inlined, [&](const std::string &name) { return takeReaders(name, own); });
    wishes.pulls = wishes.pulls && !takeFeeders(own);
  }

  bool widened() const { return first != last; }
  const Stmt *front() const { return siblings[first].statement; }
  const Stmt *back() const { return siblings[last].statement; }

private:
  std::vector<Sibling> siblings;
  std::size_t home = 0, first = 0, last = 0;

  void take(std::size_t index) {
    first = std::min(first, index);
    last = std::max(last, index);
  }

  bool takeNamed(StringRef name) {
    bool found = false;
    for (std::size_t index = 0; index < siblings.size(); ++index) {
      if (index == home || !siblings[index].answersTo(name)) continue;
      take(index);
      found = true;
    }
    return found;
  }

  bool takeStage(StringRef name, const Sibling &own) {
    if (own.answersTo(name) || takeNamed(name)) return true;
    const StringRef stage = stageOfLoop(name);
    return !stage.empty() && (own.answersTo(stage) || takeNamed(stage));
  }

  bool takeReaders(StringRef name, const Sibling &own) {
    bool found = false;
    for (std::size_t writer = 0; writer < siblings.size(); ++writer) {
      const bool isOwn = name.empty() || own.answersTo(name);
      if (isOwn ? writer != home : !siblings[writer].answersTo(name)) continue;
      const Footprint &written = (isOwn ? own : siblings[writer]).footprint;
      for (std::size_t reader = writer + 1; reader < siblings.size(); ++reader) {
        if (!siblings[reader].joinsUnasked() || !written.feeds(siblings[reader].footprint)) continue;
        take(reader);
        found = true;
      }
    }
    return found;
  }

  bool takeFeeders(const Sibling &own) {
    std::vector<const Footprint *> readers = {&own.footprint};
    for (std::size_t index = home; index-- > 0;) {
      const Sibling &earlier = siblings[index];
      if (!earlier.joinsUnasked() || earlier.says("compute_at", "root")) continue;
      if (llvm::none_of(readers, [&](const Footprint *reader) { return earlier.footprint.feeds(*reader); })) continue;
      take(index);
      readers.push_back(&earlier.footprint);
    }
    return readers.size() > 1;
  }
};

/// Whether the node is a statement of its parent, rather than a part of an expression or of a loop's head.
bool standsAlone(const Tree &tree, const Stmt *node) {
  return !isa<Expr>(node) || isa_and_nonnull<CompoundStmt, SwitchCase, LabelStmt>(tree.parent(node));
}

} // namespace

SourceSpan requireSpan(const ASTContext &context, const Stmt *statement) {
  if (const std::optional<SourceSpan> span = statementSpan(context, statement)) return *span;
  throw Refusal(locate(context.getSourceManager(), statement->getBeginLoc()),
                "the end of this statement is in another file or comes from a macro, so its text cannot be rewritten; "
                "put braces around the loop's body");
}

Statements statementsOf(const Stmt *body) {
  const auto *braces = dyn_cast<CompoundStmt>(skipPragmas(body));
  return braces ? Statements(braces->body_begin(), braces->body_end()) : Statements{body};
}

std::vector<Statements> bodiesOf(const ASTContext &context, const Stmt *statement) {
  statement = skipPragmas(statement);
  if (isa<CompoundStmt>(statement)) return {statementsOf(statement)};
  if (isa<LabelStmt, SwitchCase>(statement)) return {statementsOf(childrenOf(statement).back())};
  if (const auto *cases = dyn_cast<SwitchStmt>(statement)) {
    std::vector<Statements> arms;
    for (const Stmt *next : statementsOf(cases->getBody())) {
      if (arms.empty() || isa<SwitchCase>(next)) arms.emplace_back();
      arms.back().push_back(skipLabels(next));
    }
    return arms;
  }
  if (const auto *attempt = dyn_cast<CXXTryStmt>(statement)) {
    std::vector<Statements> blocks = {statementsOf(attempt->getTryBlock())};
    for (unsigned index = 0; index < attempt->getNumHandlers(); index++)
      blocks.push_back(statementsOf(attempt->getHandler(index)->getHandlerBlock()));
    return blocks;
  }
  // Threads that share out their work by hand have no use for more threads.
  if (const auto *team = dyn_cast<OMPParallelDirective>(statement);
      team && findThroughCalls(team, llvm::IsaPred<OMPForDirective, OMPForSimdDirective>))
    return {statementsOf(team->getRawStmt())};
  if (isLoop(statement)) return {statementsOf(partsOfLoop(context, statement).body)};
  std::vector<Statements> bodies;
  if (const auto *choice = dyn_cast<IfStmt>(statement); choice && !choice->isConstexpr() && !choice->isConsteval())
    for (const Stmt *branch : {choice->getThen(), choice->getElse()})
      if (branch) bodies.push_back(statementsOf(branch));
  return bodies;
}

std::vector<const Stmt *> trimmedToLoops(ArrayRef<const Stmt *> statements) {
  const auto holdsLoop = [](const Stmt *statement) {
    return footprintOf(statement).hasLoop && !isa<DeclStmt, ReturnStmt>(statement);
  };
  const auto *first = llvm::find_if(statements, holdsLoop);
  if (first == statements.end()) return {};
  return {first, llvm::find_if(llvm::reverse(statements), holdsLoop).base()};
}

SiteExtent extentOfBody(const Annotations &annotations, const Tree &tree, const Stmt *marker) {
  const Stmt *body = tree.parent(marker);
  const auto all = childrenOf(body);
  std::vector<const Stmt *> statements = trimmedToLoops(all);
  if (statements.empty())
    throw Refusal(locate(tree.context.getSourceManager(), marker->getBeginLoc()), "there is no loop under this pragma");
  const Sibling own(annotations, tree, body);
  Wishes wishes = wishesOf(annotations.directivesOn(marker), own);
  wishes.pulls = false;
  std::erase_if(wishes.hosts, [&](const std::string &name) { return own.answersTo(name); });
  return {{requireSpan(tree.context, skipLabels(statements.front())).begin,
           requireSpan(tree.context, statements.back()).end},
          wishes.wantsNeighbours()};
}

SiteExtent extentOf(const Annotations &annotations, const Tree &tree, const Stmt *statement,
                    const std::vector<const Directive *> &directives) {
  const Stmt *whole = withItsDirectives(tree, statement);
  SourceSpan span = requireSpan(tree.context, whole);
  if (tree.function.isDependentContext()) return {span};

  const Sibling own(annotations, tree, whole);
  Wishes wishes = wishesOf(directives, own);
  if (isa<CompoundStmt>(skipPragmas(statement))) { // It pulls its own stages, and hosts them.
    wishes.pulls = false;
    std::erase_if(wishes.hosts, [&](const std::string &name) { return own.answersTo(name); });
  }
  // A stage under an `if` belongs to the block around the `if`, so the search goes on there for what is still missing.
  for (const Stmt *ancestor : tree.ancestors(whole)) {
    if (wishes.stages.empty() && !wishes.wantsNeighbours()) break;
    if (!isa<CompoundStmt, IfStmt, LabelStmt, SwitchCase>(ancestor)) break;
    const auto *compound = dyn_cast<CompoundStmt>(ancestor);
    if (!compound) continue;
    Block block(annotations, tree, *compound, whole);
    block.grant(wishes, own);
    if (block.widened())
      span = {requireSpan(tree.context, block.front()).begin, requireSpan(tree.context, block.back()).end};
  }
  return {span, wishes.wantsNeighbours()};
}

std::vector<const Stmt *> statementsIn(const Tree &tree, SourceSpan span) {
  std::vector<const Stmt *> statements;
  for (std::size_t index = 0; index < tree.nodes.size();) {
    const Stmt *node = tree.nodes[index];
    const auto written = standsAlone(tree, node) ? statementSpan(tree.context, node) : std::nullopt;
    const bool inside = written && span.contains(*written) && !isa<CapturedStmt>(node);
    if (inside) statements.push_back(node);
    index = inside ? tree.last(node) : index + 1;
  }
  return statements;
}

} // namespace loopweave::sites
