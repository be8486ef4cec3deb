// Small Regions, written in isl's notation.
#pragma once

#include "analysis/dependence/Judge.h"
#include "transforms/directives/Directives.h"
#include "transforms/lower/Lower.h"

#include <cctype>
#include <sstream>

namespace loopweave::test {

struct Touch {
  std::string variable;
  bool isWrite = false;
  std::string cell; ///< `[i, j - 1]`
};

class Builder {
public:
  Builder() { region.assumptions = region.facts = anyParameters(); }

  /// Adds a nest with a loop for each letter of `counters`, around one statement for each list of touches.
  Builder &nest(const std::string &counters, const std::string &bounds,
                const std::vector<std::vector<Touch>> &statements) {
    std::vector<int> loops;
    for (const char counter : counters) {
      loops.push_back(count(region.loops));
      region.loops.push_back({.name = std::string(1, counter), .location = {}, .stageNames = {}});
    }
    const std::string instance = "[" + join(counters, ", ", [](char c) { return std::string(1, c); }) + "]";
    for (const std::vector<Touch> &touches : statements) {
      Statement statement;
      statement.loops = loops;
      statement.domain = isl::set(islContext(), "{ " + instance + " : " + bounds + " }");
      for (int position = 0; position < count(loops); position++)
        statement.code.counters.push_back({std::string(1, counters[position]), {}, dimension(count(loops), position)});
      for (const Touch &touch : touches) {
        const isl::map cells =
            isl::map(islContext(), "{ " + instance + " -> " + touch.cell + " }").intersect_domain(statement.domain);
        statement.accesses.push_back({.variable = variable(touch.variable, rankOut(cells)),
                                      .isWrite = touch.isWrite,
                                      .location = {},
                                      .spelling = touch.variable + touch.cell,
                                      .cells = cells,
                                      .crossing = cells,
                                      .site = count(statement.accesses)});
      }
      region.statements.push_back(statement);
    }
    return *this;
  }

  /// Puts directives on the last nest: `split i 4; parallel io`.
  Builder &pragma(const std::string &line) {
    const int loop = region.statements.back().loops.front(), last = count(region.statements);
    int first = last;
    while (first > 0 && region.statements[first - 1].loops.front() == loop) first--;
    Pragma pragma{{}, loop, 0, first, last, 0, last};
    std::istringstream directives(line);
    for (std::string text; std::getline(directives, text, ';');) {
      std::istringstream words(text);
      Directive &directive = pragma.directives.emplace_back();
      words >> directive.name;
      for (std::string word; words >> word;)
        directive.arguments.push_back(std::isdigit(word[0]) ? Argument{word, {}, false, std::stoll(word)}
                                                            : Argument{word, {}, true});
    }
    region.pragmas.push_back(pragma);
    return *this;
  }

  Region region;

private:
  /// A name that starts with `t` is a temporary's.
  int variable(const std::string &name, int rank) {
    const auto found = std::ranges::find(region.variables, name, &Variable::name);
    if (found != region.variables.end()) return static_cast<int>(found - region.variables.begin());
    Variable &made = region.variables.emplace_back();
    made.name = made.base = name;
    made.axes.resize(rank);
    made.bytes = 4;
    made.liveOut = name[0] != 't';
    return count(region.variables) - 1;
  }
};

/// Takes the last instance from a leaf.
inline void dropLast(Leaf &leaf) {
  leaf.counters = call(isl_map_subtract_domain, leaf.counters, leaf.counters.domain().lexmax());
  for (Route &route : leaf.routes)
    if (route.cells) route.cells = route.cells->intersect_domain(leaf.points());
}

inline Plan planOf(const Dataflow &flow) { return lower(flow, applyDirectives(flow).back().schedule); }

} // namespace loopweave::test
