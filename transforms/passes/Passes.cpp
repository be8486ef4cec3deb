#include "transforms/passes/Passes.h"

#include "transforms/passes/Atomics.h"
#include "transforms/passes/Captures.h"
#include "transforms/passes/Collapse.h"
#include "transforms/passes/Dispatch.h"
#include "transforms/passes/Hoist.h"
#include "transforms/passes/Lanes.h"
#include "transforms/passes/Prefetch.h"
#include "transforms/passes/Preload.h"
#include "transforms/passes/Quiet.h"
#include "transforms/passes/Simplify.h"
#include "transforms/passes/Streams.h"
#include "transforms/passes/Teams.h"
#include "transforms/passes/Transposes.h"
#include "transforms/passes/Vectors.h"

namespace loopweave::passes {
namespace {

struct Pass {
  const char *name;
  ir::Code (*run)(ir::Code, const PassInput &);
};

/// Those that ask what a statement accesses come before `simplify`, and those that look at the nesting after it.
constexpr Pass InOrder[] = {
    {"prefetch", addPrefetches},
    {"dispatch", addProcessorVersions},
    {"transposes", transposeTiles},
    {"hoist", hoistInvariants},
    {"atomics", makeAtomic},
    {"lanes", shapeLanes},
    {"streams", streamStores},
    {"preload", preload},
    {"quiet", silenceFalseAlarms},
    {"vectors", writeVectors},
    {"captures", captureByValue},
    {"teams", startTeams},
    {"simplify", [](ir::Code code, const PassInput &) { return simplify(std::move(code)); }},
    {"collapse", collapseLoops},
};

} // namespace

ir::Code runPasses(ir::Code code, const PassInput &input,
                   const std::function<void(const std::string &, const ir::Code &)> &observe) {
  for (const Pass &pass : InOrder) {
    code = pass.run(std::move(code), input);
    if (observe) observe(pass.name, code);
  }
  return code;
}

} // namespace loopweave::passes
