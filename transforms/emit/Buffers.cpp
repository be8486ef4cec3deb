// Declares buffers and subscripts them. Small constant ones go on the stack; the others are allocated once a thread.
#include "transforms/emit/Printer.h"

#include "analysis/model/Limits.h"
#include "analysis/model/Names.h"
#include "transforms/lower/Shape.h"

namespace loopweave {

static bool fitsStack(const Region &region, const Plan &plan, const Buffer &buffer) {
  const bool single = buffer.pointsOf < 0 && buffer.isScalar();
  // A kernel allocates nothing, and what outlives one is mapped through a pointer.
  if (kernelOf(plan, buffer) >= 0) return true;
  if (std::ranges::any_of(plan.loops, &Loop::onDevice)) return single;
  return single || constantBytes(region, plan, buffer).value_or(INT64_MAX) <= limits::StackBytes;
}

static std::string derivedName(const View &view, const std::string &suffix) { return view.stem + "_" + suffix; }

std::string Printer::typeOf(const Buffer &buffer) const {
  const Variable &variable = region.variables[buffer.variable];
  const bool wraps = buffer.reduction == Reduction::Add || buffer.reduction == Reduction::Multiply;
  if (!wraps || !variable.isInteger || !variable.combiner.empty()) return variable.type;
  // A narrow type is promoted to `int`, in which a partial result could overflow. A device updates the element itself.
  if (variable.bytes < 4) return plan.loops[buffer.scope].onDevice() ? variable.type : "unsigned";
  return variable.unsignedType.empty() ? variable.type : variable.unsignedType;
}

std::vector<int> Printer::heapBuffersOf(int loop, const PrintContext &place) const {
  std::vector<int> found;
  for (int index = 0; index < count(plan.buffers); index++) {
    const Buffer &buffer = plan.buffers[index];
    if (buffer.kind == Buffer::Kind::Accumulator || place.views.contains(index) || fitsStack(region, plan, buffer))
      continue;
    int home = -1; // Parallel loops directly inside each other share one team.
    for (int level = 0; level < plan.scopeDepth(buffer); level++) {
      const std::vector<int> &path = plan.leaves[plan.leavesOf(buffer.scope).first].loops;
      if (plan.loops[path[level]].parallel && !plan.joinsTeam(path[level])) home = path[level];
    }
    if (home == loop) found.push_back(index);
  }
  return found;
}

isl::set Printer::whenUsed(int buffer) const {
  isl::set used = isl::set::empty(wholeRegion.space());
  for (const Leaf &leaf : plan.leaves)
    for (int index = 0; index < count(leaf.routes); index++) {
      const Route &route = leaf.routes[index];
      const Access &access = plan.statementOf(region, leaf).accesses[index];
      if (route.buffer != buffer && !contains(route.accumulators, buffer)) continue;
      isl::set points = route.cells ? route.cells->domain() : leaf.counters.domain().intersect(access.cells.domain());
      if (route.outside && !access.isWrite) points = points.subtract(*route.outside);
      if (!points.params().is_subset(used)) used = used.unite(points.params());
    }
  return used.coalesce();
}

Code Printer::withBuffers(const std::vector<int> &buffers, const PrintContext &place,
                          const std::function<Code(const PrintContext &)> &inside) {
  if (buffers.empty()) return inside(place);
  Names names(*this);
  PrintContext within = place;
  std::vector<Definition> definitions, heap;
  std::vector<std::pair<std::string, std::string>> allocations;
  std::map<int, Expr> totals;
  for (const int index : buffers) {
    const Buffer &buffer = plan.buffers[index];
    const Variable &variable = region.variables[buffer.variable];
    const std::string type = typeOf(buffer);
    const char *suffix = buffer.kind == Buffer::Kind::Cache                    ? "_cache"
                         : buffer.kind == Buffer::Kind::Accumulator            ? "_part"
                         : std::ranges::any_of(buffer.axes, &BufferAxis::ring) ? "_ring"
                         : buffer.isScalar() && buffer.pointsOf < 0            ? "_local"
                                                                               : "_tile";
    View view{names.claim(variable.name + suffix), {}, {}, fitsStack(region, plan, buffer)};
    view.stem = buffer.kind == Buffer::Kind::Private ? variable.name : variable.name + suffix;
    const isl::set used = whenUsed(index);
    if (buffer.pointsOf >= 0) view.sizes.push_back(Expressions::number(plan.loops[buffer.pointsOf].cutPoints));
    for (const BufferAxis &axis : buffer.axes)
      view.sizes.push_back(expressions.value(axis.size, wholeRegion.intersect(used)));
    if (device && device->plan.registers.contains(index)) view.sizes[0] = {place.teamParts};

    if (view.onStack) {
      const bool shared = device && device->plan.shared.contains(index);
      const bool indirect = shared && options.offload == Options::Offload::OpenACC &&
                            std::ranges::any_of(view.sizes, [](const Expr &size) { return size.literal != 1; });
      const std::string object = indirect ? names.claim(derivedName(view, "memory")) : view.name;
      std::string declaration = type + " " + object;
      std::vector<Expr> extents = view.sizes;
      if (shared && device->plan.rowPadding.contains(index)) {
        view.hasFlatRows = true;
        view.pitches.resize(view.sizes.size());
        Expr row = Expressions::number(1);
        for (int axis = count(view.sizes) - 1; axis > 0; axis--)
          view.pitches[axis] = std::exchange(row, expressions.multiply(row, view.sizes[axis]));
        extents = {view.sizes[0], expressions.add(row, Expressions::number(device->plan.rowPadding.at(index)))};
      }
      for (const Expr &size : extents)
        if (size.literal != 1) declaration += "[" + size.text + "]";
      const bool isArray = declaration.ends_with(']');
      if (isArray && constantBytes(region, plan, buffer) >= CacheLine / 2)
        declaration += " __attribute__((__aligned__(64)))";
      // Compilers cannot always see that it is set before it is read.
      if (!isArray && (variable.isInteger || variable.isFloating)) declaration += region.target.isCxx ? "{}" : " = {0}";
      if (isArray && !place.teamParts.empty() && !device->plan.registers.contains(index) &&
          (variable.isInteger || variable.isFloating))
        declaration += region.target.isCxx ? " = {}" : " = {0}";
      if (indirect)
        declaration += ";\n__typeof__(" + object + " + 0) " + view.name + " = " + object + "; LOOPWEAVE_SHARED_ARRAY(" +
                       view.name + ", " + object + ")";
      else if (shared)
        declaration += "; LOOPWEAVE_SHARED(" + object + ")";
      definitions.push_back({view.name, declaration + ";"});
    } else {
      if (!variable.isPlain && variable.localDepth < 0)
        throw Refusal(variable.location,
                      "this schedule needs many copies of '" + variable.name + "', whose type is no plain data");
      Expr total = Expressions::number(1);
      view.pitches.resize(view.sizes.size());
      for (int axis = count(view.sizes) - 1; axis >= 0; axis--) {
        view.pitches[axis] =
            view.sizes[axis].literal == 1 ? total : names.define(derivedName(view, "pitch"), total, definitions);
        // Rows start on cache lines, and never a multiple of the cache's size apart.
        const std::int64_t line = CacheLine / variable.bytes;
        const bool isRow = total.literal == 1 && !view.sizes[axis].literal && CacheLine % variable.bytes == 0 &&
                           std::any_of(view.sizes.begin(), view.sizes.begin() + axis,
                                       [](const Expr &size) { return size.literal && size.literal != 1; });
        const Expr size = isRow ? Expr{"(" + expressions.add(view.sizes[axis], Expressions::number(2 * line - 1)).text +
                                           ") & -" + std::to_string(line),
                                       Expr::Mask}
                                : view.sizes[axis];
        total = expressions.multiply(size, view.pitches[axis]);
      }
      // A team allocates before its loop, which may have no iteration.
      const std::string test = expressions.test(used, place.justThreaded ? wholeRegion : place.known);
      if (!test.empty()) total = Expressions::choose({test, Expr::Or}, total, Expressions::number(0));
      const std::string memory = names.claim(derivedName(view, "memory"));
      const std::string &size = region.target.sizeType;
      // A narrower type could wrap around to a request that succeeds.
      const std::string tooLarge = size == addressType(region.target)
                                       ? ""
                                       : total.at(Expr::Shift) + " > (" + expressions.wideType +
                                             ")((__PTRDIFF_MAX__ - 64) / sizeof(" + type + ")) ? (char *)0 : ";
      heap.push_back({memory, "char *const " + memory + " = " + tooLarge + "(char *)__builtin_malloc(sizeof(" + type +
                                  ") * (" + size + ")" + total.at(Expr::Unary) + " + 64);\nif (!" + memory +
                                  ") __builtin_abort();"});
      heap.push_back({view.name, type + " *const __restrict " + view.name + " = (" + type + " *)(void *)(" + memory +
                                     " + (-(" + size + ")" + memory + " & 63));"});
      allocations.emplace_back(view.name, memory);
      totals[index] = total;
      if (device && device->plan.buffers.contains(index)) view.deviceSize = names.claim(derivedName(view, "size"));
      within.beforeLoop = nullptr; // Its pitches are not known there.
    }
    within.views[index] = view;
  }
  Code code = inside(within);
  for (const auto &[index, total] : totals) code = deviceBuffer(index, within.views.at(index), total, code);
  for (const auto &[name, memory] : allocations)
    if (code.uses(name)) code = code.scoped().add("__builtin_free(" + memory + ");");
  return code.after(heap).after(definitions);
}

std::string Printer::subscripted(const View &view, const std::vector<Expr> &indices, const PrintContext &place) {
  // A position in a ring, or a row's place, is worked out before the innermost loop.
  const auto hoisted = [&](const Expr &value) {
    const bool costly = value.text.find_first_of("%?&/") != std::string::npos;
    return costly ? beforeLoop(derivedName(view, "row"), value, place) : value;
  };
  std::string text = view.name;
  Expr offset = Expressions::number(0);
  for (int axis = 0; axis < count(view.sizes); axis++) {
    if (view.sizes[axis].literal == 1) continue;
    const bool exact = !indices[axis].userText;
    if (view.onStack && (axis == 0 || !view.hasFlatRows))
      text += "[" + (exact ? hoisted(indices[axis]) : indices[axis]).text + "]";
    else
      offset = expressions.add(offset, exact ? hoisted(expressions.multiply(indices[axis], view.pitches[axis]))
                                             : expressions.multiply(indices[axis], view.pitches[axis]));
  }
  return view.onStack && !view.hasFlatRows ? text : text + "[" + offset.text + "]";
}

std::string Printer::bufferElement(const ActiveLeaf &live, int access, int index, const PrintContext &place,
                                   const Fragment *fragment) {
  const Buffer &buffer = plan.buffers[index];
  const View &view = place.views.at(index);
  if (std::ranges::all_of(view.sizes, [](const Expr &size) { return size.literal == 1; })) return view.name;
  const Leaf &leaf = *live.leaf;
  const Access &self = statementOf(live).accesses[access];
  const int dims = rankIn(leaf.counters), all = rank(live.points), axes = count(buffer.axes);
  const isl::map real = slice(all, 0, dims).apply_range(self.cells);
  const isl::map cells = buffer.kind == Buffer::Kind::Accumulator ? real : leaf.routes[access].cells.value();
  const isl::map scope = slice(all, dims, plan.counterCount(leaf, plan.scopeDepth(buffer)));

  std::vector<Expr> indices;
  if (buffer.pointsOf >= 0) {
    const Loop &cut = plan.loops[buffer.pointsOf];
    if (place.flat && place.flat->group == cut.group &&
        place.walks.at(cut.group).start.text == place.tileStarts.at(buffer.pointsOf).text) {
      indices.push_back(place.flat->offset);
    } else if (place.tileStarts.contains(buffer.pointsOf)) {
      std::vector<Expr> point;
      for (const auto &value :
           valuesAt(live, slice(all, dims + plan.positionOf(leaf, buffer.pointsOf), cut.width), place))
        point.push_back(expressions.value(value.value(), place.known));
      const bool flat = place.flat && place.flat->group == cut.group;
      indices.push_back(expressions.subtract(flat ? place.flat->index : flatIndex(place.walks.at(cut.group), point),
                                             place.tileStarts.at(buffer.pointsOf)));
    } else {
      indices.push_back(Expressions::number(0));
    }
  }
  for (int axis = 0; axis < axes; axis++) {
    const Expr &size = view.sizes[count(indices)];
    if (size.literal == 1) {
      indices.push_back(Expressions::number(0));
      continue;
    }
    const isl::map coordinate = keepOut(cells, axis, 1),
                   back = scope.apply_range(call(isl_map_from_pw_aff, buffer.axes[axis].origin.neg()));
    Expr position;
    if (const std::optional<isl::pw_aff> exact = valuesAt(live, addOutputs(coordinate, back), place)[0]) {
      position = expressions.value(*exact, place.known);
    } else { // The data picks this coordinate, so the user's text has to work it out.
      const int source = buffer.sourceAxes.empty() ? axis - (axes - count(self.subscripts)) : buffer.sourceAxes[axis];
      if (source < 0 || source >= count(self.subscripts) || self.subscripts[source].empty())
        throw Refusal(self.location,
                      "cannot tell where " + self.spelling + " lies in the buffer that this schedule needs");
      bool changed = false;
      const Expr written{"(" + expressions.wideType + ")(" +
                             text(self.subscripts[source], live, fragment, place, hiddenNames, changed) + ")",
                         Expr::Unary};
      position = expressions.add(written, expressions.value(valuesAt(live, back, place)[0].value(), place.known));
      position.userText = true;
    }
    indices.push_back(buffer.axes[axis].ring ? Expressions::remainder(position, size) : position);
    indices.back().userText = position.userText;
  }
  if (view.onStack && std::ranges::any_of(indices, [](const Expr &each) { return !each.literal; }))
    indexedOnStack.insert(index);
  return subscripted(view, indices, place);
}

std::vector<int> Printer::paddedStores(const ActiveLeaf &live) const {
  std::vector<int> stores = interval(0, count(live.leaf->routes));
  std::erase_if(stores, [&](int access) {
    const int buffer = live.leaf->routes[access].buffer;
    return buffer < 0 || !plan.buffers[buffer].padded || !statementOf(live).accesses[access].isWrite;
  });
  return stores;
}

Code Printer::restOfRows(const ActiveLeaves &active, const PrintContext &place, const Head &head) {
  Code copies;
  for (const ActiveLeaf &live : active)
    for (const int access : paddedStores(live)) {
      if (!head.range || !place.views.contains(live.leaf->routes[access].buffer) ||
          !place.known.is_subset(live.points.params()))
        continue;
      const std::string element = storedElement(live, access, place, nullptr);
      const Range &range = *head.range;
      copies.append(Code(element + " = (&" + element + ")[-1];")
                        .under("for (" + range.type + " " + range.counter + " = " + range.to.text + "; " +
                               range.counter + " < " +
                               place.views.at(live.leaf->routes[access].buffer).sizes.back().text + "; " +
                               range.counter + "++)"));
    }
  return copies;
}

} // namespace loopweave
