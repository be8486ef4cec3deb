// Prints kernels. Inside one, every array is a pointer into its span and every other value a plain local, so nothing of
// the host's has to be mapped but the spans.
#include "transforms/emit/Printer.h"

#include "analysis/model/Names.h"

#include <ranges>

namespace loopweave {

static bool isIdentifier(const std::string &text) { return identifiersIn(text).contains(text); }

static bool followsPointer(const std::string &text) {
  return text.find("->") != std::string::npos || text.find_first_of("*[") != std::string::npos;
}

static bool inName(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

static bool isReadOnlyNumber(const Region &region, int index) {
  const Variable &variable = region.variables[index];
  return variable.axes.empty() && variable.localDepth < 0 && (variable.isInteger || variable.isFloating) &&
         !isWritten(region, index);
}

/// What the user's text calls a variable: a member needs no `this->` and a global no `::`, unless a local hides it.
static std::string nameOf(const Variable &variable) {
  const std::string name = variable.base.substr(variable.base.starts_with("this->") ? 6
                                                : variable.base.starts_with("::")   ? 2
                                                                                    : 0);
  const bool isHidden = variable.axes.empty() && isIdentifier(name) && !contains(variable.names, name);
  return isHidden ? variable.base : name;
}

/// Replaces an expression wherever it stands alone.
static void substitute(std::string &code, const std::string &expression, const std::string &name) {
  for (std::size_t at = 0; (at = code.find(expression, at)) != std::string::npos; at++) {
    const std::string_view before = std::string_view(code).substr(0, at);
    const bool inside =
        at > 0 && (inName(before.back()) || before.ends_with('.') || before.ends_with("->") || before.ends_with("::"));
    if (!inside && !inName(code[at + expression.size()])) code.replace(at, expression.size(), name);
  }
}

/// `(p).a` for `p.a`, as a call that has been written out spells it.
static std::string withObjectInParentheses(const std::string &member) {
  const std::size_t dot = member.rfind('.'), arrow = member.rfind("->");
  const std::size_t end = dot == std::string::npos ? arrow : arrow == std::string::npos ? dot : std::max(dot, arrow);
  return end == std::string::npos ? member : "(" + member.substr(0, end) + ")" + member.substr(end);
}

/// A pointer can then stand in for the vector or span of that name.
static bool isOnlySubscripted(std::string code, const std::string &name) {
  for (std::size_t at = 0; (at = code.find(name + "[", at)) != std::string::npos; at++) code.insert(at++, "_");
  return !identifiersIn(code).contains(name);
}

Code Printer::withDeviceData(const std::function<Code()> &inside) {
  if (!device) return inside();
  for (const auto &[variable, span] : device->spans) usedVariables.insert(variable);
  return Code(device->enter).append(inside().scoped()).append(device->leave);
}

Code Printer::deviceBuffer(int buffer, const View &view, const Expr &size, const Code &code) {
  const std::string &name = view.deviceSize;
  if (name.empty() || !code.uses(view.name)) return code;
  Code all;
  all.declare("const " + expressions.wideType + " " + name + " = " + size.text + "; (void)" + name + ";");
  device->remarks.push_back(region.variables[plan.buffers[buffer].variable].name +
                            ": its buffer is on the device only");
  return all.append(transferPragma(options.offload, Transfer::Allocate, view.name, name))
      .append(code.scoped())
      .append(transferPragma(options.offload, Transfer::Release, view.name, name));
}

bool Printer::inDeviceMemory(const ActiveLeaf &live, int access) const {
  const int buffer = live.leaf->routes[access].buffer;
  return buffer < 0 ? device->spans.contains(statementOf(live).accesses[access].variable)
                    : device->plan.buffers.contains(buffer);
}

std::string Printer::deviceElement(const ActiveLeaf &live, int access, const PrintContext &place,
                                   const Fragment *fragment) {
  const Access &self = statementOf(live).accesses[access];
  const Variable &variable = region.variables[self.variable];
  usedVariables.insert(self.variable);
  if (variable.axes.empty()) {
    if (!place.kernel || (variable.isLocal && isIdentifier(variable.base))) return variable.base;
    std::string &copy = place.kernel->scalars[self.variable];
    if (copy.empty()) copy = claimName(taken, variable.name + "_value");
    return copy;
  }
  const isl::map cells =
      slice(rank(live.points), 0, rankIn(self.cells)).apply_range(keepOut(self.cells, 0, count(variable.axes)));
  std::vector<isl::pw_aff> exact;
  Expr offset = Expressions::number(0);
  int axis = 0;
  for (const std::optional<isl::pw_aff> &value : valuesAt(live, cells, place)) {
    if (value) exact.push_back(*value);
    if (!value && (axis >= count(self.subscripts) || self.subscripts[axis].empty()))
      refuseOffload(device->plan.directive, "cannot tell where " + self.spelling + " lies on the device",
                    {{self.location, "write the subscript out in the loop"}});
    bool changed = false;
    const Expr coordinate =
        value ? expressions.value(*value, place.known)
              : Expr{"(" + expressions.wideType + ")(" +
                         text(self.subscripts[axis], live, fragment, place, hiddenNames, changed) + ")",
                     Expr::Unary};
    offset = expressions.add(offset, expressions.multiply(coordinate, expressions.stride(variable.axes[axis++])));
  }
  if (exact.size() == variable.axes.size()) offset = contiguousOffset(variable, exact, place).value_or(offset);
  const DeviceSpan &span = device->spans.at(self.variable);
  return span.pointer + "[" + expressions.subtract(offset, span.first).text + "]";
}

/// Numbers that the user's text reads from members, globals or calls come from locals of the host instead.
void Printer::localizeSizes(std::string &code, const Fragment &fragment, const PrintContext &place) {
  if (!place.kernel) return;
  const auto isBound = [&](const std::string &expression) {
    const std::set<std::string> names = identifiersIn(expression);
    return std::ranges::any_of(fragment.bindings, [&](const Binding &binding) { return names.contains(binding.name); });
  };
  for (const Parameter &each : region.parameters)
    if (each.text.ends_with("()") && !isBound(each.text))
      substitute(code, each.text, "((" + each.type.spelling + ")" + each.name + ")");
  for (int index = 0; index < count(region.variables); index++) {
    const Variable &variable = region.variables[index];
    if (isBound(variable.base)) continue;
    const bool isContainer = !variable.axes.empty() && variable.address.find(".data()") != std::string::npos;
    for (const std::string &spelling : {variable.base, nameOf(variable)}) {
      if (isBound(spelling)) continue;
      if (const std::string size = spelling + ".size()"; isContainer && code.find(size) != std::string::npos) {
        std::string &copy = place.kernel->sizes[size];
        if (copy.empty()) copy = claimName(taken, variable.name + "_length");
        substitute(code, size, copy);
      }
      if (isContainer) substitute(code, spelling + ".data()", "(&" + spelling + "[0])");
      if (!isReadOnlyNumber(region, index) || isIdentifier(spelling)) continue;
      const auto known = place.kernel->scalars.find(index);
      const std::string copy =
          known != place.kernel->scalars.end() ? known->second : claimName(taken, variable.name + "_value");
      const std::string before = code;
      substitute(code, spelling, copy);
      substitute(code, withObjectInParentheses(spelling), copy);
      if (code != before) place.kernel->scalars[index] = copy;
      if (!place.kernel->scalars.contains(index)) taken.erase(copy);
    }
  }
}

static bool bindsPointer(const Fragment &fragment, const Variable &variable) {
  return std::ranges::any_of(fragment.bindings, [&](const Binding &binding) {
    return std::ranges::any_of(
        binding.declaration, [&](const Piece &piece) { return identifiersIn(piece.text).contains(variable.pointer); });
  });
}

/// Declares, inside a kernel, the names of the host's that the user's text still has.
Code Printer::withHostNames(const ActiveLeaves &active, const Code &body, Kernel &kernel) {
  std::set<int> passedOn; // Some access to these has no site, as where a pointer is handed to a function.
  std::set<int> swapped;  // A binding picks one of these by its pointer.
  const auto refuse = [&](const Variable &variable, const Location &location) {
    refuseOffload(device->plan.directive, "cannot redirect this use of " + variable.name + " to the device",
                  {{location, "copy it to a local variable or pointer before the region, and use that"}});
  };
  for (const ActiveLeaf &live : active)
    for (int index = 0; index < count(live.leaf->routes); index++) {
      const Access &access = statementOf(live).accesses[index];
      const Variable &variable = region.variables[access.variable];
      if (access.site >= 0 || live.leaf->routes[index].buffer >= 0) continue;
      if (variable.changesName && bindsPointer(statementOf(live).code, variable)) {
        swapped.insert(access.variable);
        continue;
      }
      const bool replaced = kernel.scalars.contains(access.variable) && isReadOnlyNumber(region, access.variable);
      const bool named = replaced || (isIdentifier(nameOf(variable)) && body.uses(nameOf(variable)));
      const bool isPointer = variable.address == variable.base && variable.layout == Variable::Layout::Flat;
      if (!named || (variable.axes.empty() ? !variable.isLocal && isWritten(region, access.variable) : !isPointer))
        refuse(variable, access.location);
      passedOn.insert(access.variable);
    }

  std::vector<Definition> shadows;
  // A pointer that is only tested, or is never followed, keeps the value that it has on the host.
  const auto shadowPointer = [&](int index, const std::string &name, bool isFollowed) {
    const DeviceSpan &span = device->spans.at(index);
    const std::string &stem = region.variables[index].name, &size = region.target.sizeType;
    const std::string host = claimName(taken, stem + "_host"), type = claimName(taken, stem + "_pointer");
    kernel.before.declare("typedef __typeof__(" + name + " + 0) " + type + ";")
        .declare("const " + size + " " + host + " = (" + size + ")" + name + ";");
    const std::string mapped = span.size + " > 0 ? (" + size + ")" + span.pointer + " - sizeof *" + span.pointer +
                               " * (" + size + ")" + span.first.at(Expr::Unary) + " : ";
    shadows.push_back(
        {name, type + " " + name + " = (" + type + ")(" + (isFollowed ? mapped : "") + host + ");", {}, true});
  };
  for (const int index : swapped) shadowPointer(index, region.variables[index].pointer, true);
  for (int index = 0; index < count(region.variables); index++) {
    const Variable &variable = region.variables[index];
    const std::string name = nameOf(variable);
    if (!isIdentifier(name)) {
      for (const std::string &root : identifiersIn(variable.base))
        if (followsPointer(variable.base) && variable.base.starts_with(root) && root != "this" && body.uses(root))
          refuse(variable, variable.location);
      continue;
    }
    if (!body.uses(name) || contains(shadows | std::views::transform(&Definition::name), name)) continue;
    if (variable.axes.empty() && !variable.isLocal &&
        (variable.invariant ? variable.isInteger : passedOn.contains(index))) {
      std::string &copy = kernel.scalars[index];
      if (copy.empty()) copy = claimName(taken, variable.name + "_value");
      shadows.push_back({name, "const " + variable.type + " " + name + " = " + copy + ";", {}, true});
    } else if (device->spans.contains(index) && variable.address == variable.base &&
               (passedOn.contains(index) || !variable.knownSize)) {
      shadowPointer(index, name, passedOn.contains(index));
    } else if (device->spans.contains(index) && variable.address != variable.base &&
               variable.layout == Variable::Layout::Flat && variable.axes.size() == 1 &&
               isOnlySubscripted(body.print(""), name)) {
      const DeviceSpan &span = device->spans.at(index);
      shadows.push_back(
          {name,
           variable.type + " *const " + name + " = " + span.pointer + " - " + span.first.at(Expr::Product) + ";",
           {},
           true});
    }
  }
  return shadows.empty() ? body : body.scoped().after(shadows);
}

/// Puts the pragma before a kernel's code, and the copies of scalars around it.
Code Printer::launch(const ActiveLeaves &active, const Code &code, Launch launch, Kernel &kernel,
                     const PrintContext &place) {
  if (code.empty()) return {};
  const auto addResult = [&](const std::string &name) {
    if (code.uses(name) && !contains(launch.results, name)) launch.results.push_back(name);
  };
  std::map<int, std::optional<isl::set>> used;
  std::set<int> changed, certain;
  for (const ActiveLeaf &live : active)
    for (int index = 0; index < count(live.leaf->routes); index++) {
      const Access &access = statementOf(live).accesses[index];
      const Route &route = live.leaf->routes[index];
      const Variable &variable = region.variables[access.variable];
      include(used[access.variable],
              live.points
                  .intersect(call(isl_set_add_dims, access.cells.domain(), isl_dim_set, rankOut(live.leaf->counters)))
                  .params());
      if (access.certain) certain.insert(access.variable);
      if (!access.isWrite) continue;
      std::vector<int> buffers = route.accumulators;
      buffers.push_back(route.buffer);
      for (const int buffer : buffers)
        if (place.views.contains(buffer) && plan.buffers[buffer].isScalar() && !device->plan.buffers.contains(buffer))
          addResult(place.views.at(buffer).name);
      if (!variable.axes.empty() || !reachesVariable(route)) continue;
      changed.insert(access.variable);
      addResult(kernel.scalars.contains(access.variable) ? kernel.scalars.at(access.variable) : variable.base);
    }
  for (const auto &[variable, span] : device->spans)
    if (code.uses(span.pointer)) launch.arrays.push_back(span.pointer + "[0:" + span.size + "]");
  for (const int buffer : device->plan.buffers)
    if (place.views.contains(buffer) && code.uses(place.views.at(buffer).name))
      launch.arrays.push_back(place.views.at(buffer).name + "[0:" + place.views.at(buffer).deviceSize + "]");

  Code before = kernel.before, after;
  for (const auto &[size, name] : kernel.sizes)
    if (code.uses(name)) before.declare("const auto " + name + " = " + size + "; (void)" + name + ";");
  for (const auto &[index, name] : kernel.scalars) {
    const Variable &variable = region.variables[index];
    if (!code.uses(name)) continue;
    // Where the original would not have followed a pointer to it, neither does the copy.
    std::string test =
        used[index] && !isIdentifier(variable.base) ? expressions.test(used[index]->coalesce(), place.known) : "";
    if (followsPointer(variable.base) && !certain.contains(index) && !variable.address.empty() &&
        !variable.address.starts_with('&'))
      test = (test.empty() ? "" : "(" + test + ") && ") + "(" + region.target.sizeType + ")(" + variable.address +
             ") != 0";
    if (test.empty())
      before.declare(variable.type + " " + name + " = " + variable.base + ";");
    else
      before.declare(variable.type + " " + name + (region.target.isCxx ? "{};" : " = {0};"))
          .append(Code(name + " = " + variable.base + ";").when(test));
    if (changed.contains(index)) after.append(Code(variable.base + " = " + name + ";").when(test));
  }
  return before.append(launchPragma(options.offload, launch)).append(code).append(after).scoped();
}

Code Printer::onOneThread(const ActiveLeaves &active, const PrintContext &place,
                          const std::function<Code(const PrintContext &)> &inside) {
  Kernel kernel;
  PrintContext within = place;
  within.kernel = &kernel;
  within.beforeLoop = nullptr;
  const Code code = inside(within);
  if (code.empty()) return {};
  device->remarks.emplace_back("a kernel of one thread runs what lies outside the device loops");
  return launch(active, withHostNames(active, code, kernel).under(""), {}, kernel, place);
}

Code Printer::onHost(const ActiveLeaves &active, const PrintContext &place,
                     const std::function<Code(const PrintContext &)> &inside) {
  const bool interrupts =
      std::ranges::any_of(active, [&](const ActiveLeaf &live) { return interruptsOffload(statementOf(live)); });
  Code before, after;
  for (const auto &[variable, span] : device->spans) {
    bool uses = interrupts, changes = false;
    for (const ActiveLeaf &live : active) {
      uses |= touches(statementOf(live), variable);
      changes |= writes(statementOf(live), variable);
    }
    if (region.variables[variable].resident || !uses) continue;
    if (device->plan.arrays.at(variable).written)
      before.append(transferPragma(options.offload, Transfer::ToHost, span.section, span.sectionSize));
    if (changes) after.append(transferPragma(options.offload, Transfer::ToDevice, span.section, span.sectionSize));
    device->remarks.push_back(region.variables[variable].name + " also crosses each time that line " +
                              std::to_string(statementOf(active[0]).code.location.line) + " runs on the host");
  }
  if (interrupts) before = device->pause, after = device->resume;
  PrintContext within = place;
  within.onDevice = false;
  return before.append(inside(within).scoped()).append(after);
}

std::optional<Code> Printer::besideKernels(const ActiveLeaves &active, int depth, const PrintContext &place) {
  if (!place.onDevice || place.kernel) return std::nullopt;
  const auto all = [&](const auto &test) { return std::ranges::all_of(active, test); };
  if (!all([&](const ActiveLeaf &live) { return kernelOf(plan, *live.leaf) < 0; })) return std::nullopt;
  const auto isHosts = [&](const ActiveLeaf &live) {
    return device->plan.hostStatements.contains(live.leaf->statement);
  };
  const auto inside = [&](const PrintContext &there) { return nodes(active, depth, there); };
  if (all(isHosts)) return onHost(active, place, inside);
  // A loop with statements for both sides stays on the host, unless those of the host could go along.
  const auto canMove = [&](const ActiveLeaf &live) {
    return !isHosts(live) || std::ranges::all_of(interval(0, count(live.leaf->routes)), [&](int access) {
      const Statement &statement = statementOf(live);
      const int buffer = live.leaf->routes[access].buffer;
      return region.variables[statement.accesses[access].variable].axes.empty() &&
             (buffer < 0 || plan.buffers[buffer].isScalar());
    });
  };
  const auto isPure = [&](const ActiveLeaf &live) {
    return statementOf(live).effects.empty() && statementOf(live).hostOnly.empty();
  };
  const auto isLocal = [&](const Buffer &buffer) {
    return buffer.scope < 0 || !device->plan.buffers.contains(static_cast<int>(&buffer - plan.buffers.data())) ||
           place.views.contains(static_cast<int>(&buffer - plan.buffers.data()));
  };
  if (all(canMove) && all(isPure) && std::ranges::all_of(plan.buffers, isLocal))
    return onOneThread(active, place, inside);
  return std::nullopt;
}

} // namespace loopweave
