#include "transforms/print/Transposition.h"

#include <functional>

namespace loopweave::print {

// Processors interleave within 16 bytes in one step, and move whole such parts in one. So the squares of that size are
// turned first, and then change places.
std::string transposition(std::int64_t lanes, int bits, const std::string &spare, Printing &output) {
  const std::string row = "loopweave_row";
  const auto forRows = [&](const std::string &statement) {
    return "\\\n  _Pragma(\"GCC unroll 16\") for (int " + row + " = 0; " + row + " < " + std::to_string(lanes) + "; " +
           row + "++) " + statement + " ";
  };
  const auto step = [&](const std::string &isSecond, const std::string &upper, const std::string &lower,
                        const std::function<std::int64_t(std::int64_t, bool)> &pick) {
    const auto shuffled = [&](bool second) {
      std::string text = output.use("loopweave_shuffle") + "(rows[" + upper + "], rows[" + lower + "]";
      for (std::int64_t lane = 0; lane < lanes; lane++) text += ", " + std::to_string(pick(lane, second));
      return text + ")";
    };
    const std::string next = spare + "[" + row + "]";
    return forRows(next + " = " + isSecond + " \\\n    ? " + shuffled(true) + " \\\n    : " + shuffled(false) + ";") +
           forRows("rows[" + row + "] = " + next + ";");
  };

  const std::int64_t part = std::min<std::int64_t>(lanes, 128 / bits);
  const std::string size = std::to_string(part);
  const std::string upper = row + " / " + size + " * " + size + " + " + row + " % " + size + " / 2";
  std::string code;
  for (std::int64_t done = 1; done < part; done *= 2)
    code += step(row + " & 1", upper, upper + " + " + std::to_string(part / 2), [&](std::int64_t lane, bool second) {
      return lane % 2 * lanes + lane / part * part + (second ? part / 2 : 0) + lane % part / 2;
    });
  for (std::int64_t width = part; width < lanes; width *= 2) {
    const std::string bit = std::to_string(width);
    code += step(row + " & " + bit, row + " & ~" + bit, row + " | " + bit, [&](std::int64_t lane, bool second) {
      return ((lane & width) != 0 ? lanes : 0) + (second ? lane | width : lane & ~width);
    });
  }
  return code;
}

} // namespace loopweave::print
