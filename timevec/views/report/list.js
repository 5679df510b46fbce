// The list of words: searching, filtering, sorting, and moving through it by keyboard.

const ROWS_AT_ONCE = Math.max(listed.length, 200);
const state = { sortedBy: null, descending: true, period: null, listsAll: false, limit: ROWS_AT_ONCE, chosen: null };
let shownEntries = [];

const COLUMNS = [
  { key: "word", title: "Word", show: (word) => html("a", { href: anchorOf(word), tabindex: -1, title: word, dir: "auto" }, word) },
  { key: "change", title: "Change", show: size, largestFirst: true },
  { key: "when", title: "When", show: (period) => periods.labels[period], class: periods.labels.some((label) => /\D \d|\D \D/.test(label)) ? "wraps" : "" },
  about.hasKinds && { key: "kind", title: "Kind", show: String },
  hasQ && { key: "answer", title: "Verdict", show: String, class: about.hasKinds ? "not-narrow" : "" },
  !about.hasKinds && { key: "uses", title: "Uses", show: count, largestFirst: true, class: hasQ ? "not-narrow" : "" },
].filter(Boolean);

function headerCell(column) {
  const onclick = () => {
    state.descending = state.sortedBy === column.key ? !state.descending : Boolean(column.largestFirst);
    state.sortedBy = column.key;
    drawList();
  };
  return html("th", { scope: "col", class: column.class ?? "" }, html("button", { onclick }, column.title), html("span", { class: "print-only" }, column.title));
}

function tableRow(entry) {
  const cell = ({ key, show, ...column }) => html("td", { class: column.class ?? "" }, (entry[key] ?? null) === null ? "–" : show(entry[key]));
  // The size of noise would pass for a finding, and dashes would explain nothing.
  const cells = !isDated(entry) ? [cell(COLUMNS[0]), html("td", { colspan: COLUMNS.length - 1 }, ANSWERS[entry.answer])] : COLUMNS.map(cell);
  const row = html("tr", { class: `${hasChanged(entry) ? "" : "unsure"} ${entry.senses ? "quoted" : ""}` }, cells);
  return Object.assign(row, { entry });
}

function inOrder(first, second) {
  if (!state.sortedBy) return byRank(first, second);
  const [a, b] = [first[state.sortedBy] ?? null, second[state.sortedBy] ?? null];
  if (a === null || b === null) return (a === null) - (b === null);
  return (typeof a === "string" ? a.localeCompare(b) : a - b) * (state.descending ? -1 : 1);
}

function searched(query) {
  const exact = lookUp(query);
  const like = spelledLike(query).filter((entry) => entry !== exact);
  const near = exact.row === undefined ? [] : neighborOf(exact).filter((entry) => !like.includes(entry));
  const groups = [
    ["", exact.row === undefined ? [] : [exact]],
    [`Other words with “${query}” in their spelling`, like.sort(inOrder)],
    [`Words that gained or lost ${quoted(exact)} as a neighbour (a word used in like sentences)`, near.sort(inOrder)],
  ];
  return { groups, summary: [html("b", {}, html("bdi", {}, exact.word)), `: ${ANSWERS[exact.answer]}.`] };
}

function filtered() {
  const kind = byId("kind").value;
  const leads = possible.filter((entry) => state.period === null || entry.when === state.period);
  if (kind === "possible") return { groups: [["", leads.sort(inOrder)]], summary: `${counted(leads.length, "word")} possibly changed. These are leads: many are here by chance.` };
  const pool = state.period !== null ? onTimeline.filter((entry) => entry.when === state.period) : state.listsAll || (kind && !about.wordsWereChosen) ? changed : listed;
  const shown = pool.filter((entry) => !kind || (entry.kind === kind && hasChanged(entry))).sort(inOrder);
  const unsure = shown.filter((entry) => !hasChanged(entry)).length;
  const choice = state.period !== null ? `: those dated to ${periods.names[state.period]}` : pool === listed && about.wordsWereChosen ? ", chosen by the report's author" : pool.length < changed.length ? ": the largest changes" : "";
  const summary = changed.length ? `Listing ${count(shown.length - unsure)} of the ${FINDINGS}${choice}${kind && ` (only ${KINDS[kind].many})`}.` : "No word was found to have changed.";
  return { groups: [["", shown]], summary: [summary, !state.sortedBy && !kind && about.hasKinds && shown.length > 1 && " Changes of sense or subject come first.", unsure > 0 && ` In italics: ${counted(unsure, "word")} not found to have changed.`] };
}

const query = () => byId("search").value.trim();
const canListAll = () => !query() && !byId("kind").value && state.period === null && !state.listsAll && changed.some((entry) => !data.listed.includes(entry.row));

// Whatever changes the list starts it again from the top; only showing more of it keeps the place.
function drawList(limit = ROWS_AT_ONCE) {
  const { groups, summary } = query() ? searched(query()) : filtered();
  const rows = groups.flatMap(([caption, own]) => [
    caption && own.length > 0 && html("tr", { class: "group" }, html("td", { colspan: COLUMNS.length }, caption)),
    own.slice(0, limit).map(tableRow),
  ]);
  const place = limit > ROWS_AT_ONCE ? byId("scroller").scrollTop : 0;
  shownEntries = groups.flatMap(([, own]) => own);
  state.limit = limit;
  fill(byId("rows"), rows);
  const hidden = shownEntries.length - wordRows().length;
  fill(byId("shown"), summary, hidden > 0 && ` The first ${count(wordRows().length)} are shown.`);
  byId("scroller").scrollTop = place;
  byId("filters").hidden = Boolean(query());
  byId("more").hidden = !hidden && !canListAll();
  byId("more").textContent = hidden ? "Show more" : `List all ${count(changed.length)}`;
  COLUMNS.forEach(({ key }, i) => {
    const direction = state.descending ? "descending" : "ascending";
    byId("columns").children[i].setAttribute("aria-sort", key === state.sortedBy ? direction : "none");
  });
  markChosen();
}

const wordRows = () => [...byId("rows").children].filter((row) => row.entry);

// The list is one stop for the Tab key, at the chosen word; the arrow keys move within it.
function makeTabStop(stop) {
  for (const row of wordRows()) row.querySelector("a").tabIndex = row === stop ? 0 : -1;
}

function markChosen() {
  const rows = wordRows();
  const chosen = rows.find((row) => row.entry === state.chosen);
  for (const row of rows) row.setAttribute("aria-current", row === chosen);
  makeTabStop(chosen ?? rows[0]);
  return chosen;
}

function revealChosen() {
  const [row, box] = [markChosen()?.getBoundingClientRect(), byId("scroller").getBoundingClientRect()];
  if (row && (row.top < box.top + row.height || row.bottom > box.bottom)) byId("scroller").scrollTop += row.top - box.top - box.height / 2;
}

const focusList = () => (byId("rows").querySelector("[tabindex='0']") ?? byId("search")).focus();

function moveInList(event) {
  const rows = wordRows();
  const at = rows.indexOf(event.target.closest("tr"));
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: rows.length }[event.key];
  if (to === undefined || !rows.length) return;
  event.preventDefault();
  makeTabStop(rows[Math.max(0, Math.min(to, rows.length - 1))]);
  focusList();
}

function setUpList() {
  const term = (name, meaning) => [html("b", {}, name), ` ${meaning}. `];
  fill(
    byId("key"),
    term("Change", SIZE_SCALE),
    term("When", "is the first period after the change"),
    about.hasKinds && term("Kind", "is what carries the change: a sense, only a subject, a name, a set phrase, a spelling, style, or a burst in a few sources or a short time. Without ¶, “sense” may be either of the first two"),
    hasQ && term("Verdict", `is “changed” for a finding of ${about.matters} or more, “slight” for a smaller one, and “possible” for a lead`),
    about.hasTexts && term("¶", "marks a word whose page has sentences"),
  );
  fill(byId("columns"), COLUMNS.map(headerCell));
  fill(byId("period"), new Option("All periods", ""), periods.names.map((name, period) => new Option(name, period)));
  fill(byId("kind"), new Option("All kinds", ""), Object.entries(KINDS).map(([kind, { many }]) => new Option(`Only ${many}`, kind)), possible.length > 0 && new Option("Leads: possibly changed", "possible"));
  byId("period").hidden = !onTimeline.length;
  byId("kind").hidden = !about.hasKinds || !(changed.length + possible.length);
  byId("period").onchange = ({ target }) => choosePeriod(target.value ? Number(target.value) : null);
  byId("kind").onchange = byId("search").oninput = () => drawList();
  byId("search").onkeydown = (event) => event.key === "ArrowDown" ? moveInList(event) : undefined;
  byId("rows").onkeydown = moveInList;
  byId("rows").onclick = ({ target }) => {
    if (!target.closest("a") && target.closest("tr").entry) openWord(target.closest("tr").entry.word);
  };
  byId("lookup").onsubmit = (event) => {
    event.preventDefault();
    if (query()) openWord(lookUp(query()).word);
  };
  byId("more").onclick = () => {
    if (shownEntries.length === wordRows().length) state.listsAll = true;
    drawList(state.limit + 2 * ROWS_AT_ONCE);
    if (byId("more").hidden) focusList();
  };
  byId("save-list").onclick = () => saveList(shownEntries);
  drawList();
}
