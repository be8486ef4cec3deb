#include "transforms/autoschedule/Requests.h"

#include "analysis/model/Vocabulary.h"

namespace loopweave::autoschedule {
namespace {

/// A pragma with no directives yet, before a loop of the source.
Pragma pragmaOn(const Region &region, int loop, const Pragma &around) {
  const auto range = [&](int each) {
    std::vector<int> inside = interval(0, count(region.statements));
    std::erase_if(inside, [&](int statement) { return !contains(region.statements[statement].loops, each); });
    return std::pair(inside.front(), inside.back() + 1);
  };
  Pragma pragma{.directives = {}, .loop = loop, .blockFirst = around.first, .blockLast = around.last};
  std::tie(pragma.first, pragma.last) = range(loop);
  const std::vector<int> &loops = region.statements[pragma.first].loops;
  pragma.depth = indexOf(loops, loop);
  if (pragma.depth > around.depth) std::tie(pragma.blockFirst, pragma.blockLast) = range(loops[pragma.depth - 1]);
  return pragma;
}

/// What the recipes for one pragma put before each loop, each directive once.
std::map<int, std::vector<Directive>> nestDirectives(const std::vector<Recipe> &recipes, int pragma) {
  std::map<int, std::vector<Directive>> byLoop;
  for (const Recipe &recipe : recipes)
    for (const auto &[loop, directive] : recipe.onNests)
      if (recipe.pragma == pragma && std::ranges::count(byLoop[loop], directive.spelling(), &Directive::spelling) == 0)
        byLoop[loop].push_back(directive);
  return byLoop;
}

bool hasLanes(const std::vector<Recipe> &recipes) {
  return std::ranges::any_of(recipes, [](const Recipe &recipe) {
    return std::ranges::count(recipe.directives, "vectorize", &Directive::name) > 0;
  });
}

} // namespace

Requests::Requests(const Region &source) : base(source) {
  const auto isAuto = [](const Directive &directive) { return directive.name == "auto"; };
  for (int index = 0; index < count(base.pragmas); index++) {
    std::vector<Directive> &directives = base.pragmas[index].directives;
    if (const auto found = std::ranges::find_if(directives, isAuto); found != directives.end())
      byPragma.emplace(index, *found);
    std::erase_if(directives, isAuto);
  }
}

bool Requests::hasUsersSchedule() const {
  return std::ranges::any_of(base.pragmas, [](const Pragma &pragma) {
    return std::ranges::any_of(pragma.directives, [](const Directive &each) { return !onlyDeclares(each.name); });
  });
}

bool Requests::offloads() const {
  return std::ranges::any_of(byPragma, [](const auto &entry) { return !entry.second.arguments.empty(); });
}

bool Requests::isInsideAnother(int pragma) const {
  const Pragma &own = base.pragmas[pragma];
  return std::ranges::any_of(byPragma, [&](const auto &other) {
    return other.first > pragma && base.pragmas[other.first].first <= own.first &&
           own.last <= base.pragmas[other.first].last;
  });
}

void Requests::privatize(const std::vector<int> &variables) {
  Names names;
  for (const int variable : variables) names.push_back(base.variables[variable].nameInPragmas());
  premise = directiveAt(location(), "privatize", names);
}

std::vector<Recipe> Requests::withPremise(std::vector<Recipe> recipes) const {
  if (premise && !recipes.empty()) recipes.front().directives.insert(recipes.front().directives.begin(), *premise);
  if (dense && hasLanes(recipes)) recipes.back().directives.push_back(dense->directive);
  return recipes;
}

std::vector<Recipe> Requests::withOffloads(std::vector<Recipe> recipes) const {
  for (const auto &[index, request] : byPragma)
    if (!request.arguments.empty()) recipes.push_back({index, {{.name = "gpu", .location = request.location}}});
  return recipes;
}

Region Requests::with(const std::vector<Recipe> &chosen) const {
  const std::vector<Recipe> recipes = withPremise(chosen);
  Region region = base;
  region.pragmas.clear();
  if (dense && hasLanes(recipes)) region.specializations = {*dense};
  for (int index = 0; index < count(base.pragmas); index++) {
    Pragma own = base.pragmas[index];
    for (const auto &[loop, directives] : nestDirectives(recipes, index))
      region.pragmas.emplace_back(pragmaOn(base, loop, own)).directives = directives;
    for (const Recipe &recipe : recipes)
      if (recipe.pragma == index)
        own.directives.insert(own.directives.end(), recipe.directives.begin(), recipe.directives.end());
    if (!own.directives.empty()) region.pragmas.push_back(own);
  }
  return region;
}

Explanation::Alternative Requests::linesFor(const std::vector<Recipe> &chosen) const {
  const std::vector<Recipe> recipes = withPremise(chosen);
  constexpr std::size_t Columns = 100;
  Explanation::Alternative lines;
  const auto addLines = [&](const std::vector<Directive> &directives, const Location &location) {
    for (const Directive &directive : directives) {
      if (&directive == &directives.front() || lines.back().first.size() + directive.spelling().size() >= Columns)
        lines.emplace_back("#pragma weave", location);
      lines.back().first += " " + directive.spelling();
    }
  };
  for (const auto &[index, request] : byPragma) {
    for (const Recipe &recipe : recipes)
      if (recipe.pragma == index) addLines(recipe.directives, request.location);
    for (const auto &[loop, directives] : nestDirectives(recipes, index))
      addLines(directives, base.loops[loop].location);
  }
  return lines;
}

} // namespace loopweave::autoschedule
