// isl 0.25 crashes on some unions with a piece that has no integer point, and gives up on a few others. Coalescing only
// tidies, so the linker sends each call through here, where those pieces go first and a failure changes nothing.
#include <isl/map.h>
#include <isl/set.h>
#include <isl/space.h>

#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
isl_map *__real_isl_map_coalesce(isl_map *map);

static isl_stat stopAtEmpty(isl_basic_map *piece, void * /*user*/) {
  const bool empty = isl_basic_map_is_empty(piece) == isl_bool_true;
  isl_basic_map_free(piece);
  return empty ? isl_stat_error : isl_stat_ok;
}

static isl_stat keepUnlessEmpty(isl_basic_map *piece, void *user) {
  isl_map *&kept = *static_cast<isl_map **>(user);
  if (stopAtEmpty(isl_basic_map_copy(piece), nullptr) == isl_stat_ok)
    kept = isl_map_union(kept, isl_map_from_basic_map(isl_basic_map_copy(piece)));
  isl_basic_map_free(piece);
  return isl_stat_ok;
}

isl_map *__wrap_isl_map_coalesce(isl_map *map) {
  if (isl_map_n_basic_map(map) < 2) return __real_isl_map_coalesce(map);
  isl_map *kept = isl_map_copy(map);
  if (isl_map_foreach_basic_map(map, stopAtEmpty, nullptr) == isl_stat_error) {
    isl_map_free(std::exchange(kept, isl_map_empty(isl_map_get_space(map))));
    if (isl_map_foreach_basic_map(map, keepUnlessEmpty, static_cast<void *>(&kept)) == isl_stat_error)
      kept = isl_map_free(kept);
  }
  kept = __real_isl_map_coalesce(kept);
  const isl_error error = isl_ctx_last_error(isl_map_get_ctx(map));
  if (!kept && error != isl_error_quota && error != isl_error_abort) return map;
  isl_map_free(map);
  return kept;
}

isl_set *__wrap_isl_set_coalesce(isl_set *set) {
  // isl itself treats a set as a map with no input.
  return reinterpret_cast<isl_set *>(__wrap_isl_map_coalesce(reinterpret_cast<isl_map *>(set)));
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
