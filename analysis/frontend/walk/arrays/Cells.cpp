#include "analysis/frontend/walk/arrays/Cells.h"

#include "analysis/frontend/walk/arrays/Reaches.h"
#include "analysis/frontend/walk/arrays/Shapes.h"
#include "analysis/frontend/walk/arrays/Triangles.h"
#include "analysis/frontend/walk/values/PlaceText.h"
#include "analysis/model/Strings.h"

#include "analysis/model/Relations.h"
#include <numeric>

using namespace clang;

namespace loopweave::walk {
namespace {

Polynomial bytesAlong(llvm::ArrayRef<PathStep> steps) {
  Polynomial sum;
  for (const PathStep &step : steps) sum = sum + step.index * step.stride;
  return sum;
}

/// The subscripts that the steps start with.
llvm::ArrayRef<PathStep> leadingRun(llvm::ArrayRef<PathStep> steps) {
  return steps.take_until([](const PathStep &step) { return step.field != nullptr; });
}

/// A use, taken apart.
struct Parts {
  llvm::ArrayRef<PathStep> rows, run, inside; ///< The steps that pick a row, then an element, then a part of that.
  isl::set where;
  Polynomial offset;                ///< In elements.
  std::optional<Polynomial> length; ///< In elements, if it covers a run of them.
  Polynomial inner, size;           ///< In bytes, within one element.
  bool anywhere = false, isExact = true, hasCells = false;
};

class Planner {
public:
  Planner(Walker &walker, Memory &memory, const Lvalue &start, std::vector<ShapedTouch> &uses)
      : walker(walker), memory(memory), symbols(memory.symbols), object(memory[start.object]), start(start), uses(uses),
        isWritten(std::ranges::any_of(uses, [](const ShapedTouch &use) { return use.touch->isWrite; })) {}

  ArrayShape run() {
    findLevels();
    for (const ShapedTouch &use : uses) parts.push_back(takeApart(use));
    if (object.kind == Object::Kind::Rows) {
      layout.kind = knownAs(object.handleType) == Known::Vector ? Variable::Layout::Owned : Variable::Layout::Rows;
      layout.axes.resize(object.tables);
    }
    if (object.tables && levels.size() > 1)
      throw Refusal(memory.source.locate(uses[0].touch->anchor),
                    "'" + object.names.front() +
                        "' is a table of pointers to arrays of arrays; only a table of plain rows can be modelled");
    if (usePackedRows()) return layout;
    if (levels.empty() || isNested())
      useDeclaredAxes();
    else
      recoverAxes();
    addFields();
    return layout;
  }

private:
  /// The declared subscripts: the extent of each, if known, and the type that it leads to.
  void findLevels() {
    QualType type = memory.typeOf(start);
    if (object.isIndexed() && start.path.empty())
      levels.emplace_back(
          object.size && !object.isWindow ? std::optional(*object.size + object.spareElements()) : std::nullopt, type);
    // A local array is one element, so that all of it moves with its name.
    for (; isArray(type) && object.kind != Object::Kind::Local; type = elementOf(type))
      levels.emplace_back(type->isIncompleteArrayType()
                              ? std::nullopt
                              : divideExactly(memory.sizeOf(type), memory.sizeOf(elementOf(type))),
                          elementOf(type));
    layout.element = type;
    // Memory that is always looked at as one other type is an array of that.
    const auto seenAs = [&](const ShapedTouch &use) {
      const auto run = leadingRun(llvm::ArrayRef(use.touch->place.path).drop_front(start.path.size()));
      return run.empty() ? type : innermostOf(run.back().type);
    };
    const QualType seen = seenAs(uses[0]);
    if (!levels.empty() && std::ranges::all_of(uses, [&](const ShapedTouch &use) {
          return memory.context.hasSameUnqualifiedType(seenAs(use), seen);
        }))
      layout.element = seen;
    if (layout.element->isIncompleteType()) layout.element = memory.context.CharTy;
    layout.isReinterpreted = !memory.context.hasSameUnqualifiedType(layout.element, type);
    elementBytes = std::max<std::int64_t>(memory.sizeOf(layout.element).constant().value_or(1), 1);
  }

  Parts takeApart(const ShapedTouch &use) {
    const Touch &touch = *use.touch;
    Parts part;
    const auto steps = llvm::ArrayRef(touch.place.path).drop_front(start.path.size());
    part.rows = steps.take_front(object.tables);
    if (!levels.empty()) part.run = leadingRun(steps.drop_front(object.tables));
    part.inside = steps.drop_front(part.rows.size() + part.run.size());
    part.where = use.draft->statement.domain.intersect(touch.may).coalesce();
    part.anywhere = touch.anywhere;
    part.size = touch.bytes.value_or(memory.sizeOf(touch.type));
    part.inner = bytesAlong(part.inside);

    Polynomial bytes = bytesAlong(part.run);
    if (!part.run.empty() && divideExactly(part.run.back().stride, elementBytes)) bytes = withWholePitches(bytes);
    const Division division = divide(bytes, elementBytes);
    part.offset = division.quotient;
    if (const auto rest = division.remainder.constant(); rest && *rest >= 0 && *rest < elementBytes) {
      part.inner = part.inner + *rest;
    } else {
      part.anywhere = true;
    }
    const auto reach = (part.size + part.inner).constant();
    if (!levels.empty() && part.inside.empty() && !(reach && *reach <= elementBytes && *reach > 0)) {
      part.length = part.inner.isZero() ? divideExactly(part.size, elementBytes) : std::nullopt;
      part.anywhere |= !part.length;
      part.size = elementBytes;
    }
    // A member of another type than the element's, as in `((Point *)floats)[i].y`, may lie in another element.
    const bool isPunned = std::ranges::any_of(part.inside, &PathStep::isCast) ||
                          (!part.inside.empty() && !part.run.empty() &&
                           !memory.context.hasSameUnqualifiedType(part.run.back().type, layout.element));
    if (isPunned && !levels.empty() && !(reach && *reach <= elementBytes)) part.anywhere = true;
    if (part.anywhere || !symbols.isLinear(part.inner) || !part.size.constant() ||
        (!part.inside.empty() && part.inside.back().field && part.inside.back().field->isBitField())) {
      part.inner = 0;
      part.size = elementBytes;
      part.isExact = false;
    }
    return part;
  }

  /// A pitch in bytes is taken to be a whole number of elements, which the guard tests.
  Polynomial withWholePitches(const Polynomial &bytes) {
    std::map<int, Polynomial> scaled;
    for (const auto &[monomial, coefficient] : divide(bytes, elementBytes).remainder.terms) {
      const auto pitch = std::ranges::find_if(monomial, [&](int atom) { return symbols[atom].invariant; });
      if (pitch == monomial.end()) continue;
      const isl::pw_aff value = *symbols.affine(Polynomial::ofAtom(*pitch), 0);
      walker.evaluator.assumptions.exclude(value.mod(elementBytes).ne_set(constant(0, 0)).params());
      scaled[*pitch] =
          symbols.wideParameter(symbols.spell(Polynomial::ofAtom(*pitch)) + " / " + std::to_string(elementBytes)) *
          elementBytes;
    }
    return bytes.substitute(scaled);
  }

  bool isNested() const {
    return levels.size() > 1 && !layout.isReinterpreted &&
           std::ranges::all_of(llvm::drop_begin(levels),
                               [&](const auto &level) { return level.first && symbols.isInvariant(*level.first); }) &&
           llvm::all_of(llvm::zip(uses, parts), [&](const auto &pair) {
             const auto &[use, part] = pair;
             return !use.touch->bytes && std::ranges::all_of(part.run, [&](const PathStep &step) {
               return !step.isCast && (symbols.isLinear(step.index) || !symbols.isExact(step.index));
             });
           });
  }

  /// Anything from 0 to just below the extent, or anything at all.
  Polynomial anyBelow(const std::optional<Polynomial> &extent, int rank) {
    if (!extent || !symbols.isLinear(*extent)) return symbols.data();
    const isl::map below = symbols.range(*extent, rank).apply_range(call(isl_map_lex_gt, universe(1).space()));
    return symbols.data(call(isl_map_lower_bound_si, below, isl_dim_out, 0, 0));
  }

  bool isBounded(const Polynomial &coordinate, const isl::set &where) {
    return (symbols.isExact(coordinate) && symbols.isLinear(coordinate)) ||
           call(isl_set_is_bounded, symbols.range(coordinate, rank(where)).intersect_domain(where).range().get());
  }

  /// Wherever an entry of a list is loaded, and that is each of them, it gives this coordinate.
  bool takesWholeList(const Polynomial &coordinate, const isl::set &where) {
    return std::ranges::any_of(memory.wholeLists, [&](const auto &list) {
      const auto &[entry, loads] = list;
      return symbols.isInvariant(coordinate - entry) && rank(loads) <= rank(where) &&
             loads.intersect_params(where.params()).is_subset(keepDims(where, 0, rank(loads)));
    });
  }

  void addCells(int index, const std::vector<Polynomial> &axes, const isl::set &where) {
    ShapedTouch &use = uses[index];
    std::vector<Polynomial> coordinates;
    for (const PathStep &step : parts[index].rows) coordinates.push_back(step.index);
    llvm::append_range(coordinates, axes);
    const int dimensions = rank(where);
    std::vector<isl::pw_aff> around;
    for (int i = 0; i < object.depth && object.isInside(); i++) around.push_back(dimension(dimensions, i));
    isl::map cells = tupleOf(dimensions, around).intersect_domain(where);
    for (const Polynomial &coordinate : coordinates) {
      isl::map values = symbols.range(coordinate, dimensions);
      // A scan may find entries that the loops never use, and the guard reads the address of each row.
      const bool isUsed = use.touch->certain && parts[index].rows.size() < 2 && takesWholeList(coordinate, where);
      if (!memory.indexLists.empty() && !isUsed) {
        layout.mayLackCells |= use.touch->isWrite && symbols.isBoundedByScan(coordinate);
        if (&coordinate - coordinates.data() < count(parts[index].rows))
          values = unflatten(symbols.unscanned(flatten(values), Atom::Scan::Entry), dimensions);
      }
      cells = call(isl_map_flat_range_product, cells, values);
      parts[index].isExact &= symbols.isLinear(coordinate) && (symbols.isExact(coordinate) || parts[index].length);
    }
    // How far a subscript lies from its counter can only matter against a store.
    if (!isWritten && !memory.indexLists.empty())
      cells = unflatten(symbols.unscanned(flatten(cells), Atom::Scan::Distance), dimensions);
    const bool isFirst = !std::exchange(parts[index].hasCells, true);
    use.coordinates = isFirst ? coordinates : std::vector<Polynomial>();
    use.cells = isFirst ? cells : use.cells.unite(cells);
  }

  /// No use of such an array has a site, so it stays where it is.
  bool usePackedRows() {
    const auto isElement = [&](const Parts &part) {
      return !part.anywhere && !part.length && part.size == elementBytes && !symbols.isLinear(part.offset);
    };
    if (levels.size() != 1 || object.tables || object.isInside() || layout.isReinterpreted ||
        !llvm::all_of(parts, isElement))
      return false;
    listOffsets();
    const auto cells = cellsInTriangle(symbols, offsets);
    if (!cells) return false;
    for (int k = 0; k < count(offsets); k++) {
      isl::map &own = uses[owners[k]].cells;
      own = std::exchange(parts[owners[k]].hasCells, true) ? own.unite((*cells)[k]) : (*cells)[k];
    }
    layout.axes.emplace_back();
    layout.fieldRank = 2;
    return true;
  }

  void useDeclaredAxes() {
    if (levels.size() > 1) layout.kind = Variable::Layout::Nested;
    for (const auto &[extent, type] : levels) {
      const bool isFirst = layout.axes.empty();
      layout.axes.push_back({symbols.spell(*divideExactly(memory.sizeOf(type), elementBytes)),
                             isFirst ? std::nullopt : symbols.affine(*extent, 0)});
    }
    for (int i = 0; i < count(uses); i++) {
      const Parts &part = parts[i];
      std::vector<Polynomial> coordinates;
      for (std::size_t axis = 0; axis < levels.size(); axis++) {
        const bool isKnown = axis < part.run.size() && !part.anywhere && isBounded(part.run[axis].index, part.where);
        coordinates.push_back(isKnown ? part.run[axis].index
                                      : anyBelow(axis ? levels[axis].first : std::nullopt, rank(part.where)));
        // A whole array covers its first axis too.
        if (!axis && part.run.empty() && !part.anywhere) coordinates[0] = anyBelow(levels[0].first, rank(part.where));
        if (axis < part.run.size()) parts[i].isExact &= isKnown && symbols.isExact(part.run[axis].index);
      }
      addCells(i, coordinates, part.where);
    }
    if (!levels.empty() && levels[0].first && !object.size) layout.knownSize = symbols.affine(*levels[0].first, 0);
  }

  void recoverAxes() {
    layout.isReinterpreted |= levels.size() > 1;
    if (layout.isReinterpreted && object.tables)
      throw Refusal(memory.source.locate(uses[0].touch->anchor),
                    "the rows of '" + object.names.front() + "' are read as another type");
    Shape shape;
    do {
      listOffsets();
      shape = recoverShape(symbols, offsets);
    } while (isWritten && !divideLoops(shape) && giveUpOnReads(shape));
    std::vector<std::optional<Polynomial>> extents;
    for (int axis = 0; axis < count(shape.strides); axis++) {
      extents.push_back(axis ? divideExactly(shape.strides[axis - 1], shape.strides[axis]) : std::nullopt);
      layout.axes.push_back(
          {symbols.spell(shape.strides[axis]), extents.back() ? symbols.affine(*extents.back(), 0) : std::nullopt});
    }

    const auto whole = [&](std::vector<Polynomial> coordinates, int rank) {
      while (coordinates.size() < extents.size()) coordinates.push_back(anyBelow(extents[coordinates.size()], rank));
      return coordinates;
    };
    for (int k = 0; k < count(offsets); k++) {
      Parts &part = parts[owners[k]];
      const int dimensions = rank(part.where);
      std::vector<Polynomial> coordinates = shape.coordinates[k];
      if (part.length) {
        // A run that is a number of whole rows.
        std::size_t axis = 0;
        const auto startsRow = [&] {
          return std::ranges::all_of(llvm::drop_begin(coordinates, axis + 1), &Polynomial::isZero);
        };
        while (!divideExactly(*part.length, shape.strides[axis]) || !startsRow()) axis++;
        coordinates[axis] = coordinates[axis] + anyBelow(divideExactly(*part.length, shape.strides[axis]), dimensions);
        coordinates.resize(axis + 1);
        coordinates = whole(coordinates, dimensions);
      }
      // A column that may lie anywhere says nothing about the row either.
      const auto isLost = [&](const Polynomial &coordinate) { return !isBounded(coordinate, offsets[k].where); };
      part.anywhere |= std::ranges::any_of(llvm::drop_begin(coordinates), isLost);
      part.isExact &= !part.length || !isLost(coordinates[0]);
      if (!part.anywhere) addCells(owners[k], coordinates, offsets[k].where);
    }
    bool isOpen = false;
    for (int i = 0; i < count(uses); i++) {
      if (parts[i].anywhere) {
        parts[i].hasCells = false;
        addCells(i, whole({}, rank(parts[i].where)), parts[i].where);
        parts[i].isExact = false;
      }
      isOpen |= !parts[i].isExact && !call(isl_set_is_bounded, uses[i].cells.range().get());
    }
    if (std::ranges::none_of(parts, [](const Parts &part) { return part.anywhere || part.length; })) addReaches(shape);
    if (!levels[0].first || object.tables || (!isOpen && !levels[0].first->constant())) return;
    const auto size = divideExactly(*levels[0].first * memory.sizeOf(levels[0].second), elementBytes);
    if (!size || !symbols.isInvariant(*size)) return;
    const std::string row = symbols.spell(shape.strides[0]);
    const Polynomial rows = divideExactly(*size, shape.strides[0])
                                .value_or(symbols.wideParameter("(" + row + " > 0 ? (" + symbols.spell(*size) + " + " +
                                                                row + " - 1) / " + row + " : 0)"));
    if (isOpen || rows.constant()) layout.knownSize = symbols.affine(rows, 0);
  }

  void addReaches(const Shape &shape) {
    for (int axis = 0; axis < count(shape.strides); axis++) {
      const std::optional<Reach> reach = narrowedReach(symbols, offsets, shape, axis);
      if (!reach) continue;
      for (const Need &need : reach->needs) walker.evaluator.assumptions.commit({need}, need.where);
      layout.axes[object.tables + axis].reach = {symbols.spell(reach->least), symbols.spell(reach->greatest)};
    }
  }

  void listOffsets() {
    offsets.clear();
    owners.clear();
    for (int i = 0; i < count(uses); i++) {
      if (parts[i].anywhere) continue;
      for (const Alternative &offset : symbols.expand({parts[i].where, parts[i].offset, uses[i].touch->positive})) {
        offsets.push_back(offset);
        owners.push_back(i);
      }
      parts[i].isExact &= symbols.isExact(parts[i].offset);
    }
  }

  /// Finds the single loops that run over several rows. Returns whether there are any.
  bool divideLoops(const Shape &shape) {
    bool divided = false;
    for (int k = 0; k < count(offsets); k++) {
      const std::map<Monomial, Polynomial> terms = symbols.coefficients(offsets[k].value);
      for (const int index : uses[owners[k]].draft->statement.loops) {
        const LoopDraft &loop = walker.outline.loops[index];
        const auto term = terms.find({*symbols.dimension(loop.position).asAtom()});
        if (term == terms.end() || !loop.extent) continue;
        std::vector<Polynomial> lengths;
        for (const Polynomial &stride : shape.strides)
          if (const auto length = divideExactly(stride, term->second);
              length && !length->constant() && !runTimeStrides(symbols, offsets[k].value).contains(stride))
            lengths.push_back(*length);
        // A bound that no other loop has is likely the size of the whole array.
        const auto sharesBound = [&](const ShapedTouch &use) {
          return std::ranges::any_of(use.draft->statement.loops, [&](int other) {
            const std::set<int> &bounds = walker.outline.loops[other].bounds;
            const bool isInNest = !runTimeStrides(symbols, offsetOf(*use.touch, start.path.size())).empty();
            return isInNest && std::ranges::any_of(loop.bounds, [&](int atom) { return bounds.contains(atom); });
          });
        };
        const bool isWhole = loop.extent == object.size ||
                             (loop.extent->asAtom() && terms.size() == 1 && std::ranges::none_of(uses, sharesBound));
        divided |= divideIntoRows(walker.evaluator.fixpoint, loop, lengths, isWhole);
      }
    }
    return divided;
  }

  /// The atoms of the bounds of the loops that a coordinate steps with.
  std::set<int> boundsOf(int offset, const Polynomial &coordinate) const {
    std::set<int> atoms;
    for (const int index : uses[owners[offset]].draft->statement.loops)
      if (const LoopDraft &loop = walker.outline.loops[index];
          coordinate.atoms().contains(*symbols.dimension(loop.position).asAtom()))
        atoms.insert(loop.bounds.begin(), loop.bounds.end());
    return atoms;
  }

  /// Looks for a run-time stride that the other uses would run over. If only reads have it, they count as reading
  /// anything, and this returns true.
  bool giveUpOnReads(const Shape &shape) {
    const auto usersOf = [&](int axis) {
      std::set<int> users;
      for (int k = 0; k < count(offsets); k++)
        if (!symbols.isInvariant(shape.coordinates[k][axis])) users.insert(k);
      return users;
    };
    const auto writes = [&](int k) { return uses[owners[k]].touch->isWrite; };
    const auto giveUp = [&](const std::set<int> &users) {
      if (users.empty() || std::ranges::any_of(users, writes)) return false;
      for (const int k : users) parts[owners[k]].anywhere = true;
      return true;
    };
    for (int axis = 0; axis + 1 < count(shape.strides); axis++) {
      if (shape.strides[axis].constant()) continue;
      const std::set<int> outer = usersOf(axis), inner = usersOf(axis + 1);
      // A stage that reads every `step`th element of what another has written one by one.
      std::set<int> related = shape.strides[axis].atoms();
      for (const int k : outer) related.merge(boundsOf(k, shape.coordinates[k][axis + 1]));
      const auto overruns = [&](int k) {
        const std::set<int> bounds = boundsOf(k, shape.coordinates[k][axis + 1]);
        return writes(k) && !bounds.empty() &&
               std::ranges::none_of(bounds, [&](int atom) { return related.contains(atom); });
      };
      if (std::ranges::any_of(inner, overruns) && giveUp(outer)) return true;

      if (divideExactly(shape.strides[axis], shape.strides[axis + 1]) || outer.empty() || inner.empty() ||
          std::ranges::any_of(outer, [&](int k) { return inner.contains(k); }))
        continue;
      if (giveUp(outer) || giveUp(inner)) return true;
      const auto at = [&](const std::set<int> &users) {
        return memory.source.locate(uses[owners[*users.begin()]].touch->anchor);
      };
      throw Refusal(at(inner), "'" + namesOf(memory, start).front() + "' is written with rows of two different lengths",
                    {{at(outer), "this use has the other length; a second array for one of them would do"}});
    }
    return false;
  }

  /// Adds a coordinate for the parts of an element, if some write takes only a part.
  void addFields() {
    std::int64_t unit = elementBytes;
    const bool writesParts = llvm::any_of(llvm::zip(uses, parts), [&](const auto &pair) {
      return std::get<0>(pair).touch->isWrite && std::get<1>(pair).size != elementBytes;
    });
    for (const Parts &part : parts) {
      if (!writesParts) break;
      unit = std::gcd(unit, *part.size.constant());
      for (const auto &[monomial, coefficient] : part.inner.terms) unit = std::gcd(unit, coefficient);
    }
    layout.fieldRank = unit < elementBytes ? 1 : 0;
    for (const auto &[use, part] : llvm::zip(uses, parts)) {
      const int dimensions = rank(part.where);
      if (layout.fieldRank) {
        const isl::map covered =
            symbols.range(*divideExactly(part.inner, unit) + anyBelow(*part.size.constant() / unit, 0), dimensions);
        use.cells = call(isl_map_flat_range_product, use.cells,
                         covered.intersect(symbols.range(anyBelow(elementBytes / unit, 0), dimensions)));
      }
      use.cells = use.cells.coalesce();
      use.isExact = part.isExact && (symbols.isExact(part.inner) || !writesParts);
      const Lvalue &place = use.touch->place;
      const std::size_t length = place.path.size() - part.inside.size();
      const bool isElement =
          (levels.empty() || !part.run.empty()) && !part.length && !use.touch->bytes && !use.touch->anywhere &&
          memory.context.hasSameUnqualifiedType(length ? place.path[length - 1].type : object.type, layout.element);
      if (isElement && place.mentionAt(length).expression && (!place.where || place.mentionAt(length).isShared))
        use.mention = &place.mentionAt(length);
    }
  }

  Walker &walker;
  Memory &memory;
  Symbols &symbols;
  const Object &object;
  const Lvalue &start;
  std::vector<ShapedTouch> &uses;
  const bool isWritten;
  std::vector<std::pair<std::optional<Polynomial>, QualType>> levels;
  std::int64_t elementBytes = 1;
  std::vector<Parts> parts;
  std::vector<Alternative> offsets; ///< Of the uses, with their choices written out.
  std::vector<int> owners;          ///< The use of each offset.
  ArrayShape layout;
};

} // namespace

Polynomial offsetOf(const Touch &touch, std::size_t prefix) {
  return bytesAlong(leadingRun(llvm::ArrayRef(touch.place.path).drop_front(prefix)));
}

ArrayShape layOut(Walker &walker, Memory &memory, const Lvalue &start, std::vector<ShapedTouch> &uses) {
  return Planner(walker, memory, start, uses).run();
}

} // namespace loopweave::walk
