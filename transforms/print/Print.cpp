#include "transforms/print/Print.h"

#include "transforms/print/Directives.h"
#include "transforms/print/Expressions.h"
#include "transforms/print/Listing.h"

#include <stdexcept>

namespace loopweave::print {
namespace {

using ir::Code;

/// One call for each kind of statement.
class Printer {
public:
  Printer(Listing &listing, Printing &output) : listing(listing), output(output) {}

  void print(const Code &code) {
    for (const ir::Stmt &statement : code.statements) std::visit(*this, statement.node);
  }

  void operator()(const ir::Evaluate &node) { listing.add(lineOf(node)); }
  void operator()(const ir::StreamStore &node) { listing.add(lineOf(node)); }
  void operator()(const ir::Declare &node) { listing.addSource(spell(node.definition, output)); }
  void operator()(const ir::UserCode &node) { listing.addSource(spell(node.text, output), node.location, node.indent); }
  void operator()(const ir::LocalScope &node) { block("{", node.body); }

  void operator()(const ir::Allocate &node) {
    for (const ir::HeapBuffer &buffer : node.buffers) allocate(buffer);
    print(node.body);
    for (const ir::HeapBuffer &buffer : node.buffers) listing.add("__builtin_free(" + buffer.memory + ");");
  }

  void operator()(const ir::If &node) {
    const std::string head = (node.isConstexpr ? "if constexpr (" : "if (") + spell(node.test, output) + ") ";
    if (const std::string line = node.otherwise.empty() ? oneLine(node.body) : ""; !line.empty())
      return listing.add(head + line);
    block(head + "{", node.body, node.otherwise.empty());
    if (!node.otherwise.empty()) block("} else {", node.otherwise);
  }

  void operator()(const ir::For &node) {
    if (const std::string directive = directiveOf(node, output); !directive.empty()) listing.add(directive);
    const ir::LoopHead &head = node.head;
    const std::string counter = spell(head.counter, output);
    block("for (" + (head.type ? spell(*head.type, output.target) + " " : "") + counter + " = " +
              spell(head.from, output) + "; " + spell(ir::less(head.counter, head.to), output) + "; " + counter +
              (head.step == 1 ? "++" : " += " + std::to_string(head.step)) + ") {",
          node.body);
  }

  void operator()(const ir::While &node) { block("while (" + spell(node.test, output) + ") {", node.body); }

  void operator()(const ir::Version &node) {
    const std::string &processor = node.processor.name, done = spell(node.done, output);
    const bool mayFuse = node.rounds && processor == "avx512";
    listing.addSource("#if " + output.use("LOOPWEAVE_VERSIONS") + (mayFuse ? " && !LOOPWEAVE_AVX512_WOULD_FUSE" : ""));
    listing.add("if (!" + done + " && loopweave_runs_" + processor + "()) {");
    listing.nest([&] {
      output.processor = processor;
      block("LOOPWEAVE_VERSION(" + processor + ") {", node.body, false);
      output.processor.clear();
      listing.add("} LOOPWEAVE_RUN_VERSION;");
      listing.add(done + " = 1;");
    });
    listing.add("}");
    listing.addSource("#endif");
  }

  void operator()(const ir::Team &node) { listing.add(directiveOf(node, output)), block("{", node.body); }
  void operator()(const ir::DeviceTeam &node) { listing.add(directiveOf(node, output)), block("{", node.body); }
  void operator()(const ir::Synchronize &node) { listing.add(directiveOf(node, output)), print(node.body); }
  void operator()(const ir::DeviceCode &node) { listing.add(directiveOf(node, output)), print(node.body); }
  void operator()(const ir::DeclareReduction &node) { listing.add(directiveOf(node, output)); }
  void operator()(const ir::Transfer &node) { listing.add(directiveOf(node, output)); }

  void operator()(const ir::Quiet &node) {
    // In the order of Silence.
    static constexpr std::array Macros{"LOOPWEAVE_QUIET", "LOOPWEAVE_QUIET_BOUNDS", "LOOPWEAVE_QUIET_EXTENSIONS"};
    listing.add(Macros.at(static_cast<std::size_t>(node.silence)));
    print(node.body);
    listing.add(output.use("LOOPWEAVE_END_QUIET"));
  }

  template <class Node> void operator()(const Node &) { throw std::logic_error("no pass has lowered a statement"); }

private:
  void block(const std::string &opening, const Code &body, bool closes = true) {
    listing.add(opening);
    listing.nest([&] { print(body); });
    if (closes) listing.add("}");
  }

  std::string lineOf(const ir::Evaluate &node) { return asStatement(node.expression, output); }

  std::string lineOf(const ir::StreamStore &node) {
    const ir::Expr to = node.to.is(ir::Expr::Kind::Name) ? node.to : ir::parenthesized(node.to);
    return asStatement(ir::invoke(node.isLine ? "loopweave_stream_line" : "loopweave_stream_words", {to, node.from}),
                       output);
  }

  /// Empty unless the code is one simple statement of ours.
  std::string oneLine(const Code &code) {
    if (code.statements.size() != 1) return "";
    if (const auto *store = code.statements[0].as<ir::StreamStore>()) return lineOf(*store);
    const auto *simple = code.statements[0].as<ir::Evaluate>();
    return simple ? lineOf(*simple) : "";
  }

  void allocate(const ir::HeapBuffer &buffer) {
    const Target &target = output.target;
    const std::string &type = buffer.type, &memory = buffer.memory, &size = target.sizeType;
    // A narrower type could wrap around to a request that succeeds.
    const std::string tooLarge = size == target.addressType()
                                     ? ""
                                     : spell(buffer.elements, output, ir::Precedence::Shift) + " > (" +
                                           target.wideType + ")((__PTRDIFF_MAX__ - 64) / sizeof(" + type +
                                           ")) ? (char *)0 : ";
    listing.add("char *const " + memory + " = " + tooLarge + "(char *)__builtin_malloc(sizeof(" + type + ") * (" +
                size + ")" + spell(buffer.elements, output, ir::Precedence::Unary) + " + 64);");
    listing.add("if (!" + memory + ") __builtin_abort();");
    listing.add(type + " *const __restrict " + buffer.name + " = (" + type + " *)(void *)(" + memory + " + (-(" + size +
                ")" + memory + " & 63));");
  }

  Listing &listing;
  Printing &output;
};

} // namespace

std::string printCode(const Code &code, const std::string &margin, Printing &output) {
  Listing listing(margin);
  Printer(listing, output).print(code);
  return listing.text();
}

} // namespace loopweave::print
