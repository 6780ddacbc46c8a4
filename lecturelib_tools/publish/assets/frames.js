// A panel with no Python: its controls choose among pictures that were drawn in advance.
// They always show the settings of the picture, so one that has no picture to go with it moves.

const NOT_LOADED = "That picture could not be loaded. Check the connection, and try again.";

function addElement(parent, tag, className = "", text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.className = className;
  child.textContent = text;
  return child;
}

// Alternatives lie in one place, so that the page keeps room for the longest and never jumps.
function showOnly(stack, n) {
  [...stack.children].forEach((item, m) => item.classList.toggle("chosen", m === n));
}

function addReadout(caption, { numbers, printed, notice }) {
  const readout = addElement(caption, "div", "readout");
  for (const [name, value] of numbers) {
    addElement(addElement(readout, "span", "", `${name}: `), "b", "", value);
  }
  if (printed) addElement(readout, "pre", "printed", printed);
  if (notice) addElement(readout, "div", "notice", notice);
}

// Returns the input, whose `show(n)` puts it at stop n.
function addControl(row, { label, names, menu }) {
  const box = addElement(row, "label");
  addElement(box, "span", "", label);
  const input = addElement(box, menu ? "select" : "input");
  const choices = menu ? input : addElement(box, "span", "stack");
  names.forEach((name, n) => (addElement(choices, menu ? "option" : "b", "", name).value = n));
  if (!menu) Object.assign(input, { type: "range", max: names.length - 1 });
  const show = (n) => {
    Object.assign(input, { value: n, ariaValueText: names[n] });
    showOnly(choices, n);
  };
  return Object.assign(input, { ariaLabel: label, autocomplete: "off", show });
}

function addPlayButton(row, input, seconds) {
  const button = addElement(row, "button", "", "play");
  let timer = null;
  const stop = () => {
    clearInterval(timer);
    [timer, button.textContent] = [null, "play"];
  };
  const step = () => {
    input.value = input.value === input.max ? 0 : input.valueAsNumber + 1;
    input.dispatchEvent(new Event("input"));
    if (input.value === input.max) stop();
  };
  input.addEventListener("input", (event) => event.isTrusted && stop());
  button.onclick = () => {
    if (timer) return stop();
    [timer, button.textContent] = [setInterval(step, 1000 * seconds), "stop"];
    step();
  };
}

function animatePanel(figure) {
  const { controls, frames } = JSON.parse(figure.dataset.panel);
  const image = figure.querySelector("img");
  const caption = addElement(figure, "figcaption", "stack");
  for (const frame of frames) addReadout(caption, frame);
  showOnly(caption, 0);
  if (!controls.length) return;

  const row = addElement(figure, "div", "settings");
  figure.prepend(row);
  const status = Object.assign(addElement(figure, "div", "status aside"), { role: "status" });
  const inputs = controls.map((control) => addControl(row, control));
  let current = frames[0];

  // With control c at stop n: the frame that leaves most of the others where they are.
  function nearest(c, n) {
    const agreement = (frame, other) => frame.at.filter((at, d) => at === other.at[d]).length;
    const score = (frame) => 100 * agreement(frame, current) + agreement(frame, frames[0]);
    const candidates = frames.filter((frame) => frame.at[c] === n);
    return candidates.reduce((best, frame) => (score(frame) > score(best) ? frame : best));
  }

  function show(frame, putBack = []) {
    inputs.forEach((input, c) => {
      input.show(frame.at[c]);
      input.parentElement.classList.toggle("put-back", putBack.includes(input));
    });
    const labels = putBack.map((input) => `“${input.ariaLabel}”`).join(" and ");
    status.textContent = labels && `This page can move only some controls together, so it has reset ${labels}.`;
    current = frame;
    Object.assign(figure.dataset, { frame: frames.indexOf(frame), loading: "" });
    image.src = frame.src;
    figure.dispatchEvent(new Event("frame", { bubbles: true }));
  }

  function move(c) {
    const next = nearest(c, Number(inputs[c].value));
    const hasMoved = (_, d) => d !== c && next.at[d] !== current.at[d];
    show(next, inputs.filter(hasMoved));
  }

  // The numbers change with the picture, not ahead of it.
  image.onload = () => {
    delete figure.dataset.loading;
    showOnly(caption, frames.indexOf(current));
  };
  image.onerror = () => (status.textContent = NOT_LOADED);

  inputs.forEach((input, c) => {
    input.show(current.at[c]);
    input.addEventListener("input", () => move(c));
    // Only a control that the reader reaches for has its pictures fetched.
    const fetchAhead = () => controls[c].names.forEach((_, n) => (new Image().src = nearest(c, n).src));
    for (const reach of ["pointerdown", "focus"]) input.addEventListener(reach, fetchAhead);
    if (controls[c].seconds) addPlayButton(row, input, controls[c].seconds);
  });
  if (controls.length > 1) addElement(row, "button", "", "reset").onclick = () => show(frames[0]);
  figure.showFrame = (n) => show(frames[n]);
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("figure[data-panel]").forEach(animatePanel);
});
