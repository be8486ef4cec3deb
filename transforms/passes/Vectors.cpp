#include "transforms/passes/Vectors.h"

#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"
#include "transforms/ir/Arithmetic.h"
#include "transforms/ir/Visit.h"
#include "transforms/passes/vectors/Computations.h"
#include "transforms/passes/vectors/SmallArrays.h"
#include "transforms/passes/vectors/Widener.h"

#include <bit>

namespace loopweave::passes {
namespace {

using namespace ir;
using namespace vectors;

For withScalars(For loop, NameScope &names) {
  loop.body = withoutSmallArrays(std::move(loop.body), names);
  return loop;
}

/// The vector form of one loop that runs on one thread.
class VectorLoop {
public:
  VectorLoop(const For &loop, const PassInput &input, std::int64_t lanes)
      : region(input.region), loop(loop), head(loop.head), names(input.taken, codeOf(loop)),
        onLanes(withScalars(loop, names)), out(lanes, names, loop.lanes->processor.value_or(Processor()).name),
        widener(onLanes, input.region, out), body(widener.body()) {}

  const BodyTraits &traits() const { return out.traits; }

  Code build() {
    const Expr rest = nameOf(names.claim(head.counter->text + "_rest"), head.counter);
    const Expr iterations = head.to - head.from, whole = inTypeOf(head, head.from + iterations / out.lanes * out.lanes);
    const bool isEven = iterations.literal().value_or(1) % out.lanes == 0;
    // One more vector is cheaper than a call for each lane, and gives each element the same version of the function.
    const bool masksTail = !isEven && !traits().approximations.empty() && loop.lanes->carried.empty();
    const bool overlaps = !isEven && traits().isRepeatable && traits().scalarCalls.empty() && !masksTail;
    Code code = overlaps ? overlapping(rest, whole)
                         : assign(rest, whole) + over({head.counter, head.type, head.from, rest, out.lanes}, body);
    if (masksTail) {
      const Code last =
          widener.body(narrow(head.to - rest)).after({defineConstant(head.counter->text, *head.type, rest)});
      code += (last.scoped() + assign(rest, head.to)).when(less(rest, head.to));
    }
    code = (widener.start() + code + widener.finish()).after(out.invariants);
    Expr runs = binary(iterations, Operator::GreaterEqual, masksTail ? 1 : out.lanes);
    if (iterations.literal() >= out.lanes) runs = {};
    for (const Expr &test : traits().apart) runs = both(runs, test);
    code = whereItHelps(code.after(out.vectorTypes()).when(runs).scoped().quietly(Silence::Everything));
    if (!traits().approximations.empty() || leavesToClang()) code += usesOfCopies(code);

    For tail = loop;
    tail.head.from = rest;
    tail.lanes->isRemainder = !leavesToClang();
    if (!tail.lanes->carried.empty()) tail.lanes.reset(), tail.reductions.clear();
    return (declare(defineVariable(rest->text, *head.type, head.from)) + code + codeOf(tail)).scoped();
  }

private:
  /// A register tile stays in registers only if its loops are written out.
  Code over(const LoopHead &vectors, const Code &code) const {
    return codeOf(For{.head = vectors,
                      .body = code,
                      .unroll = loop.lanes->wholeVector > out.lanes ? loop.lanes->wholeVector / out.lanes : 0});
  }

  /// The last vector starts early, and so works out some elements again.
  Code overlapping(const Expr &rest, const Expr &whole) {
    const Expr next = name(names.claim(head.counter->text + "_next"));
    Expr mayRepeat;
    for (const Expr &test : traits().apartToRepeat) mayRepeat = both(mayRepeat, test);
    const Expr first = inTypeOf(head, least(next, rest - out.lanes));
    return assign(rest, mayRepeat ? choose(mayRepeat, head.to, whole) : head.to) +
           over({next, wideType(), head.from, rest, out.lanes},
                body.after({defineConstant(head.counter->text, *head.type, first)}));
  }

  Code whereItHelps(const Code &code) const {
    if (!traits().approximations.empty())
      return userLines("#if " + join(traits().approximations, " && ")) + code +
             userLines("#else\n#pragma message(" +
                       stringLiteral("this loop stays scalar: approximate needs the libmvec of glibc 2." +
                                     std::to_string(traits().libmvecSince) +
                                     " (2.40 on AArch64), and the -march that the file was rewritten for") +
                       ")\n#endif");
    return leavesToClang() ? userLines("#ifndef __clang__") + code + userLines("#endif") : code;
  }

  /// Where the preprocessor drops the vectors, nothing else may use a pointer that was copied for them.
  Code usesOfCopies(const Code &vectors) const {
    const std::set<std::string> used = freeNames(vectors), usedAnyway = freeNames(codeOf(loop));
    Code uses;
    for (const Binding &copy : region.preamble)
      if (used.contains(copy.name) && !usedAnyway.contains(copy.name)) uses += evaluate(cast("void", name(copy.name)));
    return uses;
  }

  /// It vectorizes such a loop by itself, the part that would run lane by lane included.
  bool leavesToClang() const { return !traits().stopsBoth && traits().hasScalarWork; }

  const Region &region;
  const For &loop;
  const LoopHead &head;
  NameScope names;
  const For onLanes;
  Emitter out;
  Widener widener;
  const Code body;
};

class Vectorizer {
public:
  explicit Vectorizer(const PassInput &input) : input(input) {}

  Code rewrite(For loop) {
    // One lane passes nothing on.
    if (const Expr trips = loop.head.to - loop.head.from; !loop.lanes->carried.empty() && trips.literal() == 1)
      return loop.lanes.reset(), loop.reductions.clear(), codeOf(loop);
    try {
      const std::int64_t lanes = lanesFor(loop);
      if (lanes == 0) return codeOf(loop);
      if (!loop.threads) return widened(loop, lanes);
      if (!mayRunInBlocks(loop)) throw Unsupported();
      // Partial results are combined after each block, so theirs are longer.
      return inBlocks(loop, lanes * (loop.reductions.empty() ? 16 : 128), input.taken,
                      [&](const For &block) { return widened(block, lanes); });
    } catch (const Unsupported &) {
      forEachOperationIn(loop.body, [&](const Operation &each, const Computation &) {
        if (staysScalar(each)) warn(warnOfScalarCode(each, loop.lanes->directive, true));
      });
    }
    return codeOf(loop);
  }

private:
  void warn(const Diagnostic &warning) {
    const auto isSame = [&](const Diagnostic &other) {
      return other.location.offset == warning.location.offset && other.location.file == warning.location.file;
    };
    if (std::ranges::none_of(input.warnings, isSame)) input.warnings.push_back(warning);
  }

  /// As many as fill a register with the widest numbers of the body. 0 if compilers need no help.
  std::int64_t lanesFor(const For &loop) const {
    if (!admitsVectors(input.region) || loop.head.step != 1 || !loop.head.type) throw Unsupported();
    const BodyTraits traits = VectorLoop(loop, input, 4).traits();
    // Both compilers handle interleaved and narrow numbers well on AArch64, which has instructions for them.
    const bool needsX86 = traits.suitsX86 && !traits.hasScalarWork && input.region.target.architecture == "x86_64";
    const bool dropsTest = anyOfKind<UserCode>(
        loop.body, [](const UserCode &each) { return each.computation && each.computation->dropsTest; });
    if (!needsX86 && !dropsTest && !traits.stopsGcc && !traits.stopsBoth) return 0;
    std::int64_t lanes = vectorBytesOf(loop, input.region) * 8 / traits.widestBits;
    if (loop.lanes->count > 0) lanes = std::min(lanes, loop.lanes->count);
    if (const Expr iterations = loop.head.to - loop.head.from; !iterations.isWide())
      lanes = std::min(lanes, iterations->high);
    if (lanes < 2) throw Unsupported();
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(lanes)));
  }

  Code widened(const For &loop, std::int64_t lanes) {
    VectorLoop form(loop, input, lanes);
    const Code code = form.build();
    for (const Operation &call : form.traits().scalarCalls) warn(warnOfScalarCode(call, loop.lanes->directive, false));
    return code;
  }

  const PassInput &input;
};

} // namespace

Code writeVectors(Code code, const PassInput &input) {
  Vectorizer vectorizer(input);
  return mapKind<For>(std::move(code), [&](const For &loop) {
    const auto isTyped = [](const UserCode &each) { return each.computation.has_value(); };
    return loop.lanes && anyOfKind<UserCode>(loop.body, isTyped) ? vectorizer.rewrite(loop) : codeOf(loop);
  });
}

} // namespace loopweave::passes
