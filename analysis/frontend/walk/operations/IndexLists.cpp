#include "analysis/frontend/walk/operations/IndexLists.h"

#include "analysis/frontend/walk/algebra/Formula.h"
#include "analysis/frontend/walk/values/PlaceText.h"
#include "analysis/model/Relations.h"
#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {

/// The parameters that hold the least and the greatest value of `scan.entry`.
static std::pair<Polynomial, Polynomial> endsOf(Memory &memory, IndexList list, const std::string &hint,
                                                const IntegerType &type, const std::set<int> &holders,
                                                Atom::Scan role) {
  const auto isSame = [&](const IndexList &other) {
    return std::tie(other.scan.first, other.scan.end, other.scan.entry) ==
           std::tie(list.scan.first, list.scan.end, list.scan.entry);
  };
  auto known = std::ranges::find_if(memory.indexLists, isSame);
  if (known == memory.indexLists.end()) {
    list.scan.name = memory.names.fresh(hint);
    known = memory.indexLists.insert(known, list);
  }
  return {memory.symbols.named(known->scan.name + "[0]", hint + " least", type, holders, role),
          memory.symbols.named(known->scan.name + "[1]", hint + " most", type, holders, role)};
}

std::optional<Polynomial> loadFromIndexList(Memory &memory, FixpointState &fixpoint, const ProgramPoint &point,
                                            FixedMemory &invariants, const Lvalue &place, QualType type) {
  Symbols &symbols = memory.symbols;
  const std::optional<IntegerType> integer = integerType(memory.context, type);
  const auto varies = [&](const PathStep &step) { return !symbols.isInvariant(step.index); };
  // What lies between two entries that the original surely reads can be read too.
  if (!integer || integer->bits < 16 || type.isVolatileQualified() || !type->isBuiltinType() || !point.flow.certain ||
      place.where || memory[place.object].tables > 0 || std::ranges::count_if(place.path, varies) != 1 ||
      invariants.isWritten(Part::of(place)))
    return std::nullopt;
  Lvalue entry = place;
  Polynomial &subscript = std::ranges::find_if(entry.path, varies)->index;
  const Polynomial index = subscript;
  if (!symbols.isExact(index)) return std::nullopt;
  fixpoint.sawIndexList = true;
  const auto ends = fixpoint.scansIndexLists ? symbols.extremes(index, point.here()) : std::nullopt;
  if (!ends || !invariants.isReachedByAll() || !symbols.reachesExtremes(index, point.here())) return std::nullopt;

  const std::string &wide = memory.target.wideType, counter = memory.names.freshFor(&memory, 0, "entry");
  subscript = symbols.parameter(counter, {}, {}, true);
  const auto spelling = spellPlace(memory, entry, [](const std::string &) { return "1"; });
  if (!spelling) return std::nullopt;
  invariants.assumeUnwritten(Part::of(place));
  const std::string runs = formulaOf(call(isl_set_from_params, point.here().params()), wide);
  const std::string first = symbols.spell(ends->first), name = namesOf(memory, place).back();
  IndexList list{{.name = "",
                  .counter = counter,
                  .first = first,
                  .end = "(" + runs + " ? " + symbols.spell(ends->second + 1) + " : " + first + ")",
                  .entry = spelling->text},
                 place};

  const int rank = point.rank();
  const auto between = [&](const Polynomial &low, const Polynomial &high) {
    const isl::pw_aff value = dimension(rank + 1, rank);
    return unflatten(
        value.ge_set(*symbols.affine(low, rank + 1)).intersect(value.le_set(*symbols.affine(high, rank + 1))), rank);
  };
  const auto [least, most] = endsOf(memory, list, name + " range", *integer, spelling->holders, Atom::Scan::Entry);
  isl::map values = between(least, most);
  if (symbols.isLinear(index)) {
    list.scan.entry =
        "(" + wide + ")((unsigned " + wide + ")" + spelling->text + " - (unsigned " + wide + ")" + counter + ")";
    const auto [back, ahead] =
        endsOf(memory, list, name + " offset", {wide, 64, true}, spelling->holders, Atom::Scan::Distance);
    values = values.intersect(between(index + back, index + ahead));
  }
  const Polynomial value = symbols.data(values);
  if (symbols.isLinear(index) && !hasGap(point.here().apply(symbols.range(index, rank))))
    memory.wholeLists.emplace_back(value, point.here());
  return value;
}

} // namespace loopweave::walk
