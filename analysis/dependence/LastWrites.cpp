#include "analysis/dependence/LastWrites.h"

#include "analysis/dependence/Dataflow.h"
#include "analysis/model/Blocks.h"

namespace loopweave {
namespace {

isl::map named(const isl::map &map, const std::string &name) {
  return call(isl_map_set_tuple_name, map, isl_dim_in, name.c_str());
}

int statementOf(const isl::map &named) { return std::stoi(named.domain_tuple_id().name().substr(1)); }

/// `{ [instance] -> [time] }` among statements that are at most `depth` dimensions deep. Reads come before writes.
isl::map sourceTime(const Region &region, int index, int depth, bool isWrite) {
  const Statement &statement = region.statements[index];
  const int dims = rank(statement.domain);
  std::vector<isl::pw_aff> time;
  for (const int loop : statement.loops) {
    int start = index;
    while (start > 0 && contains(region.statements[start - 1].loops, loop)) start--;
    for (int part = 0; part < region.loops[loop].width; part++) {
      const int position = count(time) / 2;
      time.push_back(constant(dims, start));
      time.push_back(dimension(dims, position));
    }
  }
  time.push_back(constant(dims, index));
  time.resize(2 * depth + 1, constant(dims, 0));
  time.push_back(constant(dims, isWrite));
  return tupleOf(dims, time);
}

/// The cells whose earlier value an access needs.
isl::map exposed(const Access &access) {
  if (!access.isWrite) return access.crossing;
  return access.cells.get() == access.crossing.get() ? isl::map::empty(access.cells.space())
                                                     : access.cells.subtract(access.crossing);
}

/// The part of `{ [instance, place in a block] -> [...] }` that is one member's.
isl::map partAt(isl::map map, const std::vector<std::int64_t> &place) {
  const int dims = rankIn(map) - count(place);
  for (int axis = 0; axis < count(place); axis++)
    map = call(isl_map_fix_val, map, isl_dim_in, dims + axis, islValue(place[axis]));
  return place.empty() ? map : call(isl_map_project_out, map, isl_dim_in, dims, count(place)).coalesce();
}

LastWrites::Sources partAt(const LastWrites::Sources &all, const std::vector<std::int64_t> &place) {
  LastWrites::Sources own{{}, partAt(call(isl_map_from_domain, all.none), place).domain()};
  for (const auto &[writer, seen] : all.seen)
    if (const isl::map part = partAt(seen, place); !part.is_empty()) own.seen.emplace(writer, part);
  return own;
}

} // namespace

bool LastWrites::Sources::isPlainly(const Sources &other) const {
  return call(isl_set_plain_is_equal, none.get(), other.none.get()) &&
         std::ranges::equal(seen, other.seen, [](const auto &a, const auto &b) {
           return a.first == b.first && call(isl_map_plain_is_equal, a.second.get(), b.second.get());
         });
}

LastWrites::LastWrites(const Region &region, int variable)
    : region(region), variable(variable), writes(isl::union_map::empty(islContext())), times(writes) {
  for (const Statement &statement : region.statements)
    if (touches(statement, variable)) depth = std::max(depth, rank(statement.domain));
  for (int index = 0; index < count(region.statements); index++) {
    std::vector<isl::map> cells;
    for (const Access &access : region.statements[index].accesses)
      if (access.variable == variable && access.isWrite) cells.push_back(access.cells);
    if (cells.empty()) continue;
    const std::string name = "S" + std::to_string(index);
    writes = writes.unite(named(uniteAll(cells), name));
    times = times.unite(named(sourceTime(region, index, depth, true), name));
  }
  writes = writes.coalesce();
}

LastWrites::Sources LastWrites::trace(const isl::map &cells, const isl::map &time) const {
  const isl::union_flow flow = isl::union_access_info(named(cells, "sink"))
                                   .set_must_source(writes)
                                   .set_schedule_map(times.unite(named(time, "sink")))
                                   .compute_flow();
  Sources sources{{}, isl::set::empty(cells.domain().space())};
  flow.must_dependence().foreach_map([&](const isl::map &map) {
    const isl::map plain = call(isl_map_reset_tuple_id, call(isl_map_reset_tuple_id, map, isl_dim_in), isl_dim_out);
    if (!plain.is_empty()) sources.seen.emplace(statementOf(map), plain.coalesce().reverse());
  });
  flow.must_no_source().foreach_map(
      [&](const isl::map &map) { sources.none = sources.none.unite(call(isl_set_reset_tuple_id, map.domain())); });
  sources.none = sources.none.coalesce();
  return sources;
}

std::map<int, LastWrites::Sources> LastWrites::ofStatement(int reader) const {
  const std::vector<Access> &accesses = region.statements[reader].accesses;
  std::vector<int> numbers;
  std::vector<isl::map> cells;
  for (int index = 0; index < count(accesses); index++) {
    if (accesses[index].variable != variable) continue;
    if (const isl::map needed = exposed(accesses[index]); !needed.is_empty())
      numbers.push_back(index), cells.push_back(needed);
  }
  std::map<int, Sources> found;
  // A block is traced at once, with the place in it as further dimensions of the reader.
  for (const MapBlock &block : blocksOf(cells)) {
    const int dims = rankIn(block.all), places = count(block.axes);
    const isl::map placed = block.all.apply_range(
        concat(selection(rankOut(block.all), block.axes), universe(rankOut(block.all)).identity()));
    const Sources all = trace(places == 0 ? block.all : unflatten(flatten(placed), dims + places),
                              call(isl_map_add_dims, sourceTime(region, reader, depth, false), isl_dim_in, places));
    std::map<std::vector<std::int64_t>, Sources> byPlace;
    for (const auto &[member, place] : block.members) {
      if (!byPlace.contains(place)) byPlace.emplace(place, partAt(all, place));
      found.emplace(numbers[member], byPlace.at(place));
    }
  }
  return found;
}

std::map<int, isl::set> LastWrites::atEnd() const {
  std::map<int, isl::set> last;
  if (writes.is_injective()) { // No cell is written twice.
    writes.foreach_map([&](const isl::map &cells) {
      if (!cells.is_empty()) last.emplace(statementOf(cells), call(isl_set_reset_tuple_id, cells.domain()).coalesce());
    });
    return last;
  }
  const int axes = region.variables[variable].rank();
  const std::vector<isl::pw_aff> end(2 * depth + 2, constant(axes, count(region.statements)));
  for (const auto &[writer, seen] : trace(universe(axes).identity(), tupleOf(axes, end)).seen)
    last.emplace(writer, seen.range().coalesce());
  return last;
}

} // namespace loopweave
