// Directives as `auto` writes them, under names that mean the same when a user pastes them.
#pragma once

#include "transforms/autoschedule/Survey.h"

namespace loopweave::autoschedule {

/// One way to schedule some of the loops under an `auto`.
struct Recipe {
  int pragma = -1;                                     ///< The one that `auto` stands in.
  std::vector<Directive> directives = {};              ///< They go at its end.
  std::vector<std::pair<int, Directive>> onNests = {}; ///< Each goes before that source loop.

  void append(const Recipe &more);
  /// For loops that already run on a thread.
  Recipe withoutThreads() const;
};

/// One idea for some loops: the full recipe, and then lesser forms of it, in case that is refused.
using Proposal = std::vector<Recipe>;

/// The ways to schedule some loops.
struct Choice {
  std::vector<int> statements = {};
  std::vector<Proposal> proposals = {}; ///< The most promising first.
  /// If none is legal or gains: choices for the parts of those loops.
  std::function<std::vector<Choice>()> otherwise = {};
  bool partsCompete = false; ///< Those may also beat a proposal that gains.
  bool isOwed = false;       ///< It completes a schedule of the user's, and so need not gain.
  std::vector<std::string> advice = {};
};

std::string spelled(const std::vector<Recipe> &recipes);
/// They do more than put loops on threads and lanes.
bool changesOrder(const std::vector<Recipe> &recipes);

using Names = std::vector<std::string>;

Directive directiveAt(const Location &location, const std::string &name, const Names &words,
                      const std::vector<std::int64_t> &sizes = {});
/// With two digits, since it is only an estimate, and no more than a directive takes.
std::int64_t roundedCount(double number);

/// Writes a recipe for one nest at a time. Loops are given by their bare names.
class Writer {
public:
  Writer(const Survey &survey, const Nest &nest);

  /// Loop names now speak of these leaves. They also reach other leaves' loops, but only outside the first `depth`.
  void focus(Span leaves, int depth);
  void focus(const Nest &nest) { focus(nest.leaves, nest.depth); }
  /// What the nest answers to as a stage.
  std::string stageName(const Nest &nest);
  std::string qualified(const std::string &loop) const { return stage.empty() ? loop : stage + "." + loop; }

  Directive directive(const std::string &name, const Names &words, const std::vector<std::int64_t> &sizes = {}) const {
    return directiveAt(survey.location, name, words, sizes);
  }
  Directive &add(const std::string &name, const Names &loops, const std::vector<std::int64_t> &sizes = {});
  void addVerbatim(const std::string &name, const Names &words) { recipe.directives.push_back(directive(name, words)); }

  struct Halves {
    std::string outer, inner;
  };
  Halves split(const std::string &loop, std::int64_t size);
  /// Splits off blocks, and leaves the name to the loop inside them. Returns the name of the loop over the blocks.
  std::string block(const std::string &loop, std::int64_t size, const std::string &suffix = "c");
  std::string fuse(const std::string &outer, const std::string &inner);
  /// Returns the outer loops' names, and then the inner ones'.
  Names tile(const Names &loops, const std::vector<std::int64_t> &sizes, const std::string &name = "tile");
  void cache(int variable, const std::string &loop);

  /// Adds `parallel` or `wavefront`, which starts threads only where the nest has work for so many starts.
  void threads(const std::string &name, const Names &loops, const Nest &nest, double starts, bool uneven = false);
  /// The same for a loop that has its threads already. Returns false if the nest never has the work.
  bool limitThreads(const std::string &loop, const Nest &nest, double starts, bool uneven = false);
  /// Lets the results of a nest bypass the cache, if they are large and nothing here reads them.
  void stream(const Nest &nest);
  /// Vectorizes the innermost loops of these nests that suit lanes.
  void lanes(const std::vector<Nest> &nests);

  Recipe recipe;

private:
  bool keepsUsersClauses(const Nest &nest, bool isPlain) const;
  std::string fresh(const std::string &wanted);
  void nameLoops(Directive &made, const Names &names, const Names &defaults) const;
  std::string nameOfSourceLoop(int statement, int level);

  const Survey &survey;
  std::string stage;
  std::set<std::string> taken;
};

} // namespace loopweave::autoschedule
