// The integers of a region: polynomials over atoms, and their way into isl.
#pragma once

#include "analysis/frontend/walk/algebra/Polynomial.h"
#include "analysis/model/Region.h"

#include <deque>

namespace loopweave::walk {

struct Alternative {
  isl::set where; ///< `{ [instance] }`: where it may be the one.
  Polynomial value;
  std::vector<Polynomial> positive = {}; ///< What is at least 1 whenever it is the one, and is not linear.
};

/// A function or relation of an atom has the rank of the place where it was made, and is extended on use.
struct Atom {
  enum class Kind : std::uint8_t {
    Dimension, ///< Of the domain.
    Parameter, ///< Does not change in the region. It enters the model only if something there uses it.
    Piecewise, ///< `value` gives it exactly.
    Data,      ///< Depends on data, and lies in `range` if that is set.
    Choice,    ///< One of `alternatives`, some of which are not affine.
    Half,      ///< Of `doubled`, which is even but not affine.
  } kind = Kind::Data;
  int position = -1;
  Parameter parameter = {};
  std::set<int> holders = {}; ///< The memory that a parameter was read from.
  std::optional<isl::pw_aff> value = {};
  std::optional<isl::map> range = {};
  std::vector<Alternative> alternatives = {}; ///< Also kept for a choice that `value` or `range` describes.
  Polynomial doubled = {};
  /// For a parameter that bounds the entries of an index list, or how far they lie from their own subscripts.
  enum class Scan : std::uint8_t { None, Entry, Distance } scan = Scan::None;
  bool invariant = false;
  bool exact = false;
};

/// Something that the model takes for granted: at the instances in `where`, `value` is not below `least`, and not above
/// `most`.
struct Need {
  Polynomial value;
  isl::set where;
  std::optional<isl::val> least, most;
};

isl::val leastOf(const IntegerType &type);
isl::val mostOf(const IntegerType &type);
isl::val wrappedInto(const IntegerType &type, std::int64_t number);

/// The same set or relation on `rank` dimensions; the new ones come last and are free.
isl::set lift(const isl::set &set, int rank);
isl::map lift(const isl::map &relation, int rank);
bool involvesDimensions(const isl::set &set);

class Symbols {
public:
  /// `freshName` turns a hint into an identifier that means nothing yet.
  Symbols(std::string wideType, std::function<std::string(const std::string &)> freshName)
      : wideType(std::move(wideType)), freshName(std::move(freshName)) {}

  const Atom &operator[](int atom) const { return atoms[atom]; }

  Polynomial dimension(int position);
  /// The value of `text`, which may use earlier parameters. If `plain`, the text is the name of an `int`.
  Polynomial parameter(const std::string &text, const IntegerType &type, std::set<int> holders = {},
                       bool plain = false);
  Polynomial wideParameter(const std::string &text) { return parameter(text, {wideType, 64, true}); }
  /// The same, with a name that is made from `hint`.
  Polynomial named(const std::string &text, const std::string &hint, const IntegerType &type, std::set<int> holders,
                   Atom::Scan role = Atom::Scan::None);
  Polynomial piecewise(const isl::pw_aff &value);
  Polynomial data(std::optional<isl::map> range = {});
  Polynomial between(const isl::val &least, const isl::val &most);
  /// Exact if no two of the sets meet.
  Polynomial choice(const std::vector<Alternative> &alternatives, int rank);
  /// For an exact value that is even whatever its atoms are, as `i * (i + 1)` is.
  std::optional<Polynomial> half(const Polynomial &value);
  /// Twice the value, with each half in it written out.
  Polynomial twice(const Polynomial &value) const;
  /// The value with each piecewise atom written out that is one affine function all over `where`.
  Polynomial unfolded(const Polynomial &value, const isl::set &where);
  /// Invariants that the value lies between, if it is linear but for invariant factors, and bounded.
  std::optional<std::pair<Polynomial, Polynomial>> extremes(const Polynomial &value, const isl::set &where);
  /// Those bound each term by itself, so the corners of a triangle may lie beyond all values.
  bool reachesExtremes(const Polynomial &value, const isl::set &where);

  using Operation = std::function<isl::pw_aff(const isl::pw_aff &, const isl::pw_aff &)>;
  /// Applies an exact operation to two values, or to everything in their ranges.
  Polynomial combine(const Polynomial &left, const Polynomial &right, int rank, const Operation &operation);

  bool isInvariant(const Polynomial &polynomial) const;
  bool isExact(const Polynomial &polynomial) const;
  /// A sum of multiples of atoms, once each product of invariants is a parameter of its own.
  bool isLinear(const Polynomial &polynomial) const;
  /// With a parameter for each product of atoms, which have to be invariant.
  Polynomial linearized(const Polynomial &polynomial);
  /// Maps each product of varying atoms to the invariant that multiplies it.
  std::map<Monomial, Polynomial> coefficients(const Polynomial &polynomial) const;

  /// `{ [instance] -> value }`, if the polynomial is exact and linear.
  std::optional<isl::pw_aff> affine(const Polynomial &polynomial, int rank);
  /// `{ [instance] -> [value] }`: all that it may be.
  isl::map range(const Polynomial &polynomial, int rank);
  /// Replaces by their alternatives the choices that hide a stride.
  std::vector<Alternative> expand(const Alternative &start) const;

  /// A formula for an exact polynomial, computed in `type`. Binds as tightly as a cast.
  std::string spell(const Polynomial &polynomial, const std::string &type) const;
  std::string spell(const Polynomial &polynomial) const;
  /// One that is right once it is cast to `type`, though it may wrap around or pass the limit of a signed number.
  std::string spellAs(const Polynomial &polynomial, const IntegerType &type, bool wraps) const;

  /// The set for any value of the parameters that have such a role, or for `Entry` either role.
  isl::set unscanned(isl::set set, Atom::Scan role = Atom::Scan::Entry) const;
  bool isBoundedByScan(const Polynomial &polynomial) const;

  /// The part of the set in which its parameters have values of their types.
  isl::set possible(isl::set set) const;
  isl::set projectedOut(isl::set set, const std::function<bool(const Parameter &)> &goes) const;
  /// An unsigned parameter of 64 bits is negative in the output if its top bit is set.
  isl::set withoutWrapped(isl::set set) const;
  /// The instances among `where` at which a need on a linear value may fail.
  isl::set failures(const Need &need, const isl::set &where);
  /// A C condition on the parameters that implies a need, which does not have to be linear.
  std::optional<std::string> sufficientCondition(const Need &need, const isl::set &where);

  /// The parameters among `names` and those that their texts use, each after those it uses.
  std::vector<const Atom *> parametersAmong(std::set<std::string> names) const;

private:
  std::vector<const Parameter *> parametersOf(const isl::set &set) const;

  Polynomial add(Atom atom);
  Polynomial productParameter(const Monomial &factors);
  std::optional<Polynomial> polynomialOf(const isl::aff &function);
  /// Maps each product of invariants to the part of the value that it multiplies.
  std::map<Monomial, Polynomial> factorsOf(const Polynomial &value) const;

  std::string wideType;
  std::function<std::string(const std::string &)> freshName;
  std::deque<Atom> atoms;
  std::map<std::string, int> byText, byName;
  std::map<int, int> byPosition;
};

} // namespace loopweave::walk
