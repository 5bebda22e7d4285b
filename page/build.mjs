// Bundles the page into the folder given, with the licences of the packages that each bundle holds.
import { build } from "esbuild";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { deflateSync } from "node:zlib";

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
  entryPoints: {
    page: "src/main.ts",
    scenes: "src/main_with_scenes.ts",
    formulas: "src/formulas.ts",
    style: "src/style.css",
  },
  outdir,
  define: { WORKER_SCRIPT: JSON.stringify(worker.outputFiles[0].text) },
  metafile: true,
});

// With three.js the script would take most of a megabyte, so it is compressed.
async function packed(script) {
  const define = { PACKED_SCRIPT: JSON.stringify(deflateSync(script, { level: 9 }).toString("base64")) };
  return (await build({ ...common, entryPoints: ["src/unpack.ts"], define })).outputFiles[0].text;
}

mkdirSync(outdir, { recursive: true });
for (const file of result.outputFiles) {
  const name = file.path.split("/").at(-1);
  const [, output] = Object.entries(result.metafile.outputs).find(([path]) => path.endsWith(`/${name}`));
  const text = name === "scenes.js" ? await packed(file.text) : file.text;
  // Inside a <script> element, "<!--" changes how the element's end is found. It occurs only in strings and patterns.
  writeFileSync(file.path, licences(output.inputs).join("") + text.replaceAll("<!--", "\\x3c!--"));
}
