// Drafts that have not reached the server. They stay in this tab's sessionStorage, which is never
// shared with another tab, and the user is asked before signing out or closing the tab discards them.
const REQUEST_TIMEOUT_MS = 10_000;
const signOutForm = document.getElementById("sign-out");
const { userId } = document.body.dataset;
const getStorageKey = (url) => `${userId} ${url}`;

let editor = null;
let isNavigatingWithinSite = false;
let isSigningOut = false;

/** `openEditor` has `url`, `title`, `saveDraft()`, `isSaved()` and `hasFailed()`. */
export function registerEditor(openEditor) {
  editor = openEditor;
}

export function storeDraft(url, draft) {
  if (draft && !isSigningOut) sessionStorage.setItem(getStorageKey(url), JSON.stringify({ ...draft, url }));
  else sessionStorage.removeItem(getStorageKey(url));
}

export const loadDraft = (url) => JSON.parse(sessionStorage.getItem(getStorageKey(url)));

/** The server accepts `code` only if its draft is one of `replaces`. Resolves to null on a network error. */
export function postDraft(url, code, replaces, keepalive = false) {
  const body = new URLSearchParams(new FormData(signOutForm));
  body.set("code", code);
  for (const previous of new Set(replaces)) body.append("replaces", previous);
  const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  return fetch(url, { method: "POST", body, keepalive, signal, redirect: "manual" }).catch(() => null);
}

function listStoredDrafts() {
  return Object.values(sessionStorage).map((json) => JSON.parse(json)).filter(({ url }) => url !== editor?.url);
}

function saveStoredDrafts() {
  return Promise.all(listStoredDrafts().map(async ({ url, code, savedCode, sentCode }) => {
    const response = await postDraft(url, code, [savedCode, sentCode]);
    if (response?.status === 204) storeDraft(url, null);
  }));
}

function listUnsavedTitles() {
  const drafts = listStoredDrafts();
  if (editor && !editor.isSaved()) drafts.push(editor);
  return drafts.map(({ title }) => `“${title}”`);
}

if (signOutForm) {
  // The previous user of a shared computer may have left without signing out.
  for (const key of Object.keys(sessionStorage)) {
    if (!key.startsWith(`${userId} `)) sessionStorage.removeItem(key);
  }
  // By DOMContentLoaded the page's editor has registered, and saves its own draft.
  addEventListener("DOMContentLoaded", saveStoredDrafts);
  addEventListener("online", saveStoredDrafts);

  signOutForm.addEventListener("submit", async (event) => {
    event.preventDefault();
    await Promise.all([editor?.saveDraft(), saveStoredDrafts()]);
    const titles = listUnsavedTitles().join(", ");
    if (titles && !confirm(`Your latest changes to ${titles} are not saved. Sign out and lose them?`)) return;
    isSigningOut = true;
    sessionStorage.clear();
    signOutForm.submit();
  });
}

// sessionStorage survives a navigation within the site, so that needs no confirmation.
window.navigation?.addEventListener("navigate", ({ destination, downloadRequest }) => {
  const isSameOrigin = new URL(destination.url).origin === location.origin;
  isNavigatingWithinSite = isSameOrigin && !destination.sameDocument && downloadRequest === null;
});

addEventListener("beforeunload", (event) => {
  // Offline, the next page is the browser's error page, which cannot prompt.
  const willKeepDrafts = isNavigatingWithinSite && navigator.onLine && !editor?.hasFailed();
  isNavigatingWithinSite = false;
  if (!isSigningOut && !willKeepDrafts && listUnsavedTitles().length) event.preventDefault();
});
