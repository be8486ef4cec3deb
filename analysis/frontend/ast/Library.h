// The functions of the C and C++ libraries that are known without following them: one table, by qualified name and
// signature. Any other function is followed if its body is visible, and unknown if not.
#pragma once

#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>

namespace loopweave::ast {

/// What a function does.
enum class Role : std::uint8_t {
  None,
  Identity,     ///< Returns its first argument, or the address of that.
  Hint,         ///< Tells the compiler something.
  Assertion,    ///< Ends a failed assertion.
  Quiet,        ///< Has effects, but changes nothing that a region reads: output, a random number, the time.
  ReturnsTwice, ///< `setjmp`
  Allocate,
  MakeUnique,
  Free,

  Math,            ///< A function of its arguments, with no hidden state.
  MathWithResults, ///< The same, which stores through its other arguments.
  Round,           ///< To a whole number.
  MinNumber,       ///< `fmin`
  MaxNumber,
  MultiplyAdd,
  Absolute, ///< Of an integer.
  Min,
  Max,
  Clamp,
  ComplexValue,  ///< Reads complex and real numbers.
  ComplexUpdate, ///< The same, and changes its object.
  Swap,

  // Of a container, which is the object or the only argument.
  Subscript,
  At,
  Start, ///< A pointer, an iterator or a reference to the first element.
  End,
  Back,
  Size,
  Capacity,
  IsEmpty,
  IsSet,
  First, ///< A span of so many elements.
  Last,
  Subspan,
  FillArray,
  Resize, ///< Takes the number of elements first.
  Change, ///< Changes the size in another way.
  Iterate,

  // Of a run of elements.
  FindExtreme,
  Search,
  Rearrange,
  SetBytes,
  CopyBytes,
  Fill,
  FillCount,
  Copy,
  CopyCount,

  // Constructors.
  MakeComplex,
  MakeEmpty,
  MakeSized,     ///< From a count, and perhaps a value.
  MakeFilled,    ///< From a value and a count.
  MakeFromRun,   ///< From a container, from a start and a count, or from a start and an end.
  MakeFromOwned, ///< A smart pointer, from a plain one.
};

struct LibraryFunction {
  std::string name; ///< Qualified, without inline namespaces or template arguments. `std::vector::vector` constructs.
  std::vector<std::string> parameters; ///< Kinds of types, as `Library.cpp` defines them.
  Role role = Role::None;
};

const std::vector<LibraryFunction> &libraryTable();

/// The row of a function, or null.
const LibraryFunction *libraryFunction(const clang::FunctionDecl *function);
Role roleOf(const clang::FunctionDecl *function);
/// That of the function which a call or a construction runs.
Role roleOf(const clang::Stmt *call);
/// The plain name of the function that is called, if the table of the library has it; `operator[]` for an operator.
std::string libraryName(const clang::Stmt *call);

/// The call is worked out from its arguments alone, with no body to follow: a listed function of `<math.h>`, or an
/// operation that is built into the compiler.
bool isPureMath(const clang::FunctionDecl &function);
/// The table says that it changes nothing.
bool onlyReads(const clang::FunctionDecl &function);

} // namespace loopweave::ast
