#include "tool/Unasked.h"

#include "tool/Recovery.h"
#include "tool/Sources.h"
#include "tool/Words.h"

#include <clang/Sema/Sema.h>

namespace loopweave {
namespace {

/// What keeps `auto` from loops that have a model.
std::optional<Diagnostic> obstacleIn(const Site &site, const Rewrite &rewrite) {
  if (!rewrite.warnings.empty()) return rewrite.warnings.front();
  for (const Statement &statement : site.regions.front().statements)
    for (const Effect &effect : statement.effects)
      return Diagnostic{effect.location, "they must keep their order around " + effect.description, effect.remedies()};
  for (const Explanation &explanation : rewrite.explanations)
    if (!explanation.obstacle.empty()) return Diagnostic{site.range.begin, explanation.obstacle};
  return std::nullopt;
}

class UnaskedRewriter {
public:
  UnaskedRewriter(clang::Sema &sema, const Request &request, std::vector<SourceFile> &files, Discoveries &found)
      : sources(sema.getSourceManager()), request(request), files(files), found(found) {}

  Location current; ///< Of the function at hand.

  OpeningSearch search() {
    OpeningSearch search{std::bind_front(&UnaskedRewriter::wants, this),
                         std::bind_front(&UnaskedRewriter::isFree, this),
                         std::bind_front(&UnaskedRewriter::schedule, this)};
    search.takesShortLoops = request.options.leastGain == 0;
    if (!request.explain) return search;
    search.calls = [this](CallCounts calls) { found.calls.merge(calls); };
    search.blocked = [this](const Opening &opening, const Diagnostic &why) {
      found.suggestions.push_back({.opening = physical(opening), .obstacle = physical(why)});
    };
    return search;
  }

private:
  Location physical(const Location &place) const { return physicalLocation(sources, toClang(sources, place)); }

  Opening physical(Opening opening) const {
    opening.range.begin = physical(opening.range.begin);
    opening.anchor = physical(opening.anchor);
    return opening;
  }

  Diagnostic physical(Diagnostic diagnostic) const {
    const auto move = [&](auto &each) {
      each.location = physical(each.location);
      if (each.fix) each.fix->begin = physical(each.fix->begin);
    };
    move(diagnostic);
    llvm::for_each(diagnostic.notes, move);
    return diagnostic;
  }

  bool wants(const Edit &body, const std::string &names) {
    current = physical(body.begin);
    return current.line != 0 && (request.reachesHeaders || current.file == files.front().path) &&
           (!request.searches || request.searches({current, body.length, ""}, names));
  }

  bool isFree(const Edit &range) const {
    const auto file = std::ranges::find(files, current.file, &SourceFile::path);
    return file == files.end() ||
           llvm::none_of(file->rewrites, [&](const Rewrite &rewrite) { return overlap(rewrite.replacement, range); });
  }

  Outcome schedule(const Opening &opening, const Site &site) {
    Suggestion suggestion{physical(opening)};
    Options options = request.options;
    if (options.measures) options.measuredAs = suggestion.place();
    Rewrite rewrite = rewriteSite(site, options, request.explain);
    if (!rewrite.unchanged) return {false, obstacleIn(site, rewrite)};

    for (const Explanation &explanation : rewrite.explanations) {
      const Explanation::Forecast forecast = explanation.forecast.value_or(Explanation::Forecast());
      if (explanation.pragmas.empty() ||
          (!suggestion.schedule.empty() && forecast.gain() <= suggestion.forecast.gain()))
        continue;
      suggestion.forecast = forecast;
      suggestion.schedule.clear();
      for (const auto &[line, place] : llvm::zip(explanation.pragmas, explanation.pragmaLocations))
        suggestion.schedule.emplace_back(line, physical(place));
    }
    if (request.explain) found.suggestions.push_back(std::move(suggestion));
    rewrite.isUnasked = true;
    rewrite.warnings.clear();
    addRewrite(fileOf(files, sources, sources.getFileID(toClang(sources, site.range.begin))), std::move(rewrite));
    return {true};
  }

  clang::SourceManager &sources;
  const Request &request;
  std::vector<SourceFile> &files;
  Discoveries &found;
};

} // namespace

void addUnasked(Frontend &frontend, clang::Sema &sema, const Request &request, std::vector<SourceFile> &files,
                Discoveries &found) {
  // New loops may allocate, and start threads.
  if (sema.getLangOpts().Freestanding) return;
  found.hasOpenMP = sema.getLangOpts().OpenMP && !sema.getLangOpts().OpenMPSimd;
  UnaskedRewriter rewriter(sema, request, files, found);
  std::string fault = "a crash";
  try {
    if (survives([&] { frontend.forEachOpening(sema, rewriter.search()); })) return;
  } catch (const std::exception &error) {
    fault = error.what();
  }
  dropUnasked(files);
  found.suggestions.clear();
  llvm::errs() << spell(rewriter.current) + ": warning: the loops without pragmas in " + files.front().name +
                      " stay as they are, because this function meets a fault in loopweave: " + fault + "\n";
}

std::vector<OutputFault> withdrawFaulty(const std::function<std::vector<OutputFault>()> &check,
                                        std::vector<SourceFile> &files, Discoveries &found) {
  // One fault may hide another, or be blamed on its neighbour.
  constexpr int Rounds = 3;
  for (int round = 0;; round++) {
    const std::vector<OutputFault> faults = check();
    if (faults.empty() || !hasUnasked(files)) return faults;
    std::map<std::pair<std::string, unsigned>, std::string> blamed;
    for (const OutputFault &fault : faults)
      if (const Rewrite &rewrite = files[fault.file].rewrites[fault.rewrite]; rewrite.isUnasked)
        blamed[{files[fault.file].path, rewrite.replacement.begin.offset}] = fault.diagnostic.message;
    const auto reasonFor = [&](const std::string &path, const Edit &range) -> std::optional<std::string> {
      if (const auto own = blamed.find({path, range.begin.offset}); own != blamed.end()) return own->second;
      return blamed.empty() || round >= Rounds ? std::optional(faults.front().diagnostic.message) : std::nullopt;
    };
    for (Suggestion &suggestion : found.suggestions) {
      const Edit &range = suggestion.opening.range;
      if (const auto reason = suggestion.obstacle ? std::nullopt : reasonFor(range.begin.file, range))
        suggestion = {.opening = suggestion.opening, .obstacle = Diagnostic{range.begin, *reason}};
    }
    dropUnasked(files, [&](const SourceFile &file, const Rewrite &rewrite) {
      return reasonFor(file.path, rewrite.replacement).has_value();
    });
  }
}

std::string withdrawalOf(const std::string &file, llvm::StringRef errors, const std::string &cause) {
  // Without the word, which the tools that read a build's log look for.
  const llvm::StringRef reason = errors.contains("error: ") ? errors.split("error: ").second : errors;
  return "loopweave: warning: --auto leaves " + file + " as it is, because " + cause + ": " +
         reason.split('\n').first.str() + "\n";
}

bool hasUnasked(const std::vector<SourceFile> &files) {
  return llvm::any_of(
      files, [](const SourceFile &file) { return llvm::any_of(file.rewrites, std::mem_fn(&Rewrite::isUnasked)); });
}

void dropUnasked(std::vector<SourceFile> &files, const std::function<bool(const SourceFile &, const Rewrite &)> &test) {
  for (SourceFile &file : files)
    std::erase_if(file.rewrites, [&](const Rewrite &each) { return each.isUnasked && (!test || test(file, each)); });
  if (!files.empty())
    files.erase(
        std::remove_if(files.begin() + 1, files.end(), [](const SourceFile &file) { return file.rewrites.empty(); }),
        files.end());
}

} // namespace loopweave
