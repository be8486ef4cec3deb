#include "analysis/frontend/ast/Library.h"

#include "analysis/frontend/ast/Types.h"
#include "analysis/frontend/ast/Wrappers.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSwitch.h>

using namespace clang;

namespace loopweave::ast {
namespace {

/// Each of the names, in each of the scopes, has each of the signatures. Those are separated by `|`.
struct Rows {
  StringRef scopes, names, signatures;
  Role role;
};

/// Each also has a version for `float` and one for `long double`, whose names end in `f` and `l`.
constexpr std::array MathRows = std::to_array<Rows>({
    {"",
     "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 fabs ilogb j0 j1 log log10 log1p "
     "log2 "
     "logb sin sinh sqrt tan tanh tgamma y0 y1",
     "real", Role::Math},
    {"", "ceil floor llrint llround lrint lround nearbyint rint round roundeven trunc", "real", Role::Round},
    {"", "atan2 copysign fdim fmod hypot nextafter pow remainder", "real real", Role::Math},
    {"", "ldexp scalbln scalbn", "real integer", Role::Math},
    {"", "jn yn", "integer real", Role::Math},
    {"", "fmin", "real real", Role::MinNumber},
    {"", "fmax", "real real", Role::MaxNumber},
    {"", "fma", "real real real", Role::MultiplyAdd},
    {"", "frexp modf", "real pointer", Role::MathWithResults},
    {"", "sincos", "real pointer pointer", Role::MathWithResults},
    {"", "cabs carg ccos ccosh cexp cimag clog conj cproj creal csin csinh csqrt ctan ctanh", "number", Role::Math},
    {"", "cpow", "number number", Role::Math},
});

constexpr StringRef Vectors = "std::vector std::basic_string";
constexpr StringRef Sequences = "std::vector std::basic_string std::array std::span std::basic_string_view";
constexpr StringRef Owners = "std::unique_ptr std::shared_ptr";

constexpr std::array OtherRows = std::to_array<Rows>({
    {"", "__builtin_expect", "integer integer", Role::Identity},
    {"", "__builtin_expect_with_probability", "integer integer real", Role::Identity},
    {"", "__builtin_assume_aligned", "pointer integer", Role::Identity},
    {"std", "addressof __addressof as_const forward move", "reference", Role::Identity},
    {"std", "launder", "pointer", Role::Identity},
    {"", "__builtin_unreachable __builtin_is_constant_evaluated", "", Role::Hint},
    {"", "__builtin_prefetch", "pointer", Role::Hint},
    {"", "__builtin_assume", "integer", Role::Hint},
    {"", "__assert_fail", "pointer pointer integer pointer", Role::Assertion},
    {"std", "__glibcxx_assert_fail", "pointer integer pointer pointer", Role::Assertion},
    {"", "printf puts fflush", "pointer", Role::Quiet},
    {"", "fprintf fputs", "pointer pointer", Role::Quiet},
    {"", "putchar", "integer", Role::Quiet},
    {"", "fputc putc", "integer pointer", Role::Quiet},
    {"", "fwrite", "pointer integer integer pointer", Role::Quiet},
    {"", "rand drand48 random omp_get_thread_num omp_get_wtime", "", Role::Quiet},
    {"", "setjmp _setjmp", "pointer", Role::ReturnsTwice},
    {"", "__sigsetjmp", "pointer integer", Role::ReturnsTwice},
    {"", "malloc alloca", "integer", Role::Allocate},
    {"", "calloc aligned_alloc", "integer integer", Role::Allocate},
    {"std", "make_unique make_unique_for_overwrite", "count", Role::MakeUnique},
    {"", "free", "pointer", Role::Free},

    {"std", "fmin", "number number", Role::MinNumber},
    {"std", "fmax", "number number", Role::MaxNumber},
    {"std", "fma", "number number number", Role::MultiplyAdd},
    {"", "abs labs llabs", "integer", Role::Absolute},
    {"std", "abs", "integer", Role::Absolute},
    {"std", "min", "real-or-integer real-or-integer|list", Role::Min},
    {"std", "max", "real-or-integer real-or-integer|list", Role::Max},
    {"std", "clamp", "real-or-integer real-or-integer real-or-integer", Role::Clamp},
    {"std::complex", "real imag", "", Role::ComplexValue},
    {"std::complex", "real imag operator= operator+= operator-= operator*= operator/=", "number", Role::ComplexUpdate},
    {"std", "abs arg conj cos cosh exp imag log log10 norm real sin sinh sqrt tan tanh operator+ operator-", "complex",
     Role::ComplexValue},
    {"std", "operator+ operator- operator* operator/ operator== pow", "complex number|real complex",
     Role::ComplexValue},
    {"std", "operator!=", "complex number", Role::ComplexValue},
    {"std", "polar", "real real", Role::ComplexValue},
    {"std", "swap", "reference reference", Role::Swap},
    {"std::vector std::basic_string std::array std::valarray std::unique_ptr std::shared_ptr", "swap", "reference",
     Role::Swap},

    {Sequences, "operator[]", "integer", Role::Subscript},
    {"std::valarray std::unique_ptr std::shared_ptr", "operator[]", "integer", Role::Subscript},
    {"std::vector std::basic_string std::array std::basic_string_view", "at", "integer", Role::At},
    {Sequences, "begin data front rend", "", Role::Start},
    {Sequences, "end rbegin", "", Role::End},
    {"std::vector std::basic_string std::array", "cbegin crend", "", Role::Start},
    {"std::vector std::basic_string std::array", "cend crbegin", "", Role::End},
    {Sequences, "back", "", Role::Back},
    {Sequences, "size", "", Role::Size},
    {Sequences, "empty", "", Role::IsEmpty},
    {"std::valarray std::initializer_list", "size", "", Role::Size},
    {"std::basic_string std::basic_string_view", "length", "", Role::Size},
    {"std::basic_string", "c_str", "", Role::Start},
    {"std::initializer_list", "begin", "", Role::Start},
    {"std::initializer_list", "end", "", Role::End},
    {Owners, "get operator* operator->", "", Role::Start},
    {Owners, "operator-bool", "", Role::IsSet},
    {"std", "begin cbegin data rend", "container", Role::Start},
    {"std", "end cend rbegin", "container", Role::End},
    {"std", "size ssize", "container", Role::Size},
    {"std", "empty", "container", Role::IsEmpty},
    {"std::span", "first", "integer", Role::First},
    {"std::span", "last", "integer", Role::Last},
    {"std::span", "subspan", "integer integer", Role::Subspan},
    {"std::array", "fill", "plain", Role::FillArray},
    {"std::vector", "capacity", "", Role::Capacity},
    {Vectors, "resize", "integer|integer plain", Role::Resize},
    {Vectors, "assign", "integer plain", Role::Resize},
    {Vectors, "reserve", "integer", Role::Resize},
    {Vectors, "clear pop_back", "", Role::Change},
    {Vectors, "push_back", "plain", Role::Change},
    {"std::vector", "emplace_back", "number", Role::Change},

    {"std::iterator std::reverse_iterator", "base", "", Role::Start},
    {"std::iterator std::reverse_iterator", "operator* operator-> operator++ operator--", "", Role::Iterate},
    {"std::iterator std::reverse_iterator",
     "operator++ operator-- operator+ operator- operator+= operator-= operator[]", "integer", Role::Iterate},
    {"std::iterator std::reverse_iterator", "operator=", "iterator", Role::Iterate},
    {"std", "operator- operator== operator!= operator< operator<= operator> operator>=", "iterator iterator",
     Role::Iterate},

    {"std", "min_element max_element", "numbers numbers", Role::FindExtreme},
    {"std", "binary_search count find lower_bound upper_bound", "numbers numbers number", Role::Search},
    {"std", "reverse sort stable_sort", "numbers numbers", Role::Rearrange},
    {"std", "nth_element partial_sort rotate", "numbers numbers numbers", Role::Rearrange},
    {"std", "iota", "numbers numbers number", Role::Rearrange},
    {"", "memset", "pointer integer integer", Role::SetBytes},
    {"", "memcpy memmove", "pointer pointer integer", Role::CopyBytes},
    {"std", "fill", "numbers numbers number|run run element", Role::Fill},
    {"std", "fill_n", "numbers integer number|run integer element", Role::FillCount},
    {"std", "copy", "numbers numbers numbers|run run run", Role::Copy},
    {"std", "copy_n", "numbers integer numbers|run integer run", Role::CopyCount},

    {"std::complex", "complex", "number|number number", Role::MakeComplex},
    {"std::vector", "vector", "", Role::MakeEmpty},
    {"std::vector", "vector", "integer allocator|integer plain allocator|integer container allocator", Role::MakeSized},
    {"std::vector", "vector", "container|list allocator|run run allocator", Role::MakeFromRun},
    {"std::valarray", "valarray", "", Role::MakeEmpty},
    {"std::valarray", "valarray", "integer", Role::MakeSized},
    {"std::valarray", "valarray", "number integer", Role::MakeFilled},
    {"std::valarray", "valarray", "container|pointer integer", Role::MakeFromRun},
    {"std::basic_string", "basic_string", "", Role::MakeEmpty},
    {"std::basic_string", "basic_string", "integer integer allocator", Role::MakeSized},
    {"std::basic_string", "basic_string", "container|pointer allocator", Role::MakeFromRun},
    {"std::span", "span", "", Role::MakeEmpty},
    {"std::span", "span", "container|run integer|run run", Role::MakeFromRun},
    {"std::basic_string_view", "basic_string_view", "container|pointer integer", Role::MakeFromRun},
    {"std::initializer_list", "initializer_list", "container", Role::MakeFromRun},
    {"std::iterator", "iterator", "", Role::MakeEmpty},
    {"std::iterator", "iterator", "iterator|pointer", Role::MakeFromRun},
    {"std::reverse_iterator", "reverse_iterator", "iterator|pointer", Role::MakeFromRun},
    {"std::unique_ptr", "unique_ptr", "", Role::MakeEmpty},
    {"std::unique_ptr", "unique_ptr", "pointer", Role::MakeFromOwned},
});

/// The words of a list. The table writes the space of `operator bool` as a hyphen.
std::vector<std::string> wordsOf(StringRef list) {
  SmallVector<StringRef> words;
  llvm::SplitString(list, words);
  std::vector<std::string> all(words.begin(), words.end());
  std::ranges::replace(all, std::string("operator-bool"), std::string("operator bool"));
  return all;
}

void addRows(std::vector<LibraryFunction> &table, const Rows &rows, const std::string &suffix) {
  for (const std::string &scope : rows.scopes.empty() ? std::vector<std::string>{""} : wordsOf(rows.scopes))
    for (const std::string &name : wordsOf(rows.names))
      for (const StringRef signature : llvm::split(rows.signatures, '|'))
        table.push_back({(scope.empty() ? "" : scope + "::") + name + suffix, wordsOf(signature), rows.role});
}

/// An enumeration is none, since the user may give it operators.
bool isBuiltInNumber(QualType type) { return type->isArithmeticType() && !type->isEnumeralType(); }

bool isNumber(QualType type) { return isBuiltInNumber(type) || knownAs(type) == Known::Complex; }

/// The element of a run that a pointer or an iterator walks forwards, if copying it runs no code of the user's.
QualType plainElementOf(const ASTContext &context, QualType type) {
  if (!type->isPointerType() && (knownAs(type) != Known::Iterator || !reversedBy(type).isNull())) return {};
  const QualType element = elementOf(type);
  return !element->isVoidType() && element.isTriviallyCopyableType(context) ? element : QualType();
}

/// Whether a parameter is of the kind that the table names. `first` is the function's first.
bool isOfKind(const ASTContext &context, QualType parameter, StringRef kind, QualType first) {
  const QualType type = parameter.getNonReferenceType();
  if (kind == "reference") return parameter->isReferenceType();
  if (kind == "container") return isArray(type) || (isHandle(type) && !type->isPointerType());
  if (kind == "count") return !parameter->isReferenceType() && type->isIntegerType();
  // A forwarding reference may be to anything; no row of this kind changes it.
  const QualType element = plainElementOf(context, type), firstElement = plainElementOf(context, first);
  const auto isElement = [&](QualType one) {
    return !one.isNull() && (firstElement.isNull() || context.hasSameUnqualifiedType(one, firstElement));
  };
  return llvm::StringSwitch<bool>(kind)
      .Case("integer", type->isIntegerType())
      .Case("real", type->isRealFloatingType())
      .Case("real-or-integer", type->isRealType() && isBuiltInNumber(type))
      .Case("number", isNumber(type))
      .Case("complex", knownAs(type) == Known::Complex)
      .Case("plain", type.isTriviallyCopyableType(context))
      .Case("pointer", type->isPointerType())
      .Case("iterator", knownAs(type) == Known::Iterator)
      .Case("list", isStandard(type, "initializer_list"))
      .Case("allocator", isStandard(type, "allocator"))
      .Case("numbers", !element.isNull() && isBuiltInNumber(element))
      .Case("run", isElement(element))
      .Case("element", isElement(type))
      .Default(false);
}

/// The class as the table names it. Libraries put a smart pointer's methods into base classes, and name their iterators
/// as they like.
std::string classNameOf(const CXXRecordDecl &record) {
  const StringRef name = record.getIdentifier() ? record.getName() : "";
  if (record.isInStdNamespace() && (name == "__shared_ptr" || name == "__shared_ptr_access")) return "shared_ptr";
  const QualType type = record.getASTContext().getCanonicalTagType(&record);
  if (knownAs(type) == Known::None) return "";
  return knownAs(type) == Known::Iterator && reversedBy(type).isNull() ? "iterator" : name.str();
}

/// Empty if the function is not the library's.
std::string qualifiedNameOf(const FunctionDecl &function) {
  const SourceManager &sources = function.getASTContext().getSourceManager();
  const auto isLibrarys = [&](const FunctionDecl *one) { return sources.isInSystemHeader(one->getLocation()); };
  // A program that defines it does so for builds without OpenMP.
  if (function.getIdentifier() && function.getName() == "omp_get_thread_num" && !isa<CXXMethodDecl>(function))
    return function.getNameAsString();
  const FunctionDecl *definition = function.getDefinition();
  if (definition && !isLibrarys(definition)) return "";
  if (!function.getBuiltinID() && llvm::none_of(function.redecls(), isLibrarys)) return "";
  if (const auto *method = dyn_cast<CXXMethodDecl>(&function)) {
    const std::string owner = classNameOf(*method->getParent());
    return owner.empty()
               ? ""
               : "std::" + owner + "::" + (isa<CXXConstructorDecl>(method) ? owner : method->getNameAsString());
  }
  if (isInLibraryNamespace(function)) return "std::" + function.getNameAsString();
  return function.isExternC() || function.getBuiltinID() ? function.getNameAsString() : "";
}

} // namespace

const std::vector<LibraryFunction> &libraryTable() {
  static const std::vector<LibraryFunction> table = [] {
    std::vector<LibraryFunction> rows;
    for (const Rows &math : MathRows)
      for (const char *suffix : {"", "f", "l"}) addRows(rows, math, suffix);
    for (const Rows &other : OtherRows) addRows(rows, other, "");
    return rows;
  }();
  return table;
}

const LibraryFunction *libraryFunction(const FunctionDecl *function) {
  static const auto byName = [] {
    llvm::StringMap<std::vector<const LibraryFunction *>> rows;
    for (const LibraryFunction &row : libraryTable()) rows[row.name].push_back(&row);
    return rows;
  }();
  if (!function) return nullptr;
  const std::string qualified = qualifiedNameOf(*function);
  StringRef name = qualified;
  if (!byName.contains(name)) name.consume_front("__builtin_");
  const auto rows = byName.find(name);
  if (rows == byName.end()) return nullptr;
  for (const LibraryFunction *row : rows->second)
    if (std::ranges::equal(function->parameters(), row->parameters, [&](const ParmVarDecl *parameter, StringRef kind) {
          return isOfKind(function->getASTContext(), parameter->getType(), kind,
                          function->getParamDecl(0)->getType().getNonReferenceType());
        }))
      return row;
  return nullptr;
}

Role roleOf(const FunctionDecl *function) {
  const LibraryFunction *row = libraryFunction(function);
  if (row) return row->role;
  return onlyAllocates(function) ? Role::Allocate : onlyFrees(function) ? Role::Free : Role::None;
}

Role roleOf(const Stmt *call) {
  if (const auto *construction = dyn_cast_or_null<CXXConstructExpr>(call))
    return roleOf(construction->getConstructor());
  return isa_and_nonnull<CallExpr>(call) ? roleOf(cast<CallExpr>(call)->getDirectCallee()) : Role::None;
}

bool onlyReads(const FunctionDecl &function) {
  using enum Role;
  return isPureMath(function) ||
         llvm::is_contained({Identity,    Hint,     Assertion, Math, Round, MinNumber,    MaxNumber,
                             MultiplyAdd, Absolute, Min,       Max,  Clamp, ComplexValue, Subscript,
                             At,          Start,    End,       Back, Size,  IsEmpty},
                            roleOf(&function));
}

bool isPureMath(const FunctionDecl &function) {
  if (llvm::is_contained({Role::Math, Role::Round, Role::MinNumber, Role::MaxNumber, Role::MultiplyAdd},
                         roleOf(&function)))
    return !function.isInStdNamespace();
  const Builtin::Context &builtins = function.getASTContext().BuiltinInfo;
  const unsigned id = function.getBuiltinID();
  return id && function.getName().starts_with("__builtin_") &&
         (builtins.isConst(id) || builtins.isConstWithoutErrnoAndExceptions(id) ||
          builtins.isConstWithoutExceptions(id));
}

std::string libraryName(const Stmt *call) {
  const auto *expression = dyn_cast_or_null<CallExpr>(call);
  const FunctionDecl *callee = expression ? expression->getDirectCallee() : nullptr;
  return libraryFunction(callee) ? callee->getNameAsString() : "";
}

} // namespace loopweave::ast
