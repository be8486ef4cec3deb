#include "transforms/Rewrite.h"

namespace loopweave {

Rewrite rewriteSite(const Site &site, const Options &, bool) {
  throw Refusal(site.range.begin, "schedules are not built yet");
}

std::string applyRewrites(const std::string &, std::string_view text, const std::vector<Rewrite> &) {
  return std::string(text);
}

} // namespace loopweave
