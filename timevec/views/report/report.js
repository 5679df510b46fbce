// The page as a whole: its address, its printing, and starting it up.

const wordInAddress = () => new URLSearchParams(location.hash.slice(1)).get("word")?.trim();

function followAddress() {
  const word = wordInAddress();
  state.chosen = word ? lookUp(word) : listed[0];
  document.title = word ? `${state.chosen.word} – ${TITLE}` : TITLE;
  // The browser's own Print gives what the address names: one word, or the whole report.
  document.body.classList.toggle("one-word", Boolean(word));
  if (state.chosen) drawWord(state.chosen);
  else byId("detail").replaceChildren();
  revealChosen();
  if (!word) return;
  byId("detail").scrollIntoView();
  byId("detail").querySelector("h2").focus({ preventScroll: true });
}

function openWord(word) {
  if (location.hash === anchorOf(word)) followAddress();
  else location.hash = anchorOf(word);
}

function printPage(oneWord) {
  document.body.classList.toggle("one-word", oneWord);
  addEventListener("afterprint", () => document.body.classList.toggle("one-word", Boolean(wordInAddress())), { once: true });
  print();
}

function goTo(target, section) {
  section.scrollIntoView();
  target.focus({ preventScroll: true });
}

history.scrollRestoration = wordInAddress() ? "manual" : "auto";
drawOpening();
setUpTimeline();
setUpList();
byId("method-text").textContent = about.method;
byId("settings").textContent = about.settings.length ? `Settings: ${about.settings.join(", ")}.` : "";
byId("to-search").onclick = () => goTo(byId("search"), byId("words"));
byId("to-method").onclick = () => goTo(byId("method-heading"), byId("method"));
byId("print-all").onclick = () => printPage(false);
byId("detail").onkeydown = ({ key }) => (key === "Escape" ? focusList() : undefined);
followAddress();
addEventListener("hashchange", followAddress);
// A link to the address that is already open fires no hashchange.
addEventListener("click", (event) => {
  if (event.target.closest("a")?.hash !== location.hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  followAddress();
});

let drawnWidth = document.body.clientWidth;
new ResizeObserver(() => {
  if (drawnWidth === document.body.clientWidth) return;
  drawnWidth = document.body.clientWidth;
  requestAnimationFrame(() => drawCharts(document));
}).observe(document.body);
