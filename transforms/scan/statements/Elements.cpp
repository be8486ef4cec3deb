#include "transforms/scan/statements/Elements.h"

#include "analysis/model/Names.h"
#include "transforms/scan/statements/Buffers.h"
#include "transforms/scan/statements/UserText.h"

namespace loopweave::scan {

using namespace ir;

static std::vector<std::optional<isl::pw_aff>> coordinatesOf(const ActiveAccess &access, const Context &at) {
  const Access &self = access.in(at);
  const isl::map cells = keepOut(self.cells, 0, count(at.variableOf(self).axes));
  return valuesAt(access.live, access.live.instance().apply_range(cells), at.known);
}

/// A coordinate that the data picks, as the user's text works it out. No expression if there is no such text.
static Expr writtenCoordinate(const ActiveAccess &access, int axis, const Context &at) {
  const std::vector<Text> &subscripts = access.in(at).subscripts;
  if (axis < 0 || axis >= count(subscripts) || subscripts[axis].empty()) return {};
  return cast(wideType(), parenthesized(withSites(subscripts[axis], access.live, access.fragment, at)));
}

std::optional<std::vector<isl::pw_aff>> cellOf(const ActiveAccess &access, const Context &at) {
  std::vector<isl::pw_aff> cell;
  for (const std::optional<isl::pw_aff> &value : coordinatesOf(access, at)) {
    if (!value) return std::nullopt;
    cell.push_back(*value);
  }
  return cell;
}

/// Coordinates for the same place that need no row or column of the flat loop. The last of those that move takes the
/// loop's index, and so may run past its extent.
static std::optional<std::vector<Expr>> flatCoordinates(const std::vector<isl::pw_aff> &cell,
                                                        const std::vector<std::optional<isl::pw_aff>> &extents,
                                                        const Context &at) {
  const std::vector<std::string> &counters = at.flat->counters;
  const PointRun &run = at.runs.at(at.flat->group);
  const auto moves = [&](const isl::pw_aff &value) {
    return std::ranges::any_of(counters, [&](const std::string &each) { return involves(value, each); });
  };
  const int first = static_cast<int>(std::ranges::find_if(cell, moves) - cell.begin()), width = count(counters);
  if (first + width > count(cell)) return std::nullopt;
  std::vector<Expr> coordinates;
  for (int axis = 0; axis < count(cell); axis++) {
    const int part = axis - first;
    isl::pw_aff rest = cell[axis];
    if (part >= 0 && part < width)
      rest = simplify(rest.sub(parameter(0, counters[part])).add(run.lows[part]), at.known);
    const std::optional<isl::pw_aff> &extent = extents[axis];
    if (moves(rest) ||
        (part > 0 && part < width && (!extent || !extent->ne_set(run.extents[part]).params().is_disjoint(at.known))))
      return std::nullopt;
    coordinates.push_back(part == width - 1 ? at.flat->index + at.value(rest) : at.value(rest));
  }
  return coordinates;
}

std::optional<Expr> contiguousOffset(const Variable &variable, const std::vector<isl::pw_aff> &cell,
                                     const Context &at) {
  if (!at.flat || variable.layout != Variable::Layout::Flat) return std::nullopt;
  std::vector<std::optional<isl::pw_aff>> extents;
  for (const Axis &axis : variable.axes) extents.push_back(axis.extent);
  const std::optional<std::vector<Expr>> coordinates = flatCoordinates(cell, extents, at);
  return coordinates ? std::optional(at.translator.offset(variable, *coordinates)) : std::nullopt;
}

Expr realElement(int variable, const std::vector<isl::pw_aff> &cell, const Context &at) {
  at.globals.usedVariables.insert(variable);
  const Variable &self = at.region.variables[variable];
  if (const std::optional<Expr> offset = contiguousOffset(self, cell, at))
    return subscript(userText(self.quickBase()), *offset);
  std::vector<Expr> coordinates;
  for (const isl::pw_aff &value : cell) coordinates.push_back(at.value(value));
  return at.translator.element(self, coordinates);
}

/// Of an element on the device, to which `DeviceSpan::first` is an offset too.
static Expr deviceOffset(const ActiveAccess &access, const Context &at) {
  const Access &self = access.in(at);
  const Variable &variable = at.variableOf(self);
  std::vector<isl::pw_aff> exact;
  std::vector<Expr> coordinates;
  for (const std::optional<isl::pw_aff> &value : coordinatesOf(access, at)) {
    if (value) exact.push_back(*value);
    coordinates.push_back(value ? at.value(*value) : writtenCoordinate(access, count(coordinates), at));
    if (!coordinates.back())
      refuseOffload(at.device().plan.directive, "cannot tell where " + self.spelling + " lies on the device",
                    {{self.location, "write the subscript out in the loop"}});
  }
  if (variable.hasRows()) return at.device().spans.at(self.variable).packedOffset(coordinates);
  const Expr offset = at.translator.offset(variable, coordinates);
  return exact.size() == variable.axes.size() ? contiguousOffset(variable, exact, at).value_or(offset) : offset;
}

static Expr deviceElement(const ActiveAccess &access, const Context &at) {
  const Access &self = access.in(at);
  const Variable &variable = at.variableOf(self);
  at.globals.usedVariables.insert(self.variable);
  if (variable.axes.empty()) {
    if (!at.kernel || (variable.isLocal && isIdentifier(variable.base))) return userText(variable.base);
    std::string &copy = at.kernel->scalars[self.variable];
    if (copy.empty()) copy = claimName(at.globals.taken, variable.name + "_value");
    return name(copy);
  }
  const DeviceSpan &span = at.device().spans.at(self.variable);
  return subscript(span.elements.pointer, deviceOffset(access, at) - span.first);
}

Expr pickedElement(const ActiveAccess &access, const Context &at) {
  const ActiveLeaf &live = access.live;
  const std::vector<Access> &all = at.statementOf(live).accesses;
  std::set<int> variables;
  Expr pointer, offset, first;
  for (int index = 0; index < count(all); index++) {
    const isl::set picks = live.points.intersect(live.pointsOf(all[index].cells.domain())).params();
    if (all[index].sharedSite != access.in(at).sharedSite || picks.is_disjoint(at.known) ||
        !variables.insert(all[index].variable).second)
      continue;
    const auto add = [&](Expr &others, const Expr &own) {
      const Expr test = others && others != own ? at.test(picks.coalesce()) : Expr();
      others = test ? parenthesized(choose(test, own, others)) : own;
    };
    const DeviceSpan &span = at.device().spans.at(all[index].variable);
    add(pointer, span.elements.pointer);
    add(offset, deviceOffset({live, index, access.fragment}, at));
    add(first, span.first);
  }
  // No instance that gets here evaluates it.
  if (!pointer) return subscript(at.device().spans.at(access.in(at).variable).elements.pointer, 0);
  return subscript(pointer, offset - first);
}

Expr realElement(const ActiveAccess &access, const Context &at) {
  return at.onDevice ? deviceElement(access, at) : realElement(access.in(at).variable, cellOf(access, at).value(), at);
}

/// Which point of the tile of a cut loop this is.
static Expr pointInTile(const ActiveLeaf &live, int loop, const Context &at) {
  const Loop &cut = at.plan.loops[loop];
  const bool isFlat = at.flat && at.flat->group == cut.group;
  if (!at.tileStarts.contains(loop)) return 0;
  const PointRun &run = at.runs.at(cut.group);
  const Expr &start = at.tileStarts.at(loop);
  if (isFlat) return run.start == start ? at.flat->offset : at.flat->index - start;
  const int position = rankIn(live.leaf->counters) + at.plan.positionOf(*live.leaf, loop);
  std::vector<Expr> point;
  for (const auto &value : valuesAt(live, slice(rank(live.points), position, cut.width), at.known))
    point.push_back(at.value(value.value()));
  return run.box.indexOf(point) - start;
}

/// `{ [point] -> [minus the origin] }` along one axis of a buffer.
static isl::map backToOrigin(const ActiveLeaf &live, const Buffer &buffer, int axis, const Context &at) {
  const int counters = at.plan.counterCount(*live.leaf, at.plan.scopeDepth(buffer));
  const BufferAxis &own = buffer.axes[axis];
  const isl::pw_aff origin =
      own.tileBase
          ? parameter(counters, tileStartName(own.tileBase->first)).add(constant(counters, own.tileBase->second))
          : own.origin;
  return slice(rank(live.points), rankIn(live.leaf->counters), counters)
      .apply_range(call(isl_map_from_pw_aff, origin.neg()));
}

/// How far from its origin the element lies along one axis of a buffer, unless data picks that.
static std::optional<isl::pw_aff> exactPosition(const ActiveAccess &access, const Buffer &buffer, int axis,
                                                const Context &at) {
  const ActiveLeaf &live = access.live;
  const isl::map cells = buffer.kind == Buffer::Kind::Accumulator ? live.instance().apply_range(access.in(at).cells)
                                                                  : access.route().cells.value();
  return valuesAt(live, addOutputs(keepOut(cells, axis, 1), backToOrigin(live, buffer, axis, at)), at.known)[0];
}

/// The positions in a buffer whose last two axes a flat loop walks.
static std::optional<std::vector<Expr>> flatPositions(const ActiveAccess &access, int index, const Context &at) {
  const Buffer &buffer = at.plan.buffers[index];
  const View &view = at.views.at(index);
  const int axes = count(buffer.axes);
  if (!at.flat || at.flat->counters.size() != 2 || buffer.pointsOf >= 0 || axes < 2 || view.nestedAxes > 0 ||
      view.padsRows || buffer.axes[axes - 1].ring || buffer.axes[axes - 2].ring || view.sizes.back().literal() == 1 ||
      view.sizes[axes - 2].literal() == 1)
    return std::nullopt;
  std::vector<isl::pw_aff> positions;
  for (int axis = 0; axis < axes; axis++) {
    const std::optional<isl::pw_aff> exact = exactPosition(access, buffer, axis, at);
    if (!exact) return std::nullopt;
    positions.push_back(*exact);
  }
  std::vector<std::optional<isl::pw_aff>> extents(axes);
  extents.back() = buffer.axes.back().size;
  return flatCoordinates(positions, extents, at);
}

static Expr positionAlong(const ActiveAccess &access, const Buffer &buffer, int axis, const Context &at) {
  const Access &self = access.in(at);
  if (const std::optional<isl::pw_aff> exact = exactPosition(access, buffer, axis, at)) return at.value(*exact);
  const int source =
      buffer.sourceAxes.empty() ? axis - (count(buffer.axes) - count(self.subscripts)) : buffer.sourceAxes[axis];
  const Expr written = writtenCoordinate(access, source, at);
  if (!written)
    throw Refusal(self.location, "cannot tell where " + self.spelling + " lies in the buffer that this schedule needs");
  return written + at.value(at.valueAt(access.live, backToOrigin(access.live, buffer, axis, at)));
}

Expr bufferElement(const ActiveAccess &access, int index, const Context &at) {
  const Buffer &buffer = at.plan.buffers[index];
  const View &view = at.views.at(index);
  if (std::ranges::all_of(view.sizes, [](const Expr &size) { return size.literal() == 1; })) return view.array;
  std::vector<Expr> indices;
  if (buffer.pointsOf >= 0) indices.push_back(pointInTile(access.live, buffer.pointsOf, at));
  const std::optional<std::vector<Expr>> flat = flatPositions(access, index, at);
  for (int axis = 0; axis < count(buffer.axes); axis++) {
    const Expr &size = view.sizes[indices.size()];
    const Expr position = size.literal() == 1 ? 0 : flat ? (*flat)[axis] : positionAlong(access, buffer, axis, at);
    indices.push_back(buffer.axes[axis].ring && !buffer.axes[axis].tileBase ? position % size : position);
  }
  return subscripted(view, indices);
}

Expr storedElement(const ActiveAccess &access, const Context &at) {
  return access.route().buffer < 0 ? realElement(access, at) : bufferElement(access, access.route().buffer, at);
}

Expr outsideValue(const ActiveAccess &access, const Context &at) {
  if (!access.route().fromStart) return realElement({access.live, access.index}, at);
  return cast(at.variableOf(access.in(at)).type, at.globals.startValues.at(access.in(at).variable));
}

bool inDeviceMemory(const ActiveAccess &access, const Context &at) {
  const int buffer = access.route().buffer;
  return buffer < 0 ? at.device().spans.contains(access.in(at).variable) : at.device().plan.buffers.contains(buffer);
}

} // namespace loopweave::scan
