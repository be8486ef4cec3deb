#include "analysis/dependence/Dataflow.h"

#include "analysis/dependence/LastWrites.h"
#include "analysis/dependence/Promises.h"
#include "analysis/model/Blocks.h"
#include "analysis/model/Limits.h"

#include <numeric>

namespace loopweave {
namespace {

bool isSmall(const Region &region, int index) {
  std::optional<isl::set> cells;
  for (const Statement &statement : region.statements)
    for (const Access &access : statement.accesses)
      if (access.variable == index) include(cells, access.cells.range());
  const Variable &variable = region.variables[index];
  auto bytes = static_cast<double>(variable.bytes);
  for (int axis = 0; cells && axis < count(variable.axes); axis++) {
    std::optional<std::int64_t> span = spanOf(unflatten(keepDims(*cells, axis, 1), 0), 0);
    if (!span && axis == 0 && variable.knownSize) span = constantOf(*variable.knownSize);
    if (!span) return false;
    bytes *= static_cast<double>(*span);
  }
  return bytes <= limits::StackBytes;
}

/// The element is sure to exist, whether or not the read takes place.
bool isSafeToRead(const Region &region, const Access &read) {
  const Variable &variable = region.variables[read.variable];
  if (read.certain || (variable.axes.empty() && (variable.owner != 0 || variable.localDepth >= 0))) return true;
  isl::set untouched = read.cells.range();
  for (const Statement &statement : region.statements)
    for (const Access &other : statement.accesses)
      if (other.variable == read.variable && other.certain) untouched = untouched.subtract(other.cells.range());
  return untouched.is_empty();
}

} // namespace

bool writes(const Statement &statement, int variable) {
  return std::ranges::any_of(statement.accesses,
                             [&](const Access &access) { return access.isWrite && access.variable == variable; });
}

bool touches(const Statement &statement, int variable) {
  return std::ranges::any_of(statement.accesses, [&](const Access &access) { return access.variable == variable; });
}

bool isWritten(const Region &region, int variable) {
  return region.variables[variable].inlined ||
         std::ranges::any_of(region.statements, [&](const Statement &each) { return writes(each, variable); });
}

const ElementType &updatedType(const Region &region, const Access &access) {
  return access.member ? *access.member : region.variables[access.variable];
}

bool needsPermission(const Region &region, const Access &update) {
  if (update.reduction != Reduction::LogicalAnd && update.reduction != Reduction::LogicalOr)
    return update.reduction != Reduction::None && updatedType(region, update).isFloating;
  const auto isSameUpdate = [&](const Access &other) {
    return other.variable == update.variable && other.reduction == update.reduction && !other.isWrite;
  };
  const auto isSafe = [&](const Access &other) {
    return other.isWrite || isSameUpdate(other) || isSafeToRead(region, other);
  };
  return std::ranges::any_of(region.statements, [&](const Statement &statement) {
    return std::ranges::any_of(statement.accesses, isSameUpdate) && !std::ranges::all_of(statement.accesses, isSafe);
  });
}

bool commute(const Region &region, const Access &a, const Access &b) {
  if (a.reduction == Reduction::None || a.reduction != b.reduction || a.variable != b.variable) return false;
  const Variable &variable = region.variables[a.variable];
  if (a.site < 0 || b.site < 0 || (!variable.reassociate && needsPermission(region, a))) return false;
  if (!a.member || !b.member)
    return (variable.isInteger || variable.reassociate) && variable.fieldRank == 0 && !a.member && !b.member;
  // A member is updated in its own type, so that has to be one in which a partial result cannot overflow.
  const bool mayOverflow = (a.reduction == Reduction::Add || a.reduction == Reduction::Multiply) &&
                           (!a.member->unsignedType.empty() || a.member->bytes < 4);
  return a.member->type == b.member->type && variable.isPlain && variable.combiner.empty() &&
         (a.member->isInteger ? !mayOverflow : variable.reassociate);
}

isl::map inSourceOrder(const Region &region, int a, int b, const isl::map &pairs) {
  const Statement &first = region.statements[a];
  const int shared = dimensionCount(region, first, commonDepth(first.loops, region.statements[b].loops));
  const isl::map earlier = ascendingAt(pairs, 0, shared);
  return a < b ? earlier.unite(equalAt(pairs, 0, shared)) : earlier;
}

Dataflow::Dataflow(const Region &region) : region(region), temporary(region.variables.size()) {
  for (int variable = 0; variable < count(region.variables); variable++) {
    if (!isWritten(region, variable) && region.variables[variable].localDepth < 0) continue;
    analyze(variable);
    findWebs(variable);
  }
}

void Dataflow::analyze(int variable) {
  const Variable &self = region.variables[variable];
  const LastWrites lastWrites(region, variable);
  bool readsInitial = false;
  for (int reader = 0; reader < count(region.statements); reader++) {
    std::map<int, LastWrites::Sources> distinct;
    for (const auto &[index, sources] : lastWrites.ofStatement(reader)) {
      const auto same =
          std::ranges::find_if(distinct, [&](const auto &each) { return each.second.isPlainly(sources); });
      alike[{reader, index}] = (same != distinct.end() ? same : distinct.emplace(index, sources).first)->first;
      for (const auto &[writer, seen] : sources.seen) flows.push_back({writer, reader, index, seen});
      if (sources.none.is_empty()) continue;
      unwrittenReads.emplace(variable, sources.none);
      if (self.localDepth >= 0 && self.start != Variable::Start::Value) continue;
      readsInitial = true;
      if (self.start != Variable::Start::Indeterminate || self.repeated)
        initialReads.emplace(Key{reader, index}, sources.none);
    }
  }

  temporary[variable] = self.localDepth >= 0 || (!self.liveOut && !(self.repeated && readsInitial));
}

bool Dataflow::isDivisible(int variable, const std::vector<int> &users) const {
  const Variable &self = region.variables[variable];
  if (self.localDepth >= 0 ||
      !(temporary[variable] || self.privatized || self.rank() == 0 || (self.isLocal && isSmall(region, variable))))
    return false;
  // A value from outside, or for outside, is copied one whole element at a time.
  for (const int user : users)
    for (int index = 0; index < count(region.statements[user].accesses); index++) {
      const Access &access = region.statements[user].accesses[index];
      if (access.variable != variable || (self.fieldRank == 0 && access.cells.is_single_valued())) continue;
      if (!liveIn(user, index).is_empty() || (access.isWrite && !liveOut(user, variable).is_empty())) return false;
    }
  return true;
}

void Dataflow::findWebs(int variable) {
  const Variable &self = region.variables[variable];
  std::vector<int> users;
  bool movable = self.isPlain || self.localDepth >= 0;
  for (int index = 0; index < count(region.statements); index++) {
    const Statement &statement = region.statements[index];
    if (touches(statement, variable)) users.push_back(index);
    // Whoever gets control after a throw or a return may look at the variable.
    const bool getsNoControl = std::ranges::all_of(statement.effects, [&](const Effect &effect) {
      return effect.isFatal || effect.isQuiet || (!effect.ending.empty() && temporary[variable]);
    });
    const bool isOutOfSight = self.localDepth >= 0 || (self.isLocal && (self.isPrivate || getsNoControl));
    if (!statement.effects.empty() && !isOutOfSight) movable = false;
    for (const Access &access : statement.accesses)
      if (access.variable == variable && access.site < 0) movable = false;
  }
  if (users.empty()) return;
  const bool divisible = movable && isDivisible(variable, users);
  std::vector<int> leader(region.statements.size(), users.front());
  if (divisible) std::iota(leader.begin(), leader.end(), 0);
  for (const Flow &flow : flows)
    if (variableOf(flow) == variable) std::ranges::replace(leader, int{leader[flow.reader]}, int{leader[flow.writer]});

  std::map<int, Web> found;
  for (const int user : users) found[leader[user]].statements.push_back(user);
  for (auto &[first, web] : found) {
    web.variable = variable;
    web.shared = found.size() > 1;
    web.movable = movable;
    if (divisible) {
      const Statement &front = region.statements[web.statements.front()];
      web.depth =
          dimensionCount(region, front, commonDepth(front.loops, region.statements[web.statements.back()].loops));
      for (const Flow &flow : flows)
        if (variableOf(flow) == variable && leader[flow.reader] == first && !isRepeat(flow))
          while (!flow.seen.is_subset(equalAt(flow.seen, 0, web.depth))) web.depth--;
    }
    for (const int user : web.statements) webIndex[{user, variable}] = count(webs);
    webs.push_back(web);
  }
}

isl::set Dataflow::liveIn(int statement, int access) const {
  const auto found = initialReads.find({statement, access});
  return found != initialReads.end() ? found->second : isl::set::empty(region.statements[statement].domain.space());
}

int Dataflow::firstAlike(int statement, int access) const {
  const auto found = alike.find({statement, access});
  return found == alike.end() ? -1 : found->second;
}

isl::set Dataflow::readsUnwritten(int variable) const {
  isl::set sizes = isl::set::empty(anyParameters().space());
  for (const auto &[each, instances] : unwrittenReads)
    if (each == variable) sizes = sizes.unite(instances.params());
  return sizes.coalesce();
}

isl::set Dataflow::liveOut(int statement, int variable) const {
  if (!finalWrites.contains(variable))
    finalWrites[variable] = temporary[variable] ? std::map<int, isl::set>() : LastWrites(region, variable).atEnd();
  const std::map<int, isl::set> &last = finalWrites.at(variable);
  return last.contains(statement) ? last.at(statement) : isl::set::empty(region.statements[statement].domain.space());
}

isl::set Dataflow::observable(int statement) const {
  const Statement &self = region.statements[statement];
  if (self.callsHarmless) return self.domain;
  // A statement that writes nothing is there for its `assert`.
  bool writesAny = false;
  for (const Access &access : self.accesses) {
    if (access.isWrite && !temporary[access.variable]) return self.domain;
    writesAny |= access.isWrite;
  }
  const bool quiet = std::ranges::all_of(region.statements, [](const Statement &each) { return each.effects.empty(); });
  return quiet && writesAny ? isl::set::empty(self.domain.space()) : self.domain;
}

int Dataflow::webOf(int statement, int variable) const {
  const auto found = webIndex.find({statement, variable});
  return found == webIndex.end() ? -1 : found->second;
}

isl::map Dataflow::valueFlow(int a, int b) const {
  if (const auto known = knownFlows.find({a, b}); known != knownFlows.end()) return known->second;
  isl::map all = noPairs(rank(region.statements[a].domain), rank(region.statements[b].domain));
  for (const Flow &flow : flows)
    if (flow.writer == a && flow.reader == b && !isRepeat(flow)) all = all.unite(flow.seen.reverse());
  return knownFlows[{a, b}] = tidy(all);
}

const std::vector<AccessBlock> &Dataflow::blocksIn(int statement) const {
  const auto [known, isNew] = knownBlocks.try_emplace(statement);
  if (!isNew) return known->second;
  std::map<std::tuple<int, bool, Reduction, bool, std::string>, std::vector<const Access *>> kinds;
  for (const Access &access : region.statements[statement].accesses)
    kinds[{access.variable, access.isWrite, access.reduction, access.site < 0, updatedType(region, access).type}]
        .push_back(&access);
  for (const auto &[kind, accesses] : kinds) {
    std::vector<isl::map> cells;
    for (const Access *access : accesses) cells.push_back(access->cells);
    for (const MapBlock &block : blocksOf(cells))
      known->second.push_back({accesses[block.members.begin()->first], block.all});
  }
  std::ranges::sort(known->second, {}, &AccessBlock::first);
  return known->second;
}

isl::map Dataflow::dependences(int a, int b) const {
  if (const auto known = knownDependences.find({a, b}); known != knownDependences.end()) return known->second;
  isl::map all = tiedByEffects(region, a, b);
  for (const auto &[x, from] : blocksIn(a))
    for (const auto &[y, to] : blocksIn(b)) {
      if (x->variable != y->variable || !(x->isWrite || y->isWrite) || commute(region, *x, *y)) continue;
      const int web = webOf(a, x->variable);
      if (web == webOf(b, x->variable)) all = all.unite(equalAt(from.apply_range(to.reverse()), 0, webs[web].depth));
    }
  return knownDependences[{a, b}] = inSourceOrder(region, a, b, tidy(all)).coalesce();
}

} // namespace loopweave
