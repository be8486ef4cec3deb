#include "transforms/passes/Vectors.h"

#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"
#include "transforms/ir/Arithmetic.h"
#include "transforms/ir/Visit.h"
#include "transforms/passes/vectors/Computations.h"
#include "transforms/passes/vectors/Widener.h"

#include <bit>

namespace loopweave::passes {
namespace {

using namespace ir;
using namespace vectors;

/// The output has to be C99 or C++11, and a vector has to round as a scalar does, which x87's do not.
bool admitsVectors(const Region &region) {
  const Target &target = region.target;
  return target.standard >= (target.isCxx ? 2011 : 1999) && !region.isInConstexpr &&
         !(region.usesFloatingPoint && target.architecture == "i386");
}

Expr inTypeOf(const LoopHead &head, const Expr &value) { return head.counter.isWide() ? value : narrow(value); }

/// The vector form of one loop that runs on one thread.
class VectorLoop {
public:
  VectorLoop(const For &loop, const PassInput &input, std::int64_t lanes)
      : loop(loop), head(loop.head), names(input.taken, codeOf(loop)), out(lanes, names),
        widener(loop, input.region, out), start(widener.start()), body(widener.body()) {}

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
    code = start + code + widener.finish();
    Expr runs = binary(iterations, Operator::GreaterEqual, masksTail ? 1 : out.lanes);
    if (iterations.literal() >= out.lanes) runs = {};
    for (const Expr &test : traits().apart) runs = both(runs, test);
    code = whereItHelps(code.after(out.vectorTypes()).when(runs).scoped().quietly(Silence::Everything));

    For tail = loop;
    tail.head.from = rest;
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
    // Clang vectorizes such a loop by itself, the part that would run lane by lane included.
    if (!traits().stopsBoth && traits().hasScalarWork)
      return userLines("#ifndef __clang__") + code + userLines("#endif");
    return code;
  }

  const For &loop;
  const LoopHead &head;
  NameScope names;
  Emitter out;
  Widener widener;
  const Code start, body;
};

class Vectorizer {
public:
  explicit Vectorizer(const PassInput &input) : input(input) {}

  Code rewrite(const For &loop) {
    try {
      if (const Code code = loop.threads ? inBlocks(loop) : widened(loop, lanesFor(loop)); !code.empty()) return code;
    } catch (const Unsupported &) {
      forEachOperationIn(loop.body, [&](const Operation &each, const Computation &) {
        if (staysScalar(each)) warn(warnOfScalarCall(each, loop.lanes->directive, true));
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
    if (!traits.stopsGcc && !traits.stopsBoth) return 0;
    std::int64_t lanes = input.region.target.vectorBytes * 8 / traits.widestBits;
    if (loop.lanes->count > 0) lanes = std::min(lanes, loop.lanes->count);
    if (const Expr iterations = loop.head.to - loop.head.from; !iterations.isWide())
      lanes = std::min(lanes, iterations->high);
    if (lanes < 2) throw Unsupported();
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(lanes)));
  }

  Code widened(const For &loop, std::int64_t lanes) {
    if (lanes == 0) return {};
    VectorLoop form(loop, input, lanes);
    const Code code = form.build();
    for (const Operation &call : form.traits().scalarCalls) warn(warnOfScalarCall(call, loop.lanes->directive, false));
    return code;
  }

  /// The threads share out blocks of vectors. Partial results are combined after each block, so theirs are longer.
  Code inBlocks(const For &loop) {
    const std::int64_t lanes = lanesFor(loop), size = lanes * (loop.reductions.empty() ? 8 : 32);
    if (lanes == 0) return {};
    // The user's own clauses count iterations.
    if (loop.threads->clauses || loop.threads->waits) throw Unsupported();
    const LoopHead &head = loop.head;
    NameScope names(input.taken, codeOf(loop));
    const Expr block = name(names.claim(head.counter->text + "_block"));
    For inner = loop, outer = loop;
    inner.threads.reset();
    inner.head.from = nameOf(names.claim(head.counter->text + "_begin"), head.counter);
    inner.head.to = nameOf(names.claim(head.counter->text + "_end"), head.counter);
    outer.lanes.reset();
    outer.threads->collapse = 1;
    outer.head = {block, wideType(), head.from, head.to, size};
    outer.body =
        widened(inner, lanes)
            .after({defineConstant(inner.head.from->text, *head.type, inTypeOf(head, block)),
                    defineConstant(inner.head.to->text, *head.type, inTypeOf(head, least(block + size, head.to)))});
    return codeOf(outer);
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
