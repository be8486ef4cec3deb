#include "analysis/model/Isl.h"

#include <isl/options.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

namespace loopweave {

namespace {

/// Stops a thread's isl once a budget has taken too much processor time. Operations on huge coefficients are slow, so
/// counting them is not enough.
class Watchdog {
public:
  explicit Watchdog(isl_ctx *context) : context(context) {
    pthread_getcpuclockid(pthread_self(), &clock);
    restart();
    thread = std::jthread([this](const std::stop_token &stop) { watch(stop); });
  }

  void restart() {
    const std::scoped_lock lock(mutex);
    started = spent();
    isl_ctx_resume(context);
  }

private:
  std::chrono::nanoseconds spent() const {
    timespec time{};
    clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  void watch(const std::stop_token &stop) {
    std::unique_lock lock(mutex);
    while (!wakeUp.wait_for(lock, stop, std::chrono::milliseconds(250), [&] { return stop.stop_requested(); }))
      if (spent() - started > std::chrono::seconds(limits::Seconds)) isl_ctx_abort(context);
  }

  isl_ctx *context;
  clockid_t clock{};
  std::chrono::nanoseconds started{};
  std::mutex mutex;
  std::condition_variable_any wakeUp;
  std::jthread thread;
};

} // namespace

isl::ctx islContext() {
  thread_local const std::unique_ptr<isl_ctx, void (*)(isl_ctx *)> context(
      [] {
        isl_ctx *fresh = isl_ctx_alloc();
        isl_options_set_on_error(fresh, ISL_ON_ERROR_CONTINUE);
        return fresh;
      }(),
      isl_ctx_free);
  return context.get();
}

void resetIslBudget() {
  thread_local Watchdog watchdog(islContext().get());
  watchdog.restart();
  allowIslOperations();
}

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
