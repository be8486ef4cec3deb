// Rows behind a table of pointers can lie anywhere, so the guard sorts their byte ranges and looks for an overlap.
#include "analysis/model/Names.h"
#include "transforms/emit/Guard.h"

namespace loopweave {

Definition rowsApart(const std::string &name, const std::vector<RowRanges> &all, const Target &target,
                     std::set<std::string> &taken) {
  const auto fresh = [&](const char *wanted) { return claimName(taken, wanted); };
  const std::string word = addressType(target), &index = target.wideType;
  const std::string ranges = fresh("ranges"), filled = fresh("filled"), gap = fresh("gap"), next = fresh("next"),
                    at = fresh("at"), part = fresh("part"), held = fresh("held"), anyEnd = fresh("any_end"),
                    writtenEnd = fresh("written_end");
  const auto field = [&](const std::string &position, const std::string &which) {
    return ranges + "[" + position + "][" + which + "]";
  };

  Code work;
  work.add(index + " " + filled + " = 0;");
  for (const RowRanges &rows : all) {
    Code store;
    store.add(field(filled, "0") + " = " + rows.begin + ";").add(field(filled, "1") + " = " + rows.end + ";");
    store.add(field(filled + "++", "2") + " = " + (rows.written ? "1;" : "0;"));
    for (auto head = rows.loops.rbegin(); head != rows.loops.rend(); ++head) store = store.under(*head);
    work.append(store);
  }
  const std::string before = at + " - " + gap;
  const Code swap = Code("const " + word + " " + held + " = " + field(at, part) + ";")
                        .add(field(at, part) + " = " + field(before, part) + ";")
                        .add(field(before, part) + " = " + held + ";");
  work.append(
      swap.under("for (int " + part + " = 0; " + part + " < 3; " + part + "++)")
          .under("for (" + index + " " + at + " = " + next + "; " + at + " >= " + gap + " && " + field(before, "0") +
                 " > " + field(at, "0") + "; " + at + " -= " + gap + ")")
          .under("for (" + index + " " + next + " = " + gap + "; " + next + " < " + filled + "; " + next + "++)")
          .under("for (" + index + " " + gap + " = " + filled + " / 2; " + gap + " > 0; " + gap + " = " + gap +
                 " == 2 ? 1 : " + gap + " * 5 / 11)"));
  work.add(word + " " + anyEnd + " = 0, " + writtenEnd + " = 0;").add(name + " = 1;");
  work.append(Code("if (" + field(at, "1") + " <= " + field(at, "0") + ") continue;")
                  .add("if (" + field(at, "0") + " < (" + field(at, "2") + " ? " + anyEnd + " : " + writtenEnd + ")) " +
                       name + " = 0;")
                  .add("if (" + field(at, "1") + " > " + anyEnd + ") " + anyEnd + " = " + field(at, "1") + ";")
                  .add("if (" + field(at, "2") + " && " + field(at, "1") + " > " + writtenEnd + ") " + writtenEnd +
                       " = " + field(at, "1") + ";")
                  .under("for (" + index + " " + at + " = 0; " + at + " < " + filled + "; " + at + "++)"));
  work.add("__builtin_free(" + ranges + ");");

  Code code("int " + name + " = 0;");
  code.add(word + " (*const " + ranges + ")[3] = (" + word + " (*)[3])__builtin_calloc((" + target.sizeType + ")(" +
           join(all, " + ", [](const RowRanges &rows) { return rows.count; }) + " + 1), 3 * sizeof(" + word + "));");
  return {name, code.append(work.when(ranges)).print("")};
}

} // namespace loopweave
