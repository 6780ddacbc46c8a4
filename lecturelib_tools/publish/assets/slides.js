// Starts a deck: splits the slides, marks the steps, binds the keys, and follows the speaker's view.

const KEYS = {
  A: "Show or hide the answer",
  C: "Show the code",
  "−  ,  +": "Move the underlined control",
  "1 to 9": "Choose the control to move",
};

// The speaker's view passes on only a key's code, and these differ from browser to browser.
const KEY_CODES = { 109: "-", 173: "-", 189: "-", 61: "+", 107: "+", 171: "+", 187: "+" };

const onThisSlide = (selector) => [...Reveal.getCurrentSlide().querySelectorAll(selector)];

function markSteps(slide) {
  if (slide.dataset.name) slide.id = slide.dataset.name;
  if (slide.querySelector("h1")) return;
  // An answer is no step: it waits to be asked for. Nor is a picture, which its text talks about.
  const later = slide.querySelectorAll(".body > * + :not(details, figure, style, .aside)");
  for (const block of later) block.classList.add("fragment");
  for (const figure of slide.querySelectorAll(".fragment ~ figure, .fragment ~ details")) {
    figure.classList.add("fragment");
  }
}

// The parts of a long answer open together.
function followAnswer({ target }) {
  const selector = `details[data-answer="${target.dataset.answer}"]`;
  for (const part of document.querySelectorAll(selector)) part.open = target.open;
}

function toggleAnswer() {
  const answers = onThisSlide("details");
  const open = answers.some((answer) => !answer.open);
  for (const answer of answers) answer.open = open;
}

function toggleCode() {
  const dialog = document.querySelector("dialog");
  const [code] = onThisSlide("template");
  if (dialog.open || !code) return dialog.close();
  dialog.replaceChildren(code.content.cloneNode(true));
  dialog.showModal();
  dialog.dispatchEvent(new Event("toggle")); // which only recent browsers send
}

// The keys − and + move one control of a panel: the last that was chosen or touched.
function chooseControl(label) {
  for (const other of label?.parentElement.children ?? []) other.classList.toggle("keyed", other === label);
}

function nudgeControl(steps) {
  for (const input of onThisSlide(".keyed :is(input, select)")) {
    const last = input.options ? input.length - 1 : input.max;
    input.value = Math.max(0, Math.min(last, Number(input.value) + steps));
    input.dispatchEvent(new Event("input"));
  }
}

function onKey(key) {
  if (key === "c") toggleCode();
  else if (document.querySelector("dialog").open) return;
  else if (key === "a") toggleAnswer();
  else if (key === "-") nudgeControl(-1);
  else if (key === "+" || key === "=") nudgeControl(1);
  else if (/^[1-9]$/.test(key)) chooseControl(onThisSlide(".settings label")[key - 1]);
}

// The speaker's view holds a second copy of the deck, and reveal.js keeps only their places in step.
// So each copy tells the other of its panels, its answers and its code. They use messages, because
// two pages that are opened from the disk cannot reach into one another.
function followSpeaker(dialog) {
  const isPreview = location.search.includes("postMessageEvents"); // of the current slide
  const panels = [...document.querySelectorAll("figure:has(.settings)")];
  const answers = [...document.querySelectorAll(".slides details")];
  const state = () => JSON.stringify([panels.map((p) => p.dataset.frame ?? "0"), answers.map((a) => a.open), dialog.open]);
  let other = isPreview ? parent.opener : null;
  let agreed = state();

  function share() {
    if (state() !== agreed) other?.postMessage({ deck: (agreed = state()) }, "*");
  }
  function adopt([frames, open, hasCode]) {
    panels.forEach((panel, n) => frames[n] === (panel.dataset.frame ?? "0") || panel.showFrame(frames[n]));
    answers.forEach((answer, n) => (answer.open = open[n]));
    if (dialog.open !== hasCode) toggleCode();
    agreed = state();
  }
  addEventListener("message", ({ source, data }) => {
    if (isPreview && source === parent && data.includes("triggerKey")) {
      const [code] = JSON.parse(data).args;
      onKey(KEY_CODES[code] ?? (code <= 90 ? String.fromCharCode(code).toLowerCase() : ""));
    } else if (source === other && data.deck) {
      adopt(JSON.parse(data.deck));
    } else if (source?.opener === window && (/"connected"/.test(data) || (!other && /"heartbeat"/.test(data)))) {
      [other, agreed] = [source[0], null]; // the speaker's view is ready, or this page was reloaded
      share();
    }
  });
  for (const change of ["frame", "toggle", "close"]) addEventListener(change, () => queueMicrotask(share), true);
}

// reveal.js ignores the keys while a control has them. Take back those that turn the page.
function leaveControl(event) {
  if (event.target.matches("input, select") && /^( |PageDown|PageUp)$/.test(event.key)) {
    event.preventDefault();
    event.target.blur();
  }
}

// On paper nobody can ask for an answer, so all are shown.
function prepareToPrint() {
  const closed = [...document.querySelectorAll("details:not([open])")];
  const print = (printing) => {
    document.documentElement.classList.toggle("print-pdf", printing);
    for (const answer of closed) answer.open = printing;
  };
  print(true);
  addEventListener("afterprint", () => print(false), { once: true });
}

async function startDeck() {
  await MathJax.startup.promise;
  const slides = document.querySelector(".slides");
  paginate(slides);
  [...slides.children].forEach(markSteps);
  document.querySelector(".reveal").classList.remove("measuring");

  const button = document.querySelector("#show-code");
  const dialog = document.querySelector("dialog");
  const offerCode = () => (button.hidden = !onThisSlide("template").length);
  followSpeaker(dialog);
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    maxScale: 10,
    display: "flex",
    center: false,
    hash: true,
    controls: false,
    slideNumber: "c/t",
    transition: "none",
    scrollActivationWidth: null,
    plugins: [RevealNotes],
    keyboard: { 65: null, 67: null },
    keyboardCondition: () => !dialog.open,
  });
  for (const [keys, does] of Object.entries(KEYS)) Reveal.registerKeyboardShortcut(keys, does);
  Reveal.on("slidechanged", offerCode);
  offerCode();
  button.addEventListener("click", toggleCode);
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  addEventListener("keydown", (event) => event.ctrlKey || event.metaKey || event.altKey || onKey(event.key.toLowerCase()));
  addEventListener("keydown", leaveControl, true);
  addEventListener("beforeprint", prepareToPrint);
  slides.addEventListener("focusin", ({ target }) => chooseControl(target.closest("label")));
  slides.querySelectorAll(".settings label:first-of-type").forEach(chooseControl);
  slides.addEventListener("toggle", followAnswer, true);
  // After a click, give the keys back to the deck, so that a presenter's clicker still works.
  const release = () => dialog.open || document.activeElement.blur();
  addEventListener("click", (event) => event.detail && !event.target.closest("label:has(select)") && release());
  for (const figure of slides.querySelectorAll("figure")) figure.dataset.preventSwipe = "";
}

addEventListener("load", startDeck);
