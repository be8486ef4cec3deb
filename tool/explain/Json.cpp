#include "tool/Json.h"

#include "tool/explain/Formats.h"

#include <llvm/Support/FormatVariadic.h>

namespace loopweave {
namespace {

/// Goes up when a field changes its meaning or goes away.
constexpr int FormatVersion = 1;

/// The nodes at `depth` from `next` on, each with its body.
json::Array nest(const Explanation::Tree &tree, size_t &next, int depth) {
  json::Array nodes;
  while (next < tree.size() && tree[next].depth >= depth) {
    const Explanation::Node &node = tree[next++];
    nodes.push_back(json::Object{{"kind", node.isLoop ? "loop" : "statement"},
                                 {"name", utf8(node.name)},
                                 {"marks", arrayOf(node.marks, utf8)},
                                 {"body", nest(tree, next, node.depth + 1)}});
  }
  return nodes;
}

json::Value loops(const Explanation::Tree &tree) {
  size_t next = 0;
  return nest(tree, next, 0);
}

json::Value step(const Explanation::Step &step) {
  return json::Object{
      {"directive", utf8(step.directive)}, {"location", jsonOf(step.location)}, {"loops", loops(step.loops)}};
}

json::Value buffer(const Explanation::Buffer &buffer) {
  return json::Object{{"name", utf8(buffer.name)},   {"kind", buffer.kind},         {"before", utf8(buffer.before)},
                      {"after", utf8(buffer.after)}, {"scope", utf8(buffer.scope)}, {"recomputed", buffer.recomputed}};
}

json::Value side(const Explanation::Forecast::Side &side) {
  return json::Object{{"seconds", side.seconds},
                      {"oneCoreSeconds", side.oneCoreSeconds},
                      {"bytes", side.bytes},
                      {"parallelism", side.parallelism}};
}

json::Value region(const Explanation &explanation) {
  json::Array pragmas;
  for (const auto &[text, location] : llvm::zip(explanation.pragmas, explanation.pragmaLocations))
    pragmas.push_back(json::Object{{"text", utf8(text)}, {"location", jsonOf(location)}});
  return json::Object{{"location", jsonOf(explanation.location)},
                      {"instantiation", utf8(explanation.instantiation)},
                      {"before", loops(explanation.before)},
                      {"after", loops(explanation.after)},
                      {"steps", arrayOf(explanation.steps, step)},
                      {"buffers", arrayOf(explanation.buffers, buffer)},
                      {"guard", arrayOf(explanation.guard, utf8)},
                      {"pragmas", std::move(pragmas)},
                      {"remarks", arrayOf(explanation.remarks, utf8)},
                      {"expected", explanation.forecast ? jsonOf(*explanation.forecast) : nullptr}};
}

} // namespace

json::Value jsonOf(const Location &location) {
  return json::Object{{"file", utf8(location.file)}, {"line", location.line}, {"column", location.column}};
}

json::Value jsonOf(const Explanation::Forecast &forecast) {
  return json::Object{{"gain", forecast.gain()},
                      {"cores", forecast.cores},
                      {"reason", utf8(forecast.reason)},
                      {"sizes", utf8(forecast.sizes)},
                      {"original", side(forecast.original)},
                      {"scheduled", side(forecast.scheduled)}};
}

std::string asJson(const Project &project) {
  json::Array regions;
  for (const SourceFile &file : project.files)
    for (const Rewrite &rewrite : file.rewrites)
      for (const Explanation &explanation : rewrite.explanations) regions.push_back(region(explanation));
  return llvm::formatv("{0:2}\n",
                       json::Value(json::Object{{"version", FormatVersion}, {"regions", std::move(regions)}}));
}

} // namespace loopweave
