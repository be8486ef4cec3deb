#include "tool/Files.h"
#include "tool/Json.h"
#include "tool/RaceCheck.h"
#include "tool/Words.h"
#include "tool/explain/Formats.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/LSP/Protocol.h>

namespace loopweave {
namespace {

json::Value content(const std::string &text) { return json::Object{{"text", utf8(text)}}; }

/// Single braces would mark a placeholder.
json::Value message(const std::string &text) { return content(replaceAll(replaceAll(text, "{", "{{"), "}", "}}")); }

json::Value artifact(const Location &place) {
  return json::Object{
      {"uri", llvm::cantFail(llvm::lsp::URIForFile::fromFile(resolve(place.file).string())).uri().str()}};
}

json::Object region(const Location &place, unsigned length) {
  if (place.line == 0) return json::Object{{"startLine", 1}};
  const std::string text = readFile(place.file);
  const TextPosition begin = positionOf(text, place.offset), end = positionOf(text, place.offset + length);
  return json::Object{{"startLine", begin.line + 1},
                      {"startColumn", begin.column + 1},
                      {"endLine", end.line + 1},
                      {"endColumn", end.column + 1}};
}

json::Object location(const Location &place) {
  return json::Object{
      {"physicalLocation", json::Object{{"artifactLocation", artifact(place)}, {"region", region(place, 1)}}}};
}

json::Value fix(const std::string &description, const Edit &edit) {
  json::Object replacement{{"deletedRegion", region(edit.begin, edit.length)}, {"insertedContent", content(edit.text)}};
  json::Object change{{"artifactLocation", artifact(edit.begin)},
                      {"replacements", json::Array{std::move(replacement)}}};
  return json::Object{{"description", message(description)}, {"artifactChanges", json::Array{std::move(change)}}};
}

/// GitHub rejects a log in which a result or a note has no place.
json::Value result(const SarifResult &said) {
  const Diagnostic &diagnostic = said.diagnostic;
  json::Array related, fixes;
  if (diagnostic.fix) fixes.push_back(fix(diagnostic.message, *diagnostic.fix));
  for (const Note &note : diagnostic.notes) {
    json::Object entry = location(note.location.line != 0 ? note.location : diagnostic.location);
    entry["id"] = related.size();
    entry["message"] = message(note.message);
    related.push_back(std::move(entry));
    if (note.fix) fixes.push_back(fix(note.message, *note.fix));
  }
  return json::Object{{"ruleId", said.rule},
                      {"level", said.level},
                      {"message", message(diagnostic.message)},
                      {"locations", json::Array{location(diagnostic.location)}},
                      {"relatedLocations", std::move(related)},
                      {"fixes", std::move(fixes)}};
}

json::Value rule(const std::pair<std::string, std::string> &named) {
  return json::Object{{"id", named.first}, {"shortDescription", message(named.second)}};
}

} // namespace

std::string asSarif(const Project &project) {
  std::vector<SarifResult> results;
  for (const Message &said : project.messages) {
    const char *ours = said.diagnostic.message.starts_with(RaceHeading) ? "data-race" : "schedule";
    results.push_back({said.isOurs ? ours : "compile-error", said.isError ? "error" : "warning", said.diagnostic});
  }
  return asSarif(results, {{"schedule", "A pragma is malformed, or its schedule is refused."},
                           {"compile-error", "The code does not compile."},
                           {"data-race", "Two iterations of an OpenMP loop are sure to conflict."}});
}

std::string asSarif(const std::vector<SarifResult> &results,
                    const std::vector<std::pair<std::string, std::string>> &rules) {
  json::Object driver{{"name", "loopweave"}, {"version", LOOPWEAVE_VERSION}, {"rules", arrayOf(rules, rule)}};
  json::Object run{{"tool", json::Object{{"driver", std::move(driver)}}},
                   {"columnKind", "utf16CodeUnits"},
                   {"newlineSequences", json::Array{"\r\n", "\n", "\r"}},
                   {"results", arrayOf(results, result)}};
  json::Value log = json::Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                                 {"version", "2.1.0"},
                                 {"runs", json::Array{std::move(run)}}};
  return llvm::formatv("{0:2}\n", log);
}

} // namespace loopweave
