#include "transforms/Remedies.h"

#include "transforms/prepare/Prepare.h"

namespace loopweave {
namespace {

/// Whether `value >= 0` can hold with all parameters positive.
bool admitsNaturalNumbers(const isl::aff &value) {
  return std::ranges::any_of(interval(0, call(isl_aff_dim, value.get(), isl_dim_param)),
                             [&](int position) {
                               return call(isl_aff_get_coefficient_val, value.get(), isl_dim_param, position).is_pos();
                             }) ||
         value.constant_val().is_pos();
}

/// `a >= b + 1` for `a - b - 1`, if the user can name all its parameters.
std::optional<std::string> spellInequality(const Region &region, const isl::aff &value) {
  std::vector<std::string> left, right;
  for (int position = 0; position < call(isl_aff_dim, value.get(), isl_dim_param); position++) {
    const std::int64_t factor = call(isl_aff_get_coefficient_val, value.get(), isl_dim_param, position).num_si();
    if (factor == 0) continue;
    const std::string name = isl_aff_get_dim_name(value.get(), isl_dim_param, position);
    const auto parameter = std::ranges::find(region.parameters, name, &Parameter::name);
    if (parameter == region.parameters.end() || !parameter->text.empty()) return std::nullopt;
    (factor > 0 ? left : right)
        .push_back((std::abs(factor) == 1 ? "" : std::to_string(std::abs(factor)) + " * ") + name);
  }
  const std::int64_t offset = value.constant_val().num_si();
  if (left.empty()) return join(right, " + ") + " <= " + std::to_string(offset);
  if (right.empty()) return join(left, " + ") + " >= " + std::to_string(-offset);
  if (offset != 0) (offset > 0 ? left : right).push_back(std::to_string(std::abs(offset)));
  return join(left, " + ") + " >= " + join(right, " + ");
}

class RemedyFinder {
public:
  RemedyFinder(const Region &region, const Violation &violation, const Directive &culprit, const Trial &trial)
      : region(region), violation(violation), culprit(culprit), trial(trial) {}

  /// Those that ask for no trust come first.
  std::optional<Note> run() const {
    if (violation.lacksPermission)
      return adding("reassociate(" + region.variables[violation.variable].nameInPragmas() + ")",
                    region.variables[violation.variable].isInteger
                        ? " permits that, and then reads what the first decisive value leaves out"
                        : " permits that, and the rounding may then change");
    std::optional<Note> note = skew();
    if (!note) note = assumption();
    if (!note) note = scratch();
    const auto isUpdate = [&](const Access &access) {
      return access.variable == violation.variable && access.reduction != Reduction::None;
    };
    // The iterations surely share a scalar, and likely the elements that they update.
    const bool isShared =
        violation.variable >= 0 && (region.variables[violation.variable].axes.empty() ||
                                    std::ranges::any_of(region.statements, [&](const Statement &each) {
                                      return std::ranges::any_of(each.accesses, isUpdate);
                                    }));
    if (!note && !violation.isCertain && !isShared && culprit.name == "parallel")
      note = {culprit.location, "if you know that the iterations are independent, OpenMP's own 'parallel for' in place "
                                "of this pragma takes your word for it"};
    return note;
  }

private:
  Note adding(const std::string &directive, const std::string &effect) const {
    const bool ours = !culprit.name.starts_with("omp");
    return {culprit.location, directive + effect,
            ours ? std::optional(Edit{culprit.location, 0, directive + " "}) : std::nullopt};
  }

  std::optional<Note> skew() const {
    if ((culprit.name != "tile" && culprit.name != "reorder") || hasDirective(region, "skew")) return std::nullopt;
    Region skewed = region;
    for (Pragma &pragma : skewed.pragmas) {
      const auto place = std::ranges::find(pragma.directives, culprit.location.offset,
                                           [](const Directive &each) { return each.location.offset; });
      if (place == pragma.directives.end() || pragma.first == pragma.last) continue;
      Directive directive{.name = "skew", .location = culprit.location};
      for (const int loop : region.statements[pragma.last - 1].loops)
        for (const Argument &argument : culprit.arguments)
          if (argument.text == region.loops[loop].name) directive.arguments.push_back(argument);
      pragma.directives.insert(place, directive);
      if (trial(skewed)) return adding(directive.spelling(), " before it makes this legal");
      break;
    }
    return std::nullopt;
  }

  /// One inequality that rules out the sizes with which the conflict occurs.
  std::optional<Note> assumption() const {
    constexpr int LongLoop = 1 << 20; // That all fits one tile is no help.
    if (!violation.sizes) return std::nullopt;
    const isl::basic_set hull = call(isl_set_simple_hull, call(isl_set_from_params, *violation.sizes));
    for (const isl::aff &constraint : inequalitiesOf(hull)) {
      const isl::aff opposite = constraint.neg().add_constant(-1);
      if (!admitsNaturalNumbers(opposite)) continue;
      const std::optional<Region> narrow = narrowed(region, nonNegative(opposite).params(), LongLoop);
      const std::optional<std::string> text = narrow ? spellInequality(region, opposite) : std::nullopt;
      if (text && trial(narrow.value()))
        return adding("assume(" + *text + ")", " makes this legal, and leaves other calls to the original loops");
    }
    return std::nullopt;
  }

  /// Only where each iteration would get a copy. That the loops would have nothing left to do is no help.
  std::optional<Note> scratch() const {
    if (violation.variable < 0) return std::nullopt;
    Region changed = region;
    Variable &array = changed.variables[violation.variable];
    if (array.axes.empty() || array.localDepth >= 0 || array.changesName || !(array.liveOut || array.repeated))
      return std::nullopt;
    array.liveOut = array.repeated = false;
    const std::optional<Plan> plan = trial(changed);
    if (!plan || std::ranges::none_of(plan->buffers, [&](const Buffer &buffer) {
          return buffer.variable == violation.variable && buffer.kind == Buffer::Kind::Private;
        }))
      return std::nullopt;
    return adding("scratch(" + array.nameInPragmas() + ")",
                  " permits that, if nothing reads what these loops leave in " + array.name);
  }

  const Region &region;
  const Violation &violation;
  const Directive &culprit;
  const Trial &trial;
};

} // namespace

std::optional<Note> findRemedy(const Region &region, const Violation &violation, const Directive &culprit,
                               const Trial &trial) {
  return RemedyFinder(region, violation, culprit, trial).run();
}

} // namespace loopweave
