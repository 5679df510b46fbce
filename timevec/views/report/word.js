// A word's page.

// Okabe and Ito's colours; dashes and markers tell the curves apart without them.
const COLORS = { lost: ["#0072B2", "#56B4E9", "#009E73"], gained: ["#D55E00", "#E69F00", "#CC79A7"] };
const SENSE_COLORS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"];
const DASHES = ["none", "7 3", "2 3"];
const NARROWEST_RANGE = 0.2; // of a cosine axis, so that a trifling difference does not fill it

const quoted = (entry) => `“${entry.word}”`;
const heading = (entry, before, after = "") => html("h3", {}, before, "“", html("bdi", {}, entry.word), "”", after);

function quotation({ text: [left, word, right], source, remark }) {
  return html("blockquote", { dir: "auto" }, left, html("mark", {}, word), right, html("footer", {}, html("cite", {}, source), remark && ` (${remark})`));
}

function curveFigure(entry, { series, note: explanation, title, height, ...axis }) {
  const spans = isDated(entry) ? [[entry.when_low ?? entry.when, entry.when_high ?? entry.when]] : [];
  const draw = (width, tall) => lineChart(width, tall, series, { spans, ...axis });
  return figure({ title, note: explanation + (spans.length ? " Grey marks the time of the change." : ""), series, height, draw });
}

function factsOf(entry) {
  const fact = (name, value, explanation) => html("div", {}, html("dt", {}, name), html("dd", {}, value, note(explanation)));
  if (!isDated(entry)) return null;
  return html(
    "dl",
    {},
    entry.kind && fact("Kind", `${entry.kind[0].toUpperCase()}${entry.kind.slice(1)}. ${evidenceInWords(entry)}`, kindInWords(entry)),
    fact("When", ...dateInWords(entry)),
    fact("How much", ...sizeInWords(entry)),
    fact("How sure", ...certaintyInWords(entry)),
  );
}

const firstUses = ([first, ...later], isOpen) =>
  first ? [quotation(first), later.length > 0 && html("details", isOpen ? { open: "" } : {}, html("summary", {}, `The next ${counted(later.length, "candidate")}`), later.map(quotation))] : note("No single use is clearly of this sense.");

function senseOf(entry, sense, curve, i) {
  const [share, before, after] = sense.shares;
  const sides = isDated(entry) && before !== null && after !== null;
  const rises = sense === risingSense(entry);
  return html(
    "section",
    { class: rises ? "sense rising" : "sense" },
    html("h4", {}, keyOf(curve), html("span", {}, `Sense ${i + 1}${rises ? ", the rising sense" : ""}: `, html("bdi", {}, sense.label))),
    html("p", { class: "share" }, `${percent(share)} of all uses`, sides && `: ${percent(before)} before ${periods.ends[entry.when][0]}, ${percent(after)} from then on`),
    html("h5", {}, "Typical"),
    sense.typical.map(quotation),
    html("h5", {}, "First use"),
    firstUses(sense.first, rises),
  );
}

function sensesOf(entry) {
  const { senses } = entry;
  if (senses.length === 1) {
    const [{ label, first }] = senses;
    const company = label && [" It goes with: ", html("bdi", {}, label), "."];
    return [heading(entry, "The sense of "), html("p", {}, "The program finds no clearly different senses among its uses.", company), html("h4", {}, "First use in these texts"), firstUses(first)];
  }
  const rising = risingSense(entry);
  const series = senses.map(({ label, value, low, high }, i) => ({
    name: `${i + 1}${senses[i] === rising ? " (rising)" : ""}: ${label.split(", ").slice(0, 3).join(", ")}`,
    values: value, low, high, color: SENSE_COLORS[i], dashes: DASHES[i % 3], shape: i % 3,
  }));
  return [
    heading(entry, "The senses of "),
    curveFigure(entry, {
      title: `The senses of ${quoted(entry)}`,
      note: `A sense is a group of uses in like contexts, found by the program and labelled with the words typical of them. Lines show each sense's share of ${senses[0].isPooled ? "the uses in a run of periods, as single ones have too few" : "the period's uses"}; a band holds the true share nine times in ten.`,
      series, height: 210, range: () => [0, 1], format: percent,
    }),
    isDated(entry) && !rising && html("p", {}, `${noRiseIn(entry)}.`),
    html("div", { class: "sides" }, senses.map((sense, i) => senseOf(entry, sense, series[i], i)).sort((a, b) => b.matches(".rising") - a.matches(".rising"))),
    note("Shares are estimates, in which a doubtful use counts in part for each sense. First uses are the earliest in these texts that the program takes for the sense, marked if it is not sure, and without any that stands alone long before the rest. It can be wrong, and miss older ones: read one before you cite its date."),
  ];
}

function collocatesOf({ before, after }, title, rows) {
  const row = (tag, [word, ...cells]) => html("tr", {}, html(tag, {}, html("bdi", {}, word)), cells.map((cell) => html(tag, {}, cell)));
  const cell = (pairs, { uses }) => `${count(pairs)} (${Number(((100 * pairs) / uses).toPrecision(2))})`;
  return rows.length > 0 && html("table", { class: "collocates" }, row("th", [title, "Before", "After"]), rows.map(([word, early, late]) => row("td", [word === "<number>" ? "(any number)" : word, cell(early, before), cell(late, after)])));
}

function beforeAndAfter(entry) {
  const side = (name, title, uses, trend, caption, neighbors, own = entry[name]) =>
    html(
      "section",
      { class: name },
      html("h4", {}, title),
      note(counted(own?.uses ?? uses, "use")),
      isDated(entry) && own?.contexts.length > 0 && [note("Words that it goes with more on this side:"), html("p", { class: "contexts", dir: "auto" }, own.contexts.join(", "))],
      own && collocatesOf(entry, `${trend} collocates`, own.collocates),
      entry.sides && [note(caption), html("p", { class: "neighbors" }, neighbors.length ? joined(neighbors.map(linkTo)) : "none")],
      own?.examples.map(quotation),
    );
  const [from, to] = (entry.sides ?? []).map((period) => periods.names[period]);
  const [date] = periods.ends[entry.split ?? entry.when];
  return html(
    "section",
    {},
    heading(entry, "", isDated(entry) ? " before and after" : " earlier and later"),
    note(entry.sides && NEIGHBORS, entry.senses && " A collocate is counted each time that it stands within five words, in the same sentence; in brackets is that count for every 100 uses. The sentences are the most typical of each side."),
    html(
      "div",
      { class: "sides" },
      side("before", `Before ${date}`, entry.usesBefore, "Falling", `Neighbours that it had in ${from} and lost:`, entry.lost),
      side("after", `From ${date} on`, entry.uses - entry.usesBefore, "Rising", `Neighbours that it had gained by ${to}:`, entry.gained),
    ),
  );
}

function similarityOf(entry) {
  const series = ["lost", "gained"].flatMap((kind) =>
    entry.curves.filter(([name]) => entry[kind].includes(name)).map(([name, values], i) => ({ name: `${name} (${kind})`, values, color: COLORS[kind][i], dashes: DASHES[i], shape: i })),
  );
  return series.length > 0 && html("section", { class: "together" }, heading(entry, "Old and new neighbours of "), curveFigure(entry, {
    title: `Similarity of ${quoted(entry)} to ${series.length > 1 ? "old and new neighbours" : series[0].name}`,
    note: `Similarity is 1 for two words that are used in the same way, and near 0 for unrelated ones. A line breaks where either word has fewer than ${counted(about.minCount, "use")}.`,
    series, height: 200, range: (low, high) => [Math.min(low, high - NARROWEST_RANGE), high],
  }));
}

function frequencyOf(entry) {
  const values = entry.counts.map((uses, period) => (periods.tokens[period] ? Number(((1e6 * uses) / periods.tokens[period]).toPrecision(3)) : null));
  return html("section", { class: "together" }, heading(entry, "How often ", " is used"), curveFigure(entry, {
    title: `Frequency of ${quoted(entry)}`,
    note: "Uses in each million words of text. A rise or fall alone is no change of meaning.",
    series: [{ name: entry.word, values, color: "#555", dashes: "none", shape: 0 }], height: 130, range: (_, high) => [0, high],
  }));
}

// What the page lacks, or other words that the reader may have meant.
function leadsFrom(entry) {
  if (entry.row === undefined) {
    const parts = entry.answer === "phrase" ? partsOf(entry.word).map(lookUp) : spelledLike(entry.word).slice(0, 8);
    return parts.length > 0 && html("p", {}, "Try ", links(parts, " or "), ".");
  }
  const lacks = [about.hasTexts && !entry.senses && "senses or sentences", isDated(entry) && !entry.sides && "neighbours"].filter(Boolean);
  const remedy = listed.includes(entry) ? "" : ` Only the ${counted(listed.length, "listed word")} have a full page; the report's author can list this one too.`;
  return lacks.length > 0 && html("p", { class: "lacks" }, `This report has no ${lacks.join(", and no ")} for this word.${remedy}`);
}

function drawWord(entry) {
  fill(
    byId("detail"),
    html(
      "div",
      { class: "title" },
      html("h2", { tabindex: -1 }, html("bdi", {}, entry.word)),
      html("div", { class: "tools" }, html("button", { id: "to-list", onclick: focusList }, "Back to the list"), html("button", { id: "print-word", onclick: () => printPage(true) }, "Print this word")),
    ),
    html("p", { class: "print-only note" }, `${TITLE}. ${about.texts} ${about.limits.join(" ")}`),
    html("p", { id: "answer" }, verdictOn(entry)),
    entry.senses && sensesOf(entry),
    isDated(entry) && heading(entry, hasChanged(entry) ? "The change in " : "The possible change in "),
    factsOf(entry),
    (entry.sides || entry.senses) && beforeAndAfter(entry),
    entry.curves && similarityOf(entry),
    entry.counts && frequencyOf(entry),
    leadsFrom(entry),
  );
  drawCharts(byId("detail"));
}
