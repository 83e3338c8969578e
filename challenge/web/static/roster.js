// A browser fires no change event when the same path is chosen again, even if the file was edited.
document.addEventListener("click", ({ target }) => {
  if (!target.dataset.clears) return;
  target.value = "";
  document.getElementById(target.dataset.clears).replaceChildren();
});
