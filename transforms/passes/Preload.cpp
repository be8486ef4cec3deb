#include "transforms/passes/Preload.h"

#include "transforms/ir/NameScope.h"
#include "transforms/ir/Visit.h"

namespace loopweave::passes {

using namespace ir;

static Code lowered(const ThreadShare &share, const PassInput &input) {
  const std::int64_t parts = share.part->high + 1;
  NameScope names(input.taken, share.body);
  std::vector<Definition> arrays;
  Code loads, work = share.body, store;
  for (const EarlyLoad &load : share.early) {
    const Variable &variable = input.region.variables[load.variable];
    Definition &array =
        arrays.emplace_back(defineVariable(names.claim(variable.name + "_ahead"), namedType(variable.type)));
    array.extents = {parts};
    array.isZeroed = true;
    const Expr value = subscript(name(array.name), share.part);
    loads += assign(value, load.element).when(load.runs);
    if (load.isUpdate) store = assign(load.element, value).when(load.runs);
    work = replaceSite(std::move(work), load.site, [&](const Expr &) -> const Expr & { return value; });
  }
  const Expr test = share.allExist ? Expr() : share.exists;
  const Code common = (loads.empty() ? Code() : share.loop(loads, test, parts)) +
                      share.loop(store.empty() ? work : work.scoped() + store, test, parts);
  const bool dependsOnCompiler = !loads.empty() && input.options.offload == Options::Offload::OpenMP;
  const Expr isCommon = both(dependsOnCompiler ? name("LOOPWEAVE_LOADS_AHEAD") : Expr(), share.allExist);
  return common.after(arrays).when(isCommon, share.loop(share.body, share.exists, 1));
}

Code preload(Code code, const PassInput &input) {
  return mapKind<ThreadShare>(std::move(code), [&](const ThreadShare &share) { return lowered(share, input); });
}

} // namespace loopweave::passes
