// isl 0.25 mishandles a union with a piece that has no integer point: coalescing may crash, and a minimum or maximum
// counts 0 among the values. So the linker sends those calls through here, where such pieces go first.
#include <isl/ilp.h>
#include <isl/map.h>
#include <isl/set.h>
#include <isl/space.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
isl_map *__real_isl_map_coalesce(isl_map *map);
isl_val *__real_isl_set_dim_min_val(isl_set *set, int position);
isl_val *__real_isl_set_dim_max_val(isl_set *set, int position);
isl_val *__real_isl_set_min_val(isl_set *set, isl_aff *value);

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

static isl_map *withoutEmptyPieces(isl_map *map) {
  if (isl_map_n_basic_map(map) < 2 || isl_map_foreach_basic_map(map, stopAtEmpty, nullptr) == isl_stat_ok) return map;
  isl_map *kept = isl_map_empty(isl_map_get_space(map));
  if (isl_map_foreach_basic_map(map, keepUnlessEmpty, static_cast<void *>(&kept)) == isl_stat_error)
    kept = isl_map_free(kept);
  isl_map_free(map);
  return kept;
}

// isl itself treats a set as a map with no input.
static isl_set *onSet(isl_map *(*change)(isl_map *), isl_set *set) {
  return reinterpret_cast<isl_set *>(change(reinterpret_cast<isl_map *>(set)));
}

// Coalescing only tidies, so where isl gives up, nothing changes.
isl_map *__wrap_isl_map_coalesce(isl_map *map) {
  if (isl_map_n_basic_map(map) < 2) return __real_isl_map_coalesce(map);
  isl_map *kept = __real_isl_map_coalesce(withoutEmptyPieces(isl_map_copy(map)));
  const isl_error error = isl_ctx_last_error(isl_map_get_ctx(map));
  if (!kept && error != isl_error_quota && error != isl_error_abort) return map;
  isl_map_free(map);
  return kept;
}

isl_set *__wrap_isl_set_coalesce(isl_set *set) { return onSet(__wrap_isl_map_coalesce, set); }

isl_val *__wrap_isl_set_dim_min_val(isl_set *set, int position) {
  return __real_isl_set_dim_min_val(onSet(withoutEmptyPieces, set), position);
}

isl_val *__wrap_isl_set_dim_max_val(isl_set *set, int position) {
  return __real_isl_set_dim_max_val(onSet(withoutEmptyPieces, set), position);
}

isl_val *__wrap_isl_set_min_val(isl_set *set, isl_aff *value) {
  isl_set *kept = onSet(withoutEmptyPieces, isl_set_copy(set));
  isl_val *least = __real_isl_set_min_val(kept, value);
  isl_set_free(kept);
  return least;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
