// Puts CodeMirror in the place of a file's textarea, which stays the form's field and works without it.
// It lives in a shadow root, where its styles are constructed sheets that the content security policy allows.

const host = document.getElementById("editor");
const area = document.getElementById("text");
const status = document.getElementById("editor-status");
const { form } = area;
const cm = await import(host.dataset.library);
const { EditorView, tags } = cm;

const theme = EditorView.theme({
  "&": { height: "max(320px, 100vh - 360px)", background: "var(--sunk)", color: "var(--text)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "var(--mono)", fontSize: "13.5px" },
  ".cm-content": { padding: "8px 0", caretColor: "var(--text)" },
  ".cm-gutters": { borderColor: "var(--rule)", background: "var(--card)", color: "var(--muted)" },
  ".cm-activeLineGutter": { background: "var(--sunk)", color: "var(--text)" },
  ".cm-panels, .cm-tooltip, .cm-textfield, .cm-button": { borderColor: "var(--rule)", background: "var(--card)", color: "var(--text)" },
  ".cm-panel.cm-search [name=close]": { color: "inherit" },
  ".cm-searchMatch": { background: "color-mix(in srgb, var(--warn) 30%, transparent)" },
});

const colours = cm.HighlightStyle.define([
  { tag: [tags.keyword, tags.operatorKeyword], color: "var(--third)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--warn)" },
  { tag: [tags.definition(tags.variableName), tags.standard(tags.variableName)], color: "var(--first)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
]);

/** @typedef {{message: string, hint?: string, file?: string, line?: number, column?: number, width?: number}} Problem */

/** Has the server compile the suite with the form's text in it. @returns {Promise<Problem[] | null>} null if it could not */
async function compile() {
  try {
    const body = new URLSearchParams([...new FormData(form), ["check", "on"]]);
    const response = await fetch(form.action, { method: "POST", headers: { "X-Preview": "on" }, body });
    return (await response.json()).problems ?? [];
  } catch {
    return null;
  }
}

/** Turns a position, whose columns count code points from 1, into a range of the text. @param {Problem} problem */
function rangeOf({ line, column = 1, width = 1 }, text) {
  const found = text.line(Math.min(line, text.lines));
  const after = (count) => found.from + [...found.text].slice(0, count).join("").length;
  return { from: after(column - 1), to: after(column - 1 + width) };
}

/** Marks this file's problems in its text, and names the first of all in one line, so that the editor stays in place. */
async function lint({ state }) {
  const named = form.elements.path.value.trim() !== "";
  const problems = named ? await compile() : null;
  if (state.doc !== view.state.doc) return []; // a later check speaks for the present text
  const here = ({ file, line }) => line && file === form.elements.path.value.trim();
  const first = problems?.find(here) ?? problems?.[0];
  const place = first && (here(first) ? `Line ${first.line}` : (first.file ?? "The suite"));
  status.className = !problems ? "muted" : first ? "bad" : "good";
  const unchecked = named ? "The text could not be checked." : "Name the file, and its text is checked as you type.";
  status.title = status.textContent = !problems ? unchecked : first ? `${place}: ${first.message}` : "No problem found.";
  return (problems ?? []).filter(here).map((problem) => ({
    ...rangeOf(problem, state.doc), severity: "error", message: [problem.message, problem.hint].filter(Boolean).join("\n"),
  }));
}

const isScript = "script" in host.dataset;
const view = new EditorView({
  doc: area.value,
  parent: host.attachShadow({ mode: "open" }),
  extensions: [
    theme, cm.lineNumbers(), cm.highlightActiveLineGutter(), cm.highlightSpecialChars(), cm.history(), cm.search({ top: true }),
    isScript ? [cm.StreamLanguage.define(cm.python), cm.syntaxHighlighting(colours), cm.indentUnit.of("    "), cm.indentOnInput(), cm.bracketMatching()] : [],
    cm.linter(lint, { delay: 800, needsRefresh: ({ transactions }) => transactions.some((one) => one.isUserEvent("rename")) }), cm.lintGutter(),
    cm.keymap.of([{ key: "Mod-Enter", run: () => (form.requestSubmit(), true) }, ...(isScript ? [cm.indentWithTab] : []), ...cm.defaultKeymap, ...cm.historyKeymap, ...cm.searchKeymap]),
    EditorView.contentAttributes.of({ "aria-label": area.labels[0].textContent }),
    EditorView.updateListener.of(({ docChanged, state }) => {
      if (!docChanged) return;
      area.value = state.doc.toString();
      form.dispatchEvent(new Event("input"));
    }),
  ],
});

area.after(host);
area.hidden = true;
host.hidden = status.hidden = false;
area.before(status);
area.labels[0].addEventListener("click", () => view.focus());
form.elements.path.addEventListener("input", () => view.dispatch({ userEvent: "rename" }));
area.addEventListener("input", () => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: area.value } }));
