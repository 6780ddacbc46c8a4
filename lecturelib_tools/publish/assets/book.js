// What the book adds to its theme: search results that lead to the place, and a drawer that closes.

// In place of Sphinx's extract, which would quote raw TeX or the page's list of contents.
function firstPassage(html, words) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const matches = (block) => {
    const prose = block.cloneNode(true);
    prose.querySelectorAll(".nohighlight").forEach((maths) => maths.remove());
    return [...words].some((word) => prose.textContent.toLowerCase().includes(word));
  };
  const blocks = [...page.querySelectorAll("article :is(p, li, td, dt):not(:has(p))")];
  const passage = Object.assign(document.createElement("p"), { className: "context" });
  passage.append(...(blocks.find(matches)?.childNodes ?? []));
  for (const link of passage.querySelectorAll("a")) link.replaceWith(...link.childNodes);
  MathJax.startup.promise.then(() => MathJax.typeset([passage]));
  return passage;
}

// Sphinx highlights the words that were searched for, but stays at the top of the page.
async function goToHighlight() {
  await MathJax.startup.promise;
  await new Promise((done) => setTimeout(done, 50)); // Sphinx highlights after 10 ms
  const first = location.hash ? null : document.querySelector("article .highlighted");
  first?.closest("details")?.setAttribute("open", "");
  first?.scrollIntoView({ block: "center", behavior: "instant" });
}

document.addEventListener("DOMContentLoaded", () => {
  const canSearch = typeof Search !== "undefined";
  if (canSearch) Search.makeSearchSummary = firstPassage;
  if (DOCUMENTATION_OPTIONS.pagename !== "search") {
    // Sphinx highlights nothing on a page that can search, and the theme may let every page do so.
    if (canSearch) SphinxHighlight.highlightSearchWords();
    addEventListener("load", goToHighlight);
  }
  addEventListener("click", ({ target }) => target.closest("a[href*='#']")?.closest("dialog")?.close());
});
