// What a reader meets first: the main findings, and the timeline.

const LEADING_WORDS = 5;

const candidates = about.wordsWereChosen ? listed.filter(hasChanged) : changed;
const ofKind = (list, kind) => list.filter((entry) => entry.kind === kind);
const leading = listed.filter(hasChanged).slice(0, LEADING_WORDS);

function storyOf(entry) {
  const start = [html("b", {}, linkTo(entry.word)), ` ${hasQ ? "changed" : "differs most"} ${timeOf(entry)}`];
  if (entry.before?.contexts.length && entry.after.contexts.length) {
    return [start, `. Before ${periods.ends[entry.when][0]} it goes more with `, firstFew(entry.before.contexts), "; from then on, with ", firstFew(entry.after.contexts), ". ", meaningOf(entry), crowdingIn(entry)];
  }
  const moves = [["less", entry.lost], ["more", entry.gained]].filter(([, words]) => words?.length).map(([how, words]) => [`${how} like `, firstFew(words)]);
  return [start, moves.length > 0 && [", and came to be used ", joined(moves, " and ")], "."];
}

function overview() {
  if (!hasQ) return changed.length ? `Words are ranked by how much the words around them differ over time. ${count(changed.length)} differ at all.` : "No change was found.";
  const tested = entries.filter((entry) => entry.q !== null);
  const having = (answer) => count(tested.filter((entry) => entry.answer === answer).length);
  const found = changed.length
    ? `${having("changed")} changed and ${having("slight")} more changed slightly. About ${Number((100 * about.fdr).toPrecision(2))} in 100 of these findings may be chance`
    : "none changed by more than chance could explain";
  const rest = tested.some((entry) => entry.most !== null) ? `Of ${changed.length ? "the rest" : "them"}, ${having("possible")} possibly changed (chance alone could give ${count(Math.round((tested.length - changed.length) / 20))}), ${having("steady")} were steady, and ${having("unclear")} are unclear` : "The rest are unclear";
  return `Of the ${counted(tested.length, "word")} used often enough to test, ${found}. ${rest}, which means that a change is neither shown nor ruled out.`;
}

function drawOpening() {
  const others = Object.entries({ name: "changed in use as names, titles or symbols", phrase: "entered or left a set phrase", burst: "changed only briefly or in a few sources", spelling: "gained or lost the uses of a like spelling", style: "changed in style" })
    .map(([kind, what]) => [ofKind(candidates, kind), what])
    .filter(([own]) => own.length)
    .map(([own, what]) => [`${counted(own.length, "word")} ${what} (`, own.length > 3 && "such as ", links(own.slice(0, 3)), ")"]);
  const largest = leading.every(isOfMeaning) ? "The largest changes of sense or subject" : "The main changes";
  fill(
    byId("opening"),
    about.advice && html("p", { id: "advice", class: "lacks" }, html("b", {}, "Why little was found: "), `${about.advice}.`, possible.length > 0 && " With these texts, look up the words that you had in mind beforehand, for which “possibly changed” is evidence, or choose “Leads” among the kinds below."),
    html("p", {}, about.texts, about.hasTexts && [" Each quotation is cited by its ", joined(["date", ...about.cited], " and "), "."]),
    html("p", {}, overview()),
    about.limits.length > 0 && html("ul", { id: "limits", class: "lacks" }, about.limits.map((limit) => html("li", {}, limit))),
    leading.length > 0 && [
      html("h2", {}, largest, about.wordsWereChosen && " among the listed words"),
      html("ul", { id: "leading" }, leading.map((entry) => html("li", {}, storyOf(entry)))),
      others.length > 0 && html("p", {}, "Among the findings, ", joined(others, " and "), "."),
      note("A change of use may be a change of topic or genre and not of meaning, so read a word's page before you cite it."),
    ],
  );
}

const datedTo = periods.labels.map(() => []);
for (const entry of onTimeline) datedTo[entry.when].push(entry);
const tally = (period) => `${periods.names[period]}: ${counted(datedTo[period].length, hasQ ? "word" : "listed word")}${periods.thin.includes(period) ? " (little text)" : ""}`;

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
  const named = datedTo[period].slice(0, LEADING_WORDS);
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
  const senses = datedTo.map((own) => own.filter(isOfMeaning).length);
  const rest = datedTo.map((own, period) => own.length - senses[period]);
  const series = senses.some(Boolean)
    ? [{ name: "Changes of sense or subject", values: senses, color: "#0072B2" }, { name: "Names, set phrases, bursts, spelling and style", values: rest, color: "#9cc7e0" }]
    : [{ values: rest, color: "#0072B2" }];
  const onclick = (event) => {
    const period = event.currentTarget.firstChild.periodAt(event);
    choosePeriod(period === state.period ? null : period);
  };
  const spec = {
    title: "When words changed",
    note: `The number of ${hasQ ? "words that changed" : "listed words"}, by the first period after the change. More text makes more changes visible${periods.thin.length ? ", and a grey period has little text" : ""}.`,
    hint: "Choose a bar, by pointer or with the arrow keys, to list its words.",
    series, height: 150, draw: (width, height) => barChart(width, height, series, state.period, tally),
  };
  const slider = { role: "slider", tabindex: 0, "aria-label": "Period to list", "aria-valuemin": -1, "aria-valuemax": periods.labels.length - 1 };
  fill(byId("timeline-chart"), figure(spec, { ...slider, onclick, onkeydown: stepInTime }));
  drawTimeline();
}
