// The steps of a simulated run, which call each other. Each may throw `Abandoned`.
#pragma once

#include "analysis/frontend/simulation/Machine.h"

namespace loopweave::simulation {

// Expressions.cpp

/// The value of a scalar, and the address of an lvalue or of an object that the expression makes.
Datum evaluate(Machine &machine, const clang::Expr *expression);
std::optional<bool> decide(Machine &machine, const clang::Expr *condition);
/// For a reference, stores the address.
void assign(Machine &machine, const Datum &address, clang::QualType type, const Datum &value);
/// Binds the variable in the current frame to what `evaluate` has given for its initializer.
void bind(Machine &machine, const clang::VarDecl &variable, const Datum &value);
/// Gives the variable storage of its own, of which nothing is known.
void bindAnew(Machine &machine, const clang::VarDecl &variable);
Datum addressOfField(Machine &machine, const Datum &object, const clang::FieldDecl &field);

// Arithmetic.cpp

std::optional<Polynomial> sizeOf(Machine &machine, clang::QualType type);
Datum convert(Machine &machine, const Datum &value, clang::QualType type);
std::optional<bool> truthOf(Machine &machine, const Datum &value);
Datum operate(Machine &machine, clang::BinaryOperatorKind operation, const Datum &left, clang::QualType leftType,
              const Datum &right, clang::QualType rightType);

// Calls.cpp

/// For a call or a construction.
Datum call(Machine &machine, const clang::Expr *expression);
void destroy(Machine &machine, const clang::VarDecl &variable);
Datum makeClosure(Machine &machine, const clang::LambdaExpr &lambda);

// Statements.cpp

/// Returns the `Exit` that it is sure to take.
unsigned execute(Machine &machine, const clang::Stmt *statement);

struct Sampling {
  std::int64_t assumed = 2;     ///< The iterations that it gets if a size bounds it.
  std::int64_t most = INT_MAX;  ///< And otherwise.
  std::int64_t innerShare = 32; ///< Its allowance, over that of a loop inside.
  bool takesLast = true;        ///< Among threads, where it is cut short.
  bool isSized = false;         ///< A result: its bounds were known.
};

/// Gets the number of each iteration that is sure to run, and nothing for the rest. A last one whose
/// number is not known gets `INT_MAX`.
using IterationBody = llvm::function_ref<unsigned(std::optional<std::int64_t>)>;

unsigned iterate(Machine &machine, const clang::Stmt *loop, Sampling &sampling, IterationBody body);

// Constructs.cpp

void runConstruct(Machine &machine, const clang::OMPExecutableDirective &directive);
/// Runs a worksharing construct on a team whose start is not seen. Each thread has its own of these variables.
void runOrphan(Machine &machine, const clang::OMPExecutableDirective &directive,
               const std::set<const clang::VarDecl *> &own, bool ownsThis);

} // namespace loopweave::simulation
