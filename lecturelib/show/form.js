// The browser's half of a form: it builds the fields that Python lists.

const BUILD = {
  upload(box, { label, maxBytes }, send) {
    const input = add(box, "input", { type: "file", hidden: true });
    input.onchange = async () => {
      const [file] = input.files;
      if (file) send("upload", file.name, file.size > maxBytes ? [] : [await file.arrayBuffer()]);
      input.value = ""; // or choosing the same file again would do nothing
    };
    add(box, "button", { textContent: label, name: "upload", onclick: () => input.click() });
  },
  button(box, { name, label }, send) {
    add(box, "button", { textContent: label, name, onclick: () => send(name, null) });
  },
  menu(box, { name, options, chosen }, send) {
    const select = add(add(box, "label", { textContent: name }), "select", { name, ariaLabel: name });
    for (const value of options) add(select, "option", { textContent: value, value });
    select.value = chosen;
    select.onchange = () => send(name, select.value);
  },
  entry(box, { name, value, placeholder }, send) {
    const input = add(add(box, "label", { textContent: name }), "input", { name, value, placeholder });
    input.onchange = () => send(name, input.value);
  },
  progress(box, { label, value, max }) {
    const row = add(box, "label");
    add(row, "progress", { value, max });
    row.append(label);
  },
  more(box, { label, open, fields }, send) {
    const details = add(box, "details", { open: open || box.wasOpen });
    add(details, "summary", { textContent: label, onclick: () => (box.wasOpen = !details.open) });
    const row = add(details, "div");
    for (const field of fields) BUILD[field.kind](row, field, send);
  },
  ticks(box, { rows }, send) {
    const table = add(part(box, "scroll"), "table");
    const addRow = (tag, name, checked, words, names) => {
      const row = add(table, "tr");
      const label = add(add(row, tag), "label");
      const tick = add(label, "input", { type: "checkbox", checked, name: `${tag} ${name}` });
      tick.onchange = () => send("ticks", Object.fromEntries(names.map((n) => [n, tick.checked])));
      label.append(name);
      add(row, tag, { textContent: words });
    };
    const names = rows.map(([name]) => name);
    addRow("th", "feature", rows.every(([, ticked]) => ticked), "what will be done with it", names);
    for (const [name, ticked, words] of rows) addRow("td", name, ticked, words, [name]);
  },
  table(box, { rows }) {
    const table = add(Object.assign(part(box, "scroll"), { tabIndex: 0 }), "table");
    rows.forEach((cells, n) => {
      const row = add(table, "tr");
      for (const textContent of cells) add(row, n ? "td" : "th", { textContent });
    });
  },
  text(box, { text, notice }) {
    add(box, "p", { textContent: text, className: notice ? "lecturelib-notice" : "" });
  },
};

// Running a cell replaces its outputs, and so removes the mark.
function markLaterOutputs(el) {
  for (let cell = el.closest(".jp-Cell, .cell"); (cell = cell?.nextElementSibling); ) {
    for (const output of cell.querySelectorAll(".jp-OutputArea-child, .output_area")) {
      output.classList.add("lecturelib-outdated");
    }
  }
}

function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

class Form extends Link {
  constructor(options) {
    super(options);
    this.fields = part(this.box, "fields", "fieldset");
    this.box.toggleAttribute("data-has-still", this.setup.has_still);
  }

  receive(state, request) {
    if (state.revision !== (this.revision ?? state.revision)) markLaterOutputs(this.box);
    this.revision = state.revision;
    if (request?.name === "download" && state.file) download(...state.file);
    if (this.waiting) return; // or a field that the reader has changed since would jump back
    const { fields } = this;
    const focused = fields.contains(document.activeElement) && document.activeElement.name;
    const scrollTop = fields.querySelector(".lecturelib-scroll")?.scrollTop;
    const send = (name, value, buffers) => this.send({ name, value }, { buffers });
    fields.replaceChildren();
    for (const field of state.fields) BUILD[field.kind](fields, field, send);
    fields.querySelector(".lecturelib-scroll")?.scrollTo(0, scrollTop);
    [...fields.querySelectorAll("[name]")].find(({ name }) => name === focused)?.focus();
    if (request) this.spoken.textContent = state.fields.map(({ text }) => text ?? "").join(" ");
  }
}
