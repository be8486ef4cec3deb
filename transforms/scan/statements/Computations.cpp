#include "transforms/scan/statements/Computations.h"

#include "analysis/model/Names.h"
#include "transforms/passes/vectors/Calls.h"
#include "transforms/passes/vectors/Computations.h"
#include "transforms/prepare/Pieces.h"
#include "transforms/scan/statements/UserText.h"

namespace loopweave::scan {
namespace {

using namespace ir;
using Kind = Operation::Kind;

/// The sites in a text, each before those inside it.
void addSites(const Text &text, std::vector<int> &sites) {
  for (const Piece &piece : text) {
    if (piece.access >= 0) sites.push_back(piece.access);
    addSites(piece.parts, sites);
  }
}

class LeafConverter {
public:
  LeafConverter(const ActiveLeaf &live, const Fragment &fragment, const Context &at)
      : live(live), fragment(fragment), at(at), accesses(at.statementOf(live).accesses) {}

  void convert(Operation &operation) {
    if (const std::optional<Operation> taken =
            loopsAround == 0 && !fragment.instance ? outcomeOf(operation) : std::nullopt) {
      dropsTest = true;
      return convert(operation = *taken);
    }
    if (operation.kind == Kind::Element || (operation.kind == Kind::Declare && !operation.text.empty()))
      return convertSite(operation);
    if (operation.kind == Kind::Opaque && operation.operands.empty() && operation.text.size() == 1 &&
        operation.type.kind == ValueType::Kind::Other && operation.text[0].access >= 0) {
      operation.kind = Kind::Element; // The local that holds a condition around loops.
      operation.type = typeOf(at.variableOf(accesses[operation.text[0].access]));
      return convertSite(operation);
    }
    const bool isText = operation.kind == Kind::Opaque || (operation.kind == Kind::Call && operation.body.empty());
    if (isText && !operation.text.empty()) return add(operation, asWritten(operation.text, 0));
    if (isText) return;
    // The body has the arguments too.
    if (operation.kind == Kind::Call) operation.operands.clear();
    loopsAround += int{operation.kind == Kind::Loop};
    for (std::vector<Operation> *parts : {&operation.operands, &operation.body})
      for (Operation &part : *parts) convert(part);
    loopsAround -= int{operation.kind == Kind::Loop};
  }

  static ValueType typeOf(const ElementType &element) {
    using enum ValueType::Kind;
    if (!element.isFloating && !element.isInteger) return {};
    return {element.isFloating             ? Floating
            : element.unsignedType.empty() ? Unsigned
                                           : Signed,
            static_cast<int>(8 * element.bytes), element.type};
  }

  std::vector<LeafText> leaves;
  bool dropsTest = false;

private:
  /// The access of an Element, or null.
  const Access *accessOf(const Operation &element) const {
    std::vector<int> sites;
    if (element.kind == Kind::Element) addSites(element.text, sites);
    return sites.empty() ? nullptr : &accesses[sites.front()];
  }

  isl::set pointsHere() const { return live.points.intersect_params(at.known); }

  bool isSureToBeRead(const Operation &element) const {
    const Access *read = accessOf(element);
    if (!read || read->isWrite || !read->certain) return false;
    // The choices that stand for a `switch` repeat its value, and the arms that several labels reach.
    int places = 0;
    anyOperation(fragment.operations, [&](const Operation &each) { return accessOf(each) == read && ++places > 1; });
    return places == 1 && pointsHere().is_subset(live.pointsOf(read->cells.domain()));
  }

  /// It would start with an element that is not touched here.
  bool neverRuns(const Operation &code) const {
    if (const Access *access = accessOf(code)) return pointsHere().is_disjoint(live.pointsOf(access->cells.domain()));
    if (code.kind == Kind::Block) return !code.operands.empty() && neverRuns(code.operands.front());
    const bool usesAll = code.kind == Kind::Assign || code.kind == Kind::Convert || code.kind == Kind::Unary ||
                         (code.kind == Kind::Binary && code.op != Operator::And && code.op != Operator::Or);
    return usesAll && std::ranges::any_of(code.operands, std::bind_front(&LeafConverter::neverRuns, this));
  }

  bool onlyLooks(const Operation &code) const {
    const Statement &statement = at.statementOf(live);
    const bool callsMayGo =
        statement.effects.empty() && !statement.callsHarmless && std::ranges::none_of(accesses, &Access::isChecked);
    return !anyOperation({code}, [&](const Operation &each) {
      return each.mayStore || each.kind == Kind::Assign || passes::vectors::staysScalar(each) ||
             (each.kind == Kind::Call && !callsMayGo);
    });
  }

  /// What is left of a choice whose outcome the model knows here, from the elements that are read. Between the edges of
  /// a row, `x > 0 ? in[x - 1] : 0` is `in[x - 1]`, and so is a call that returns that.
  std::optional<Operation> outcomeOf(const Operation &choice) const {
    if (choice.kind == Kind::Call && onlyLooks(choice))
      for (const Operation &way : choice.operands)
        if (way.kind == Kind::Select && way.name == "return" && isSureToBeRead(way.operands[1]) &&
            modelled({live, way.operands[1].text.front().access, &fragment}))
          return way.operands[1];
    if ((choice.kind != Kind::If && choice.kind != Kind::Select) || !onlyLooks(choice.operands[0])) return std::nullopt;
    const auto way = [&](int index) {
      return index < count(choice.operands) ? choice.operands[index] : Operation{Kind::Block};
    };
    for (const int index : {1, 2})
      if (anyOperation({way(index)}, std::bind_front(&LeafConverter::isSureToBeRead, this)) ||
          (at.statementOf(live).effects.empty() && neverRuns(way(3 - index))))
        return choice.kind == Kind::If ? Operation{.kind = Kind::Block, .operands = {way(index)}} : way(index);
    return std::nullopt;
  }

  void add(Operation &operation, LeafText leaf) {
    operation.leaf = count(leaves);
    leaves.push_back(std::move(leaf));
  }

  /// The first `own` sites are not inside it.
  LeafText asWritten(const Text &text, int own) const {
    LeafText leaf{withSites(text, live, &fragment, at)};
    std::vector<int> sites;
    addSites(text, sites);
    for (int index = own; index < count(sites); index++) leaf.inner.insert(accesses[sites[index]].variable);
    for (const Access &access : accesses)
      if (access.site < 0) leaf.inner.insert(access.variable);
    return leaf;
  }

  /// The element as the model names it, if that is all there is to the site.
  Expr modelled(const ActiveAccess &access) const {
    const Access &self = access.in(at);
    const Route &route = access.route();
    if (!route.accumulators.empty()) return bufferElement(access, route.accumulators.back(), at);
    const bool mayBeOutside = route.outside && !self.isWrite && !route.fetched &&
                              !live.points.intersect(*route.outside).params().is_disjoint(at.known);
    if (self.isChecked || mayBeOutside || !self.subscripts.empty() || self.cells.is_empty()) return {};
    if (route.buffer >= 0) return storedElement(access, at);
    const auto cell = at.variableOf(self).localDepth < 0 && self.sharedSite < 0 ? cellOf(access, at) : std::nullopt;
    return cell ? realElement(self.variable, *cell, at) : Expr();
  }

  void convertSite(Operation &operation) {
    std::vector<int> sites;
    addSites(operation.text, sites);
    if (sites.empty()) return convertName(operation);
    if (operation.kind == Kind::Declare) return convertDeclaration(operation);
    const ActiveAccess access{live, sites.front(), &fragment};
    const Access &self = access.in(at);
    const Expr element = modelled(access);
    LeafText leaf =
        element ? LeafText{Expr(
                      {.kind = Expr::Kind::Element, .operands = {element}, .access = at.idOf(live, access.index)})}
                : asWritten(operation.text, 1);
    leaf.variable = self.variable;
    leaf.elementBytes = element ? at.variableOf(self).bytes : 0;
    leaf.isBuffered = access.route().buffer >= 0;
    if (element) operation.operands.clear();
    if (self.isChecked && !element)
      operation.operands.push_back({.kind = Kind::Library, .name = "assert", .location = self.location});
    add(operation, leaf);
  }

  /// What was a site until its variable came to live inside one statement, or `inline` replaced it.
  void convertName(Operation &operation) {
    const std::string text = writtenText(operation.text);
    if (operation.kind == Kind::Declare) {
      for (Operation &start : operation.operands) convert(start);
    } else if (isIdentifier(text) && operation.name.empty()) {
      operation = {.kind = Kind::Variable, .type = operation.type, .name = text};
    } else {
      operation.kind = Kind::Opaque;
    }
  }

  /// The variable lives in a buffer.
  void convertDeclaration(Operation &operation) {
    const Operation target{.kind = Kind::Element, .type = operation.type, .text = operation.text};
    operation = operation.operands.empty()
                    ? Operation{Kind::Block}
                    : Operation{Kind::Assign, operation.type, Operator::None, {target, operation.operands[0]}};
    convert(operation);
  }

  const ActiveLeaf &live;
  const Fragment &fragment;
  const Context &at;
  const std::vector<Access> &accesses;
  int loopsAround = 0; ///< Inside the statement.
};

} // namespace

bool needsOperations(const ActiveLeaves &active, const Loop &loop, const Context &at) {
  const auto mayStop = [](const Fragment &fragment) { return passes::vectors::mayStopCompilers(fragment.operations); };
  if (at.onDevice || loop.vector->name.starts_with("omp")) return false;
  const auto isInterleaved = [&](const Variable &variable) {
    const auto isShort = [&](const Axis &axis) {
      const std::optional<std::int64_t> stride = at.translator.stride(axis).literal();
      return stride > 1 && stride < 9;
    };
    return variable.fieldRank > 0 || std::ranges::any_of(variable.axes, isShort) ||
           (variable.layout == Variable::Layout::Nested && variable.axes.size() > 1 && variable.bytes < 4);
  };
  const auto needsCare = [&](const Access &access) { return access.isChecked || isInterleaved(at.variableOf(access)); };
  const auto reducesHere = [&](const Buffer &buffer) {
    return buffer.kind == Buffer::Kind::Accumulator && buffer.scope >= 0 && &at.plan.loops[buffer.scope] == &loop;
  };
  const auto subtractsProduct = [](const Operation &each) {
    return each.op == Operator::Subtract && each.operands.back().isFused;
  };
  return !loop.carried.empty() || std::ranges::any_of(at.plan.buffers, reducesHere) ||
         std::ranges::any_of(active, [&](const ActiveLeaf &live) {
           const Statement &statement = at.statementOf(live);
           return mayStop(statement.code) || std::ranges::any_of(statement.inlined, mayStop) ||
                  std::ranges::any_of(statement.accesses, needsCare) ||
                  (at.isUnder(live, &Loop::unrolled) && anyOperation(statement.code.operations, subtractsProduct));
         });
}

std::optional<Computation> computationOf(const ActiveLeaf &live, const Fragment &fragment, const Context &at) {
  if (!at.keepsOperations || fragment.operations.empty()) return std::nullopt;
  // The text decides which variables are used, since it stays in any case.
  const std::set<int> used = at.globals.usedVariables;
  LeafConverter converter(live, fragment, at);
  std::vector<Operation> operations = fragment.operations;
  for (Operation &each : operations) converter.convert(each);
  at.globals.usedVariables = used;
  return Computation{operations, converter.leaves, converter.dropsTest};
}

Code copyElement(const ActiveAccess &access, const Expr &to, const Expr &from, bool intoBuffer, const Context &at) {
  Evaluate copy{assignment(to, from)};
  const int variable = access.in(at).variable;
  const Variable &self = at.region.variables[variable];
  if (at.keepsOperations && !from.is(Expr::Kind::Cast)) {
    const auto side = [&](int leaf) {
      return Operation{.kind = Kind::Element, .type = LeafConverter::typeOf(self), .leaf = leaf};
    };
    copy.computation = {{{Kind::Assign, side(0).type, Operator::None, {side(0), side(1)}}},
                        {{to, variable, self.bytes, intoBuffer}, {from, variable, self.bytes, !intoBuffer}}};
  }
  return codeOf(copy);
}

} // namespace loopweave::scan
