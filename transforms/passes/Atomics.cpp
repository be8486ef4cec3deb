#include "transforms/passes/Atomics.h"

#include "transforms/ir/NameScope.h"
#include "transforms/ir/Visit.h"

namespace loopweave::passes {

using namespace ir;

static Expr commitOf(const AtomicAccess &access, const Expr &target, const Expr &value) {
  if (!access.isRealExtreme) return Expr({Expr::Kind::AtomicUpdate, {target, value}, access.op});
  return invoke(access.op == Operator::Less ? "loopweave_keep_least" : "loopweave_keep_most",
                {target, value, access.replacesNaN ? 1 : 0});
}

static Code withCommits(Instance instance, const PassInput &input) {
  NameScope names(input.taken, instance.body);
  std::vector<Definition> definitions;
  Code commits;
  for (const AtomicAccess &access : std::exchange(instance.atomics, {})) {
    const std::string &stem = input.region.variables[access.variable].name, pointer = access.type + " *";
    const Expr target = access.isWrite ? name(names.claim(stem + "_at")) : Expr();
    const Expr value = name(names.claim(stem + (access.isWrite ? "_part" : "_none")));
    const Expr commit = access.isWrite ? commitOf(access, target, value) : Expr();
    definitions.push_back(defineVariable(value->text, namedType(access.type), access.identity));
    instance.body = replaceSite(std::move(instance.body), access.site, [&](const Expr &element) {
      if (!access.isWrite) return value;
      return parenthesized(pointee(Expr({Expr::Kind::Block,
                                         {commit, assignment(target, cast(pointer, addressOf(element))),
                                          assignment(value, access.identity), addressOf(value)}})));
    });
    if (!access.isWrite) continue;
    definitions.push_back(defineVariable(target->text, namedType(pointer), cast(pointer, 0)));
    commits += evaluate(commit);
    instance.needsStack = true;
  }
  instance.body = (instance.body.scoped() + commits).after(definitions);
  return codeOf(std::move(instance));
}

Code makeAtomic(Code code, const PassInput &input) {
  return mapKind<Instance>(std::move(code), [&](Instance instance) {
    return instance.atomics.empty() ? codeOf(std::move(instance)) : withCommits(std::move(instance), input);
  });
}

} // namespace loopweave::passes
