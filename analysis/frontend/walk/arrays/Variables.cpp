#include "analysis/frontend/walk/arrays/Variables.h"

#include "analysis/frontend/walk/arrays/Placements.h"
#include "analysis/frontend/walk/arrays/Shapes.h"
#include "analysis/frontend/walk/evaluation/Copies.h"
#include "analysis/frontend/walk/values/Handles.h"
#include "analysis/frontend/walk/values/PlaceText.h"
#include "analysis/model/Names.h"
#include "analysis/model/Strings.h"

#include <clang/AST/Attr.h>
#include <clang/Sema/Sema.h>

#include <ranges>

using namespace clang;

namespace loopweave::walk {
namespace {

/// A typedef lets it lie where the type that it names would not start.
bool isLoose(const ASTContext &context, QualType type) {
  return !type->isIncompleteType() && context.getTypeAlign(type) < context.getTypeAlign(type.getCanonicalType());
}

/// The linker may make it the same object as another variable.
bool isOtherName(const VarDecl &variable) {
  const VarDecl *latest = variable.getMostRecentDecl();
  return latest->hasAttr<AliasAttr>() || latest->hasAttr<WeakRefAttr>() || latest->hasAttr<AsmLabelAttr>();
}

/// `type x;` declares one, and `x = y` copies it.
bool isPlain(Evaluator &evaluator, QualType type) {
  Sema &sema = evaluator.memory.sema;
  if (type->isArrayType() || !copiesMemberwise(evaluator, type)) return false;
  CXXRecordDecl *record = type->getAsCXXRecordDecl();
  const CXXConstructorDecl *constructor = record ? sema.LookupDefaultConstructor(record) : nullptr;
  return !record || (constructor && !constructor->isDeleted() && constructor->getAccess() == AS_public);
}

/// The touch reads a bound, a stride or a pointer, and no element of an array.
bool readsHolder(const Touch &touch, const Evaluator &evaluator) {
  return touch.holder >= 0 && (touch.place.isOnlyMembers() || evaluator.swaps.exchangedAround(touch.place));
}

Lvalue startOf(const Lvalue &place, std::size_t length) {
  return {place.object, {place.path.begin(), place.path.begin() + static_cast<long>(length)}};
}

/// `in.data` and `out.data` are known as `in` and `out`, where `grid->heat` is known as `heat`.
void nameAfterOwners(std::vector<Variable> &variables) {
  const auto ownerOf = [](const Variable &variable) {
    const std::string &whole = variable.names.front();
    const std::string own = whole.substr(whole.starts_with("this->") ? std::strlen("this->") : 0);
    return own.substr(0, own.find_first_of(".-["));
  };
  const std::vector<Variable> before = variables;
  for (Variable &variable : variables) {
    const std::string owner = ownerOf(variable);
    const auto hasItsName = [&](const Variable &other) {
      return other.name == variable.name && ownerOf(other) != owner;
    };
    const auto hasItsOwner = [&](const Variable &other) {
      return other.name != variable.name && ownerOf(other) == owner && !other.axes.empty();
    };
    if (owner == variable.name || !isIdentifier(owner) || llvm::none_of(before, hasItsName)) continue;
    variable.name = llvm::any_of(before, hasItsOwner) ? owner + "_" + variable.name : owner;
  }
}

} // namespace

/// The steps that lead to the member which is a variable of its own, as `grid->heat` is.
std::size_t Variables::prefixOf(const Touch &touch, bool isArrayed) const {
  const Object &object = memory[touch.place.object];
  const std::vector<PathStep> &path = touch.place.path;
  const auto isMember = [&](std::size_t i) {
    return i < path.size() && path[i].field && !path[i].field->isBitField() && !path[i].field->getParent()->isUnion();
  };
  const bool isStruct = object.kind == Object::Kind::Target && !object.isMadeInside && !isArrayed && isMember(1);
  if (object.kind != Object::Kind::Outer && !isStruct) return 0;
  std::size_t length = isStruct ? 1 : 0;
  while (isMember(length)) length++;
  return touch.place.mayLeaveMember(touch.bytes) ? 0 : length;
}

void Variables::addTouched() {
  std::vector<ShapedTouch> all;
  std::set<int> arrayed;
  for (Draft &draft : walker.outline.drafts)
    for (const Touch &touch : draft.touches) {
      if (!readsHolder(touch, walker.evaluator)) all.push_back({&draft, &touch});
      const std::vector<PathStep> &path = touch.place.path;
      if (!path.empty() && !path[0].field && !path[0].index.isZero()) arrayed.insert(touch.place.object);
    }
  std::vector<Lvalue> own;
  for (const ShapedTouch &use : all)
    own.push_back(startOf(use.touch->place, prefixOf(*use.touch, arrayed.contains(use.touch->place.object))));
  const auto isWritten = [&](const Lvalue &start) {
    return llvm::any_of(llvm::zip(all, own), [&](const auto &pair) {
      return std::get<0>(pair).touch->isWrite && start.contains(std::get<1>(pair));
    });
  };

  struct Group {
    Lvalue start;
    std::set<Polynomial> strides;
    std::vector<ShapedTouch> uses;
  };
  std::vector<Group> groups;
  for (const auto &[use, ownStart] : llvm::zip(all, own)) {
    // A struct that is used as a whole, and changes, is one variable.
    Lvalue start = ownStart;
    for (const Lvalue &other : own)
      if (other.path.size() < start.path.size() && other.contains(start) && isWritten(other)) start = other;
    const std::size_t prefix = start.path.size() + memory[start.object].tables;
    std::set<Polynomial> strides;
    if (!isWritten(start) && !memory[start.object].isMadeInside)
      strides = runTimeStrides(memory.symbols, offsetOf(*use.touch, prefix));
    auto group = std::ranges::find_if(groups, [&](const Group &other) {
      return other.start == start &&
             (std::ranges::includes(other.strides, strides) || std::ranges::includes(strides, other.strides));
    });
    if (group == groups.end()) group = groups.insert(groups.end(), {start, {}, {}});
    group->strides.merge(strides);
    group->uses.push_back(use);
  }
  for (const Group &group : groups) {
    const std::vector<std::vector<ShapedTouch>> parts = partsOfArray(walker, memory, group.start, group.uses);
    for (const std::vector<ShapedTouch> &part : parts) {
      add(group.start, part);
      region.variables.back().exclusive &= parts.size() == 1;
    }
  }
  nameAfterOwners(region.variables);
}

/// Whether the pointer or vector that leads to it when the region starts may lead elsewhere when it ends.
bool Variables::changesName(int index) const {
  const std::optional<Lvalue> &handle = memory[index].handle;
  if (!handle) return false;
  if (walker.evaluator.swaps.exchangedAround(*handle) || changesName(handle->object)) return true;
  return walker.evaluator.environment.isTracked(handle->object) &&
         std::ranges::any_of(walker.evaluator.environment.valueOf(handle->object).places,
                             [&](const Lvalue &place) { return place.object != index; });
}

static ElementType describeType(Memory &memory, QualType type) {
  const bool isSigned = type->isSignedIntegerType() && !type->isEnumeralType();
  return {memory.source.spell(type), memory.sizeOf(type).constant().value_or(1),
          isSigned ? memory.source.spell(memory.context.getCorrespondingUnsignedType(type.getCanonicalType())) : "",
          type->isIntegerType(), type->isRealFloatingType()};
}

/// The type that an update has, if it is of a member that lies at a multiple of its own size in the element.
static std::optional<ElementType> updatedMember(Memory &memory, const Touch &touch, const Variable &variable) {
  if (touch.reduction == Reduction::None || variable.isInteger || variable.isFloating) return std::nullopt;
  const ElementType member = describeType(memory, touch.type.getCanonicalType().getUnqualifiedType());
  const auto isAligned = [&](const PathStep &step) {
    return (step.field ? step.index : step.stride).constant().value_or(0) % member.bytes == 0;
  };
  return variable.bytes % member.bytes == 0 && std::ranges::all_of(touch.place.path, isAligned) ? std::optional(member)
                                                                                                : std::nullopt;
}

Variable Variables::describe(const Lvalue &start, QualType element) {
  const Object &object = memory[start.object];
  const ASTContext &context = memory.context;
  Variable variable = object.lifetime;
  if (!start.path.empty() || walker.evaluator.environment.hasEscaped(start.object)) {
    variable.allocation.reset();
    variable.start = Variable::Start::Unknown;
  }
  if (walker.evaluator.environment.hasEscaped(start.object) && !object.isConstant) {
    variable.exclusive = variable.isLocal = false;
    variable.liveOut = true;
  }
  variable.names = namesOf(memory, start);
  variable.changesName = changesName(start.object);
  variable.name = variable.names.back() == "this" ? "self" : variable.names.back();
  variable.location = start.path.empty() || !start.path.back().field
                          ? object.location
                          : memory.source.locate(start.path.back().field->getLocation());
  Qualifiers qualifiers;
  element = element->isArrayType() ? memory.context.getUnqualifiedArrayType(element, qualifiers)
                                   : element.getUnqualifiedType();
  static_cast<ElementType &>(variable) = describeType(memory, element);
  memory.elementTypes.push_back(element);
  variable.isPlain = isPlain(walker.evaluator, element);
  variable.aliasClass = aliasClassOf(context, element);

  // A variable, and the buffer that a vector variable owns, are objects that nothing else is.
  int root = start.object;
  bool isPicked = false; // By a subscript, which may pick the same vector under another name.
  for (; memory[root].handle && knownAs(memory[root].handleType) == Known::Vector; root = memory[root].handle->object)
    isPicked |= memory[root].kind == Object::Kind::Rows ||
                llvm::any_of(memory[root].handle->path, [](const PathStep &step) { return !step.field; });
  if (const Object &holder = memory[root]; holder.kind == Object::Kind::Outer && !holder.handle && holder.declaration &&
                                           !holder.declaration->getType()->isReferenceType() &&
                                           !isOtherName(*holder.declaration))
    variable.owner = isPicked ? -1 - root : count(region.variables) + 1;
  return variable;
}

void Variables::addRestrict(int index, Variable &variable) {
  const Object &object = memory[index];
  const VarDecl *pointer = object.kind == Object::Kind::Target ? object.declaration : nullptr;
  if (!pointer || !pointer->getType()->isPointerType() || !pointer->hasLocalStorage() || variable.exclusive) return;
  if (!pointer->getType().isRestrictQualified()) {
    const auto *parameter = dyn_cast<ParmVarDecl>(pointer);
    if (!pointer->getLocation().isMacroID() && !(parameter && parameter->getOriginalType()->isArrayType()))
      variable.restrictFix = Edit{object.location, 0, memory.target.isCxx ? "__restrict " : "restrict "};
    return;
  }
  // A pointer that was made from this one before the region may share its memory.
  const auto countNames = [&](const Stmt *root) {
    std::size_t names = 0;
    forEachNode(root,
                [&](const Stmt *node) { return names += isa<DeclRefExpr>(node) && variableOf(node) == pointer, true; });
    return names;
  };
  std::size_t elsewhere = countNames(memory.syntax.function->getBody());
  for (const Stmt *root : memory.syntax.statements) elsewhere -= countNames(root);
  const bool isCaptured = !memory.syntax.function->Encloses(pointer->getDeclContext());
  const auto mayDerive = [&](const Touch &touch) {
    const Object &other = memory[touch.place.object];
    const VarDecl *handle = other.declaration;
    if (&other == &object || other.kind == Object::Kind::Local || other.lifetime.exclusive ||
        knownAs(other.handleType.isNull() ? other.type : other.handleType) == Known::Vector)
      return false;
    const bool isOlder =
        isa_and_nonnull<ParmVarDecl>(handle) && handle->getDeclContext()->Encloses(pointer->getDeclContext());
    if (!other.isIndexed()) return handle && handle->getType()->isReferenceType() && !isOlder;
    return !handle ||
           !(handle->getType().isRestrictQualified() || (isOlder && memory.constancy.isNeverModified(*handle)));
  };
  variable.exclusive =
      !walker.evaluator.environment.hasEscaped(index) &&
      ((elsewhere == 0 && !isCaptured) || std::ranges::none_of(walker.outline.drafts, [&](const Draft &draft) {
         return std::ranges::any_of(draft.touches, mayDerive);
       }));
}

/// Threads and lanes would load the pointer of a vector or a member again and again, so they get a copy of it.
void Variables::addPointer(const Lvalue &start, Variable &variable) {
  const Object &object = memory[start.object];
  const bool isOwnName =
      object.declaration && object.declaration->hasLocalStorage() && object.declaration->getType()->isPointerType();
  if (object.kind == Object::Kind::Target && start.path.empty() && !isOwnName && variable.isPlain)
    variable.pointer = pointerTo(memory, start.object);
  if (isOwnName && !object.declaration->getType()->isVariablyModifiedType() &&
      !memory.constancy.isModifiedInRegion(*object.declaration) && memory.visibility.finds(*object.declaration))
    region.pointerVariables.insert(object.declaration->getNameAsString());
}

void Variables::add(const Lvalue &start, std::vector<ShapedTouch> uses) {
  const Object &object = memory[start.object];
  const ArrayShape layout = layOut(walker, memory, start, uses);
  Variable variable = describe(start, layout.element);
  variable.layout = layout.kind;
  variable.axes = layout.axes;
  variable.tables = object.tables;
  variable.rowMember = object.rowMember;
  variable.fieldRank = layout.fieldRank;
  variable.mayLackCells = layout.mayLackCells;
  variable.knownSize = layout.knownSize;
  addRestrict(start.object, variable);
  if (layout.isReinterpreted)
    variable.start = variable.start == Variable::Start::Value ? Variable::Start::Unknown : variable.start;
  if (std::ranges::any_of(uses,
                          [&](const ShapedTouch &use) {
                            return std::ranges::any_of(use.touch->place.path, &PathStep::isCast) &&
                                   aliasClassOf(memory.context, use.touch->type) != variable.aliasClass;
                          }) ||
      std::ranges::any_of(uses, [](const ShapedTouch &use) { return use.touch->bytes || use.touch->anywhere; }))
    variable.aliasClass.clear();

  if (object.isInside()) {
    variable.localDepth = object.depth;
    variable.exclusive = variable.isLocal = true;
    variable.liveOut = false;
    variable.start = object.isMadeInside ? object.lifetime.start : Variable::Start::Indeterminate;
  } else {
    const LvalueText spelling = spellPlace(memory, start);
    const bool isWhole = object.isIndexed() && start.path.empty();
    const QualType type = memory.typeOf(start);
    const std::string first = !isArray(type)        ? addressOf(spelling.text, type)
                              : type->isArrayType() ? spelling.text
                                                    : spelling.text + ".data()";
    variable.address = isWhole ? object.address : spelling.guarded(first);
    if (StringRef container = variable.address; !object.isWindow && container.consume_back(".data()"))
      variable.existing = object.spareElements() ? "(" + container.str() + ".size() + 1)" : container.str() + ".size()";
    // A pointer to a member of a packed struct would claim an alignment that it lacks.
    const bool isPacked = variable.isPacked =
        (!start.path.empty() && memory.isUnderAligned(start)) || isLoose(memory.context, layout.element);
    variable.base =
        spelling.guard.empty() || layout.axes.empty() || object.tables || isPacked ? spelling.text : variable.address;
    for (const ShapedTouch &use : isPacked ? uses : std::vector<ShapedTouch>())
      use.draft->statement.hostOnly.push_back(
          {memory.source.locate(use.touch->anchor), "the use of the packed member '" + variable.name + "'"});
    if (!memory.source.canName(layout.element) && !layout.isReinterpreted)
      variable.type =
          "__typeof__(" + spelling.text +
          join(interval(0, layout.kind == Variable::Layout::Flat ? !layout.axes.empty() : count(layout.axes)), "",
               [](int) { return "[0]"; }) +
          ")";
    if (layout.isReinterpreted) variable.base = "((" + variable.type + " *)(const void *)" + variable.address + ")";
    walker.outline.usedHolders.insert(spelling.holders.begin(), spelling.holders.end());
    if (layout.kind == Variable::Layout::Flat && !layout.axes.empty() && !layout.isReinterpreted)
      addPointer(start, variable);
    // Several shapes of one array are the same memory.
    for (const auto &[other, place] : llvm::zip(region.variables, starts))
      if (place.contains(start) || start.contains(place)) variable.owner = other.owner;
  }
  // It also answers to the pointer, reference or view that the region's own text reaches it through.
  for (const ShapedTouch &use : uses) {
    const Stmt *root =
        use.touch->isWrite && use.touch->lvalue == use.touch->anchor
            ? findNode(use.touch->lvalue, [](const Stmt *node) { return isa<DeclRefExpr>(node) && variableOf(node); })
            : nullptr;
    const VarDecl *named = variableOf(root);
    if (named && !named->isImplicit() &&
        (isHandle(named->getType()) || named->getType()->isReferenceType() || named->getType()->isRecordType()) &&
        memory.syntax.function->Encloses(named->getDeclContext()) &&
        !contains(variable.names, named->getNameAsString()))
      variable.names.push_back(named->getNameAsString());
  }
  const int index = count(region.variables);
  region.variables.push_back(variable);
  starts.push_back(start);
  // The write of `x += e` comes first, and takes the site.
  for (const bool isWrite : {true, false})
    for (const ShapedTouch &use : uses)
      if (use.touch->isWrite == isWrite) addAccess(use, index);
  if (start.path.empty() && layout.axes.empty() &&
      std::ranges::any_of(uses, [](const ShapedTouch &use) { return use.touch->isWrite; }))
    markNames(start, index);
}

void Variables::addAccess(const ShapedTouch &use, int variable) {
  const Touch &touch = *use.touch;
  const Object &object = memory[touch.place.object];
  Draft &draft = *use.draft;
  std::vector<Access> &accesses = draft.statement.accesses;
  const Mention *mention = use.mention;
  if (object.kind == Object::Kind::Local && mention && !draft.names.contains(mention->expression)) mention = nullptr;
  if (mention && !helpers.canExpand(draft, mention->frame)) mention = nullptr;
  const bool isArgument =
      mention && mention->frame == draft.frame && !mention->isPointer && touch.lvalue != touch.anchor;
  const Stmt *shown = isArgument ? mention->expression : touch.anchor;

  Access access;
  access.variable = variable;
  access.isWrite = touch.isWrite;
  access.location = shown ? memory.source.locate(shown) : object.location;
  access.spelling = !shown || (draft.declarator && draft.declarator->range) ? region.variables[variable].name
                                                                            : memory.source.spell(shown);
  access.cells = use.cells;
  const isl::map done = use.isExact ? use.cells.intersect_domain(touch.written) : use.cells.subtract(use.cells);
  access.crossing = (touch.isWrite ? done : use.cells.subtract(done)).coalesce();
  access.certain = touch.certain && use.isExact;
  access.reduction = touch.reduction;
  access.member = updatedMember(memory, touch, region.variables[variable]);
  access.cannotWrap =
      touch.operand ? touch.lvalue != touch.anchor : isArgument && region.variables[variable].bytes >= 4;
  if (touch.operand && !access.cannotWrap) draft.marksIn(draft.frame)[touch.operand].operandOf = count(accesses);
  access.followsStore = std::any_of(std::as_const(draft.touches).data(), &touch, [&](const Touch &earlier) {
    const Object &target = memory[earlier.place.object];
    return earlier.isWrite && (target.kind != Object::Kind::Local || !earlier.place.path.empty());
  });
  if (!touch.anchor) {
    draft.declaringAccess = access.site = count(accesses);
    draft.statement.declares.push_back(variable);
  }

  // A coordinate that depends on data is printed as the user's own expression for it.
  Symbols &symbols = memory.symbols;
  const auto isAffine = [&](const Polynomial &coordinate) {
    return symbols.isExact(coordinate) && symbols.isLinear(coordinate);
  };
  const int axes = count(region.variables[variable].axes);
  const isl::map elements =
      call(isl_map_project_out, use.cells, isl_dim_out, rankOut(use.cells) - region.variables[variable].fieldRank,
           region.variables[variable].fieldRank);
  if (mention && axes > 0 &&
      (use.coordinates.empty() ? !elements.is_single_valued() : !std::ranges::all_of(use.coordinates, isAffine))) {
    std::vector<Draft::Subscript> subscripts;
    for (const Polynomial &coordinate : use.coordinates) {
      const auto known = std::ranges::find_if(
          mention->integers, [&](const auto &integer) { return symbols.isExact(coordinate - integer.value); });
      if (isAffine(coordinate))
        subscripts.emplace_back();
      else if (symbols.isExact(coordinate))
        subscripts.push_back({nullptr, symbols.spell(coordinate)});
      else if (known != mention->integers.end())
        subscripts.push_back({known->expression,
                              coordinate == known->value ? "" : " + " + symbols.spell(coordinate - known->value),
                              known->frame});
    }
    if (count(subscripts) == axes)
      draft.subscripts[count(accesses)] = subscripts;
    else if (!walker.evaluator.fixpoint.scouts || call(isl_set_is_bounded, elements.range().get()))
      mention = nullptr;
  }
  if (mention && mention->isShared) {
    Mark &mark = draft.marksIn(mention->frame)[mention->expression];
    if (mark.access < 0) mark.access = count(accesses);
    access.sharedSite = mark.access;
  } else if (mention) {
    // A macro stays as it is written.
    const auto isFromMacro = [](const Stmt *node) { return node->getBeginLoc().isMacroID(); };
    const bool throughView = object.kind == Object::Kind::Target && object.handleType->isPointerType() &&
                             !object.type.isVolatileQualified() &&
                             isa<CXXOperatorCallExpr, CXXMemberCallExpr>(mention->expression);
    access.loadsAddress = (throughView || mention->isGuarded || !region.variables[variable].pointer.empty()) &&
                          mention->frame == draft.frame && !mention->isChecked && !mention->isPointer && use.isExact &&
                          !use.coordinates.empty() && std::ranges::all_of(use.coordinates, isAffine) &&
                          !findNode(mention->expression, isFromMacro);
    access.isChecked = mention->isChecked;
    Mark &mark = draft.marksIn(mention->frame)[mention->expression];
    if (mark.access < 0) {
      mark.access = count(accesses);
      mark.isPointer = mention->isPointer;
    }
    // Two parts of one element share a site; so do the read and the write of an update.
    const Access &owner = mark.access < count(accesses) ? accesses[mark.access] : access;
    if (owner.variable == variable && (axes == 0 || access.cells.domain().is_subset(owner.cells.domain())))
      access.site = mark.access;
  }
  accesses.push_back(access);
}

/// Makes a site of every name of a scalar, also where nothing is read or written through it.
void Variables::markNames(const Lvalue &start, int variable) {
  const bool isLocal = memory[start.object].kind == Object::Kind::Local;
  for (Draft &draft : walker.outline.drafts) {
    std::vector<Access> &accesses = draft.statement.accesses;
    const auto anySite = [&] {
      for (int i = 0; i < count(accesses); i++)
        if (accesses[i].variable == variable && (accesses[i].site == i || isLocal)) return accesses[i].site = i;
      Access nothing;
      nothing.variable = variable;
      nothing.location = draft.statement.code.location;
      nothing.spelling = region.variables[variable].name;
      nothing.cells = nothing.crossing =
          universe(rank(draft.statement.domain), region.variables[variable].rank()).complement();
      nothing.site = count(accesses);
      accesses.push_back(nothing);
      return nothing.site;
    };
    for (const auto &[name, object] : draft.names)
      if (object == start.object && draft.marks[name].access < 0) draft.marks[name].access = anySite();
    for (int i = 0; i < count(accesses); i++)
      if (isLocal && accesses[i].variable == variable && accesses[i].site < 0) accesses[i].site = anySite();
  }
}

void Variables::checkUnknownCalls(const std::set<int> &holders) {
  Evaluator &evaluator = walker.evaluator;
  for (const int index : holders) {
    const Lvalue &place = memory.holders[index].place;
    const Object &object = memory[place.object];
    if (!evaluator.recorder.unknownCall() || object.isConstant ||
        (object.lifetime.exclusive && !evaluator.environment.hasEscaped(place.object)))
      continue;
    const std::string name = "'" + namesOf(memory, place).front() + "'";
    const Effect &call = *evaluator.recorder.unknownCall();
    std::vector<Note> notes = call.remedies();
    notes.insert(notes.begin(), {object.location, "copy " + name + " to a local variable before the region"});
    throw Refusal(call.location,
                  call.description + (call.description.ends_with('\'') ? "" : ",") + " may change " + name +
                      ", on which the loops or their subscripts depend",
                  notes);
  }
  for (const auto &[variable, start] : llvm::zip(region.variables, starts)) {
    const VarDecl *declaration = memory[start.object].declaration;
    const bool isOpen = (declaration && declaration->hasGlobalStorage()) ||
                        evaluator.environment.hasEscaped(start.object) || !variable.exclusive;
    const auto writes = [&](const Draft &draft) {
      return std::ranges::any_of(draft.touches,
                                 [&](const Touch &touch) { return touch.isWrite && start.contains(touch.place); });
    };
    if (evaluator.recorder.globalRead() && isOpen && std::ranges::any_of(walker.outline.drafts, writes))
      throw Refusal(
          evaluator.recorder.globalRead()->location,
          evaluator.recorder.globalRead()->description + " may read '" + variable.name + "', which the region writes",
          {{variable.location,
            "make the function's body visible, or reach '" + variable.name + "' through a restrict pointer"}});
  }
}

void Variables::addHolders(std::set<int> holders) {
  holders.insert(walker.outline.usedHolders.begin(), walker.outline.usedHolders.end());
  for (const int counter : walker.evaluator.environment.trackedCounters()) {
    const Object &object = memory[counter];
    if (!walker.evaluator.environment.isSubstituted(counter)) continue;
    holders.insert(memory.holderOf({counter}, object.type, object.spelling));
    for (const Variable &variable : region.variables)
      if (!variable.exclusive && !variable.owner &&
          (variable.aliasClass.empty() || variable.aliasClass == aliasClassOf(memory.context, object.type)))
        throw Refusal(object.location, "'" + variable.name + "' may point to the counter '" + object.names.back() +
                                           "'; declare the counter in its loop");
  }
  checkUnknownCalls(holders);

  std::map<int, int> variables;
  const auto variableFor = [&](int index) {
    // What is swapped is one variable with all its members.
    for (const int whole : holders)
      if (const Lvalue &place = memory.holders[whole].place;
          walker.evaluator.swaps.exchangedAround(place) && place.contains(memory.holders[index].place))
        index = whole;
    const Holder &holder = memory.holders[index];
    const Object &object = memory[holder.place.object];
    if (object.isConstant || (object.lifetime.exclusive && !object.isIndexed() &&
                              (object.views.empty() || !walker.evaluator.environment.hasEscaped(holder.place.object))))
      return -1;
    if (!variables.try_emplace(index, count(region.variables)).second) return variables[index];
    const bool isReference = holder.type->isReferenceType();
    Lvalue place = holder.place;
    // A reference has no address of its own, so the object around it stands in.
    if (isReference) place.path.pop_back();
    const QualType type = isReference ? memory.typeOf(place) : holder.type;
    const LvalueText spelling =
        isReference ? LvalueText{spellPlace(memory, place).text, holder.spelling.guard} : holder.spelling;
    Variable variable = describe(place, type);
    variable.base = spelling.text;
    // The cast tells Clang that the address of a packed member is not followed.
    variable.address = spelling.guarded(
        (!place.path.empty() && memory.isUnderAligned(place) ? "(const void *)&" : "&") + spelling.text);
    variable.invariant = holders.contains(index);
    variable.swapped = walker.evaluator.swaps.exchangedAround(holder.place).has_value();
    variable.allocation.reset();
    if (isReference || knownAs(type) == Known::Vector) variable.aliasClass = "pointer";
    addRestrict(holder.place.object, variable);
    variable.restrictFix.reset();
    // Its names are those of the array that it points to.
    if (!type->isArithmeticType()) variable.names.clear();
    std::erase_if(variable.names,
                  [&](const std::string &name) { return name != variable.base && memory.visibility.visible(name); });
    region.variables.push_back(variable);
    starts.push_back(holder.place);
    return variables[index];
  };
  for (const int holder : holders) variableFor(holder);
  for (Draft &draft : walker.outline.drafts) {
    std::set<int> listed;
    for (const Touch &touch : draft.touches) {
      const int variable = readsHolder(touch, walker.evaluator) ? variableFor(touch.holder) : -1;
      if (variable < 0 || region.variables[variable].invariant || !listed.insert(variable).second) continue;
      Access access;
      access.variable = variable;
      access.location = memory.source.locate(touch.anchor);
      access.spelling = memory.source.spell(touch.anchor);
      access.cells = access.crossing = call(isl_map_from_domain, draft.statement.domain);
      access.certain = false;
      draft.statement.accesses.push_back(access);
    }
  }
}

const Object &Variables::ownerOf(int variable) const {
  const Object &object = memory[starts[variable].object];
  const bool isMember = object.handle && !object.declaration && object.lifetime.allocation;
  return object.kind == Object::Kind::Rows || isMember ? memory[object.handle->object] : object;
}

bool Variables::canProvide(int object) const {
  if (walker.evaluator.environment.hasEscaped(object)) return false;
  for (const int index : at({object}))
    for (const Statement &statement : region.statements)
      for (const Access &access : statement.accesses) {
        if (access.variable != index) continue;
        const Variable &variable = region.variables[index];
        const isl::map elements = call(isl_map_project_out, access.cells, isl_dim_out,
                                       rankOut(access.cells) - variable.fieldRank, variable.fieldRank);
        if ((access.site < 0 || !elements.is_single_valued() ||
             (variable.start == Variable::Start::Value &&
              (variable.fieldRank > 0 ||
               variable.type != memory.source.spell(innermostOf(memory[object].type).getUnqualifiedType())))))
          return false;
      }
  return true;
}

std::vector<int> Variables::at(const Lvalue &place) const {
  std::vector<int> found;
  for (int i = 0; i < count(starts); i++)
    if (starts[i].contains(place) || place.contains(starts[i])) found.push_back(i);
  return found;
}

} // namespace loopweave::walk
