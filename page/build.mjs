// Bundles the page into the folder given, with the licences of the packages that each bundle holds.
import { build } from "esbuild";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

const outdir = process.argv[2] ?? ".cache/bundle";

function licences(inputs) {
  const used = Object.keys(inputs).filter((path) => inputs[path].bytesInOutput > 0);
  const folders = new Set(used.flatMap((path) => path.match(/^node_modules\/[^/]+/) ?? []));
  return [...folders].map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `/*! ${folder.split("/")[1]}\n${readFileSync(`${folder}/${file}`, "utf8").replaceAll("*/", "* /")}*/\n`;
  });
}

const common = { bundle: true, minify: true, target: "es2022", legalComments: "none", write: false };

// A page is one file, so it holds its worker's script as a text.
const worker = await build({ ...common, entryPoints: ["src/wasm/worker.ts"] });

const result = await build({
  ...common,
  entryPoints: { page: "src/main.ts", formulas: "src/formulas.ts", style: "src/style.css" },
  outdir,
  define: { WORKER_SCRIPT: JSON.stringify(worker.outputFiles[0].text) },
  metafile: true,
});

mkdirSync(outdir, { recursive: true });
for (const file of result.outputFiles) {
  const name = file.path.split("/").at(-1);
  const [, output] = Object.entries(result.metafile.outputs).find(([path]) => path.endsWith(`/${name}`));
  // Inside a <script> element, "<!--" changes how the element's end is found. It occurs only in strings and patterns.
  writeFileSync(file.path, licences(output.inputs).join("") + file.text.replaceAll("<!--", "\\x3c!--"));
}
