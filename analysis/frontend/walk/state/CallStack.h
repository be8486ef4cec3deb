// The calls that lead from the region to the code that is being evaluated.
#pragma once

#include "analysis/frontend/walk/state/ProgramPoint.h"
#include "analysis/frontend/walk/values/FixpointState.h"
#include "analysis/frontend/walk/values/Memory.h"

#include <llvm/Support/SaveAndRestore.h>

namespace loopweave::walk {

struct Frame {
  int id = 0; ///< The same in every pass.
  const clang::FunctionDecl *function = nullptr;
  const clang::Expr *call = nullptr;
  Value self = {};
  bool isLibrary = false; ///< It, or a caller, is in a system header.
  std::vector<std::pair<FlowState, Value>> returns = {};
  std::optional<int> initialized = {}; ///< The aggregate whose default member initializer is running.
};

class CallStack {
public:
  CallStack(Memory &memory, FixpointState &fixpoint);

  /// The body that the call runs, if that is sure and it can be followed.
  const clang::FunctionDecl *definitionFor(const clang::CallExpr *call, const clang::FunctionDecl *callee);
  void enter(const clang::FunctionDecl *function, const clang::Expr *call, Value self);
  /// Enters the region's own function again.
  void enterRegion() { frames.push_back({.function = memory.syntax.function}); }
  void leave() { frames.pop_back(); }

  Frame &top() { return frames.back(); }
  const std::deque<Frame> &all() const { return frames; }
  bool inCall() const { return frames.size() > 1; }
  Node nodeOf(const void *node) const { return {node, frames.back().id}; }

  /// The top frame holds the text of the statements from here on.
  void startText() { textFrames = frames.size(); }
  bool inText() const { return frames.size() == textFrames; }
  int textFrame() const { return frames[textFrames - 1].id; }
  const clang::FunctionDecl *calledFromText() const { return frames[textFrames].function; }
  /// The node, or the call in the statement's text that leads to it.
  const clang::Stmt *anchor(const clang::Stmt *node) const { return inText() ? node : frames[textFrames].call; }

  /// While it lasts, the top frame is not in the statement's text.
  struct Detour {
    llvm::SaveAndRestore<const clang::Expr *> call;
    llvm::SaveAndRestore<std::size_t> textFrames;
  };
  /// For code that has no text but this name.
  Detour hideBehind(const clang::Expr *name) {
    return {{top().call, inText() ? name : top().call}, {textFrames, std::min(textFrames, frames.size() - 1)}};
  }
  /// For an expression that is no part of the statement.
  Detour leaveText(const clang::Expr *expression) {
    return {{top().call, top().call ? top().call : expression}, {textFrames, frames.size() - 1}};
  }

private:
  Memory &memory;
  FixpointState &fixpoint;
  clang::ASTContext &context;
  std::deque<Frame> frames;   ///< References to one last through the calls that it makes.
  std::size_t textFrames = 1; ///< The frames up to the one that holds the statement's text.
};

} // namespace loopweave::walk
