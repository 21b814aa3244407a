// Small comforts of forms. Every page works without them.

for (const button of document.querySelectorAll("#theme, [data-copy]")) {
  button.hidden = "copy" in button.dataset && !navigator.clipboard;
}

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.copy) return;
  await navigator.clipboard.writeText(target.dataset.copy);
  target.textContent = "Copied";
});

const menu = document.querySelector(".side nav");
if (menu) menu.scrollLeft = (menu.querySelector("[aria-current]")?.offsetLeft ?? 0) - menu.clientWidth / 2;

// A form is sent once, however often its button is pressed.
addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented) return;
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 10_000);
});
addEventListener("pageshow", () => document.querySelectorAll("[aria-busy]").forEach((form) => (form.ariaBusy = null)));

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) event.target.form.requestSubmit();
  if (event.key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
});

const zone = document.getElementById("time_zone");
if (zone?.value === "" && location.pathname.startsWith("/new/")) {
  zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
  addEventListener("load", () => zone.dispatchEvent(new Event("input", { bubbles: true })));
}
