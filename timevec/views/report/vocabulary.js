"use strict";
// The findings, with one entry for each word of the model, and finding the word that a reader means.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { about, periods, vocabulary } = data;
const TITLE = document.querySelector("h1").textContent;
const hasQ = about.fdr !== null;

const entries = vocabulary.word.map((_, row) => ({ row, when: null }));
for (const [name, values] of Object.entries(vocabulary)) for (const row in values) entries[row][name] = values[row];
for (const entry of entries) entry.answer = data.answers[entry.answer];
for (const [row, detail] of Object.entries(data.details)) Object.assign(entries[row], detail);

const hasChanged = (entry) => ["changed", "slight", "untested"].includes(entry.answer);
const isDated = (entry) => entry.when !== null;
const isOfMeaning = (entry) => ["sense", "subject"].includes(entry.kind);
const risingSense = (entry) => isDated(entry) && entry.senses?.find((sense) => sense.rises);
// The one order of the opening and the list: the changes that matter, those of sense or subject first, and each kind by its size.
const tier = (entry) => (!hasChanged(entry) ? 3 : entry.answer === "slight" ? 2 : isOfMeaning(entry) ? 0 : 1);
const byRank = (a, b) => tier(a) - tier(b) || (b.change ?? -1) - (a.change ?? -1);
const listed = data.listed.map((row) => entries[row]).sort(byRank);
const changed = entries.filter(hasChanged).sort(byRank);
const possible = entries.filter((entry) => entry.answer === "possible");
// Without a test nearly every word moves a little, and a timeline of them all would show only noise.
const onTimeline = (hasQ ? changed : listed).filter(isDated);

const typed = (text) => text.trim().normalize("NFKC").replace(/[’‘ʼ]/g, "'").replace(/\s+/g, "_");
const folded = (text) => typed(text).replace(/İ/g, "i").toLowerCase();
const unaccented = (text) => folded(text).normalize("NFD").replace(/[\u0300-\u036f]/g, "");

// Its own spelling comes first, so that "Turkey" and "turkey" stay apart where the model has both.
function counterpartOf(text) {
  const plain = folded(text);
  const spellings = [text, typed(text), plain];
  const known = spellings.map((spelling) => entries[vocabulary.word.indexOf(spelling)]).find(Boolean);
  return known ?? entries.find((entry) => (entry.folded ??= folded(entry.word)) === plain);
}

const unmeasured = (word, answer) => ({ word, answer, uses: 0, change: null, most: null, q: null, when: null });
// Reading drops the punctuation around a word, and splits "nation's" and "l'état".
const bare = (text) => text.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{M}\p{N}]+$/gu, "");
const partsOf = (text) => text.replace(/['’]s\b/gi, " ").split(/[\s'’/]+/).map(bare).filter(Boolean);

// Any text gets an entry.
function lookUp(text) {
  const core = bare(text);
  const found = [...new Set([text, core || text, `${core}.`])].reduce((entry, spelling) => entry || counterpartOf(spelling), null);
  if (found) return found;
  if (/^\d[\d.,:]*$/.test(core) && vocabulary.word.includes("<number>")) return unmeasured(text, "numeral");
  if (!core) return unmeasured(text, "symbol");
  if (partsOf(core)[0] !== core) return unmeasured(text, "phrase");
  return unmeasured(text, "unknown");
}

function spelledLike(text) {
  const part = unaccented(text);
  return entries.filter((entry) => (entry.unaccented ??= unaccented(entry.word)).includes(part));
}

const neighborOf = ({ word }) => changed.filter((entry) => entry.lost?.includes(word) || entry.gained?.includes(word));
