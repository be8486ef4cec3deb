#include "transforms/cost/Sizes.h"

#include "analysis/model/Strings.h"

#include <array>
#include <cmath>

namespace loopweave::cost {
namespace {

/// The parameters that let a dimension of a domain grow, and those that narrow it.
struct Bounding {
  std::set<std::string> widening, narrowing;
  std::set<int> outer; ///< The dimensions that bound it.
};

Bounding boundingOf(const isl::set &domain, int position) {
  Bounding found;
  for (const isl::basic_set &piece : disjunctsOf(call(isl_set_remove_divs, domain)))
    for (const isl::aff &bound : inequalitiesOf(piece)) {
      if (!call(isl_aff_involves_dims, bound.get(), isl_dim_in, position, 1) ||
          call(isl_aff_involves_dims, bound.get(), isl_dim_in, position + 1, rank(domain) - position - 1))
        continue;
      for (int outer = 0; outer < position; outer++)
        if (call(isl_aff_involves_dims, bound.get(), isl_dim_in, outer, 1)) found.outer.insert(outer);
      for (int index = 0; index < call(isl_aff_dim, bound.get(), isl_dim_param); index++)
        if (const isl::val factor = call(isl_aff_get_coefficient_val, bound.get(), isl_dim_param, index);
            !factor.is_zero())
          (factor.is_pos() ? found.widening : found.narrowing)
              .insert(isl_aff_get_dim_name(bound.get(), isl_dim_param, index));
    }
  return found;
}

/// The dimensions that each subscript of an access follows.
std::vector<std::set<int>> followedDimensions(const Variable &variable, const Access &access) {
  const int dimensions = rankIn(access.cells);
  std::vector<std::set<int>> followed(variable.axes.size());
  for (int axis = 0; axis < count(variable.axes); axis++) {
    const isl::set points = flatten(keepOut(access.cells, std::max(variable.localDepth, 0) + axis, 1));
    for (const isl::basic_set &piece : disjunctsOf(call(isl_set_remove_divs, points)))
      for (const isl::aff &bound : inequalitiesOf(call(isl_basic_set_affine_hull, piece)))
        for (int position = 0; position < dimensions; position++)
          if (call(isl_aff_involves_dims, bound.get(), isl_dim_in, dimensions, 1) &&
              call(isl_aff_involves_dims, bound.get(), isl_dim_in, position, 1))
            followed[axis].insert(position);
  }
  return followed;
}

/// `for c < channels`, innermost in memory and with no neighbour along it, in an array that has rows and columns too.
bool looksLikeChannels(const std::string &loop, const std::string &bound) {
  static const std::set<std::string> counters{"c", "ch", "chan", "channel", "comp", "component", "band"};
  std::string name = bound;
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return counters.contains(loop) || name.find("chan") != std::string::npos || name.find("comp") != std::string::npos;
}

/// How the subscripts of one statement use one of its dimensions.
struct DimensionUse {
  bool any = false, stored = false, added = false, outer = false, lastOfThree = false;
};

std::vector<DimensionUse> usesIn(const Region &region, const Statement &statement) {
  std::vector<DimensionUse> uses(rank(statement.domain));
  for (const Access &access : statement.accesses) {
    const auto followed = followedDimensions(region.variables[access.variable], access);
    for (int axis = 0; axis < count(followed); axis++)
      for (const int position : followed[axis]) {
        DimensionUse &use = uses[position];
        use.any = true;
        use.stored |= access.isWrite;
        use.added |= followed[axis].size() > 1 && position == *followed[axis].rbegin();
        use.outer |= axis + 1 < count(followed);
        use.lastOfThree |= axis + 1 == count(followed) && axis == 2;
      }
  }
  return uses;
}

std::vector<std::string> loopNamesOf(const Region &region, const Statement &statement) {
  std::vector<std::string> names;
  for (const int loop : statement.loops) names.insert(names.end(), region.loops[loop].width, region.loops[loop].name);
  return names;
}

} // namespace

LikelySizes::LikelySizes(const Region &region) : region(region) {
  std::map<std::string, DimensionUse> uses;
  std::set<std::string> channels, narrowing;
  for (const Statement &statement : region.statements) {
    const std::vector<DimensionUse> own = usesIn(region, statement);
    const std::vector<std::string> names = loopNamesOf(region, statement);
    for (int position = 0; position < count(own); position++) {
      Bounding bounding = boundingOf(statement.domain, position);
      // The size of an image into which a store is made only if it fits.
      for (const Access &access : statement.accesses)
        if (access.isWrite && access.cells.n_basic_map() == 1 && !isInEveryInstance(access, statement))
          bounding.widening.merge(boundingOf(access.cells.domain(), position).widening);
      // `for (i = n / 2; i < n; i++)` leaves n an extent, and `for (i = r; i < n - r; i++)` does not.
      for (const std::string &name : bounding.narrowing)
        if (!bounding.widening.contains(name) && !bounding.widening.empty()) narrowing.insert(name);
      for (const std::string &name : bounding.widening) {
        DimensionUse &use = uses[name];
        use.any |= own[position].any, use.stored |= own[position].stored;
        use.added |= own[position].added, use.outer |= own[position].outer;
        if (own[position].lastOfThree && looksLikeChannels(names[position], name)) channels.insert(name);
      }
    }
  }
  for (const Parameter &parameter : region.parameters) {
    const auto found = uses.find(parameter.name);
    const DimensionUse use = found == uses.end() ? DimensionUse() : found->second;
    const bool isMargin = narrowing.contains(parameter.name);
    roles[parameter.name] = found == uses.end()                               ? SizeRole::Other
                            : use.added && (!use.stored || isMargin)          ? SizeRole::Window
                            : channels.contains(parameter.name) && !use.outer ? SizeRole::Channels
                            : !use.any                                        ? SizeRole::Steps
                                                                              : SizeRole::Extent;
  }

  int mostAxes = 1, mostLoops = 1;
  for (const Statement &statement : region.statements) {
    std::vector<int> open = interval(0, rank(statement.domain));
    std::erase_if(open, [&](int position) {
      const Bounding bounding = boundingOf(statement.domain, position);
      return bounding.outer.empty() && std::ranges::none_of(bounding.widening, [&](const std::string &name) {
               return roles[name] == SizeRole::Extent;
             });
    });
    mostLoops = std::max(mostLoops, count(open));
    const auto isOpen = [&](const std::set<int> &positions) {
      return std::ranges::find_first_of(positions, open) != positions.end();
    };
    for (const Access &access : statement.accesses)
      if (const Variable &variable = region.variables[access.variable]; count(variable.axes) > mostAxes)
        mostAxes = std::max<int>(mostAxes, std::ranges::count_if(followedDimensions(variable, access), isOpen));
  }
  for (const Parameter &each : region.parameters)
    if (isProductOfExtents(each)) mostAxes = std::max(mostAxes, count(each.factors));
  constexpr std::array Extents{8e6, 2800.0, 200.0, 64.0, 32.0};
  extent = Extents[std::min(mostAxes, count(Extents)) - 1];
  if (mostAxes == 1 && mostLoops > 1) extent = Extents[1]; // Each element meets all the others.
}

bool LikelySizes::isProductOfExtents(const Parameter &parameter) const {
  const auto isExtent = [&](const std::string &name) { return roles.at(name) == SizeRole::Extent; };
  return !parameter.factors.empty() && isExtent(parameter.name) && std::ranges::all_of(parameter.factors, isExtent);
}

const Parameter *LikelySizes::stepOfView(int variable) const {
  const Variable &self = region.variables[variable];
  if (self.axes.size() < 2 || self.localDepth >= 0) return nullptr;
  const std::string &stride = self.axes.end()[-2].stride;
  const auto step = std::ranges::find_if(region.parameters, [&](const Parameter &each) {
    return roles.at(each.name) == SizeRole::Other && (stride == each.name || stride == "(long)" + each.name);
  });
  if (step == region.parameters.end()) return nullptr;
  const isl::set first = dimension(1, 0).eq_set(constant(1, 0));
  for (const Statement &statement : region.statements)
    for (const Access &access : statement.accesses)
      if (access.variable == variable && !keepOut(access.cells, count(self.axes) - 1, 1).range().is_subset(first))
        return nullptr;
  return &*step;
}

isl::set LikelySizes::withSomeWork(const isl::set &admitted) const {
  isl::set usual = admitted;
  for (const Parameter &each : region.parameters)
    if (const isl::set one = usual.intersect(parameter(0, each.name).eq_set(constant(0, 1)));
        roles.at(each.name) == SizeRole::Other && !one.is_empty())
      usual = one;
  std::optional<isl::set> first;
  for (const Statement &statement : region.statements) {
    if (statement.loops.empty()) continue;
    if (!statement.domain.intersect_params(usual.params()).is_empty()) return admitted;
    if (const isl::set runs = statement.domain.intersect_params(admitted.params()); !first && !runs.is_empty())
      first = call(isl_set_from_params, runs.params());
  }
  return first.value_or(admitted);
}

Sizes LikelySizes::at(double scale) const {
  constexpr double Steps = 100, Window = 7, Channels = 3;
  std::vector<std::pair<SizeRole, std::string>> order;
  for (const SizeRole role : {SizeRole::Extent, SizeRole::Window, SizeRole::Channels, SizeRole::Steps, SizeRole::Other})
    for (const Parameter &each : region.parameters)
      if (roles.at(each.name) == role) order.emplace_back(role, each.name);

  Sizes sizes;
  isl::set admitted = call(isl_set_from_params, region.facts.intersect(region.assumptions));
  bool hasExtents = false;
  for (const auto &[role, name] : order) {
    if (role == SizeRole::Other && !std::exchange(hasExtents, true)) admitted = withSomeWork(admitted);
    const double wanted = role == SizeRole::Extent     ? std::max(std::round(extent * scale), 1.0)
                          : role == SizeRole::Steps    ? std::clamp(std::round(extent * scale), 1.0, Steps)
                          : role == SizeRole::Window   ? Window
                          : role == SizeRole::Channels ? Channels
                                                       : 1;
    const isl::pw_aff value = parameter(0, name), aim = constant(0, static_cast<std::int64_t>(wanted));
    sizes[name] = wanted;
    if (admitted.is_disjoint(value.eq_set(aim))) { // The nearest value below, or else above.
      const auto values = [&](const isl::set &side) {
        return tupleOf(0, {value}).intersect_domain(admitted.intersect(side)).range();
      };
      if (const std::optional<std::int64_t> below = ceilingOf(values(value.lt_set(aim)), 0); below && *below > 0)
        sizes[name] = static_cast<double>(*below);
      else if (const std::optional<std::int64_t> above = ceilingOf(call(isl_set_neg, values(value.gt_set(aim))), 0))
        sizes[name] = static_cast<double>(-*above);
    }
    admitted = admitted.intersect(value.eq_set(constant(0, static_cast<std::int64_t>(sizes[name]))));
  }
  for (const Parameter &each : region.parameters) {
    if (!isProductOfExtents(each)) continue;
    sizes[each.name] = 1;
    for (const std::string &factor : each.factors) sizes[each.name] *= sizes[factor];
  }
  return sizes;
}

std::optional<double> leastGainingScale(const std::function<bool(double)> &gainsAt, double most) {
  constexpr int Bisections = 7;
  constexpr double Halvings = 24;
  double gains = std::log2(most), loses = -Halvings;
  if (gainsAt(std::exp2(loses))) return std::nullopt;
  for (int step = 0; step < Bisections; step++)
    (gainsAt(std::exp2((gains + loses) / 2)) ? gains : loses) = (gains + loses) / 2;
  return std::exp2(gains);
}

std::string describe(const Region &region, const Sizes &sizes) {
  return join(region.parameters, ", ", [&](const Parameter &each) {
    return (each.text.empty() ? each.name : each.text) + " = " + std::to_string(std::llround(sizes.at(each.name)));
  });
}

} // namespace loopweave::cost
