// What the book adds to its theme: search results that lead to the place, addresses that lead to a
// picture, and pictures that a phone can enlarge.

// In place of Sphinx's extract, which would quote raw TeX or the page's list of contents.
function firstPassage(html, words) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const matches = (block) => {
    const prose = block.cloneNode(true);
    prose.querySelectorAll(".nohighlight").forEach((maths) => maths.remove());
    return [...words].some((word) => prose.textContent.toLowerCase().includes(word));
  };
  const kinds = [":is(p, li, td, dt):not(:has(p))", "pre > span"]; // prose, or else a line of code
  const blocks = kinds.flatMap((kind) => [...page.querySelectorAll(`article ${kind}`)]);
  const passage = Object.assign(document.createElement("p"), { className: "context" });
  passage.append(...(blocks.find(matches)?.childNodes ?? []));
  for (const link of passage.querySelectorAll("a")) link.replaceWith(...link.childNodes);
  MathJax.startup.promise.then(() => MathJax.typeset([passage]));
  return passage;
}

// Sphinx highlights the words that were searched for, but stays at the top of the page. And a
// picture that was linked to moves as the maths above it is set.
async function goToTarget() {
  await MathJax.startup.promise;
  await new Promise((done) => setTimeout(done, 50)); // Sphinx highlights after 10 ms
  const first = document.querySelector(location.hash ? "figure:target" : "article .highlighted");
  first?.closest("details")?.setAttribute("open", "");
  first?.scrollIntoView({ block: "center", behavior: "instant" });
}

// The address holds a panel's settings, as in ?2.C=0.1#panel-2. They are written as the controls
// show them, so that a link still means the same after the book is built again.
function keepInAddress(figure, index) {
  const { controls, frames } = JSON.parse(figure.dataset.panel);
  const keys = controls.map(({ label }) => `${index + 1}.${label}`);
  const shown = (frame, c) => controls[c].names[frame.at[c]];
  figure.id = `panel-${index + 1}`;

  const asked = new URLSearchParams(location.search);
  const wanted = keys.map((key, c) => asked.get(key) ?? shown(frames[0], c));
  const found = frames.findIndex((frame) => wanted.every((name, c) => name === shown(frame, c)));
  if (found > 0) figure.showFrame(found);
  if (found < 0) figure.querySelector(".status").textContent = "This page has no picture for the settings in your link.";

  const write = () => {
    const address = new URL(`#${figure.id}`, location);
    keys.forEach((key, c) => address.searchParams.set(key, shown(frames[figure.dataset.frame], c)));
    history.replaceState(null, "", address);
  };
  let timer; // Safari limits how often the address may change
  figure.addEventListener("frame", () => {
    clearTimeout(timer);
    timer = setTimeout(write, 200);
  });
}

// On a narrow screen, the picture can take its full size and scroll under its controls.
function offerToEnlarge(image) {
  const box = Object.assign(document.createElement("div"), { className: "picture" });
  const button = addElement(image.parentElement, "button", "enlarge", "Enlarge the picture");
  image.replaceWith(box, button);
  box.append(image);
  image.onclick = button.onclick = ({ target, offsetX }) => {
    const across = target === image ? offsetX / image.width : 0;
    button.textContent = box.classList.toggle("enlarged") ? "Show the whole picture" : "Enlarge the picture";
    box.scrollLeft = across * box.scrollWidth - box.clientWidth / 2;
  };
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("figure[data-panel]:has(.settings)").forEach(keepInAddress);
  document.querySelectorAll("figure.panel > img").forEach(offerToEnlarge);
  const canSearch = typeof Search !== "undefined";
  if (canSearch) Search.makeSearchSummary = firstPassage;
  if (DOCUMENTATION_OPTIONS.pagename !== "search") {
    // Sphinx highlights nothing on a page that can search, and the theme may let every page do so.
    if (canSearch) SphinxHighlight.highlightSearchWords();
    addEventListener("load", goToTarget);
  }
  addEventListener("click", ({ target }) => target.closest("a[href*='#']")?.closest("dialog")?.close());
});
