#include "transforms/autoschedule/Recipe.h"

#include "analysis/model/Names.h"
#include "transforms/cost/Machine.h"
#include "transforms/cost/Work.h"
#include "transforms/schedule/Stages.h"

#include <cmath>
#include <ranges>

namespace loopweave::autoschedule {

void Recipe::append(const Recipe &more) {
  directives.insert(directives.end(), more.directives.begin(), more.directives.end());
  onNests.insert(onNests.end(), more.onNests.begin(), more.onNests.end());
}

Recipe Recipe::withoutThreads() const {
  Recipe serial = *this;
  std::erase_if(serial.directives, [](const Directive &each) {
    return each.name == "parallel" || each.name == "threshold" || each.name == "dynamic" || each.name == "stream";
  });
  return serial;
}

std::string spelled(const std::vector<Recipe> &recipes) {
  std::vector<std::string> words;
  for (const Recipe &recipe : recipes) {
    for (const Directive &directive : recipe.directives) words.push_back(directive.spelling());
    for (const auto &[loop, directive] : recipe.onNests)
      words.push_back(directive.spelling() + " on loop " + std::to_string(loop + 1));
  }
  return join(words, " ");
}

bool changesOrder(const std::vector<Recipe> &recipes) {
  static const std::set<std::string> keeping{"dynamic", "parallel",  "split",    "stage",
                                             "stream",  "threshold", "vectorize"};
  return std::ranges::any_of(recipes, [](const Recipe &recipe) {
    return std::ranges::any_of(recipe.directives, [](const Directive &each) { return !keeping.contains(each.name); }) ||
           std::ranges::any_of(recipe.onNests, [](const auto &each) { return !keeping.contains(each.second.name); });
  });
}

Directive directiveAt(const Location &location, const std::string &name, const Names &words,
                      const std::vector<std::int64_t> &sizes) {
  Directive made{.name = name, .location = location};
  for (const std::string &word : words) made.arguments.push_back({word, location, true});
  for (const std::int64_t size : sizes) made.arguments.push_back({std::to_string(size), location, false, size});
  return made;
}

std::int64_t roundedCount(double number) {
  number = std::clamp(number, 1.0, 1e9);
  const double unit = std::pow(10, std::max(std::floor(std::log10(number)) - 1, 0.0));
  return std::llround(std::round(number / unit) * unit);
}

Writer::Writer(const Survey &survey, const Nest &nest) : recipe{survey.pragmaIndex}, survey(survey) {
  for (const Loop &loop : survey.tree.loops) taken.insert(loop.name);
  focus(nest);
}

std::string Writer::nameOfSourceLoop(int statement, int level) {
  const Region &region = survey.region;
  const int loop = region.statements[statement].loops[level];
  const Names &names = region.loops[loop].stageNames;
  for (const std::string &name : names) {
    if (!namesStage(region, survey.pragma, name) || taken.contains(name)) continue;
    const std::vector<Stage> found = stagesNamed(region, survey.pragma, name, survey.location);
    if (found.size() == 1 && found[0].depth == level && contains(found[0].statements(), statement)) return name;
  }
  const std::set<std::string> words = identifiersIn(names.empty() ? "" : names.front());
  const std::string name = (words.empty() ? "nest" : *words.begin()) + "_" + std::to_string(loop + 1);
  recipe.onNests.emplace_back(loop, directive("stage", {name}));
  return name;
}

void Writer::focus(Span leaves, int depth) {
  const auto isStranger = [&](int leaf) {
    return (leaf < leaves.first || leaf >= leaves.last) && count(survey.tree.leaves[leaf].loops) > depth;
  };
  std::vector<int> strangers;
  for (int leaf = 0; leaf < count(survey.tree.leaves); leaf++)
    if (const int statement = survey.tree.leaves[leaf].statement;
        isStranger(leaf) && survey.pragma.first <= statement && statement < survey.pragma.last)
      strangers.push_back(leaf);
  stage.clear();
  if (strangers.empty()) return;
  const int own =
      std::ranges::max(leavesIn(leaves), {}, [&](int leaf) { return survey.statementOf(leaf).loops.size(); });
  const std::vector<int> &loops = survey.statementOf(own).loops;
  int level = survey.pragma.depth;
  for (const int stranger : strangers) level = std::max(level, commonDepth(loops, survey.statementOf(stranger).loops));
  stage = nameOfSourceLoop(survey.tree.leaves[own].statement, std::min(level, count(loops) - 1));
}

std::string Writer::stageName(const Nest &nest) {
  return nameOfSourceLoop(survey.tree.leaves[nest.main].statement, nest.depth);
}

Directive &Writer::add(const std::string &name, const Names &loops, const std::vector<std::int64_t> &sizes) {
  Names words;
  for (const std::string &loop : loops) words.push_back(qualified(loop));
  return recipe.directives.emplace_back(directive(name, words, sizes));
}

std::string Writer::fresh(const std::string &wanted) {
  std::string name = wanted;
  for (int number = 2; !taken.insert(name).second; number++) name = wanted + std::to_string(number);
  return name;
}

void Writer::nameLoops(Directive &made, const Names &names, const Names &defaults) const {
  if (names != defaults) made.as = directive("as", names).arguments;
}

Writer::Halves Writer::split(const std::string &loop, std::int64_t size) {
  const Halves halves{fresh(loop + "o"), fresh(loop + "i")};
  nameLoops(add("split", {loop}, {size}), {halves.outer, halves.inner}, {loop + "o", loop + "i"});
  return halves;
}

std::string Writer::block(const std::string &loop, std::int64_t size, const std::string &suffix) {
  const std::string outer = fresh(loop + suffix);
  nameLoops(add("split", {loop}, {size}), {outer, loop}, {});
  return outer;
}

std::string Writer::fuse(const std::string &outer, const std::string &inner) {
  const std::string both = fresh(outer + inner);
  nameLoops(add("fuse", {outer, inner}), {both}, {outer + inner});
  return both;
}

Names Writer::tile(const Names &loops, const std::vector<std::int64_t> &sizes, const std::string &name) {
  Names defaults, names;
  for (const char *suffix : {"o", "i"})
    for (const std::string &loop : loops) {
      defaults.push_back(loop + suffix);
      names.push_back(fresh(defaults.back()));
    }
  nameLoops(add(name, loops, sizes), names, defaults);
  return names;
}

void Writer::cache(int variable, const std::string &loop) {
  const Names &names = survey.region.variables[variable].names;
  if (!names.empty()) addVerbatim("cache", {names.front(), qualified(loop)});
}

/// The user's own threads keep their clauses, and the user may know of work that the model does not.
bool Writer::keepsUsersClauses(const Nest &nest, bool isPlain) const {
  for (const int leaf : leavesIn(nest.leaves))
    for (const int loop : survey.tree.leaves[leaf].loops | std::views::drop(nest.depth))
      if (const Loop &self = survey.tree.loops[loop];
          self.inherited && self.inherited->parallel &&
          (isPlain || self.inherited->orphaned || !self.inherited->parallelClauses.empty() ||
           !self.inherited->forClauses.empty() || cost::workOf(survey.region, survey.statementOf(leaf)).isUncertain))
        return true;
  return false;
}

bool Writer::limitThreads(const std::string &loop, const Nest &nest, double starts, bool uneven) {
  const double least = starts * cost::machine::ThreadWork / survey.cycles(nest);
  const std::optional<double> iterations = survey.iterations(nest);
  if (iterations.value_or(least) < least) return false;
  if (keepsUsersClauses(nest, recipe.directives.back().name == "parallel")) return true;
  if (!iterations) add("threshold", {loop}, {roundedCount(least)});
  if (uneven) add("dynamic", {loop});
  return true;
}

void Writer::threads(const std::string &name, const Names &loops, const Nest &nest, double starts, bool uneven) {
  add(name, loops);
  if (!limitThreads(loops.front(), nest, starts, uneven)) recipe.directives.pop_back();
}

void Writer::stream(const Nest &nest) {
  constexpr std::int64_t BeyondCaches = 1 << 25, LongRow = 256;
  const int loop = nest.path.back();
  const Statement &statement = survey.statementOf(nest.main);
  if (nest.depth > survey.pragma.depth || !survey.suitsLanes(loop) || survey.trips(loop).value_or(LongRow) < LongRow ||
      survey.target.architecture != "x86_64" || survey.iterations(nest).value_or(BeyondCaches) < BeyondCaches / 8.0)
    return;
  for (int index = 0; index < count(statement.accesses); index++) {
    const Access &store = statement.accesses[index];
    const Variable &variable = survey.region.variables[store.variable];
    const auto isOnlyUse = [&](const Statement &each) {
      return std::ranges::all_of(
          each.accesses, [&](const Access &access) { return access.variable != store.variable || &access == &store; });
    };
    if (store.isWrite && store.certain && variable.liveOut && !variable.names.empty() && variable.fieldRank == 0 &&
        survey.stride(nest.main, index, loop) == Stride::Unit && store.cells.is_bijective() &&
        std::ranges::all_of(survey.region.statements, isOnlyUse)) {
      recipe.directives.push_back(directive("stream", {variable.names.front()}, {BeyondCaches}));
      return; // A second stream gains nothing.
    }
  }
}

void Writer::lanes(const std::vector<Nest> &nests) {
  std::vector<int> loops;
  for (const Nest &nest : nests)
    for (const int leaf : leavesIn(nest.leaves))
      if (const int loop = survey.tree.leaves[leaf].loops.back();
          !contains(loops, loop) && survey.lacksLanes(loop) && survey.gainsFromLanes(loop))
        loops.push_back(loop);

  // One name serves for all the loops that have it, where they all suit.
  const auto allSuit = [&](const std::string &name, Span leaves) {
    return std::ranges::all_of(leavesIn(leaves), [&](int leaf) {
      return std::ranges::all_of(survey.tree.leaves[leaf].loops,
                                 [&](int loop) { return survey.nameOf(loop) != name || contains(loops, loop); });
    });
  };
  const std::string before = stage;
  std::set<std::string> done;
  for (const int loop : loops) {
    const std::string &name = survey.nameOf(loop);
    const Nest &nest = *std::ranges::find_if(
        nests, [&](const Nest &each) { return survey.tree.leavesOf(loop).first < each.leaves.last; });
    if (allSuit(name, {0, count(survey.tree.leaves)}))
      stage.clear();
    else if (allSuit(name, nest.leaves))
      focus(nest);
    else
      focus(survey.tree.leavesOf(loop), survey.tree.depthOf(loop));
    if (done.insert(qualified(name)).second) add("vectorize", {name});
  }
  stage = before;
}

} // namespace loopweave::autoschedule
