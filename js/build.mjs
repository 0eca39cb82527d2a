// Bundles entries/<name>.tsx into ../annowidgets/static/<name>.js and .css.
//   node build.mjs [name...]          writes the bundles (all of them by default)
//   node build.mjs --check [name...]  writes nothing; fails if a committed bundle is stale
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL(".", import.meta.url));
const outdir = join(root, "..", "annowidgets", "static");
const check = process.argv.includes("--check");
const named = process.argv.slice(2).filter((argument) => argument !== "--check");
const entries = readdirSync(join(root, "entries")).map((file) => basename(file, ".tsx"));

function fail(message) {
  console.error(message);
  process.exit(1);
}

const unknown = named.find((name) => !entries.includes(name));
if (unknown) fail(`There is no entry "${unknown}". The entries are: ${entries.join(", ")}.`);

const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: (named.length ? named : entries).map((name) => `entries/${name}.tsx`),
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome111", "firefox121", "safari16.4"],
  banner: { js: "/*! Includes Preact and Preact Signals, MIT: see annowidgets/static/licences.txt */" },
  write: false,
  logLevel: "warning",
});

const read = (...parts) => readFileSync(join(root, ...parts), "utf8");
const licences = Object.keys(JSON.parse(read("package.json")).dependencies).map(
  (name) => `${name}\n\n${read("node_modules", name, "LICENSE")}`,
);
outputFiles.push({ path: join(outdir, "licences.txt"), text: licences.join("\n") });

if (check) {
  const stale = outputFiles.filter(
    ({ path, text }) => !existsSync(path) || readFileSync(path, "utf8") !== text,
  );
  if (stale.length) {
    fail(`Stale bundles: ${stale.map(({ path }) => basename(path)).join(", ")}. Run "npm run build" in js/.`);
  }
} else {
  mkdirSync(outdir, { recursive: true });
  for (const { path, text } of outputFiles) writeFileSync(path, text);
}
