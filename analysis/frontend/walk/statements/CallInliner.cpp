#include "analysis/frontend/walk/statements/CallInliner.h"

#include "analysis/frontend/walk/statements/DeviceCopies.h"
#include "analysis/frontend/walk/statements/DeviceMembers.h"
#include "analysis/frontend/walk/statements/Relocation.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopweave::walk {
namespace {

const CallExpr *callOf(const Node &node) { return cast<CallExpr>(static_cast<const Expr *>(node.first)); }

/// Whether the code binds a reference to the variable that could tell a constant from a variable, or a copy from it.
bool isBoundIn(const Stmt *code, const VarDecl &variable) {
  std::set<const Stmt *> reads;
  return findNode(code, [&](const Stmt *node) {
    const auto *load = dyn_cast<CastExpr>(node);
    if ((load && load->getCastKind() == CK_LValueToRValue) || roleOf(node) != Role::None)
      for (const Stmt *operand : node->children()) reads.insert(cast<Expr>(operand)->IgnoreParenImpCasts());
    return isa<DeclRefExpr>(node) && variableOf(node) == &variable && !reads.contains(node);
  });
}

/// The container or span from which a call makes the span that it passes by value.
const Expr *viewedBy(const ParmVarDecl &parameter, const Expr *argument) {
  const auto *made = dyn_cast<CXXConstructExpr>(argument->IgnoreImplicit());
  const bool isSpan = !parameter.getType()->isReferenceType() && knownAs(parameter.getType()) == Known::Span;
  return isSpan && made && made->getNumArgs() == 1 ? made->getArg(0) : nullptr;
}

/// The text of an object or a pointer, converted as the call converts it.
Text asPassed(const Source &source, const Expr *argument, const Text &text, const FunctionDecl &callee) {
  if (!isConvertedFor(argument, callee)) return variableOf(argument) ? text : around("(", text, ")");
  return around("((" + source.spell(argument->getType()) + (argument->isGLValue() ? " &" : "") + ")(", text, "))");
}

} // namespace

CallInliner::CallInliner(Memory &memory, const FixpointState &fixpoint, const std::set<std::string> &declaredNames)
    : memory(memory), fixpoint(fixpoint), declaredNames(declaredNames) {
  for (const auto &[node, frame] : fixpoint.frames) calls[frame] = node;
}

/// The argument can stand for its parameter at each use: it names no element that may move, and has the same value all
/// through the call.
bool CallInliner::isPlainName(const Expr *argument, const Marks &marks, const CallExpr *call) {
  return !findNode(argument, [&](const Stmt *node) {
    if (marks.contains(node) && (marks.at(node).access >= 0 || !marks.at(node).expansion.empty())) return true;
    if (const auto *method = dyn_cast<CXXMemberCallExpr>(node))
      return !isHandle(method->getObjectType()) && !isArray(method->getObjectType());
    if (const auto *unary = dyn_cast<UnaryOperator>(node)) return unary->isIncrementDecrementOp();
    if (const auto *binary = dyn_cast<BinaryOperator>(node)) return binary->isAssignmentOp();
    // The model relies on a pointer in memory staying as it is.
    if (const auto *load = dyn_cast<CastExpr>(node); load && load->getCastKind() == CK_LValueToRValue) {
      const VarDecl *variable = variableOf(load);
      return variable ? !memory.constancy.isOnlyNamed(*variable) || modifiedIn(call).contains(variable)
                      : !load->getType()->isPointerType();
    }
    return !isa<DeclRefExpr, MemberExpr, CXXThisExpr, CastExpr, ParenExpr, IntegerLiteral, ArraySubscriptExpr>(node);
  });
}

/// Its variables can be renamed, and each `return` can become a `break`.
bool CallInliner::isSimple(const FunctionDecl &function) {
  if (simple.contains(&function)) return simple[&function];
  const QualType result = function.getReturnType();
  bool can = result->isVoidType() || result->isReferenceType() || result.isTriviallyCopyableType(memory.context);
  // Clang cannot offload a member of a statement expression.
  can &= !result->isRecordType() || !memory.syntax.offloads();
  std::set<const Stmt *> replaceable;
  forEachNode(function.getBody(), [&](const Stmt *node) {
    if (isa<CompoundStmt>(node)) replaceable.insert(node->child_begin(), node->child_end());
    if (const auto *loop = dyn_cast<ForStmt>(node))
      if (const auto *start = dyn_cast_or_null<DeclStmt>(loop->getInit());
          start && start->isSingleDecl() && !loop->getForLoc().isMacroID())
        replaceable.insert(start);
    if (const auto *declared = dyn_cast<DeclStmt>(node))
      can &= replaceable.contains(node) && std::ranges::all_of(declared->decls(), [](const Decl *one) {
               return one->getKind() == Decl::Var && cast<VarDecl>(one)->hasLocalStorage() &&
                      !cast<VarDecl>(one)->getType()->isVariablyModifiedType();
             });
    if (isForLoop(node) || isa<WhileStmt, DoStmt, SwitchStmt>(node)) can &= !findNode(node, llvm::IsaPred<ReturnStmt>);
    can &= !isa<LambdaExpr, LabelStmt>(node);
    return can;
  });
  for (const ParmVarDecl *parameter : function.parameters()) {
    const CXXRecordDecl *record = parameter->getType().getNonReferenceType()->getAsCXXRecordDecl();
    can &= !(record && record->isLambda());
  }
  Relocation relocation(memory, function, "", declaredNames);
  relocation.imports();
  relocation.qualify(function.getBody());
  return simple[&function] = can && !relocation.problem;
}

bool CallInliner::canExpand(const Draft &draft, int frame) {
  if (frame == draft.frame) return true;
  if (!calls.contains(frame)) return false;
  const CallExpr *call = callOf(calls.at(frame));
  return call->getDirectCallee() &&
         call->getDirectCallee()->getCanonicalDecl() == fixpoint.callees.at(frame)->getCanonicalDecl() &&
         isSimple(*fixpoint.callees.at(frame)) &&
         (draft.statement.effects.empty() || !stopsExceptions(*fixpoint.callees.at(frame), memory.sema)) &&
         canExpand(draft, calls.at(frame).second) && !(draft.declarator && draft.declarator->range);
}

/// Whether the statement gets there through the user's own functions alone. Those declared `const` or `pure` stay
/// calls.
bool CallInliner::isUsersCall(const Draft &draft, int frame) {
  if (!calls.contains(frame) || !isa<CallExpr>(static_cast<const Expr *>(calls.at(frame).first))) return false;
  const FunctionDecl &callee = *fixpoint.callees.at(frame);
  if (memory.context.getSourceManager().isInSystemHeader(callee.getLocation()) || callee.hasAttr<ConstAttr>() ||
      callee.hasAttr<PureAttr>() || callee.isConsteval() || !callee.getLocation().isValid() || callee.isDefaulted())
    return false;
  // Clang cannot offload a member access whose object is a statement expression.
  if (!callee.getReturnType()->isArithmeticType() && !callee.getReturnType()->isVoidType()) return false;
  if (calls.at(frame).second != draft.frame) return isUsersCall(draft, calls.at(frame).second);
  const auto holdsCall = [&](const Stmt *code) {
    return code && findNode(code, [&](const Stmt *node) { return node == callOf(calls.at(frame)); });
  };
  return draft.declarator ? holdsCall(draft.declarator->initializer) : std::ranges::any_of(draft.code, holdsCall);
}

void CallInliner::expand(Draft &draft, bool all) {
  if (all) copyMembersBesideArrays(memory, draft.touches, draft.marks);
  replaced.clear();
  for (const auto &[frame, call] : calls)
    if (all && isUsersCall(draft, frame) && canExpand(draft, frame)) replaced.insert(frame);
  redirected.clear();
  for (const auto &[marked, texts] : draft.redirected) {
    if (!canExpand(draft, marked))
      throw Refusal(memory.source.locate(texts.begin()->first),
                    "'" + memory.source.spell(texts.begin()->first) +
                        "' is swapped in the region, and the function that "
                        "uses it here cannot be written out; pass it as an argument");
    for (int frame = marked; frame != draft.frame; frame = calls.at(frame).second) redirected.insert(frame);
  }
  replaced.insert(redirected.begin(), redirected.end());
  std::set<int> needed = replaced;
  for (const auto &[marked, marks] : draft.calleeMarks)
    for (int frame = marked; frame != draft.frame; frame = calls.at(frame).second) needed.insert(frame);
  expandCalls(draft, draft.frame, draft.self, needed);
  std::vector<const Stmt *> copied =
      draft.declarator ? std::vector<const Stmt *>{draft.declarator->initializer} : draft.code;
  for (const Stmt *code : copied) prepareForDevice(draft, draft.frame, code);
  if (!memory.syntax.offloads()) return;
  std::set<const Stmt *> writtenOut;
  for (const int frame : needed) {
    writtenOut.insert(callOf(calls.at(frame)));
    copied.push_back(fixpoint.callees.at(frame)->getBody());
  }
  for (const Stmt *code : copied)
    if (const std::optional<Effect> use = globalBehindCalls(memory, code, writtenOut))
      return draft.statement.hostOnly.push_back(*use);
}

void CallInliner::prepareForDevice(Draft &draft, int frame, const Stmt *code) {
  if (!code || !memory.syntax.offloads()) return;
  copyBoundConstants(memory, code, draft.marksIn(frame));
  copySizesOfSpans(memory, code, draft.marksIn(frame));
  nameOwnersOfMembers(memory, code, frame, draft.marksIn(frame), draft.statement.accesses);
}

/// The sites in a helper such as `return x < 0 ? 0 : row[x];` whose values it returns as they are.
static std::vector<int> returnedReads(const Stmt *call, const Marks &inside) {
  const FunctionDecl *callee = isa<CallExpr>(call) ? cast<CallExpr>(call)->getDirectCallee() : nullptr;
  std::vector<int> reads;
  if (!callee || !callee->getReturnType()->isRealType()) return reads;
  const std::function<void(const Expr *)> add = [&](const Expr *value) {
    if (!callee->getASTContext().hasSameUnqualifiedType(value->getType(), callee->getReturnType())) return;
    const auto mark = inside.find(value);
    if (mark != inside.end() && mark->second.access >= 0 && !mark->second.isPointer)
      reads.push_back(mark->second.access);
    else if (const auto *choice = dyn_cast<ConditionalOperator>(value))
      add(choice->getTrueExpr()), add(choice->getFalseExpr());
    else if (isa<ParenExpr, ImplicitCastExpr>(value))
      add(cast<Expr>(*value->child_begin()));
  };
  findNode(callee->getBody(), [&](const Stmt *node) {
    if (const auto *exit = dyn_cast<ReturnStmt>(node); exit && exit->getRetValue()) add(exit->getRetValue());
    return false;
  });
  return reads;
}

void CallInliner::expandCalls(Draft &draft, int frame, const std::string &self, const std::set<int> &needed) {
  if (draft.redirected.contains(frame))
    for (const auto &[node, text] : draft.redirected[frame]) {
      Mark &mark = draft.marksIn(frame)[node];
      mark.replacement = {{text}};
      mark.changesType = true;
    }
  // Calls are numbered as they are entered, so those in an argument come first.
  for (const int callee : needed)
    if (calls.at(callee).second == frame) {
      prepareForDevice(draft, frame, callOf(calls.at(callee)));
      Text text = expansion(draft, callee, self, needed);
      Mark &mark = draft.marksIn(frame)[callOf(calls.at(callee))];
      mark.returned = returnedReads(callOf(calls.at(callee)), draft.marksIn(callee));
      // A call that is the site of an access goes whole.
      (redirected.contains(callee) || (replaced.contains(callee) && mark.access < 0) ? mark.replacement
                                                                                     : mark.expansion) =
          std::move(text);
    }
}

Text CallInliner::expansion(Draft &draft, int frame, const std::string &outerSelf, const std::set<int> &needed) {
  const Source &source = memory.source;
  const FunctionDecl &function = *fixpoint.callees.at(frame);
  const CallOperands call = splitCall(callOf(calls.at(frame)));
  const Marks &outer = draft.marksIn(calls.at(frame).second);
  Marks &marks = draft.marksIn(frame);
  const auto nameOf = [&](const VarDecl *variable) {
    return memory.names.freshFor(variable, frame, variable->getNameAsString());
  };
  Text start;

  const CallExpr *written = callOf(calls.at(frame));
  std::string self = outerSelf;
  const bool isOnThis = call.object && isa<CXXThisExpr>(call.object->IgnoreParenImpCasts());
  if (call.object && !isLambdaCallOperator(&function) && (!isOnThis || isConvertedFor(call.object, function))) {
    const Text object =
        asPassed(source, call.object,
                 isOnThis ? Text{{self.empty() ? "this" : self}} : source.render(call.object, outer), function);
    const bool isPlain = isPlainName(call.object, outer, written);
    self = isPlain ? plainText(object) : memory.names.freshFor(&function, frame, "self");
    if (!isPlain) append(start, around("auto &&" + self + " = ", object, "; (void)" + self + "; "));
    self = (call.object->getType()->isPointerType() ? "(" : "(&") + self + ")";
  }
  std::map<const VarDecl *, Text> names, owners; // The second is what stands before a member's name.

  for (const auto &[parameter, argument] : llvm::zip(function.parameters(), call.arguments)) {
    const QualType type = parameter->getType();
    const VarDecl *passed = variableOf(argument);
    const bool isSameScalar = passed && passed->hasLocalStorage() && passed->getType()->isScalarType() &&
                              !passed->getType().isVolatileQualified() &&
                              memory.constancy.isNeverModified(*parameter) &&
                              memory.context.hasSameUnqualifiedType(passed->getType(), type) &&
                              !isBoundIn(function.getBody(), *parameter) && !argument->isEvaluatable(memory.context);
    const bool isAlias = type->isLValueReferenceType() && (!replaced.empty() || !bindsConstant(*parameter, argument));
    if ((isAlias || isSameScalar) && isPlainName(argument, outer, written)) {
      names[parameter] = asPassed(source, argument, source.render(argument, outer), function);
    } else if (const Expr *viewed = memory.syntax.offloads() ? viewedBy(*parameter, argument) : nullptr;
               viewed && memory.constancy.isNeverModified(*parameter) && isPlainName(viewed, outer, written)) {
      // A copy would name the container in the kernel, and GCC cannot map that.
      names[parameter] =
          around("((" + source.spell(type.getUnqualifiedType()) + ")(", source.render(viewed, outer), "))");
    } else if (type->isPointerType() && memory.constancy.isNeverModified(*parameter) &&
               isPlainName(argument, outer, written) && !isBoundIn(function.getBody(), *parameter)) {
      const bool isVariable = type->isVariablyModifiedType();
      names[parameter] = around(isVariable ? "(" : "((" + source.spell(type.getUnqualifiedType()) + ")(",
                                source.render(argument, outer), isVariable ? ")" : "))");
      const Expr *pointer = argument->IgnoreParenImpCasts();
      const auto *address = dyn_cast<UnaryOperator>(pointer);
      if (pointer->getType()->isPointerType() &&
          memory.context.hasSameUnqualifiedType(pointer->getType()->getPointeeType(), type->getPointeeType()) &&
          !replaced.empty())
        owners[parameter] = address && address->getOpcode() == UO_AddrOf
                                ? around("(", source.render(address->getSubExpr(), outer), ").")
                                : around("(", source.render(pointer, outer), ")->");
    } else {
      // Once the sites have moved, nothing may use it.
      append(start, textOf(source, Declarator{parameter, argument, nameOf(parameter)}, outer));
      start.push_back({" (void)" + nameOf(parameter) + "; "});
    }
  }
  Relocation relocation(memory, function, self, declaredNames);
  for (const Binding &binding : relocation.imports()) {
    const std::string declaration = plainText(binding.declaration);
    start.push_back({(declaration.starts_with("using") ? "" : "__attribute__((unused)) ") + declaration + " "});
  }
  for (auto &[node, mark] : relocation.qualify(function.getBody())) {
    marks[node].replacement = mark.replacement;
    marks[node].expandsMacros = mark.expandsMacros;
  }
  forEachNode(function.getBody(), [&](const Stmt *node) {
    if (const auto *member = dyn_cast<MemberExpr>(node);
        member && isa<FieldDecl>(member->getMemberDecl()) && member->getMemberDecl()->getAccess() != AS_private &&
        member->getMemberDecl()->getIdentifier() && owners.contains(variableOf(member->getBase())))
      marks[node].replacement =
          around("", owners[variableOf(member->getBase())], member->getMemberDecl()->getNameAsString());
    const VarDecl *variable = isa<DeclRefExpr>(node) ? variableOf(node) : nullptr;
    if (variable && variable->getDeclContext() == &function && !variable->isInitCapture())
      marks[node].replacement = names.contains(variable) ? names[variable] : Text{{nameOf(variable)}};
    return true;
  });
  // The copy stands on other lines, and has other names.
  for (const Expr *literal : source.literalsMadeByMacros(function.getBody())) marks[literal].expandsMacros = true;
  expandCalls(draft, frame, self, needed);
  prepareForDevice(draft, frame, function.getBody());

  const QualType type = function.getReturnType();
  const bool isReference = type->isReferenceType();
  const std::string holder = memory.names.freshFor(function.getBody(), frame, "result");
  // A union lets a class start without a constructor.
  const bool isInUnion = memory.target.isCxx && type->isRecordType();
  const std::string result = isInUnion ? holder + ".value" : holder;
  const QualType kept =
      isReference ? memory.context.getPointerType(type.getNonReferenceType()) : type.getUnqualifiedType();
  const auto valueOf = [&](const ReturnStmt *exit) {
    const bool isList = isa<InitListExpr>(exit->getRetValue()->IgnoreImplicit());
    if (isList) return around(source.spell(kept), source.render(exit->getRetValue(), marks), "");
    if (!isReference && isConvertedByClass(exit->getRetValue()))
      return around("__extension__({ " + source.declare(kept, holder + "_") + " = (",
                    source.render(exit->getRetValue(), marks), "); " + holder + "_; })");
    return around(isReference            ? addressOperator(exit->getRetValue()->getType()) + "("
                  : kept->isRecordType() ? "("
                                         : "(" + source.spell(kept) + ")(",
                  source.render(exit->getRetValue(), marks), ")");
  };
  const auto *body = cast<CompoundStmt>(function.getBody());
  const auto *only = body->size() == 1 ? dyn_cast<ReturnStmt>(body->body_front()) : nullptr;
  std::vector<const Stmt *> nodes;
  forEachNode(body, [&](const Stmt *node) { return nodes.push_back(node), true; });
  // Inner ones first, since a statement expression may hold declarations.
  for (const Stmt *node : llvm::reverse(nodes)) {
    Text text;
    if (const auto *declared = dyn_cast<DeclStmt>(node))
      for (const Decl *one : declared->decls()) {
        const auto *variable = cast<VarDecl>(one);
        append(text, around("__attribute__((unused)) ",
                            textOf(source, Declarator{variable, variable->getInit(), nameOf(variable)}, marks), " "));
      }
    // One expression, because the `;` after a `return` is not part of it.
    if (const auto *exit = dyn_cast<ReturnStmt>(node); exit && !(exit == only && only->getRetValue()))
      text = !exit->getRetValue() ? Text{{"break"}}
                                  : around("__extension__({ " + (type->isVoidType() ? "" : result + " = "),
                                           valueOf(exit), "; break; })");
    if (!text.empty()) marks[node].replacement = text;
  }
  if (only && only->getRetValue()) {
    append(start, valueOf(only));
  } else {
    if (isInUnion)
      start.push_back({"union { char none; " + source.declare(kept, "value") + "; } " + holder + " = {0}; "});
    else if (!type->isVoidType())
      start.push_back(
          {source.declare(kept, result) + (kept->isRecordType() ? "; " : " = (" + source.spell(kept) + ")0; ")});
    append(start,
           around("do ", source.render(body, marks), " while (0); " + (type->isVoidType() ? "(void)0" : result)));
  }
  return around(isReference ? "(*__extension__({ " : "(__extension__({ ", start, "; }))");
}

} // namespace loopweave::walk
