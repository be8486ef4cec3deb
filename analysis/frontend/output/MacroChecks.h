// The build checks that stand for macros and for the branches of `#if`.
#pragma once

#include "analysis/frontend/syntax/SourceText.h"

#include <clang/Lex/Preprocessor.h>

#include <map>
#include <set>

namespace loopweave::output {

/// From an `#if` to its `#endif`.
struct ConditionalBlock {
  sites::SourceSpan span;
  std::vector<llvm::StringRef> tested = {}; ///< The words of its conditions.
  std::set<llvm::StringRef> compared = {};  ///< Those whose values count.
  /// The conditions that name one macro and no other, which is not among `compared` on their account.
  std::multimap<llvm::StringRef, sites::PreprocessorLine> questions = {};
  bool holdsCode = false; ///< Not only definitions of macros.
};

/// Collects what the preprocessor decides about some stretches of text.
class MacroChecks {
public:
  MacroChecks(clang::Sema &sema, sites::SourceSpan region, std::set<std::string> &checks);

  std::set<std::string> compilerTests;

  /// The macros that the text uses, and the conditionals in it and around it.
  void addText(clang::SourceRange range);
  void addConditionals(sites::SourceSpan text, const std::vector<sites::SourceSpan> &skipped = {});
  /// The conditionals before the region that may declare an overload of a function.
  void addOverloads(const clang::FunctionDecl &function);

private:
  const std::vector<ConditionalBlock> &conditionalsAround(clang::SourceLocation place);
  std::vector<ConditionalBlock> conditionalsMeeting(sites::SourceSpan text);
  void addTested(const ConditionalBlock &block);
  void addCompilerTests(const ConditionalBlock &block);
  /// What follows the `#if`, with `value` for its one macro unless that is empty.
  std::string conditionOf(const sites::PreprocessorLine &line, const std::string &value) const;
  std::string textOf(const clang::MacroInfo &macro) const;
  const clang::MacroInfo *macroAt(llvm::StringRef name, clang::SourceLocation place) const;
  bool isUsers(const clang::MacroInfo &macro) const;
  void addUse(llvm::StringRef name, clang::SourceLocation place);
  /// It gives each compiler a hint in its own spelling, and computes the same in all.
  bool isAnnotation(const clang::MacroInfo &macro, const ConditionalBlock &block) const;
  /// For the user's own macros.
  void addState(llvm::StringRef name);
  bool isNumber(const clang::MacroInfo *macro, int depth = 0) const;
  bool isType(const clang::MacroInfo &macro) const;
  /// Whether a use of it can be an argument of another macro, and gives the same as its own text would.
  bool isQuotable(const clang::MacroInfo &macro, int depth = 0) const;
  /// With `byText`, one that is neither a number nor a type has to be spelled the same.
  void addValue(llvm::StringRef name, const clang::MacroInfo &macro, bool byText);

  static constexpr int Deepest = 16; ///< Macros inside each other.

  const clang::ASTContext &context;
  const clang::SourceManager &sources;
  clang::Preprocessor &preprocessor;
  const sites::SourceSpan region;
  std::set<std::string> &checks;
  std::set<const clang::MacroInfo *> visited;
  std::map<clang::FileID, std::vector<ConditionalBlock>> conditionals;
};

} // namespace loopweave::output
