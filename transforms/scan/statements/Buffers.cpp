#include "transforms/scan/statements/Buffers.h"

#include "analysis/model/Limits.h"
#include "transforms/ir/Visit.h"
#include "transforms/lower/Shape.h"
#include <ranges>

namespace loopweave::scan {
namespace {

using namespace ir;

bool isOne(const Expr &size) { return size.literal() == 1; }

bool fitsStack(const Buffer &buffer, const Context &at) {
  const bool single = buffer.pointsOf < 0 && buffer.isScalar();
  // A kernel allocates nothing, and what outlives one is mapped through a pointer.
  if (kernelOf(at.plan, buffer) >= 0) return true;
  if (std::ranges::any_of(at.plan.loops, &Loop::onDevice)) return single;
  return single || constantBytes(at.region, at.plan, buffer).value_or(INT64_MAX) <= limits::StackBytes;
}

const char *suffixOf(const Buffer &buffer) {
  if (buffer.kind != Buffer::Kind::Private) return buffer.kind == Buffer::Kind::Cache ? "_cache" : "_part";
  if (std::ranges::any_of(buffer.axes, &BufferAxis::ring)) return "_ring";
  return buffer.isScalar() && buffer.pointsOf < 0 ? "_local" : "_tile";
}

/// `y_plus_2` for `(y + 2) % 3 * pitch`.
std::string inWords(const Expr &position) {
  if (position->operands.empty()) return position->text.substr(0, position->text.find_last_not_of('_') + 1);
  const std::string first = inWords(position[0]);
  if (position->operands.size() != 2) return first;
  const bool isShifted = (position.is(Operator::Add) || position.is(Operator::Subtract)) && position[1].literal();
  if (isShifted)
    return first + (position.is(Operator::Add) ? "_plus_" : "_minus_") + std::to_string(*position[1].literal());
  return first.empty() ? inWords(position[1]) : first;
}

/// A position in a ring, or a row's place, is worked out before the innermost loop.
Expr asRow(const View &view, const Expr &position) {
  const auto isCostly = [](const Expr &node) {
    return node.is(Expr::Kind::Select) || node.is(Operator::Remainder) || node.is(Operator::BitAnd) ||
           node.is(Operator::Divide);
  };
  const auto isUsers = [](const Expr &node) { return node.is(Expr::Kind::Splice); };
  if (!anyNode(position, isCostly) || anyNode(position, isUsers)) return position;
  return worthHoisting(view.stem + "_row_" + inWords(position), position);
}

/// The one axis of a private buffer that vector loops walk along, or -1.
int laneAxisOf(int index, const Plan &plan) {
  const Buffer &buffer = plan.buffers[index];
  if (buffer.kind != Buffer::Kind::Private || buffer.pointsOf >= 0 || buffer.axes.size() < 2 ||
      std::ranges::any_of(plan.loops, &Loop::onDevice))
    return -1;
  std::set<int> walked;
  for (const Leaf &leaf : plan.leaves)
    for (const Route &route : leaf.routes) {
      if (route.buffer != index || !route.cells) continue;
      const isl::map cells = keepIn(*route.cells, rankIn(leaf.counters), rankOut(leaf.counters));
      for (const int loop : leaf.loops | std::views::drop(plan.scopeDepth(buffer)))
        for (int axis = 0; plan.loops[loop].vector && axis < count(buffer.axes); axis++)
          if (movesWith(keepOut(cells, axis, 1), plan.positionOf(leaf, loop) + plan.loops[loop].width - 1))
            walked.insert(axis);
    }
  return walked.size() == 1 ? *walked.begin() : -1;
}

/// The axes in the order of memory.
std::vector<int> axesOf(const View &view) {
  std::vector<int> axes = interval(0, count(view.sizes));
  if (view.laneAxis >= 0) std::rotate(axes.begin() + view.laneAxis, axes.begin() + view.laneAxis + 1, axes.end());
  return axes;
}

/// The declarations of the buffers that start at one place.
class BufferDeclarations {
public:
  explicit BufferDeclarations(const Context &at) : at(at), names(at.globals.taken) {}

  View add(int index) {
    const Buffer &buffer = at.plan.buffers[index];
    const std::string &stem = at.region.variables[buffer.variable].name;
    View view{name(names.claim(stem + suffixOf(buffer))),
              buffer.kind == Buffer::Kind::Private ? stem : stem + suffixOf(buffer)};
    const isl::set used = whenUsed(index, at);
    if (buffer.pointsOf >= 0) view.sizes.emplace_back(at.plan.loops[buffer.pointsOf].cutPoints);
    for (const BufferAxis &axis : buffer.axes) {
      const Expr size = at.translator.value(axis.size, at.globals.known.intersect(used));
      const bool namesRows = &axis != &buffer.axes.back() && size.is(Expr::Kind::Select);
      view.sizes.push_back(namesRows ? names.define(view.stem + "_rows", size, definitions) : size);
    }
    if (isIn(&DevicePlan::registers, index)) view.sizes[0] = at.teamParts;
    view.pitches.resize(view.sizes.size());
    if (fitsStack(buffer, at))
      onStack(index, view);
    else
      onHeap(index, used, view);
    return view;
  }

  Code around(Code code, const std::map<int, View> &views) const {
    for (const auto &[index, total] : deviceSizes) code = withDeviceMemory(index, views.at(index), total, code);
    return (heap.empty() || code.empty() ? code : codeOf(Allocate{heap, code})).after(definitions);
  }

private:
  bool isIn(std::set<int> DevicePlan::*group, int index) const {
    return at.globals.device && (at.device().plan.*group).contains(index);
  }

  /// The extents of its declaration. The axes of a shared buffer after the first become one, if that is padded.
  std::vector<Expr> extentsOf(int index, View &view) const {
    view.nestedAxes = count(view.sizes);
    view.laneAxis = laneAxisOf(index, at.plan);
    std::vector<Expr> extents;
    for (const int axis : axesOf(view)) extents.push_back(view.sizes[axis]);
    if (isIn(&DevicePlan::shared, index) && at.device().plan.rowPadding.contains(index)) {
      view.nestedAxes = 1;
      Expr row = 1;
      for (int axis = count(view.sizes) - 1; axis > 0; axis--)
        view.pitches[axis] = std::exchange(row, row * view.sizes[axis]);
      extents = {view.sizes[0], row + at.device().plan.rowPadding.at(index)};
    }
    std::erase_if(extents, isOne);
    return extents;
  }

  void onStack(int index, View &view) {
    const Buffer &buffer = at.plan.buffers[index];
    const Variable &variable = at.region.variables[buffer.variable];
    Definition object = defineVariable(view.array->text, namedType(typeOf(buffer, at)));
    object.extents = extentsOf(index, view);
    const bool isArray = !object.extents.empty();
    object.isAligned = isArray && constantBytes(at.region, at.plan, buffer) >= CacheLine / 2;
    // Compilers cannot always see that it is set before it is read.
    object.isZeroed = (variable.isInteger || variable.isFloating) &&
                      (!isArray || (at.teamParts && !isIn(&DevicePlan::registers, index)));
    if (!isIn(&DevicePlan::shared, index)) return definitions.push_back(object);
    if (at.isOpenMP() || !isArray) {
      object.then = invoke("LOOPWEAVE_SHARED", {view.array});
      return definitions.push_back(object);
    }
    object.name = names.claim(view.stem + "_memory");
    Definition pointer =
        defineVariable(view.array->text, namedType("__typeof__(" + object.name + " + 0)"), name(object.name));
    pointer.then = invoke("LOOPWEAVE_SHARED_ARRAY", {view.array, pointer.value});
    definitions.insert(definitions.end(), {object, pointer});
  }

  /// Sets the pitches, and returns the number of elements.
  Expr layOut(const Variable &variable, bool mayPad, View &view) {
    Expr total = 1;
    for (int axis = count(view.sizes) - 1; axis >= 0; axis--) {
      const Expr &size = view.sizes[axis];
      view.pitches[axis] = isOne(size) ? total : names.define(view.stem + "_pitch", total, definitions);
      // Rows start on cache lines, and never a multiple of the cache's size apart.
      const std::int64_t line = CacheLine / variable.bytes;
      const bool isRow = mayPad && isOne(total) && !size.literal() && CacheLine % variable.bytes == 0 &&
                         std::any_of(view.sizes.begin(), view.sizes.begin() + axis,
                                     [](const Expr &outer) { return outer.literal() && !isOne(outer); });
      view.padsRows |= isRow;
      total = (isRow ? binary(size + (2 * line - 1), Operator::BitAnd, -line) : size) * view.pitches[axis];
    }
    return total;
  }

  void onHeap(int index, const isl::set &used, View &view) {
    const Buffer &buffer = at.plan.buffers[index];
    const Variable &variable = at.region.variables[buffer.variable];
    if (!variable.isPlain && variable.localDepth < 0)
      throw Refusal(variable.location,
                    "this schedule needs many copies of '" + variable.name + "', whose type is no plain data");
    // A fused innermost loop runs on from one row into the next.
    const bool isWalkedFlat = buffer.axes.size() > 2 && std::ranges::any_of(at.plan.leaves, [&](const Leaf &leaf) {
                                return !leaf.loops.empty() && at.plan.loops[leaf.loops.back()].width > 1 &&
                                       std::ranges::count(leaf.routes, index, &Route::buffer) > 0;
                              });
    Expr total = layOut(variable, !isWalkedFlat, view);
    // A team allocates before its loop, which may have no iteration.
    if (const Expr test = at.translator.test(used, at.justThreaded ? at.globals.known : at.known))
      total = choose(test, total, 0);
    heap.push_back({view.array->text, names.claim(view.stem + "_memory"), typeOf(buffer, at), total});
    if (!isIn(&DevicePlan::buffers, index)) return;
    view.deviceSize = name(names.claim(view.stem + "_size"));
    deviceSizes[index] = total;
  }

  Code withDeviceMemory(int index, const View &view, const Expr &size, const Code &code) const {
    if (!freeNames(code).contains(view.array->text)) return code;
    at.device().remarks.push_back(at.region.variables[at.plan.buffers[index].variable].name +
                                  ": its buffer is on the device only");
    const Section section{view.array, view.deviceSize};
    return declare(defineConstant(view.deviceSize->text, wideType(), size).maybeUnused()) +
           codeOf(Transfer{Transfer::Kind::Allocate, section}) + code.scoped() +
           codeOf(Transfer{Transfer::Kind::Release, section});
  }

  const Context &at;
  NameScope names;
  std::vector<Definition> definitions;
  std::vector<HeapBuffer> heap;
  std::map<int, Expr> deviceSizes; ///< Of the buffers that kernels share.
};

} // namespace

std::string typeOf(const Buffer &buffer, const Context &at) {
  const Variable &variable = at.region.variables[buffer.variable];
  const bool wraps = buffer.reduction == Reduction::Add || buffer.reduction == Reduction::Multiply;
  if (!wraps || !variable.isInteger || !variable.combiner.empty()) return variable.type;
  // A narrow type is promoted to `int`, in which a partial result could overflow. A device updates the element itself.
  if (variable.bytes < 4) return at.plan.loops[buffer.scope].onDevice() ? variable.type : "unsigned";
  return variable.unsignedType.empty() ? variable.type : variable.unsignedType;
}

std::vector<int> heapBuffersOf(int loop, const Context &at) {
  const Plan &plan = at.plan;
  std::vector<int> found;
  for (int index = 0; index < count(plan.buffers); index++) {
    const Buffer &buffer = plan.buffers[index];
    if (buffer.kind == Buffer::Kind::Accumulator || at.views.contains(index) || fitsStack(buffer, at)) continue;
    int home = -1; // Parallel loops directly inside each other share one team.
    for (int level = 0; level < plan.scopeDepth(buffer); level++) {
      const std::vector<int> &path = plan.leaves[plan.leavesOf(buffer.scope).first].loops;
      if (plan.loops[path[level]].parallel && !plan.joinsTeam(path[level])) home = path[level];
    }
    if (home == loop) found.push_back(index);
  }
  return found;
}

isl::set whenUsed(int buffer, const Context &at) {
  isl::set used = isl::set::empty(at.globals.known.space());
  for (const Leaf &leaf : at.plan.leaves)
    for (int index = 0; index < count(leaf.routes); index++) {
      const Route &route = leaf.routes[index];
      const Access &access = at.plan.statementOf(at.region, leaf).accesses[index];
      if (route.buffer != buffer && !contains(route.accumulators, buffer)) continue;
      isl::set points = route.cells ? route.cells->domain() : leaf.counters.domain().intersect(access.cells.domain());
      if (route.outside && !access.isWrite) points = points.subtract(*route.outside);
      if (!points.params().is_subset(used)) used = used.unite(points.params());
    }
  return used.coalesce();
}

Code withBuffers(const std::vector<int> &buffers, const Context &at, const Inside &inside) {
  if (buffers.empty()) return inside(at);
  BufferDeclarations declarations(at);
  Context within = at;
  for (const int index : buffers) within.views[index] = declarations.add(index);
  return declarations.around(inside(within), within.views);
}

Expr subscripted(const View &view, const std::vector<Expr> &indices) {
  Expr array = view.array, offset = 0;
  for (const int axis : axesOf(view)) {
    if (isOne(view.sizes[axis])) continue;
    if (axis < view.nestedAxes)
      array = subscript(array, asRow(view, indices[axis]));
    else
      offset = offset + asRow(view, indices[axis] * view.pitches[axis]);
  }
  return view.nestedAxes == count(view.sizes) ? array : subscript(array, offset);
}

} // namespace loopweave::scan
