#include "analysis/model/Strings.h"
#include "tool/Json.h"
#include "tool/Words.h"
#include "tool/explain/Formats.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace loopweave {
namespace {

constexpr const char *Style =
#include "PageStyle.inc"
    ;

using Point = Explanation::Point;

std::string escape(const std::string &text) {
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printHTMLEscaped(utf8(text), stream);
  return escaped;
}

std::string tag(const std::string &name, const std::string &html) {
  return "<" + name + ">" + html + "</" + name + ">";
}
std::string code(const std::string &text) { return tag("code", escape(text)); }
std::string group(const std::string &style, const std::string &html) {
  return "<div class=\"" + style + "\">" + html + "</div>\n";
}
std::string figure(const std::string &caption, const std::string &html) {
  return tag("figure", tag("figcaption", caption) + html) + "\n";
}
std::string listing(const std::string &caption, const std::string &text) {
  return figure(caption, tag("pre", escape(text)));
}

/// Both grids of a picture share one frame, so that a halo shows.
struct Frame {
  std::int64_t top = 0, left = 0, bottom = 0, right = 0;
  std::int64_t rowStep = 1, columnStep = 1;
};

Frame frameOf(const Explanation::Picture &picture) {
  const Point &first = picture.points.front();
  Frame frame{first.row, first.column, first.row, first.column};
  for (const Point &point : llvm::concat<const Point>(picture.points, picture.producerPoints))
    frame = {std::min(frame.top, point.row), std::min(frame.left, point.column), std::max(frame.bottom, point.row),
             std::max(frame.right, point.column)};
  frame.rowStep = picture.rowStep;
  frame.columnStep = picture.columnStep;
  return frame;
}

std::string grid(const Frame &frame, const std::vector<Point> &points, std::optional<int> chosenTile) {
  const std::int64_t rows = (frame.bottom - frame.top) / frame.rowStep + 1,
                     columns = (frame.right - frame.left) / frame.columnStep + 1;
  const std::int64_t step = std::clamp<std::int64_t>(520 / std::max(rows, columns), 4, 26);
  const auto cell = [&](std::int64_t row, std::int64_t column, const std::string &paint, const std::string &title) {
    return llvm::formatv(R"(<rect x="{0}" y="{1}" width="{2}" height="{2}" {3}>{4}</rect>)",
                         (column - frame.left) / frame.columnStep * step + 1,
                         (row - frame.top) / frame.rowStep * step + 1, step - (step > 8 ? 3 : 1), paint, title)
        .str();
  };
  std::string cells;
  for (std::int64_t row = frame.top; row <= frame.bottom; row += frame.rowStep)
    for (std::int64_t column = frame.left; column <= frame.right; column += frame.columnStep)
      cells += cell(row, column, "class=\"idle\"", "");
  for (const Point &point : points) {
    constexpr int GoldenAngle = 137; // Keeps the hues of nearby tiles apart.
    const std::string paint = llvm::formatv(R"-(fill="hsl({0} 62% 62%)"{1})-", (210 + point.tile * GoldenAngle) % 360,
                                            point.tile == chosenTile ? " class=\"chosen\"" : "");
    cells += cell(point.row, point.column, paint,
                  tag("title", llvm::formatv("({0}, {1}): tile {2}", point.row, point.column, point.tile)));
  }
  return llvm::formatv(R"(<svg role="img" width="{0}" height="{1}" viewBox="0 0 {0} {1}">{2}</svg>)", columns * step,
                       rows * step, cells);
}

std::string pictureOf(const Explanation::Picture &picture) {
  if (picture.points.empty()) return "";
  const Frame frame = frameOf(picture);
  std::optional<int> chosen;
  if (!picture.producerPoints.empty()) chosen = picture.producerPoints.front().tile;
  std::string figures = figure(code(picture.stage) + ", coloured by tile", grid(frame, picture.points, chosen));
  if (chosen)
    figures +=
        figure(code(picture.producer) + ", as computed for the outlined tile", grid(frame, picture.producerPoints, {}));
  const std::string scale =
      llvm::formatv("Each square stands for {0} × {1} elements.", picture.rowStep, picture.columnStep);
  return tag("h3", "The first tiles") + group("row", figures) +
         (picture.rowStep * picture.columnStep > 1 ? tag("p", scale) : "");
}

std::string buffersOf(const std::vector<Explanation::Buffer> &buffers) {
  if (buffers.empty()) return "";
  std::string rows;
  for (const char *title : {"Array", "Kind", "Before", "After", "Lives for", "Recomputed"}) rows += tag("th", title);
  rows = tag("tr", rows);
  for (const Explanation::Buffer &buffer : buffers)
    rows +=
        tag("tr", tag("td", code(buffer.name)) + tag("td", escape(buffer.kind)) + tag("td", code(buffer.before)) +
                      tag("td", code(buffer.after)) +
                      tag("td", buffer.scope == "region" ? "the region" : "one iteration of " + code(buffer.scope)) +
                      tag("td", buffer.recomputed ? "in part" : "no"));
  return tag("h3", "Buffers") + tag("table", rows) + "\n";
}

std::string sectionOf(const Explanation &explanation) {
  std::string html = explanation.instantiation.empty() ? "" : tag("h3", "In " + code(explanation.instantiation));
  std::string steps = listing("As written", asText(explanation.before));
  for (const auto &[index, step] : llvm::enumerate(explanation.steps))
    steps += listing(std::to_string(index + 1) + ". " + code(step.directive), asText(step.loops));
  steps += listing("Result", asText(explanation.after));
  html += tag("h3", "Loops after each directive") + group("row", steps);
  if (!explanation.pragmas.empty())
    html += tag("h3", "Chosen by auto") + tag("pre", escape(join(explanation.pragmas, "\n")));
  if (explanation.picture) html += pictureOf(*explanation.picture);
  html += buffersOf(explanation.buffers) + tag("h3", "Guard");
  html += explanation.guard.empty() ? tag("p", "None: the new loops always run.")
                                    : listing("The new loops run if all of these hold", join(explanation.guard, "\n"));
  if (!explanation.remarks.empty())
    html += tag("h3", "Remarks") + tag("ul", join(explanation.remarks, "",
                                                  [](const std::string &remark) { return tag("li", escape(remark)); }));
  return html;
}

std::string sectionOf(const SourceFile &file, const Rewrite &rewrite) {
  const Edit &edit = rewrite.replacement;
  const size_t lineStart = llvm::StringRef(file.text).take_front(edit.begin.offset).rfind('\n') + 1;
  const std::string source = file.text.substr(lineStart, edit.begin.offset - lineStart + edit.length);
  std::string output;
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(edit.text).trim("\r\n"), '\n'))
    if (!line.ltrim().starts_with("#line ")) output += line.str() + "\n";
  std::string html =
      tag("h2", escape(spell(edit.begin))) +
      group("pair", listing("Source", source) + listing("Output, without its " + code("#line") + " lines", output));
  for (const Explanation &explanation : rewrite.explanations) html += sectionOf(explanation);
  return tag("section", html) + "\n";
}

} // namespace

std::string asHtml(const Project &project) {
  std::string sections;
  std::vector<std::string> names;
  for (const SourceFile &file : project.files) {
    for (const Rewrite &rewrite : file.rewrites) sections += sectionOf(file, rewrite);
    if (!file.rewrites.empty()) names.push_back(llvm::sys::path::filename(file.path).str());
  }
  const std::string title = escape(names.empty() ? "No Loopweave pragmas" : "Schedules in " + join(names, ", "));
  return "<!DOCTYPE html>\n<html lang=\"en\">\n<head><meta charset=\"utf-8\">"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">" +
         tag("title", title) + tag("style", Style) + "</head>\n" + tag("body", tag("h1", title) + "\n" + sections) +
         "\n</html>\n";
}

} // namespace loopweave
