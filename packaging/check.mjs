// Installs each package that release.mjs built, outside the checkout, and searches through it with
// the official MCP client. Any failure is an uncaught exception, and so a non-zero exit.
//
//   node packaging/check.mjs dist

import assert from "node:assert/strict";
import { execFileSync, execSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import Ajv from "ajv";
import addFormats from "ajv-formats";

// The registry's source holds the schemas of server.json.
const registryModule = "github.com/modelcontextprotocol/registry@v1.8.21";
const here = dirname(fileURLToPath(import.meta.url));
const dist = resolve(process.argv[2] ?? "dist");

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "rapidread-check-")));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
setTimeout(() => assert.fail("still running after three minutes"), 180_000).unref();

function folder(name) {
  mkdirSync(join(scratch, name));
  return join(scratch, name);
}

const [home, logs] = [folder("home"), folder("my logs")];
const log = join(logs, "app.log");
writeFileSync(log, "2026-03-01 14:04:00 INFO served\n2026-03-01 14:05:00 ERROR cannot pay\n");
const env = { HOME: home, XDG_CACHE_HOME: home };

const readJSON = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
const run = (command, args, cwd) => execFileSync(command, args, { cwd, encoding: "utf8" });
const mcpb = (...args) => run("npm", ["exec", "--no", "--", "mcpb", ...args], here);

function built(suffix) {
  const names = readdirSync(dist).filter((name) => name.endsWith(suffix));
  assert.equal(names.length, 1, `${dist} should hold one *${suffix}`);
  return join(dist, names[0]);
}

// search returns the tool's response. The client offers the logs as its root only if told to.
async function search(server, { offerRoots = false } = {}) {
  const client = new Client({ name: "check", version: "1" }, { capabilities: offerRoots ? { roots: {} } : {} });
  if (offerRoots) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(logs).href }] }));
  await client.connect(new StdioClientTransport({ ...server, env }));
  const response = await client.callTool({ name: "rr.search", arguments: { path: log, query: "cannot pay" } });
  await client.close();
  assert.equal(JSON.parse(response.content[0].text).matches?.[0].line, 2, response.content[0].text);
  return response;
}

async function checkNpm() {
  const cwd = folder("npm");
  writeFileSync(join(cwd, "package.json"), "{}");
  run("npm", ["install", "--offline", "--ignore-scripts", "--no-audit", "--no-fund", built(".tgz")], cwd);
  await search({ command: "npx", args: ["--offline", "--no", "--", "rapidread", logs], cwd });
  return readJSON(cwd, "node_modules/rapidread/package.json");
}

async function checkBundle() {
  const dir = folder("bundle");
  mcpb("unpack", built(".mcpb"), dir);
  mcpb("validate", join(dir, "manifest.json"));
  const { command, args } = await getMcpConfigForManifest({
    manifest: readJSON(dir, "manifest.json"), extensionPath: dir, systemDirs: {}, pathSeparator: "/",
    userConfig: { directories: [folder("other"), logs] },
  });
  await search({ command, args, cwd: "/" }); // a desktop program has no project directory
}

async function checkPlugin() {
  const root = folder("the plugin");
  run("tar", ["-xzf", built("plugin.tar.gz"), "--strip-components=1"], root);
  const expand = (text) => text.replaceAll("${CLAUDE_PLUGIN_ROOT}", root);
  const [[name, { command, args }]] = Object.entries(readJSON(root, ".mcp.json").mcpServers);
  const response = await search({ command, args: args.map(expand), cwd: folder("project") }, { offerRoots: true });

  const [{ matcher, hooks }] = readJSON(root, "hooks/hooks.json").hooks.PostToolUse;
  const tool = `mcp__plugin_${readJSON(root, ".claude-plugin/plugin.json").name}_${name}__rr_search`;
  assert.match(tool, new RegExp(matcher));
  const event = { hook_event_name: "PostToolUse", tool_name: tool, tool_input: { path: log }, tool_response: response };
  assert.match(execSync(expand(hooks[0].command), { input: JSON.stringify(event), encoding: "utf8" }), /Read\(file_path=.*app\.log/);
}

function checkServerJSON(npmPackage) {
  const server = readJSON(dist, "server.json");
  const { Dir } = JSON.parse(run("go", ["mod", "download", "-json", registryModule], scratch));
  const schema = readJSON(Dir, "internal/validators/schemas", `${server.$schema.split("/").at(-2)}.json`);
  const ajv = addFormats(new Ajv({ strict: false }));
  assert.ok(ajv.validate(schema, server), ajv.errorsText());
  // The registry accepts an npm package only if that names the server in turn.
  const [{ identifier, version }] = server.packages;
  assert.deepEqual([server.name, identifier, version], [npmPackage.mcpName, npmPackage.name, npmPackage.version]);
}

const npmPackage = await checkNpm();
console.log("ok npm package");
await checkBundle();
console.log("ok Claude Desktop bundle");
await checkPlugin();
console.log("ok Claude Code plugin");
checkServerJSON(npmPackage);
console.log("ok server.json");
