#include "tool/lsp/Offers.h"

#include "analysis/model/Strings.h"
#include "analysis/pragma/Insertion.h"
#include "tool/Words.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

namespace loopweave {

std::vector<Offer> offersAt(const std::string &text, std::size_t begin, std::size_t end, const Options &options,
                            const std::function<Report(const Request &)> &analyzeText) {
  // An editor asks at each move of the cursor.
  static const llvm::Regex header("(^|[^[:alnum:]_])(for|while|do)([^[:alnum:]_]|$)");
  if (!header.match(llvm::StringRef(text).slice(begin, end))) return {};
  const Edit asked{{"", static_cast<unsigned>(begin)}, static_cast<unsigned>(end - begin), ""};
  Request request{options, /*explain=*/true};
  request.options.takesAllLoops = true;
  request.reachesHeaders = false;
  request.searches = [&](const Edit &body, const std::string &) { return overlap(body, asked); };

  std::vector<Offer> offers;
  for (const Suggestion &each : analyzeText(request).found.suggestions) {
    if (each.obstacle || !overlap(each.opening.range, asked)) continue;
    const std::string gain = llvm::formatv(" ({0:f1}x expected)", each.forecast.gain());
    offers.push_back(
        {"Schedule these loops with auto" + gain, {insertPragma(text, each.opening.anchor, "#pragma weave auto")}});
    const auto isHere = [&](const auto &line) {
      return line.second.file == each.opening.anchor.file && line.second.offset >= each.opening.anchor.offset &&
             line.second.line <= each.opening.endLine;
    };
    if (!llvm::all_of(each.schedule, isHere)) continue;
    Offer &written = offers.emplace_back("Insert their schedule" + gain);
    for (const auto &[line, place] : each.schedule) written.insertions.push_back(insertPragma(text, place, line));
  }
  return offers;
}

} // namespace loopweave
