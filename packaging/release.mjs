// Builds every package of a release, and publishes nothing. See docs/releasing.md.
//
//   node packaging/release.mjs v1.2.3
//   node packaging/release.mjs v1.2.3 --program PATH --out DIR    packs one rr-mcp, for this system alone

import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const goreleaserModule = "github.com/goreleaser/goreleaser/v2@v2.17.0";
const here = dirname(fileURLToPath(import.meta.url));
const checkout = dirname(here);

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { program: { type: "string" }, out: { type: "string" } },
});
const version = /^v(\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?)$/.exec(positionals.join(" "))?.[1];
if (!version || !flags.program !== !flags.out) {
  console.error("usage: node packaging/release.mjs VERSION [--program PATH --out DIR], with a version such as v1.2.3 or v1.2.3-rc.1");
  process.exit(2);
}
const out = resolve(flags.out ?? join(checkout, "dist"));
const scratch = mkdtempSync(join(tmpdir(), "rapidread-release-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

function run(command, args, options) {
  execFileSync(command, args, { stdio: "inherit", ...options });
}

// buildArchives runs GoReleaser, and returns each system's rr-mcp under Node's name for that system.
function buildArchives() {
  const installed = !spawnSync("goreleaser", ["--version"]).error;
  const [command, ...lead] = installed ? ["goreleaser"] : ["go", "run", goreleaserModule];
  run(command, [...lead, "release", "--snapshot", "--clean"], { cwd: checkout, env: { ...process.env, RELEASE_VERSION: version } });
  const nodeName = (name) => ({ windows: "win32", amd64: "x64" })[name] ?? name;
  return JSON.parse(readFileSync(join(out, "artifacts.json"), "utf8"))
    .filter(({ type, name }) => type.endsWith("Binary") && name.startsWith("rr-mcp"))
    .map(({ goos, goarch, path }) => ({ platform: nodeName(goos), arch: nodeName(goarch), path: resolve(checkout, path) }));
}

function stampVersion(file) {
  writeFileSync(file, readFileSync(file, "utf8").replaceAll('"VERSION"', JSON.stringify(version)));
}

// stage copies a template of this directory to dir, with the licence, and puts the version in its manifest.
function stage(template, manifest, dir) {
  cpSync(join(here, template), dir, { recursive: true });
  cpSync(join(checkout, "LICENSE"), join(dir, "LICENSE"));
  stampVersion(join(dir, manifest));
  return dir;
}

function addExecutable(path, dir) {
  cpSync(path, join(dir, basename(path)));
  chmodSync(join(dir, basename(path)), 0o755);
}

// addLauncher adds every system's program, and the script that chooses among them.
function addLauncher(dir, programs) {
  addExecutable(join(here, "launch.cjs"), join(dir, "server"));
  for (const { platform, arch, path } of programs.filter(({ arch }) => arch !== "all")) {
    addExecutable(path, join(dir, "server", `${platform}-${arch}`));
  }
}

function packNpm(programs) {
  const dir = stage("npm", "package.json", join(scratch, "npm"));
  cpSync(join(checkout, "README.md"), join(dir, "README.md"));
  addLauncher(dir, programs);
  run("npm", ["pack", "--loglevel=warn", "--pack-destination", out], { cwd: dir });
}

// packBundle adds one program for each platform: the one that runs on most of its processors.
function packBundle(programs) {
  const dir = stage("bundle", "manifest.json", join(scratch, "bundle"));
  for (const [platform, candidates] of Object.entries({ darwin: ["all", process.arch], win32: ["x64"], linux: ["x64", process.arch] })) {
    const program = candidates.flatMap((arch) => programs.filter((p) => p.platform === platform && p.arch === arch))[0];
    if (program) addExecutable(program.path, join(dir, "server", platform));
  }
  run("npm", ["exec", "--no", "--", "mcpb", "pack", dir, join(out, `rapidread_${version}.mcpb`)], { cwd: here });
}

function packPlugin(programs) {
  const name = `rapidread_${version}_claude-code-plugin`;
  addLauncher(stage("plugin", ".claude-plugin/plugin.json", join(scratch, name)), programs);
  run("tar", ["-czf", join(out, `${name}.tar.gz`), "-C", scratch, name]);
}

function writeChecksums() {
  const names = readdirSync(out).filter((name) => /\.(tar\.gz|zip|tgz|mcpb)$|^server\.json$/.test(name)).sort();
  const sum = (name) => createHash("sha256").update(readFileSync(join(out, name))).digest("hex");
  writeFileSync(join(out, "checksums.txt"), names.map((name) => `${sum(name)}  ${name}\n`).join(""));
  console.log(["", ...names, "checksums.txt"].map((name) => name && join(out, name)).join("\n"));
}

run("npm", ["ci", "--no-audit", "--no-fund"], { cwd: here });
mkdirSync(out, { recursive: true });
const programs = flags.program ? [{ platform: process.platform, arch: process.arch, path: flags.program }] : buildArchives();
packNpm(programs);
packBundle(programs);
packPlugin(programs);
cpSync(join(here, "server.json"), join(out, "server.json"));
stampVersion(join(out, "server.json"));
writeChecksums(); // last, so that a failed build leaves none
