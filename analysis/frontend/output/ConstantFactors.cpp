#include "analysis/frontend/output/ConstantFactors.h"

#include "analysis/frontend/ast/Traversal.h"
#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"

#include <clang/AST/Decl.h>

#include <cmath>

namespace loopweave::output {
namespace {

using Kind = Operation::Kind;

using ConstantStore = std::pair<int, int>;

/// A value that needs no data, and what a schedule would have to fix to make it a constant.
struct Foldable {
  std::set<std::string> names = {}; ///< Counters and sizes.
  std::set<ConstantStore> stores = {};
  std::set<int> starts = {}; ///< Variables, for what they are filled with.
  bool isExact = false;      ///< Zero or a power of two: a product with it needs no rounding.

  void add(const Foldable &other) {
    names.insert(other.names.begin(), other.names.end());
    stores.insert(other.stores.begin(), other.stores.end());
    starts.insert(other.starts.begin(), other.starts.end());
    isExact &= other.isExact;
  }
};
using Folded = std::optional<Foldable>;

/// `all` may now also have the value `one`.
void admit(Folded &all, const Folded &one) {
  if (all && one) all->add(*one);
  if (!all) all = one;
}

bool isReal(const Operation &operation) { return operation.type.kind == ValueType::Kind::Floating; }

bool isExact(double value) {
  int exponent = 0;
  return std::fmod(std::frexp(value, &exponent), 0.5) == 0;
}

bool isExactLiteral(const std::string &text) {
  const std::size_t first = text.find_first_of(".0123456789");
  return first != std::string::npos && isExact(std::strtod(text.c_str() + first, nullptr));
}

int siteIn(const Text &text) {
  for (const Piece &piece : text)
    if (const int site = piece.access >= 0 ? piece.access : siteIn(piece.parts); site >= 0) return site;
  return -1;
}

class FactorFinder {
public:
  FactorFinder(const Region &region, const std::vector<Glimpse> &glimpses) : region(region) {
    for (int index = 0; index < count(region.variables); index++) {
      const Variable &variable = region.variables[index];
      const bool isZero = variable.startValue.find_first_of("123456789") == std::string::npos &&
                          std::ranges::includes(identifiersIn(variable.type), identifiersIn(variable.startValue));
      if (variable.start == Variable::Start::Value && !isZero && (variable.isFloating || variable.isInteger))
        contents[index] = Foldable{.starts = {index}};
    }
    // The second pass sees what a later statement leaves for the next iteration.
    for (int pass = 0; pass < 2; pass++)
      for (current = 0; current < count(region.statements); current++) {
        locals.clear();
        typedStores.clear();
        for (const Operation &each : statement().code.operations) fold(each);
        addUntyped(glimpses[current]);
      }
  }

  Foldable found;

private:
  const Statement &statement() const { return region.statements[current]; }

  /// The compiler unrolls such a loop of the original too.
  bool isShort(const Counter &counter) const {
    const isl::set values = statement().domain.apply(call(isl_map_from_pw_aff, counter.value));
    return values.is_empty() || values.dim_max_val(0).sub(values.dim_min_val(0)).lt(UnrolledLoop);
  }

  Foldable named(const std::string &name, std::size_t bindings) const {
    const Fragment &code = statement().code;
    Foldable value;
    while (bindings-- > 0)
      if (code.bindings[bindings].name == name) {
        for (const std::string &each : identifiersIn(plainText(code.bindings[bindings].declaration)))
          value.add(named(each, bindings));
        return value;
      }
    const auto counter = std::ranges::find(code.counters, name, &Counter::name);
    if (counter != code.counters.end()) return isShort(*counter) ? value : Foldable{{name}};
    for (const Parameter &each : region.parameters)
      if (each.name == name || identifiersIn(each.text).contains(name)) value.names.insert(each.name);
    return value;
  }

  Folded variable(const Operation &operation) const {
    if (const auto local = locals.find(operation.name); local != locals.end()) return local->second;
    if (operation.type.kind == ValueType::Kind::Other) return std::nullopt;
    return named(operation.name, statement().code.bindings.size());
  }

  /// Such as `grid->n`, if the model knows it as a size.
  Folded size(const Operation &operation) const {
    const std::string text = plainText(operation.text);
    const auto parameter = std::ranges::find_if(region.parameters, [&](const Parameter &each) {
      return !text.empty() && each.text.find(text) != std::string::npos;
    });
    return parameter == region.parameters.end() ? Folded() : Foldable{{parameter->name}};
  }

  /// What a helper, a whole struct or opaque text may do with the statement's arrays.
  void addUntyped(const Glimpse &glimpse) {
    if (!glimpse.hasInexactConstant) return;
    const std::vector<Access> &accesses = statement().accesses;
    const auto readsArray = [&](const Access &each) {
      return !each.isWrite && !region.variables[each.variable].axes.empty();
    };
    const bool isOpaque = anyOperation(statement().code.operations, [](const Operation &each) {
      return (each.kind == Kind::Call && each.body.empty()) || (each.kind == Kind::Opaque && isReal(each));
    });
    for (const Access &access : accesses) {
      const Variable &variable = region.variables[access.variable];
      if (const Folded value = readsArray(access) ? contentsOf(access.variable) : Folded();
          value && !value->stores.empty() && isOpaque && glimpse.multipliesReals)
        found.add(*value);
      if (access.isWrite && !variable.axes.empty() && !variable.isInteger && !typedStores.contains(access.site) &&
          std::ranges::none_of(accesses, readsArray))
        admit(contents[access.variable], Foldable{.stores = {{current, access.site}}});
    }
  }

  Folded element(const Operation &operation) {
    const int site = siteIn(operation.text);
    return site < 0 ? std::nullopt : contentsOf(statement().accesses[site].variable);
  }

  Folded contentsOf(int variable) {
    Folded value = contents[variable];
    if (region.variables[variable].axes.empty() && region.variables[variable].localDepth < 0) admit(value, Foldable());
    // The original too passes a value on within one loop.
    if (value)
      std::erase_if(value->stores, [&](const ConstantStore &store) {
        return region.statements[store.first].loops == statement().loops;
      });
    return value;
  }

  void store(const Operation &target, Folded value) {
    const int site = siteIn(target.text);
    if (site < 0) return admit(locals[target.name], value);
    typedStores.insert(site);
    const int variable = statement().accesses[site].variable;
    if (value && !value->isExact && value->names.empty() && target.kind == Kind::Element &&
        !region.variables[variable].axes.empty())
      value = Foldable{.stores = {{current, site}}};
    admit(contents[variable], value);
  }

  /// The value of an operation that uses all its operands.
  Folded combine(const Operation &operation, bool isTerm) {
    const bool isSum = operation.op == Operator::Add || operation.op == Operator::Subtract;
    const bool keepsValue = operation.kind == Kind::Convert || operation.kind == Kind::Unary;
    Folded whole = Foldable{.isExact = keepsValue};
    bool isRounded = true;
    for (const Operation &operand : operation.operands) {
      const Folded part = fold(operand, operation.kind == Kind::Unary ? isTerm : isSum);
      if (whole && part) whole->add(*part), isRounded &= !part->isExact;
      if (!part) whole.reset();
    }
    if (whole && operation.type.kind == ValueType::Kind::Bool) whole->isExact = true;
    if (whole && isRounded && isTerm && operation.op == Operator::Multiply && isReal(operation)) found.add(*whole);
    return whole;
  }

  Folded called(const Operation &operation) {
    if (operation.body.empty()) {
      for (const Operation &operand : operation.operands)
        if (const Folded argument = fold(operand); argument && operation.multipliesArguments) found.add(*argument);
      return size(operation);
    }
    std::map<std::string, Folded> own{{"return", std::nullopt}};
    for (const Operation &each : operation.body)
      if (each.kind == Kind::Declare) own[each.name] = fold(each.operands[0]);
    std::swap(own, locals);
    fold(operation.body.back());
    std::swap(own, locals);
    return own["return"];
  }

  /// `isTerm` says that a sum takes the value.
  Folded fold(const Operation &operation, bool isTerm = false) {
    const std::vector<Operation> &operands = operation.operands;
    switch (operation.kind) {
    case Kind::Constant: return Foldable{.isExact = isExactLiteral(operation.name)};
    case Kind::Variable: return variable(operation);
    case Kind::Element: return element(operation);
    case Kind::Call: return called(operation);
    case Kind::Unary:
    case Kind::Binary:
    case Kind::Convert:
    case Kind::Library: return combine(operation, isTerm);
    case Kind::Declare:
      if (operation.text.empty()) locals[operation.name].reset();
      if (!operands.empty()) store(operation, fold(operands[0]));
      return std::nullopt;
    case Kind::Assign: {
      const Folded value = operation.op == Operator::None ? fold(operands[1]) : combine(operation, false);
      store(operands[0], value);
      return value;
    }
    case Kind::Select: {
      const Folded test = fold(operands[0]);
      Folded value = fold(operands[1]);
      admit(value, fold(operands[2]));
      if (value && test) value->names.insert(test->names.begin(), test->names.end());
      return test ? value : std::nullopt;
    }
    default:
      for (const Operation &operand : operands) fold(operand);
      return operation.kind == Kind::Opaque && !isReal(operation) ? size(operation) : std::nullopt;
    }
  }

  const Region &region;
  int current = 0;
  std::map<std::string, Folded> locals;
  std::set<int> typedStores;      ///< The sites that the operations of the current statement assign.
  std::map<int, Folded> contents; ///< Of the region's variables.
};

std::string hidden(const std::string &type, const std::string &value) {
  return "__extension__({ volatile " + type + " loopweave_hidden = " + value + "; +loopweave_hidden; })";
}

} // namespace

Glimpse glimpseOf(const std::vector<const clang::Stmt *> &code) {
  using namespace clang;
  const auto isInexact = [](const Stmt *node) {
    if (const auto *literal = dyn_cast<FloatingLiteral>(node)) return !isExact(literal->getValueAsApproximateDouble());
    const VarDecl *named = isa<DeclRefExpr>(node) ? ast::variableOf(node) : nullptr;
    return named && named->getType()->isRealFloatingType() &&
           named->isUsableInConstantExpressions(named->getASTContext());
  };
  const auto multiplies = [](const Stmt *node) {
    const auto *product = dyn_cast<BinaryOperator>(node);
    return product && product->getOpcode() == BO_Mul && product->getType()->isRealFloatingType();
  };
  Glimpse glimpse;
  for (const Stmt *root : code) {
    glimpse.hasInexactConstant |= ast::findThroughCalls(root, isInexact) != nullptr;
    glimpse.multipliesReals |= ast::findThroughCalls(root, multiplies) != nullptr;
  }
  return glimpse;
}

std::set<ConstantStore> hideConstantFactors(Region &region, const std::vector<Glimpse> &glimpses) {
  const Foldable found = FactorFinder(region, glimpses).found;
  for (const int index : found.starts) {
    Variable &variable = region.variables[index];
    variable.startValue = hidden(variable.type, "(" + variable.type + ")(" + variable.startValue + ")");
  }
  if (found.names.empty() && found.stores.empty()) return {};
  region.factors = {found.names, claimName(region.takenNames, "hidden_one")};
  const std::string &one = region.factors.one;
  region.preamble.push_back({one, {{"const int " + one + " = " + hidden("int", "1") + ";"}}});
  return found.stores;
}

} // namespace loopweave::output
