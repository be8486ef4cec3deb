#include "transforms/autoschedule/Autoschedule.h"

#include "analysis/model/Allowance.h"
#include "analysis/model/Limits.h"
#include "transforms/autoschedule/Appraiser.h"
#include "transforms/autoschedule/Patterns.h"
#include "transforms/autoschedule/UnitStrides.h"
#include "transforms/autoschedule/WorkArrays.h"
#include "transforms/prepare/Prepare.h"

#include <cmath>
#include <deque>

namespace loopweave {
namespace {

using namespace autoschedule;

/// A Choice with its proposals in the order of the cost model, and without those that would not gain.
struct Ranking {
  struct Entry {
    Proposal proposal;          ///< Or else, if it is empty:
    std::vector<Ranking> parts; ///< the nests inside, each by itself.
    cost::Cycles saving;
  };
  Choice choice;
  std::vector<Entry> entries = {};
};

std::vector<Recipe> favouritesOf(const std::vector<Ranking> &rankings, std::size_t place = 0) {
  std::vector<Recipe> recipes;
  for (const Ranking &ranking : rankings) {
    if (ranking.entries.empty()) continue;
    const Ranking::Entry &entry = ranking.entries[place < ranking.entries.size() ? place : 0];
    if (!entry.proposal.empty()) recipes.push_back(entry.proposal.front());
    std::ranges::move(favouritesOf(entry.parts), std::back_inserter(recipes));
  }
  return recipes;
}

/// As in `2.5x`.
std::string times(double cycles, double saving) {
  const std::int64_t tenths = std::llround(10 * cycles / std::max(cycles - saving, 1.0));
  return std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) + "x";
}

class ScheduleSearch {
public:
  ScheduleSearch(const Region &source, const Options &options, const std::function<void(const Region &)> &attempt)
      : source(source), requests(source), leastGain(options.leastGain), dialect(options.offload), attempt(attempt) {}

  Autoscheduled run() {
    try {
      search();
    } catch (const Refusal &) { // Of the user's own directives.
      throw;
    } catch (const std::exception &failure) {
      note(failure);
    }
    resetIslBudget();
    Autoscheduled result{.tried = !chosen.empty(), .alternatives = alternatives, .faults = faults, .log = log};
    const std::vector<Recipe> recipes = requests.withOffloads(proved);
    if (!recipes.empty() || requests.hasUsersSchedule()) result.region = requests.with(recipes);
    result.lines = requests.linesFor(recipes);
    if (recipes.empty()) result.obstacle = whyNothingHelps();
    if (recipes.empty()) result.remedy = advice.empty() ? obstacle : advice.front();
    result.remarks = advice;
    for (const Diagnostic &fault : faults)
      if (fault.message != result.obstacle) result.remarks.push_back(fault.message);
    return result;
  }

private:
  void search() {
    auto loops = std::make_unique<PreparedLoops>(requests.base);
    if (const std::vector<int> arrays = requests.offloads() ? std::vector<int>() : workArrays(requests.base, *loops);
        !arrays.empty()) {
      requests.privatize(arrays);
      loops = std::make_unique<PreparedLoops>(withPrivateCopies(requests.base, arrays));
    }
    likely.emplace(requests.base);
    if (!requests.offloads()) {
      requests.dense = unitStrides(requests.base, *likely, requests.location());
      appraiser.emplace(requests, *likely);
    }
    if (!appraised({})) appraiser.reset();

    std::deque<Survey> surveys;
    std::vector<Choice> choices;
    for (const auto &[index, request] : requests.byPragma) {
      if (requests.isInsideAnother(index)) continue;
      Survey &survey = surveys.emplace_back(*loops, index, request.location, *likely);
      survey.offloads = !request.arguments.empty();
      survey.keepsRegistersAcrossBarriers = dialect == Options::Offload::OpenMP;
      std::ranges::move(planPragma(survey), std::back_inserter(choices));
    }
    const std::vector<Ranking> rankings = rank(choices);
    choose(rankings);
    for (std::size_t place = 0; place < limits::AutoAlternatives; place++)
      if (const std::vector<Recipe> other = favouritesOf(rankings, place);
          spelled(other) != spelled(chosen) && (place == 0 || spelled(other) != spelled(favouritesOf(rankings))))
        alternatives.push_back(requests.linesFor(other));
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
    if (std::ranges::count(faults, obstacle, &Diagnostic::message) == 0)
      faults.push_back({requests.location(), obstacle});
  }

  /// Runs some work on a schedule, and returns whether it got through.
  bool survives(const std::vector<Recipe> &recipes, unsigned long operations, const std::function<void()> &work) {
    const std::string text = spelled(recipes);
    if (refused.contains(text) || spent >= limits::AutoOverruns) return false;
    resetIslBudgetTo(operations >> spent); // So all overruns together take less than two whole budgets.
    try {
      work();
    } catch (const Refusal &refusal) {
      refused.insert(text);
      obstacle = refusal.diagnostic.message;
      for (const Note &note : refusal.diagnostic.notes)
        if (note.fix) obstacle += "; " + note.message;
    } catch (const std::exception &failure) { // A simpler schedule may well get through.
      refused.insert(text);
      note(failure, text);
    }
    resetIslBudget();
    if (refused.contains(text)) log.push_back(text + ": " + obstacle);
    return !refused.contains(text);
  }

  std::optional<cost::Estimate> appraised(const std::vector<Recipe> &recipes) {
    std::optional<cost::Estimate> estimate;
    if (appraiser) survives(recipes, limits::AutoDraftOperations, [&] { estimate = appraiser->estimate(recipes); });
    return estimate;
  }

  bool isRanked(const Choice &choice) const {
    return appraiser && !choice.isOwed && appraiser->draftsMade() < limits::AutoDrafts;
  }

  /// What a recipe saves, if that is worth a change: enough on several cores, and no loss on one.
  std::optional<cost::Cycles> savingOf(const Recipe &recipe, const Choice &choice) {
    if (!isRanked(choice)) return cost::Cycles();
    const std::optional<cost::Estimate> after = appraised({recipe});
    if (!after) return std::nullopt;
    const cost::Estimate &before = appraiser.value().estimate({});
    cost::Cycles own;
    for (const auto &[statement, cycles] : before.byStatement)
      if (contains(choice.statements, statement)) own = own + cycles;
    const cost::Cycles saving = before.cycles - after->cycles;
    log.push_back(spelled({recipe}) + ": " + times(own.usual, saving.usual) + ", and on one core " +
                  times(own.oneCore, saving.oneCore));
    if (leastGain > 0 && (own.usual < leastGain * (own.usual - saving.usual) || losesOnOneCore(own, own - saving)))
      return std::nullopt;
    return saving;
  }

  std::vector<Ranking> rank(const std::vector<Choice> &choices) {
    std::vector<Ranking> rankings;
    for (const Choice &choice : choices)
      if (Ranking ranking = rank(choice); !ranking.entries.empty()) rankings.push_back(std::move(ranking));
    return rankings;
  }

  Ranking rank(const Choice &choice) {
    for (const std::string &line : choice.advice)
      if (!contains(advice, line)) advice.push_back(line);
    Ranking ranking{choice};
    for (Proposal proposal : choice.proposals) {
      std::erase_if(proposal, [](const Recipe &recipe) { return recipe.directives.empty(); });
      for (; !proposal.empty(); proposal.erase(proposal.begin())) {
        if (const std::optional<cost::Cycles> saving = savingOf(proposal.front(), choice))
          ranking.entries.push_back({proposal, {}, *saving});
        if (!refused.contains(spelled({proposal.front()}))) break; // Its lesser forms would gain less still.
      }
    }
    if (choice.otherwise && (ranking.entries.empty() || (choice.partsCompete && isRanked(choice)))) {
      Ranking::Entry entry{{}, rank(std::exchange(ranking.choice.otherwise, {})()), {}};
      for (const Ranking &part : entry.parts) entry.saving = entry.saving + part.entries.front().saving;
      if (!entry.parts.empty()) ranking.entries.push_back(std::move(entry));
    }
    if (isRanked(choice)) sortBySaving(ranking);
    return ranking;
  }

  /// The patterns know things that the model does not, so one that they put later has to be clearly faster.
  void sortBySaving(Ranking &ranking) {
    // Parts start their threads again and again, and the model does not see their data pass from core to core.
    constexpr double Clearly = 1.1, ClearlyInParts = 1.25;
    double own = 0;
    for (const auto &[statement, cycles] : appraiser.value().estimate({}).byStatement)
      own += contains(ranking.choice.statements, statement) ? cycles.blended() : 0;
    const auto timeOf = [&](const Ranking::Entry &entry) { return own - entry.saving.blended(); };
    for (auto first = ranking.entries.begin(); first != ranking.entries.end(); ++first) {
      auto best = first;
      for (auto other = first + 1; other != ranking.entries.end(); ++other)
        if (timeOf(*other) * (other->parts.empty() ? Clearly : ClearlyInParts) < timeOf(*best)) best = other;
      std::rotate(first, best, best + 1);
    }
  }

  /// The recipes, and a threshold below which the original loops are faster.
  std::vector<Recipe> withThreshold(std::vector<Recipe> recipes) {
    if (!appraiser || leastGain == 0 || requests.hasUsersSchedule() || hasTeamOutside(source)) return recipes;
    const int pragma = recipes.back().pragma;
    // With work that the model cannot see, a new order may gain at any size.
    const Pragma &own = requests.base.pragmas[pragma];
    if (own.last - own.first < count(source.statements) ||
        (appraiser->estimate({}).isUncertain && changesOrder(recipes)))
      return recipes;
    if (const std::optional<std::int64_t> least = appraiser->breakEven(recipes, pragma))
      recipes.push_back({pragma, {directiveAt(requests.byPragma.at(pragma).location, "threshold", {}, {*least})}});
    return recipes;
  }

  /// Keeps these recipes if they are legal together with those that were kept before.
  bool keep(const std::vector<Recipe> &more) {
    std::vector<Recipe> all = chosen;
    all.insert(all.end(), more.begin(), more.end());
    if (failures >= limits::AutoAttempts || refused.contains(spelled(all))) return false;
    const bool isKept = survives(all, limits::AutoIslOperations, [&] {
      const std::vector<Recipe> complete = withThreshold(all);
      attempt(requests.with(requests.withOffloads(complete)));
      chosen = all, proved = complete;
    });
    failures += isKept ? 0 : 1;
    return isKept;
  }

  void choose(const std::vector<Ranking> &rankings) {
    if (rankings.empty() || keep(favouritesOf(rankings))) return;
    if (rankings.size() > 1) { // Halving finds the one that fails without proving the others again and again.
      const auto middle = rankings.begin() + count(rankings) / 2;
      choose({rankings.begin(), middle});
      return choose({middle, rankings.end()});
    }
    const Choice &choice = rankings[0].choice;
    for (const Ranking::Entry &entry : rankings[0].entries) {
      const std::size_t before = chosen.size();
      choose(entry.parts);
      if (chosen.size() > before || std::ranges::any_of(entry.proposal, [&](const Recipe &recipe) {
            return savingOf(recipe, choice) && keep({recipe});
          }))
        return;
    }
    if (choice.otherwise) choose(rank(choice.otherwise()));
  }

  std::string whyNothingHelps() const {
    for (const Statement &statement : source.statements)
      if (!statement.effects.empty())
        return "they must keep their order around " + statement.effects.front().description;
    return obstacle.empty() ? "they are too small to gain, or no order that keeps the results is likely to be faster"
                            : obstacle;
  }

  const Region &source;
  Requests requests;
  const double leastGain;
  const Options::Offload dialect;
  const std::function<void(const Region &)> &attempt;
  std::optional<cost::LikelySizes> likely;
  std::optional<Appraiser> appraiser; ///< Without one, proposals keep the order of their patterns.
  std::vector<Recipe> chosen, proved; ///< The second has the threshold too.
  std::set<std::string> refused;
  int failures = 0;     ///< Attempts at a proof.
  int spent = 0;        ///< Drafts and attempts that used up their budget.
  std::string obstacle; ///< Why the last one was refused.
  std::vector<Explanation::Alternative> alternatives;
  std::vector<std::string> advice, log;
  std::vector<Diagnostic> faults;
};

} // namespace

void Autoscheduled::addTo(Explanation &explanation, bool dumps) const {
  for (const auto &[text, location] : lines) {
    explanation.pragmas.push_back(text);
    explanation.pragmaLocations.push_back(location);
  }
  explanation.alternatives = alternatives;
  explanation.obstacle = remedy;
  if (dumps && !log.empty()) explanation.dumps.insert(explanation.dumps.begin(), {"the search", join(log, "\n")});
  if (!obstacle.empty()) explanation.remarks.push_back("auto leaves these loops as they are: " + obstacle);
  if (!obstacle.empty() && !region && explanation.forecast) explanation.forecast->reason = obstacle;
  explanation.remarks.insert(explanation.remarks.end(), remarks.begin(), remarks.end());
}

bool asksForAuto(const Region &region) { return hasDirective(region, "auto"); }

Autoscheduled chooseSchedule(const Region &region, const Options &options,
                             const std::function<void(const Region &)> &attempt) {
  return ScheduleSearch(region, options, attempt).run();
}

} // namespace loopweave
