// Figures and terms, put into words.

const count = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;
const size = (change) => (change > 0 && change < 0.01 ? change.toPrecision(1) : change.toFixed(2));
const qValue = (q) => (q < 0.001 ? "<0.001" : String(q));
const note = (...text) => html("p", { class: "note" }, text);
const joined = (items, last = ", ") => items.map((item, i) => [i > 0 && (i < items.length - 1 ? ", " : last), item]);
const anchorOf = (word) => `#${new URLSearchParams({ word })}`;
const linkTo = ({ word }) => html("a", { href: anchorOf(word) }, html("bdi", {}, word));
const links = (list, last) => joined(list.map(linkTo), last);
const ofRows = (rows) => rows.map((row) => entries[row]);
const spanOf = (first, last) => (first === last ? periods.names[first] : `${periods.ends[first][0]} to ${periods.ends[last][1]}`);

const ANSWERS = {
  changed: "changed",
  untested: "differs, but was not tested against chance",
  unsure: "no evidence of change",
  still: "no evidence of change",
  rare: "too rare to tell",
  absent: "not in the texts",
  unknown: "too rare, or not in the texts",
  phrase: "not counted as one word",
  numeral: "not counted as a word of its own",
  symbol: "not counted as a word",
};

const KINDS = {
  sense: { many: "changes of sense", meaning: "It came to be used in another meaning, or about other things." },
  name: { many: "names", meaning: "It is mostly a name, an initial or a number, for some or all of the time." },
  phrase: { many: "set phrases", meaning: "One set phrase came or went, and carries most of the change." },
  burst: { many: "bursts", meaning: "The change rests on a few sources, or on a short time." },
};

const SIZES = {
  replaced: [0.6, "most uses are of a new kind"],
  sense: [0.3, "a second sense, or a move to a related subject"],
  emphasis: [0.1, "a shift of emphasis"],
  little: [0, "little change"],
};

const SIZE_SCALE = about.isShare
  ? "runs from 0 to 1, and is roughly the share of a word's uses that are of a kind which the other side of the date lacks"
  : "is how far the company that a word keeps has moved: 0 is not at all, and near 1 it has nothing in common with the old";
const Q_SCALE = `runs from 0 (sure) to 1 (no evidence); up to ${about.fdr} counts as a finding`;
const NEIGHBORS = "Neighbours are words that are used in the same kinds of sentence, though not always side by side.";

const FINDINGS = `${counted(changed.length, "word")} that ${hasQ ? "changed" : "differ"}`;

// "Sense" is the kind of whatever is no name, phrase or burst, so only its size tells a new meaning from a nuance.
const isAtLeast = (reading, entry) => !about.isShare || entry.change >= SIZES[reading][0];
const isSlight = (entry) => !isAtLeast("emphasis", entry);
const isNewSense = (entry) => entry.kind === "sense" && isAtLeast("sense", entry);
const kindInWords = (entry) =>
  entry.kind === "sense" && !isNewSense(entry) ? "What it is used about has shifted, but too little to suggest a new meaning." : (KINDS[entry.kind]?.meaning ?? "");

function sizeInWords(entry) {
  const reading = about.isShare ? `: ${Object.values(SIZES).find(([least]) => entry.change >= least)[1]}` : "";
  return `${size(entry.change)}${reading}. It ranks ${count(changed.indexOf(entry) + 1)} of the ${FINDINGS}.`;
}

// The date in a few words, and what they mean.
function dateInWords({ when, low, high, drifts }) {
  const name = periods.names[when];
  if (low === undefined) return [`In ${name}.`, "The first period of the new use. This model cannot say how sure that date is."];
  if (drifts) return [`Gradually, from ${spanOf(low, high)}.`, `The span of the drift. The list dates it to ${name}, where before and after differ most.`];
  const range = low === high ? "and very likely in no other period" : `or at some time from ${spanOf(low, high)}`;
  return [`In ${name}, ${range}.`, "The first period of the new use. The range (a 90% interval) holds the true date nine times in ten."];
}

function certaintyInWords({ q, answer }) {
  if (q === null) return ["Not known.", "There is no test against chance, so read this as a lead and not as a finding."];
  const strength = answer !== "changed" ? "Too weak to count" : q <= 0.001 ? "Very strong evidence" : q <= 0.01 ? "Strong evidence" : "Fair evidence";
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
  return `${kind === "phrase" ? "Its uses in" : "Evidence:"} ${plain}.`;
}

function verdictOn(entry) {
  const used = `used ${counted(entry.uses, "time")}`;
  switch (entry.answer) {
    case "changed":
    case "untested": {
      const time = entry.drifts ? `gradually from ${spanOf(entry.low, entry.high)}` : `around ${periods.names[entry.when]}`;
      if (entry.answer === "untested") return `Its use differs most ${time}, which may be chance.`;
      if (isSlight(entry)) return `Its use changed ${time}, but only a little.`;
      return `Its use changed ${time}. ${kindInWords(entry)}`;
    }
    case "unsure":
      return `No evidence of change. It is ${used}, and its uses differ over time no more than chance could explain. That does not prove that it stayed the same.`;
    case "still":
      return `No evidence of change. It is ${used}, and held still in this model. That does not prove that it stayed the same.`;
    case "rare":
      return entry.arrives === undefined
        ? `Too rare to tell. It is ${used}; a comparison needs enough uses, from different sources, both before and after some date.`
        : `Too rare to tell before ${periods.names[entry.arrives]}, when it comes into use. It is ${used} in all. A new word is not a change of meaning.`;
    case "absent":
      return about.countsWrittenForms
        ? "Not in the texts: they never use this word. Each spelling and inflected form is a word of its own."
        : "Not in the texts, as they were counted. Words may have been reduced to their dictionary forms, so try that form.";
    case "phrase":
      return "This phrase was not counted as one word, so it was not measured. Look up its parts one at a time.";
    case "symbol":
      return "Punctuation and symbols were not counted as words.";
    case "numeral":
      return "All numerals were counted as the one word <number>.";
    default:
      return "Too rare, or not in the texts. Without the texts' full word list, this report cannot tell which.";
  }
}
