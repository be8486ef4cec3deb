#include "tool/tune/Trial.h"

#include "analysis/dependence/Dataflow.h"
#include "analysis/model/Strings.h"
#include "tool/Project.h"
#include "tool/tune/Stopwatch.h"

#include <llvm/ADT/StringExtras.h>

namespace loopweave {
namespace {

/// Whether a multiply and an add are fused is the compiler's choice in each loop, and no fault of a schedule.
constexpr const char *NoContraction = R"(#ifdef __clang__
#pragma clang fp contract(off)
#else
#pragma GCC optimize("fp-contract=off")
#endif
)";

SiteSummary surveyOf(const Site &site) {
  SiteSummary survey;
  for (const Region &region : site.regions)
    for (const Pragma &pragma : region.pragmas) llvm::append_range(survey.directives, pragma.directives);
  if (site.regions.empty()) return survey;
  const Region &region = site.regions.front();
  survey.statements = region.statements.size();
  for (int index = 0; index < count(region.variables); index++) {
    const Variable &variable = region.variables[index];
    if (variable.axes.empty() || variable.names.empty() || variable.localDepth >= 0) continue;
    auto &list = !isWritten(region, index) ? survey.inputs : variable.liveOut ? survey.results : survey.temporaries;
    list.push_back(variable.names.front());
  }
  return survey;
}

} // namespace

std::string Trial::code() const {
  std::string kept;
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    if (!line.trim().empty() && !line.ltrim().starts_with("#line ")) kept += line.split("// loopweave:").first;
  return kept;
}

bool Trial::covers(const Trial &other) const {
  return std::ranges::equal(surveys, other.surveys, [](const SiteSummary &ours, const SiteSummary &theirs) {
    return ours.statements >= theirs.statements && ours.allocations >= theirs.allocations;
  });
}

std::optional<Trial> Workshop::prepareWith(const Analyze &analyze) const {
  std::map<std::pair<std::string, unsigned>, SiteSummary> surveys;
  std::set<std::pair<std::string, unsigned>> declaring;
  const auto look = [&](const Site &site, const std::string &path) -> std::optional<Site> {
    surveys[{path, site.range.begin.offset}] = surveyOf(site);
    if (!site.hoisted.empty()) declaring.emplace(path, site.range.begin.offset);
    return {};
  };
  const std::optional<SourceFile> file = analyze({options, /*explain=*/true, look});
  if (!file) return {};
  Trial trial;
  std::set<unsigned> unscoped;
  for (const Rewrite &rewrite : file->rewrites) {
    const unsigned offset = rewrite.replacement.begin.offset;
    SiteSummary &survey = trial.surveys.emplace_back(surveys[{file->path, offset}]);
    survey.explanations = rewrite.explanations;
    survey.allocations = rewrite.moved.size();
    if (declaring.contains({file->path, offset})) unscoped.insert(offset);
  }
  trial.text = withStopwatch(*file, unscoped, log);
  return trial;
}

std::optional<Trial> Workshop::prepareOriginal() {
  std::optional<Trial> trial = prepareWith([&](const Request &request) -> std::optional<SourceFile> {
    Project project = analyzeProject({command}, {}, request, {});
    if (project.failed) return {};
    return std::move(project.files.front());
  });
  if (!trial) return {};
  for (const SiteSummary &survey : trial->surveys)
    trial->pragmas = merged(trial->pragmas, writtenPragmas(source, survey));
  return trial;
}

std::optional<SourceFile> Workshop::rewrite(const Candidate &pragmas, const Request &request) {
  Report report = reparser.analyzeText(command, withPragmas(source, pragmas), request);
  if (report.failed) return {};
  return std::move(report.files.front());
}

std::optional<Trial> Workshop::prepare(const Candidate &pragmas) {
  std::optional<Trial> trial = prepareWith([&](const Request &request) { return rewrite(pragmas, request); });
  if (trial) trial->pragmas = pragmas;
  return trial;
}

std::optional<std::string> Workshop::verifying(const Candidate &pragmas) {
  Options both = options;
  both.verify = true;
  std::optional<SourceFile> file = rewrite(pragmas, {both});
  if (!file) return {};
  for (Rewrite &each : file->rewrites) each.preludes.emplace(NoContraction);
  return applyRewrites(file->name, file->text, file->rewrites);
}

} // namespace loopweave
