// What a reader meets first: the main findings, and the timeline.

const LEADING_WORDS = 5;
const CLEAR_RISE = 0.2; // in a sense's share, for it to tell a word's story

const candidates = about.wordsWereChosen ? listed.filter(hasChanged) : changed;
const ofKind = (list, kind) => list.filter((entry) => entry.kind === kind);
const sensesFirst = (list) => [...ofKind(list, "sense"), ...list.filter((entry) => entry.kind !== "sense")];
const leading = (ofKind(candidates, "sense").length ? ofKind(candidates, "sense") : candidates).slice(0, LEADING_WORDS);

function storyOf(entry) {
  const few = (words) => html("i", {}, joined(words.slice(0, 3).map((word) => html("bdi", {}, word))));
  const rise = ({ sides: [before, after] }) => (before === null || after === null ? 0 : after - before);
  const senses = (entry.senses ?? []).filter((sense) => sense.label).sort((a, b) => rise(a) - rise(b));
  const time = entry.drifts ? `From ${spanOf(entry.low, entry.high)}` : `Around ${periods.names[entry.when]}`;
  const word = html("b", {}, linkTo(entry));
  if (senses.length > 1 && rise(senses.at(-1)) >= CLEAR_RISE) {
    const [fallen, risen] = [senses[0], senses.at(-1)].map(({ label }) => few(label.split(", ")));
    const [before, after] = senses.at(-1).sides.map(percent);
    return [`${time}, `, word, " turned from contexts like ", fallen, " to ", risen, `, which rose from ${before} to ${after} of its uses.`];
  }
  const [lost, gained] = [entry.lost, entry.gained].map((rows) => rows?.length > 0 && few(ofRows(rows).map((other) => other.word)));
  const moves = [lost && ["less like ", lost], gained && ["more like ", gained]].filter(Boolean);
  return [`${time}, `, word, moves.length ? [" came to be used ", joined(moves, " and "), "."] : " changed."];
}

function overview() {
  const tested = entries.filter((entry) => entry.q !== null).length;
  if (!changed.length && !listed.some((entry) => entry.change)) return "No word changed, or there is too little text to tell.";
  if (!hasQ) return `Words are ranked by how much the words around them differ over time. ${count(changed.length)} differ at all.`;
  if (!changed.length) return `None of the ${counted(tested, "word")} that could be tested changed by more than chance could explain.`;
  const senses = about.hasKinds ? `For ${count(changed.filter(isNewSense).length)} of them the change is large enough to suggest a new sense or subject. ` : "";
  return (
    `Of the ${counted(tested, "word")} used often enough to test, ${count(changed.length)} changed: the words around them differ before and after some date. ` +
    `${senses}About ${Number((100 * about.fdr).toPrecision(2))} in 100 of all the findings may be chance.`
  );
}

function drawOpening() {
  const others = Object.entries({ name: "changed in use as names", phrase: "entered or left a set phrase", burst: "changed only briefly or in a few sources" })
    .map(([kind, what]) => [ofKind(candidates, kind), what])
    .filter(([own]) => own.length)
    .map(([own, what]) => [`${counted(own.length, "word")} ${what} (`, own.length > 3 && "such as ", links(own.slice(0, 3)), ")"]);
  const largest = leading.some(isNewSense) ? "The largest changes of sense" : "The largest changes";
  fill(
    byId("opening"),
    html("p", {}, `${about.texts} ${overview()}`),
    about.limits.length > 0 && html("ul", { id: "limits", class: "lacks" }, about.limits.map((limit) => html("li", {}, limit))),
    leading.length > 0 && [
      html("h2", {}, largest, about.wordsWereChosen && " among the listed words"),
      html("ul", { id: "leading" }, leading.map((entry) => html("li", {}, storyOf(entry)))),
      others.length > 0 && html("p", {}, "Apart from changes of sense, ", joined(others, " and "), "."),
      note("A change of use may be a change of topic or genre and not of meaning, so read a word's page before you cite it."),
    ],
  );
}

const datedTo = periods.labels.map(() => []);
for (const entry of onTimeline) datedTo[entry.when].push(entry);
const tally = (period) => `${periods.names[period]}: ${counted(datedTo[period].length, hasQ ? "word" : "listed word")}`;

function choosePeriod(period) {
  state.period = period;
  byId("period").value = period ?? "";
  byId("search").value = "";
  drawTimeline();
  drawList();
}

function stepInTime(event) {
  const [at, last] = [state.period, periods.labels.length - 1];
  const [earlier, later] = [Math.max((at ?? last + 1) - 1, 0), Math.min((at ?? -1) + 1, last)];
  const to = { ArrowLeft: earlier, ArrowDown: earlier, ArrowRight: later, ArrowUp: later, Home: 0, End: last, Escape: null }[event.key];
  if (to === undefined || event.altKey) return;
  event.preventDefault();
  choosePeriod(to);
}

function drawTimeline() {
  if (!onTimeline.length) return;
  const sizes = datedTo.map((own) => own.length);
  const period = state.period ?? sizes.indexOf(Math.max(...sizes));
  const named = sensesFirst(datedTo[period]).slice(0, LEADING_WORDS);
  const spoken = state.period === null ? "All periods" : tally(period);
  filled(byId("timeline").querySelector(".chart"), { "aria-valuenow": state.period ?? -1, "aria-valuetext": spoken }, []);
  fill(
    byId("timeline-words"),
    state.period === null ? `The most are dated to ${tally(period)}` : html("b", {}, tally(period)),
    named.length > 0 && [named.length < sizes[period] ? ", such as " : ": ", links(named, " and ")],
    ". ",
    state.period !== null && html("span", { class: "tools" }, html("button", { id: "all-periods", onclick: releasePeriod }, "Show all periods")),
  );
  drawCharts(byId("timeline"));
}

function releasePeriod() {
  choosePeriod(null);
  byId("timeline").querySelector(".chart").focus();
}

function setUpTimeline() {
  byId("timeline").hidden = !onTimeline.length;
  const senses = datedTo.map((own) => ofKind(own, "sense").length);
  const rest = datedTo.map((own, period) => own.length - senses[period]);
  const series = senses.some(Boolean)
    ? [{ name: "Changes of sense or emphasis", values: senses, color: "#0072B2" }, { name: "Names, set phrases and bursts", values: rest, color: "#9cc7e0" }]
    : [{ values: rest, color: "#0072B2" }];
  const onclick = (event) => {
    const period = event.currentTarget.firstChild.periodAt(event);
    choosePeriod(period === state.period ? null : period);
  };
  const spec = {
    title: "When words changed",
    note: `The number of ${hasQ ? "words that changed" : "listed words"}, by the period in which the new use begins. More text makes more changes visible.`,
    hint: "Choose a bar, by pointer or with the arrow keys, to list its words.",
    series, height: 150, draw: (width, height) => barChart(width, height, series, state.period, tally),
  };
  const slider = { role: "slider", tabindex: 0, "aria-label": "Period to list", "aria-valuemin": -1, "aria-valuemax": periods.labels.length - 1 };
  fill(byId("timeline-chart"), figure(spec, { ...slider, onclick, onkeydown: stepInTime }));
  drawTimeline();
}
