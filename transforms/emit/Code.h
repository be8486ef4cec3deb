// Lines of output that know their nesting and which names they use.
#pragma once

#include "analysis/model/Diagnostic.h"

#include <set>

namespace loopweave {

/// A declaration that is printed only if something after it uses its name.
struct Definition {
  std::string name, text;
  std::set<std::string> hiddenNames = {};
  bool mayGoUnused = false; ///< A use may vanish in the preprocessor.
  bool isChanged = false;   ///< The code after it assigns it.
};

class Code {
public:
  Code() = default;
  /// One line. A line that starts with `#` is never indented, unless it is a pragma.
  Code(const std::string &line) { add(line); }
  Code(const char *line) { add(line); }

  Code &add(const std::string &line);
  /// A line that declares something.
  Code &declare(const std::string &line);
  /// The user's own lines, which stood `indent` columns in and started at `location`.
  Code &addSource(const std::string &text, const Location &location, unsigned indent);
  Code &append(const Code &more);
  /// `#pragma omp ...`, which compilers without OpenMP do not get to warn about.
  Code &addOpenMP(const std::string &directive);
  void mayDeclare(bool does) { declares |= does; }
  void use(const std::set<std::string> &hidden) { names.insert(hidden.begin(), hidden.end()); }

  /// `head { this }`
  Code under(const std::string &head) const;
  /// In braces if it declares anything.
  Code scoped() const { return declares ? under("") : *this; }
  /// `if (test) { this } else { otherwise }`; just this if there is no test.
  Code when(const std::string &test, const Code &otherwise) const;
  Code when(const std::string &test) const { return when(test, Code()); }
  /// With the warnings off that a macro names.
  Code quietly(const std::string &macro) const;
  /// After those of the definitions that it needs.
  Code after(const std::vector<Definition> &definitions) const;

  /// For C89: each loop in a block that declares its counter.
  Code withCountersOutside() const;

  bool empty() const { return lines.empty(); }
  const std::set<std::string> &usedNames() const { return names; }
  bool uses(const std::string &name) const { return names.contains(name); }
  /// The number of `for` heads that open it directly inside each other, with nothing else between or after them.
  int perfectLoops() const;
  const std::string &line(int index) const { return lines[index].text; }

  /// The first line is not indented, and the last has no end.
  std::string print(const std::string &indent) const;

private:
  struct Line {
    int depth = 0;
    std::string text;
    bool verbatim = false, isSource = false;
  };
  std::vector<Line> lines;
  std::set<std::string> names;
  bool declares = false;
};

} // namespace loopweave
