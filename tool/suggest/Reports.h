// What `suggest` prints.
#pragma once

#include "tool/suggest/Advice.h"

namespace loopweave {

/// With only the first few of those that are blocked or dropped.
std::string asText(const Advice &advice);
std::string asJson(const Advice &advice);
std::string asSarif(const Advice &advice);
/// One page that needs no other file.
std::string asHtml(const Advice &advice);

/// `src/blur.c:12`, from the current folder if it lies below that.
std::string shortPlace(const Location &place);
/// The gain and its reason, or the measurement, or the obstacle, in one line.
std::string verdictOf(const Proposition &proposition);
/// The directives that `auto` would choose.
std::string scheduleOf(const Suggestion &suggestion);
/// The counts, and what the whole program would gain.
std::string summaryOf(const Advice &advice);

} // namespace loopweave
