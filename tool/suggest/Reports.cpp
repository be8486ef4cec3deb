#include "tool/suggest/Reports.h"

#include "analysis/model/Strings.h"
#include "tool/Files.h"
#include "tool/Json.h"
#include "tool/Words.h"
#include "tool/explain/Formats.h"

#include <llvm/Support/FormatVariadic.h>

namespace loopweave {
namespace {

std::string duration(double seconds) {
  return seconds >= 1 ? llvm::formatv("{0:f2} s", seconds).str() : llvm::formatv("{0:f1} ms", seconds * 1e3).str();
}

std::string guardOf(const Measurement &measured) {
  if (measured.failures > 0)
    return llvm::formatv("its guard failed in {0:f0} of {1:f0} tries: {2}", measured.failures,
                         measured.failures + measured.passes, measured.failure);
  return measured.passes > 0 ? "its guard passed" : "no call with enough work tried the new loops";
}

std::string entryOf(const Proposition &each, bool isTaken) {
  const Opening &opening = each.opening;
  std::string text = shortPlace(opening.range.begin) + ": in " + opening.function + ": " + verdictOf(each) + "\n";
  if (isTaken)
    return text + "    " + SuggestedPragma + "  // before line " + std::to_string(opening.anchor.line) +
           "\n    chooses " + scheduleOf(each) + "\n";
  if (!each.obstacle) return text;
  const Location &cause = each.obstacle->location;
  if (cause.line != 0 && cause.offset != opening.range.begin.offset && cause.offset != opening.anchor.offset)
    text += "    at " + shortPlace(cause) + ":" + std::to_string(cause.column) + "\n";
  for (const Note &note : each.obstacle->notes)
    text += "    " + (note.location.line != 0 ? shortPlace(note.location) + ": " : "") + note.message + "\n";
  return text;
}

std::string sectionOf(const std::string &title, const std::vector<Proposition> &entries) {
  constexpr std::size_t Few = 10;
  if (entries.empty()) return "";
  std::string text = "\n" + title + ":\n";
  for (const Proposition &each : llvm::ArrayRef(entries).take_front(Few)) text += entryOf(each, false);
  return entries.size() <= Few
             ? text
             : text + "and " + std::to_string(entries.size() - Few) + " more, which the other formats list\n";
}

json::Object objectOf(const Proposition &each) {
  json::Object object{{"location", jsonOf(each.opening.range.begin)},
                      {"endLine", each.opening.endLine},
                      {"function", utf8(each.opening.function)}};
  const auto remark = [](const Note &note) {
    return json::Object{{"location", jsonOf(note.location)}, {"message", utf8(note.message)}};
  };
  if (each.obstacle) {
    object["obstacle"] = remark({each.obstacle->location, each.obstacle->message});
    object["notes"] = arrayOf(each.obstacle->notes, remark);
    return object;
  }
  const auto line = [](const std::pair<std::string, Location> &pragma) {
    return json::Object{{"text", utf8(pragma.first)}, {"location", jsonOf(pragma.second)}};
  };
  object["pragma"] = line({SuggestedPragma, each.opening.anchor});
  object["schedule"] = arrayOf(each.schedule, line);
  object["expected"] = jsonOf(each.forecast);
  if (const auto &measured = each.measured)
    object["measured"] = json::Object{{"calls", measured->calls},
                                      {"share", measured->share},
                                      {"gain", measured->gain()},
                                      {"secondsSaved", measured->saved()},
                                      {"guardPasses", measured->passes},
                                      {"guardFailures", measured->failures},
                                      {"guardFailure", utf8(measured->failure)}};
  return object;
}

} // namespace

std::string shortPlace(const Location &place) {
  const std::filesystem::path here = std::filesystem::current_path(), file = place.file;
  return (isInside(file, here) ? file.lexically_relative(here) : file).string() + ":" + std::to_string(place.line);
}

std::string verdictOf(const Proposition &proposition) {
  if (proposition.obstacle) return proposition.obstacle->message;
  const Explanation::Forecast &forecast = proposition.forecast;
  const std::optional<Measurement> &measured = proposition.measured;
  if (!measured)
    return forecast.reason.empty()
               ? "a gain that the cost model cannot size"
               : llvm::formatv("{0:f1}x expected on {1} cores: {2}", forecast.gain(), forecast.cores, forecast.reason)
                     .str();
  return llvm::formatv("{0:f1}x measured, {1} {2}; {3:f1}% of the time; {4}", measured->gain(),
                       measured->saved() < 0 ? "loses" : "saves", duration(std::abs(measured->saved())),
                       100 * measured->share, guardOf(*measured));
}

std::string scheduleOf(const Suggestion &suggestion) {
  return join(suggestion.schedule, " ", [](const auto &line) { return replaceAll(line.first, "#pragma weave ", ""); });
}

std::string summaryOf(const Advice &advice) {
  std::string text = counted(advice.files, "file") + ", " + counted(advice.suggestions.size(), "suggestion") + ", " +
                     std::to_string(advice.blocked.size()) + " blocked";
  if (advice.unparsed > 0) text += ", " + counted(advice.unparsed, "file") + " with errors";
  if (!advice.seconds) return text;
  double left = *advice.seconds;
  for (const Proposition &each : advice.suggestions) left -= each.measured.value().saved();
  return text + llvm::formatv(", {0} did not gain, {1} did not run; the program's {2} would become {3}",
                              advice.dropped.size(), advice.idle, duration(*advice.seconds),
                              duration(std::max(left, 0.0)))
                    .str();
}

std::string asText(const Advice &advice) {
  const std::string best = join(advice.suggestions, "", [](const Proposition &each) { return entryOf(each, true); });
  return (best.empty() ? "No loops without a pragma would gain from one.\n" : best) +
         sectionOf("Did not gain", advice.dropped) + sectionOf("Blocked", advice.blocked);
}

std::string asJson(const Advice &advice) {
  return llvm::formatv("{0:2}\n", json::Value(json::Object{{"version", 1},
                                                           {"files", advice.files},
                                                           {"seconds", advice.seconds},
                                                           {"suggestions", arrayOf(advice.suggestions, objectOf)},
                                                           {"dropped", arrayOf(advice.dropped, objectOf)},
                                                           {"blocked", arrayOf(advice.blocked, objectOf)}}));
}

std::string asSarif(const Advice &advice) {
  std::vector<SarifResult> results;
  for (const Proposition &each : advice.suggestions) {
    const Location &place = each.opening.range.begin;
    results.push_back({"suggestion",
                       "note",
                       {place,
                        "'" + std::string(SuggestedPragma) + "' would give " + verdictOf(each),
                        {{place, "it chooses " + scheduleOf(each)}},
                        insertionFor(each, readFile(place.file))}});
  }
  for (const Proposition &each : advice.blocked) {
    Diagnostic why = each.obstacle.value();
    why.notes.insert(why.notes.begin(), {why.location, why.message, why.fix});
    results.push_back(
        {"blocked", "note", {each.opening.range.begin, "these loops get no schedule: " + why.message, why.notes}});
  }
  return asSarif(results, {{"suggestion", "A pragma would make these loops faster."},
                           {"blocked", "Something keeps these loops from a schedule."}});
}

} // namespace loopweave
