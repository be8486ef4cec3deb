// Guesses from the syntax how often code runs, to tell a program's time steps from its set-up.
#pragma once

#include "analysis/frontend/syntax/Tree.h"

#include <map>

namespace loopweave::sites {

/// A lambda goes by the function that it stands in.
std::string nameOf(const clang::FunctionDecl *function);

/// How often the statement does all its work, in one call of the function.
double timesPerCall(const Tree &tree, const clang::Stmt *statement);

/// The same for each function that is called, by caller and callee. A call through a pointer goes to the name of its
/// type, which in turn calls each function whose address is taken; a virtual function calls those that override it.
std::map<std::pair<std::string, std::string>, double> callsIn(const Tree &tree);

} // namespace loopweave::sites
