// A stand-in for as much of VS Code as the extension uses. Usage: vscode.js EXTENSION SOURCE
"use strict";
const assert = require("assert");
const fs = require("fs");
const Module = require("module");

const [extensionPath, source] = process.argv.slice(2);
const original = fs.readFileSync(source, "utf8");
let text = original;
const document = { uri: `file://${source}`, languageId: "c", version: 1, getText: () => text };
const record = (...fields) =>
  function (...values) {
    fields.forEach((field, index) => (this[field] = values[index]));
  };
const host = { shown: [] };
const keep = (name) => (...values) => (host[name] = values.find((value) => !Array.isArray(value) && typeof value !== "string"));
const vscode = {
  Range: record("line", "character"),
  Diagnostic: record("range", "message", "severity"),
  DiagnosticRelatedInformation: record(),
  Location: record(),
  CodeAction: record("title", "kind"),
  CompletionItem: record("label"),
  Hover: record("contents"),
  MarkdownString: record("value"),
  WorkspaceEdit: class extends Array {
    replace(uri, range, newText) {
      this.push({ range, newText });
    }
  },
  CodeActionKind: { Empty: { append: (kind) => kind } },
  Uri: { parse: (uri) => uri },
  ViewColumn: {},
  commands: { registerCommand: keep("command") },
  window: { showErrorMessage: assert.fail, showTextDocument: (uri) => host.shown.push(uri) },
  workspace: {
    textDocuments: [document],
    getConfiguration: () => new Map(Object.entries({ path: "loopweave", arguments: [] })),
    onDidOpenTextDocument() {},
    onDidChangeTextDocument: keep("changed"),
    onDidSaveTextDocument() {},
    onDidCloseTextDocument() {},
  },
  languages: {
    match: () => 1,
    createDiagnosticCollection: () => ({ set: (uri, diagnostics) => (host.diagnostics = diagnostics) }),
    registerHoverProvider: keep("hover"),
    registerCompletionItemProvider: keep("completion"),
    registerCodeActionsProvider: keep("actions"),
  },
};
const load = Module._load;
Module._load = (name, ...rest) => (name === "vscode" ? vscode : load(name, ...rest));
const extension = require(extensionPath);

function edit(changes) {
  const lines = original.split("\n");
  for (const { range, newText } of [...changes].reverse())
    lines[range.line] = lines[range.line].slice(0, range.character) + newText + lines[range.line].slice(range.character);
  text = lines.join("\n");
  document.version++;
  host.changed({ document });
}

const at = (line, character = 4) => ({ line, character });
const actionsAt = (line) => host.actions.provideCodeActions(document, { start: at(line), end: at(line) }, {});

async function main() {
  await extension.activate({ subscriptions: [] });
  assert.deepEqual(await actionsAt(0), []);
  const actions = await actionsAt(2);
  assert.deepEqual(actions.map(({ kind }) => kind), ["refactor.rewrite", "refactor.rewrite"]);
  for (const [index, words] of [/^  #pragma weave auto$/m, /^  #pragma weave .*parallel/m].entries()) {
    edit(actions[index].edit);
    assert.match(text, words);
    assert.match((await host.hover.provideHover(document, at(1))).contents.value, /for \w+ \(.*parallel/);
    assert.deepEqual(host.diagnostics, []);
  }
  await host.command(...(await actionsAt(1))[0].command.arguments);
  assert.match(host.shown[0], /kernel\.woven\.c$/);

  edit([{ range: at(1, 2), newText: "#pragma weave split(z, 2)\n" }]);
  assert((await host.completion.provideCompletionItems(document, at(1, 16))).some(({ label }) => label === "tile"));
  await actionsAt(0);
  assert.match(host.diagnostics[0].message, /'z'/);
  await extension.deactivate();
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
