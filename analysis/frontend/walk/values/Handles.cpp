#include "analysis/frontend/walk/values/Handles.h"

#include "analysis/frontend/lifetime/Lifetime.h"
#include "analysis/frontend/lifetime/Owners.h"
#include "analysis/frontend/walk/values/PlaceText.h"
#include "analysis/model/Strings.h"

using namespace clang;

namespace loopweave::walk {
namespace {

constexpr std::int64_t LongestCopiedArray = 8;

Value handleAt(Memory &memory, const Lvalue &place, QualType type, const LvalueText &spelling) {
  const int object = targetOf(memory, place, type, spelling);
  if (type->isReferenceType()) return Value::of(Lvalue{object});
  const QualType element = memory[object].type;
  Value pointer = Value::of(Lvalue{object, {{.stride = memory.sizeOf(element), .type = element}}});
  pointer.number = memory[object].size.value_or(0);
  return pointer;
}

} // namespace

int targetOf(Memory &memory, const Lvalue &handle, QualType type, const LvalueText &spelling) {
  // A reference has the text of what it is bound to, which may be a handle in turn.
  const std::string key = (type->isReferenceType() ? "&" : "") + spelling.text;
  if (const auto known = memory.findByText(key, spelling)) return *known;
  const Object owner = memory[handle.object];
  const Known known = knownAs(type);
  if (owner.declaration && !owner.isIndexed()) memory.opaqueHandles.insert(owner.declaration);
  Object object = {.kind = type->isReferenceType() ? Object::Kind::Outer : Object::Kind::Target,
                   .declaration = handle.path.empty() ? owner.declaration : nullptr,
                   .type = elementOf(type),
                   .spelling = spelling,
                   .names = namesOf(memory, handle),
                   .location = owner.location,
                   .handle = handle,
                   .handleType = type};
  std::string &text = object.spelling.text;
  if (type->isReferenceType()) return memory.addByText(key, object);

  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  const auto has = [&](const char *name) { return !record->lookup(&memory.context.Idents.get(name)).empty(); };
  const bool isCopied =
      object.declaration && known != Known::Vector && known != Known::Smart && object.declaration->hasLocalStorage() &&
      (memory.constancy.isModifiedInRegion(*object.declaration) || memory.visibility.isHidden(object.names[0]));
  std::string pointer = isCopied ? object.names[0] : text;
  if (known == Known::Smart) pointer += ".get()";
  if (known == Known::Iterator) pointer += ".base()";
  if (!reversedBy(type).isNull() && !reversedBy(type)->isPointerType()) pointer += ".base()";
  if (known == Known::Span) pointer += has("data") ? ".data()" : ".begin()";
  if (known == Known::Vector) pointer = has("data") ? text + ".data()" : "(" + text + ".size() ? &" + text + "[0] : 0)";
  if (known == Known::Vector || known == Known::Span)
    object.size = memory.symbols.named(spelling.guarded(text + ".size()"), object.names.front() + " size",
                                       *integerType(memory.context, memory.context.getSizeType()), spelling.holders);
  if (known != Known::Vector) text = pointer;
  // The region declares the name again, or steps a copy of the pointer under it.
  if (isCopied) {
    const std::string type = memory.target.isCxx ? "auto " : "__typeof__(" + pointer + ") ";
    pointer = text = memory.copyInPreamble(object.names.back(), type, pointer);
  }
  object.address = spelling.guarded(pointer);

  const bool ownerIsLocal = owner.kind == Object::Kind::Outer && owner.lifetime.isLocal;
  const bool isVariable = object.declaration && !owner.isPrivateCopy &&
                          !object.declaration->getType()->isReferenceType() && object.declaration->hasLocalStorage();
  if (isVariable) {
    object.views = describeLifetime(memory.syntax, *object.declaration, true, object.lifetime);
  } else if (owner.kind == Object::Kind::Outer && owner.declaration && !owner.handle && !owner.isPrivateCopy &&
             !handle.path.empty() && handle.path.back().field &&
             (handle.path.size() == 1 ? !handle.path[0].isCast
                                      : sites::ownsElementsThrough(*owner.declaration, *handle.path.back().field))) {
    describeMemberLifetime(memory.syntax, *owner.declaration, *handle.path.back().field, object.lifetime);
    if (!object.lifetime.liveOut) object.lifetime.allocation = owner.lifetime.allocation;
  }
  if (known == Known::Vector && ownerIsLocal && !isVariable) object.lifetime.exclusive = object.lifetime.isLocal = true;
  return memory.addByText(key, object);
}

std::string pointerTo(Memory &memory, int index) {
  const Object &object = memory[index];
  // Compilers need not agree on where a lambda keeps its captures.
  const bool inClosure = object.handle && std::ranges::any_of(object.handle->path, [](const PathStep &step) {
                           return step.field && !step.field->getIdentifier();
                         });
  if (inClosure || object.type.isVolatileQualified()) return "";
  const std::string &owner = object.names.front();
  const std::string name =
      memory.names.freshFor(&object, -3, owner + (owner.find("data") == std::string::npos ? " data" : ""));
  const std::string type = memory.source.spell(memory.context.getPointerType(object.type));
  const Binding binding = {name, {{type + "const " + name + " = (" + type + ")" + object.address + ";"}}};
  const auto known = std::ranges::find(memory.preamble, name, &Binding::name);
  (known == memory.preamble.end() ? memory.preamble.emplace_back() : *known) = binding;
  return name;
}

std::optional<int> rowsOf(Memory &memory, const Lvalue &handle, QualType type) {
  const Object owner = memory[handle.object];
  const bool isOwned = knownAs(type) == Known::Vector;
  Object object = {.kind = Object::Kind::Rows, .type = elementOf(type), .tables = 1, .handleType = type};
  Lvalue table = handle;
  for (; !table.path.empty() && table.path.back().field; table.path.pop_back()) {
    const FieldDecl &field = *table.path.back().field;
    const QualType whole = memory.typeOf({table.object, {table.path.begin(), table.path.end() - 1}});
    if (spellMember(memory, "", whole, table.path.back()) != "." + field.getNameAsString() ||
        field.getParent()->isUnion())
      return std::nullopt;
    object.rowMember.insert(0, "." + field.getNameAsString());
  }
  const bool isMember = !object.rowMember.empty();
  if (table.path.empty() || table.path.back().isCast || !(isOwned || type->isPointerType()) ||
      !owner.rowMember.empty() || (isMember && (owner.tables > 0 || memory.syntax.offloads())))
    return std::nullopt;
  table.path.pop_back();
  if (owner.kind == Object::Kind::Rows) {
    if (isOwned != (knownAs(owner.handleType) == Known::Vector) || count(table.path) != owner.tables)
      return std::nullopt;
    object.tables += owner.tables;
    table = *owner.handle;
  }
  const auto spelling = spellPlace(memory, table, [](const std::string &) { return std::nullopt; });
  if (!spelling) return std::nullopt;
  const std::string key = spelling->text + std::string(object.tables, '*') + object.rowMember;
  if (const auto known = memory.findByText(key, *spelling)) return known;
  const Object &holder = memory[table.object];
  const bool isWhole = table.path.empty() && holder.isIndexed();
  object.spelling = *spelling;
  object.names = namesOf(memory, isMember ? handle : table);
  if (isMember)
    std::erase_if(object.names, [&](const std::string &name) { return contains(namesOf(memory, table), name); });
  object.location = owner.location;
  object.handle = table;
  object.address = isWhole ? holder.address : spelling->guarded("&" + spelling->text + "[0]");
  if (holder.declaration && !holder.isIndexed()) memory.opaqueHandles.insert(holder.declaration);
  if (isMember) return memory.addByText(key, object);
  object.lifetime.exclusive = isOwned && holder.lifetime.isLocal && !holder.isIndexed();
  if (isOwned && isWhole && knownAs(holder.handleType) == Known::Vector) object.lifetime = holder.lifetime;
  return memory.addByText(key, object);
}

std::optional<Polynomial> rowLength(Memory &memory, int rows, bool isGreatest) {
  const Object &object = memory[rows];
  if (object.kind != Object::Kind::Rows) return std::nullopt;
  const Object &table = memory[object.handle->object];
  const bool isWhole = table.isIndexed() && object.handle->path.empty();
  if (isWhole ? knownAs(table.handleType) != Known::Vector : !isArray(memory.typeOf(*object.handle)))
    return std::nullopt;
  const std::string length = memory.names.freshFor(&object, isGreatest ? -1 : -2, isGreatest ? "longest" : "shortest");
  std::string loops, row = object.spelling.text;
  for (int level = 0; level < object.tables; level++) {
    const std::string inner = memory.names.freshFor(&object, level, "row");
    loops += "for (const auto &" + inner + " : " + std::exchange(row, inner) + ") ";
  }
  const std::string &wide = memory.target.wideType, size = "(" + wide + ")" + row + object.rowMember + ".size()";
  return memory.symbols.parameter(object.spelling.guarded("[&]() -> " + wide + " { " + wide + " " + length + " = -1; " +
                                                          loops + "if (" + length + " < 0 || " + size +
                                                          (isGreatest ? " > " : " < ") + length + ") " + length +
                                                          " = " + size + "; return " + length + "; }()"),
                                  {wide, 64, true}, object.spelling.holders);
}

Value valueAt(Memory &memory, const Lvalue &place, QualType type, const LvalueText &path) {
  const Object &object = memory[place.object];
  LvalueText spelling = path;
  if (type.isVolatileQualified()) return {};
  const RecordDecl *record = isHandle(type) || isArray(type) ? nullptr : type->getAsRecordDecl();
  if (record || isArray(type)) {
    Value aggregate = {.kind = Value::Kind::Aggregate};
    const auto add = [&](std::int64_t key, const PathStep &step, const std::string &text) {
      spelling.text = text;
      aggregate.member(key) = valueAt(memory, place.then(step), step.type, spelling);
    };
    const std::int64_t extent = constantExtent(type).value_or(0);
    for (std::int64_t i = 0; i < extent && extent <= LongestCopiedArray; i++)
      add(i, {.index = i, .stride = memory.sizeOf(elementOf(type)), .type = elementOf(type)},
          path.text + "[" + std::to_string(i) + "]");
    if (!record || record->isUnion() || knownAs(type) != Known::None) return aggregate;
    const auto addFields = [&](const RecordDecl *part) {
      for (const FieldDecl *field : part->fields())
        if (const PathStep step = memory.stepTo(*field, type); !field->isBitField() && !step.isCast)
          add(keyOf(field), step, spellMember(memory, path.text, type, step));
      return true;
    };
    addFields(record);
    if (const auto *derived = dyn_cast<CXXRecordDecl>(record)) derived->forallBases(addFields);
    return aggregate;
  }

  // A class of the user's may hide the methods of the vector that it is derived from.
  if (knownAs(type) == Known::Vector && knownAs(memory.typeOf(place)) == Known::None &&
      memory.typeOf(place)->isRecordType())
    spelling.text = spellAsBase(memory, path.text, memory.typeOf(place), type.getUnqualifiedType());
  if (!object.isConstant) spelling.holders.insert(memory.holderOf(place, type, path));
  const bool isCallback = type->isFunctionPointerType();
  if (!isCallback && (isHandle(type) || type->isReferenceType())) return handleAt(memory, place, type, spelling);
  if (const auto getter = spellThroughGetter(memory, place)) spelling.text = *getter;
  // Parameters are worked out before anything hides a name.
  const bool isVariable =
      place.path.empty() && object.declaration && !object.handle && object.declaration->hasLocalStorage();
  const std::string text = isVariable ? object.names[0] : spelling.guarded(spelling.text);
  const auto integer = integerType(memory.context, type);
  if (!integer)
    return type->isRealFloatingType() || isCallback
               ? Value{.kind = Value::Kind::Invariant, .text = text, .holders = spelling.holders}
               : Value{};
  if (const auto assumed = memory.constancy.assumedValues.find(object.declaration);
      isVariable && assumed != memory.constancy.assumedValues.end())
    return Value::of(assumed->second);
  const bool plain = object.declaration && text == object.declaration->getName() && integer->spelling == "int" &&
                     !memory.constancy.isModifiedInRegion(*object.declaration) && !memory.visibility.isHidden(text);
  return Value::of(plain ? memory.symbols.parameter(text, *integer, spelling.holders, true)
                         : memory.symbols.named(text, namesOf(memory, place).front(), *integer, spelling.holders));
}

} // namespace loopweave::walk
