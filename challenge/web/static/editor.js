// Turns each textarea[data-editor] into a code editor. The textarea stays the form's field.
import * as cm from "./vendor/codemirror.js";

const nonce = document.querySelector("script[nonce]")?.nonce ?? "";

const HINTED_LINE = cm.Decoration.line({ class: "cm-hintedLine" });

// The hint's line is marked only while it holds the text that was diagnosed.
function decorateHintedLine({ state: { doc } }) {
  const { showLine, lineText } = document.querySelector("#hint [data-line-text]")?.dataset ?? {};
  const line = Number(showLine) <= doc.lines ? doc.line(Number(showLine)) : null;
  if (!line || line.text.trimEnd() !== lineText.trimEnd()) return cm.Decoration.none;
  return cm.Decoration.set(HINTED_LINE.range(line.from));
}

function attachEditor(textarea) {
  const clickShortcutButton = () => (textarea.form.querySelector("[data-shortcut]")?.click(), true);
  const view = new cm.EditorView({
    doc: textarea.value,
    extensions: [
      cm.EditorView.cspNonce.of(nonce),
      cm.EditorView.contentAttributes.of({
        "aria-label": textarea.labels[0]?.textContent.trim() ?? "Code",
        tabindex: "0",
      }),
      cm.lineNumbers(),
      cm.highlightActiveLine(),
      cm.highlightActiveLineGutter(),
      cm.highlightSpecialChars(),
      cm.EditorView.decorations.of(decorateHintedLine),
      cm.history(),
      cm.bracketMatching(),
      cm.indentOnInput(),
      cm.indentUnit.of("    "),
      cm.syntaxHighlighting(cm.classHighlighter),
      textarea.dataset.editor === "python" ? cm.python() : cm.EditorView.lineWrapping,
      cm.keymap.of([{ key: "Mod-Enter", run: clickShortcutButton }, cm.indentWithTab, ...cm.defaultKeymap, ...cm.historyKeymap]),
      cm.EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        textarea.value = update.state.doc.toString();
        textarea.dispatchEvent(new Event("input", { bubbles: true }));
      }),
    ],
  });
  textarea.after(view.dom);
  textarea.hidden = true;
  textarea.required = false;
  textarea.editor = view;
}

function attachAllEditors() {
  document.querySelectorAll("textarea[data-editor]:not([hidden])").forEach(attachEditor);
}

// data-show-line moves the cursor to a line, and data-restore replaces the editor's code.
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-show-line], [data-restore]");
  const view = document.querySelector("textarea[data-editor]")?.editor;
  if (!button || !view) return;
  const { doc } = view.state;
  if (button.dataset.showLine) {
    const line = doc.line(Math.min(Number(button.dataset.showLine), doc.lines));
    view.dispatch({ selection: { anchor: line.to }, scrollIntoView: true });
  } else {
    view.dispatch({ changes: { from: 0, to: doc.length, insert: button.dataset.restore }, scrollIntoView: true });
  }
  view.focus();
});

attachAllEditors();
document.addEventListener("htmx:after:settle", attachAllEditors);
// An empty transaction makes the editor compute its decorations again.
document.addEventListener("htmx:after:swap", () => document.querySelector("#program textarea[data-editor]")?.editor.dispatch({}));
