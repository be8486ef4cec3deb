// Stores that bypass the cache. A vector loop that stores along a row is printed in three parts:
//
//   for x up to the first cache line of out: out[x] = ...
//   for each whole line: prefetch the inputs; for each lane: out_line[lane] = ...; stream out_line to out
//   for the rest: out[x] = ...
//
// A producer's loop over a tile only prefetches. Any other store goes through a scalar and is streamed word by word.
#include "transforms/emit/Printer.h"

#include "transforms/prepare/Pieces.h"

namespace loopweave {

constexpr std::int64_t WordBytes = 4;
constexpr std::int64_t PrefetchBytes = 2048; // About what arrives from memory while one line is on its way.

bool hasStreams(const Leaf &leaf) {
  return std::ranges::any_of(leaf.routes, [](const Route &route) { return route.streaming != Route::Streaming::No; });
}

Code storeFence() { return "loopweave_fence();"; }

std::string Printer::storesAtLeast(int variable, std::int64_t bytes) const {
  const Variable &self = region.variables[variable];
  std::optional<isl::set> cells;
  for (const Leaf &leaf : plan.leaves)
    for (int index = 0; index < count(leaf.routes); index++)
      if (const Access &access = plan.statementOf(region, leaf).accesses[index];
          access.variable == variable && leaf.routes[index].streaming != Route::Streaming::No)
        include(cells, call(isl_set_remove_divs, access.cells.range()).coalesce());
  std::string size = std::to_string(self.bytes) + ".0"; // A product of extents may fit no integer.
  for (int axis = 0; axis < count(self.axes); axis++) {
    const isl::pw_aff extent =
        greatestOf(cells.value(), axis).value().sub(leastOf(*cells, axis).value()).add(constant(0, 1));
    size += " * (double)" + expressions.value(extent, wholeRegion).at(Expr::Unary);
  }
  return size + " >= " + std::to_string(bytes);
}

Code Printer::withStreams(const std::function<Code()> &inside) {
  if (std::ranges::none_of(plan.leaves, hasStreams)) return inside();
  Names names(*this);
  std::vector<Definition> tests;
  for (const Leaf &leaf : plan.leaves)
    for (int index = 0; index < count(leaf.routes); index++) {
      const int variable = plan.statementOf(region, leaf).accesses[index].variable;
      const Variable &self = region.variables[variable];
      if (leaf.routes[index].streaming == Route::Streaming::No || !streamTests.try_emplace(variable).second ||
          leaf.routes[index].streamsFrom == 0)
        continue;
      const Expr test{storesAtLeast(variable, leaf.routes[index].streamsFrom), Expr::Comparison, false};
      streamTests[variable] = names.define(self.name + "_is_large", test, tests).text;
    }
  return inside().scoped().append(storeFence()).after(tests);
}

/// If the access moves to the next element in each iteration of the innermost loop: its row, as text.
std::optional<std::string> Printer::rowOf(const ActiveLeaf &live, int access, const PrintContext &place) const {
  const Access &self = statementOf(live).accesses[access];
  const Variable &variable = region.variables[self.variable];
  if (variable.axes.empty() || !self.certain ||
      (variable.layout == Variable::Layout::Flat && variable.axes.back().stride != "1"))
    return std::nullopt;
  std::vector<isl::pw_aff> cell = cellOf(live, self, place).value_or(std::vector<isl::pw_aff>());
  if (cell.empty()) return std::nullopt;
  const std::string &counter = place.flat ? place.flat->counters.back() : place.counter;
  if (place.flat && !contiguousOffset(variable, cell, place)) return std::nullopt;
  if (involves(simplify(cell.back().sub(parameter(0, counter)), place.known), counter)) return std::nullopt;
  cell.pop_back();
  if (std::ranges::any_of(cell, [&](const isl::pw_aff &value) { return involves(value, counter); }))
    return std::nullopt;
  return variable.base +
         join(cell, "", [&](const isl::pw_aff &value) { return " " + expressions.value(value, place.known).text; });
}

Code Printer::withStreamedStores(const ActiveLeaf &live, const PrintContext &place,
                                 const std::function<Code(const PrintContext &)> &inside) {
  const Statement &self = statementOf(live);
  const bool everyLane = place.lines && place.lines->known.is_subset(place.known);
  Names names(*this);
  PrintContext within = place;
  Code before, after;
  for (int index = 0; index < count(self.accesses); index++) {
    const Access &access = self.accesses[index];
    const Variable &variable = region.variables[access.variable];
    const Route &route = live.leaf->routes[index];
    if (everyLane && !access.isWrite && route.buffer < 0 && route.accumulators.empty())
      if (const std::optional<std::string> row = rowOf(live, index, place))
        if (std::ranges::none_of(place.lines->inputs, [&](const auto &input) { return input.first == *row; }))
          place.lines->inputs.emplace_back(*row, Lines::Row{&variable, "", realElement(live, index, place)});
    if (route.streaming == Route::Streaming::No) continue;

    // The stores in the branches of an `if` share one value.
    const int first = static_cast<int>(
        std::ranges::find_if(self.accesses, [&](const Access &other) { return storeAlike(access, other); }) -
        self.accesses.begin());
    if (first < index) {
      if (within.redirected.contains({live.leaf, first}))
        within.redirected[{live.leaf, index}] = within.redirected.at({live.leaf, first});
      continue;
    }
    const std::string element = realElement(live, index, place);
    std::string &value = within.redirected[{live.leaf, index}];
    const bool fillsLine =
        everyLane && route.streaming == Route::Streaming::Lines &&
        (place.lines->stores.empty() || place.lines->stores.front().variable->bytes == variable.bytes);
    if (fillsLine && rowOf(live, index, place)) {
      const std::string line = place.lines->claim(variable.name + "_line");
      place.lines->stores.push_back({&variable, line, element});
      value = line + "[" + place.lines->lane + "]";
    } else if (variable.bytes % WordBytes == 0 && !place.besideLines) {
      value = names.claim(variable.name + "_value");
      before.declare(variable.type + " " + value + ";");
      after.append(Code("loopweave_stream_words((&" + element + "), " + value + ");")
                       .when(streamTests.at(access.variable), element + " = " + value + ";"));
    } else {
      within.redirected.erase({live.leaf, index});
      continue;
    }
    streamedVariables.insert(access.variable);
    if (std::ranges::any_of(self.accesses,
                            [&](const Access &other) { return !other.isWrite && other.site == access.site; }))
      before.add(value + " = " + element + ";");
  }
  const Code code = inside(within);
  return before.empty() ? code : before.append(code.scoped()).append(after);
}

std::optional<Code> Printer::inLines(const ActiveLeaves &active, const Head &head, const PrintContext &place,
                                     const std::string &directive, const Body &inside) {
  constexpr std::int64_t FewElements = 32, ManyElements = 1024;
  if (!head.range || std::ranges::none_of(plan.leaves, hasStreams)) return std::nullopt;
  // Data that is worth streaming out comes from memory too, so a producer's loop over a tile prefetches the next ones.
  const std::int64_t trips = plan.tripCount(active.front().leaf->loops.back()).value_or(0);
  const bool overTile = trips >= FewElements && trips <= ManyElements;
  if (!overTile && std::ranges::none_of(active, [](const ActiveLeaf &live) { return hasStreams(*live.leaf); }))
    return std::nullopt;
  const Range &range = *head.range;
  const Code simd = Code().addOpenMP(directive);
  Names names(*this);
  Lines lines{place.known, names.claim("lane"), [&](const std::string &wanted) { return names.claim(wanted); }};
  PrintContext filling = place, beside = place;
  filling.lines = &lines;
  const Code body = inside(active, filling);
  if (lines.stores.empty() && (!overTile || lines.inputs.empty())) return std::nullopt;

  const std::int64_t bytes = lines.stores.empty() ? WordBytes : lines.stores.front().variable->bytes;
  const std::string width = std::to_string(CacheLine / bytes), &wide = expressions.wideType;
  const std::string line = names.claim(range.counter + "_line"), first = names.claim(range.counter + "_aligned"),
                    last = names.claim(range.counter + "_rest"), from = range.from.at(Expr::Sum),
                    to = range.to.at(Expr::Sum);
  const std::string cast = "(" + range.type + ")";
  const auto at = [&](const std::string &value, const Code &code) {
    return code.after({{range.counter, "const " + range.type + " " + range.counter + " = " + value + ";"}});
  };
  const auto loop = [&](const std::string &name, const std::string &begin, const std::string &end,
                        const std::string &step) {
    return "for (" + range.type + " " + name + " = " + begin + "; " + name + " < " + end + "; " + name + step + ")";
  };
  const auto address = [&](const std::string &element) { return "(" + region.target.sizeType + ")&" + element; };

  const auto prefetch = [&](const std::string &place) {
    return "__builtin_prefetch((const void *)(" + place + " + " + std::to_string(PrefetchBytes) + "));";
  };
  if (lines.stores.empty()) {
    Code ahead;
    for (const auto &[row, input] : lines.inputs) ahead.add(prefetch(address(input.element)));
    const std::string each =
        "for (" + wide + " " + line + " = " + from + "; " + line + " < " + to + "; " + line + " += " + width + ")";
    const bool always = std::ranges::any_of(streamTests, [](const auto &test) { return test.second.empty(); });
    const std::string large = always ? "" : join(streamTests, " || ", [](const auto &test) { return test.second; });
    return at(cast + line, ahead).under(each).when(large).append(simd).append(body.under(head.text));
  }

  // Addresses are stepped, because after a streamed store a compiler loads every size and pointer again.
  Code start, whole, stores;
  for (const auto &[row, input] : lines.inputs) {
    const std::string ahead = names.claim("ahead");
    start.declare(region.target.sizeType + " " + ahead + " = " + address(input.element) + ";");
    whole.add(prefetch(ahead)).add(ahead + " += " + std::to_string(input.variable->bytes * CacheLine / bytes) + ";");
  }
  for (const Lines::Row &store : lines.stores) {
    const std::string next = names.claim(store.variable->name + "_next");
    start.declare("char *" + next + " = (char *)&" + store.element + ";");
    whole.declare(store.variable->type + " " + store.line + "[" + width + "] __attribute__((__aligned__(64)));");
    stores.add("loopweave_stream_line(" + next + ", " + store.line + ");");
    stores.add(next + " += " + std::to_string(CacheLine) + ";");
  }
  whole.append(asOneVector(CacheLine / bytes, "omp " + directive));
  whole.append(at(line + " + " + lines.lane, body).under(loop(lines.lane, "0", width, "++"))).append(stores);
  start.append(whole.under(loop(line, cast + first, last, " += " + width)));

  beside.besideLines = true;
  const Code plain = inside(active, beside);
  const std::string gap =
      "(" + wide + ")(-" + address(lines.stores.front().element) + " % 64 / " + std::to_string(bytes) + ")";
  Code code;
  code.declare(wide + " " + first + " = " + from + ";");
  code.append(at(from, Code(first + " += " + gap + ";")).when(first + " < " + to));
  code.add("if (" + first + " > " + to + ") " + first + " = " + to + ";");
  code.declare("const " + range.type + " " + last + " = " + cast + "(" + first + " + (" + to + " - " + first + ") / " +
               width + " * " + width + ");");
  code.append(simd).append(plain.under(loop(range.counter, from, cast + first, "++")));
  code.append(at(cast + first, start).when(first + " < " + last));
  code.append(simd).append(plain.under(loop(range.counter, last, to, "++")));
  const auto variable = static_cast<int>(lines.stores.front().variable - region.variables.data());
  return code.when(streamTests.at(variable), Code(simd).append(plain.under(head.text)));
}

} // namespace loopweave
