#include "transforms/passes/Dispatch.h"

#include "transforms/ir/NameScope.h"
#include "transforms/ir/Visit.h"
#include "transforms/passes/vectors/Layout.h"

namespace loopweave::passes {
namespace {

using namespace ir;

constexpr std::int64_t BlockSize = 1024;

bool hasLanes(const Code &code) {
  return anyOfKind<For>(code, [](const For &loop) { return loop.lanes.has_value(); });
}

bool involvesThreads(const Code &code) {
  return anyStatement(code, [](const Stmt &statement) {
    const auto *loop = statement.as<For>();
    return statement.as<Team>() || statement.as<Synchronize>() || statement.as<DeviceCode>() || (loop && loop->threads);
  });
}

class Versioner {
public:
  Versioner(std::vector<Processor> processors, const PassInput &input)
      : processors(std::move(processors)), input(input) {}

  /// The next `shared` loops may come to share the threads of one around them.
  Code insideThreads(Code code, int shared) const {
    return mapTopLevel(std::move(code), [&](Stmt statement) -> Code {
      const auto *loop = statement.as<For>();
      if (statement.as<DeviceCode>() || !hasLanes(statement)) return statement;
      if (loop && loop->threads && loop->lanes && vectors::mayRunInBlocks(*loop))
        return vectors::inBlocks(*loop, BlockSize, input.taken,
                                 [&](const For &block) { return versionsOf(codeOf(block)); });
      if (loop && !involvesThreads(statement) && (shared == 0 || loop->lanes)) return versionsOf(statement);
      const int inside = !loop ? shared : loop->threads ? loop->threads->collapse - 1 : std::max(shared - 1, 0);
      for (Code *body : bodiesOf(statement)) *body = insideThreads(std::move(*body), inside);
      return statement;
    });
  }

  Code versionsOf(const Code &nest) const {
    NameScope names(input.taken, nest);
    const Expr done = name(names.claim("dispatched"));
    Code code = declare(defineVariable(done->text, intType(), 0));
    for (const Processor &processor : processors) {
      const Code own = mapKind<For>(nest, [&](For loop) {
        if (loop.lanes) loop.lanes->processor = processor;
        return codeOf(std::move(loop));
      });
      code += codeOf(Version{processor, done, input.region.usesFloatingPoint, own});
    }
    return (code + nest.when(negated(done))).scoped();
  }

private:
  const std::vector<Processor> processors;
  const PassInput &input;
};

} // namespace

Code addProcessorVersions(Code code, const PassInput &input) {
  const Target &target = input.region.target;
  std::vector<Processor> processors;
  if (input.options.dispatch >= Options::Dispatch::Avx512 && target.vectorBytes < 64)
    processors.push_back({"avx512", 64});
  if (input.options.dispatch >= Options::Dispatch::Avx2 && target.vectorBytes < 32) processors.push_back({"avx2", 32});
  if (processors.empty() || target.architecture != "x86_64" || !vectors::admitsVectors(input.region)) return code;
  const Versioner versioner(processors, input);
  if (target.isCxx) return versioner.insideThreads(std::move(code), 0);
  std::optional<Directive> vectorize;
  forEachOfKind<For>(code, [&](const For &loop) {
    if (loop.lanes) vectorize = loop.lanes->directive;
  });
  if (!vectorize || anyOfKind<DeviceCode>(code, [](const DeviceCode &) { return true; })) return code;
  if (!input.region.isInOpenMP) return versioner.versionsOf(code);
  input.warnings.push_back({vectorize->location, "in C, --dispatch makes no versions inside an OpenMP construct"});
  return code;
}

} // namespace loopweave::passes
