// The objects that a region reaches.
#pragma once

#include "analysis/frontend/walk/text/Source.h"
#include "analysis/frontend/walk/values/Constancy.h"
#include "analysis/frontend/walk/values/FreshNames.h"
#include "analysis/frontend/walk/values/Value.h"
#include "analysis/frontend/walk/values/Visibility.h"

namespace loopweave::walk {

/// An lvalue in C, which may only be evaluated where `guard` holds.
struct LvalueText {
  std::string text;
  std::string guard = {};
  std::set<int> holders = {}; ///< The memory that it reads on the way.

  /// `use` is an expression that builds on `text`. The result is safe anywhere, and 0 where the guard fails.
  std::string guarded(const std::string &use) const {
    return guard.empty() ? use : "(" + guard + " ? " + use + " : 0)";
  }
  void require(const std::string &condition);
};

struct Object {
  enum class Kind : std::uint8_t {
    Outer,   ///< A variable declared outside the region, what such a reference is bound to, or `*this`.
    Target,  ///< What a handle points to. Places in it start with a subscript.
    Rows,    ///< What the handles in a table point to. Places in it start with `tables` subscripts that pick one.
    Local,   ///< Declared in the region, and shared by its statements.
    Private, ///< Lives inside one statement, or is made again for each. It does not appear in the model.
  } kind = Kind::Private;
  /// The variable itself. For a target, the variable that is its handle, if one is.
  const clang::VarDecl *declaration = nullptr;
  clang::QualType type; ///< For a target or rows, of an element.
  LvalueText spelling = {};
  std::vector<std::string> names = {}; ///< As the user would write it; the last is an identifier.
  Location location = {};
  int depth = 0;              ///< Of a local, or of a target that `isMadeInside`.
  int tables = 0;             ///< Of rows.
  std::string rowMember = {}; ///< As in `Variable`.

  std::optional<Lvalue> handle = {}; ///< Of a target, or the start of the table of rows.
  clang::QualType handleType = {};
  std::string address = {};                       ///< Of a target or table, guarded.
  std::optional<Polynomial> size = {};            ///< Of a target, in elements.
  bool isWindow = false;                          ///< A view whose `data()` may lead past its size.
  bool isConstant = false;                        ///< Nothing can change it while the region runs.
  Variable lifetime = {};                         ///< The fields that `describeLifetime` fills.
  std::vector<const clang::VarDecl *> views = {}; ///< What `describeLifetime` returns.
  bool isPrivateCopy = false;
  bool isMadeInside = false; ///< A target that the region allocates. The new loops keep it in a buffer of theirs.
  std::optional<int> standsFor = {}; ///< It is the stand-in for this one of `FixpointState::exchanged`.

  /// A string has one more element than its size.
  int spareElements() const { return !handleType.isNull() && ast::isStandard(handleType, "basic_string"); }
  bool isOfRegion() const { return kind == Kind::Local || kind == Kind::Private; }
  bool isIndexed() const { return kind == Kind::Target || kind == Kind::Rows; }
  bool isInside() const { return kind == Kind::Local || isMadeInside; }
};

/// Memory whose value the model has taken over, as a parameter or as the start of an array.
struct Holder {
  Lvalue place;
  clang::QualType type;
  LvalueText spelling;
};

struct IndexList {
  TableScan scan;
  Lvalue place; ///< Of an entry.
};

class Memory {
public:
  /// `hidden` are the names that something inside the region declares again.
  Memory(clang::Sema &sema, const RegionSyntax &syntax, const Target &target, std::set<std::string> hidden);

  Object &operator[](int object) { return objects[object]; }

  /// The object of a variable in one call of its function, or of a temporary. It starts out private.
  int inner(const void *node, int frame, clang::QualType type);
  std::optional<int> findInner(const void *node, int frame) const;
  /// Nothing if no name leads to it from the region.
  std::optional<int> outer(const clang::VarDecl &variable);
  int outer(const clang::BindingDecl &binding);
  int self();
  /// What stands for an outer variable in a loop whose OpenMP `directive` makes it private.
  int privateCopy(int original, const void *directive, int frame, bool startsEqual);
  /// The object with this key, unless it was made under another guard and has to be made again.
  std::optional<int> findByText(const std::string &key, const LvalueText &spelling) const;
  int addByText(const std::string &key, Object object);
  int holderOf(const Lvalue &place, clang::QualType type, const LvalueText &spelling);
  /// A variable of the function that holds the value of one of its expressions: a result or a condition.
  const clang::VarDecl &variableFor(const clang::FunctionDecl &function, const clang::Expr &value,
                                    clang::QualType type);
  /// Returns the name of the copy.
  std::string copyInPreamble(const std::string &name, const std::string &type, const std::string &value);

  /// The step to a member; `type` is the class of the place, which may be derived from the member's.
  PathStep stepTo(const clang::FieldDecl &field, clang::QualType type) const;
  clang::QualType typeOf(const Lvalue &place) const;
  /// It is a member that a packed struct may put where its type would not start.
  bool isUnderAligned(const Lvalue &place) const;
  /// In bytes, and 1 for what has no size.
  Polynomial sizeOf(clang::QualType type);
  /// Any value of the type.
  Value unknown(clang::QualType type);

  clang::Sema &sema;
  clang::ASTContext &context;
  const RegionSyntax &syntax;
  const Target &target;
  Source source;
  Visibility visibility;
  Constancy constancy;
  FreshNames names;
  Symbols symbols;
  std::vector<Holder> holders;
  std::vector<IndexList> indexLists;
  /// The values of loads that skip no entry of their list, each with the instances that make it.
  std::vector<std::pair<Polynomial, isl::set>> wholeLists;
  std::vector<Binding> preamble;
  std::vector<clang::QualType> elementTypes; ///< Those whose sizes the model has taken over.
  std::set<std::string> namesReliedOn;       ///< Spelled as they are, because they are not `hidden`.
  /// The variables through which the region reaches memory without knowing whose it is.
  std::set<const clang::VarDecl *> opaqueHandles;
  /// Evaluates the size of a variable-length array, if it still has the value that it had.
  std::function<std::optional<Polynomial>(const clang::Expr *)> evaluateExtent;

private:
  int add(Object object);

  std::deque<Object> objects;
  std::map<std::pair<const void *, int>, int> byNode;
  std::map<std::tuple<int, const void *, int>, int> privateCopies;
  std::map<std::string, int> byText, holderByText;
  std::map<const clang::Expr *, clang::VarDecl *> madeVariables;
};

} // namespace loopweave::walk
