// Tells from the syntax alone which loops are worth a model, where no pragma asks for one.
#pragma once

#include <clang/AST/ASTContext.h>

namespace loopweave::sites {

/// The loop that the statement is, under any attributes and OpenMP loop directives. Otherwise null.
const clang::Stmt *loopUnder(const clang::Stmt *statement);

/// How deep the statement's own loops nest.
int depthOf(const clang::Stmt *statement);

/// A counted loop in it goes through arrays, and it does not just repeat calls that have loops of their own.
bool walksArrays(const clang::Stmt *loop);

/// All its loops have constant bounds, and few iterations together.
bool isShort(const clang::ASTContext &context, const clang::Stmt *loop);

/// The nodes of the code, and again those of the user's own functions at each call. The count stops soon after `most`.
int weightOf(const clang::Stmt *code, int most);

/// Something in it may fix the order of its iterations, and its author has not put them on threads.
bool mayKeepOrder(const clang::Stmt *statement);

/// For such a statement: the likeliest cause, or else the statement itself.
const clang::Stmt *findObstacle(const clang::Stmt *statement);

/// They are several nests that hand arrays to each other, with nothing between them that has no model.
bool formsPipeline(llvm::ArrayRef<const clang::Stmt *> statements);

} // namespace loopweave::sites
