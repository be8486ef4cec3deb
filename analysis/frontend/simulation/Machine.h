// The state of a simulated run. It takes the paths that it can decide, and the first iterations of each loop. The rest
// it runs in doubt, which notes no access and only makes less known of memory.
#pragma once

#include "analysis/frontend/simulation/History.h"

#include <clang/AST/ASTContext.h>

namespace loopweave::simulation {

/// Thrown where the run cannot go on. The construct that it is in gives no verdict.
struct Abandoned {};

/// How a statement ends. Several may be or-ed.
enum Exit : std::uint8_t { Onward = 0, Breaks = 1, Continues = 2, Returns = 4 };

enum class Certainty : std::uint8_t {
  Sure,
  Either, ///< This branch runs or its sibling does.
  Doubtful,
};

using Addresses = std::map<const clang::ValueDecl *, Datum>;

struct Activation {
  const clang::FunctionDecl *function = nullptr;
  Addresses variables = {};
  Datum self = {};
  const clang::Expr *userCall = nullptr;  ///< In a library's function: the user's call that has led there.
  const clang::Expr *outerCall = nullptr; ///< The call in the body of the innermost simd loop that has.
  std::optional<Datum> result = {};
};

/// Where the running code stands among the threads.
struct Strand {
  std::vector<Fork> forks;
  std::vector<HeldLock> locks;
  std::string counters;
  Datum thread = {0}, threads = {1}, team = {0};
  int task = 0;      ///< What its tasks have as their parent.
  int ownFence = 0;  ///< The objects from here on are the thread's own.
  int laneStart = 0; ///< The time.
  /// It may have waited for another thread, in a way that the history does not show. No more is noted.
  bool mayHaveWaited = false;
  /// The size of the history at a call of unseen code that gave a value. A second one may release what that has locked.
  std::optional<std::size_t> firstUnseen;
};

/// What the runs of one translation unit have found.
struct Observations {
  std::vector<Collision> collisions;
  std::set<const clang::Stmt *> reached; ///< The constructs that have been simulated.
  /// The loops for which a run knows a size or a number of threads that their text does not show.
  std::set<const clang::Stmt *> sized;
};

class Machine {
public:
  Machine(const clang::FunctionDecl &entry, Observations &observed);

  clang::ASTContext &context;
  Observations &observed;
  KnownMemory memory;
  History history;
  Strand strand;
  std::deque<Activation> frames;
  Certainty certainty = Certainty::Sure;
  std::map<const clang::CXXRecordDecl *, Activation> closures;
  const clang::Expr *discarded = nullptr; ///< The expression that is the current statement.
  bool hasOneThread = false;              ///< The program has asked for that.

  std::vector<Polynomial> large; ///< Taken to be greater than any constant.
  std::optional<Polynomial> gap; ///< In the last comparison: the side that is to be greater, less the other.
  bool usesLarge = false;        ///< A comparison has been decided by what is large.

  std::int64_t steps = 0;
  std::int64_t allowance = 40000; ///< The steps that the next loop may take.
  /// Throws `Abandoned` once the run is too long.
  void step();

  Activation &frame() { return frames.back(); }
  bool isSure() const { return certainty == Certainty::Sure; }
  Datum addressOf(const clang::VarDecl &variable);
  /// Nothing for the types whose values are not followed.
  std::optional<CellType> cellOf(clang::QualType type) const;
  void note(const Datum &address, bool isWrite, const clang::Expr *site, const clang::Expr *whole = nullptr);

  /// Runs code whose `caught` exits lead to its end. Returns the exit that it is sure to take; after one that it may
  /// take, the run is in doubt.
  unsigned rejoin(unsigned caught, llvm::function_ref<unsigned()> code, Certainty entered = Certainty::Sure);
  void perhaps(llvm::function_ref<unsigned()> code) { rejoin(Onward, code, Certainty::Doubtful); }
  /// Runs code that may run any number of times.
  void repeatedly(llvm::function_ref<unsigned()> code);

private:
  void doubt(Certainty level);
  void preset(const Datum &address, clang::QualType type, const clang::APValue &value);

  Addresses lasting; ///< Globals, and the locals from before the run.
  unsigned possibleExits = 0;
};

} // namespace loopweave::simulation
