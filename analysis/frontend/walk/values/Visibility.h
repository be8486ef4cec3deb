// What a name means where the region starts.
#pragma once

#include "analysis/frontend/syntax/RegionSyntax.h"
#include "analysis/frontend/walk/text/Syntax.h"

namespace loopweave::walk {

class Visibility {
public:
  /// `hidden` are the names that something inside the region declares again.
  Visibility(const RegionSyntax &syntax, std::set<std::string> hidden);

  /// The local variable or parameter that the name means at the start of the region.
  const clang::VarDecl *visible(const std::string &name) const;
  /// In the region, the name may find something of its function or class before what a namespace declares.
  bool mayCapture(const std::string &name) const;
  /// Something in the region's function, or in one around it, declares the name.
  bool isLocalName(const std::string &name) const { return visibleByName.contains(name); }
  /// Its name is such a one, and means it.
  bool finds(const clang::VarDecl &variable) const {
    const auto found = visibleByName.find(variable.getNameAsString());
    return found != visibleByName.end() && found->second->getCanonicalDecl() == &variable;
  }
  /// It is declared before the region, in the same function or one around it.
  bool isOuter(const clang::BindingDecl &binding) const;
  bool isAccessible(const clang::NamedDecl &member) const;
  bool isHidden(const std::string &name) const { return hidden.contains(name); }

private:
  void findVisible();

  const RegionSyntax &syntax;
  clang::ASTContext &context;
  std::set<std::string> hidden;
  std::map<std::string, const clang::NamedDecl *> visibleByName;
  bool hasUsingDirective = false;
};

} // namespace loopweave::walk
