// Which write each read of the source sees, and which instances must keep their order.
#pragma once

#include "analysis/model/Schedule.h"

#include <functional>

namespace loopweave {

/// A write that may leave the old value counts as reading it, so each read has exactly one source.
struct Flow {
  int writer = -1, reader = -1; ///< Statements.
  int access = -1;              ///< Of the reader.
  isl::map seen;                ///< `{ [reader's instance] -> [writer's instance] }`
};

/// The uses of a variable that values pass between. Each web of a local or a temporary can have storage of its own.
struct Web {
  int variable = -1;
  std::vector<int> statements;
  int depth = 0;        ///< No value passes between iterations of its statements' first `depth` dimensions.
  bool shared = false;  ///< The variable has other webs.
  bool movable = false; ///< Its storage can change.
};

/// Accesses of one statement that are alike but for constant subscripts.
struct AccessBlock {
  const Access *first = nullptr;
  isl::map cells; ///< Of them all.
};

class Dataflow {
public:
  explicit Dataflow(const Region &region);

  const Region &region;
  std::vector<Flow> flows;
  std::vector<Web> webs;

  /// The instances at which an access reads a defined value from before the region.
  isl::set liveIn(int statement, int access) const;
  /// The first access of the statement that gets its values from the same instances, or -1 if this one needs none.
  /// What holds for the flows into that one holds for this one's.
  int firstAlike(int statement, int access) const;
  bool isRepeat(const Flow &flow) const { return firstAlike(flow.reader, flow.access) != flow.access; }
  /// The parameters with which some read of a variable finds no write of the region, defined value or not.
  isl::set readsUnwritten(int variable) const;
  /// The instances whose writes to a variable may be read after the region.
  isl::set liveOut(int statement, int variable) const;
  /// The instances that must run whatever the rest of the region needs.
  isl::set observable(int statement) const;
  /// Nothing reads what the region leaves in it.
  bool isTemporary(int variable) const { return temporary[variable]; }
  /// -1 if the region only reads the variable.
  int webOf(int statement, int variable) const;
  int variableOf(const Flow &flow) const { return region.statements[flow.reader].accesses[flow.access].variable; }

  const std::vector<AccessBlock> &blocksIn(int statement) const;
  /// `{ [a] -> [b] }`: b reads a value that a wrote.
  isl::map valueFlow(int a, int b) const;
  /// `{ [a] -> [b] }`: a runs first in the source, and must, even with every web in storage of its own.
  isl::map dependences(int a, int b) const;

private:
  void analyze(int variable);
  void findWebs(int variable);
  bool isDivisible(int variable, const std::vector<int> &users) const;

  using Key = std::pair<int, int>;
  std::map<Key, isl::set> initialReads;
  std::multimap<int, isl::set> unwrittenReads; ///< Instances, by variable.
  std::map<Key, int> webIndex, alike;
  std::vector<bool> temporary;
  mutable std::map<int, std::map<int, isl::set>> finalWrites; ///< By variable and statement, once asked for.
  mutable std::map<Key, isl::map> knownFlows, knownDependences;
  mutable std::map<int, std::vector<AccessBlock>> knownBlocks;
};

/// The pairs of `{ [a] -> [b] }` whose first runs first in the source.
isl::map inSourceOrder(const Region &region, int a, int b, const isl::map &pairs);

/// That of the element, or of the member that a reduction updates.
const ElementType &updatedType(const Region &region, const Access &access);
/// Another order of this update would round differently, or would read what `ok = ok && a[i]` leaves out.
bool needsPermission(const Region &region, const Access &update);
/// Two updates of one reduction whose order is free.
bool commute(const Region &region, const Access &a, const Access &b);

bool writes(const Statement &statement, int variable);
bool touches(const Statement &statement, int variable);
/// The statements as the user wrote them store into it.
bool isWritten(const Region &region, int variable);

} // namespace loopweave
