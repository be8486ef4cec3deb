#include "transforms/emit/Team.h"

#include "analysis/model/Names.h"
#include "analysis/model/Schedule.h"

namespace loopweave {

static std::set<std::string> parametersOf(const isl::set &set) {
  const isl::set lean = call(isl_set_drop_unused_params, set);
  std::set<std::string> names;
  for (int position = 0; position < call(isl_set_dim, lean.get(), isl_dim_param); position++)
    names.insert(isl_set_get_dim_name(lean.get(), isl_dim_param, position));
  return names;
}

Team::Team(const Region &region, const Expressions &expressions) : wideType(region.target.wideType) {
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
  meets = expressions.test(reached.coalesce(), region.facts);
}

// The barrier at the end also stands for that of a loop which is skipped because it is empty.
Code Team::vote(const std::string &test, const Code &loops, const Code &otherwise, std::set<std::string> &taken) const {
  if (test.empty() && sizes.empty()) return loops.scoped().addOpenMP("barrier");
  const std::string own = claimName(taken, "own_vote"), vote = claimName(taken, "vote");
  std::vector<std::string> values = {"1"}, objections;
  if (!test.empty()) objections.push_back("!(" + test + ")");
  for (const std::string &size : sizes) {
    objections.push_back(vote + "[" + std::to_string(values.size()) + "] != " + size);
    values.push_back(size);
  }
  return Code()
      .declare(wideType + " " + own + "[" + std::to_string(values.size()) + "] = {" + join(values, ", ") + "};")
      .declare(wideType + " *" + vote + " = " + own + ";")
      .addOpenMP("single copyprivate(" + vote + ")")
      .append(Code().under(""))
      .append(Code().addOpenMP("atomic write").add("*" + vote + " = 0;").when(join(objections, " || ")))
      .addOpenMP("barrier")
      .append(loops.when("*" + vote, otherwise))
      .addOpenMP("barrier");
}

Code Team::enter(const Code &code, const Code &original) const {
  return (hasInnerBarrier ? Code().addOpenMP("barrier").append(code.scoped()) : code).when(meets, original);
}

} // namespace loopweave
