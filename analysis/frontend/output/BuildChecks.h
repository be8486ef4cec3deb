// The output bakes in what the rewriter saw: values, types, layouts, the branches of `#if` in helpers. These lines make
// it fail to compile in a build that sees something else.
//
//   #ifndef N                      LOOPWEAVE_EXPECT((N) == (10));
//   #define N 10             =>    #ifdef WIDE
//   #endif                         #error ...
//   #ifdef WIDE                    #endif
//   typedef double real; ...
#pragma once

#include "analysis/frontend/syntax/RegionSyntax.h"

#include <clang/AST/Type.h>

namespace loopweave::output {

struct BuildChecks {
  std::set<std::string> assertions;
  /// The output has to suit each compiler and processor, so where their own macros differ the guard fails instead.
  std::set<std::string> compilerTests;
  std::set<std::string> conditions; ///< For the guard: constants that no assertion can read.
};

/// `followed` are the functions whose bodies the model has read, and `elements` the types whose sizes it has used.
BuildChecks buildChecksFor(clang::Sema &sema, const RegionSyntax &syntax,
                           const std::set<const clang::FunctionDecl *> &followed,
                           const std::vector<clang::QualType> &elements);

} // namespace loopweave::output
