"""Talks to `loopweave lsp`, for protocol.test."""

import json
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

NOT_INITIALIZED, INVALID_REQUEST, PARSE_ERROR = -32002, -32600, -32700
DOCUMENT = {"uri": Path("kernel.c").resolve().as_uri()}


class Server:
    def __init__(self, *options: str) -> None:
        words = [sys.argv[1], "lsp", *options, "--"]
        self.process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.notices: list[Any] = []

    def send(self, text: str) -> None:
        assert self.process.stdin
        self.process.stdin.write(f"Content-Length: {len(text)}\r\n\r\n{text}".encode())
        self.process.stdin.flush()

    def answer(self) -> Any:
        assert self.process.stdout
        while True:
            length = int(self.process.stdout.readline().split()[1])
            self.process.stdout.readline()
            message = json.loads(self.process.stdout.read(length))
            if "id" in message:
                return message["error"]["code"] if "error" in message else message["result"]
            self.notices.append(message["params"])

    def tell(self, method: str, **parameters: Any) -> None:
        self.send(json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters}))

    def ask(self, method: str, **parameters: Any) -> Any:
        self.send(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}))
        return self.answer()

    def open(self, pragma: str) -> None:
        text = f"void clear(int *a) {{\r\n\r{pragma}\r  for (int i = 0; i < 8; i++)\r    a[i] = 0;\r}}\r"
        self.tell("textDocument/didOpen", textDocument={**DOCUMENT, "languageId": "c", "version": 1, "text": text})

    def at(self, method: str, line: int, character: int) -> Any:
        position = {"line": line, "character": character}
        return self.ask(f"textDocument/{method}", textDocument=DOCUMENT, position=position)

    def actions(self, **context: Any) -> list[str]:
        place = {"line": 2, "character": 0}
        lines = {"start": place, "end": place}
        context["diagnostics"] = []
        offered = self.ask("textDocument/codeAction", textDocument=DOCUMENT, range=lines, context=context)
        return [action["title"] for action in offered]


signal.alarm(120)
Path("kernel.c").touch()
server = Server("--stdio")
server.open("#pragma weave early")
assert server.at("hover", 2, 0) == server.ask("unknown") == server.ask("shutdown") == NOT_INITIALIZED
assert "capabilities" in server.ask("initialize", capabilities={})
assert server.ask("initialize", capabilities={}) == INVALID_REQUEST
server.send("{")
assert server.answer() == PARSE_ERROR
assert server.notices == []

server.open("#pragma reverse(i)")
assert server.actions() == ["Insert 'weave'", "Show the rewritten file"]
assert server.actions(only=["quickfix"]) == ["Insert 'weave'"]
assert server.actions(only=["source.organizeImports"]) == []

# A lone CR ends a line.
assert server.notices[-1]["diagnostics"][0]["range"]["start"] == {"line": 2, "character": 8}
assert "reverse(i)" in server.at("hover", 2, 10)["contents"]["value"]
assert server.at("hover", 1, 0) is None
server.open("#pragma split(")
assert "i" in [item["label"] for item in server.at("completion", 2, 14)["items"]]

assert server.ask("shutdown") is None
server.notices.clear()
server.tell("textDocument/didClose", textDocument=DOCUMENT)
assert server.at("hover", 2, 0) == server.ask("shutdown") == INVALID_REQUEST
assert server.notices == []
server.tell("exit")
assert server.process.wait() == 0

with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as editor:
    by_option, by_message = Server(f"--clientProcessId={editor.pid}"), Server()
    assert "capabilities" in by_option.ask("initialize", capabilities={})
    assert "capabilities" in by_message.ask("initialize", capabilities={}, processId=editor.pid)
assert by_option.process.wait() == by_message.process.wait() == 1
