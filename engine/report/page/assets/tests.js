// Filters the tests, and makes rows for those that the page holds only as data.
// Text from a run goes into the page through textContent alone.
if (document.getElementById("filters")) {
  /** @typedef {{status: string, tags: string[], text: string}} Searchable */
  /** @typedef {Searchable & {label: string, time: string, note: string}} Brief */

  const form = document.getElementById("filters");
  const rowsAtFirst = 8;
  const rowsWhenFiltering = 50;
  const rowsAtATime = 200;
  /** @type {(root: ParentNode, selector: string) => HTMLElement[]} */
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  /** @type {(n: number) => string} */
  const count = (n) => n.toLocaleString("en");
  const marks = new Map(all(document.getElementById("marks").content, ".mark").map((mark) => [mark.getAttribute("aria-label"), mark]));

  /** @type {(brief: Brief) => Node} */
  const briefRow = (brief) => {
    const row = document.getElementById("brief-row").content.cloneNode(true);
    row.querySelector(".name").textContent = brief.label;
    row.querySelector(".note").textContent = brief.note;
    row.querySelector(".time").textContent = brief.time;
    row.querySelector(".name").after(...brief.tags.map((tag) => Object.assign(document.createElement("span"), { className: "tag", textContent: tag })));
    row.firstChild.prepend(marks.get(brief.status).cloneNode(true));
    return row;
  };

  /** The cases of one test, or tests in a row that have none. */
  class Group {
    /** @param {HTMLElement} element */
    constructor(element) {
      const file = element.closest(".file").dataset.name;
      this.element = element;
      this.startedOpen = element.open;
      this.rows = all(element, ".test").map((row) => ({
        row,
        status: row.dataset.status,
        tags: all(row, ".tag").map((tag) => tag.textContent),
        text: [file, ...all(row, "summary, .detail > p, .failure > p, .said, dd, pre").map((part) => part.textContent)].join(" ").toLowerCase(),
      }));
      const rest = element.querySelector(".rest");
      /** @type {Brief[]} */
      this.briefs = JSON.parse(rest?.querySelector("script").textContent ?? "[]").map(([label, status, time, note, ...tags]) => ({
        label, status, time, note, tags, text: `${file}::${label} ${note} ${tags.join(" ")}`.toLowerCase(),
      }));
      this.list = rest?.querySelector("div");
      this.more = rest?.querySelector("button");
      this.more?.addEventListener("click", () => this.showMore(rowsAtATime));
    }

    /**
     * Shows the tests that match, and counts them.
     * @param {(test: Searchable) => boolean} matches
     * @param {boolean} filtering
     */
    filter(matches, filtering) {
      for (const test of this.rows) test.row.hidden = !matches(test);
      this.matching = this.briefs.filter(matches);
      if (this.list) {
        this.list.replaceChildren();
        this.showMore(filtering ? rowsWhenFiltering : Math.max(rowsAtFirst - this.rows.length, 0));
      }
      const found = this.rows.filter((test) => !test.row.hidden).length + this.matching.length;
      this.element.hidden = found === 0;
      this.element.open = filtering || this.startedOpen;
      return found;
    }

    /** @param {number} rows */
    showMore(rows) {
      const shown = this.list.childElementCount;
      this.list.append(...this.matching.slice(shown, shown + rows).map(briefRow));
      const left = this.matching.length - this.list.childElementCount;
      this.more.hidden = left === 0;
      this.more.textContent = `Show more (${count(left)} not shown)`;
    }
  }

  const groups = all(document, "#tests .group").map((element) => new Group(element));

  const apply = () => {
    const status = form.elements.status.value;
    const tag = form.elements.tag.value;
    const words = form.elements.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const filtering = Boolean(status || tag || words.length);
    /** @type {(test: Searchable) => boolean} */
    const matches = (test) =>
      (!status || test.status === status) && (!tag || test.tags.includes(tag)) && words.every((word) => test.text.includes(word));
    const found = groups.reduce((sum, group) => sum + group.filter(matches, filtering), 0);
    for (const file of all(document, "#tests .file")) file.hidden = !file.querySelector(".group:not([hidden])");
    form.elements.matches.value = filtering ? `${count(found)} ${found === 1 ? "test matches" : "tests match"}` : "";
  };

  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== form.elements.search) {
      event.preventDefault();
      form.elements.search.focus();
    }
  });
  // A link to a test must reach it whatever the filters hide.
  for (const link of all(document, 'a[href^="#test-"]')) {
    link.addEventListener("click", () => {
      form.reset();
      apply();
      document.querySelector(link.hash).open = true;
    });
  }
  form.hidden = false;
  apply();
}
