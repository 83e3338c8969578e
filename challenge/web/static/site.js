// Event handlers for every page. The content security policy allows no inline handlers.
import "./unsaved.js";

document.addEventListener("submit", (event) => {
  const confirmationText = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (confirmationText && !confirm(confirmationText)) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

// A large file can take many seconds to read or save.
document.addEventListener("submit", ({ target, submitter }) => {
  if (target.matches("[data-slow]")) submitter?.setAttribute("aria-busy", "true");
});
addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("[data-slow] [aria-busy]")) button.removeAttribute("aria-busy");
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-print]")) print();
});

document.addEventListener("change", ({ target }) => {
  if (target.dataset.reveals) document.getElementById(target.dataset.reveals).type = target.checked ? "text" : "password";
});

// Mask a revealed password before submitting, or a shared browser would store it for autocomplete.
document.addEventListener("submit", ({ target }) => target.querySelector("[data-reveals]:checked")?.click());

// A retry repeats the key, so the server executes it once. A response below 500 resets the key.
const idempotencyKeys = new Map();

document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  if (ctx.request.method !== "POST") return;
  const key = idempotencyKeys.get(ctx.request.action) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  idempotencyKeys.set(ctx.request.action, key);
  ctx.request.headers["Idempotency-Key"] = key;
});
document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  if (ctx.request.method === "POST" && ctx.response.status < 500) idempotencyKeys.delete(ctx.request.action);
});

function getErrorMessage(status) {
  if (status === 0) return "That did not get through. Check your connection, then try again.";
  if (status === 413) return "That is too large to send.";
  if (status >= 500) return "That was our fault, not yours. Please try again in a moment.";
  return status >= 400 ? "This page is out of date. Reload it, then try again." : "";
}

function showRequestStatus(status) {
  const notice = document.getElementById("connection-lost");
  const text = getErrorMessage(status);
  // A retry that fails in the same way is not announced again.
  if (notice.textContent !== text) notice.textContent = text;
  notice.hidden = !text;
}

document.addEventListener("htmx:after:request", ({ detail }) => showRequestStatus(detail.ctx.response.status));
document.addEventListener("htmx:error", () => showRequestStatus(0));
