// Calls every tool of rr-mcp over stdio, SSE and streamable HTTP with the official SDK.
//
//   npm ci && node client.mjs PATH_TO_RR_MCP
//
// Any failure is an uncaught exception, and so a non-zero exit.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

if (process.argv.length !== 3) {
  console.error("usage: node client.mjs PATH_TO_RR_MCP");
  process.exit(2);
}
const command = resolve(process.argv[2]);

const log = [
  "2026-03-01 14:04:00 INFO served order 1",
  '2026-03-01 14:05:00 ERROR cannot pay "界" \\ <order 2>',
  "\tat shop.Pay.charge(Pay.java:7)",
  "2026-03-01 14:06:00 INFO served order 3",
];
const text = log.join("\n") + "\n";

const scratch = mkdtempSync(join(tmpdir(), "rr-tsclient-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
setTimeout(() => assert.fail("still running after two minutes"), 120_000).unref();

// site makes a directory to serve, and an environment that leaves the user's own indexes alone.
function site(name) {
  const cwd = join(scratch, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, "app.log"), text);
  writeFileSync(join(cwd, "notes.md"), "# Notes\nRestart the payment service.\n");
  const home = join(scratch, "home");
  return { cwd, env: { HOME: home, USERPROFILE: home, XDG_CACHE_HOME: home, LocalAppData: home } };
}

async function connect(transport) {
  const client = new Client({ name: "tsclient", version: "1" });
  await client.connect(transport);
  return client;
}

async function callEveryTool(client, cwd) {
  const called = new Set();
  async function call(name, args, options) {
    const { content, isError } = await client.callTool({ name, arguments: args }, undefined, options);
    assert.deepEqual(content.map((block) => block.type), ["text"]);
    const result = JSON.parse(content[0].text);
    assert.equal(result.ok, !isError, content[0].text);
    if (result.ok) called.add(name);
    return result;
  }
  const path = "app.log";

  const info = await call("rr.stat", { path, include_sha256: true });
  assert.equal(info.sha256, createHash("sha256").update(text).digest("hex"));
  assert.equal((await call("rr_stat", { path })).size, Buffer.byteLength(text));
  assert.equal((await call("rr.read_bytes", { path })).content, text);
  assert.equal((await call("rr.read_lines", { path, start_line: "2", max_lines: 1 })).content, `2|${log[1]}`);
  assert.equal((await call("rr.read_tail", { path, max_lines: 1 })).content, `4|${log[3]}`);

  let joined = "";
  let page = await call("rr.make_cursor", { path, max_bytes: 16 });
  while (!page.eof) {
    page = await call("rr.read_next", { cursor: page.cursor });
    assert.ok(page.bytes_read > 0, JSON.stringify(page));
    joined += page.content;
  }
  assert.equal(joined, text);

  const paged = await call("rr.search_then_page", { path, query: "ORDER", max_matches: 2 });
  assert.deepEqual([paged.matches.map((m) => m.match_line), paged.has_more], [[1, 2], true]);
  const found = await call("rr.search", { query: "Pay.java", records: true });
  assert.equal(found.matches[0].excerpt, `2|${log[1]}\n3|${log[2]}`);
  assert.equal((await call("rr.symbols", { path: "notes.md" })).complete, true);
  assert.deepEqual((await call("rr.files", { query: "notes" })).paths, ["notes.md"]);
  assert.equal((await call("rr.summarize", { path })).patterns[0].count, 2);
  assert.deepEqual((await call("rr.stats", { path })).columns, ["count"]);
  assert.equal((await call("rr.index", { path: ".", action: "build", wait: true })).state, "full");

  assert.deepEqual((await call("read", {})).entries.map((e) => e.name), [path, "notes.md"]);
  assert.equal((await call("read", { query: "payment" })).matches[0].line, 2);
  assert.equal((await call("read", { path: "notes.md", line_to: 1 })).content, "1|# Notes");
  assert.equal((await call("rr.stat", { path: ".." })).error, "permission_denied");

  // A call can be cancelled, and the connection goes on.
  const { cursor } = await call("rr.follow", { path });
  await assert.rejects(call("rr.follow", { cursor, wait_ms: 30_000 }, { signal: AbortSignal.timeout(50) }));

  // The line is written only once progress has been heard of, so the call must report some.
  let heard = false;
  const onprogress = () => {
    if (!heard) appendFileSync(join(cwd, path), "new\n");
    heard = true;
  };
  assert.equal((await call("rr.follow", { cursor, wait_ms: 30_000 }, { onprogress })).content, "5|new");

  const { tools } = await client.listTools();
  assert.equal(tools.length, 15);
  for (const tool of tools) {
    assert.ok(called.has(tool.name), `${tool.name} was not called`);
    assert.equal(tool.annotations.readOnlyHint, true);
  }
  assert.match(client.getInstructions(), /rr\.search/);
  await client.ping();
}

async function overStdio() {
  const { cwd, env } = site("stdio");
  const client = await connect(new StdioClientTransport({ command, cwd, env }));
  await callEveryTool(client, cwd);
  await client.close();
}

async function overNetwork(name, Transport) {
  const { cwd, env } = site(name);
  const token = randomUUID();
  const server = spawn(command, ["--transport", name, "--port", "0"], {
    cwd,
    env: { ...env, RR_TOKEN: token },
    stdio: ["ignore", "ignore", "pipe"],
  });
  process.on("exit", () => server.kill());
  const exited = once(server, "exit");
  const [line] = await Promise.race([once(createInterface(server.stderr), "line"), exited]);
  const url = new URL(/url=(\S+)/.exec(line)?.[1] ?? assert.fail(`the server did not start: ${line}`));

  const tokenless = new Transport(url);
  await assert.rejects(connect(tokenless), { code: 401 });
  await tokenless.close();

  const transport = new Transport(url, { requestInit: { headers: { Authorization: `Bearer ${token}` } } });
  const client = await connect(transport);
  await callEveryTool(client, cwd);
  await transport.terminateSession?.();
  await client.close();

  server.kill();
  const [status] = await exited;
  if (process.platform !== "win32") assert.equal(status, 0);
}

await overStdio();
console.log("ok stdio");
await overNetwork("sse", SSEClientTransport);
console.log("ok sse");
await overNetwork("http", StreamableHTTPClientTransport);
console.log("ok http");
