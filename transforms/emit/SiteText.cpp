#include "transforms/emit/SiteText.h"

#include "analysis/model/Names.h"
#include "analysis/model/Quotes.h"
#include "analysis/model/Schedule.h"
#include "transforms/emit/Preludes.h"
#include "transforms/emit/Verify.h"

#include <sstream>

namespace loopweave {
namespace {

std::string lineDirective(unsigned line) { return "#line " + std::to_string(line); }

/// The allocations that no region's new loops need.
std::vector<Allocation> movableAllocations(const std::vector<PrintedRegion> &regions) {
  std::map<std::pair<unsigned, int>, std::pair<Allocation, int>> votes;
  for (const PrintedRegion &printed : regions) {
    std::map<std::pair<unsigned, int>, const Allocation *> unused;
    std::set<std::pair<unsigned, int>> used;
    for (int index = 0; index < count(printed.region->variables); index++) {
      const Variable &variable = printed.region->variables[index];
      if (!variable.allocation) continue;
      const std::pair key{variable.allocation->statement.begin.offset, variable.allocation->index};
      Code all = printed.loops;
      for (const Guard::Test &test : printed.guard.tests) all.add(test.code);
      all = all.after(printed.guard.definitions).after(printed.parameters);
      const bool mentioned =
          std::ranges::any_of(identifiersIn(variable.base), [&](const std::string &name) { return all.uses(name); });
      if (mentioned || !contains(printed.unusedVariables, index)) used.insert(key);
      unused[key] = &*variable.allocation;
    }
    for (const auto &[key, allocation] : unused)
      if (!used.contains(key)) votes.try_emplace(key, *allocation, 0).first->second.second++;
  }
  std::vector<Allocation> moved;
  for (const auto &[key, vote] : votes)
    if (vote.second == count(regions)) moved.push_back(vote.first);
  return moved;
}

/// The hoisted declarations, less what has moved on into the fallback.
std::string hoistedText(const Site &site, const std::vector<Allocation> &moved) {
  std::map<std::string, std::vector<std::string>> staying;
  for (const Allocation &allocation : moved)
    if (!allocation.statement.text.empty())
      staying.try_emplace(allocation.statement.text, allocation.declarators).first->second[allocation.index] =
          allocation.attempted == 0 ? attemptAbsurd(allocation) : "";
  std::string text = site.hoisted;
  for (auto &[statement, declarators] : staying) {
    std::erase(declarators, "");
    text.replace(text.find(site.indent + statement + "\n"), site.indent.size() + statement.size(),
                 declarators.empty() ? "" : site.indent + join(declarators, " "));
  }
  return text;
}

Code originalLoops(const Site &site, const std::vector<Allocation> &moved) {
  const auto presumed = [&](Location location) {
    location.line += site.presumed.line - site.range.begin.line;
    return location;
  };
  Code code;
  for (const Allocation &allocation : moved)
    code.addSource(allocation.declarators[allocation.index], presumed(allocation.statement.begin), 0);
  std::map<unsigned, const Edit *> companions, releases;
  for (const Allocation &allocation : moved) {
    for (const Edit &companion : allocation.companions) companions[companion.begin.offset] = &companion;
    if (allocation.release) releases[allocation.release->begin.offset] = &*allocation.release;
  }
  for (const auto &[offset, edit] : companions) code.addSource(edit->text, presumed(edit->begin), 0);
  // Lines that our pragmas have left empty need not be shown.
  const std::size_t start = site.original.rfind('\n', site.original.find_first_not_of(" \t\n")) + 1;
  Location location = site.presumed;
  location.line += std::count(site.original.begin(), site.original.begin() + static_cast<std::ptrdiff_t>(start), '\n');
  code.addSource(site.original.substr(start), location, site.indent.size());
  for (const auto &[offset, edit] : releases) code.addSource(edit->text, presumed(edit->begin), 0);
  code.mayDeclare(true);
  return code;
}

/// Keeps the compiler from calling unused what only the original loops used.
Code mentionUnused(const PrintedRegion &printed, const Code &code, const std::vector<Allocation> &moved,
                   bool keepsOriginal) {
  std::set<std::string> names;
  for (const Parameter &each : printed.region->parameters)
    if (each.text.empty()) names.insert(each.name);
  for (const Variable &variable : printed.region->variables) {
    const bool gone = variable.allocation && std::ranges::any_of(moved, [&](const Allocation &allocation) {
                        return allocation.statement.begin.offset == variable.allocation->statement.begin.offset &&
                               allocation.index == variable.allocation->index;
                      });
    if (!gone && identifiersIn(variable.base).contains(variable.base) && contains(variable.names, variable.base))
      names.insert(variable.base);
  }
  Code mentions;
  for (const auto &[name, statement] : printed.region->mentions) {
    const auto declares = [&](const Allocation &allocation) {
      return allocation.name == name || allocation.views.contains(name);
    };
    const bool isOnlySet =
        !keepsOriginal && std::ranges::count(printed.region->finalValues, name, &FinalValue::lvalue) > 0;
    if ((isOnlySet || !code.uses(name)) && !names.contains(name) && std::ranges::none_of(moved, declares))
      mentions.add(statement);
  }
  for (const std::string &name : names)
    if (!code.uses(name)) mentions.add("(void)" + name + ";");
  return mentions;
}

std::string placeOf(const PrintedRegion &printed) {
  return printed.location.file + ":" + std::to_string(printed.location.line) + ": loopweave: ";
}

/// `if (guard) { loops } else { otherwise }`
Code guarded(const Site &site, const PrintedRegion &printed, const Code &loops, const Code &otherwise,
             const Code &original, const Options &options, std::set<std::string> &taken) {
  std::vector<Guard::Test> tests = printed.guard.tests;
  Code code;
  if (std::string lines = site.conditionals + printed.region->compilerTests; !lines.empty()) {
    const std::string name = claimName(taken, "same_branches");
    for (std::size_t at = 0; (at = lines.find("\n@\n", at)) != std::string::npos;)
      lines.replace(at + 1, 1, name + " = 0;");
    code.declare("int " + name + " = 1;").addSource(lines, {}, 0);
    tests.insert(tests.begin(), {name, "the file is compiled with other macros than it was rewritten with"});
  }
  Code failed;
  if (options.fallback != Options::Fallback::Original) {
    const std::string outcome =
        options.fallback == Options::Fallback::Abort ? "the guard failed: " : "running the original loops: ";
    for (auto test = tests.rbegin(); test != tests.rend(); ++test) {
      const std::string text = placeOf(printed) + outcome + test->failure + "\n";
      const Code message("loopweave_report(" + stringLiteral(text) + ");");
      failed = test == tests.rbegin() ? message : message.when("!(" + test->code + ")", failed);
    }
  }
  const std::string all = join(tests, " &&\n    ", [&](const Guard::Test &test) {
    int depth = 0;
    const bool hasOr = std::ranges::any_of(test.code, [&](char c) {
      depth += int(c == '(') - int(c == ')');
      return depth == 0 && c == '|';
    });
    return tests.size() > 1 && hasOr ? "(" + test.code + ")" : test.code;
  });
  failed.append(otherwise);
  // A call that is going to throw has not lost its schedule.
  if (printed.throwing && options.fallback != Options::Fallback::Original)
    failed = original.when(*printed.throwing, failed);
  const Code choice = printed.team ? printed.team->vote(all, loops, failed, taken) : loops.when(all, failed);
  Code checks;
  for (const std::string &check : printed.region->buildChecks) checks.addSource(check, {}, 0);
  code = code.append(choice).after(printed.guard.definitions).after(printed.parameters);
  return checks.append(printed.team ? printed.team->enter(code, original).after(printed.parameters) : code);
}

} // namespace

std::string attemptAbsurd(const Allocation &allocation) {
  std::string text =
      "if (" +
      join(allocation.sizes, " || ", [](const std::string &size) { return "LOOPWEAVE_IS_ABSURD((" + size + "))"; }) +
      ") { " + allocation.declarators[allocation.index];
  for (int index = 0; index < allocation.attempted.value_or(0); index++)
    text += " " + allocation.companions[index].text;
  // An allocation that nothing uses may be optimized away.
  return text + " __asm__ __volatile__(\"\" : : \"r\"(&" + allocation.name + ") : \"memory\"); " +
         (allocation.release ? allocation.release->text + " }" : "}");
}

std::vector<Definition> declareParameters(const Region &region, Expressions &expressions) {
  // A pointer that is loaded only for some sizes comes after those.
  std::vector<Definition> definitions, late;
  for (const Binding &binding : region.preamble) {
    Definition definition{binding.name, ""};
    for (const Piece &piece : binding.declaration) {
      definition.text += piece.text;
      definition.hiddenNames.insert(piece.hiddenNames.begin(), piece.hiddenNames.end());
    }
    const std::set<std::string> used = identifiersIn(definition.text);
    const auto isUsed = [&](const Parameter &each) { return !each.text.empty() && used.contains(each.name); };
    (std::ranges::any_of(region.parameters, isUsed) ? late : definitions).push_back(definition);
  }
  const std::string &wide = region.target.wideType;
  for (const Parameter &each : region.parameters)
    if (each.text.empty())
      expressions.symbols[each.name] = {each.name, Expr::Primary, false};
    else
      definitions.push_back({each.name, "const " + wide + " " + each.name + " = (" + wide + ")(" + each.text + ");"});
  definitions.insert(definitions.end(), late.begin(), late.end());
  return definitions;
}

Code assignFinalValues(const Region &region, const Expressions &expressions, const isl::set &known, bool swaps) {
  Code code;
  for (const FinalValue &each : region.finalValues) {
    const isl::set assigned = each.value.domain().params();
    if (assigned.is_disjoint(known)) continue;
    if (each.lvalue.empty()) {
      Code swap;
      std::istringstream lines(each.text);
      for (std::string line; std::getline(lines, line);) swap.declare(line);
      if (swaps) code.append(swap.when(expressions.test(assigned, known)));
      continue;
    }
    const Expr value = expressions.value(each.value, known);
    const std::string text = !each.text.empty()                 ? each.text
                             : value.wide || each.type != "int" ? "(" + each.type + ")" + value.at(Expr::Unary)
                                                                : value.text;
    code.append(Code(each.lvalue + " = " + text + ";").when(expressions.test(assigned, known)));
  }
  return code;
}

/// Sends a call to the original if an allocation that has moved there is going to fail.
static void guardSizes(PrintedRegion &printed, const std::vector<Allocation> &moved) {
  const Target &target = printed.region->target;
  for (const Allocation &allocation : moved)
    for (const std::string &size : allocation.attempted ? std::vector<std::string>() : allocation.sizes) {
      const std::string test =
          "(" + target.sizeType + ")(" + size + ") >> " + std::to_string(sensibleBits(target)) + " == 0";
      if (std::ranges::count(printed.guard.tests, test, &Guard::Test::code) == 0)
        printed.guard.tests.push_back({test, "the size of " + allocation.name + " is negative or absurd"});
      printed.guard.testsSizes = true;
    }
}

SiteText assemble(const Site &site, std::vector<PrintedRegion> regions, const Options &options,
                  std::set<std::string> &taken) {
  const bool aborts = options.fallback == Options::Fallback::Abort && !regions.empty();
  const std::vector<Allocation> moved = options.verify ? std::vector<Allocation>() : movableAllocations(regions);
  for (PrintedRegion &printed : regions) guardSizes(printed, moved);
  Code fallback = aborts ? Code("__builtin_abort();") : originalLoops(site, moved);
  // GCC works out what the original loops would do at the absurd sizes for which the guard sends it there.
  if (!aborts && std::ranges::any_of(regions, [](const PrintedRegion &printed) { return printed.guard.testsSizes; }))
    fallback = fallback.quietly("LOOPWEAVE_QUIET_BOUNDS");
  // The loops for one class need not compile for another, so they are discarded even where that is an extension.
  const bool takesClass = std::ranges::any_of(
      regions, [](const PrintedRegion &printed) { return printed.region->selector.find("::") != std::string::npos; });
  const auto selected = [&](const PrintedRegion &printed, const Code &loops) {
    const Code code = guarded(site, printed, loops, aborts ? fallback : Code(), Code(), options, taken);
    const std::string &selector = printed.region->selector;
    if (selector.empty()) return code.under("");
    if (printed.region->target.standard >= 2017) return code.under("if constexpr (" + selector + ")");
    if (regions.size() == 1 || !takesClass) return code.under("if (" + selector + ")");
    return code.under("if constexpr (" + selector + ")").quietly("LOOPWEAVE_QUIET_EXTENSIONS");
  };
  Code code;
  if (regions.empty()) {
    code = fallback;
  } else if (options.verify) {
    code = startVerifying(regions[0].location);
    for (const PrintedRegion &printed : regions) code.append(selected(printed, printed.loops));
    code.append(originalLoops(site, moved).scoped()).append(finishVerifying());
  } else if (regions.size() == 1 && regions[0].region->selector.empty()) {
    code = guarded(site, regions[0], regions[0].loops, fallback, originalLoops(site, moved), options, taken);
    code = mentionUnused(regions[0], code, moved, !aborts && !regions[0].guard.tests.empty()).append(code);
  } else { // Each instantiation has loops of its own, and one that was never seen keeps the original ones.
    const std::string done = claimName(taken, "scheduled");
    code.declare("bool " + done + " = false;");
    for (const PrintedRegion &printed : regions)
      code.append(selected(printed, printed.loops.scoped().add(done + " = true;")));
    code.append(originalLoops(site, moved).when("!" + done));
  }
  std::string summary = site.regions.empty() ? "no instantiation to schedule"
                        : regions.empty()    ? "auto leaves these loops as they are"
                                             : regions[0].summary;
  std::ranges::replace_if(summary, [](char c) { return c == '\n' || c == '\r' || c == '\\'; }, ' ');
  const bool isC89 = !site.regions.empty() && site.regions[0].target.standard == 1989;
  std::string text = (isC89 ? code.withCountersOutside() : code).under("").print(site.indent);
  text.insert(1, isC89 ? " /* loopweave */" : " // loopweave: " + summary);
  if (!site.hoisted.empty()) text = "\n" + hoistedText(site, moved) + site.indent + text;
  for (const Edit &release : site.releases)
    if (std::ranges::none_of(moved, [&](const Allocation &allocation) {
          return allocation.release && allocation.release->begin.offset == release.begin.offset;
        }))
      text += "\n" + site.indent + release.text;
  return {text + "\n" + lineDirective(site.endLine) + "\n", moved, code.usedNames()};
}

} // namespace loopweave
