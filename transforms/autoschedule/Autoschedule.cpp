#include "transforms/autoschedule/Autoschedule.h"

#include "analysis/model/Limits.h"
#include "analysis/model/Vocabulary.h"
#include "transforms/autoschedule/Patterns.h"
#include "transforms/directives/Directives.h"
#include "transforms/prepare/Prepare.h"

#include <deque>

namespace loopweave {
namespace {

using namespace autoschedule;

bool isAuto(const Directive &directive) { return directive.name == "auto"; }

std::string spelled(const std::vector<Directive> &directives) {
  return join(directives, " ", std::mem_fn(&Directive::spelling));
}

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

class ScheduleSearch {
public:
  ScheduleSearch(const Region &source, const std::function<void(const Region &)> &attempt)
      : source(source), base(source), attempt(attempt) {
    for (int index = 0; index < count(base.pragmas); index++) {
      std::vector<Directive> &directives = base.pragmas[index].directives;
      if (const auto found = std::ranges::find_if(directives, isAuto); found != directives.end())
        requests.emplace(index, *found);
      std::erase_if(directives, isAuto);
    }
  }

  Autoscheduled run() {
    try {
      search();
    } catch (const Refusal &) { // Of the user's own directives.
      throw;
    } catch (const std::exception &failure) {
      note(failure);
    }
    resetIslBudget();
    Autoscheduled result{std::nullopt, !chosen.empty(), {}, faults};
    chosen = withOffloads(chosen);
    if (!chosen.empty() || has([](const Directive &each) { return !onlyDeclares(each.name); }))
      result.region = with(chosen);
    describe(result.explanation);
    return result;
  }

private:
  void search() {
    Region prepared = base;
    applyDeclarations(prepared);
    if (!has([](const Directive &directive) { return directive.name == "distribute"; })) mergeStatements(prepared);
    inlineStages(prepared);
    const Dataflow flow(prepared);
    const std::vector<Applied> history = applyDirectives(flow);
    std::deque<Survey> surveys;
    std::vector<Choice> choices;
    for (const auto &[index, request] : requests) {
      if (isInsideAnother(index)) continue;
      Survey &survey = surveys.emplace_back(flow, history.empty() ? sourceSchedule(prepared) : history.back().schedule,
                                            index, request.location);
      survey.offloads = !request.arguments.empty();
      for (const Choice &choice : plan(survey)) choices.push_back(choice);
    }
    choose(choices);
  }

  /// Takes note of an exception that is no refusal: a spent budget, or else a fault.
  void note(const std::exception &failure, const std::string &schedule = "") {
    if (islBudgetSpent()) {
      spent++;
      obstacle = "they are too intricate to work out within the limit on isl operations";
      return;
    }
    obstacle = "auto gave up on " + (schedule.empty() ? "these loops" : schedule) +
               ", because of a fault in loopweave: " + failure.what();
    faults.push_back({requests.begin()->second.location, obstacle});
  }

  bool has(const std::function<bool(const Directive &)> &test) const {
    return std::ranges::any_of(base.pragmas,
                               [&](const Pragma &pragma) { return std::ranges::any_of(pragma.directives, test); });
  }

  bool isInsideAnother(int index) const {
    const Pragma &own = base.pragmas[index];
    return std::ranges::any_of(requests, [&](const auto &other) {
      return other.first > index && base.pragmas[other.first].first <= own.first &&
             own.last <= base.pragmas[other.first].last;
    });
  }

  /// Loops that cannot be offloaded are refused as they would be under `gpu`, and not left on the host.
  std::vector<Recipe> withOffloads(std::vector<Recipe> recipes) const {
    for (const auto &[index, request] : requests)
      if (!request.arguments.empty()) recipes.push_back({index, {{.name = "gpu", .location = request.location}}});
    return recipes;
  }

  std::vector<Choice> plan(const Survey &survey) const {
    const Pragma &pragma = survey.pragma;
    std::vector<int> leaves = interval(0, count(survey.tree.leaves));
    std::erase_if(leaves, [&](int leaf) {
      return !contains(interval(pragma.first, pragma.last), survey.tree.leaves[leaf].statement);
    });
    if (leaves.empty()) return {};
    const Span span{leaves.front(), leaves.back() + 1};

    const auto isBegun = [&](const Nest &nest) {
      const int statement = survey.tree.leaves[nest.main].statement;
      const auto hosts = [&](const Placement &placement) { return contains(placement.host.statements, statement); };
      return std::ranges::any_of(survey.tree.placements, hosts) ||
             std::ranges::any_of(survey.region.pragmas, [&](const Pragma &other) {
               const auto shapes = [](const Directive &each) {
                 return !onlyDeclares(each.name) && each.name != "inline" && each.name != "stream";
               };
               return other.first <= survey.tree.leaves[nest.leaves.last - 1].statement &&
                      survey.tree.leaves[nest.leaves.first].statement < other.last &&
                      std::ranges::any_of(other.directives, shapes);
             });
    };
    const std::vector<Nest> nests = survey.nestsIn(span, pragma.depth);
    if (std::ranges::none_of(nests, isBegun)) return planStages(survey, span, pragma.depth);
    std::vector<Choice> choices;
    for (const Nest &nest : nests) {
      const auto moves = [&](const Placement &placement) {
        return contains(placement.statements, survey.tree.leaves[nest.main].statement);
      };
      if (std::ranges::none_of(survey.tree.placements, moves))
        choices.push_back(isBegun(nest) ? completeNest(survey, nest) : planNest(survey, nest));
    }
    return choices;
  }

  Region with(const std::vector<Recipe> &recipes) const {
    Region region = base;
    region.pragmas.clear();
    for (int index = 0; index < count(base.pragmas); index++) {
      Pragma own = base.pragmas[index];
      for (const auto &[loop, directives] : nestDirectives(recipes, index))
        region.pragmas.emplace_back(pragmaOn(base, loop, own)).directives = directives;
      for (const Recipe &recipe : recipes)
        if (recipe.pragma == index)
          own.directives.insert(own.directives.end(), recipe.directives.begin(), recipe.directives.end());
      if (!own.directives.empty()) region.pragmas.push_back(own);
    }
    for (const Recipe &recipe : recipes)
      for (const auto &[loop, clauses] : recipe.clauses)
        if (!region.loops[loop].openmp) region.loops[loop].openmp = clauses;
    return region;
  }

  /// Keeps these recipes if they are legal together with those that were kept before.
  bool keep(const std::vector<Recipe> &more) {
    std::vector<Recipe> all = chosen;
    all.insert(all.end(), more.begin(), more.end());
    const std::string text = join(all, " ", [](const Recipe &recipe) { return spelled(recipe.directives); });
    if (count(refused) + spent * limits::AutoAttempts / 2 >= limits::AutoAttempts || refused.contains(text))
      return false;
    try {
      attempt(with(withOffloads(all)));
      chosen = all;
    } catch (const Refusal &refusal) {
      refused.insert(text);
      obstacle = refusal.diagnostic.message;
      for (const Note &note : refusal.diagnostic.notes)
        if (note.fix) obstacle += "; " + note.message;
    } catch (const std::exception &failure) { // A simpler schedule may well get through.
      refused.insert(text);
      note(failure, text);
    }
    allowIslOperations();
    return !refused.contains(text);
  }

  /// Drops recipes that say nothing, and replaces a choice that has none by those for its parts.
  void open(Choice choice, std::vector<Choice> &opened) {
    std::erase_if(choice.recipes, [](const Recipe &recipe) { return recipe.directives.empty(); });
    for (const std::string &line : choice.advice)
      if (!contains(advice, line)) advice.push_back(line);
    if (!choice.recipes.empty())
      opened.push_back(choice);
    else if (choice.otherwise)
      for (const Choice &part : choice.otherwise()) open(part, opened);
  }

  void choose(const std::vector<Choice> &choices) {
    std::vector<Choice> opened;
    for (const Choice &choice : choices) open(choice, opened);
    std::vector<Recipe> favourites;
    favourites.reserve(opened.size());
    for (const Choice &choice : opened) favourites.push_back(choice.recipes.front());
    if (opened.empty() || keep(favourites)) return;
    if (opened.size() > 1) { // Halving finds the one that fails without proving the others again and again.
      const auto middle = opened.begin() + count(opened) / 2;
      choose({opened.begin(), middle});
      return choose({middle, opened.end()});
    }
    if (std::ranges::none_of(opened[0].recipes, [&](const Recipe &recipe) { return keep({recipe}); }) &&
        opened[0].otherwise)
      choose(opened[0].otherwise());
  }

  void describe(Explanation &explanation) const {
    constexpr std::size_t Columns = 100;
    const auto addLines = [&](const std::vector<Directive> &directives, const Location &location) {
      for (const Directive &directive : directives) {
        if (&directive == &directives.front() ||
            explanation.pragmas.back().size() + directive.spelling().size() >= Columns) {
          explanation.pragmas.emplace_back("#pragma weave");
          explanation.pragmaLocations.push_back(location);
        }
        explanation.pragmas.back() += " " + directive.spelling();
      }
    };
    for (const auto &[index, request] : requests) {
      for (const Recipe &recipe : chosen)
        if (recipe.pragma == index) addLines(recipe.directives, request.location);
      for (const auto &[loop, directives] : nestDirectives(chosen, index))
        addLines(directives, source.loops[loop].location);
    }
    for (const Recipe &recipe : chosen)
      explanation.remarks.insert(explanation.remarks.end(), recipe.remarks.begin(), recipe.remarks.end());
    if (chosen.empty()) explanation.remarks.push_back("auto leaves these loops as they are: " + whyNothingHelps());
    explanation.remarks.insert(explanation.remarks.end(), advice.begin(), advice.end());
    for (const Diagnostic &fault : faults)
      if (!chosen.empty() || fault.message != obstacle) explanation.remarks.push_back(fault.message);
  }

  std::string whyNothingHelps() const {
    for (const Statement &statement : source.statements)
      if (!statement.effects.empty())
        return "they must keep their order around " + statement.effects.front().description;
    return obstacle.empty() ? "they are too small to gain, or no order that keeps the results is likely to be faster"
                            : obstacle;
  }

  const Region &source;
  Region base; ///< Without the word `auto`.
  const std::function<void(const Region &)> &attempt;
  std::map<int, Directive> requests; ///< By pragma.
  std::vector<Recipe> chosen;
  std::set<std::string> refused;
  int spent = 0;        ///< Attempts that used up their budget.
  std::string obstacle; ///< Why the last attempt was refused.
  std::vector<std::string> advice;
  std::vector<Diagnostic> faults;
};

} // namespace

bool asksForAuto(const Region &region) {
  return std::ranges::any_of(region.pragmas,
                             [](const Pragma &pragma) { return std::ranges::any_of(pragma.directives, isAuto); });
}

Autoscheduled chooseSchedule(const Region &region, const std::function<void(const Region &)> &attempt) {
  return ScheduleSearch(region, attempt).run();
}

} // namespace loopweave
