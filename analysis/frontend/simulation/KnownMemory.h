// The integers and pointers that a simulated run holds. What it says of a value is true of the real run; where it
// cannot tell, the value is an unknown of a polynomial, or nothing at all. Arrays with different names are taken not to
// overlap.
#pragma once

#include "analysis/frontend/walk/algebra/Polynomial.h"

#include <array>
#include <climits>
#include <deque>
#include <tuple>

namespace loopweave::simulation {

using walk::Polynomial;

/// An integer, or a number of bytes into an object.
struct Datum {
  std::optional<Polynomial> number = {};
  int object = 0; ///< 0 if it is no address, or if nothing is known of it.

  std::optional<std::int64_t> constant() const { return number && !object ? number->constant() : std::nullopt; }
  bool isExactAddress() const { return object && number; }
  Datum plus(const std::optional<Polynomial> &bytes) const;
  bool mayEqual(const Datum &other) const;
  /// What holds of both.
  Datum join(const Datum &other) const;

  friend auto operator<=>(const Datum &, const Datum &) = default;
};

struct CellType {
  std::int64_t bytes = 0;
  bool isPointer = false;

  bool operator==(const CellType &) const = default;
};

class KnownMemory {
public:
  enum class Lifetime : std::uint8_t {
    Local,    ///< Starts now. No other code knows of it yet.
    Outer,    ///< A local that was there before the run.
    Global,   ///< Unseen code may change it.
    Constant, ///< Nothing changes it.
    Foreign,  ///< What an unknown pointer leads to, which may be null.
    Untraced, ///< The same, and it may be any other object that is exposed.
  };

  Datum create(Lifetime lifetime = Lifetime::Local);
  /// A new unknown. A size is the same for all threads and iterations, and may be taken to be large.
  Datum unknown(bool isPointer, bool isSize);
  /// The same unknown each time, for an operation that a polynomial cannot hold.
  Polynomial resultOf(int operation, const Polynomial &left, const Polynomial &right, bool keepsSize);
  /// In bytes.
  std::optional<Polynomial> distance(const Datum &from, const Datum &to);
  bool isSize(const Polynomial &number) const;

  Datum load(const Datum &address, CellType type, bool isElement = false);
  void store(const Datum &address, CellType type, Datum value);
  /// Gives a value from before the run.
  void preset(const Datum &address, CellType type, std::int64_t value);
  /// Any part of the object may have changed.
  void blur(const Datum &address);
  /// So may all that unseen code can reach.
  void clobber();
  void expose(const Datum &address) { objects[address.object].isExposed = true; }
  bool isExposed(const Datum &address) const { return objects[address.object].isExposed; }
  bool mayBeNull(const Datum &address) const { return objects[address.object].lifetime >= Lifetime::Foreign; }
  bool isNewerThan(const Datum &address, int fence) const { return ageOf(address.object) >= fence; }

  /// Objects from before the fence are not this code's alone: it may not run, or run beside other code. A store to them
  /// then only makes less known. It is 0 where there is none.
  int fence = 0;
  void raiseFence();

  /// Runs the code until it makes no less known of the objects that are there now.
  void settle(const std::function<void()> &code);

private:
  struct Content {
    Datum value;
    CellType type;
    int time = 0;
  };
  struct Storage {
    Lifetime lifetime = Lifetime::Local;
    bool isExposed = false;
    int holder = 0; ///< The object with which it has come into the run, or 0 for the start.
    std::map<Polynomial, Content> cells = {};
    bool hasSymbolicCells = false;
    int storedAt = 0;                                ///< Under a fence. A cell at an unknown offset may be the one.
    std::array<int, 2> blurredAt = {}, knownAt = {}; ///< For integers and for pointers.
  };

  int ageOf(int object) const { return objects[object].lifetime == Lifetime::Local ? object : 0; }
  bool isFenced(int object) const { return ageOf(object) < fence; }
  void put(const Datum &address, CellType type, const Datum &value);
  void blur(int object, bool isPointer);

  std::deque<Storage> objects{1};
  std::vector<bool> sizes; ///< For each unknown.
  std::map<std::tuple<int, Polynomial, Polynomial>, Polynomial> results;
  std::map<std::pair<int, int>, Polynomial> distances;
  std::array<int, 2> clobberedAt = {};
  int now = 1, fencedAt = 0;
  int oldestChanged = INT_MAX;
};

} // namespace loopweave::simulation
