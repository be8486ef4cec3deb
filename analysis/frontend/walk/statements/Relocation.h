// Makes the text of a called function mean the same where the region is.
#pragma once

#include "analysis/frontend/walk/values/Memory.h"

namespace loopweave::walk {

class Relocation {
public:
  /// `self` stands for the callee's `this`, unless it is empty. `declaredNames` are those that the region declares.
  Relocation(Memory &memory, const clang::FunctionDecl &callee, std::string self,
             const std::set<std::string> &declaredNames)
      : memory(memory), callee(callee), self(std::move(self)), declaredNames(declaredNames) {}

  /// Declares the callee's template parameters, and the types that it finds in its own namespace or class.
  std::vector<Binding> imports();
  /// Qualifies the names in a part of its body that would find something else, or nothing.
  Marks qualify(const clang::Stmt *code);

  std::optional<Diagnostic> problem; ///< Set if that could not be done.

private:
  void fail(const clang::Stmt *at, const std::string &message) { problem = {memory.source.locate(at), message}; }

  bool hasOtherProcessor() const;
  bool isChangedMacro(const std::string &word);
  void expandChangedMacros(const clang::Stmt *code, Marks &marks);
  std::optional<std::string> qualified(const clang::DeclRefExpr &reference);

  std::map<std::string, bool> changedMacros;
  Memory &memory;
  const clang::FunctionDecl &callee;
  std::string self;
  const std::set<std::string> &declaredNames;
};

} // namespace loopweave::walk
