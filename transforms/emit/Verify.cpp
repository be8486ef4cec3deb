#include "transforms/emit/Verify.h"

#include "analysis/model/Names.h"

namespace loopweave {
namespace {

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

/// The variables whose values follow from a floating-point reduction that may be reordered.
std::set<int> rounded(const Dataflow &flow) {
  const Region &region = flow.region;
  std::set<int> found;
  for (int variable = 0; variable < count(region.variables); variable++)
    if (region.variables[variable].reassociate && region.variables[variable].isFloating) found.insert(variable);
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
        if (leastOf(cells, axis) && greatestOf(cells, axis)) continue;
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

/// `kind` is that of the runtime: `f`loating, `i`nteger, `u`nsigned or `b`ytes, `~` for a tolerance, `-` for not
/// compared.
std::string describe(const std::string &name, const std::string &element, char kind, int axes) {
  return "loopweave_verify_variable(loopweave_run, " + stringLiteral(name) + ", '" + kind + "', sizeof(" + element +
         "), " + std::to_string(axes) + ");";
}

std::string watchElement(const std::string &element, const std::string &subscripts, const Target &target) {
  const std::string address = target.isCxx ? "__builtin_addressof(" + element + ")" : "&(" + element + ")";
  return "loopweave_verify_watch(loopweave_run, (void *)" + address + ", " + subscripts + ");";
}

/// Walks exactly the elements, since other threads of the program may be writing those between them.
Code watchArray(const Variable &variable, const isl::set &elements, char kind, const Target &target,
                Expressions expressions, const isl::set &known, std::set<std::string> &taken) {
  const int axes = count(variable.axes);
  const std::string at = claimName(taken, variable.name + "_at");
  std::vector<Expr> cell;
  std::vector<std::string> heads;
  isl::set inside = elements, box = known.intersect(elements.params());
  for (int axis = 0; axis < axes; axis++) {
    const std::string name = at + "[" + std::to_string(axis) + "]";
    const isl::pw_aff low = leastOf(elements, axis).value(), high = greatestOf(elements, axis).value();
    const isl::set used = known.intersect(elements.params());
    heads.push_back("for (" + name + " = " + expressions.value(low, used).text + "; " + name + " < " +
                    expressions.value(high.add(constant(0, 1)), used).at(Expr::Shift) + "; " + name + "++)");
    cell.push_back(expressions.symbols[name] = {name});
    inside = inside.intersect(dimension(axes, axis).eq_set(parameter(axes, name)));
    box = box.intersect(parameter(0, name).ge_set(low).params()).intersect(parameter(0, name).le_set(high).params());
  }
  const std::string element = expressions.element(variable, cell);
  Code code = Code(watchElement(element, axes > 0 ? at : "0", target))
                  .when(expressions.test(inside.params().coalesce(), box.coalesce()));
  for (auto head = heads.rbegin(); head != heads.rend(); ++head) code = code.under(*head);
  Code all;
  if (axes > 0) all.declare(target.wideType + " " + at + "[" + std::to_string(axes) + "];");
  all.add(describe(variable.names.empty() ? variable.name : variable.names.front(), element, kind, axes));
  return all.append(code.when(expressions.test(elements.params().coalesce(), known))).scoped();
}

} // namespace

Code startVerifying(const Location &pragma) {
  return Code().declare("struct loopweave_verify_run *const loopweave_run = loopweave_verify_start(" +
                        stringLiteral(pragma.file + ":" + std::to_string(pragma.line)) + ");");
}

Code finishVerifying() { return "loopweave_verify_finish(loopweave_run);"; }

Code wrapInVerify(const Dataflow &flow, const Code &loops, bool onDevice, const Location &pragma,
                  const Expressions &expressions, const isl::set &known, std::set<std::string> &taken) {
  const Region &region = flow.region;
  checkRepeatable(region, pragma);
  const std::set<int> inexact = rounded(flow);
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
    const char kind = flow.isTemporary(index)         ? '-'
                      : variable.fieldRank > 0        ? 'b'
                      : variable.isFloating           ? (onDevice || inexact.contains(index) ? '~' : 'f')
                      : !variable.isInteger           ? 'b'
                      : variable.unsignedType.empty() ? 'u'
                                                      : 'i';
    if (const isl::set elements = writtenElements(region, index, pragma).intersect_params(known); !elements.is_empty())
      code.append(watchArray(variable, elements, kind, region.target, expressions, known, taken));
  }
  for (const FinalValue &each : region.finalValues)
    if (!each.lvalue.empty())
      code.add(describe(each.lvalue, each.lvalue, 'i', 0)).add(watchElement(each.lvalue, "0", region.target));
  return code.add("loopweave_verify_save(loopweave_run);")
      .append(loops.scoped())
      .add("loopweave_verify_restore(loopweave_run);");
}

} // namespace loopweave
