// The browser's half of a live panel. It holds the controls, and asks for one frame at a time.

const REST_MS = 200; // of stillness, before the quick frame is replaced by a sharp one
const TRAIN_MS = 100; // between stages of training
const REACH = { mouse: 22, touch: 36 }; // pixels from the pointer to the point that it picks
const POINT_KEYS = {
  n: "next", p: "previous", ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", ArrowDown: "down",
  "+": "add +1", "=": "add +1", "-": "add −1", r: "relabel", Delete: "delete", Backspace: "delete",
};

// Reading the stream through a Response would add a few milliseconds to each frame.
async function inflate(bytes) {
  const { readable, writable } = new DecompressionStream("deflate");
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  writer.write(bytes);
  writer.close();
  const chunks = [];
  for (let next; !(next = await reader.read()).done; ) chunks.push(next.value);
  const whole = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  chunks.reduce((at, chunk) => (whole.set(chunk, at), at + chunk.length), 0);
  return whole.buffer;
}

// Plain pixels, not an image: Chromium caches decoded images, and a long drag took a gigabyte.
async function unpack({ runs, size }) {
  const words = new Uint32Array(await inflate(runs));
  const image = new ImageData(...size);
  const pixels = new Uint32Array(image.data.buffer);
  for (let run = 0, at = 0, count = words.length / 2; run < count; run++) {
    const colour = words[count + run];
    for (const end = at + words[run]; at < end; at++) pixels[at] = colour;
  }
  return image;
}

class Panel extends Link {
  constructor(options) {
    super(options);
    this.choices = {}; // where the controls are
    this.gestures = []; // made since the last request
    this.changed = false; // since the last request
    this.playing = null; // the slider that is playing or training, and its goal
    this.timers = {};
    this.updaters = []; // each makes one control show the present state
    this.frames = 0;
    this.showing = Promise.resolve();

    this.controls = part(this.box, "controls", "fieldset");
    this.stage = part(this.box, "stage");
    this.stage.style.aspectRatio = this.setup.shape;
    this.canvas = add(this.stage, "canvas", { role: "img", ariaLabel: this.setup.alt || "Picture" });
    this.footer = part(this.box, "footer");
    for (const name of ["numbers", "printed", "notice"]) this[name] = part(this.footer, name);
    this.printed.tabIndex = this.notice.tabIndex = 0; // they may scroll
    this.addControls();
    this.watchPage();
  }

  // Controls

  addControls() {
    const { controls, trains } = this.setup;
    this.clock = trains ? controls[0] : null;
    this.reached = this.clock?.start; // the last stage that is trained
    for (const control of controls) {
      if (control.kind === "points") this.addPoints(control);
      else if (control === this.clock) this.addPlay(control, "train", TRAIN_MS);
      else if (control.seconds) this.addPlay(control, "play", 1000 * control.seconds);
      if (control.names) this.addChoice(control);
    }
    add(this.controls, "button", { textContent: "reset", onclick: () => this.reset() });
  }

  addChoice(control) {
    const { name, label, names, kind } = control;
    const row = add(this.controls, "label", { textContent: label });
    let input;
    if (kind === "menu") {
      input = add(row, "select");
      names.forEach((textContent, value) => add(input, "option", { textContent, value }));
    } else {
      input = add(row, "input", { type: "range", max: names.length - 1 });
      input.style.width = `${Math.min(70 + names.length, 150)}px`; // at least: it grows to fit
      const output = add(row, "output", { ariaHidden: true });
      const longest = Math.max(...names.map((text) => text.length));
      output.style.width = `${1.15 * longest}ch`;
      this.updaters.push(() => (output.value = input.ariaValueText = names[this.choices[name]]));
    }
    input.ariaLabel = label;
    input.oninput = () => this.choose(control, Number(input.value));
    this.updaters.push(() => (input.value = this.choices[name]));
  }

  choose(control, index) {
    this.choices[control.name] = index;
    if (this.clock) {
      const { name } = this.clock;
      const goal = control === this.clock ? index : (this.playing?.goal ?? this.choices[name]);
      if (control !== this.clock) this.reached = 0;
      this.choices[name] = Math.min(goal, this.reached);
      this.playing = goal > this.reached ? { name, goal, pause: TRAIN_MS } : null;
    } else if (this.playing?.name === control.name) this.playing = null;
    this.change();
  }

  addPlay({ name, names }, word, pause) {
    const button = part(this.controls, "play", "button");
    const goal = names.length - 1;
    button.onclick = () => {
      this.playing = this.playing?.name === name ? null : { name, goal, pause };
      if (this.playing && this.choices[name] === goal) this.choices[name] = -1;
      if (this.playing) this.step();
      else this.update();
    };
    this.updaters.push(() => (button.textContent = this.playing?.name === name ? "stop" : word));
  }

  step() {
    if (!this.playing) return;
    const index = ++this.choices[this.playing.name];
    if (index >= this.playing.goal) this.playing = null;
    this.change();
  }

  addPoints({ tools, keys }) {
    const { canvas } = this;
    const row = part(this.controls, "tools");
    canvas.dataset.tool = "move";
    if (tools.length === 1) row.textContent = "Drag a point in the picture.";
    for (const tool of tools.length > 1 ? tools : []) {
      const button = add(row, "button", { textContent: tool });
      button.onclick = () => {
        canvas.dataset.tool = tool;
        this.update();
      };
      this.updaters.push(() => (button.ariaPressed = canvas.dataset.tool === tool));
    }
    let held = null;
    const report = (event) => {
      held.now = this.placeInPlot(event);
      if (this.gestures.at(-1) !== held) this.gestures.push(held);
      this.change();
    };
    canvas.onpointerdown = (event) => {
      if (event.button !== 0 || !event.isPrimary || this.stopped || !this.plot) return;
      canvas.setPointerCapture(event.pointerId);
      const reach = (REACH[event.pointerType] ?? REACH.mouse) / canvas.getBoundingClientRect().width;
      held = { id: Math.random(), tool: canvas.dataset.tool, down: this.placeInPlot(event), reach };
      report(event);
    };
    canvas.onpointermove = (event) => held && event.isPrimary && report(event);
    canvas.addEventListener("lostpointercapture", (event) => event.isPrimary && (held = null));

    // The role makes a screen reader pass the keys on.
    Object.assign(canvas, { tabIndex: 0, role: "application" });
    canvas.ariaLabel += ` ${keys}`;
    this.ring = part(this.stage, "ring");
    part(this.stage, "keys").textContent = keys;
    canvas.onkeydown = (event) => {
      const key = POINT_KEYS[event.key] ?? POINT_KEYS[event.key.toLowerCase()];
      if (!key || event.ctrlKey || event.metaKey || event.altKey || this.stopped) return;
      event.preventDefault();
      this.gestures.push({ key, fine: event.shiftKey });
      this.change();
    };
  }

  // As fractions of the first plot from its bottom left, in the frame that the reader sees.
  placeInPlot({ clientX, clientY }) {
    const { canvas } = this;
    const box = canvas.getBoundingClientRect();
    const scale = Math.min(box.width / canvas.width, box.height / canvas.height);
    const x = 0.5 + (clientX - box.left - box.width / 2) / (scale * canvas.width);
    const y = 0.5 - (clientY - box.top - box.height / 2) / (scale * canvas.height);
    const [left, bottom, width, height] = this.plot;
    return [(x - left) / width, (y - bottom) / height];
  }

  reset() {
    for (const { name, names, start } of this.setup.controls) if (names) this.choices[name] = start;
    if (this.canvas.dataset.tool) this.canvas.dataset.tool = "move";
    this.reached = this.clock?.start;
    this.playing = null;
    this.gestures.push({ key: "reset" });
    this.change();
  }

  update() {
    for (const update of this.updaters) update();
  }

  // Requests

  later(name, ms, action) {
    clearTimeout(this.timers[name]);
    this.timers[name] = setTimeout(action, ms);
  }

  change() {
    this.changed = this.unspoken = true;
    clearTimeout(this.timers.step);
    this.update();
    if (!this.waiting) this.ask();
  }

  // With nothing changed, this asks for the sharp frame.
  ask() {
    const { size, sharpness } = this;
    if (!size) return;
    clearTimeout(this.timers.rest);
    delete this.canvas.dataset.resting;
    const resting = (this.atRest = !this.changed);
    const gestures = this.gestures.splice(0).map((gesture) => ({ ...gesture }));
    this.changed = false;
    this.send({ choices: { ...this.choices }, gestures, size, sharpness, resting }, { quiet: resting });
  }

  watchPage() {
    const { signal } = this;
    const onResize = () => requestAnimationFrame(() => this.measure());
    const sizes = new ResizeObserver(onResize);
    sizes.observe(this.stage);
    sizes.observe(this.footer);
    signal.addEventListener("abort", () => sizes.disconnect());
    addEventListener("resize", onResize, { signal }); // zooming may change only the sharpness
    // A button or a cell may read these settings, so a change that is held back must go first.
    const flush = ({ target, key }) => {
      if (this.changed && (key === "Enter" || !this.box.contains(target))) this.ask();
    };
    for (const name of ["click", "keydown"]) addEventListener(name, flush, { capture: true, signal });
  }

  measure() {
    const { stage, footer } = this;
    if (!stage.clientWidth) return; // a notebook hides the cells that are out of view
    // The footer only grows, so that the page does not jump as its text comes and goes.
    if (stage.clientWidth !== this.size?.[0]) footer.style.minHeight = "";
    footer.style.minHeight = `${Math.max(footer.offsetHeight, 24)}px`;
    const zoom = stage.getBoundingClientRect().width / stage.offsetWidth; // the projector's
    const before = String([this.size, this.sharpness]);
    this.size = [stage.clientWidth, stage.clientHeight];
    this.sharpness = (devicePixelRatio * Math.round(100 * zoom)) / 100;
    if (String([this.size, this.sharpness]) !== before) this.restSoon();
  }

  restSoon() {
    this.atRest = false;
    delete this.canvas.dataset.resting;
    this.later("rest", REST_MS, () => this.waiting || this.ask());
  }

  receive(state, request) {
    if (this.stopped) Object.assign(this, { playing: null, gestures: [], changed: false });
    const settled = !this.changed && !this.waiting;
    if (settled) this.choices = { ...state.choices }; // another view may have moved them
    if (settled && this.clock) this.reached = Math.max(this.reached, this.choices[this.clock.name]);
    if (settled && state.failed) this.playing = null;
    // The kernel starts on the next frame while this one is unpacked.
    if (this.changed && !this.waiting) this.ask();
    if (settled && request && !request.resting) {
      this.restSoon();
      if (this.playing) this.later("step", this.playing.pause, () => this.step());
    }
    this.update();
    const image = unpack(state);
    const show = async () => this.show(state, await image, request);
    this.showing = this.showing.then(show, show);
  }

  // Shift+Enter scrolls to the next cell, which leaves the controls above the window.
  reveal() {
    const next = this.box.closest(".jp-Cell")?.nextElementSibling;
    if (!next?.matches(".jp-mod-active")) return;
    const { top, bottom } = next.getBoundingClientRect();
    if (bottom > 0 && top < innerHeight) this.box.scrollIntoView({ block: "nearest" });
  }

  show(state, image, request) {
    const { canvas, numbers } = this;
    if (canvas.width !== image.width || canvas.height !== image.height) {
      Object.assign(canvas, { width: image.width, height: image.height });
    }
    // Whole pixels, or the browser would resample the picture.
    const [width, height] = request?.size.map((length) => `${length}px`) ?? ["", ""];
    Object.assign(canvas.style, { width, height, maxWidth: "101%", maxHeight: "101%" });
    canvas.getContext("2d").putImageData(image, 0, 0);
    numbers.replaceChildren();
    for (const [name, value] of state.numbers) {
      add(add(numbers, "span", { textContent: `${name}: ` }), "b", { textContent: value });
    }
    this.printed.textContent = state.printed;
    this.notice.textContent = state.notice;
    this.notice.classList.toggle("lecturelib-failed", state.failed);
    this.plot = state.plot;
    const { place, words } = state.selected ?? {};
    if (this.ring) this.ring.style.cssText = place ? `--x: ${place[0]}; --y: ${place[1]}` : "opacity: 0";
    canvas.dataset.frame = ++this.frames;
    if (this.frames === 1) this.reveal();
    if (!request?.resting || !this.atRest || this.requests.length) return;
    canvas.dataset.resting = "";
    if (!this.unspoken || this.playing) return;
    this.unspoken = false;
    const point = document.activeElement === canvas && words;
    const news = [point, ...state.numbers.map((pair) => pair.join(": ")), state.notice];
    this.spoken.textContent = news.filter(Boolean).join(". ");
  }
}
