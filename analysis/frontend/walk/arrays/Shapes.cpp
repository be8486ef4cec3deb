#include "analysis/frontend/walk/arrays/Shapes.h"

#include "analysis/model/Strings.h"

#include <cmath>
#include <numeric>

namespace loopweave::walk {
namespace {

/// A shorter row that a run-time extent could outgrow is more likely the step of a sliding window.
constexpr double ShortestOpenRow = 8;

struct Interval {
  double low = 0, high = 0;
  double width() const { return high - low; }
  Interval hull(const Interval &other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
};

/// Typical values of the parameters, at which subscripts can be compared as numbers.
class TypicalValues {
public:
  TypicalValues(Symbols &symbols, const std::vector<Alternative> &offsets, const std::set<int> &strideAtoms,
                std::int64_t strideSize, std::int64_t otherSize)
      : symbols(symbols) {
    // `running` is where most of the accesses happen at all.
    isl::set running = anyParameters(), inStrides = anyParameters();
    for (const int atom : strideAtoms)
      inStrides = call(isl_set_align_params, inStrides, symbols.affine(Polynomial::ofAtom(atom), 0)->space());
    for (const Alternative &offset : offsets) {
      for (const int atom : offset.value.atoms())
        running =
            call(isl_set_align_params, running, symbols.range(Polynomial::ofAtom(atom), rank(offset.where)).space());
      const isl::set both = running.intersect(offset.where.params()).coalesce();
      running = both.is_empty() ? call(isl_set_align_params, running, both.space()) : both;
    }
    point = call(isl_set_align_params, running, inStrides.space());
    const int leading = call(isl_set_dim, inStrides.get(), isl_dim_param);
    for (int i = 0; i < call(isl_set_dim, point.get(), isl_dim_param); i++)
      fixNear(i, i < leading ? strideSize : otherSize);
  }

  double valueOf(const Polynomial &invariant) { return span({universe(0), invariant}).value_or(Interval{1, 1}).low; }

  /// Nothing if the access does not happen at this sample, or is unbounded.
  std::optional<Interval> span(const Alternative &offset) {
    std::map<int, Polynomial> values;
    if (!offset.value.asAtom())
      for (const int atom : offset.value.atoms())
        if (symbols[atom].invariant) values[atom] = invariantValue(atom);
    const Polynomial numeric = offset.value.substitute(values);
    if (const auto fixed = numeric.constant(); fixed && rank(offset.where) == 0)
      return Interval{static_cast<double>(*fixed), static_cast<double>(*fixed)};
    // An access under a flag that the sample does not have still shows how rows are used.
    isl::set instances = offset.where.intersect_params(point);
    if (instances.is_empty() && !offset.where.is_empty())
      instances = offset.where.gist_params(offset.where.params()).intersect_params(point);
    const isl::set all = symbols.range(numeric, rank(offset.where)).intersect_domain(instances).range();
    const isl::val low = all.dim_min_val(0), high = all.dim_max_val(0);
    if (!low.is_int() || !high.is_int()) return std::nullopt;
    return Interval{isl_val_get_d(low.get()), isl_val_get_d(high.get())};
  }

private:
  std::int64_t invariantValue(int atom) {
    if (!known.contains(atom)) known[atom] = static_cast<std::int64_t>(valueOf(Polynomial::ofAtom(atom)));
    return known[atom];
  }

  void fixNear(int position, std::int64_t wanted) {
    const isl::pw_aff value = parameter(0, isl_set_get_dim_name(point.get(), isl_dim_param, position));
    const isl::set values = call(isl_map_from_pw_aff, value).intersect_params(point).range().project_out_all_params();
    const isl::set above = call(isl_set_lower_bound_val, values, isl_dim_set, 0, islValue(wanted));
    point = call(isl_set_fix_val, point, isl_dim_param, position,
                 above.is_empty() ? values.dim_max_val(0) : above.dim_min_val(0));
  }

  Symbols &symbols;
  isl::set point;
  std::map<int, std::int64_t> known;
};

Polynomial withoutSign(const Polynomial &stride) { return magnitude(stride) < 0 ? stride * -1 : stride; }

/// `6 * w + 12` is 6 times `w + 2`.
std::int64_t content(const Polynomial &stride) {
  std::int64_t common = 0;
  for (const auto &[monomial, coefficient] : stride.terms) common = std::gcd(common, coefficient);
  return common;
}

class Recovery {
public:
  Recovery(Symbols &symbols, const std::vector<Alternative> &offsets) : symbols(symbols), offsets(offsets) {}

  Shape run() {
    collectCandidates();
    dropMixtures();
    std::vector<Polynomial> strides;
    for (const auto &[stride, use] : candidates) {
      strides.push_back(stride);
      strideAtoms.merge(stride.atoms());
    }
    // Of two unrelated strides, that of the outer loop is likely the larger.
    std::ranges::sort(strides, std::less(), [&](const Polynomial &stride) {
      return std::pair(-magnitude(stride), candidates[stride].outermost);
    });
    strides.emplace_back(1);
    for (int axis = count(strides) - 1; axis > 1; axis--) bringRowLength(strides, axis);
    // A stride that is a constant multiple of a later one needs no axis of its own, and keeps one only if rows fit.
    for (int axis = count(strides) - 2; axis >= 0; axis--) {
      const auto ratio = divideExactly(strides[axis], strides[axis + 1]);
      const bool splitsPitch = axis > 0 && strides[axis].constant() && !strides[axis - 1].constant() &&
                               !divideExactly(strides[axis - 1], strides[axis]);
      if (splitsPitch || (ratio && ratio->constant() && !rowsFit(strides, axis))) strides.erase(strides.begin() + axis);
    }
    return split(strides);
  }

private:
  struct Occurrences {
    int count = 0;
    int outermost = INT32_MAX;
  };

  void collectCandidates() {
    for (const Alternative &offset : offsets) {
      std::map<Monomial, Polynomial> terms = symbols.coefficients(offset.value);
      terms.erase(Monomial());
      for (const auto &[varying, coefficient] : terms) {
        const Polynomial stride = withoutSign(coefficient);
        if (varying.size() > 1 || stride == 1 || (stride.constant() && terms.size() < 2)) continue;
        Occurrences &use = candidates[stride];
        use.count++;
        if (symbols[varying[0]].position >= 0) use.outermost = std::min(use.outermost, symbols[varying[0]].position);
      }
    }
  }

  /// A diagonal `a[i * n + i]` has the factor `n + 1`, which is no stride if `n` is one. Nor is `2 * w + 3` beside `w`.
  void dropMixtures() {
    const auto highest = [](const Polynomial &stride) {
      const Polynomial top = stride.filter([&](const Monomial &term) { return count(term) == stride.degree(); });
      return *divideExactly(top, content(top));
    };
    const auto primitive = [](const Polynomial &stride) { return *divideExactly(stride, content(stride)); };
    std::map<Polynomial, std::map<Polynomial, int>> families;
    for (const auto &[stride, use] : candidates) families[highest(stride)][primitive(stride)] += use.count;
    for (const Alternative &offset : offsets) {
      // A factor that comes with a column beside it is the better witness.
      const auto terms = symbols.coefficients(offset.value);
      if (terms.size() - terms.count({}) < 2) continue;
      for (const Polynomial &stride : runTimeStrides(symbols, offset.value))
        families[highest(stride)][primitive(stride)] += count(offsets);
    }
    std::erase_if(candidates, [&](const auto &candidate) {
      const auto &family = families[highest(candidate.first)];
      const auto best = std::ranges::max_element(
          family, std::less(), [](const auto &member) { return std::pair(member.second, -count(member.first.terms)); });
      return primitive(candidate.first) != best->first;
    });
    // `2 * w` and `3 * w` are both rows of `w`.
    std::map<Polynomial, std::int64_t> common;
    for (const auto &[stride, use] : candidates)
      if (!stride.constant()) common[primitive(stride)] = std::gcd(common[primitive(stride)], content(stride));
    for (const auto &[stride, factor] : common) candidates[stride * factor];
  }

  /// Of strides that look equally large, the next above `axis` is the one that its coordinate just fills.
  void bringRowLength(std::vector<Polynomial> &strides, int axis) {
    const auto next = strides.begin() + axis - 1;
    if (next->constant() || next[-1].degree() != next->degree()) return;
    for (const Alternative &offset : offsets)
      for (const auto &[varying, coefficient] : symbols.coefficients(offset.value)) {
        const auto ends = varying.size() == 1 && withoutSign(coefficient) == strides[axis]
                              ? symbols.extremes({varying, 1}, offset.where)
                              : std::nullopt;
        const auto filled =
            ends ? std::find(strides.begin(), next + 1, (ends->second - ends->first + 1) * strides[axis]) : next + 1;
        if (filled <= next && filled->degree() == next->degree())
          return void(std::rotate(filled, filled + 1, next + 1));
      }
  }

  TypicalValues &sample(std::int64_t strideSize, std::int64_t otherSize) {
    return samples.try_emplace({strideSize, otherSize}, symbols, offsets, strideAtoms, strideSize, otherSize)
        .first->second;
  }

  /// Whether the coordinate after `axis` stays within its constant extent.
  bool rowsFit(const std::vector<Polynomial> &strides, int axis) {
    const Shape shape = split(strides);
    const auto extent = static_cast<double>(*divideExactly(strides[axis], strides[axis + 1])->constant());
    const auto fit = [&](TypicalValues &at, bool onlyFixedRows) {
      std::optional<Interval> window;
      for (int i = 0; i < count(offsets); i++) {
        if (onlyFixedRows && !symbols.isInvariant(shape.coordinates[i][axis])) continue;
        const Polynomial &column = shape.coordinates[i][axis + 1];
        const auto span = at.span({offsets[i].where, column});
        if (!span && !symbols.isExact(column)) return false;
        if (span) window = span->hull(window.value_or(*span));
      }
      return !window || window->width() < extent;
    };
    TypicalValues &large = sample(1 << 14, 1 << 24);
    return fit(large, false) || (extent >= ShortestOpenRow && fit(large, true) && fit(sample(4, 3), false));
  }

  Shape split(const std::vector<Polynomial> &strides) {
    Shape shape = {strides, std::vector<std::vector<Polynomial>>(offsets.size())};
    std::vector<Polynomial> rests;
    for (const Alternative &offset : offsets) rests.push_back(offset.value);
    for (int axis = 0; axis + 1 < count(strides); axis++) {
      std::vector<Division> parts;
      for (const Polynomial &rest : rests) parts.push_back(divideBy(rest, strides[axis]));
      alignRows(parts, strides[axis]);
      for (int i = 0; i < count(offsets); i++) {
        shape.coordinates[i].push_back(parts[i].quotient);
        rests[i] = parts[i].remainder;
      }
    }
    for (int i = 0; i < count(offsets); i++) shape.coordinates[i].push_back(rests[i]);
    return shape;
  }

  Division divideBy(const Polynomial &offset, const Polynomial &stride) const {
    Division part = divide(offset, stride);
    // An invariant term that is no multiple still holds whole rows: 23 is 2 rows of 10, and `3 * w` one of `2 * w`.
    const Polynomial unit = *divideExactly(stride, content(stride));
    const Polynomial units = divide(symbols.coefficients(part.remainder)[{}], unit).quotient;
    const std::int64_t rows = units.filter(&Monomial::empty).constant().value_or(0) / content(stride);
    return {part.quotient + rows, part.remainder - stride * rows};
  }

  /// `y * w + w - 1` is both `[y][w - 1]` and `[y + 1][-1]`. Moves whole rows between the quotients and remainders so
  /// that all remainders lie close together, and close to the row.
  void alignRows(std::vector<Division> &parts, const Polynomial &stride) {
    const auto canMove = [&](const Division &part) {
      const Polynomial fixed = symbols.coefficients(part.quotient * stride + part.remainder)[{}];
      if (stride.constant()) return !fixed.isZero();
      return std::ranges::any_of(fixed.atoms(), [&](int atom) { return stride.atoms().contains(atom); });
    };
    if (std::ranges::none_of(parts, canMove)) return;
    TypicalValues &typical = sample(1000, stride.constant() ? 3 : 100);
    const double row = typical.valueOf(stride);
    if (row <= 0) return;
    std::vector<std::pair<Interval, int>> spans;
    for (int i = 0; i < count(parts); i++)
      if (const auto span = typical.span({offsets[i].where, parts[i].remainder})) spans.emplace_back(*span, i);
    std::ranges::sort(spans, std::less(), [&](const auto &span) {
      return std::tuple(canMove(parts[span.second]), -span.first.width(), span.second);
    });
    std::optional<Interval> window;
    for (const auto &[span, i] : spans) {
      const auto moved = [&](double rows) { return Interval{span.low - rows * row, span.high - rows * row}; };
      const auto nearest = [&](double column) {
        return std::floor((span.low + std::min(span.width(), row) / 2 - column) / row);
      };
      double rows = 0;
      if (canMove(parts[i])) {
        rows = nearest(0);
        if (window) {
          const double around = nearest(window->low);
          for (const double other : {around - 1, around, around + 1})
            if (window->hull(moved(rows)).width() >= row &&
                window->hull(moved(other)).width() < window->hull(moved(rows)).width())
              rows = other;
          // Just before the first column is more likely a halo than the far end of a row that nothing else reaches.
          const Interval before = moved(rows + 1);
          if (window->hull(before).width() * 2 < window->hull(moved(rows)).width() && before.low > -row / 8 &&
              window->width() > 0)
            rows++;
        }
        const auto whole = static_cast<std::int64_t>(rows);
        parts[i] = {parts[i].quotient + whole, parts[i].remainder - stride * whole};
      }
      window = moved(rows).hull(window.value_or(moved(rows)));
    }
  }

  Symbols &symbols;
  const std::vector<Alternative> &offsets;
  std::map<Polynomial, Occurrences> candidates;
  std::set<int> strideAtoms;
  std::map<std::pair<std::int64_t, std::int64_t>, TypicalValues> samples;
};

} // namespace

double magnitude(const Polynomial &stride) {
  double sum = 0;
  for (const auto &[monomial, coefficient] : stride.terms)
    sum += static_cast<double>(coefficient) * std::pow(1e7, static_cast<double>(monomial.size()));
  return sum;
}

std::set<Polynomial> runTimeStrides(const Symbols &symbols, const Polynomial &offset) {
  std::set<Polynomial> strides;
  for (const auto &[varying, coefficient] : symbols.coefficients(offset))
    if (varying.size() == 1 && !coefficient.constant()) strides.insert(withoutSign(coefficient));
  return strides;
}

Shape recoverShape(Symbols &symbols, const std::vector<Alternative> &offsets) {
  return Recovery(symbols, offsets).run();
}

} // namespace loopweave::walk
