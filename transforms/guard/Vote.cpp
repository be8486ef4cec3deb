#include "transforms/guard/Vote.h"

#include "analysis/model/Names.h"
#include "analysis/model/Schedule.h"
#include "transforms/ir/Stmt.h"
#include "transforms/scan/context/Translator.h"

namespace loopweave::guard {

using namespace ir;

static Code barrier() { return synchronized(Synchronize::Kind::Barrier); }

static std::set<std::string> parametersOf(const isl::set &set) {
  const isl::set lean = call(isl_set_drop_unused_params, set);
  std::set<std::string> names;
  for (int position = 0; position < call(isl_set_dim, lean.get(), isl_dim_param); position++)
    names.insert(isl_set_get_dim_name(lean.get(), isl_dim_param, position));
  return names;
}

Vote::Vote(const Region &region) : wide(region.target.wideType) {
  isl::set reached = anyParameters().complement();
  for (const Statement &statement : region.statements) {
    if (isSharedByTeam(region, statement)) sizes.merge(parametersOf(statement.domain));
    hasInnerBarrier |= commonDepth(statement.loops, region.statements[0].loops) == 0 ||
                       !region.loops[statement.loops[0]].isSharedByTeam();
  }
  for (const SourceLoop &loop : region.loops) {
    if (!loop.isSharedByTeam()) continue;
    const InheritedOpenMP &clauses = loop.openmp.value();
    reached = reached.unite(clauses.reached.value());
    // OpenMP asks that they are the same on all threads.
    if (anyParameters().is_subset(clauses.reached.value()))
      for (const std::string &name : parametersOf(clauses.iterations.value())) sizes.erase(name);
  }
  meets = scan::Translator(region).test(reached.coalesce(), region.facts);
}

// The barrier at the end also stands for that of a loop which is skipped because it is empty.
Code Vote::choose(const Expr &test, const Code &loops, const Code &otherwise, std::set<std::string> &taken) const {
  if (!test && sizes.empty()) return loops.scoped() + barrier();
  const Expr own = name(claimName(taken, "own_vote")), vote = name(claimName(taken, "vote"));
  std::vector<Expr> values{Expr(1)};
  Expr objects = test ? negated(parenthesized(test)) : test;
  for (const std::string &size : sizes) {
    objects = either(objects, binary(subscript(vote, count(values)), Operator::NotEqual, name(size)));
    values.push_back(name(size));
  }
  Definition ballot = defineVariable(own->text, wideType(), Expr({Expr::Kind::List, values}));
  ballot.extents = {count(values)};
  return declare(ballot) + declare(defineVariable(vote->text, namedType(wide + " *"), own)) +
         codeOf(Synchronize{Synchronize::Kind::Single, Code().braced(), vote}) +
         synchronized(Synchronize::Kind::AtomicWrite, assign(pointee(vote), 0)).when(objects) + barrier() +
         loops.when(pointee(vote), otherwise) + barrier();
}

Code Vote::enter(const Code &code, const Code &original) const {
  return (hasInnerBarrier ? barrier() + code.scoped() : code).when(meets, original);
}

} // namespace loopweave::guard
