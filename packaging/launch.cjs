#!/usr/bin/env node
// Starts this system's rr-mcp, which lies beside this file, and stands in for it until it exits.

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { join } = require("node:path");

const system = `${process.platform}-${process.arch}`;
const program = join(__dirname, system, process.platform === "win32" ? "rr-mcp.exe" : "rr-mcp");

// The server gets the client's own pipes, so no message passes through Node.
const server = spawn(program, process.argv.slice(2), { stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => server.kill(signal));
}
server.on("error", (error) => {
  const cause = error.code === "ENOENT" ? `this package has no program for ${system}` : error.message;
  console.error(`rr-mcp: ${cause}; build one with "go install ./cmd/..." in a clone of Rapidread`);
  process.exit(1);
});
server.on("exit", (status, signal) => process.exit(status ?? 128 + constants.signals[signal]));
