// Splits a slide that does not fit into as many as it needs. It measures in the reader's own browser,
// because the fonts differ from one machine to the next.

const SMALLEST_PICTURE = 0.85; // of its own size, before it is given a slide to itself
const SMALLEST_IN_A_TALK = 0.65; // where the author has said what belongs on one slide
const LARGEST_PICTURE = 1.3;
const MOST_SLIDES = 2000;
const DIVISIBLE = "ul, ol, li, pre, blockquote, details, div:not(.pair), table, tbody";
const REPEATED = "summary, thead, style"; // on both sides of a break

const bottom = (element) => element.getBoundingClientRect().bottom;
const height = (element) => element.getBoundingClientRect().height;
const spare = (body) => bottom(body) - bottom(body.lastElementChild ?? body);
const parts = (element) => [...element.children].filter((child) => !child.matches(REPEATED));

function scaleType(element, factor) {
  element.style.fontSize = `${parseFloat(getComputedStyle(element).fontSize) * factor}px`;
}

// An equation, a table or a line of output cannot wrap, so it is set smaller until it fits.
function fitWidths(body) {
  for (const element of body.querySelectorAll(".equation, .table-box, pre")) {
    for (let n = 0; n < 30 && element.scrollWidth > element.clientWidth + 1; n++) {
      if (element.matches("pre") && n === 8) element.style.whiteSpace = "pre-wrap";
      else scaleType(element, 0.96);
    }
  }
}

function setPictures(body, scale) {
  for (const image of body.querySelectorAll("figure > img")) {
    image.style.width = `${scale * (image.getAttribute("width") ?? image.naturalWidth)}px`;
  }
}

// A question is never parted from its picture. If it does not fit above, it goes beside.
function fitPairs(body) {
  for (const pair of body.querySelectorAll(".pair")) {
    if (height(pair) > height(body)) pair.classList.add("beside");
    const words = pair.firstElementChild;
    for (let n = 0; n < 10 && height(words) > height(body) - 12; n++) scaleType(words, 0.96);
  }
}

// Moves what lies below `limit` out of `element`, and returns it in a copy of the element.
// A block that would fit on a slide of `room` pixels moves whole.
function cut(element, limit, room) {
  const children = parts(element);
  let first = children.findIndex((child) => bottom(child) > limit + 0.5);
  if (first < 0) return null;
  const child = children[first];
  const mustDivide = first === 0 || height(child) > room || children[first - 1].matches(".again");
  const hasText = [...child.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  const divisible = child.matches(DIVISIBLE) && !hasText;
  const tail = mustDivide && divisible ? cut(child, limit - 16, room) : null;
  if (tail) first += 1;
  else if (first === 0) return null;
  else if (first > 1 && leadsInto(children[first - 1], child, room)) first -= 1;

  const rest = element.cloneNode(false);
  rest.removeAttribute("id");
  for (const kept of element.children) if (kept.matches(REPEATED)) rest.append(kept.cloneNode(true));
  if (element.matches("ol")) rest.start = element.start + first - (tail ? 1 : 0);
  rest.append(...(tail ? [tail] : []), ...children.slice(first));
  return rest;
}

// A paragraph stays with the equation, list, output or picture that it introduces, if both fit.
function leadsInto(before, block, room) {
  const isEquation = (element) => element.matches("p") && element.firstChild?.matches?.(".equation");
  const introduced = isEquation(block) || block.matches("ul, ol, pre, figure, .table-box");
  const together = bottom(block) - before.getBoundingClientRect().top;
  return before.matches("p") && !isEquation(before) && introduced && together <= room;
}

// Returns a new slide with what did not fit on this one, or null.
function splitSlide(slide) {
  const body = slide.querySelector(".body");
  if (spare(body) >= 0) return null;
  const room = height(body);
  if (body.querySelector(".again") && height(body.lastElementChild) <= room) {
    body.querySelector(".again").remove(); // a whole answer matters more than the reminder
    return splitSlide(slide);
  }
  let rest = cut(body, bottom(body), room);
  if (!rest && body.children.length > 1) {
    rest = body.cloneNode(false);
    rest.append(...[...body.children].slice(1));
  }
  if (!rest) return null;
  const next = slide.cloneNode(false);
  const heading = document.createElement("h2");
  heading.append(...slide.firstElementChild.cloneNode(true).childNodes);
  Object.assign(next.dataset, { name: "", continued: "" });
  next.append(heading, rest, ...[...slide.querySelectorAll("template, aside.notes")].map((t) => t.cloneNode(true)));
  slide.after(next);
  return next;
}

// Pictures take the room that is left. Type shrinks only for one block that cannot be divided.
function fillSlide(body) {
  if (body.querySelector("figure > img")) {
    for (let scale = LARGEST_PICTURE; scale > 0.1; scale -= 0.02) {
      setPictures(body, scale);
      if (spare(body) >= 0) break;
    }
  }
  for (let n = 0; n < 40 && spare(body) < 0; n++) scaleType(body, 0.96);
}

// The code behind printed output is shown if there is room. The C key always shows it.
function addCode(slide) {
  const body = slide.querySelector(".body");
  const code = slide.querySelector("template")?.content.children;
  const output = body.querySelector(":scope > pre.printed");
  if (code?.length !== 1 || !output || body.querySelector("figure, pre.code")) return;
  const copy = body.insertBefore(code[0].cloneNode(true), output);
  fitWidths(body);
  if (spare(body) < 0) copy.remove();
}

function paginate(slides) {
  const answers = () => slides.querySelectorAll("details");
  answers().forEach((answer, n) => {
    answer.open = true;
    answer.dataset.answer = n;
  });
  for (const each of slides.children) {
    setPictures(each, each.dataset.role === "slide" ? SMALLEST_IN_A_TALK : SMALLEST_PICTURE);
  }
  let slide = slides.firstElementChild;
  for (let count = 0; slide && count < MOST_SLIDES; count++) {
    const body = slide.querySelector(".body");
    fitWidths(body);
    fitPairs(body);
    if (splitSlide(slide)) continue; // what is left may be set larger now, so measure it again
    fillSlide(body);
    if (!("continued" in slide.dataset)) addCode(slide);
    slide = slide.nextElementSibling;
  }
  if (slide) console.warn(`Stopped splitting after ${MOST_SLIDES} slides.`);
  for (const answer of answers()) answer.open = false;
}
