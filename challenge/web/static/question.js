// The question page: double-click suppression, scrolling to the result, and focus management for hints.
const form = document.getElementById("program");
const result = document.getElementById("result");
const hint = document.getElementById("hint");

// Ignore the second click of a double click, because a verdict can arrive between the two.
form?.addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

// Scroll the result into the viewport, unless the user has resumed typing.
const MIN_VISIBLE_RESULT_PX = 280;
let isAwaitingResult = false;

form?.addEventListener("htmx:before:request", () => (isAwaitingResult = true));
form?.addEventListener("input", () => (isAwaitingResult = false));
result.addEventListener("htmx:after:settle", () => {
  const { top, height } = result.getBoundingClientRect();
  const overflowPx = top + Math.min(height, MIN_VISIBLE_RESULT_PX) - innerHeight;
  if (isAwaitingResult && overflowPx > 0) scrollBy(0, overflowPx);
  // The hint's Run button can be far below the result.
  else if (isAwaitingResult && top < 0) scrollBy(0, top - innerHeight / 3);
});

// In one column the hint follows a verdict of any height, so its top edge sticks to the viewport's bottom.
const MIN_VISIBLE_HINT_PX = 84;
let isHintUsed = false;

document.body.addEventListener("failed", () => (isHintUsed = false));
hint?.addEventListener("htmx:after:settle", () => {
  hint.classList.toggle("pinned", isAwaitingResult && !isHintUsed);
  hint.style.bottom = `${Math.min(MIN_VISIBLE_HINT_PX - hint.offsetHeight, 0)}px`;
});
form?.addEventListener("input", () => hint?.classList.remove("pinned"));
hint?.addEventListener("click", () => {
  isHintUsed = true;
  if (!hint.classList.contains("pinned")) return;
  hint.classList.remove("pinned");
  hint.scrollIntoView({ block: "nearest" });
});

// aria-live announces an automatic hint. A requested hint moves the focus to its first new heading.
let previousHeadings = null;
const listHeadings = () => [...hint.querySelectorAll("h3")];

hint?.addEventListener("click", ({ target }) => {
  if (target.id !== "next-rung") return;
  previousHeadings = listHeadings().map((heading) => heading.textContent);
  hint.ariaLive = "off";
});

// An update replaces the focused element, so the focus moves to the first heading.
hint?.addEventListener("htmx:before:swap", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.hidden && ctx.hx.retarget && hint.contains(document.activeElement)) previousHeadings ??= [];
});

hint?.addEventListener("htmx:after:settle", () => {
  if (!previousHeadings || hint.querySelector("[aria-busy]")) return;
  const newHeading = listHeadings().find((heading) => !previousHeadings.includes(heading.textContent));
  const focusTarget = newHeading ?? hint.querySelector("h2");
  focusTarget?.setAttribute("tabindex", "-1");
  focusTarget?.focus();
  previousHeadings = null;
  hint.ariaLive = "polite";
});

hint?.addEventListener("click", ({ target, detail: clickCount }) => {
  const { runInput } = target.dataset;
  if (runInput === undefined || !form || clickCount > 1) return;
  form.elements.given.value = runInput;
  form.elements.given.closest("details").open = true;
  form.querySelector("[data-shortcut]").click();
});

document.body.addEventListener("judged", () => document.querySelector(".past[open]")?.dispatchEvent(new Event("refresh")));
