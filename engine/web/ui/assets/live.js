// Keeps parts of a page current, by asking the server for the page again and taking those parts from it.
//   data-swap      a part that is replaced, by id
//   data-refresh   asks again after so many milliseconds, at data-source; with data-reload the whole page follows its end
//   data-load      a part that comes from another page
//   data-preview   a form that is previewed as it is typed; data-redraw marks a control that changes its fields,
//                  and data-once a button that acts, whose outcome comes in the parts with data-result
//   data-guard     a form that holds work: it warns before the page is left, and is sent only once the server is known to take it

/**
 * Pages give every time in UTC, as reports, charts and notices do. The reader's own time is a tooltip.
 * @param {ParentNode} root
 */
function localiseTimes(root) {
  for (const time of root.querySelectorAll("time")) time.title = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });
}

/**
 * Gives null while the server cannot be reached.
 * @param {string} url
 * @param {RequestInit} [options]
 * @returns {Promise<Document | null>}
 */
async function fetchPage(url, options) {
  try {
    const response = await fetch(url, options);
    if (response.status >= 500) return null;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    localiseTimes(page);
    return page;
  } catch {
    return null;
  }
}

/** @param {Document} page */
const signedOut = (page) => page.body.classList.contains("door");

/** Shows one of the layout's notes on the connection, or none. @param {"offline" | "signed-out" | ""} id */
function note(id) {
  for (const banner of document.querySelectorAll(".connection")) banner.hidden = banner.id !== id;
}

/**
 * Says whether the server would take a form now, and gives it the token of a session that was opened in another tab.
 * @param {HTMLFormElement} form
 */
async function renew(form) {
  const page = await fetchPage("/account");
  note(!page ? "offline" : signedOut(page) ? "signed-out" : "");
  const token = page?.querySelector("[name=csrf]");
  if (token) form.elements.csrf.value = token.value;
  return Boolean(token);
}

/**
 * Names each folding part and link, so that it can be found after tests have been added around it.
 * @param {Element} part
 * @returns {Map<string, HTMLElement>}
 */
function landmarks(part) {
  const found = new Map();
  for (const element of part.querySelectorAll("summary, a")) {
    const owner = element.closest("[data-key]")?.dataset.key ?? element.closest(".test")?.querySelector(".aside").textContent;
    let key = `${owner} ${element.href ?? element.querySelector(".name")?.textContent}`;
    while (found.has(key)) key += "+";
    found.set(key, element);
  }
  return found;
}

/** @type {Map<string, string>} */
const drawn = new Map();

/** @param {Document} page */
function swap(page) {
  for (const part of document.querySelectorAll("[data-swap]")) {
    const next = page.getElementById(part.id);
    if (!next || next.innerHTML === drawn.get(part.id)) continue;
    drawn.set(part.id, next.innerHTML);
    const before = landmarks(part);
    const focused = document.activeElement;
    part.replaceChildren(...next.cloneNode(true).childNodes);
    for (const [key, element] of landmarks(part)) {
      const old = before.get(key);
      if (old?.matches("summary")) element.parentElement.open = old.parentElement.open;
      if (old === focused) element.focus({ preventScroll: true });
    }
  }
}

/** @param {HTMLElement} marker */
async function refresh({ dataset }) {
  const source = new URL(dataset.source ?? location.href, location.href);
  source.searchParams.delete("sent"); // the kept answer to a form never changes
  for (let goesOn = true; goesOn; ) {
    await new Promise((resolve) => setTimeout(resolve, Number(dataset.refresh)));
    if (document.hidden) continue;
    const page = await fetchPage(source);
    note(page ? "" : "offline");
    if (!page) continue;
    goesOn = Boolean(page.querySelector("[data-refresh]"));
    if (signedOut(page) || (!goesOn && "reload" in dataset)) return location.replace(source);
    document.title = page.title;
    swap(page);
  }
}

/** @param {HTMLFormElement} form */
function preview(form) {
  let edits = 0;
  let timer = 0;
  let queue = Promise.resolve();

  /**
   * Asks again if the user typed meanwhile, so that an answer never undoes an edit. A button that acts is not pressed again.
   * @param {string[]} pressed a button's name and value
   * @param {boolean} [once]
   */
  const ask = async (pressed, once) => {
    const asOf = edits;
    const post = () => fetchPage(form.action, { method: "POST", headers: { "X-Preview": "on" }, body: new URLSearchParams([...new FormData(form), pressed]) });
    let page = await post();
    if (page?.querySelector("[data-preview]")) note("");
    else page = (await renew(form)) && !once ? await post() : null;
    if (asOf === edits) return page;
    if (!once) return ask(pressed);
    for (const part of page?.querySelectorAll("[data-result]") ?? []) document.getElementById(part.id)?.replaceWith(part);
    return ask(["preview", ""]);
  };

  /** @param {string[]} pressed @param {boolean} [once] */
  const redraw = async (pressed, once) => {
    const next = (await ask(pressed, once))?.getElementById(form.id);
    if (!next) return;
    const fields = () => [...form.querySelectorAll("input:not([type=hidden]), select, textarea")];
    const known = new Set(fields().map((field) => field.id));
    const { id, name, value, selectionStart, selectionEnd } = document.activeElement;
    form.replaceChildren(...next.childNodes);
    drawn.clear();
    const added = pressed[0] === "add" && fields().find((field) => !known.has(field.id));
    const wanted = name === "remove" ? value.replace(/\.\d+\.$/, "") : value;
    const focus = document.getElementById(next.dataset.focus) || added || document.getElementById(id) || [...form.querySelectorAll("button")].find((button) => button.value === wanted);
    focus?.focus();
    if (focus?.id === id && typeof selectionStart === "number") focus.setSelectionRange(selectionStart, selectionEnd);
  };

  /** @param {() => Promise<void>} step */
  const inTurn = (step) => (queue = queue.then(step));

  form.addEventListener("input", () => {
    edits++;
    clearTimeout(timer);
    timer = setTimeout(inTurn, 250, async () => {
      const page = await ask(["preview", ""]);
      if (page) swap(page);
    });
  });
  // Replacing the form while a button is held down would swallow the click.
  let held = Promise.resolve();
  form.addEventListener("pointerdown", ({ target }) => {
    if (target.matches("button")) held = new Promise((resolve) => addEventListener("pointerup", () => setTimeout(resolve), { once: true }));
  });
  form.addEventListener("change", ({ target }) => {
    if (target.closest("[data-redraw]")) inTurn(() => held.then(() => redraw(["preview", ""])));
  });
  form.addEventListener("submit", (event) => {
    const { name, value, formNoValidate, dataset } = event.submitter ?? {};
    if (!name || !formNoValidate) return;
    event.preventDefault();
    // The buttons name rows by number, and the one before may be about to change the numbers.
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    inTurn(() => redraw([name, value], "once" in dataset).finally(() => (form.ariaBusy = null)));
  });
}

/** @param {HTMLFormElement} form */
function guard(form) {
  let unsaved = "posted" in document.querySelector("main").dataset; // the server sent back what was typed
  let renewed = false;
  form.addEventListener("input", () => (unsaved = true));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
  form.addEventListener("submit", async (event) => {
    unsaved = !renewed;
    if (renewed || event.defaultPrevented) return;
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    renewed = await renew(form);
    form.ariaBusy = null;
    // The form may have been drawn again meanwhile.
    const { name, value } = event.submitter ?? {};
    if (renewed) form.requestSubmit([...form.querySelectorAll("button")].find((button) => button.name === name && button.value === value));
    renewed = false;
  });
}

localiseTimes(document);
document.querySelectorAll("[data-refresh]").forEach(refresh);
document.querySelectorAll("form[data-preview]").forEach(preview);
document.querySelectorAll("form[data-guard]").forEach(guard);
for (const part of document.querySelectorAll("[data-load]")) {
  fetchPage(part.dataset.load).then((page) => part.replaceWith(page?.getElementById(part.id) ?? part));
}
