#include "transforms/assemble/Fallback.h"

#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"
#include "transforms/assemble/Preludes.h"
#include "transforms/ir/Visit.h"
#include "transforms/prepare/Prepare.h"

namespace loopweave {

using namespace ir;

static std::set<std::string> namesUsedBy(const RegionCode &region) {
  Code all = region.guard.findings + region.guard.work.scoped() + region.loops.scoped();
  for (const guard::Guard::Test &test : region.guard.tests) all += evaluate(test.holds);
  return freeNames(all.after(region.guard.definitions).after(region.parameters));
}

std::vector<Allocation> movableAllocations(const std::vector<RegionCode> &regions) {
  std::map<std::pair<unsigned, int>, std::pair<Allocation, int>> votes;
  for (const RegionCode &each : regions) {
    std::map<std::pair<unsigned, int>, const Allocation *> unused;
    std::set<std::pair<unsigned, int>> used;
    const std::set<std::string> names = namesUsedBy(each);
    for (int index = 0; index < count(each.region->variables); index++) {
      const Variable &variable = each.region->variables[index];
      if (!variable.allocation) continue;
      const std::pair key{variable.allocation->statement.begin.offset, variable.allocation->index};
      std::set<std::string> own = identifiersIn(variable.base);
      // Other objects of its class have members of the same name.
      if (own.contains(variable.allocation->name)) own = {variable.allocation->name};
      if (each.usedVariables.contains(index) || std::ranges::find_first_of(own, names) != own.end()) used.insert(key);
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

void guardSizes(RegionCode &region, const std::vector<Allocation> &moved) {
  const Target &target = region.region->target;
  for (const Allocation &allocation : moved)
    for (const std::string &size : allocation.attempted ? std::vector<std::string>() : allocation.sizes) {
      const Expr excess =
          binary(cast(target.sizeType, parenthesized(userText(size))), Operator::ShiftRight, sensibleBits(target));
      region.guard.require(binary(excess, Operator::Equal, 0),
                           "the size of " + allocation.name + " is negative or absurd");
      region.guard.testsSizes = true;
    }
}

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

/// Those lines of the original that are `[first, end)` of its file.
static Code linesOf(const Site &site, unsigned first, unsigned end) {
  const auto offsetOf = [&](unsigned line) {
    std::size_t offset = 0;
    for (unsigned at = site.range.begin.line; at < line && offset < site.original.size(); at++)
      offset = std::min(site.original.find('\n', offset), site.original.size() - 1) + 1;
    return offset;
  };
  const std::size_t last = offsetOf(end), visible = site.original.find_first_not_of(" \t\n", offsetOf(first));
  if (visible >= last) return {};
  // Lines that our pragmas have left empty need not be shown.
  const std::size_t start = site.original.rfind('\n', visible) + 1;
  Location location = site.presumed;
  location.line += std::count(site.original.begin(), site.original.begin() + static_cast<std::ptrdiff_t>(start), '\n');
  return codeOf(UserCode{userText(site.original.substr(start, last - start)), location,
                         static_cast<unsigned>(site.indent.size()), true});
}

Code originalLoops(const Site &site, const std::vector<Allocation> &moved,
                   const std::optional<guard::GuardedParts> &parts) {
  const auto presumed = [&](Location location) {
    location.line += site.presumed.line - site.range.begin.line;
    return location;
  };
  Code code;
  for (const Allocation &allocation : moved)
    code += userLines(allocation.declarators[allocation.index], presumed(allocation.statement.begin));
  std::map<unsigned, const Edit *> companions, releases;
  for (const Allocation &allocation : moved) {
    for (const Edit &companion : allocation.companions) companions[companion.begin.offset] = &companion;
    if (allocation.release) releases[allocation.release->begin.offset] = &*allocation.release;
  }
  for (const auto &[offset, edit] : companions) code += userLines(edit->text, presumed(edit->begin));
  const std::vector<unsigned> cuts = parts ? parts->lines : std::vector<unsigned>();
  for (int next = 0; next <= count(cuts); next++) {
    const bool isPart = next > 0 && next < count(cuts);
    Code text = linesOf(site, next > 0 ? cuts[next - 1] : 0, next < count(cuts) ? cuts[next] : UINT_MAX);
    if (isPart && next + 1 < count(cuts) && parts->staysWhole)
      text += assign(parts->counter, parts->staysWhole, Operator::Add);
    code += text.when(isPart ? binary(parts->counter, Operator::Equal, next - 1) : Expr());
  }
  for (const auto &[offset, edit] : releases) code += userLines(edit->text, presumed(edit->begin));
  return code;
}

Code mentionUnused(const Region &region, const Code &code, const std::vector<Allocation> &moved, bool keepsOriginal) {
  std::set<std::string> names, inlined;
  for (const Parameter &each : region.parameters)
    if (each.text.empty()) names.insert(each.name);
  for (const Variable &variable : region.variables) {
    const bool gone = variable.allocation && std::ranges::any_of(moved, [&](const Allocation &allocation) {
                        return allocation.statement.begin.offset == variable.allocation->statement.begin.offset &&
                               allocation.index == variable.allocation->index;
                      });
    if (variable.knownSize && hasDirective(region, "inline")) inlined.insert(variable.base);
    if (!gone && isIdentifier(variable.base) && contains(variable.names, variable.base)) names.insert(variable.base);
  }
  const std::set<std::string> used = freeNames(code);
  Code mentions;
  for (const auto &[name, statement] : region.mentions) {
    const auto declares = [&](const Allocation &allocation) {
      return allocation.name == name || allocation.views.contains(name);
    };
    const bool isOnlySet = !keepsOriginal && (std::ranges::count(region.finalValues, name, &FinalValue::lvalue) > 0 ||
                                              inlined.contains(name));
    if ((used.contains(name) ? isOnlySet : !names.contains(name)) && std::ranges::none_of(moved, declares))
      mentions += userLines(statement);
  }
  for (const std::string &name : names)
    if (!used.contains(name)) mentions += evaluate(cast("void", ir::name(name)));
  return mentions;
}

} // namespace loopweave
