// What a panel and a form share in the browser: the link to the kernel, and the words about it.
// `_link.py` joins this file to panel.js and form.js. All text goes in as text, never as HTML.

const LATE_MS = 600; // of waiting, before the view fades
const WAITING =
  "Waiting for Python. This will follow when it is free. " +
  "If you have restarted it, run the cells again.";
const CUT_OFF =
  "The connection to Jupyter is lost. This will follow when it is back. " +
  "If Jupyter has stopped, start it, reload this page, and run the cells again.";
const RESTARTED =
  "Python was restarted or shut down, so this has stopped. " +
  "Run the cells again: Run ▸ Run All Cells, or reload the page if it has no such menu.";

// The whole page's requests that have no reply yet. They must reach the kernel in this order.
const unanswered = (globalThis.lecturelibRequests ??= new Set());

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

const part = (parent, name, tag = "div") => add(parent, tag, { className: `lecturelib-${name}` });

// A view extends this with `receive(state, request)`. `request` is the one answered, if ours.
class Link {
  constructor({ el, setup, channel, kernel, signal }) {
    Object.assign(this, { setup, channel, kernel, signal });
    this.box = part(el, setup.kind);
    this.status = part(this.box, "status");
    this.spoken = Object.assign(part(this.box, "spoken"), { role: "status" });
    // Or Jupyter would take these keys, to fold headings and to move or change cells.
    this.box.addEventListener("keydown", (event) => {
      const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
      const isJupyters = key === "Escape" || (key === "Enter" && shiftKey);
      if (!(isJupyters || ctrlKey || metaKey || altKey)) event.stopPropagation();
    });
  }

  get requests() {
    return [...unanswered].filter((request) => request.link === this);
  }

  // A quiet request, which the reader did not make, is not waited for.
  get waiting() {
    return this.requests.some((request) => !request.quiet);
  }

  // Only JupyterLab and Voilà show their kernel. Elsewhere, WAITING has to serve.
  get connected() {
    return (this.kernel?.connectionStatus ?? "connected") === "connected";
  }

  send(content, { buffers = [], quiet = false } = {}) {
    if (this.stopped) return;
    if (!quiet && !this.waiting) this.awaitReply();
    const ticket = String(Math.random());
    unanswered.add({ link: this, content: { ...content, ticket }, buffers, quiet, sent: false });
    this.transmit();
  }

  transmit() {
    for (const request of unanswered) {
      if (request.sent || !request.link.connected) continue;
      request.sent = true;
      try {
        request.link.channel.send(request.content, undefined, request.buffers);
      } catch {
        request.link.stop();
      }
    }
  }

  awaitReply() {
    clearTimeout(this.late);
    this.late = setTimeout(() => this.say(this.connected ? WAITING : CUT_OFF), LATE_MS);
  }

  onState() {
    const state = this.channel.get("state");
    const requests = this.requests;
    const answered = requests.findIndex((request) => request.content.ticket === state.ticket);
    for (const request of requests.slice(0, answered + 1)) unanswered.delete(request);
    if (answered >= 0) {
      clearTimeout(this.late);
      this.say("");
      if (this.waiting) this.awaitReply();
    }
    this.receive(state, requests[answered]?.content);
  }

  onConnection() {
    if (this.stopped) return;
    if (!this.connected) for (const request of this.requests) request.sent = false;
    this.say(this.connected ? "" : CUT_OFF);
    if (this.waiting) this.awaitReply();
    this.transmit();
  }

  // Fade the view, with this text over it. With none, bring it back.
  say(text) {
    this.box.toggleAttribute("data-stale", text !== "");
    this.status.textContent = text;
    if (text && this.box.contains(document.activeElement)) this.spoken.textContent = text;
  }

  stop() {
    this.stopped = true;
    clearTimeout(this.late);
    for (const request of this.requests) unanswered.delete(request);
    for (const group of this.box.querySelectorAll("fieldset")) group.disabled = true;
    this.receive(this.channel.get("state"));
    this.say(RESTARTED);
  }

  start() {
    const { channel, kernel, signal } = this;
    const onState = () => this.onState();
    const signals = [
      [kernel?.statusChanged, () => /restarting|dead/.test(kernel.status) && this.stop()],
      [kernel?.connectionStatusChanged, () => this.onConnection()],
      [kernel?.disposed, () => this.stop()],
    ];
    channel.on("change:state", onState);
    for (const [source, listener] of signals) source?.connect(listener);
    signal.addEventListener("abort", () => {
      channel.off("change:state", onState);
      for (const [source, listener] of signals) source?.disconnect(listener);
      this.stop();
    });
    // Jupyter stops trying after about two minutes without a connection.
    const reconnect = () => {
      if (!this.stopped && kernel?.connectionStatus === "disconnected") {
        kernel.reconnect().catch(() => {});
      }
    };
    for (const name of ["online", "focusin", "pointerover"]) {
      addEventListener(name, reconnect, { signal });
    }
    onState();
    if (channel.comm_live === false) this.stop(); // first drawn after a restart
  }
}

async function render({ model, el }) {
  const setup = model.get("setup");
  const channel = await model.widget_manager.get_model(setup.channel);
  const life = new AbortController();
  const View = setup.kind === "panel" ? Panel : Form;
  new View({ el, setup, channel, kernel: model.widget_manager.kernel, signal: life.signal }).start();
  return () => life.abort();
}

export default { render };
