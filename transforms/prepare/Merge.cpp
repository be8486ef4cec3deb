#include "analysis/dependence/Dataflow.h"
#include "analysis/model/Blocks.h"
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

bool endsLine(const Text &text) {
  for (auto piece = text.rbegin(); piece != text.rend(); ++piece)
    if (piece->dimension >= 0 || !piece->text.empty()) return piece->dimension < 0 && piece->text.ends_with('\n');
  return false;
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

/// What a merged statement has so far, kept so that a long run of statements takes linear time.
struct MergedSoFar {
  std::map<std::string, std::string> names; ///< As in `meanings`.
  std::vector<FixedCoordinates> fixed;      ///< For each access.
  MapPool pool;

  void add(const Region &region, Statement &statement) {
    names.merge(meanings(region, statement));
    for (Access &access : statement.accesses) {
      access.cells = pool.intern(access.cells);
      access.crossing = pool.intern(access.crossing);
      fixed.push_back(fixedCoordinates(access.cells));
    }
  }
};

bool canMerge(const Region &region, const Statement &first, const MergedSoFar &known, const Statement &second) {
  if (first.loops != second.loops || first.loops.empty() || first.code.location.file != second.code.location.file ||
      first.effects.empty() != second.effects.empty() || !first.ending().empty() || !second.ending().empty() ||
      !first.domain.is_equal(second.domain) ||
      !std::ranges::equal(first.code.counters, second.code.counters, {}, &Counter::name, &Counter::name))
    return false;
  return std::ranges::all_of(meanings(region, second), [&](const auto &entry) {
    return !known.names.contains(entry.first) || known.names.at(entry.first) == entry.second;
  });
}

/// `known` covers both statements already.
void append(const Region &region, Statement &first, const MergedSoFar &known, Statement second) {
  const int before = count(first.accesses);
  renumberAccesses(second, before);
  // The reads come first: they may see the old value even where the second statement then surely writes.
  for (const bool writes : {false, true})
    for (int b = 0; b < count(second.accesses); b++)
      for (int a = 0; a < before && second.accesses[b].isWrite == writes; a++) {
        Access &earlier = first.accesses[a], &later = second.accesses[b];
        if (earlier.variable != later.variable || !earlier.isWrite ||
            plainlyDiffer(known.fixed[a], known.fixed[before + b]))
          continue;
        if (!writes) {
          later.crossing = later.crossing.get() == earlier.crossing.get()
                               ? isl::map::empty(later.crossing.space())
                               : later.crossing.subtract(earlier.crossing).coalesce();
        } else if (earlier.cells.get() != earlier.crossing.get() || later.cells.get() != later.crossing.get()) {
          const isl::map sure = earlier.crossing.unite(later.crossing);
          earlier.crossing = earlier.cells.intersect(sure).coalesce();
          later.crossing = later.cells.intersect(sure).coalesce();
        }
      }
  if (std::ranges::any_of(first.accesses, [&](const Access &access) {
        return access.isWrite && !region.variables[access.variable].axes.empty();
      }))
    for (Access &later : second.accesses) later.followsStore = true;
  first.accesses.insert(first.accesses.end(), second.accesses.begin(), second.accesses.end());
  first.effects.insert(first.effects.end(), second.effects.begin(), second.effects.end());
  first.takeTraitsOf(second);
  first.code.locals.merge(second.code.locals);
  for (const Binding &binding : second.code.bindings)
    if (std::ranges::none_of(first.code.bindings, [&](const Binding &known) {
          return known.name == binding.name && spelled(known.declaration) == spelled(binding.declaration);
        }))
      first.code.bindings.push_back(binding);

  // The printer drops a #line that says what is already so.
  std::string gap = endsLine(first.code.text) ? "" : "\n";
  gap += "#line " + std::to_string(second.code.location.line) + "\n" + std::string(first.code.indent, ' ');
  first.code.text.push_back({gap});
  first.code.text.insert(first.code.text.end(), second.code.text.begin(), second.code.text.end());
  std::ranges::move(second.code.operations, std::back_inserter(first.code.operations));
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
  MergedSoFar known;
  for (int index = 0; index < count(region.statements); index++) {
    Statement statement = region.statements[index];
    position.push_back(count(merged));
    const bool joins = !merged.empty() && !borders.contains(index) && canMerge(region, merged.back(), known, statement);
    if (!joins) known = {};
    known.add(region, statement);
    if (!joins) {
      merged.push_back(statement);
      continue;
    }
    append(region, merged.back(), known, statement);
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
