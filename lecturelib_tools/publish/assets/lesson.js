// For the book and the slides: MathJax's settings.

window.MathJax = {
  // Without these two packages, a mistake in the maths shows as an error.
  tex: { packages: { "[-]": ["noerrors", "noundefined"] } },
  svg: { fontCache: "global" },
  options: { enableMenu: false },
  startup: { pageReady: () => MathJax.startup.defaultPageReady().then(limitShrinking) },
};

// On a phone an equation shrinks to fit, but only so far. After that it scrolls.
function limitShrinking() {
  for (const svg of document.querySelectorAll(".formula > mjx-container > svg")) {
    svg.style.minWidth ||= `calc(0.7 * ${svg.getAttribute("width")})`;
  }
}
