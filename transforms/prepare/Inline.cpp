// Each use gets a copy of the producing statement that stores into a scalar of the element's type, which keeps the
// store's conversion. The copy's reads remember where they came from, so the judge sees that they have moved.
#include "analysis/dependence/Dataflow.h"
#include "analysis/model/Names.h"
#include "transforms/prepare/Pieces.h"
#include "transforms/prepare/Prepare.h"
#include "transforms/schedule/Stages.h"

namespace loopweave {
namespace {

class Inliner {
public:
  Inliner(Region &region, int producer, const Directive &directive)
      : region(region), producer(producer), directive(directive) {}

  /// Returns whether anything used the statement.
  bool run() {
    const Dataflow flow(region);
    check(flow);
    const bool observable = !flow.observable(producer).is_empty();
    bool used = false;
    for (int reader = 0; reader < count(region.statements); reader++) {
      copies.clear();
      for (const Flow &each : flow.flows)
        if (each.writer == producer && each.reader == reader) replaceUse(each);
      if (copies.empty()) continue;
      used = true;
      eraseAccesses(region.statements[reader], [](const Access &access) { return access.cells.is_empty(); });
    }
    region.statements[producer].absorbed = !observable;
    for (const Access &access : source().accesses)
      if (access.isWrite) region.variables[access.variable].inlined = true;
    return used;
  }

private:
  const Statement &source() const { return region.statements[producer]; }

  [[noreturn]] void refuse(const std::string &reason, const Location &location, const std::string &note) const {
    throw Refusal(directive.location, directive.spelling() + " " + reason, {{location, note}});
  }

  void check(const Dataflow &flow) {
    if (source().callsHarmless) refuse("would repeat a call that is declared harmless", source().code.location, "here");
    if (!source().effects.empty())
      refuse("would move and repeat " + source().effects[0].description, source().effects[0].location, "here");
    for (const Flow &each : flow.flows)
      if (each.writer == producer && each.reader == producer)
        refuse("needs one expression for each element, and " + source().accesses[each.access].spelling +
                   " depends on the stage's own results",
               source().accesses[each.access].location, "compute_at can move a reduction or a recurrence");
    for (int index = 0; index < count(source().accesses); index++) {
      const Access &access = source().accesses[index];
      if (!access.isWrite) continue;
      const Variable &variable = region.variables[access.variable];
      const bool updates = std::ranges::any_of(source().accesses, [&](const Access &read) {
        if (read.isWrite || read.variable != access.variable || read.crossing.is_disjoint(access.cells)) return false;
        // With a second store, the read may see either the old value or that one's.
        return read.site == access.site || std::ranges::any_of(source().accesses, [&](const Access &other) {
                 return &other != &access && other.isWrite && other.variable == access.variable &&
                        !other.cells.is_disjoint(read.crossing.intersect(access.cells));
               });
      });
      if (access.site < 0 || updates || variable.fieldRank > 0 || !variable.isPlain ||
          !access.cells.is_single_valued() || !access.cells.is_subset(access.crossing))
        refuse("needs a stage that always assigns whole elements, and " + access.spelling + " is no such store",
               access.location, "compute_at can move this stage");
      // Stores to one cell, as in both branches of an `if`, share a scalar.
      const auto same = std::ranges::find_if(results, [&](const Result &result) {
        return result.variable == access.variable && result.cells.unite(access.cells).is_single_valued();
      });
      if (same == results.end())
        results.push_back({access.variable, access.cells});
      else
        same->cells = same->cells.unite(access.cells).coalesce();
    }
  }

  std::string declareScalar(Statement &reader, const Variable &variable) {
    const std::string name = claimName(region.takenNames, variable.name + "_", true);
    reader.inlinedDeclarations.push_back(variable.type + " " + name);
    return name;
  }

  /// The scalars, one for each result, of the copy that runs the instance `seen`.
  const std::vector<std::string> &copyFor(Statement &reader, const isl::map &seen) {
    for (const auto &[instance, names] : copies)
      if (instance.is_equal(seen)) return names;
    Statement copy = source();
    std::vector<std::string> names;
    for (const Result &result : results) {
      names.push_back(declareScalar(reader, region.variables[result.variable]));
      const auto isResult = [&](const Access &access) {
        if (access.variable != result.variable || !(access.isWrite || !access.cells.is_equal(access.crossing)))
          return false;
        if (!access.isWrite && (access.site < 0 || !access.crossing.is_empty()))
          refuse("cannot tell which value " + access.spelling + " reads", access.location,
                 "the statement may have written it itself");
        return access.cells.is_subset(result.cells);
      };
      for (const Access &access : copy.accesses)
        if (isResult(access)) replaceSite(copy, access.site, names.back());
      eraseAccesses(copy, isResult);
    }
    renumberAccesses(copy, count(reader.accesses));
    for (Access access : copy.accesses) {
      access.cells = seen.apply_range(access.cells).coalesce();
      access.crossing = seen.apply_range(access.crossing).coalesce();
      access.reduction = Reduction::None; // The copy uses the value.
      access.origin = producer;
      access.originInstance = seen;
      reader.accesses.push_back(access);
    }
    copy.code.instance = seen;
    copy.code.when = seen.domain();
    reader.inlined.insert(reader.inlined.begin() + count(copies), copy.code);
    reader.takeTraitsOf(copy);
    return copies.emplace_back(seen, names).second;
  }

  void replaceUse(const Flow &flow) {
    Statement &reader = region.statements[flow.reader];
    const Access use = reader.accesses[flow.access];
    if (use.isWrite || use.site != flow.access || !use.cells.is_single_valued() || !use.cells.is_equal(use.crossing))
      refuse("cannot replace " + use.spelling, use.location,
             use.cells.is_single_valued() ? "this is no plain read of one element"
                                          : "which element this reads depends on data");
    // A read that was itself inlined wants the value that it saw where it stood.
    if (use.originInstance) {
      const isl::map pairs = flow.seen.reverse().apply_range(*use.originInstance);
      if (!pairs.is_subset(inSourceOrder(region, producer, use.origin, pairs)))
        refuse("cannot replace " + use.spelling, use.location,
               "the value that this reads is overwritten before the stage that would compute it");
    }
    for (int index = 0; index < count(results); index++) {
      if (results[index].variable != use.variable) continue;
      const isl::map seen = flow.seen.intersect(use.cells.apply_range(results[index].cells.reverse())).coalesce();
      if (seen.is_empty()) continue;
      std::string value = copyFor(reader, seen)[index];
      const isl::map rest = call(isl_map_subtract_domain, reader.accesses[flow.access].cells, seen.domain()).coalesce();
      if (!rest.is_empty()) { // Other values come from elsewhere, so the use becomes a scalar that is set either way.
        const std::string either = declareScalar(reader, region.variables[use.variable]);
        replaceSite(reader, use.site, either);
        const Text here{{either + " = " + value + ";"}}, elsewhere{{either + " = "}, {"", flow.access}, {";"}};
        const auto place = reader.inlined.begin() + count(copies);
        reader.inlined.insert(
            place, {Fragment{here, {}, 0, {}, {}, seen.domain()}, Fragment{elsewhere, {}, 0, {}, {}, rest.domain()}});
      } else {
        replaceSite(reader, use.site, value);
      }
      reader.accesses[flow.access].cells = reader.accesses[flow.access].crossing = rest;
    }
  }

  struct Result {
    int variable = -1;
    isl::map cells;
  };

  Region &region;
  const int producer;
  const Directive &directive;
  std::vector<Result> results;
  std::vector<std::pair<isl::map, std::vector<std::string>>> copies; ///< In the reader at hand.
};

} // namespace

void inlineStages(Region &region) {
  // From the last statement back, so that a chain's shared values are worked out once for each reader.
  std::map<int, const Directive *, std::greater<>> marked;
  std::set<const Directive *> unused;
  for (const Pragma &pragma : region.pragmas)
    for (const Directive &directive : pragma.directives) {
      if (directive.name != "inline") continue;
      unused.insert(&directive);
      std::vector<Stage> stages;
      for (const Argument &argument : directive.arguments)
        for (const Stage &stage : stagesNamed(region, pragma, argument.text, argument.location))
          stages.push_back(stage);
      if (directive.arguments.empty()) stages = nestsAt(region, pragma.first, pragma.last, pragma.depth);
      for (const Stage &stage : stages)
        for (const int statement : stage.statements()) marked[statement] = &directive;
    }
  for (const auto &[statement, directive] : marked)
    if (Inliner(region, statement, *directive).run()) unused.erase(directive);
  for (const Pragma &pragma : region.pragmas)
    for (const Directive &directive : pragma.directives)
      if (unused.contains(&directive))
        throw Refusal(directive.location,
                      directive.spelling() + " comes to nothing: no later stage reads what this one writes");
}

} // namespace loopweave
