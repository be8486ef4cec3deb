// Starts `loopweave lsp`, and hands VS Code what it offers. It needs no other package.
"use strict";
const vscode = require("vscode");
const { Connection } = require("./connection");

const SELECTOR = ["c", "cpp"].map((language) => ({ scheme: "file", language }));
const SHOW_REWRITTEN = "loopweave.showRewritten";
let server;

const position = ({ line, character }) => ({ line, character });
const range = ({ start, end }) => new vscode.Range(start.line, start.character, end.line, end.character);
const named = (document) => ({ uri: document.uri.toString() });

function toDiagnostic(item) {
  const diagnostic = new vscode.Diagnostic(range(item.range), item.message, item.severity - 1);
  diagnostic.source = item.source;
  diagnostic.relatedInformation = item.relatedInformation.map(
    ({ location, message }) =>
      new vscode.DiagnosticRelatedInformation(
        new vscode.Location(vscode.Uri.parse(location.uri), range(location.range)),
        message,
      ),
  );
  return diagnostic;
}

function toAction({ title, kind, edit, command }) {
  const action = new vscode.CodeAction(title, kind && vscode.CodeActionKind.Empty.append(kind));
  action.command = command;
  if (!edit) return action;
  action.edit = new vscode.WorkspaceEdit();
  for (const [uri, changes] of Object.entries(edit.changes))
    for (const change of changes) action.edit.replace(vscode.Uri.parse(uri), range(change.range), change.newText);
  return action;
}

function followDocuments() {
  const tell = (method, params) => (document) => {
    if (vscode.languages.match(SELECTOR, document)) server.notify(`textDocument/${method}`, params(document));
  };
  const versioned = (document) => ({ ...named(document), version: document.version });
  const opened = tell("didOpen", (document) => ({
    textDocument: { ...versioned(document), languageId: document.languageId, text: document.getText() },
  }));
  const changed = tell("didChange", (document) => ({
    textDocument: versioned(document),
    contentChanges: [{ text: document.getText() }],
  }));
  const bare = (document) => ({ textDocument: named(document) });
  vscode.workspace.textDocuments.forEach(opened);
  return [
    vscode.workspace.onDidOpenTextDocument(opened),
    vscode.workspace.onDidChangeTextDocument((event) => changed(event.document)),
    vscode.workspace.onDidSaveTextDocument(tell("didSave", bare)),
    vscode.workspace.onDidCloseTextDocument(tell("didClose", bare)),
  ];
}

function provideFeatures(capabilities) {
  const ask = (method, document, params) =>
    server.request(`textDocument/${method}`, { textDocument: named(document), ...params });
  const provideHover = async (document, place) => {
    const hover = await ask("hover", document, { position: position(place) });
    return hover && new vscode.Hover(new vscode.MarkdownString(hover.contents.value));
  };
  const provideCompletionItems = async (document, place) => {
    const list = await ask("completion", document, { position: position(place) });
    return list?.items.map(({ label, kind, detail, documentation }) =>
      Object.assign(new vscode.CompletionItem(label, kind - 1), { detail, documentation }),
    );
  };
  const provideCodeActions = async (document, { start, end }, { only }) => {
    const context = { diagnostics: [], only: only && [only.value] };
    const actions = await ask("codeAction", document, { range: { start: position(start), end: position(end) }, context });
    return actions?.map(toAction);
  };
  const triggers = capabilities.completionProvider.triggerCharacters;
  return [
    vscode.languages.registerHoverProvider(SELECTOR, { provideHover }),
    vscode.languages.registerCompletionItemProvider(SELECTOR, { provideCompletionItems }, ...triggers),
    vscode.languages.registerCodeActionsProvider(SELECTOR, { provideCodeActions }),
    vscode.commands.registerCommand(SHOW_REWRITTEN, (uri) =>
      server.request("workspace/executeCommand", { command: SHOW_REWRITTEN, arguments: [uri] }),
    ),
  ];
}

async function activate(context) {
  const settings = vscode.workspace.getConfiguration("loopweave");
  const diagnostics = vscode.languages.createDiagnosticCollection("loopweave");
  const handlers = {
    "textDocument/publishDiagnostics": (params) =>
      diagnostics.set(vscode.Uri.parse(params.uri), params.diagnostics.map(toDiagnostic)),
    "window/showDocument": async ({ uri }) => {
      await vscode.window.showTextDocument(vscode.Uri.parse(uri), { viewColumn: vscode.ViewColumn.Beside });
      return { success: true };
    },
  };
  const ended = (reason) =>
    reason && vscode.window.showErrorMessage(`Loopweave is not running: ${reason}. See the setting loopweave.path.`);
  const folder = vscode.workspace.workspaceFolders?.[0].uri.fsPath;
  server = new Connection(settings.get("path"), ["lsp", ...settings.get("arguments")], folder, handlers, ended);
  const answer = await server.request("initialize", {
    processId: process.pid,
    rootUri: null,
    capabilities: { window: { showDocument: { support: true } } },
  });
  if (!answer) return;
  server.notify("initialized", {});
  context.subscriptions.push(diagnostics, ...followDocuments(), ...provideFeatures(answer.capabilities));
}

async function deactivate() {
  await server.request("shutdown", null);
  server.notify("exit", null);
}

module.exports = { activate, deactivate };
