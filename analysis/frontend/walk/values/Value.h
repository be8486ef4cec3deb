// What an expression evaluates to when the counters and parameters are symbols.
#pragma once

#include "analysis/frontend/walk/algebra/Symbols.h"
#include "analysis/frontend/walk/text/Syntax.h"
#include "analysis/frontend/walk/values/RealRange.h"

#include <list>

namespace loopweave::walk {

/// An expression whose value depends on data.
struct DataInteger {
  Polynomial value;
  const clang::Expr *expression = nullptr;
  int frame = 0;
};

/// An expression that stands for an object, in the statement's own text if possible. It becomes the site of an access.
struct Mention {
  const clang::Expr *expression = nullptr;
  bool isPointer = false; ///< It points to the object.
  /// The integers inside it that depend on data, from which the text of such a subscript is made.
  std::vector<DataInteger> integers = {};
  int frame = 0;
  bool isChecked = false; ///< It makes an assertion, or a call that must not be lost.
  bool isGuarded = false; ///< It makes an assertion that the guard has taken over.
  bool isShared = false;  ///< At other instances it stands for an element of another array.
};

/// A member, or a subscript.
struct PathStep {
  const clang::FieldDecl *field = nullptr;
  Polynomial index = 0;  ///< For a member, its offset in bytes.
  Polynomial stride = 1; ///< In bytes.
  clang::QualType type;  ///< Of what it leads to.
  bool isCast = false;   ///< It looks at the same memory as another type, or without regard to rows.
  Mention mention = {};
};

/// An lvalue: an object of `Memory`, and a way into it.
struct Lvalue {
  int object = -1;
  std::vector<PathStep> path = {};
  Mention mention = {};               ///< Of the object itself.
  std::optional<isl::set> where = {}; ///< One of several places: the instances at which it may be this one.

  Mention &mentionAt(std::size_t length) { return length ? path[length - 1].mention : mention; }
  const Mention &mentionAt(std::size_t length) const { return length ? path[length - 1].mention : mention; }
  Lvalue then(PathStep step) const;
  /// Whether both go the same way for `length` steps, though perhaps to other elements.
  bool isParallelTo(const Lvalue &other, std::size_t length) const;
  /// It picks no element of an array, unless that is the first of some structs, as in `p->a.b`.
  bool isOnlyMembers() const;
  /// A cast, or a run of so many bytes, may lead from a member that is no array to its neighbours.
  bool mayLeaveMember(const std::optional<Polynomial> &bytes = {}) const;
  bool contains(const Lvalue &other) const;
  bool operator==(const Lvalue &other) const { return contains(other) && path.size() == other.path.size(); }
};

/// Says that a value was loaded whole from one of `FixpointState::exchanged`.
struct Origin {
  int place = -1;
  Polynomial contents; ///< The number of the place that held the value when the region started.
};

struct Value {
  enum class Kind : std::uint8_t {
    Unknown,
    Integer,   ///< `number`
    Pointer,   ///< To one of `places`; null if there are none. An lvalue evaluates to a pointer too.
    Aggregate, ///< A struct or small array, with the `members` that are known.
    Invariant, ///< No integer, but the same all through the region: `text`.
    Function,
  } kind = Kind::Unknown;
  struct Member;

  Polynomial number = {}; ///< For the pointer that a vector or span stands for, the size.
  /// Set if the true value is `number` wrapped into this type. Sums and products need not know whether it wrapped.
  std::optional<IntegerType> wraps = {};
  std::vector<Need> needs = {}; ///< The value is right only if these hold.
  std::vector<Lvalue> places = {};
  std::list<Member> members = {};
  std::string text = {};
  std::set<int> holders = {}; ///< The memory that `text` reads.
  const clang::FunctionDecl *function = nullptr;
  int loadedBy = -1; ///< The touch that read exactly this value.
  std::optional<Origin> origin = {};
  RealRange range = {}; ///< Of a floating-point number, whatever its kind.
  /// It came from a signed number that did not wrap. That holds for as long as `number` is still this.
  std::optional<Polynomial> fromSigned = {};

  static Value of(Polynomial number);
  static Value of(Lvalue place);
  bool isInteger() const { return kind == Kind::Integer; }
  bool isPointer() const { return kind == Kind::Pointer; }
  /// The same value, which also relies on what `other` does.
  Value needing(const Value &other) const;
  const Value *find(std::int64_t key) const;
  Value &member(std::int64_t key);
  /// The one thing that a class such as an iterator holds; any other value as it is.
  Value &core();
  bool operator==(const Value &other) const;
};

struct Value::Member {
  std::int64_t key; ///< A constant subscript, or `keyOf` a field.
  Value value;
};

inline std::int64_t keyOf(const clang::FieldDecl *field) { return field->getID(); }

/// A read or write, before arrays have shapes.
struct Touch {
  Lvalue place;
  clang::QualType type;
  bool isWrite = false;
  const clang::Expr *lvalue = nullptr; ///< Where it happens, perhaps in a callee. Null for a declaration.
  const clang::Stmt *anchor = nullptr; ///< The same, or the call in the statement's text that leads there.
  isl::set may;                        ///< `{ [instance] }` that may make it.
  /// For a write, the instances that have surely written the place when they end. For a read, those that had before.
  isl::set written;
  bool certain = true;                  ///< Every instance in `may` makes it.
  std::optional<Polynomial> bytes = {}; ///< It covers a run of elements from the place on.
  bool anywhere = false;                ///< It may reach all of the array that the place is in.
  int holder = -1;                      ///< It reads something that does not change: see `Memory::holders`.
  Reduction reduction = Reduction::None;
  const clang::Expr *operand = nullptr;  ///< As in `Update`.
  std::vector<Polynomial> positive = {}; ///< As in `FlowState`.
};

} // namespace loopweave::walk
