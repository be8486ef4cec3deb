// What `explain` and `check` print.
#pragma once

#include "tool/Json.h"
#include "tool/Project.h"

namespace loopweave {

/// The gain, the time, the bytes, work over span, and the sizes.
std::vector<std::string> linesOf(const std::optional<Explanation::Forecast> &forecast);
std::string asText(const Explanation &explanation);
std::string asText(const Project &project);
std::string asJson(const Project &project);
/// One page that needs no other file.
std::string asHtml(const Project &project);
/// The diagnostics, as SARIF 2.1.0.
std::string asSarif(const Project &project);

struct SarifResult {
  std::string rule, level;
  Diagnostic diagnostic;
};
/// Each rule has its name and a description.
std::string asSarif(const std::vector<SarifResult> &results,
                    const std::vector<std::pair<std::string, std::string>> &rules);

json::Value jsonOf(const Location &location);
json::Value jsonOf(const Explanation::Forecast &forecast);

/// A line for each loop and statement, indented by depth.
std::string asText(const Explanation::Tree &tree, const std::string &margin = "");

} // namespace loopweave
