#include "analysis/dependence/Dataflow.h"
#include "analysis/model/Names.h"
#include "transforms/prepare/Pieces.h"
#include "transforms/prepare/Prepare.h"

namespace loopweave {
namespace {

std::string spelled(const Text &text) {
  return join(text, "", [](const Piece &piece) {
    return piece.dimension >= 0 ? " #" + std::to_string(piece.dimension) + " " : piece.text;
  });
}

void collectNames(const Text &text, std::set<std::string> &names) {
  names.merge(identifiersIn(spelled(text)));
  for (const Piece &piece : text) {
    names.insert(piece.hiddenNames.begin(), piece.hiddenNames.end());
    collectNames(piece.parts, names);
  }
}

/// What each name that a statement uses stands for: a local of the region, a binding, or else something outside.
std::map<std::string, std::string> meanings(const Region &region, const Statement &statement) {
  std::set<std::string> names;
  collectNames(statement.code.text, names);
  std::map<std::string, std::string> found;
  for (const Binding &binding : statement.code.bindings) {
    collectNames(binding.declaration, names);
    found[binding.name] += std::to_string(binding.countersBefore) + spelled(binding.declaration);
  }
  for (const Access &access : statement.accesses)
    if (const Variable &variable = region.variables[access.variable]; variable.localDepth >= 0)
      found[variable.name] = "#" + std::to_string(access.variable);
  for (const std::string &name : names) found.emplace(name, "");
  return found;
}

bool canMerge(const Region &region, const Statement &first, const Statement &second) {
  if (first.loops != second.loops || first.loops.empty() || first.code.location.file != second.code.location.file ||
      first.effects.empty() != second.effects.empty() || !first.domain.is_equal(second.domain) ||
      !std::ranges::equal(first.code.counters, second.code.counters, {}, &Counter::name, &Counter::name))
    return false;
  const std::map<std::string, std::string> known = meanings(region, first);
  return std::ranges::all_of(meanings(region, second), [&](const auto &entry) {
    return !known.contains(entry.first) || known.at(entry.first) == entry.second;
  });
}

void append(const Region &region, Statement &first, Statement second) {
  renumberAccesses(second, count(first.accesses));
  // The reads come first: they may see the old value even where the second statement then surely writes.
  for (const bool writes : {false, true})
    for (Access &later : second.accesses)
      for (Access &earlier : first.accesses) {
        if (later.isWrite != writes || earlier.variable != later.variable || !earlier.isWrite) continue;
        if (writes) {
          const isl::map sure = earlier.crossing.unite(later.crossing);
          earlier.crossing = earlier.cells.intersect(sure).coalesce();
          later.crossing = later.cells.intersect(sure).coalesce();
        } else {
          later.crossing = later.crossing.subtract(earlier.crossing).coalesce();
        }
      }
  if (std::ranges::any_of(first.accesses, [&](const Access &access) {
        return access.isWrite && !region.variables[access.variable].axes.empty();
      }))
    for (Access &later : second.accesses) later.followsStore = true;
  first.accesses.insert(first.accesses.end(), second.accesses.begin(), second.accesses.end());
  first.effects.insert(first.effects.end(), second.effects.begin(), second.effects.end());
  first.takeTraitsOf(second);
  for (const Binding &binding : second.code.bindings)
    if (std::ranges::none_of(first.code.bindings, [&](const Binding &known) {
          return known.name == binding.name && spelled(known.declaration) == spelled(binding.declaration);
        }))
      first.code.bindings.push_back(binding);

  // The printer drops a #line that says what is already so.
  std::string gap = spelled(first.code.text).ends_with('\n') ? "" : "\n";
  gap += "#line " + std::to_string(second.code.location.line) + "\n" + std::string(first.code.indent, ' ');
  first.code.text.push_back({gap});
  first.code.text.insert(first.code.text.end(), second.code.text.begin(), second.code.text.end());
}

void forgetConfinedLocals(Region &region) {
  for (int variable = 0; variable < count(region.variables); variable++) {
    const auto uses = [&](const Statement &statement) { return touches(statement, variable); };
    if (region.variables[variable].localDepth < 0 || std::ranges::count_if(region.statements, uses) != 1) continue;
    Statement &statement = *std::ranges::find_if(region.statements, uses);
    if (contains(statement.declares, variable))
      eraseAccesses(statement, [&](const Access &access) { return access.variable == variable; });
  }
}

} // namespace

void uniteBranches(Region &region, int variable) {
  for (Statement &statement : region.statements) {
    std::vector<Access *> stores;
    std::optional<isl::map> cells, sure;
    for (Access &access : statement.accesses) {
      if (access.variable != variable || !access.isWrite) continue;
      stores.push_back(&access);
      include(cells, access.cells);
      include(sure, access.crossing);
    }
    if (stores.size() < 2 || !cells.value().is_single_valued() || !cells->is_subset(sure.value())) continue;
    for (Access *store : stores) store->cells = store->crossing = cells->coalesce(), store->certain = true;
  }
}

bool mergeStatements(Region &region) {
  std::set<int> borders;
  for (const Pragma &pragma : region.pragmas)
    borders.insert({pragma.first, pragma.last, pragma.blockFirst, pragma.blockLast});
  std::vector<Statement> merged;
  std::vector<int> position;
  for (int index = 0; index < count(region.statements); index++) {
    const Statement &statement = region.statements[index];
    position.push_back(count(merged));
    if (merged.empty() || borders.contains(index) || !canMerge(region, merged.back(), statement)) {
      merged.push_back(statement);
      continue;
    }
    append(region, merged.back(), statement);
    merged.back().declares.insert(merged.back().declares.end(), statement.declares.begin(), statement.declares.end());
  }
  if (merged.size() == region.statements.size()) return false;
  position.push_back(count(merged));
  for (Pragma &pragma : region.pragmas)
    for (int *border : {&pragma.first, &pragma.last, &pragma.blockFirst, &pragma.blockLast})
      *border = position[*border];
  region.statements = merged;
  forgetConfinedLocals(region);
  return true;
}

} // namespace loopweave
