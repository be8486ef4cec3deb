// Decides which side runs each statement outside the device loops, and which arrays cross in which direction.
#include "analysis/model/Limits.h"
#include "transforms/lower/Device.h"
#include "transforms/lower/Shape.h"
#include "transforms/prepare/Pieces.h"

namespace loopweave {
namespace {

class DataPlanner {
public:
  DataPlanner(const Dataflow &flow, const Schedule &schedule, const Plan &plan, const Options &options,
              DevicePlan begun)
      : flow(flow), region(flow.region), schedule(schedule), plan(plan), options(options), device(std::move(begun)) {}

  DevicePlan run(Separations &separations) {
    for (const auto &[variable, leastBytes, directive] : schedule.streams)
      refuseOffload(directive, "is for the host's cache, and this region is offloaded");
    for (const Leaf &leaf : plan.leaves)
      if (kernelOf(plan, leaf) < 0 && staysOnHost(leaf)) device.hostStatements.insert(leaf.statement);
    for (const Leaf &leaf : plan.leaves)
      if (!onHost(leaf)) addDeviceLeaf(leaf);
    for (auto &[variable, array] : device.arrays) {
      chooseCopies(variable, array);
      if (region.variables[variable].hasRows()) separations.displace(variable);
    }
    for (const Leaf &leaf : plan.leaves)
      if (onHost(leaf)) addHostLeaf(leaf, separations);
    // A scalar travels as a copy, which no store through an array would reach.
    for (int variable = 0; variable < count(region.variables); variable++)
      if (region.variables[variable].axes.empty()) separations.displace(variable);
    checkBuffers();
    boundTransfers(region, device, separations);
    device.takesTurns = std::ranges::any_of(device.arrays, [&](const auto &each) {
      return !region.variables[each.first].resident && !region.variables[each.first].isLocal;
    });
    if (device.takesTurns && hasTeamOutside(region))
      refuseOffload(device.directive, "would have each thread of the team around these loops copy the same arrays",
                    {{device.directive.location, "let one thread run the loops, with no 'omp for'"}});
    return device;
  }

private:
  bool onHost(const Leaf &leaf) const {
    return kernelOf(plan, leaf) < 0 && device.hostStatements.contains(leaf.statement);
  }

  const Directive &directiveFor(const Leaf &leaf) const {
    const int kernel = kernelOf(plan, leaf);
    return kernel >= 0 && offloaderOf(plan.loops[kernel]).location.line > 0 ? offloaderOf(plan.loops[kernel])
                                                                            : device.directive;
  }

  /// A statement follows its arrays to the device if it can. Scalars live on the host.
  bool staysOnHost(const Leaf &leaf) const {
    const Statement &statement = plan.statementOf(region, leaf);
    if (!statement.hostOnly.empty() || !statement.effects.empty()) return true;
    if (std::ranges::any_of(leaf.loops, [&](int each) { return plan.loops[each].parallel.has_value(); })) return true;
    // As with `std::copy` between vectors, nothing in its text can be turned to the device's memory.
    if (std::ranges::any_of(statement.accesses, [&](const Access &access) {
          const Variable &variable = region.variables[access.variable];
          return access.site < 0 && access.sharedSite < 0 && !variable.axes.empty() &&
                 variable.address != variable.base;
        }))
      return true;
    return std::ranges::none_of(statement.accesses,
                                [&](const Access &access) {
                                  return !region.variables[access.variable].axes.empty() &&
                                         isOffloaded(access.variable);
                                }) &&
           std::ranges::none_of(leaf.routes, [&](const Route &route) {
             return route.buffer >= 0 && isArray(plan.buffers[route.buffer]) &&
                    isOffloaded(plan.buffers[route.buffer].variable);
           });
  }

  static bool isArray(const Buffer &buffer) { return buffer.pointsOf >= 0 || !buffer.isScalar(); }

  bool isOffloaded(int variable) const {
    return region.variables[variable].resident || std::ranges::any_of(plan.leaves, [&](const Leaf &leaf) {
             return kernelOf(plan, leaf) >= 0 && touches(plan.statementOf(region, leaf), variable);
           });
  }

  void addDeviceLeaf(const Leaf &leaf) {
    const Statement &statement = plan.statementOf(region, leaf);
    const Directive &directive = directiveFor(leaf);
    for (const std::vector<Effect> *list : {&statement.hostOnly, &statement.effects})
      for (const Effect &effect : *list)
        refuseOffload(directive, "cannot offload " + effect.description,
                      {{effect.location, "only the host can run this"}});
    for (const int index : leaf.loops)
      if (const Loop &loop = plan.loops[index];
          loop.vector && !loop.vector->name.starts_with("omp") && options.offload == Options::Offload::OpenACC)
        refuseOffload(*loop.vector, "has no spelling inside an OpenACC kernel",
                      {{loop.vector->location, "use gpu_threads, or --offload=openmp"}});
    for (int index = 0; index < count(statement.accesses); index++) {
      const Access &access = statement.accesses[index];
      const Route &route = leaf.routes[index];
      const Variable &variable = region.variables[access.variable];
      const auto refuse = [&](const std::string &reason, const std::string &note) {
        refuseOffload(directive, reason, {{access.location, note}});
      };
      if (route.buffer >= 0 && isArray(plan.buffers[route.buffer]) && kernelOf(plan, plan.buffers[route.buffer]) < 0)
        device.buffers.insert(route.buffer);
      checkArrayReduction(leaf, access, route);
      if (!reachesVariable(route)) continue;
      if (variable.hasRows() && variable.resident)
        refuse("cannot find the rows of " + variable.name + " on the device, because they lie apart",
               "keep the rows in one block of memory, or leave the copying to gpu");
      if (!variable.isPlain)
        refuse("cannot copy " + variable.name + " to the device, because its type is no plain data", "used here");
      if (variable.axes.empty()) continue;
      if (variable.address.empty())
        refuse("cannot take the address of " + variable.name + " before the region", "used here");
      DeviceArray &array =
          device.arrays.try_emplace(access.variable, DeviceArray{cellsOf(access.variable)}).first->second;
      array.written |= access.isWrite;
    }
  }

  void checkArrayReduction(const Leaf &leaf, const Access &access, const Route &route) const {
    if (!reducesIntoArray(plan, route)) return;
    const int loop = plan.buffers[route.accumulators[0]].scope;
    const std::string what = "reduces into the array " + region.variables[access.variable].name;
    const auto refuse = [&](const std::string &reason) {
      refuseOffload(directiveFor(leaf), what + reason,
                    {{access.location, "offload a loop whose iterations update different elements"}});
    };
    if (access.reduction == Reduction::LogicalAnd || access.reduction == Reduction::LogicalOr ||
        (options.offload == Options::Offload::OpenACC && isExtreme(access.reduction)))
      refuse(" by an operation that the dialect has no atomic form of");
    if (updatedType(region, access).bytes > 8) refuse(", whose elements are too wide for a device's atomic updates");
    for (const Leaf &other : plan.leaves)
      for (int index = 0; contains(other.loops, loop) && index < count(other.routes); index++)
        if (plan.statementOf(region, other).accesses[index].variable == access.variable &&
            other.routes[index].accumulators.empty())
          refuse(", which the kernel also uses otherwise");
  }

  isl::set cellsOf(int index) const {
    const Variable &variable = region.variables[index];
    const int axes = count(variable.axes);
    isl::set all = isl::set::empty(universe(axes).space());
    for (const Statement &statement : region.statements)
      for (const Access &access : statement.accesses) {
        if (access.variable != index) continue;
        isl::set cells = keepDims(access.cells.range(), 0, axes);
        for (int axis = 0; axis < axes && !access.certain; axis++) {
          const std::optional<isl::pw_aff> &size = axis == 0 ? variable.knownSize : variable.axes[axis].extent;
          const isl::pw_aff value = dimension(axes, axis);
          if (size && (axes == 1 || variable.layout == Variable::Layout::Nested))
            cells = cells.intersect(nonNegative(value)).intersect(value.lt_set(extend(*size, axes)));
        }
        all = all.unite(cells);
      }
    return all.coalesce();
  }

  /// Whether the region surely writes every element from the first that it touches to the last.
  bool fillsSpan(int index, const isl::set &cells) const {
    const Variable &variable = region.variables[index];
    const auto endsEarly = [](const Statement &statement) { return !statement.ending().empty(); };
    if (variable.fieldRank > 0 || variable.axes.back().stride != "1" || !isBounded(cells) ||
        std::ranges::any_of(region.statements, endsEarly))
      return false;
    const int axes = count(variable.axes);
    const isl::set used = cells.params().intersect(region.facts).intersect(region.assumptions);
    // Of packed rows, only the cells come back.
    isl::set box = (variable.hasRows() ? cells : universe(axes)).intersect_params(used);
    for (int axis = 0; axis < axes && !variable.hasRows(); axis++) {
      const isl::pw_aff low = leastOf(cells, axis).value(), high = greatestOf(cells, axis).value(),
                        value = dimension(axes, axis);
      const std::optional<isl::pw_aff> &extent = variable.axes[axis].extent;
      if (axis > 0 && (!extent || !high.sub(low).add(constant(0, 1)).lt_set(*extent).params().is_disjoint(used)))
        return false;
      box = box.intersect(value.ge_set(extend(low, axes))).intersect(value.le_set(extend(high, axes)));
    }
    for (const Statement &statement : region.statements)
      for (const Access &access : statement.accesses)
        if (access.variable == index && access.isWrite) box = box.subtract(access.crossing.range());
    return box.is_empty();
  }

  void chooseCopies(int variable, DeviceArray &array) const {
    if (region.variables[variable].resident) return;
    array.copiedOut = array.written && !flow.isTemporary(variable);
    for (int statement = 0; statement < count(region.statements); statement++)
      for (int index = 0; index < count(region.statements[statement].accesses); index++) {
        const Access &access = region.statements[statement].accesses[index];
        if (access.variable != variable) continue;
        array.copiedIn |= flow.webOf(statement, variable) < 0 || !flow.liveIn(statement, index).is_empty();
      }
    array.copiedIn = array.copiedIn || (array.copiedOut && !fillsSpan(variable, array.cells));
  }

  /// The arrays are brought up to date around it, whole, so the device must hold all of them.
  void addHostLeaf(const Leaf &leaf, Separations &separations) {
    const Statement &statement = plan.statementOf(region, leaf);
    for (auto &[variable, array] : device.arrays)
      if (!region.variables[variable].resident && (interruptsOffload(statement) || touches(statement, variable)))
        array.copiedIn = true;
    for (int index = 0; index < count(statement.accesses); index++) {
      const Access &access = statement.accesses[index];
      separations.displace(access.variable);
      if (device.buffers.contains(leaf.routes[index].buffer) || region.variables[access.variable].resident)
        refuseOffload(device.directive, "keeps " + region.variables[access.variable].name + " on the device only",
                      {{access.location, "this runs on the host"}});
    }
  }

  void checkBuffers() const {
    std::map<int, std::int64_t> shared; // By kernel.
    for (int index = 0; index < count(plan.buffers); index++) {
      const Buffer &buffer = plan.buffers[index];
      const int kernel = kernelOf(plan, buffer);
      if (kernel < 0 || buffer.kind == Buffer::Kind::Accumulator || device.registers.contains(index)) continue;
      const Leaf &leaf = plan.leaves[plan.leavesOf(buffer.scope).first];
      const bool ownedByThread = belongsToThread(plan, buffer);
      const Variable &variable = region.variables[buffer.variable];
      const std::string what = (ownedByThread ? "each thread's copy of " : "the block-shared tile of ") + variable.name;
      const std::vector<Note> notes{
          {variable.location,
           "it lives for one iteration of '" + plan.loops[buffer.scope].name + "'; smaller tiles need less"}};
      const std::optional<std::int64_t> bytes = constantBytes(region, plan, buffer);
      if (!bytes) refuseOffload(directiveFor(leaf), "needs a constant size for " + what, notes);
      const std::int64_t total = ownedByThread ? *bytes : shared[kernel] += *bytes,
                         limit = ownedByThread ? limits::StackBytes : limits::SharedBytes;
      if (total > limit)
        refuseOffload(directiveFor(leaf),
                      "finds " + what + " too large: " + std::to_string(total) + " bytes of " +
                          (ownedByThread ? "private" : "shared") + " memory, over the limit of " +
                          std::to_string(limit),
                      notes);
    }
  }

  const Dataflow &flow;
  const Region &region;
  const Schedule &schedule;
  const Plan &plan;
  const Options &options;
  DevicePlan device;
};

} // namespace

bool interruptsOffload(const Statement &statement) {
  const auto isBrief = [](const Effect &effect) { return effect.isQuiet || !effect.ending.empty(); };
  return !std::ranges::all_of(statement.effects, isBrief) || !std::ranges::all_of(statement.hostOnly, isBrief) ||
         (statement.hasOwnLoop && !isPlainArithmetic(statement));
}

std::optional<DevicePlan> planDevice(const Dataflow &flow, const Schedule &schedule, Plan &plan, const Options &options,
                                     Separations &separations) {
  if (schedule.offloads.empty()) return std::nullopt;
  shapeKernels(flow.region, plan);
  DevicePlan device{schedule.offloads[0].directive, {}, {}, {}};
  // OpenACC has no way to keep a value in a vector lane from one loop to the next.
  if (options.offload == Options::Offload::OpenMP) keepInRegisters(flow.region, plan, device);
  device.shared = sharedBuffers(flow.region, plan, device);
  padSharedRows(flow.region, plan, device);
  return DataPlanner(flow, schedule, plan, options, device).run(separations);
}

} // namespace loopweave
