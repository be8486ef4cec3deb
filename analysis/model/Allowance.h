// A bound on all the work that isl does for a while, however many fresh budgets that work is given.
#pragma once

#include <cstdint>

namespace loopweave {

/// A fresh budget of so many operations, and of the arithmetic that usually goes with them.
void resetIslBudgetTo(unsigned long operations);

/// Holds on this thread while it lives. Once it is spent, so is each budget.
class IslAllowance {
public:
  /// In words copied or pairs of words multiplied.
  explicit IslAllowance(std::int64_t arithmetic);
  ~IslAllowance();
  IslAllowance(const IslAllowance &) = delete;
  IslAllowance &operator=(const IslAllowance &) = delete;

  static bool isSpent();
};

} // namespace loopweave
