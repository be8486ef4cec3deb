// Rows behind a table of pointers can lie anywhere, so the guard sorts their byte ranges and looks for an overlap.
#include "analysis/model/Names.h"
#include "transforms/emit/Guard.h"

namespace loopweave {

Definition rowsApart(const std::string &name, const std::vector<RowRanges> &all, const Target &target,
                     std::set<std::string> &taken) {
  const auto fresh = [&](const char *wanted) { return claimName(taken, wanted); };
  const std::string word = addressType(target), &index = target.wideType;
  const std::string range = fresh("byte_range"), ranges = fresh("ranges"), filled = fresh("filled");
  const auto field = [&](const std::string &position, const std::string &which) {
    return ranges + "[" + position + "][" + which + "]";
  };

  Code work;
  work.add(index + " " + filled + " = 0;");
  for (const RowRanges &rows : all) {
    Code store;
    store.add(field(filled, "0") + " = " + rows.begin + ";").add(field(filled, "1") + " = " + rows.end + ";");
    store.add(field(filled, "2") + " = " + (rows.written ? "1;" : "0;")).add(filled + " += 1;");
    for (auto head = rows.loops.rbegin(); head != rows.loops.rend(); ++head) store = store.under(*head);
    work.append(store);
  }
  work.add(name + " = loopweave_rows_apart(" + ranges + ", " + filled + ");");
  work.add("__builtin_free(" + ranges + ");");

  Code code("int " + name + " = 0;");
  code.add("typedef " + word + " " + range + "[3];");
  code.add(range + " *const " + ranges + " = (" + range + " *)__builtin_calloc((" + target.sizeType + ")(" +
           join(all, " + ", [](const RowRanges &rows) { return rows.count; }) + " + 1), sizeof(" + range + "));");
  return {name, code.append(work.when(ranges)).print("")};
}

} // namespace loopweave
