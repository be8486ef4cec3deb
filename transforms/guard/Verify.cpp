#include "transforms/guard/Verify.h"

#include "analysis/model/Names.h"
#include "transforms/scan/context/Translator.h"

#include <ranges>

namespace loopweave::guard {
namespace {

using namespace ir;

/// The runtime keeps this many subscripts of an element.
constexpr int MostAxes = 8;

[[noreturn]] void refuse(const Location &pragma, const std::string &what, std::vector<Note> notes) {
  throw Refusal(pragma, "--verify runs these loops twice, and cannot " + what, std::move(notes));
}

void checkRepeatable(const Region &region, const Location &pragma) {
  for (const Statement &statement : region.statements)
    for (const Effect &effect : statement.effects)
      refuse(pragma, "undo " + effect.description, {{effect.location, "here"}});
  for (const SourceLoop &loop : region.loops)
    if (loop.openmp && loop.openmp->orphaned)
      refuse(pragma, "do that for an 'omp for' whose threads start outside them",
             {{loop.openmp->location, "'omp parallel for' can be verified"}});
  for (const Variable &variable : region.variables)
    if (variable.resident)
      refuse(pragma, "save " + variable.name + ", which is resident on the device",
             {{variable.location, "declared here"}});
}

/// The variables that a statement with an approximate call writes.
std::set<int> approximated(const Region &region) {
  std::set<int> found;
  const auto approximates = [](const Fragment &fragment) {
    return anyOperation(fragment.operations, &Operation::isApproximate);
  };
  for (const Statement &statement : region.statements)
    if (approximates(statement.code) || std::ranges::any_of(statement.inlined, approximates))
      for (const Access &access : statement.accesses)
        if (access.isWrite) found.insert(access.variable);
  return found;
}

std::set<int> reassociated(const Region &region) {
  std::set<int> found;
  for (int variable = 0; variable < count(region.variables); variable++)
    if (region.variables[variable].reassociate && region.variables[variable].isFloating) found.insert(variable);
  return found;
}

/// These variables, and those whose values follow from them.
std::set<int> withFollowers(const Region &region, std::set<int> found) {
  for (std::size_t before = 0; std::exchange(before, found.size()) < found.size();)
    for (const Statement &statement : region.statements)
      if (std::ranges::any_of(statement.accesses,
                              [&](const Access &access) { return found.contains(access.variable); }))
        for (const Access &access : statement.accesses)
          if (access.isWrite) found.insert(access.variable);
  return found;
}

/// The elements that the original may write.
isl::set writtenElements(const Region &region, int index, const Location &pragma) {
  const Variable &variable = region.variables[index];
  const int axes = count(variable.axes);
  isl::set all = isl::set::empty(universe(axes).space());
  for (const Statement &statement : region.statements)
    for (const Access &access : statement.accesses) {
      if (access.variable != index || !access.isWrite) continue;
      isl::set cells = keepDims(access.cells.range(), 0, axes);
      for (int axis = 0; axis < axes; axis++) {
        if (!variable.mayLackCells && leastOf(cells, axis) && greatestOf(cells, axis)) continue;
        const std::optional<isl::pw_aff> &size = axis == 0 ? variable.knownSize : variable.axes[axis].extent;
        if (!size)
          refuse(pragma, "tell how much of " + variable.name + " to save",
                 {{access.location,
                   "nothing tells how far " + access.spelling + " reaches; an array or a vector of known size would"}});
        cells = cells.intersect(nonNegative(dimension(axes, axis)))
                    .intersect(dimension(axes, axis).lt_set(extend(*size, axes)));
      }
      all = all.unite(cells);
    }
  return all.coalesce();
}

/// Calls `loopweave_verify_<job>` on the run at hand.
Code runtime(const std::string &job, std::vector<Expr> arguments = {}) {
  arguments.insert(arguments.begin(), name("loopweave_run"));
  return evaluate(invoke("loopweave_verify_" + job, arguments));
}

/// `kind` is that of the runtime: `f`loating, `i`nteger, `u`nsigned or `b`ytes, `~` for a tolerance, `I` and `U`
/// for integers that may differ by one, `-` for not compared.
Code describe(const std::string &title, const Expr &element, char kind, int axes) {
  return runtime("variable",
                 {userText(stringLiteral(title)), userText({'\'', kind, '\''}), invoke("sizeof", {element}), axes});
}

Code watchElement(const Expr &element, const Expr &subscripts, const Target &target) {
  const Expr address = target.isCxx ? invoke("__builtin_addressof", {element}) : addressOf(parenthesized(element));
  return runtime("watch", {cast("void *", address), subscripts});
}

/// Walks exactly the elements, since other threads of the program may be writing those between them.
Code watchArray(const Region &region, const Variable &variable, const isl::set &elements, char kind,
                const isl::set &known, std::set<std::string> &taken) {
  const int axes = count(variable.axes);
  scan::Translator translator(region);
  Definition subscripts = defineVariable(claimName(taken, variable.name + "_at"), wideType());
  subscripts.extents = {axes};
  std::vector<Expr> cell;
  std::vector<LoopHead> heads;
  const isl::set used = known.intersect(elements.params());
  isl::set inside = elements, box = used;
  for (int axis = 0; axis < axes; axis++) {
    const std::string own = subscripts.name + "[" + std::to_string(axis) + "]";
    const isl::pw_aff low = leastOf(elements, axis).value(), high = greatestOf(elements, axis).value();
    translator.bind(own, cell.emplace_back(subscript(name(subscripts.name), axis)));
    heads.push_back(
        {cell.back(), std::nullopt, translator.value(low, used), translator.value(high.add(constant(0, 1)), used)});
    inside = inside.intersect(dimension(axes, axis).eq_set(parameter(axes, own)));
    box = box.intersect(parameter(0, own).ge_set(low).params()).intersect(parameter(0, own).le_set(high).params());
  }
  const Expr element = translator.element(variable, cell);
  Code code = watchElement(element, axes > 0 ? name(subscripts.name) : 0, region.target)
                  .when(translator.test(inside.params().coalesce(), box.coalesce()));
  for (const LoopHead &head : heads | std::views::reverse) code = code.under(head);
  return ((axes > 0 ? declare(subscripts) : Code()) +
          describe(variable.names.empty() ? variable.name : variable.names.front(), element, kind, axes) +
          code.when(translator.test(elements.params().coalesce(), known)))
      .scoped();
}

} // namespace

Code startVerifying(const Location &pragma) {
  const Expr place = userText(stringLiteral(pragma.file + ":" + std::to_string(pragma.line)));
  return declare(defineVariable("loopweave_run", namedType("struct loopweave_verify_run *const"),
                                invoke("loopweave_verify_start", {place})));
}

Code finishVerifying() { return runtime("finish"); }

Code wrapInVerify(const Dataflow &flow, const Code &loops, bool onDevice, const Location &pragma, const isl::set &known,
                  std::set<std::string> &taken) {
  const Region &region = flow.region;
  checkRepeatable(region, pragma);
  const std::set<int> reordered = withFollowers(region, reassociated(region)),
                      approximate = withFollowers(region, approximated(region));
  Code code;
  for (int index = 0; index < count(region.variables); index++) {
    const Variable &variable = region.variables[index];
    if (variable.localDepth >= 0 || !isWritten(region, index)) continue;
    if (!variable.isPlain || count(variable.axes) > MostAxes)
      refuse(pragma,
             "save " + variable.name +
                 (variable.isPlain ? ", which has more than " + std::to_string(MostAxes) + " subscripts"
                                   : ", whose elements are not plain bytes"),
             {{variable.location, "declared here"}});
    const bool isApproximate = approximate.contains(index);
    if ((variable.reassociate || isApproximate) && !variable.isFloating && !variable.isInteger &&
        !flow.isTemporary(index))
      refuse(pragma, "compare the members of " + variable.name + " within a tolerance",
             {{variable.location, "declared here"}});
    const char kind = flow.isTemporary(index)  ? '-'
                      : variable.fieldRank > 0 ? 'b'
                      : variable.isFloating    ? (onDevice || isApproximate || reordered.contains(index) ? '~' : 'f')
                      : !variable.isInteger    ? 'b'
                      : variable.unsignedType.empty() ? (isApproximate ? 'U' : 'u')
                                                      : (isApproximate ? 'I' : 'i');
    if (const isl::set elements = writtenElements(region, index, pragma).intersect_params(known); !elements.is_empty())
      code += watchArray(region, variable, elements, kind, known, taken);
  }
  for (const FinalValue &each : region.finalValues)
    if (!each.lvalue.empty())
      code +=
          describe(each.lvalue, userText(each.lvalue), 'i', 0) + watchElement(userText(each.lvalue), 0, region.target);
  return code + runtime("save") + loops.scoped() + runtime("restore");
}

} // namespace loopweave::guard
