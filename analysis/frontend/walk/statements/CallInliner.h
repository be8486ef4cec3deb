// Lets storage move although it is used inside a called function, by writing the call out.
//
//   slope(t, i)   with   float slope(const float *a, int k) { return a[k + 1] - a[k]; }
//
// has the parts `__extension__({ int k_0 = i; (float)(t[k_0 + 1] - t[k_0]); })`, with a site on each element.
#pragma once

#include "analysis/frontend/walk/statements/Draft.h"

namespace loopweave::walk {

class CallInliner {
public:
  CallInliner(Memory &memory, const FixpointState &fixpoint, const std::set<std::string> &declaredNames);

  /// Whether every call from the statement down to this one can be written out.
  bool canExpand(const Draft &draft, int frame);
  /// Gives an expansion to the mark of each call that has marks inside.
  /// With `all`, for a device, the user's other calls are written out too, and for good: a device may lack the
  /// function, and cannot reach what it finds through `this`, a capture or a global.
  void expand(Draft &draft, bool all);

private:
  bool isUsersCall(const Draft &draft, int frame);
  bool isPlainName(const clang::Expr *argument, const Marks &marks, const clang::CallExpr *call);
  bool isSimple(const clang::FunctionDecl &function);
  void prepareForDevice(Draft &draft, int frame, const clang::Stmt *code);
  Text expansion(Draft &draft, int frame, const std::string &outerSelf, const std::set<int> &needed);
  void expandCalls(Draft &draft, int frame, const std::string &self, const std::set<int> &needed);

  Memory &memory;
  const FixpointState &fixpoint;
  const std::set<std::string> &declaredNames;
  std::map<int, Node> calls; ///< By frame: the call, and the frame that it is in.
  std::map<const clang::FunctionDecl *, bool> simple;
  std::set<int> replaced;   ///< The frames whose calls are written out for good.
  std::set<int> redirected; ///< Those among them that read something swapped.
};

} // namespace loopweave::walk
