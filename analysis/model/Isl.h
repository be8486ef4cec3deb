// The one way to reach isl. Every tuple in the project is flat and unnamed; parameters are known by name.
#pragma once

#include "analysis/model/Limits.h"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/cpp.h>
#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/map.h>
#include <isl/set.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace loopweave {

/// This thread's isl context. Errors, a spent budget among them, are thrown as `isl::exception`.
isl::ctx islContext();

/// Gives the work that follows on this thread a fresh budget of time and of isl operations.
void resetIslBudget();
/// Allows this many operations from now on, in the time that is left.
void allowIslOperations(unsigned long operations = limits::IslOperations);
bool islBudgetSpent();

namespace detail {
template <class T> auto toC(const T &argument) {
  if constexpr (requires { argument.copy(); })
    return argument.copy();
  else
    return argument;
}
} // namespace detail

/// Calls a function of isl's C API: `call(isl_set_project_out, set, isl_dim_set, 0, 1)`.
/// Wrapped arguments are copied for `__isl_take`; pass `x.get()` for `__isl_keep`. The result comes back wrapped.
template <class Result, class... Parameters, class... Arguments>
auto call(Result (*function)(Parameters...), const Arguments &...arguments) {
  Result result = function(static_cast<Parameters>(detail::toC(arguments))...);
  if constexpr (std::is_pointer_v<Result>) {
    if (!result) isl::exception::throw_last_error(islContext());
    return isl::manage(result);
  } else {
    if (result < 0) isl::exception::throw_last_error(islContext());
    return static_cast<int>(result);
  }
}

isl::val islValue(std::int64_t value);

/// `{ [d0, ..., d(rank - 1)] }`
isl::set universe(int rank);
/// `{ [in...] -> [out...] }`
isl::map universe(int in, int out);
/// `{ : }`
isl::set anyParameters();

int rank(const isl::set &set);
int rankIn(const isl::map &map);
int rankOut(const isl::map &map);

/// `{ [d0, ..., d(rank - 1)] -> d(position) }`
isl::pw_aff dimension(int rank, int position);
/// `{ [d0, ..., d(rank - 1)] -> value }`
isl::pw_aff constant(int rank, std::int64_t value);
/// `[name] -> { [d0, ..., d(rank - 1)] -> name }`
isl::pw_aff parameter(int rank, const std::string &name);

/// `{ [d...] -> [values...] }`, where each value is a function on `rank` dimensions.
isl::map tupleOf(int rank, const std::vector<isl::pw_aff> &values);

/// The same function on `rank` dimensions; the new ones come last. Also takes a function of parameters alone.
isl::pw_aff extend(const isl::pw_aff &value, int rank);

/// The value, if it is one integer wherever it is defined.
std::optional<std::int64_t> constantOf(const isl::pw_aff &value);

} // namespace loopweave
