// Taking things out: charts as SVG and PNG, and the list as CSV.

const SAVED = { width: 760, margin: 16, line: 18, scale: 3 };
const csvSpellings = new Map(data.csvSpellings);

function download(blob, name, ending) {
  const stem = [...name.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-|-$/g, "")].slice(0, 60).join("");
  const link = html("a", { href: URL.createObjectURL(blob), download: `${stem || "report"}.${ending}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function wrapped(text, font, width) {
  const ruler = Object.assign(html("canvas", {}).getContext("2d"), { font: `${font} ${FONT["font-family"]}` });
  const lines = [];
  for (const word of text.split(" ")) {
    if (lines.length && ruler.measureText(`${lines.at(-1)} ${word}`).width <= width) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines;
}

// The chart as a figure that stands alone, with its title, legend, explanation and source.
function standalone({ title, note, series, draw, height }) {
  const { width, margin, line } = SAVED;
  const parts = [];
  let y = margin / 2;
  const write = (text, size, attributes = {}) => {
    for (const own of wrapped(text, `${attributes["font-weight"] ?? ""} ${size}px`, width - 4 * margin)) {
      parts.push(svg("text", { x: margin, y: (y += line), "font-size": size, ...attributes }, own));
    }
  };
  write(title, 16, { "font-weight": "bold", fill: "#1c1c1c" });
  parts.push(filled(draw(width - 2 * margin, height + 60), { x: margin, y: y + 10 }, []));
  y += height + 70;
  for (const own of series.length > 1 ? series : []) {
    parts.push(filled(keyOf(own), { x: margin, y: y + line - 9 }, []));
    write(own.name, 13, { x: margin + 36, fill: "#1c1c1c" });
  }
  y += 6;
  write(`${note} Source: ${TITLE}, made with timevec.`, 12);
  return filled(canvasOf(width, y + margin), {}, [svg("rect", { width, height: y + margin, fill: "#fff" }), parts]);
}

async function saveChart(spec, format) {
  // XML has no way to write a control character.
  const source = new XMLSerializer().serializeToString(standalone(spec)).replace(/[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
  if (format === "svg") return download(new Blob([source], { type: "image/svg+xml" }), spec.title, "svg");
  const image = html("img", { src: `data:image/svg+xml;charset=utf-8,${encodeURIComponent(source)}` });
  await image.decode();
  const canvas = html("canvas", { width: image.width * SAVED.scale, height: image.height * SAVED.scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => download(blob, spec.title, "png"));
}

function saveList(shown) {
  const label = (period) => periods.labels[period];
  const columns = {
    word: (entry) => entry.word,
    answer: (entry) => (isDated(entry) && hasQ ? entry.answer : ANSWERS[entry.answer]),
    change: (entry) => (isDated(entry) ? entry.change : null),
    when: (entry) => label(entry.when),
    when_low: (entry) => label(entry.when_low),
    when_high: (entry) => label(entry.when_high),
    q_value: (entry) => entry.q,
    kind: (entry) => (isDated(entry) ? entry.kind : null),
    evidence: (entry) => entry.evidence,
    count_before: (entry) => entry.usesBefore,
    count_after: (entry) => (isDated(entry) ? entry.uses - entry.usesBefore : null),
    change_low: (entry) => entry.least,
    change_high: (entry) => entry.most,
  };
  // Text that a spreadsheet would run as a formula came with a harmless spelling.
  const cell = (value) => (typeof value === "string" ? `"${(csvSpellings.get(value) ?? value).replaceAll('"', '""')}"` : (value ?? ""));
  const lines = [Object.keys(columns), ...shown.map((entry) => Object.values(columns).map((of) => cell(of(entry))))];
  download(new Blob(["\ufeff", ...lines.map((line) => `${line.join(",")}\r\n`)], { type: "text/csv" }), TITLE, "csv");
}
