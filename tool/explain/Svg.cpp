#include "tool/explain/Markup.h"

#include <llvm/Support/FormatVariadic.h>

#include <map>
#include <set>

namespace loopweave::markup {
namespace {

using Point = Explanation::Point;
using Cell = std::pair<std::int64_t, std::int64_t>; ///< Row and column, counted in samples from the frame's corner.
using Cells = std::set<Cell>;

/// Both drawings of a picture share one frame, so that a halo shows.
class PictureFrame {
public:
  explicit PictureFrame(const Explanation::Picture &picture)
      : rowStep(picture.rowStep), columnStep(picture.columnStep) {
    std::set<std::int64_t> down, across;
    for (const Point &point : llvm::concat<const Point>(picture.points, picture.producerPoints)) {
      down.insert(point.row);
      across.insert(point.column);
    }
    top = *down.begin();
    left = *across.begin();
    rows = (*down.rbegin() - top) / rowStep + 1;
    columns = (*across.rbegin() - left) / columnStep + 1;
    height = std::clamp<std::int64_t>(360 / rows, 2, 22);
    width = std::clamp<std::int64_t>(480 / columns, 3, 22);
  }

  std::map<int, Cells> byTile(const std::vector<Point> &points) const {
    std::map<int, Cells> tiles;
    for (const Point &point : points)
      tiles[point.tile].emplace((point.row - top) / rowStep, (point.column - left) / columnStep);
    return tiles;
  }

  /// One rectangle for each run of cells in a row.
  std::string area(const Cells &cells, int tile) const {
    constexpr int GoldenAngle = 137; // Keeps the hues of nearby tiles apart.
    std::string path;
    for (const auto &[row, column] : cells) {
      if (cells.contains({row, column - 1})) continue;
      std::int64_t length = 1;
      while (cells.contains({row, column + length})) length++;
      path += llvm::formatv("M{0} {1}h{2}v{3}h-{2}z", column * width, row * height, length * width, height);
    }
    return llvm::formatv(R"-(<path fill="hsl({0} 60% 72%)" d="{1}"/>)-", (210 + tile * GoldenAngle) % 360, path);
  }

  std::string outline(const Cells &cells, const std::string &style) const {
    std::string path;
    for (const auto &[row, column] : cells)
      for (const int side : {0, 1}) {
        if (!cells.contains({row + 2 * side - 1, column}))
          path += llvm::formatv("M{0} {1}h{2}", column * width, (row + side) * height, width);
        if (!cells.contains({row, column + 2 * side - 1}))
          path += llvm::formatv("M{0} {1}v{2}", (column + side) * width, row * height, height);
      }
    return llvm::formatv(R"(<path class="{0}" d="{1}"/>)", style, path);
  }

  /// Nothing if the tile is too small to hold its number.
  std::string number(const Cells &cells, int tile) const {
    const auto size = static_cast<std::int64_t>(cells.size());
    if (size * width * height < 450) return "";
    std::int64_t x = 0, y = 0;
    for (const auto &[row, column] : cells) {
      x += column * width + width / 2;
      y += row * height + height / 2;
    }
    return text("number", x / size, y / size, std::to_string(tile + 1));
  }

  /// The axes are marked where a tile starts.
  std::string svg(const std::string &areas, const std::string &lines, const std::map<int, Cells> &tiles) const {
    constexpr std::int64_t Roomy = 6, Line = 14, Word = 36;
    std::string grid, ticks;
    const bool isRoomy = std::min(width, height) >= Roomy;
    for (std::int64_t row = 1; isRoomy && row < rows; row++)
      grid += llvm::formatv("M0 {0}h{1}", row * height, columns * width);
    for (std::int64_t column = 1; isRoomy && column < columns; column++)
      grid += llvm::formatv("M{0} 0v{1}", column * width, rows * height);
    std::set<std::int64_t> down, across;
    for (const auto &[tile, cells] : tiles) {
      down.insert(cells.begin()->first);
      if (cells.begin()->first == tiles.begin()->second.begin()->first) across.insert(cells.begin()->second);
    }
    for (std::int64_t free = 0; const std::int64_t row : down)
      if (row * height >= free) {
        ticks += text("down", -6, row * height + Line / 2, std::to_string(top + row * rowStep));
        free = row * height + Line;
      }
    for (std::int64_t free = 0; const std::int64_t column : across)
      if (column * width >= free) {
        ticks += text("across", column * width, -9, std::to_string(left + column * columnStep));
        free = column * width + Word;
      }
    return llvm::formatv(R"(<svg role="img" width="{0}" height="{1}" viewBox="-{2} -20 {0} {1}">)"
                         R"(<rect width="{3}" height="{4}"/>{5}<path class="grid" d="{6}"/>{7}{8}</svg>)",
                         columns * width + 2 * Word, rows * height + 24, Word, columns * width, rows * height, areas,
                         grid, lines, ticks);
  }

private:
  static std::string text(const char *style, std::int64_t x, std::int64_t y, const std::string &html) {
    return llvm::formatv(R"(<text class="{0}" x="{1}" y="{2}">{3}</text>)", style, x, y, html);
  }

  std::int64_t rowStep, columnStep;
  std::int64_t top = 0, left = 0, rows = 0, columns = 0;
  std::int64_t height = 0, width = 0; ///< Of a cell, in pixels.
};

} // namespace

std::string pictureOf(const Explanation::Picture &picture) {
  if (picture.points.empty()) return "";
  const PictureFrame frame(picture);
  const std::map<int, Cells> tiles = frame.byTile(picture.points);
  std::string areas, lines, chosen, producer;
  for (const auto &[tile, cells] : tiles) {
    areas += frame.area(cells, tile);
    lines += frame.outline(cells, "edge") + frame.number(cells, tile);
  }
  for (const auto &[tile, cells] : frame.byTile(picture.producerPoints)) {
    chosen = frame.outline(tiles.at(tile), "chosen");
    producer = figure(code(picture.producer) + ", as computed for the outlined tile",
                      frame.svg(frame.area(cells, tile), chosen, tiles));
  }
  const std::string what = picture.rowLoop.empty()
                               ? "The elements of " + code(picture.stage)
                               : "The iterations of " + code(picture.stage) + ", " + code(picture.rowLoop) +
                                     " down and " + code(picture.columnLoop) + " across";
  std::string note = "The tiles shown are numbered in the order of their loops.";
  if (picture.rowStep * picture.columnStep > 1)
    note +=
        llvm::formatv(" Their edges are drawn to the nearest {0} × {1} points.", picture.rowStep, picture.columnStep);
  return tag("h3", "The first tiles") +
         group("row", figure(what + ", coloured by tile", frame.svg(areas, lines + chosen, tiles)) + producer) +
         group("note", note);
}

} // namespace loopweave::markup
