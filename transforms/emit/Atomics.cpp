// The threads of a GPU are too many to have partial results for a whole array each, so they update it atomically. The
// user's update goes to a scalar, which is handed in before the next update and after the statement:
//
//   bins[k] += w;   =>   (*({ commit; bins_at = &bins[k]; bins_part = 0; &bins_part; })) += w;
//                        commit;
#include "transforms/emit/Printer.h"

namespace loopweave {

std::string Printer::commitUpdate(const ActiveLeaf &live, int access) const {
  const auto &[target, value] = pendingUpdates.at(access);
  const Reduction reduction = statementOf(live).accesses[access].reduction;
  const std::string update =
      isExtreme(reduction)
          ? "LOOPWEAVE_PRAGMA(omp atomic compare) if (*" + target + (isMinimum(reduction) ? " > " : " < ") + value +
                ") { *" + target + " = " + value + "; }"
          : (options.offload == Options::Offload::OpenMP ? "LOOPWEAVE_PRAGMA(omp atomic) *"
                                                         : "LOOPWEAVE_ACC_PRAGMA(acc atomic) *") +
                target + " " + operatorOf(reduction) + "= " + value + ";";
  return "if (" + target + ") { " + update + " }";
}

std::string Printer::atomicSite(const ActiveLeaf &live, int access, const std::string &element) const {
  const auto &[target, value] = pendingUpdates.at(access);
  const Access &self = statementOf(live).accesses[access];
  if (!self.isWrite) return value;
  const Buffer &partial = plan.buffers[live.leaf->routes[access].accumulators.back()];
  const std::string type = typeOf(partial);
  return "(*__extension__({ " + commitUpdate(live, access) + " " + target + " = (" + type + " *)&" + element + "; " +
         value + " = " + identityOf(self.reduction, region.variables[self.variable], type) + "; &" + value + "; }))";
}

Code Printer::withAtomicUpdates(const ActiveLeaf &live, const PrintContext &place,
                                const std::function<Code()> &inside) {
  Names names(*this);
  std::vector<Definition> definitions;
  Code commits;
  for (int access = 0; place.kernel && access < count(live.leaf->routes); access++) {
    const Route &route = live.leaf->routes[access];
    if (!reducesIntoArray(plan, route)) continue;
    const Access &self = statementOf(live).accesses[access];
    const Variable &variable = region.variables[self.variable];
    const std::string type = typeOf(plan.buffers[route.accumulators.back()]);
    const auto &[target, value] =
        pendingUpdates[access] = {self.isWrite ? names.claim(variable.name + "_at") : "",
                                  names.claim(variable.name + (self.isWrite ? "_part" : "_none"))};
    definitions.push_back({value, type + " " + value + " = " + identityOf(self.reduction, variable, type) + ";"});
    if (!self.isWrite) continue;
    definitions.push_back({target, type + " *" + target + " = (" + type + " *)0;"});
    commits.add(commitUpdate(live, access));
    indexedOnStack.insert(-1);
  }
  return commits.empty() ? inside() : inside().scoped().append(commits).after(definitions);
}

} // namespace loopweave
