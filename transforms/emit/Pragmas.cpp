// OpenMP for threads and lanes, and the partial results of their reductions.
#include "transforms/emit/Printer.h"

#include "analysis/model/Names.h"

namespace loopweave {

std::string operatorOf(Reduction reduction) {
  static const std::map<Reduction, std::string> operators{
      {Reduction::Add, "+"}, {Reduction::Multiply, "*"},    {Reduction::And, "&"},       {Reduction::Or, "|"},
      {Reduction::Xor, "^"}, {Reduction::LogicalAnd, "&&"}, {Reduction::LogicalOr, "||"}};
  return !isExtreme(reduction) ? operators.at(reduction) : isMinimum(reduction) ? "min" : "max";
}

std::string identityOf(Reduction reduction, const Variable &variable, const std::string &type) {
  const bool isMin = isMinimum(reduction);
  if (reduction == Reduction::Multiply || reduction == Reduction::LogicalAnd) return "1";
  if (reduction == Reduction::And) return "(" + type + ")-1";
  if (!isExtreme(reduction)) return "0";
  if (variable.isFloating) return "(" + type + ")" + (isMin ? "" : "-") + "__builtin_inf()";
  if (variable.unsignedType.empty()) return isMin ? "(" + type + ")-1" : "0";
  const std::string greatest = "(" + type + ")((" + variable.unsignedType + ")-1 >> 1)";
  return isMin ? greatest : "(-" + greatest + " - 1)";
}

/// What a partial result starts as. A NaN stands for no term where each term replaces one.
static std::string startOf(const Buffer &buffer, const Variable &variable, const std::string &type,
                           const PrintContext &place) {
  const std::string identity = identityOf(buffer.reduction, variable, type);
  return replacesNaN(buffer.reduction) && !place.onDevice
             ? "(__FINITE_MATH_ONLY__ ? " + identity + " : (" + type + ")__builtin_nan(\"\"))"
             : identity;
}

/// The value of `target` once `partial` has been added to it.
static std::string combined(Reduction reduction, const std::string &target, const std::string &partial) {
  if (!isExtreme(reduction)) return target + " " + operatorOf(reduction) + " " + partial;
  return (replacesNaN(reduction) ? "__builtin_isnan(" + target + ") || " : "") + partial +
         (isMinimum(reduction) ? " < " : " > ") + target + " ? " + partial + " : " + target;
}

/// The name of a reduction that we declare, or nothing if OpenMP's own will do. Clang starts a floating-point minimum
/// or maximum at a finite value, which is wrong when every term is infinite, and needs libatomic for wide types.
static std::string ownReduction(const Buffer &buffer, const Variable &variable, const View &view,
                                const PrintContext &place, const Options &options) {
  const bool isNeeded = (variable.isFloating && isExtreme(buffer.reduction)) || variable.bytes > 8;
  return isNeeded && (!place.onDevice || options.offload == Options::Offload::OpenMP) ? "join_" + view.name : "";
}

/// Its name is ours alone, so the user's code cannot be holding it.
static Code oneAtATime(const Code &code) { return Code().addOpenMP("critical(loopweave_merge)").append(code); }

static std::string withClauses(std::string directive, const std::vector<std::string> &clauses) {
  for (const std::string &clause : clauses)
    if (!clause.empty()) directive += " " + clause;
  return directive;
}

Code asOneVector(std::int64_t lanes, const std::string &others) {
  return "LOOPWEAVE_LANES(" + std::to_string(lanes) + ", " + others + ")";
}

/// The lanes of a loop that a few registers can hold whole, or else 0.
static std::int64_t registerRow(const Head &head) {
  if (!head.range || head.range->from.literal != 0 || !head.range->to.literal) return 0;
  const std::int64_t lanes = head.range->to.literal.value_or(0);
  return lanes > 1 && lanes <= ShortLoop && (lanes & (lanes - 1)) == 0 ? lanes : 0;
}

static bool copiesRegisters(const Region &region, const Plan &plan, const Leaf &leaf) {
  return leaf.statement >= count(region.statements) &&
         std::ranges::any_of(leaf.loops, [&](int each) { return plan.loops[each].unrolled.has_value(); });
}

/// Leaves `target` alone if there is nothing to add, since the original may never have touched it.
Code Printer::mergeAccumulator(int buffer, const std::string &partial, const std::string &target) const {
  const Buffer &self = plan.buffers[buffer];
  const Variable &variable = region.variables[self.variable];
  const std::string type = typeOf(self);
  const std::string value =
      combined(self.reduction, type == variable.type ? target : "(" + type + ")" + target, partial);
  // A partial infinity may still have to replace a NaN.
  const std::string hasTerms = replacesNaN(self.reduction) && !device
                                   ? "!__builtin_isnan(" + partial + ") && (!__FINITE_MATH_ONLY__ || " + partial +
                                         " != " + identityOf(self.reduction, variable, type) + ")"
                                   : partial + " != " + identityOf(self.reduction, variable, type);
  return "if (" + hasTerms + ") " + target + " = " +
         (type == variable.type ? value : "(" + variable.type + ")(" + value + ")") + ";";
}

Code Printer::withAccumulators(const ActiveLeaves &active, int depth, const PrintContext &place, const Body &inside) {
  const int index = active.front().leaf->loops[depth];
  Names names(*this);
  PrintContext within = place;
  Code start, finish;
  for (const ActiveLeaf &live : active)
    for (int access = 0; access < count(live.leaf->routes); access++) {
      const std::vector<int> &chain = live.leaf->routes[access].accumulators;
      const auto own = std::ranges::find(chain, index, [&](int buffer) { return plan.buffers[buffer].scope; });
      if (own == chain.end() || within.views.contains(*own) || !plan.buffers[*own].isScalar()) continue;
      if (place.onDevice && reducesIntoArray(plan, live.leaf->routes[access])) continue;
      const Buffer &buffer = plan.buffers[*own];
      const Variable &variable = region.variables[buffer.variable];
      // The one cell is the same for every leaf that runs, so any of them can name it.
      Code merge;
      std::string target;
      const std::string name = names.claim(variable.name + "_part");
      isl::set unnamed = place.known;
      for (const ActiveLeaf &other : active)
        for (int each = 0; each < count(other.leaf->routes); each++) {
          const isl::set runs = other.points.params();
          if (!contains(other.leaf->routes[each].accumulators, *own) || unnamed.is_disjoint(runs)) continue;
          const std::string element = own == chain.begin() ? storedElement(other, each, place, nullptr)
                                                           : bufferElement(other, each, *(own - 1), place, nullptr);
          if (element != target)
            merge = target.empty()
                        ? mergeAccumulator(*own, name, element)
                        : mergeAccumulator(*own, name, element).when(expressions.test(runs, place.known), merge);
          target = element;
          unnamed = unnamed.subtract(runs);
        }
      const bool teamOutside =
          plan.loops[index].inherited && plan.loops[index].inherited->orphaned && plan.loops[index].parallel;
      const bool isUsers = !variable.combiner.empty() && own == chain.begin();
      const bool plainScalar =
          isUsers || (identifiersIn(target).contains(target) && (variable.isLocal || own != chain.begin()) &&
                      (typeOf(buffer) == variable.type || own != chain.begin()));
      const View &view = within.views[*own] = {plainScalar && !teamOutside ? target : name, {}, {}, true};
      if (const std::string joining = ownReduction(buffer, variable, view, place, options);
          !joining.empty() && !isUsers) {
        start.addOpenMP(
            "declare reduction(" + joining + " : " + typeOf(buffer) +
            " : omp_out = " + combined(buffer.reduction, "omp_out", "omp_in") + ") initializer(omp_priv = " +
            (isExtreme(buffer.reduction) ? "omp_orig" : identityOf(buffer.reduction, variable, typeOf(buffer))) + ")");
        start.mayDeclare(true);
      }
      if (plainScalar && !teamOutside) continue;
      start.declare(typeOf(buffer) + " " + name + " = " + startOf(buffer, variable, typeOf(buffer), place) + ";");
      // A compiler's own starting value could make an empty loop seem to have a result.
      if (place.onDevice) merge = merge.when(expressions.test(place.known.subtract(unnamed), place.known));
      if (place.onDevice && !place.kernel && own == chain.begin() && inDeviceMemory(live, access))
        merge = onOneThread({}, place, [&](const PrintContext &) { return merge; });
      finish.append(teamOutside ? oneAtATime(merge.under("")).addOpenMP("barrier") : merge);
    }
  return start.append(inside(active, within)).append(finish);
}

std::string Printer::reductionClauses(int loop, const PrintContext &place) const {
  std::vector<std::string> clauses;
  for (const auto &[index, view] : place.views) {
    const Buffer &buffer = plan.buffers[index];
    if (buffer.kind != Buffer::Kind::Accumulator || buffer.scope != loop || !buffer.isScalar()) continue;
    const Variable &variable = region.variables[buffer.variable];
    const bool isOutermost = std::ranges::none_of(place.views, [&](const auto &other) {
      const Buffer &outer = plan.buffers[other.first];
      return outer.kind == buffer.kind && outer.variable == buffer.variable &&
             plan.depthOf(outer.scope) < plan.depthOf(loop);
    });
    std::string operation = isOutermost ? variable.combiner : "";
    if (operation.empty()) operation = ownReduction(buffer, variable, view, place, options);
    clauses.push_back("reduction(" + (operation.empty() ? operatorOf(buffer.reduction) : operation) + " : " +
                      view.name + ")");
  }
  return join(clauses, " ");
}

/// Returns the loop that clears a thread's array of partial results, and adds the one that hands them in to `merge`.
Code Printer::threadAccumulator(int buffer, const ActiveLeaves &active, const PrintContext &place, Code &merge) {
  const Buffer &self = plan.buffers[buffer];
  const Variable &variable = region.variables[self.variable];
  const View &view = place.views.at(buffer);
  const Leaf &leaf = *active.front().leaf;
  const int outer = plan.counterCount(leaf, plan.scopeDepth(self));
  Names names(*this);
  std::vector<Expr> indices, cell;
  std::vector<std::string> heads;
  for (int axis = 0; axis < count(self.axes); axis++) {
    const std::string name = names.claim("cell");
    indices.push_back(view.sizes[axis].literal == 1 ? Expressions::number(0) : Expr{name});
    if (!indices.back().literal)
      heads.push_back("for (" + expressions.wideType + " " + name + " = 0; " + name + " < " +
                      view.sizes[axis].at(Expr::Shift) + "; " + name + "++)");
    const isl::map origin = slice(rank(active.front().points), rankIn(leaf.counters), outer)
                                .apply_range(call(isl_map_from_pw_aff, self.axes[axis].origin));
    cell.push_back(expressions.add(expressions.value(valuesAt(active.front(), origin, place)[0].value(), place.known),
                                   indices.back()));
  }
  PrintContext bare = place;
  bare.beforeLoop = nullptr;
  const std::string partial = subscripted(view, indices, bare);
  Code clear(partial + " = " + startOf(self, variable, typeOf(self), place) + ";");
  Code hand = mergeAccumulator(buffer, partial, realElement(self.variable, cell));
  for (auto head = heads.rbegin(); head != heads.rend(); ++head) clear = clear.under(*head), hand = hand.under(*head);
  const std::string used = expressions.test(whenUsed(buffer), wholeRegion);
  merge.append(oneAtATime(hand).when(used));
  return clear.when(used);
}

Code Printer::watchingStack(const PrintContext &place, bool &found, const std::function<Code()> &inside) {
  std::set<int> before = std::exchange(indexedOnStack, {});
  const Code code = inside();
  found = std::ranges::any_of(indexedOnStack, [&](int buffer) { return !place.views.contains(buffer); });
  indexedOnStack.merge(before);
  return code;
}

Code Printer::marked(const ActiveLeaves &active, int depth, const Head &head, const PrintContext &place,
                     const Body &inside) {
  if (active.empty()) return {};
  const int index = active.front().leaf->loops[depth];
  const Loop &self = plan.loops[index];
  if (self.onDevice())
    return deviceLoop(active, depth, place,
                      [&](const PrintContext &within) { return Spread{head, inside(active, within)}; });
  const InheritedOpenMP clauses = self.inherited.value_or(InheritedOpenMP{});
  const bool threads = self.parallel && !place.justThreaded,
             lanes = self.vector && !place.inLanes && !place.threadsOnly;
  PrintContext within = place;
  within.justThreaded = self.parallel.has_value();
  within.threadsOnly = false;
  within.inThreads |= threads;
  within.inLanes |= lanes;
  const bool ownLength = self.lanes > 0 || !self.vector || !self.vector->name.starts_with("omp");
  bool needsStack = false;
  const auto simd = [&]() -> std::string {
    if (!lanes) return "";
    // Clang takes no lane's independence on trust in a loop that has a `safelen`.
    if (needsStack && (ownLength || !identifiersIn(clauses.simdClauses).contains("safelen")))
      return "simd safelen(" + std::to_string(self.lanes > 0 ? self.lanes : DefaultLanes) + ")";
    return withClauses("simd", {self.lanes > 0 ? "simdlen(" + std::to_string(self.lanes) + ")" : "",
                                ownLength ? "" : clauses.simdClauses});
  };
  const auto loopAt = [&](const PrintContext &here) {
    return watchingStack(here, needsStack, [&] { return inside(active, here); }).under(head.text);
  };
  const std::string reductions = reductionClauses(index, place);
  if (!threads) {
    const bool plain = lanes && ownLength && reductions.empty();
    const Code lines = watchingStack(within, needsStack, [&] {
      return plain ? inLines(active, head, within, simd(), inside).value_or(Code()) : Code();
    });
    if (!lines.empty() && !needsStack) return lines.scoped();
    const Code loop = loopAt(within);
    Code pragma = lanes ? Code().addOpenMP(withClauses(simd(), {reductions})) : Code();
    if (const std::int64_t row = registerRow(head);
        plain && !needsStack && row > 0 && (self.lanes == 0 || self.lanes >= row))
      // GCC moves a register tile through the stack unless the loops that fill and empty it are written out.
      pragma =
          asOneVector(row, copiesRegisters(region, plan, *active.front().leaf) ? "GCC unroll " + std::to_string(row)
                                                                               : "omp " + simd());
    // The loads of the next terms of a register tile then start while this one is added up.
    if (constexpr int Terms = 8; !place.teamParts.empty() && !lanes && self.tileSize >= Terms && !self.unrolled &&
                                 isInnermost(active, depth) && !loop.uses("if"))
      pragma.add("#pragma GCC unroll " + std::to_string(Terms));
    return pragma.append(loop);
  }
  const bool streams = std::ranges::any_of(active, [](const ActiveLeaf &live) { return hasStreams(*live.leaf); });
  // The threads of the user's own loop have the mode that they had.
  const auto ranOnThreads = [&](const ActiveLeaf &live) {
    return live.leaf->statement >= count(region.statements) ||
           std::ranges::any_of(statementOf(live).loops, [&](int loop) {
             return region.loops[loop].openmp && region.loops[loop].openmp->parallel;
           });
  };
  const bool setsMode =
      region.usesFloatingPoint && !clauses.orphaned && !(clauses.parallel && std::ranges::all_of(active, ranOnThreads));

  std::vector<int> buffers = heapBuffersOf(index, place), partials;
  for (int buffer = 0; buffer < count(plan.buffers); buffer++)
    if (plan.buffers[buffer].kind == Buffer::Kind::Accumulator && plan.buffers[buffer].scope == index &&
        !plan.buffers[buffer].isScalar())
      partials.push_back(buffer), buffers.push_back(buffer);
  const bool together = buffers.empty() && !streams && !setsMode && !clauses.orphaned;
  Names names(*this);
  const std::string callers = setsMode ? names.claim("caller_mode") : "",
                    own = setsMode ? names.claim("thread_mode") : "";
  Code team = withBuffers(buffers, within, [&](const PrintContext &here) {
    Code code, merge;
    for (const int buffer : partials) code.append(threadAccumulator(buffer, active, here, merge));
    const Code loop = loopAt(here);
    const int collapsed = lanes ? 1 : collapsible(active, depth, loop, place.threadsOnly);
    code.addOpenMP(withClauses(together ? "parallel for" : "for",
                               {simd(), collapsed > 1 ? "collapse(" + std::to_string(collapsed) + ")" : "",
                                together ? clauses.parallelClauses : "", clauses.forClauses,
                                clauses.orphaned ? "" : reductions, together || clauses.orphaned ? "" : "nowait"}));
    return code.append(loop).append(merge);
  });
  if (streams) team.append(storeFence());
  if (clauses.orphaned && (streams || !partials.empty())) team.addOpenMP("barrier");
  // The threads may read what this one has streamed alone.
  const bool fenced = std::ranges::any_of(plan.leaves, [&](const Leaf &leaf) {
    return hasStreams(leaf) &&
           std::ranges::none_of(leaf.loops, [&](int each) { return plan.loops[each].parallel.has_value(); });
  });
  Code start = fenced ? storeFence() : Code();
  if (together || clauses.orphaned) return start.append(team);
  if (setsMode) {
    start.declare("const unsigned " + callers + " = loopweave_mode();");
    team = Code()
               .declare("const unsigned " + own + " = loopweave_set_mode(" + callers + ");")
               .append(team)
               .add("(void)loopweave_set_mode(" + own + ");");
  }
  return start.addOpenMP(withClauses("parallel", {clauses.parallelClauses})).append(team.under(""));
}

/// How many of the loops that open `code` can share its threads: parallel ones whose bounds do not depend on each
/// other.
int Printer::collapsible(const ActiveLeaves &active, int depth, const Code &code, bool byRows) const {
  const std::vector<int> &path = active.front().leaf->loops;
  int wanted = byRows ? plan.loops[path[depth]].width : 1;
  for (int level = depth + 1; level < commonDepth(path, active.back().leaf->loops) && plan.loops[path[level]].parallel;
       level++) {
    const int first = positionOf(active, level);
    if (plan.loops[path[level]].width > 1 ||
        std::ranges::any_of(plan.buffers,
                            [&](const Buffer &buffer) {
                              return buffer.kind == Buffer::Kind::Accumulator && buffer.scope == path[level];
                            }) ||
        unflatten(keepDims(shadows({active.front()}, 0, first + 1)[0], 0, first + 1), first).is_single_valued())
      break;
    wanted++;
  }
  std::set<std::string> counters;
  int loops = 0;
  for (; loops < std::min(wanted, code.perfectLoops()); loops++) {
    const std::string &head = code.line(loops);
    if (std::ranges::any_of(identifiersIn(head), [&](const std::string &name) { return counters.contains(name); }))
      break;
    const std::string declaration = head.substr(0, head.find(" = "));
    counters.insert(declaration.substr(declaration.rfind(' ') + 1));
  }
  return loops;
}

} // namespace loopweave
