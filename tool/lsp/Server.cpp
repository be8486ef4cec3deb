#include "tool/lsp/Server.h"

#include "analysis/model/Strings.h"
#include "analysis/model/Vocabulary.h"
#include "tool/Files.h"
#include "tool/Json.h"
#include "tool/Scan.h"
#include "tool/Settings.h"
#include "tool/explain/Formats.h"
#include "tool/lsp/Completion.h"
#include "tool/lsp/Document.h"
#include "tool/lsp/Input.h"
#include "tool/lsp/Offers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/LSP/Transport.h>

namespace loopweave {
namespace {

namespace lsp = llvm::lsp;
namespace fs = std::filesystem;

constexpr llvm::StringLiteral ShowCommand = "loopweave.showRewritten";
enum Severity : std::uint8_t { Error = 1, Warning, Information };

/// Parameters that need no type of their own.
struct Raw {
  json::Value value = nullptr;
};
bool fromJSON(const json::Value &value, Raw &raw, json::Path) {
  raw.value = value;
  return true;
}

json::Value positionIn(const std::string &text, size_t offset) {
  const TextPosition position = positionOf(text, offset);
  return json::Object{{"line", position.line}, {"character", position.column}};
}

json::Value rangeIn(const std::string &text, size_t offset, size_t length) {
  return json::Object{{"start", positionIn(text, offset)}, {"end", positionIn(text, offset + length)}};
}

json::Value wordIn(const std::string &text, size_t offset) {
  const auto isWord = [](char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); };
  return rangeIn(text, offset, std::max<size_t>(1, llvm::StringRef(text).substr(offset).take_while(isWord).size()));
}

size_t offsetIn(const std::string &text, const lsp::Position &position) {
  return offsetOf(text, {position.line, position.character});
}

std::string uriOfPath(const std::string &path) { return llvm::cantFail(lsp::URIForFile::fromFile(path)).uri().str(); }

class Server {
public:
  Server(const FlagSource &flags, const Options &options, unsigned clientProcess)
      : flags(flags), options(options),
        transport(std::make_unique<Input>(
                      client, [this] { refreshAll(); }, [this](const std::string &message) { return admit(message); }),
                  llvm::outs()) {
    client.watch(clientProcess);
  }

  int run() {
    handler.method("initialize", this, &Server::answer<Raw, &Server::initialize>);
    handler.method("shutdown", this, &Server::answer<Raw, &Server::shutdown>);
    handler.method("textDocument/completion", this,
                   &Server::answer<lsp::TextDocumentPositionParams, &Server::completion>);
    handler.method("textDocument/hover", this, &Server::answer<lsp::TextDocumentPositionParams, &Server::hover>);
    handler.method("textDocument/codeAction", this, &Server::answer<lsp::CodeActionParams, &Server::actions>);
    handler.method("workspace/executeCommand", this, &Server::answer<Raw, &Server::execute>);
    handler.notification("textDocument/didOpen", this, &Server::opened);
    handler.notification("textDocument/didChange", this, &Server::changed);
    handler.notification("textDocument/didSave", this, &Server::saved);
    handler.notification("textDocument/didClose", this, &Server::closed);
    llvm::consumeError(transport.run(handler));
    std::error_code ignored;
    if (!shownFolder.empty()) fs::remove_all(shownFolder.c_str(), ignored);
    return phase == Phase::ShutDown ? 0 : 1;
  }

private:
  enum class Phase : std::uint8_t { Starting, Serving, ShutDown };

  /// Whether a message is in order. If not, a request gets an error, and a notification is dropped.
  bool admit(const std::string &text) {
    const auto refuse = [&](const json::Value &id, const std::string &why, lsp::ErrorCode code) {
      transport.reply(id, llvm::make_error<lsp::LSPError>(why, code));
      return false;
    };
    llvm::Expected<json::Value> message = json::parse(text);
    if (!message) return refuse(nullptr, toString(message.takeError()), lsp::ErrorCode::ParseError);
    const json::Object *fields = message->getAsObject();
    const json::Value *id = fields ? fields->get("id") : nullptr;
    const std::optional<llvm::StringRef> method = fields ? fields->getString("method") : std::nullopt;
    if (!fields || fields->getString("jsonrpc") != "2.0" || (!method && !id))
      return refuse(id ? *id : nullptr, "this is not a message of JSON-RPC 2.0", lsp::ErrorCode::InvalidRequest);
    if (!method) return true;
    if (!id) return phase == Phase::Serving || method == "exit";
    if (phase == (method == "initialize" ? Phase::Starting : Phase::Serving)) return true;
    if (phase == Phase::Starting)
      return refuse(*id, "'initialize' must come first", lsp::ErrorCode::ServerNotInitialized);
    return refuse(*id,
                  phase == Phase::Serving ? "'initialize' may come only once" : "only 'exit' may follow 'shutdown'",
                  lsp::ErrorCode::InvalidRequest);
  }

  /// An exception must not unwind through LLVM.
  template <class Parameters, json::Value (Server::*Method)(const Parameters &)>
  void answer(const Parameters &parameters, lsp::Callback<json::Value> reply) {
    try {
      reply((this->*Method)(parameters));
    } catch (const std::exception &error) {
      reply(llvm::make_error<lsp::LSPError>(utf8(error.what()), lsp::ErrorCode::RequestFailed));
    }
  }

  json::Value initialize(const Raw &parameters) {
    const json::Object *object = parameters.value.getAsObject();
    phase = Phase::Serving;
    if (object) client.watch(object->getInteger("processId").value_or(0));
    for (const char *key : {"capabilities", "window", "showDocument"})
      object = object ? object->getObject(key) : nullptr;
    canShowDocument = object && object->getBoolean("support").value_or(false);
    json::Object capabilities{{"textDocumentSync", json::Object{{"openClose", true}, {"change", 1}, {"save", true}}},
                              {"completionProvider", json::Object{{"triggerCharacters", json::Array{"(", ",", "."}}}},
                              {"hoverProvider", true},
                              {"codeActionProvider", true},
                              {"executeCommandProvider", json::Object{{"commands", json::Array{ShowCommand}}}}};
    return json::Object{{"capabilities", std::move(capabilities)},
                        {"serverInfo", json::Object{{"name", "loopweave"}, {"version", LOOPWEAVE_VERSION}}}};
  }

  json::Value shutdown(const Raw &) {
    refreshAll();
    phase = Phase::ShutDown;
    return nullptr;
  }

  void opened(const lsp::DidOpenTextDocumentParams &parameters) {
    Document &document = documents[parameters.textDocument.uri.file().str()];
    std::error_code ignored;
    document.uri = parameters.textDocument.uri.uri();
    document.path = fs::weakly_canonical(parameters.textDocument.uri.file().str(), ignored);
    document.text = parameters.textDocument.text;
    document.version = parameters.textDocument.version;
    document.isStale = true;
  }

  void changed(const lsp::DidChangeTextDocumentParams &parameters) {
    auto found = documents.find(parameters.textDocument.uri.file().str());
    if (found == documents.end()) return;
    Document &document = found->second;
    for (const lsp::TextDocumentContentChangeEvent &change : parameters.contentChanges) {
      const size_t begin = change.range ? offsetIn(document.text, change.range->start) : 0;
      const size_t end = change.range ? offsetIn(document.text, change.range->end) : document.text.size();
      document.text.replace(begin, std::max(begin, end) - begin, change.text);
    }
    document.version = parameters.textDocument.version;
    document.isStale = true;
    unsaved.insert(document.path);
  }

  /// The saved file may be a header of any other, or a change to the build.
  void saved(const lsp::DidCloseTextDocumentParams &) {
    for (auto &[name, document] : documents) {
      document.isStale = true;
      document.forgetCommand();
    }
  }

  void closed(const lsp::DidCloseTextDocumentParams &parameters) {
    documents.erase(parameters.textDocument.uri.file().str());
    transport.notify("textDocument/publishDiagnostics",
                     json::Object{{"uri", parameters.textDocument.uri.uri()}, {"diagnostics", json::Array()}});
  }

  Document &documentAt(llvm::StringRef file) {
    auto found = documents.find(file.str());
    if (found == documents.end()) throw Failure("'" + file.str() + "' is not open");
    return found->second;
  }

  const Document *documentOf(const std::string &path) const {
    for (const auto &[name, document] : documents)
      if (document.path == path) return &document;
    return nullptr;
  }

  std::string textOf(const std::string &path) const {
    if (const Document *document = documentOf(path)) return document->text;
    const auto buffer = llvm::MemoryBuffer::getFile(path);
    return buffer ? (*buffer)->getBuffer().str() : "";
  }

  std::string uriOf(const std::string &path) const {
    return documentOf(path) ? documentOf(path)->uri : uriOfPath(fs::absolute(path));
  }

  Report analyzeText(Document &document, const std::string &text) {
    // A keyword alone will do, since it may be the argument of a macro that makes the pragma.
    const bool mayHavePragma = hasPragma(text) || std::ranges::any_of(Keywords, [&](std::string_view word) {
                                 return llvm::StringRef(text).contains_insensitive(word);
                               });
    return mayHavePragma ? analyzeText(document, text, {options, /*explain=*/true}) : Report();
  }

  Report analyzeText(Document &document, const std::string &text, const Request &request) {
    std::map<std::string, std::string> others;
    for (const auto &[name, other] : documents)
      if (&other != &document && unsaved.contains(other.path)) others[other.path] = other.text;
    return document.analyzeText(text, flags, request, others);
  }

  /// Compile errors are clangd's to show. The first is mentioned, because it keeps the schedules from being checked.
  json::Value diagnosticOf(const Document &document, const Message &message) const {
    const Diagnostic &diagnostic = message.diagnostic;
    json::Array related;
    for (const Note &note : diagnostic.notes) {
      const Location &place = note.location.line != 0 ? note.location : diagnostic.location;
      if (place.line == 0) continue;
      json::Object location{{"uri", uriOf(place.file)}, {"range", wordIn(textOf(place.file), place.offset)}};
      related.push_back(json::Object{{"location", std::move(location)}, {"message", utf8(note.message)}});
    }
    const Severity ownSeverity = message.isError ? Error : Warning;
    const std::string prefix = message.isOurs ? "" : "schedules are not checked until this compiles: ";
    return json::Object{
        {"range", wordIn(document.text, diagnostic.location.file == document.path ? diagnostic.location.offset : 0)},
        {"severity", static_cast<int>(message.isOurs ? ownSeverity : Information)},
        {"source", "loopweave"},
        {"message", utf8(prefix + diagnostic.message)},
        {"relatedInformation", std::move(related)}};
  }

  void refresh(Document &document) {
    if (!std::exchange(document.isStale, false)) return;
    document.report = analyzeText(document, document.text);
    json::Array diagnostics;
    bool mentionErrors = document.report.sawPragma || hasPragma(document.text);
    for (const Message &message : document.report.messages) {
      const Location &place = message.diagnostic.location;
      if (message.isOurs ? place.line == 0 || place.file == document.path : std::exchange(mentionErrors, false))
        diagnostics.push_back(diagnosticOf(document, message));
    }
    transport.notify(
        "textDocument/publishDiagnostics",
        json::Object{{"uri", document.uri}, {"version", document.version}, {"diagnostics", std::move(diagnostics)}});
  }

  void refreshAll() {
    for (auto &[name, document] : documents) refresh(document);
  }

  const Rewrite *rewriteAt(Document &document, const lsp::Position &position) {
    refresh(document);
    if (document.report.files.empty()) return nullptr;
    for (const Rewrite &rewrite : document.report.files.front().rewrites) {
      const Edit &edit = rewrite.replacement;
      if (positionOf(document.text, edit.begin.offset).line <= position.line &&
          position.line <= positionOf(document.text, edit.begin.offset + edit.length).line)
        return &rewrite;
    }
    return nullptr;
  }

  json::Value completion(const lsp::TextDocumentPositionParams &parameters) {
    Document &document = documentAt(parameters.textDocument.uri.file());
    const auto items = complete(document.text, offsetIn(document.text, parameters.position),
                                [&](const std::string &text) { return analyzeText(document, text); });
    return json::Object{{"isIncomplete", false},
                        {"items", arrayOf(items, [](const Completion &item) {
                           using Icon = lsp::CompletionItemKind;
                           constexpr std::array Icons{Icon::Keyword, Icon::Variable, Icon::Field};
                           return json::Object{{"label", utf8(item.label)},
                                               {"kind", static_cast<int>(Icons.at(static_cast<size_t>(item.kind)))},
                                               {"detail", item.detail},
                                               {"documentation", item.documentation}};
                         })}};
  }

  /// Only on pragma lines: the code itself is clangd's.
  json::Value hover(const lsp::TextDocumentPositionParams &parameters) {
    Document &document = documentAt(parameters.textDocument.uri.file());
    const Rewrite *rewrite = rewriteAt(document, parameters.position);
    if (!rewrite || rewrite->explanations.empty()) return nullptr;
    const llvm::StringRef line = llvm::StringRef(document.text)
                                     .substr(offsetOf(document.text, {parameters.position.line, 0}))
                                     .take_until([](char c) { return c == '\n' || c == '\r'; });
    const bool hasDirective =
        std::ranges::any_of(rewrite->explanations.front().steps, [&](const Explanation::Step &step) {
          return positionOf(document.text, step.location.offset).line == parameters.position.line;
        });
    if (!hasDirective && !hasPragma(line)) return nullptr;
    const std::string text = join(rewrite->explanations, "\n", [](const Explanation &one) { return asText(one); });
    return json::Object{
        {"contents", json::Object{{"kind", "markdown"}, {"value", utf8("````text\n" + text + "````")}}}};
  }

  /// The edits are in one file.
  json::Object action(const std::string &title, const char *kind, const std::vector<Edit> &edits) const {
    const std::string &file = edits.front().begin.file, text = textOf(file);
    json::Object changes{{uriOf(file), arrayOf(edits, [&](const Edit &edit) {
                            return json::Object{{"range", rangeIn(text, edit.begin.offset, edit.length)},
                                                {"newText", utf8(edit.text)}};
                          })}};
    return json::Object{
        {"title", utf8(title)}, {"kind", kind}, {"edit", json::Object{{"changes", std::move(changes)}}}};
  }

  json::Value quickFix(const std::string &title, const Edit &edit, json::Value diagnostic) const {
    json::Object fix = action(title, "quickfix", {edit});
    fix["diagnostics"] = json::Array{std::move(diagnostic)};
    return fix;
  }

  json::Value actions(const lsp::CodeActionParams &parameters) {
    Document &document = documentAt(parameters.textDocument.uri.file());
    refresh(document);
    const std::vector<std::string> &only = parameters.context.only;
    const bool wantsAll = only.empty() || contains(only, "");
    json::Array offered;
    if (wantsAll || contains(only, "refactor") || contains(only, "refactor.rewrite"))
      for (const Offer &offer :
           offersAt(document.text, offsetOf(document.text, {parameters.range.start.line, 0}),
                    offsetOf(document.text, {parameters.range.end.line + 1, 0}), options,
                    [&](const Request &request) { return analyzeText(document, document.text, request); }))
        offered.push_back(action(offer.title, "refactor.rewrite", offer.insertions));
    if (!wantsAll && !contains(only, "quickfix")) return offered;
    for (const Message &message : document.report.messages) {
      const Diagnostic &diagnostic = message.diagnostic;
      const std::int64_t line = positionOf(document.text, diagnostic.location.offset).line;
      if (!message.isOurs || diagnostic.location.file != document.path || line < parameters.range.start.line ||
          line > parameters.range.end.line)
        continue;
      if (const auto &fix = diagnostic.fix) {
        const std::string text = "'" + llvm::StringRef(fix->text).trim().str() + "'";
        const std::string title =
            fix->text.empty() ? "Remove it" : (fix->length == 0 ? "Insert " : "Replace with ") + text;
        offered.push_back(quickFix(title, *fix, diagnosticOf(document, message)));
      }
      for (const Note &note : diagnostic.notes)
        if (note.fix) offered.push_back(quickFix(note.message, *note.fix, diagnosticOf(document, message)));
    }
    if (wantsAll && !document.report.failed && rewriteAt(document, parameters.range.start)) {
      const char *title = "Show the rewritten file";
      json::Object command{{"title", title}, {"command", ShowCommand}, {"arguments", json::Array{document.uri}}};
      offered.push_back(json::Object{{"title", title}, {"command", std::move(command)}});
    }
    return offered;
  }

  json::Value execute(const Raw &parameters) {
    std::string command;
    std::vector<lsp::URIForFile> arguments;
    json::Path::Root root;
    json::ObjectMapper fields(parameters.value, root);
    if (!fields || !fields.map("command", command) || !fields.map("arguments", arguments) || command != ShowCommand ||
        arguments.size() != 1)
      throw Failure("the only command is " + ShowCommand.str() + ", with the URI of a document");
    Document &document = documentAt(arguments.front().file());
    refresh(document);
    if (document.report.failed || document.report.files.empty()) throw Failure("this file has errors, or no pragmas");

    if (shownFolder.empty() && llvm::sys::fs::createUniqueDirectory("loopweave", shownFolder))
      throw Failure("cannot create a temporary folder");
    const fs::path source = document.path;
    const fs::path file =
        fs::path(shownFolder.c_str()) / (source.stem().string() + ".woven" + source.extension().string());
    const std::string text = document.report.files.front().rewritten();
    writeFiles({{file, text}});
    if (canShowDocument)
      handler.outgoingRequest<json::Value, Raw>(
          "window/showDocument", [](const json::Value &, llvm::Expected<Raw> result) {
            llvm::consumeError(result.takeError());
          })(json::Object{{"uri", uriOfPath(file)}, {"takeFocus", true}}, ++requests);
    else
      transport.notify("window/showMessage", json::Object{{"type", static_cast<int>(Information)},
                                                          {"message", utf8("The rewritten file is " + file.string())}});
    return json::Object{{"uri", uriOfPath(file)}, {"text", utf8(text)}};
  }

  const FlagSource &flags;
  const Options &options;
  ClientProcess client;
  lsp::JSONTransport transport;
  lsp::MessageHandler handler{transport};
  std::map<std::string, Document> documents; ///< By the path in the URI.
  std::set<std::string> unsaved;             ///< The real paths of documents that have been edited.
  llvm::SmallString<128> shownFolder;
  int requests = 0;
  bool canShowDocument = false;
  Phase phase = Phase::Starting;
};

} // namespace

int serve(const FlagSource &flags, const Options &options, unsigned clientProcess) {
  return Server(flags, options, clientProcess).run();
}

} // namespace loopweave
