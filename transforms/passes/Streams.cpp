#include "transforms/passes/Streams.h"

#include "analysis/model/Strings.h"
#include "transforms/ir/Arithmetic.h"
#include "transforms/ir/NameScope.h"
#include "transforms/ir/Visit.h"

namespace loopweave::passes {
namespace {

using namespace ir;

constexpr std::int64_t WordBytes = 4;
constexpr std::int64_t PrefetchBytes = 2048; // About what arrives from memory while one line is on its way.

bool hasStreams(const Code &code) {
  return anyOfKind<Instance>(code, [](const Instance &instance) { return !instance.streamed.empty(); });
}

/// Makes this thread's streamed stores visible to the others.
Code fence() { return evaluate(invoke("loopweave_fence")); }

Code prefetch(const Expr &address) {
  return evaluate(invoke("__builtin_prefetch", {cast("const void *", address + PrefetchBytes)}));
}

/// `code` with the loop's counter at that value.
Code at(const For &loop, const Expr &value, const Code &code) {
  return code.after({defineConstant(loop.head.counter->text, *loop.head.type, value)});
}

/// The same vector loop over other values, with another body.
Code over(For loop, const Expr &from, const Expr &to, const Code &body) {
  if (loop.head.from != from || loop.head.to != to) loop.lanes->wholeVector = 0;
  loop.head.from = from;
  loop.head.to = to;
  loop.body = body;
  return codeOf(std::move(loop));
}

/// What each iteration of a vector loop stores and reads along rows.
struct RowAccesses {
  struct Line {
    int variable = -1;
    Expr buffer, element;
  };
  NameScope &names;
  Expr lane;
  std::vector<Line> stores = {};
  std::vector<Load> inputs = {};
};

class Streamer {
public:
  Streamer(const PassInput &input, std::map<int, Expr> isLarge) : input(input), isLarge(std::move(isLarge)) {}

  Code rewrite(Code code) const {
    return mapTopLevel(std::move(code), [&](Stmt statement) -> Code {
      if (auto *instance = statement.as<Instance>()) return redirect(std::move(*instance), nullptr);
      if (const auto *loop = statement.as<For>())
        if (const Code lines = inLines(*loop); !lines.empty()) return lines.scoped();
      for (Code *body : bodiesOf(statement)) *body = rewrite(std::move(*body));
      return statement;
    });
  }

private:
  const Variable &variableAt(int index) const { return input.region.variables[index]; }
  Expr address(const Expr &element) const { return cast(input.region.target.sizeType, addressOf(element)); }

  /// The body of a vector loop, with the stores that happen in each iteration going to lines.
  Code fillLines(Code code, RowAccesses &rows) const {
    return mapTopLevel(std::move(code), [&](Stmt statement) -> Code {
      if (auto *instance = statement.as<Instance>()) return redirect(std::move(*instance), &rows);
      if (statement.as<If>() || statement.as<For>()) return rewrite(std::move(statement));
      for (Code *body : bodiesOf(statement)) *body = fillLines(std::move(*body), rows);
      return statement;
    });
  }

  /// Lets the streamed stores of a statement go to a line or a scalar first.
  Code redirect(Instance instance, RowAccesses *rows) const {
    for (const Load &load : instance.loads)
      if (rows && load.row && std::ranges::count(rows->inputs, load.row, &Load::row) == 0) rows->inputs.push_back(load);
    NameScope names(input.taken);
    Code before, after;
    for (const StreamedStore &store : std::exchange(instance.streamed, {})) {
      const Variable &variable = variableAt(store.variable);
      Expr value;
      if (rows && store.mayFillLine &&
          (rows->stores.empty() || variableAt(rows->stores.front().variable).bytes == variable.bytes)) {
        rows->stores.push_back({store.variable, name(rows->names.claim(variable.name + "_line")), store.element});
        value = subscript(rows->stores.back().buffer, rows->lane);
      } else if (variable.bytes % WordBytes == 0) {
        value = name(names.claim(variable.name + "_value"));
        before += declare(defineVariable(value->text, namedType(variable.type)));
        after += codeOf(StreamStore{addressOf(store.element), value, store.variable})
                     .when(isLarge.at(store.variable), assign(store.element, value));
      } else {
        continue;
      }
      if (store.isUpdate) before += assign(value, store.element);
      for (const AccessId &site : store.sites)
        instance.body = replaceSite(std::move(instance.body), site, [&](const Expr &) { return value; });
    }
    if (!before.empty()) instance.body = before + instance.body.scoped() + after;
    return codeOf(std::move(instance));
  }

  /// Empty if the loop has nothing to stream or to prefetch.
  Code inLines(const For &loop) const {
    constexpr std::int64_t FewElements = 32, ManyElements = 1024;
    if (!loop.isPlainVector() || loop.head.step != 1) return {};
    // Data that is worth streaming out comes from memory too, so a producer's loop over a tile prefetches the next
    // ones.
    const bool overTile = loop.lanes->longestRow >= FewElements && loop.lanes->longestRow <= ManyElements;
    if (!overTile && !hasStreams(loop.body)) return {};
    NameScope names(input.taken, codeOf(loop));
    RowAccesses rows{names, name(names.claim("lane"))};
    const Code body = fillLines(loop.body, rows);
    if (!rows.stores.empty()) return withEdges(loop, body, rows);
    if (!overTile || rows.inputs.empty()) return {};
    return prefetchTile(loop, rows) + over(loop, loop.head.from, loop.head.to, body);
  }

  Code prefetchTile(const For &loop, const RowAccesses &rows) const {
    const Expr line = name(rows.names.claim(loop.head.counter->text + "_line"));
    Code ahead;
    for (const Load &load : rows.inputs) ahead += prefetch(address(load.element));
    Expr anyLarge;
    for (const auto &[variable, test] : isLarge) anyLarge = either(anyLarge, test);
    const bool always = std::ranges::any_of(isLarge, [](const auto &entry) { return !entry.second; });
    return at(loop, cast(*loop.head.type, line), ahead)
        .under({line, wideType(), loop.head.from, loop.head.to, CacheLine / WordBytes})
        .when(always ? Expr() : anyLarge);
  }

  /// The whole lines in `[first, last)`. Addresses are stepped, because after a streamed store a compiler loads every
  /// size and pointer again.
  Code wholeLines(const For &loop, const Code &body, const RowAccesses &rows, const LoopHead &lines) const {
    Code start, each, stores;
    for (const Load &load : rows.inputs) {
      const Expr ahead = name(rows.names.claim("ahead"));
      start += declare(defineVariable(ahead->text, namedType(input.region.target.sizeType), address(load.element)));
      each += prefetch(ahead) + assign(ahead, variableAt(load.variable).bytes * lines.step, Operator::Add);
    }
    for (const auto &[variable, buffer, element] : rows.stores) {
      const Expr next = name(rows.names.claim(variableAt(variable).name + "_next"));
      start += declare(defineVariable(next->text, namedType("char *"), cast("char *", addressOf(element))));
      Definition line = defineVariable(buffer->text, namedType(variableAt(variable).type));
      line.extents = {lines.step};
      line.isAligned = true;
      each += declare(line);
      stores += codeOf(StreamStore{next, buffer, variable, true}) + assign(next, CacheLine, Operator::Add);
    }
    For lanes{{rows.lane, lines.type, 0, lines.step}, at(loop, lines.counter + rows.lane, body), {}, loop.lanes};
    lanes.lanes->wholeVector = lines.step;
    lanes.lanes->copiesRegisters = false;
    return at(loop, lines.from, start + (each + codeOf(lanes) + stores).under(lines));
  }

  /// The loop is lined up with the first array that it streams.
  Code withEdges(const For &loop, const Code &body, const RowAccesses &rows) const {
    const auto &[counter, type, from, to, step] = loop.head;
    const RowAccesses::Line &leader = rows.stores.front();
    const std::int64_t bytes = variableAt(leader.variable).bytes, width = CacheLine / bytes;
    const auto derived = [&](const char *suffix) { return name(rows.names.claim(loop.head.counter->text + suffix)); };
    const Expr line = derived("_line"), first = derived("_aligned"), last = derived("_rest");
    const Expr gap = cast(wideType(), unary(Operator::Negate, address(leader.element)) % CacheLine / bytes);
    const Code plain = mapKind<Instance>(loop.body, [](Instance instance) {
      instance.streamed.clear();
      return codeOf(std::move(instance));
    });
    Code code = declare(defineVariable(first->text, wideType(), to));
    code += (at(loop, from, assign(first, from + gap)) + assign(first, to).when(less(to, first))).when(less(from, to));
    code += declare(defineConstant(last->text, *type, cast(*type, first + (to - first) / width * width)));
    code += wholeLines(loop, body, rows, {line, type, cast(*type, first), last, width}).when(less(first, last));
    const Expr side = intName(rows.names.claim("side")), begin = derived("_from"), end = derived("_to");
    code += over(loop, begin, end, plain)
                .after({defineConstant(begin->text, *type, choose(side, last, from)),
                        defineConstant(end->text, *type, choose(side, to, cast(*type, first)))})
                .under({side, intType(), 0, 2});
    // Short rows would lose up to a tenth of their speed as an edge, so small work keeps a loop of its own.
    return code.when(isLarge.at(leader.variable), over(loop, from, to, plain));
  }

  const PassInput &input;
  const std::map<int, Expr> isLarge; ///< By variable; no test for one that is streamed at any size.
};

bool streamsOutsideTeams(const Code &code) {
  return hasStreams(mapKind<Team>(code, [](const Team &) { return Code(); }));
}

/// A team's threads may read what this one has streamed alone, and any thread what they have streamed.
Code withFences(Code code) {
  const Code before = streamsOutsideTeams(code) ? fence() : Code();
  return mapKind<Team>(std::move(code), [&](Team team) {
    if (hasStreams(team.body)) team.body += fence(), team.endsWithBarrier = true;
    return before + codeOf(std::move(team));
  });
}

} // namespace

Code streamStores(Code code, const PassInput &input) {
  NameScope names(input.taken);
  std::vector<Definition> tests;
  std::map<int, Expr> isLarge;
  forEachOfKind<Instance>(code, [&](const Instance &instance) {
    for (const StreamedStore &store : instance.streamed)
      if (const auto [entry, isNew] = isLarge.try_emplace(store.variable); isNew && store.isLarge)
        entry->second = names.define(input.region.variables[store.variable].name + "_is_large", store.isLarge, tests);
  });
  if (isLarge.empty()) return code;
  return (Streamer(input, isLarge).rewrite(withFences(std::move(code))).scoped() + fence()).after(tests);
}

} // namespace loopweave::passes
