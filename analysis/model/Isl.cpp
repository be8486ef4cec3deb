#include "analysis/model/Isl.h"

#include "analysis/model/Allowance.h"
#include "analysis/model/IslIntegers.h"

#include <isl/options.h>

#include <memory>

namespace loopweave {

namespace {

/// One isl operation on a large tableau or on huge coefficients is slow, so a budget also bounds the arithmetic inside
/// them. The unit is one word copied or one pair of words multiplied, and all of it takes some seconds.
constexpr std::int64_t Arithmetic = 250000000;

} // namespace

isl::ctx islContext() {
  thread_local const std::unique_ptr<isl_ctx, void (*)(isl_ctx *)> context(
      [] {
        isl_ctx *fresh = isl_ctx_alloc();
        isl_options_set_on_error(fresh, ISL_ON_ERROR_CONTINUE);
        return fresh;
      }(),
      [](isl_ctx *used) {
        isl_ctx_free(used);
        releaseSpareIntegers();
      });
  return context.get();
}

void resetIslBudget() {
  arithmeticLeft().inBudget = Arithmetic;
  isl_ctx_resume(islContext().get());
  allowIslOperations();
}

void resetIslBudgetTo(unsigned long operations) {
  constexpr std::int64_t WordsInOperation = 25;
  resetIslBudget();
  arithmeticLeft().inBudget = std::min(WordsInOperation * static_cast<std::int64_t>(operations), Arithmetic);
  allowIslOperations(operations);
}

IslAllowance::IslAllowance(std::int64_t arithmetic) { arithmeticLeft().inAllowance = arithmetic; }

IslAllowance::~IslAllowance() {
  arithmeticLeft().inAllowance = INT64_MAX;
  resetIslBudget();
}

bool IslAllowance::isSpent() { return arithmeticLeft().inAllowance < 0; }

void allowIslOperations(unsigned long operations) {
  isl_ctx *context = islContext().get();
  isl_ctx_reset_error(context);
  isl_ctx_reset_operations(context);
  isl_ctx_set_max_operations(context, operations);
}

bool islBudgetSpent() {
  isl_val *probe = isl_val_zero(islContext().get());
  const bool spent = probe == nullptr;
  isl_val_free(probe);
  return spent;
}

isl::val islValue(std::int64_t value) { return isl::val(islContext(), value); }

isl::set universe(int rank) { return call(isl_space_set_alloc, islContext().get(), 0, rank).universe_set(); }

isl::map universe(int in, int out) { return call(isl_space_alloc, islContext().get(), 0, in, out).universe_map(); }

isl::set anyParameters() { return universe(0).params(); }

int rank(const isl::set &set) { return call(isl_set_dim, set.get(), isl_dim_set); }
int rankIn(const isl::map &map) { return call(isl_map_dim, map.get(), isl_dim_in); }
int rankOut(const isl::map &map) { return call(isl_map_dim, map.get(), isl_dim_out); }

isl::pw_aff dimension(int rank, int position) {
  return call(isl_pw_aff_var_on_domain, isl_local_space_from_space(universe(rank).space().release()), isl_dim_set,
              position);
}

isl::pw_aff constant(int rank, std::int64_t value) {
  return call(isl_pw_aff_val_on_domain, universe(rank), islValue(value));
}

isl::pw_aff parameter(int rank, const std::string &name) {
  return call(isl_pw_aff_param_on_domain_id, universe(rank), isl_id_alloc(islContext().get(), name.c_str(), nullptr));
}

isl::map tupleOf(int rank, const std::vector<isl::pw_aff> &values) {
  isl::map tuple = universe(rank, 0);
  for (const isl::pw_aff &value : values)
    tuple = call(isl_map_flat_range_product, tuple, call(isl_map_from_pw_aff, value));
  return tuple;
}

isl::pw_aff extend(const isl::pw_aff &value, int rank) {
  if (call(isl_set_is_params, value.domain().get())) return value.insert_domain(universe(rank).space());
  return call(isl_pw_aff_add_dims, value, isl_dim_in, rank - call(isl_pw_aff_dim, value.get(), isl_dim_in));
}

std::optional<std::int64_t> constantOf(const isl::pw_aff &value) {
  const isl::set values = call(isl_map_from_pw_aff, extend(value, rank(value.domain()))).range();
  const isl::val least = values.dim_min_val(0);
  if (!least.is_int() || least.abs().gt(islValue(INT64_MAX)) || !least.eq(values.dim_max_val(0))) return std::nullopt;
  return least.num_si();
}

} // namespace loopweave
