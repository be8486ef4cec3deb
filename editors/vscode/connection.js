// JSON-RPC over the standard streams of a child process, as the Language Server Protocol frames it.
"use strict";
const { spawn } = require("child_process");

class Connection {
  // `handlers` answers the server's requests and notifications by name. `ended` hears why the server has gone.
  constructor(program, args, cwd, handlers, ended) {
    this.handlers = handlers;
    this.waiting = new Map();
    this.lastId = 0;
    this.buffer = Buffer.alloc(0);
    this.child = spawn(program, args, { cwd, stdio: ["pipe", "pipe", "ignore"] });
    this.child.stdout.on("data", (bytes) => this.receive(bytes));
    this.child.stdin.on("error", () => {}); // The events below tell of it.
    const end = (reason) => {
      if (!this.child) return;
      this.child = null;
      for (const { resolve } of this.waiting.values()) resolve(null);
      ended(reason);
    };
    this.child.on("error", (error) => end(error.message));
    this.child.on("close", (status, signal) => end(status === 0 ? null : `it ended with ${status ?? signal}`));
  }

  send(message) {
    const text = JSON.stringify({ jsonrpc: "2.0", ...message });
    this.child?.stdin.write(`Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`);
  }

  notify(method, params) {
    this.send({ method, params });
  }

  // Gives null once the server has gone.
  request(method, params) {
    if (!this.child) return Promise.resolve(null);
    const id = ++this.lastId;
    this.send({ id, method, params });
    return new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
  }

  receive(bytes) {
    this.buffer = Buffer.concat([this.buffer, bytes]);
    for (let headerEnd; (headerEnd = this.buffer.indexOf("\r\n\r\n")) >= 0; ) {
      const start = headerEnd + 4;
      const end = start + Number(/Content-Length: *(\d+)/i.exec(this.buffer.toString("ascii", 0, start))[1]);
      if (this.buffer.length < end) return;
      const message = JSON.parse(this.buffer.toString("utf8", start, end));
      this.buffer = this.buffer.subarray(end);
      this.dispatch(message);
    }
  }

  async dispatch({ id, method, params, result, error }) {
    if (method) {
      const answer = await this.handlers[method]?.(params);
      if (id !== undefined) this.send({ id, result: answer ?? null });
      return;
    }
    const asker = this.waiting.get(id);
    this.waiting.delete(id);
    if (error) asker?.reject(new Error(error.message));
    else asker?.resolve(result);
  }
}

module.exports = { Connection };
