// What the text of a loop's header says of its iterations, without a model.
#pragma once

#include <clang/AST/ASTContext.h>

namespace loopweave::ast {

/// Each is set if it is a constant.
struct Progression {
  std::optional<std::int64_t> first, step, trips;
};

Progression progressionOf(const clang::ASTContext &context, const clang::Stmt *loop);

} // namespace loopweave::ast
