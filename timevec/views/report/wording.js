// Figures and terms, put into words.

const count = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;
const size = (change) => (change > 0 && change < 0.01 ? change.toPrecision(1) : change.toFixed(2));
const note = (...text) => html("p", { class: "note" }, text);
const joined = (items, last = ", ") => items.map((item, i) => [i > 0 && (i < items.length - 1 ? ", " : last), item]);
const anchorOf = (word) => `#${new URLSearchParams({ word })}`;
const linkTo = (word) => html("a", { href: anchorOf(word) }, html("bdi", {}, word));
const links = (list, last) => joined(list.map(({ word }) => linkTo(word)), last);
const firstFew = (words) => html("i", {}, joined(words.slice(0, 3).map((word) => html("bdi", {}, word))));
const spanOf = (first, last) => (first === last ? periods.names[first] : `${periods.ends[first][0]} to ${periods.ends[last][1]}`);

const ANSWERS = {
  changed: "changed",
  slight: "changed slightly",
  possible: "possibly changed",
  steady: "steady",
  unclear: "unclear whether it changed",
  untested: "differs, but was not tested against chance",
  still: "held still, but was not tested",
  rare: "too rare to tell",
  unknown: "too rare, or not in the texts",
  phrase: "not counted as one word",
  numeral: "not counted as a word of its own",
  symbol: "not counted as a word",
};

const KINDS = {
  sense: { many: "changes of sense", meaning: "It came to be used in other contexts, which may be a new meaning or only a new subject." },
  subject: { many: "shifts of subject", meaning: "It came to be used of other things, but no sense clearly rises at that date." },
  name: { many: "names", meaning: "For some or all of the time it is mostly written like a name or a title, or is an initial or a number." },
  phrase: { many: "set phrases", meaning: "One set phrase came or went, and carries most of the change." },
  burst: { many: "bursts", meaning: "The change rests on a few sources, or on a short time." },
  spelling: { many: "changes of spelling", meaning: "It gained or lost the uses of a word that is spelt almost alike." },
  style: { many: "changes of style", meaning: "It is a common word that goes with any subject, so what moved is how sentences are built." },
};

const SIZE_SCALE = about.isShare
  ? "runs from 0 to 1, and is roughly the share of a word's uses that are of a kind which the other side of the date lacks"
  : "is how far the company that a word keeps has moved: 0 is not at all, and near 1 it has nothing in common with the old";
const Q_SCALE = `runs from 0 (sure) to 1 (no evidence); up to ${about.fdr} counts as a finding`;
const NEIGHBORS = "Neighbours are words that are used in the same kinds of sentence, though not always side by side.";

const [COMMON_SHARE, CROWDED_SHARE] = [1 / 4, 2 / 3];
const FINDINGS = `${counted(changed.length, "word")} that ${hasQ ? "changed" : "differ"}`;

const intervalOf = ({ least, most }) => `${least.toFixed(2)} to ${most.toFixed(2)}`;
const kindInWords = (entry) => (entry.kind === "sense" && risingSense(entry) ? "One group of its uses grows at that date. Its sentences show whether that is a new meaning." : (KINDS[entry.kind]?.meaning ?? ""));
const timeOf = (entry) => (entry.drifts ? `gradually from ${spanOf(entry.when_low, entry.when_high)}` : `around ${periods.names[entry.when]}`);

const spokenDate = (time) => (/^\d{4}-\d\d-\d\d$/.test(time) ? new Date(time).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" }) : time);
const noRiseIn = ({ senses }) => (senses.some(({ shares: [, before, after] }) => after - before >= 0.1) ? "One sense is commoner later, but its rise is not clearly at the date of the change" : "The program finds no sense that rises at the date of the change");

// A new meaning is spoken of only where a sense is seen to rise at the word's own date.
function meaningOf(entry) {
  const rising = risingSense(entry);
  if (!rising) {
    if (!entry.senses || (entry.kind && !isOfMeaning(entry))) return kindInWords(entry);
    return `${noRiseIn(entry)}, so no new meaning is shown: the change may be only a shift of subject within one sense.`;
  }
  const { label, shares: [, before, after] } = rising;
  const first = rising.first.find(({ remark }) => !remark);
  // The label is of all the sense's uses, of which the early ones are no part of the change.
  const words = label.split(", ").filter((word) => entry.after.contexts.includes(word));
  const name = words.length > 0 && [" (", firstFew(words), ")"];
  // The first use of a sense that was always there tells only when the texts begin.
  const doubt = rising.isLate ? "so it may have come only after that change" : "and it may be older";
  const since = before >= COMMON_SHARE ? ", so it may not have been new then" : first ? `; the first clear candidate for it is dated ${spokenDate(first.time)}, ${doubt}` : "";
  return [!isOfMeaning(entry) && `${kindInWords(entry)} `, "One sense", name, ` rises from an estimated ${percent(before)} to ${percent(after)} of its uses${since}.`];
}

// What is said of a side is really said of one period, if that has most of its uses though not most of its text.
function crowdingIn({ counts, when }) {
  const all = [...(counts ?? []).keys()];
  return Object.entries({ earlier: all.slice(0, when), later: all.slice(when) }).map(([name, side]) => {
    const [uses, tokens] = [counts, periods.tokens].map((values) => side.reduce((sum, period) => sum + values[period], 0));
    const peak = side.find((period) => counts[period] > CROWDED_SHARE * uses && periods.tokens[period] < COMMON_SHARE * tokens);
    return peak !== undefined && ` Of its ${count(uses)} ${name} uses, ${count(counts[peak])} are from ${periods.names[peak]} alone.`;
  });
}

function sizeInWords(entry) {
  if (entry.most === null) return [`${size(entry.change)}.`, `Change ${SIZE_SCALE}.`];
  const interval = "The range holds the true size nine times in ten; the single figure is lowered where uses are few.";
  return [`${size(entry.change)} (${intervalOf(entry)}).`, `Change ${SIZE_SCALE}. ${interval}`];
}

// The date in a few words, and what they mean.
function dateInWords({ when, when_low: low, when_high: high, drifts, counts }) {
  const name = periods.names[when];
  if (low === undefined) return [`In ${name}.`, "The first period after the change; single new uses may be older. This model cannot say how sure that date is."];
  if (drifts) return [`Gradually, from ${spanOf(low, high)}.`, `The span of the drift. The list dates it to ${name}, where before and after differ most.`];
  const range = low === high ? "" : `, or at some time from ${spanOf(low, high)}`;
  const isUnseen = periods.breaks.includes(low) || counts?.[low - 1] < about.minCount;
  return [`In ${name}${range}.${isUnseen ? " The texts have few or no uses from just before then, so the change may be older." : ""}`, `The first period after the change; single new uses may be older. ${low === high ? "A 90% interval for the date has this period alone" : "The range is a 90% interval for the date, or the span of a short drift"}.`];
}

function certaintyInWords({ p, q, answer }) {
  if (q === null) return ["Not known.", "There is no test against chance, so read this as a lead and not as a finding."];
  if (answer === "possible") return [`Not a finding (p = ${p}, q = ${q}).`, `Chance alone gives one word in twenty a p of 0.05 or less. q allows for searching all words, and ${Q_SCALE}.`];
  const strength = q <= 0.001 ? "Very strong evidence" : q <= 0.01 ? "Strong evidence" : "Fair evidence";
  const chance = q < 0.001 ? "fewer than 1 in 1,000" : q < 0.01 ? `about ${Math.round(1000 * q)} in 1,000` : `about ${Math.round(100 * q)} in 100`;
  return [`${strength} (q ${q < 0.001 ? "< 0.001" : `= ${q}`}).`, `Of the words with at least this much evidence, ${chance} would be here by chance. q ${Q_SCALE}.`];
}

function evidenceInWords({ kind, evidence }) {
  if (!evidence) return "";
  const plain = evidence
    .replace(/" \(first\)/g, '" opening a sentence')
    .replace(/" \(last\)/g, '" ending a sentence')
    .replace(/^(about \d+) witness(es)?/, (_, many, plural) => `${many} independent source${plural ? "s" : ""}`)
    .replace(/^with a capital/, "written with a capital");
  const weighed = plain.includes("%") ? " (estimates, in which a source with many uses may count for less)" : "";
  return `${kind === "phrase" ? "Its uses in" : "Evidence:"} ${plain}${weighed}.`;
}

function verdictOn(entry) {
  const used = `used ${counted(entry.uses, "time")}`;
  const first = entry.counts?.findIndex(Boolean);
  switch (entry.answer) {
    case "changed":
      return [`Its use changed ${timeOf(entry)}. `, meaningOf(entry), crowdingIn(entry)];
    case "slight":
      return [`Its use changed ${timeOf(entry)}, but only slightly, or by too uncertain an amount to be put at ${about.matters} or more. `, meaningOf(entry), crowdingIn(entry)];
    case "possible":
      return `Possibly changed, ${timeOf(entry)}. That is evidence if you chose this word beforehand, but too weak to count in a search of all words.`;
    case "untested":
      return `Its use differs most ${timeOf(entry)}, which may be chance.`;
    case "steady":
      return `Steady. It is ${used} with no evidence of change, and a change of ${about.matters} or more is ruled out (its size is ${intervalOf(entry)}).`;
    case "unclear":
      return `Unclear. It is ${used}, and a change is neither shown nor ruled out${entry.most === null ? "" : `: its size could be anything from ${intervalOf(entry)}`}.`;
    case "still":
      return `Held still by this method, which has no test. It is ${used}. That does not prove that it stayed the same.`;
    case "rare":
      return `Too rare to tell. It is ${used}${first > 0 ? `, first in ${periods.names[first]}` : ""}; a comparison needs enough uses, from different sources, both before and after some date. A new word is not a change of meaning.`;
    case "phrase":
      return "This phrase was not counted as one word, so it was not measured. Look up its parts one at a time.";
    case "symbol":
      return "Punctuation and symbols were not counted as words.";
    case "numeral":
      return "All numerals were counted as the one word <number>.";
    default:
      return "Too rare, or not in the texts. Each spelling and inflected form is a word of its own, unless words were reduced to their dictionary forms.";
  }
}
