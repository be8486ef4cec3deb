// The loop IR with a line for each statement, and nesting shown by indentation alone.
#include "transforms/print/Print.h"

#include "analysis/model/Quotes.h"
#include "analysis/model/Strings.h"
#include "transforms/ir/Visit.h"
#include "transforms/print/Directives.h"
#include "transforms/print/Expressions.h"
#include "transforms/print/Listing.h"

namespace loopweave::print {
namespace {

class Dumper {
public:
  Dumper(Listing &listing, Printing &output) : listing(listing), output(output) {}

  void dump(const ir::Code &code) {
    for (const ir::Stmt &statement : code.statements) std::visit(*this, statement.node);
  }

  void operator()(const ir::Evaluate &node) { listing.add(text(node.expression)); }
  void operator()(const ir::Declare &node) { listing.add(spell(node.definition, output)); }
  void operator()(const ir::UserCode &node) { listing.addSource(text(node.text), {}, node.indent); }
  void operator()(const ir::StreamStore &node) { listing.add("stream " + text(node.from) + " to " + text(node.to)); }
  void operator()(const ir::DeclareReduction &node) { listing.add("reduction " + node.name); }
  void operator()(const ir::Transfer &node) { listing.add(directive(node)); }
  void operator()(const ir::LocalScope &node) { dump(node.body); }
  void operator()(const ir::Quiet &node) { listing.add("quiet"), dump(node.body); }

  void operator()(const ir::Let &node) {
    std::set<std::string> names = ir::freeNames(node.body);
    for (const ir::Definition &each : ir::neededBy(node.definitions, names)) listing.add(spell(each, output));
    dump(node.body);
  }

  void operator()(const ir::Allocate &node) {
    for (const ir::HeapBuffer &buffer : node.buffers)
      listing.add("allocate " + buffer.type + " " + buffer.name + "[" + text(buffer.elements) + "]");
    dump(node.body);
  }

  void operator()(const ir::If &node) {
    nested("if " + text(node.test), node.body);
    if (!node.otherwise.empty()) nested("else", node.otherwise);
  }

  void operator()(const ir::For &node) {
    const ir::LoopHead &head = node.head;
    const std::string marks = directive(node);
    nested("for " + text(head.counter) + " in [" + text(head.from) + ", " + text(head.to) + ")" +
               (head.step == 1 ? "" : " by " + std::to_string(head.step)) + (marks.empty() ? "" : ": " + marks),
           node.body);
  }

  void operator()(const ir::Instance &node) {
    for (const ir::StreamedStore &store : node.streamed) listing.add("// streams " + text(store.element));
    if (!node.atomics.empty()) listing.add("// updates atomically");
    dump(node.body);
  }

  void operator()(const ir::ThreadShare &node) {
    nested("share of " + std::to_string(node.part->high + 1) + " points, with " + std::to_string(node.early.size()) +
               " early loads",
           node.body.when(node.exists).after(node.definitions));
  }

  void operator()(const ir::While &node) { nested("while " + text(node.test), node.body); }
  void operator()(const ir::Version &node) { nested("version for " + node.processor.name, node.body); }
  void operator()(const ir::Team &node) { nested(node.isOutside ? "team around the region" : "team", node.body); }
  void operator()(const ir::DeviceTeam &node) { nested("team of the block", node.body); }
  void operator()(const ir::Synchronize &node) { nested(directive(node), node.body); }
  void operator()(const ir::DeviceCode &node) { nested(directive(node), node.body); }

private:
  std::string text(const ir::Expr &expression) { return spell(expression, output); }
  template <class Node> std::string directive(const Node &node) { return directiveOf(node, output); }

  void nested(const std::string &head, const ir::Code &body) {
    listing.add(head);
    listing.nest([&] { dump(body); });
  }

  Listing &listing;
  Printing &output;
};

} // namespace

std::string dumpCode(const ir::Code &code, const Target &target, Options::Offload dialect) {
  Printing output{target, dialect, true};
  Listing listing("");
  Dumper(listing, output).dump(code);
  return withoutQuotes(listing.text());
}

} // namespace loopweave::print
