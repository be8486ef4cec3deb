#include "analysis/frontend/walk/drafting/Bindings.h"

#include "analysis/frontend/walk/algebra/Formula.h"
#include "analysis/frontend/walk/values/Handles.h"
#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {

Bindings::Bindings(Evaluator &evaluator, Outline &outline, Scope &scope)
    : memory(evaluator.memory), symbols(evaluator.memory.symbols), point(evaluator.point),
      assumptions(evaluator.assumptions), environment(evaluator.environment), swaps(evaluator.swaps), outline(outline),
      scope(scope) {}

void Bindings::bind(const std::string &name, Text declaration) {
  outline.declaredNames.insert(name);
  scope.bindings.push_back({name, std::move(declaration), count(scope.counters)});
}

Binding Bindings::copyOf(int index, const Value &value) {
  const Object &object = memory[index];
  const std::string name = object.names.back();
  // If the value is not known, the statement assigns it before it reads it.
  std::string start = knownAs(object.type) == Known::Iterator ? "{}" : "0";
  if (environment.isExact(value)) {
    assumptions.commit(value.needs, point.domain);
    start = spell(value, object.type);
  }
  // Clang would round the products of a constant, where it has fused those of the variable.
  const bool isConst = object.type.isConstQualified() && !(value.isInteger() && value.number.constant());
  const QualType type = isConst ? object.type.getUnqualifiedType().withConst() : object.type.getUnqualifiedType();
  return {name, textOfFormula(memory.source.declare(type, name) + " = " + start + ";"), count(scope.counters)};
}

std::string Bindings::spell(const Value &value, QualType type) {
  const std::string cast = "(" + memory.source.spell(type.getUnqualifiedType()) + ")";
  if (value.isInteger())
    return cast + symbols.spellAs(value.number, integerType(memory.context, type).value_or(IntegerType()),
                                  value.wraps.has_value());
  if (!reversedBy(type).isNull()) return cast + "(" + spell(value, reversedBy(type)) + ")";
  std::string text;
  for (const Lvalue &place : value.places) {
    const Object &object = memory[place.object];
    outline.usedHolders.insert(object.spelling.holders.begin(), object.spelling.holders.end());
    std::string start = object.kind == Object::Kind::Target ? object.address
                        : object.isIndexed()                ? object.spelling.text
                                                            : addressOf(object.spelling.text, object.type);
    if (object.kind == Object::Kind::Target && object.handle && swaps.exchangedAround(*object.handle))
      if (const std::string pointer = pointerTo(memory, place.object); !pointer.empty()) start = pointer;
    Polynomial bytes;
    for (int i = 0; i < count(place.path); i++) {
      if (i < object.tables)
        start += "[" + symbols.spell(place.path[i].index) + "]" + object.rowMember;
      else
        bytes = bytes + place.path[i].index * place.path[i].stride;
    }
    const bool inVector = object.isIndexed() && knownAs(object.handleType) == Known::Vector;
    if (object.kind == Object::Kind::Rows && inVector) start += ".data()";
    std::string one = cast + "(const void *)((const char *)" + start + " + " + symbols.spell(bytes) + ")";
    if (point.isPredicated && type->isPointerType()) {
      // The pointer may be null where the condition fails, and then takes no offset.
      const std::string size = "(" + memory.target.sizeType + ")";
      one = cast + "(" + size + start + " + " + size + symbols.spell(bytes) + ")";
    } else if (object.isIndexed() && count(place.path) == object.tables + 1) {
      const std::string offset = place.path.back().index.isZero() ? "" : " + " + symbols.spell(place.path.back().index);
      one = cast + "(" + start + offset + ")";
      if (!type->isPointerType() && inVector && object.kind == Object::Kind::Target)
        one = cast + "(" + object.spelling.text + ".begin()" + offset + ")";
    }
    text +=
        &place == &value.places.back() ? one : formulaOf(*place.where, memory.target.wideType) + " ? " + one + " : ";
  }
  return text.empty() ? "0" : text;
}

} // namespace loopweave::walk
