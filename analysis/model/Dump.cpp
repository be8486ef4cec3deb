#include "analysis/model/Dump.h"

#include "analysis/model/Strings.h"

#include <sstream>

namespace loopweave {
namespace {

std::string marked(const Text &text) {
  return join(text, "", [](const Piece &piece) {
    if (piece.dimension >= 0) return "#" + std::to_string(piece.dimension);
    if (piece.access >= 0) return "{" + std::to_string(piece.access) + "|" + piece.text + "}";
    return piece.parts.empty() ? piece.text : piece.text + "<<" + marked(piece.parts) + ">>";
  });
}

void dumpVariable(std::ostream &out, const Variable &variable) {
  static const char *const layouts[] = {"flat", "nested", "rows", "owned"};
  out << variable.type << " " << variable.name << " (" << join(variable.names, ", ") << ") "
      << layouts[static_cast<int>(variable.layout)] << " base " << variable.base << " address " << variable.address;
  for (const Axis &axis : variable.axes) {
    out << " [stride " << axis.stride;
    if (axis.extent) out << " extent " << *axis.extent;
    out << "]";
  }
  if (variable.knownSize) out << " size " << *variable.knownSize;
  if (variable.localDepth >= 0) out << " depth " << variable.localDepth;
  out << " owner " << variable.owner << " class " << variable.aliasClass << (variable.fieldRank ? " fields" : "")
      << (variable.exclusive ? " exclusive" : "") << (variable.invariant ? " invariant" : "")
      << (variable.isLocal ? " local" : "") << (variable.liveOut ? " live-out" : "")
      << (variable.allocation ? " allocated" : "") << "\n";
}

void dumpStatement(std::ostream &out, const Region &region, const Statement &statement) {
  out << "statement in " << join(statement.loops, " ", [&](int loop) { return region.loops[loop].name; }) << ": "
      << statement.domain << "\n";
  for (const Counter &counter : statement.code.counters)
    out << "  counter " << counter.type.spelling << " " << counter.name << " = " << counter.value << "\n";
  for (const Binding &binding : statement.code.bindings)
    out << "  binding after " << binding.countersBefore << ": " << marked(binding.declaration) << "\n";
  out << "  code " << marked(statement.code.text) << "\n";
  for (const Access &access : statement.accesses) {
    out << (access.isWrite ? "  write " : "  read ") << access.spelling << " of " << access.variable << " site "
        << access.site << (access.certain ? " " : " maybe ")
        << (access.reduction != Reduction::None ? "reduction " : "") << access.cells.gist_domain(statement.domain);
    if (!access.crossing.is_equal(access.cells)) out << " crossing " << access.crossing.gist_domain(statement.domain);
    if (!access.subscripts.empty()) out << " subscripts " << join(access.subscripts, ", ", marked);
    out << "\n";
  }
  for (const Effect &effect : statement.effects) out << "  effect " << effect.description << "\n";
  for (const Effect &effect : statement.hostOnly) out << "  host only " << effect.description << "\n";
}

} // namespace

std::string dump(const Region &region) {
  std::ostringstream out;
  for (const Binding &binding : region.preamble) out << "preamble " << marked(binding.declaration) << "\n";
  for (const Parameter &parameter : region.parameters)
    out << "parameter " << parameter.type.spelling << " " << parameter.name << " = " << parameter.text << "\n";
  out << "assumptions " << region.assumptions << "\nfacts " << region.facts << "\n";
  for (const std::string &condition : region.conditions) out << "condition " << condition << "\n";
  for (int i = 0; i < count(region.variables); i++) dumpVariable(out << "variable " << i << ": ", region.variables[i]);
  for (const SourceLoop &loop : region.loops)
    out << "loop " << loop.name << " width " << loop.width << " stage " << join(loop.stageNames, ", ")
        << (loop.openmp ? " openmp" : "") << "\n";
  for (const Statement &statement : region.statements) dumpStatement(out, region, statement);
  for (const Pragma &pragma : region.pragmas)
    out << "pragma " << join(pragma.directives, " ", std::mem_fn(&Directive::spelling)) << ": loop " << pragma.loop
        << " depth " << pragma.depth << " statements " << pragma.first << " to " << pragma.last << " of "
        << pragma.blockFirst << " to " << pragma.blockLast << "\n";
  for (const FinalValue &value : region.finalValues) out << "final " << value.lvalue << " = " << value.value << "\n";
  return out.str();
}

} // namespace loopweave
