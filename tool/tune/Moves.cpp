#include "tool/tune/Moves.h"

#include "analysis/model/Strings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace loopweave {
namespace {

using Calls = std::vector<Call>;
using Words = std::vector<std::string>;

/// These state facts or name things. The search never adds or drops one.
bool isDeclaration(const Call &call) {
  return contains(Words{"stage", "assume", "scratch", "reassociate", "resident", "as"}, call.name);
}

struct Names {
  Words loops; ///< Outermost first.
  Words stages;
};

Names namesIn(const Survey &survey) {
  Names names;
  for (const Explanation &explanation : survey.explanations)
    for (const Explanation::Node &node :
         explanation.steps.empty() ? explanation.after : explanation.steps.back().loops) {
      Words &list = node.isLoop ? names.loops : names.stages;
      const std::string name = node.isLoop ? node.name.substr(node.name.rfind('.') + 1) : node.name;
      if (!contains(list, name)) list.push_back(name);
    }
  return names;
}

class Mover {
public:
  Mover(const Candidate &start, const Survey &survey) : start(start), names(namesIn(survey)) {}

  std::vector<Candidate> all() && {
    addIfMissing({"parallel"});
    addIfMissing({"vectorize"});
    scale(2, 1);
    scale(1, 2);
    for (const std::string &stage : names.stages) add({"stream", {stage}});
    addIfMissing({"compute_at"});
    swapLoops();
    scale(4, 1);
    scale(1, 4);
    scale(3, 2);
    scale(3, 4);
    replaceLoops();
    drop();
    addLoops();
    return std::move(found);
  }

private:
  /// Calls `visit` with a copy of the calls of each line, and with a function that offers them as a move.
  template <class Visit> void forEachLine(Visit visit) {
    for (size_t line = 0; line < start.size(); line++)
      visit(start[line].calls, [&](Calls calls) {
        Candidate moved = start;
        moved[line].calls = std::move(calls);
        if (moved != start && !contains(found, moved)) found.push_back(std::move(moved));
      });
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

  /// Moves a placement or a mark one loop out or in.
  void replaceLoops() {
    forEachArgument(
        {"compute_at", "store_at", "cache", "parallel", "vectorize"}, [&](Words arguments, size_t position) {
          std::vector<Words> lists;
          const size_t dot = arguments[position].rfind('.') + 1;
          const auto at = std::ranges::find(names.loops, arguments[position].substr(dot)) - names.loops.begin();
          for (const auto other : {at - 1, at + 1})
            if (at < count(names.loops) && other >= 0 && other < count(names.loops)) {
              arguments[position] = arguments[position].substr(0, dot) + names.loops[other];
              lists.push_back(arguments);
            }
          return lists;
        });
  }

  void drop() {
    forEachLine([&](const Calls &calls, auto offer) {
      for (int index = 0; index < count(calls); index++) {
        Calls rest = calls;
        rest.erase(rest.begin() + index);
        if (!isDeclaration(calls[index]) && (!rest.empty() || start.size() > 1)) offer(std::move(rest));
      }
    });
  }

  void add(const Call &call) {
    forEachLine([&](Calls calls, auto offer) {
      if (!contains(calls, call)) calls.push_back(call);
      offer(std::move(calls));
    });
  }

  void addIfMissing(const Call &call) {
    forEachLine([&](Calls calls, auto offer) {
      if (std::ranges::count(calls, call.name, &Call::name) == 0) calls.push_back(call);
      offer(std::move(calls));
    });
  }

  /// Tiles around the loops there are, another order for them, and unrolling.
  void addLoops() {
    for (size_t inner = names.loops.size(); inner-- > 0;) {
      const std::string &loop = names.loops[inner];
      if (inner > 0) {
        const std::string &outer = names.loops[inner - 1];
        add({"reorder", {loop, outer}});
        forEachLine([&](Calls calls, auto offer) {
          for (Call &call : calls) // The marks follow their loops into the tiles.
            for (std::string &argument : call.arguments)
              if (argument == outer || argument == loop) argument += call.name == "parallel" ? "o" : "i";
          calls.insert(calls.begin(), {"tile", {outer, loop, "32", "32"}});
          offer(std::move(calls));
        });
      }
      add({"unroll", {loop, "4"}});
    }
  }

  const Candidate &start;
  Names names;
  std::vector<Candidate> found;
};

} // namespace

std::vector<Candidate> neighbours(const Candidate &candidate, const Survey &survey) {
  return Mover(candidate, survey).all();
}

} // namespace loopweave
