// Event handlers for the course authoring pages.
const topicsField = document.getElementById("id_topics");
const getSelectedTopics = () => topicsField.value.split(",").map((topic) => topic.trim()).filter(Boolean);

function markSelectedTopics() {
  for (const button of document.querySelectorAll("[data-topic]")) {
    button.setAttribute("aria-pressed", getSelectedTopics().includes(button.dataset.topic));
  }
}

function toggleTopic(topic) {
  const selectedTopics = new Set(getSelectedTopics());
  if (!selectedTopics.delete(topic)) selectedTopics.add(topic);
  topicsField.value = [...selectedTopics].join(", ");
  topicsField.dispatchEvent(new Event("input", { bubbles: true }));
}

function addCase() {
  const cases = document.getElementById("cases");
  const totalFormsField = document.getElementById("id_cases-TOTAL_FORMS");
  const findCallCheckbox = (row) => row?.querySelector("[name$='-is_call']");
  const wasCall = findCallCheckbox(cases.lastElementChild)?.checked ?? false;
  const caseTemplate = document.getElementById("blank-case").innerHTML;
  cases.insertAdjacentHTML("beforeend", caseTemplate.replaceAll("__prefix__", cases.childElementCount));
  totalFormsField.value = cases.childElementCount;
  findCallCheckbox(cases.lastElementChild).checked = wasCall;
  cases.lastElementChild.querySelector("textarea").focus();
}

if (topicsField) {
  markSelectedTopics();
  topicsField.addEventListener("input", markSelectedTopics);
  document.addEventListener("htmx:after:settle", markSelectedTopics);
  document.addEventListener("click", ({ target }) => {
    if (target.dataset.topic) toggleTopic(target.dataset.topic);
    if (target.id === "add-case") addCase();
  });
}

// htmx would send the whole form, with its cases and files, for each preview of one field.
document.addEventListener("htmx:config:request", ({ target, detail }) => {
  const name = target.dataset.sends;
  if (name) detail.ctx.request.body = new URLSearchParams({ [name]: detail.ctx.request.body.get(name) });
});

const unsavedForm = document.querySelector("form[data-unsaved]");
if (unsavedForm) {
  unsavedForm.addEventListener("input", () => (unsavedForm.dataset.unsaved = "yes"));
  unsavedForm.addEventListener("submit", () => (unsavedForm.dataset.unsaved = ""));
  addEventListener("beforeunload", (event) => unsavedForm.dataset.unsaved && event.preventDefault());
}

const timezoneSelect = document.querySelector("#new-course[data-bound=''] #id_timezone");
const localTimezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (timezoneSelect && [...timezoneSelect.options].some((option) => option.value === localTimezone)) timezoneSelect.value = localTimezone;
