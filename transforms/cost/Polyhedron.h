// An isl set as rows of numbers. The cost model asks for the bounds of a dimension thousands of times, for which isl is
// too slow, and needs them only roughly.
#pragma once

#include "analysis/model/Relations.h"

#include <map>

namespace loopweave::cost {

/// A value for each parameter.
using Sizes = std::map<std::string, double>;
using Coordinates = std::vector<double>;

/// The integers that a dimension takes.
struct ValueRange {
  std::vector<std::pair<double, double>> intervals; ///< Ascending and apart, with both ends.

  double length() const;
  /// The value that has this share of the others below it.
  double at(double share) const;
};

class Polyhedron {
public:
  /// Knows the bounds of the dimensions from `first` on. Strides and other existential variables are dropped.
  Polyhedron(const isl::set &set, int first);

  int rank() const { return first + static_cast<int>(levels.size()); }
  /// Of the dimension that follows `prefix`. A side with no bound ends `Unbounded` away.
  ValueRange range(const Coordinates &prefix, const Sizes &sizes) const;
  /// Two bounds of the dimension lie at most so far apart, whatever the sizes and the dimensions before it.
  bool hasFixedLength(int position, double most) const;

  static constexpr double Unbounded = 4096;

private:
  /// `own * x + constant + terms >= 0`
  struct Inequality {
    double own = 0, constant = 0;
    std::vector<std::pair<int, double>> dimensions;
    std::vector<std::pair<std::string, double>> parameters;
  };
  using Conjunction = std::vector<Inequality>;

  static Conjunction rowsOf(const isl::basic_set &piece);

  int first;
  std::vector<std::vector<Conjunction>> levels;
};

/// Whether the first coordinates of `point` lie in the set. It is exact, and so far slower than a Polyhedron.
bool holdsAt(isl::set set, const Coordinates &point, const Sizes &sizes);

/// A function of the parameters; 0 where it is not defined.
double evaluate(const isl::pw_aff &value, const Sizes &sizes);

} // namespace loopweave::cost
