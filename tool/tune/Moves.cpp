#include "tool/tune/Moves.h"

#include "analysis/model/Strings.h"
#include "analysis/model/Vocabulary.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace loopweave {
namespace {

using Calls = std::vector<DirectiveCall>;
using Words = std::vector<std::string>;

/// These state facts or name things. The search never adds or drops one.
bool isDeclaration(const DirectiveCall &call) { return onlyDeclares(call.name) || call.name == "as"; }

std::string loopPart(const std::string &name) { return name.substr(name.rfind('.') + 1); }

struct NamedNest {
  Words loops;       ///< Outermost first.
  std::string stage; ///< `out.`, where that tells its loops from those of other nests.
};

/// As the directives leave them, the last first.
std::vector<NamedNest> nestsIn(const SiteSummary &survey) {
  if (survey.explanations.empty()) return {};
  const Explanation &explanation = survey.explanations.front();
  const Explanation::Tree &tree = explanation.steps.empty() ? explanation.after : explanation.steps.back().loops;
  std::vector<NamedNest> nests;
  Words path;
  for (const Explanation::Node &node : tree) {
    path.resize(node.depth);
    if (node.isLoop) {
      path.push_back(loopPart(node.name));
      continue;
    }
    const bool isNamed = contains(survey.results, node.name) || contains(survey.temporaries, node.name);
    const bool isOnly = std::ranges::count(tree, node.name, &Explanation::Node::name) == 1;
    if (!path.empty()) nests.insert(nests.begin(), {path, isNamed && isOnly ? node.name + "." : ""});
  }
  const auto isRoot = [](const Explanation::Node &node) { return node.isLoop && node.depth == 0; };
  if (std::ranges::count_if(tree, isRoot) == 1)
    for (NamedNest &nest : nests) nest.stage.clear();
  return nests;
}

class NeighbourFinder {
public:
  NeighbourFinder(const Candidate &start, const SiteSummary &survey)
      : start(start), survey(survey), nests(nestsIn(survey)) {}

  std::vector<Candidate> all() && {
    addIfMissing("parallel");
    addIfMissing("vectorize");
    addStreams();
    scale(2, 1);
    scale(1, 2);
    placeInBlocks();
    replaceLoops();
    swapLoops();
    scale(4, 1);
    scale(1, 4);
    for (const std::string &stage : survey.temporaries) add({{"inline", {stage}}});
    addIfMissing("compute_at");
    drop();
    scale(3, 2);
    scale(2, 3);
    scale(4, 3);
    scale(3, 4);
    for (const NamedNest &nest : nests) addLoops(nest);
    addCaches();
    return std::move(found);
  }

private:
  /// Calls `visit` with a copy of the calls of each line, and with a function that offers them as a move.
  template <class Visit> void forEachLine(Visit visit) {
    for (size_t line = 0; line < start.size(); line++) {
      // A line that only names a stage stands on one nest of a block, and the schedule is on the block.
      if (start.size() > 1 &&
          std::ranges::count(start[line].calls, "stage", &DirectiveCall::name) == count(start[line].calls))
        continue;
      visit(start[line].calls, [&](Calls calls) {
        Candidate moved = start;
        moved[line].calls = std::move(calls);
        if (moved != start && !contains(found, moved)) found.push_back(std::move(moved));
      });
    }
  }

  /// `change` gets a call and the position of an argument, and returns new argument lists.
  template <class Change> void forEachArgument(const Words &directives, Change change) {
    forEachLine([&](const Calls &calls, auto offer) {
      for (size_t index = 0; index < calls.size(); index++)
        for (size_t position = 0; contains(directives, calls[index].name) && position < calls[index].arguments.size();
             position++)
          for (Words &arguments : change(calls[index].arguments, position)) {
            Calls changed = calls;
            changed[index].arguments = std::move(arguments);
            offer(std::move(changed));
          }
    });
  }

  bool has(const std::string &directive, const std::string &argument) const {
    return std::ranges::any_of(start, [&](const CandidateLine &line) {
      return std::ranges::any_of(line.calls, [&](const DirectiveCall &call) {
        return call.name == directive && contains(call.arguments, argument);
      });
    });
  }

  void add(const Calls &more) {
    forEachLine([&](Calls calls, auto offer) {
      if (!contains(calls, more.front())) llvm::append_range(calls, more);
      offer(std::move(calls));
    });
  }

  void addIfMissing(const std::string &directive) {
    forEachLine([&](Calls calls, auto offer) {
      if (std::ranges::count(calls, directive, &DirectiveCall::name) == 0) calls.push_back({directive});
      offer(std::move(calls));
    });
  }

  void addStreams() {
    Words plain = survey.results;
    std::erase_if(plain, [&](const std::string &array) { return has("stream", array); });
    if (plain.size() > 1) add({{"stream", plain}});
    for (const std::string &array : plain) add({{"stream", {array}}});
  }

  void scale(std::int64_t numerator, std::int64_t denominator) {
    forEachArgument(
        {"split", "tile", "unroll", "vectorize"}, [&](Words arguments, size_t position) -> std::vector<Words> {
          std::int64_t size = 0;
          if (llvm::StringRef(arguments[position]).getAsInteger(10, size) || size * numerator % denominator != 0)
            return {};
          arguments[position] = std::to_string(size * numerator / denominator);
          return {arguments};
        });
  }

  void swapLoops() {
    forEachArgument({"reorder"}, [](Words arguments, size_t position) -> std::vector<Words> {
      if (position > 0) std::swap(arguments[position - 1], arguments[position]);
      return {arguments};
    });
  }

  /// Moves a placement or a mark one loop out or in, and threads also two.
  void replaceLoops() {
    const auto moveBy = [&](const Words &directives, int distance) {
      forEachArgument(directives, [&](Words arguments, size_t position) {
        const std::string loop = loopPart(arguments[position]);
        const std::string stage = arguments[position].substr(0, arguments[position].size() - loop.size());
        std::vector<Words> lists;
        for (const NamedNest &nest : nests)
          for (const int other : {indexOf(nest.loops, loop) - distance, indexOf(nest.loops, loop) + distance})
            if (contains(nest.loops, loop) && other >= 0 && other < count(nest.loops)) {
              arguments[position] = stage + nest.loops[other];
              lists.push_back(arguments);
            }
        return lists;
      });
    };
    moveBy({"compute_at", "store_at", "cache", "parallel", "vectorize"}, 1);
    moveBy({"parallel"}, 2);
  }

  /// Cuts the innermost loop into blocks, and computes the producers in each block instead of in each row.
  void placeInBlocks() {
    if (nests.empty()) return;
    const NamedNest &host = nests.front();
    const std::string &loop = host.loops.back(), outer = loop + "o";
    Candidate moved = start;
    for (CandidateLine &line : moved)
      for (DirectiveCall &call : line.calls)
        if (call.name == "compute_at" && call.arguments.size() == 1 &&
            contains(host.loops, loopPart(call.arguments[0])))
          call.arguments[0] = host.stage + outer;
    if (moved == start) return;
    NeighbourFinder next(moved, survey);
    next.add({{"split", {host.stage + loop, "256"}}, {"as", {outer, loop}}});
    llvm::append_range(found, next.found);
  }

  void drop() {
    forEachLine([&](const Calls &calls, auto offer) {
      for (int index = 0; index < count(calls); index++) {
        Calls rest = calls;
        const auto next = rest.erase(rest.begin() + index);
        if (next != rest.end() && next->name == "as") rest.erase(next);
        if (!isDeclaration(calls[index]) && (!rest.empty() || start.size() > 1)) offer(std::move(rest));
      }
    });
  }

  /// Another order, tiles, strips and unrolling. An inner loop keeps the name of the loop that it comes from, so the
  /// other directives still apply, and threads go to the outer one.
  void addLoops(const NamedNest &nest) {
    for (size_t level = nest.loops.size(); level-- > 0;) {
      const std::string &loop = nest.loops[level], name = nest.stage + loop;
      if (loop.empty()) continue;
      add({{"unroll", {name, "4"}}});
      if (level == 0) {
        add({{"split", {name, nest.loops.size() == 1 ? "4096" : "32"}}, {"as", {loop + "o", loop}}});
        continue;
      }
      const std::string &outer = nest.loops[level - 1];
      add({{"reorder", {name, nest.stage + outer}}});
      add({{"tile", {nest.stage + outer, name, "32", "64"}}, {"as", {outer + "o", loop + "o", outer, loop}}});
    }
  }

  /// Packed panels and accumulators, in a nest that is deep enough to use a copy many times.
  void addCaches() {
    if (nests.empty() || nests.front().loops.size() < 4) return;
    const NamedNest &nest = nests.front();
    for (const std::string &array : llvm::concat<const std::string>(survey.inputs, survey.results))
      for (const std::string &loop : llvm::drop_end(nest.loops, 2))
        if (!has("cache", array)) add({{"cache", {array, nest.stage + loop}}});
  }

  const Candidate &start;
  const SiteSummary &survey;
  std::vector<NamedNest> nests;
  std::vector<Candidate> found;
};

} // namespace

std::vector<Candidate> neighbours(const Candidate &candidate, const SiteSummary &survey) {
  return NeighbourFinder(candidate, survey).all();
}

} // namespace loopweave
