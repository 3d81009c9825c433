// The editor: compiles as one types, and shows diagnostics, code and reflection.

import { byId, call, element, field } from "./common.js";
import { examples } from "./examples.js";

/**
 * @typedef {{severity: string, code: string, message: string, hint?: string, file?: string, line?: number,
 *            column?: number, width?: number}} Diagnostic
 * @typedef {{kind?: string, space?: number, index?: number, offset?: number, size?: number}} Binding
 * @typedef {{kind: string, name?: string, scalarType?: string, baseShape?: string, elementCount?: number,
 *            rowCount?: number, columnCount?: number, elementType?: Type, fields?: Variable[]}} Type
 * @typedef {{name: string, type: Type, binding?: Binding, bindings?: Binding[]}} Variable
 */

const TYPING_PAUSE_MS = 250;
const { CodeMirror } = /** @type {any} */ (window);

/** @param {string} text */
const wordSet = (text) => Object.fromEntries(text.split(" ").map((word) => [word, true]));

const editor = CodeMirror(byId("editor"), {
  lineNumbers: true,
  indentUnit: 4,
  screenReaderLabel: "Shader source",
  mode: {
    name: "clike",
    keywords: wordSet("break case cbuffer const continue default discard do else enum extension for groupshared if " +
      "import in inout interface let namespace out register return static struct switch template typedef uniform var while"),
    types: (/** @type {string} */ word) =>
      /^(void|(bool|int|uint|half|float|double)([1-4](x[1-4])?)?|\w*Buffer|\w*Texture\w+|Sampler\w+)$/.test(word),
    atoms: wordSet("true false this"),
  },
});

/** @type {{clear(): void}[]} */
let marks = [];
let latest = 0;
let timer = 0;

/** Columns count bytes, and the editor counts UTF-16 units. @param {number} line @param {number} bytes */
function place(line, bytes) {
  const before = new TextEncoder().encode(editor.getLine(line) ?? "").slice(0, bytes);
  return { line, ch: new TextDecoder().decode(before).length };
}

/** @param {Diagnostic} diagnostic @param {string} input */
function showDiagnostic({ severity, code, message, hint, file, line, column = 1, width = 1 }, input) {
  const text = `${severity}${code ? `[${code}]` : ""}: ${message}${hint ? ` (${hint})` : ""}`;
  const button = element("button", line ? `${line}:${column} ${text}` : text, severity);
  byId("diagnostics").appendChild(element("li")).append(button);
  if (file !== input || !line || line > editor.lineCount()) return;
  const start = place(line - 1, column - 1);
  marks.push(editor.addLineWidget(line - 1, element("div", text, `remark ${severity}`)));
  marks.push(editor.markText(start, place(line - 1, column - 1 + width), { className: "culprit" }));
  button.addEventListener("click", () => {
    editor.setCursor(start);
    editor.focus();
  });
}

/** @param {Type | undefined} type @returns {string} */
function typeName(type) {
  switch (type?.kind) {
    case undefined: return "";
    case "scalar": return type.scalarType ?? "";
    case "vector": return `${typeName(type.elementType)} ×${type.elementCount}`;
    case "matrix": return `${typeName(type.elementType)} ×${type.rowCount}×${type.columnCount}`;
    case "array": return `${typeName(type.elementType)}[${type.elementCount || ""}]`;
    default: return type?.name ?? type?.baseShape ?? type?.kind ?? "";
  }
}

/** @param {Variable[]} variables */
function showVariables(variables, indent = "") {
  for (const { name, type, binding, bindings } of variables) {
    const { kind, space, index, offset, size } = binding ?? bindings?.[0] ?? {};
    const cells = [indent + name, typeName(type), kind, index === undefined ? "" : space ?? 0, index, offset, size];
    byId("parameters").appendChild(element("tr")).append(...cells.map((cell) => element("td", cell)));
    showVariables(type.fields ?? type.elementType?.fields ?? [], `${indent}  `);
  }
}

/** @param {any} reply @param {string} input @param {string} status */
function show(reply, input, status) {
  marks.forEach((mark) => mark.clear());
  marks = [];
  byId("diagnostics").replaceChildren();
  byId("parameters").replaceChildren();
  byId("output").textContent = reply.output?.text ?? "";
  byId("status").textContent = status;
  byId("status").className = reply.ok ? "" : "failed";
  for (const diagnostic of reply.diagnostics ?? []) showDiagnostic(diagnostic, input);
  showVariables(reply.reflection?.parameters ?? []);
}

export async function compile() {
  const turn = ++latest;
  const input = `shader.${field("language").value}`;
  const [name, stage] = [field("entry").value.trim(), field("stage").value];
  const started = performance.now();
  try {
    const reply = await call("v1/compile", {
      input,
      files: { [input]: { text: editor.getValue() } },
      target: field("target").value,
      entry_points: name || stage ? [{ name: name || "main", ...(stage ? { stage } : {}) }] : [],
      options: { reflection: true, validate: true },
    });
    const time = `${(performance.now() - started).toFixed(0)} ms, cache ${reply.cache}`;
    if (turn === latest) show(reply, input, `${reply.ok ? "Compiled" : "Failed"} in ${time}`);
  } catch (error) {
    if (turn === latest) show({}, input, error instanceof Error ? error.message : String(error));
  }
}

function loadExample() {
  const { language, entry, stage, source } = examples[Number(field("example").value)];
  for (const [id, value] of Object.entries({ language, entry, stage })) field(id).value = value;
  editor.setValue(source);
}

export function showPlayground() {
  editor.refresh();
  if (!latest && !editor.getValue()) loadExample();
}

editor.on("change", () => {
  clearTimeout(timer);
  timer = window.setTimeout(compile, TYPING_PAUSE_MS);
});
byId("example").append(...examples.map(({ title }, index) => new Option(title, String(index))));
byId("example").addEventListener("change", loadExample);
for (const id of ["language", "target", "entry", "stage"]) byId(id).addEventListener("change", compile);
