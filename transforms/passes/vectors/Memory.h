// Loads and stores for all lanes at once. Neighbouring elements are one vector, interleaved ones are shuffled, and any
// others go lane by lane. Nothing is touched outside the first and the last element that the lanes name.
#pragma once

#include "analysis/model/Region.h"
#include "transforms/passes/vectors/Scope.h"

namespace loopweave::passes::vectors {

/// A number in memory, as the first lane names it.
struct LanePlace {
  ir::Expr element;
  std::string member;
  std::int64_t offset = 0; ///< Of the member, in bytes.
  ValueType type;
  int variable = -1;
  std::int64_t elementBytes = 0; ///< 0 if `element` is the user's text.
  bool isBuffered = false;
  std::optional<std::int64_t> stride = {}; ///< From lane to lane, in numbers of its type.

  ir::Expr lvalue() const;
  bool operator==(const LanePlace &other) const { return element == other.element && member == other.member; }
};

class LaneMemory {
public:
  LaneMemory(const Region &region, Emitter &out, LaneArithmetic &arithmetic, LaneScope &scope)
      : region(region), out(out), arithmetic(arithmetic), scope(scope) {}

  LanePlace placeOf(const Operation &element, const ir::LeafText &leaf) const;
  Lanewise load(const LanePlace &place);
  void store(const LanePlace &place, const Lanewise &value);
  /// Makes the stores that wait for their neighbours, and forgets what has been loaded.
  void settle();
  /// How many numbers further on `to` lies, if that is a constant.
  std::optional<std::int64_t> distance(const LanePlace &from, const LanePlace &to) const;
  /// Whether the two differ in each lane. `tests` gets what has to hold for that.
  bool differ(const LanePlace &a, const LanePlace &b, std::vector<ir::Expr> &tests) const;

  /// What each lane of `everyLane` touches whatever the data, and so may load under any condition.
  std::vector<LanePlace> certain;
  std::optional<Lanewise> everyLane; ///< Set for the last, partial vector.
  std::vector<LanePlace> loaded, stored;
  int maskedLoads = 0;
  bool isConditional = false; ///< Not each vector of iterations gets here.

private:
  struct Held {
    LanePlace place;
    Lanewise value;
  };

  ir::Expr vectorAddress(const LanePlace &place, std::int64_t offset, bool isLoad);
  ir::Expr wholeVector(const LanePlace &place, std::int64_t offset, bool isLoad);
  std::vector<ir::Expr> maskedOperands(const LanePlace &place);
  Lanewise loadMasked(const LanePlace &place, const std::string &stem);
  Lanewise loadInterleaved(const LanePlace &place, const std::string &stem);
  bool ownsGaps(const LanePlace &place) const;
  void storeByLanes(const Held &store);
  void storeCompleteGroup(const LanePlace &last);
  void storeWaitingFor(const LanePlace &place);

  const Region &region;
  Emitter &out;
  LaneArithmetic &arithmetic;
  LaneScope &scope;
  std::vector<Held> known;                                             ///< What memory holds.
  std::vector<std::pair<LanePlace, ir::Expr>> loadStarts, storeStarts; ///< Pointers to what the first iteration names.
  std::vector<Held> waiting;                                           ///< Interleaved stores.
};

} // namespace loopweave::passes::vectors
