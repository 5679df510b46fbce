// Charts over the periods, drawn as SVG. They carry their own styles, so that a saved one looks the same.
// Text only ever enters the page as text nodes.

const MARGIN = { left: 52, right: 10, top: 8, bottom: 24 };
const CHARACTER_WIDTH = 7;
const FONT = { "font-family": "system-ui, Helvetica, Arial, sans-serif", "font-size": 12, fill: "#595959" };

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const fill = (node, ...children) => (node.replaceChildren(), filled(node, {}, children));
const canvasOf = (width, height) => svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...FONT });

function roundTicks(low, high, count, smallestStep) {
  const rough = Math.max((high - low || 1) / count, smallestStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(6)));
}

// Periods to label: round years, or the starts of years, where there are such; otherwise as many as fit.
function labelledPeriods(x, room) {
  const all = [...periods.labels.keys()];
  const fits = (chosen) => chosen.every((period, i) => !i || x(period) - x(chosen[i - 1]) >= room);
  if (fits(all)) return all;
  for (const step of [1, 2, 5, 10, 20, 50, 100, 200, 500]) {
    const round = all.filter((period) => periods.labels[period].replace(/(-01)+$|Q1$/, "") % step === 0);
    if (round.length > 1 && fits(round)) return round;
  }
  return all.reduce((kept, period) => (period && x(period) - x(kept.at(-1)) < room ? kept : [...kept, period]), []);
}

function frame(width, height, low, high, { format = (tick) => tick.toLocaleString("en", { maximumSignificantDigits: 6 }), smallestStep = 0 }) {
  const { positions, labels } = periods;
  const stride = Math.min(...positions.slice(1).map((position, i) => position - positions[i]));
  const right = width - MARGIN.right;
  const bottom = height - MARGIN.bottom;
  const scale = (right - MARGIN.left) / (positions.at(-1) + stride);
  const x = (period) => MARGIN.left + (positions[period] + stride / 2) * scale;
  const ticks = roundTicks(low, high, height / 40, smallestStep);
  const y = (value) => bottom - ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (bottom - MARGIN.top);

  const chart = canvasOf(width, height);
  for (const tick of ticks) {
    chart.append(
      svg("line", { stroke: tick === ticks[0] ? "#888" : "#e2e2e2", x1: MARGIN.left, x2: right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: MARGIN.left - 6, y: y(tick) + 4, "text-anchor": "end" }, format(tick)),
    );
  }
  const labelWidth = CHARACTER_WIDTH * Math.max(...labels.map((label) => label.length));
  const labelX = (period) => Math.max(labelWidth / 2, Math.min(x(period), width - labelWidth / 2));
  for (const period of labelledPeriods(labelX, labelWidth + 12)) {
    chart.append(
      svg("line", { stroke: "#888", x1: x(period), x2: x(period), y1: bottom, y2: bottom + 4 }),
      svg("text", { x: labelX(period), y: height - 6, "text-anchor": "middle" }, labels[period]),
    );
  }
  for (const period of periods.cuts) {
    const hint = svg("title", {}, "The axis skips a long time without text");
    chart.append(svg("path", { d: `M${(x(period - 1) + x(period)) / 2 - 4},${bottom + 5}l4,-10m4,0l-4,10`, stroke: "#595959" }, hint));
  }
  const shade = (first, last, color) => {
    const box = { x: x(first) - (stride * scale) / 2, width: x(last) - x(first) + stride * scale };
    return svg("rect", { class: "span", ...box, y: MARGIN.top, height: bottom - MARGIN.top, fill: color });
  };
  return { chart, x, y, shade, stride: stride * scale };
}

// Stacked bars. The chart's periodAt gives the period under a pointer.
function barChart(width, height, layers, chosen, hint) {
  const totals = periods.labels.map((_, period) => layers.reduce((sum, layer) => sum + layer.values[period], 0));
  const { chart, x, y, shade, stride } = frame(width, height, 0, Math.max(...totals), { smallestStep: 1 });
  if (chosen !== null) chart.prepend(shade(chosen, chosen, "#ffe9a8"));
  chart.prepend(...periods.thin.map((period) => shade(period, period, "#e6e6e6")));
  totals.forEach((_, period) => {
    let sum = 0;
    const parts = layers.map(({ values, color }) => {
      const top = y((sum += values[period]));
      return svg("rect", { x: x(period) - 0.4 * stride, y: top, width: 0.8 * stride, height: y(sum - values[period]) - top, fill: color });
    });
    const opacity = chosen === null || chosen === period ? 1 : 0.45;
    const column = filled(shade(period, period, "#fff"), { class: "column", "fill-opacity": 0 }, []);
    chart.append(svg("g", { class: "bar", opacity }, svg("title", {}, hint(period)), column, parts));
  });
  chart.periodAt = ({ clientX }) => {
    const distances = totals.map((_, period) => Math.abs(x(period) - clientX + chart.getBoundingClientRect().left));
    return distances.indexOf(Math.min(...distances));
  };
  return chart;
}

const strokeOf = ({ color, dashes }) => ({ stroke: color, "stroke-width": 2, "stroke-dasharray": dashes, fill: "none" });

const SHAPES = ["m-3.2,0a3.2,3.2 0 1,0 6.4,0a3.2,3.2 0 1,0 -6.4,0", "m-2.8,-2.8h5.6v5.6h-5.6z", "m0,-4l3.8,7h-7.6z"];
const marker = (curve, x, y, ...hint) => svg("path", { d: `M${x},${y}${SHAPES[curve.shape]}`, fill: curve.color }, hint);

// The stretches of periods in which a curve has values and the texts have no gap.
function runsOf(values) {
  const runs = [];
  values.forEach((value, period) => {
    if (value === null) return;
    if (runs.at(-1)?.at(-1) === period - 1 && !periods.breaks.includes(period)) runs.at(-1).push(period);
    else runs.push([period]);
  });
  return runs;
}

function lineChart(width, height, curves, { spans, range, ...axis }) {
  const known = curves.flatMap((curve) => curve.values).filter((value) => value !== null);
  const [low, high] = range(known.reduce((a, b) => Math.min(a, b), Infinity), known.reduce((a, b) => Math.max(a, b), 0));
  const { chart, x, y, shade, stride } = frame(width, height, low, high, axis);
  chart.prepend(...spans.map(([first, last]) => shade(first, last, "#eee")));
  const points = (run, values) => run.map((period) => `${x(period).toFixed(1)},${y(values[period]).toFixed(1)}`).join("L");
  for (const curve of curves.filter((own) => own.low)) {
    for (const run of runsOf(curve.values)) {
      const d = `M${points(run, curve.low)}L${points([...run].reverse(), curve.high)}z`;
      const stroke = run.length > 1 ? "none" : curve.color;
      chart.append(svg("path", { class: "band", d, fill: curve.color, stroke, "stroke-width": 5, opacity: 0.16 }));
    }
  }
  for (const curve of curves) {
    const runs = runsOf(curve.values);
    const d = runs.map((run) => `M${points(run, curve.values)}`).join("");
    chart.append(svg("path", { class: "curve", d, ...strokeOf(curve) }, svg("title", {}, curve.name)));
    // Where periods are narrow, only the points that a line would hardly show get a marker.
    for (const period of runs.filter((run) => stride >= 14 || run.length < 3).flat()) {
      const value = curve.values[period];
      const hint = `${curve.name}, ${periods.names[period]}: ${axis.format?.(value) ?? value}`;
      chart.append(marker(curve, x(period), y(value), svg("title", {}, hint)));
    }
  }
  return chart;
}

function keyOf(series) {
  const box = svg("rect", { x: 9, width: 21, height: 10, fill: series.color });
  const line = () => [svg("path", { d: "M0,5H30", ...strokeOf(series) }), marker(series, 15, 5)];
  return svg("svg", { width: 30, height: 10, "aria-hidden": true }, series.dashes ? line() : box);
}

// A chart with its caption, its legend and the buttons that save it. drawCharts draws it once it has a width.
function figure(spec, attributes = { role: "img" }) {
  const holder = Object.assign(html("div", { class: "chart", "aria-label": spec.title, ...attributes }), { spec });
  const keys = spec.series.length > 1 ? spec.series.map((own) => html("span", {}, keyOf(own), html("bdi", {}, own.name))) : [];
  const save = (format) =>
    html("button", { class: `save-${format}`, "aria-label": `Save as ${format.toUpperCase()}: ${spec.title}`, onclick: () => saveChart(spec, format) }, `Save as ${format.toUpperCase()}`);
  return html(
    "figure",
    {},
    html("figcaption", { class: "note" }, spec.note, spec.hint && html("span", { class: "screen-only" }, ` ${spec.hint}`)),
    holder,
    html("div", { class: "legend" }, keys, html("div", { class: "tools" }, save("svg"), save("png"))),
  );
}

function drawCharts(within) {
  for (const holder of within.querySelectorAll(".chart")) {
    if (holder.clientWidth) holder.replaceChildren(filled(holder.spec.draw(holder.clientWidth, holder.spec.height), { "aria-hidden": true }, []));
  }
}
