// Autosaves the editor's code, without overwriting a draft from another tab or device.
import { loadDraft, postDraft, registerEditor, storeDraft } from "./unsaved.js";

const form = document.getElementById("program");
const codeField = form.elements.code;
const statusLabel = document.getElementById("saved");
const conflictNotice = document.getElementById("other-draft");
const otherDraft = conflictNotice.querySelector("pre");
const DEBOUNCE_MS = 1000;
const RETRY_DELAY_MS = 5000;
const { draftUrl: url, title } = form.dataset;

// A response can be delayed or dropped, so the server may hold either value, unless another client wrote.
let savedCode = codeField.value;
let sentCode = savedCode;
let saveTimer;
let isUnreachable = false;

const isSaved = () => codeField.value === savedCode && sentCode === savedCode;

function setEditorCode(code) {
  codeField.editor.dispatch({ changes: { from: 0, to: codeField.editor.state.doc.length, insert: code } });
}

function storeUnsavedDraft() {
  storeDraft(url, isSaved() ? null : { title, code: codeField.value, savedCode, sentCode });
}

function restoreUnsavedDraft() {
  const draft = loadDraft(url);
  storeDraft(url, null);
  if (!draft || draft.code === savedCode) return;
  ({ savedCode, sentCode } = draft);
  setEditorCode(draft.code);
}

async function saveDraft({ keepalive = false } = {}) {
  clearTimeout(saveTimer);
  if (isSaved()) return;
  const code = codeField.value;
  const previousSentCode = sentCode;
  sentCode = code;
  const response = await postDraft(url, code, [savedCode, previousSentCode], keepalive);
  const text = await response?.text().catch(() => null);
  isUnreachable = !response || response.status >= 500;
  if (sentCode !== code) return;

  if (response?.status === 204) {
    savedCode = code;
    storeDraft(url, null);
    statusLabel.textContent = "Saved";
    conflictNotice.hidden = true;
  } else if (response?.status === 409 && text !== null) {
    statusLabel.textContent = "Not saved yet";
    otherDraft.textContent = text;
    conflictNotice.hidden = false;
  } else if (response?.ok) {
    sentCode = previousSentCode;
    statusLabel.textContent = text;
  } else if (response?.type === "opaqueredirect" || response?.status === 403) {
    statusLabel.textContent = "Not saved yet. Reload this page: your program will still be here.";
  } else {
    statusLabel.textContent = "Not saved yet. Keep this page open.";
    saveTimer = setTimeout(saveDraft, RETRY_DELAY_MS);
  }
}

function resolveConflict(code) {
  savedCode = sentCode = otherDraft.textContent;
  conflictNotice.hidden = true;
  if (code !== codeField.value) setEditorCode(code);
  codeField.editor.focus();
  saveDraft();
}

document.getElementById("take-other").addEventListener("click", () => resolveConflict(otherDraft.textContent));
document.getElementById("keep-this").addEventListener("click", () => resolveConflict(codeField.value));

codeField.addEventListener("input", () => {
  statusLabel.textContent = "";
  clearTimeout(saveTimer);
  saveTimer = setTimeout(saveDraft, DEBOUNCE_MS);
});
form.addEventListener("htmx:before:request", () => saveDraft());
document.addEventListener("visibilitychange", () => (saveDraft({ keepalive: true }), storeUnsavedDraft()));
addEventListener("pagehide", storeUnsavedDraft);

registerEditor({ url, title, saveDraft, isSaved, hasFailed: () => isUnreachable });
restoreUnsavedDraft();
