// The timeline. A lane's slices never overlap, so drawing searches for the next one that reaches a
// new pixel. The cost of a frame then depends on the canvas, and hardly on the number of slices.

const [LABELS, AXIS, ROW, MOST_HEIGHT] = [190, 24, 22, 560];
const COLOURS = ["#3b82d6", "#e8862e", "#2fa37a", "#8e6ad8", "#dc5455", "#27a9bf", "#c29a1c", "#d9669f"];

function formatTime(ns, step = ns / 1000) {
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => Math.abs(ns) >= size) ?? [1, "ns"];
  const digits = Math.min(9, Math.max(0, Math.ceil(-Math.log10(Math.abs(step) / size) - 1e-9)));
  return ns ? `${+(ns / size).toFixed(digits)} ${unit}` : "0";
}

// Rows of the canvas: a heading per process, and a lane per track and depth of nesting.
function layOut({ tracks, texts, labels }) {
  const [rows, operators] = [[], new Map()];
  const colours = new Map();
  const colourOf = (key) => colours.get(key) ?? colours.set(key, COLOURS[colours.size % COLOURS.length]).get(key);
  tracks.forEach((track, at) => {
    if (track.process !== tracks[at - 1]?.process) rows.push({ label: track.process });
    const numbers = track.slices.split(" ").map(Number);
    const lanes = [];
    for (let at = 0; at < numbers.length; at += 4) {
      const [start, end, name, detail] = [numbers[at], numbers[at] + numbers[at + 1], texts[numbers[at + 2]], texts[numbers[at + 3]]];
      // Times are rounded, so neighbours can seem to overlap by a fraction of a nanosecond.
      let lane = lanes.find((slices) => slices.at(-1).end <= start + 0.25);
      if (!lane) lanes.push((lane = []));
      const colour = track.kind === "inference" ? "#7d8796" : colourOf(track.kind === "layer" ? detail || name : name);
      if (track.kind === "layer" && detail) operators.set(detail, colour);
      lane.push({ start, end, name, label: labels[numbers[at + 2]] ?? name, detail, colour });
    }
    rows.push(...lanes.map((slices, depth) => ({ label: depth ? "" : track.name, slices })));
  });
  return { rows, operators };
}

// The first slice, from `low` on, that ends after this time.
function firstAfter(slices, time, low = 0) {
  for (let high = slices.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (slices[middle].end > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

class Timeline {
  constructor(element, showTip) {
    const { rows, operators } = layOut(JSON.parse(element.dataset.slices));
    this.rows = rows;
    // With more types than colours a legend would mislead, and the tooltip has to do.
    for (const [name, colour] of operators.size <= COLOURS.length ? operators : []) {
      const entry = element.querySelector(".legend").appendChild(document.createElement("li"));
      entry.textContent = name;
      entry.style.setProperty("--colour", colour);
    }
    delete element.dataset.slices;
    [this.canvas, this.readout] = [element.querySelector("canvas"), element.querySelector("output")];
    const lanes = this.rows.filter((row) => row.slices).map((row) => row.slices);
    this.first = Math.min(...lanes.map((slices) => slices[0].start));
    this.last = Math.max(this.first + 1, ...lanes.map((slices) => slices.at(-1).end));
    this.height = Math.min(MOST_HEIGHT, AXIS + this.rows.length * ROW + 6);
    this.canvas.style.height = this.height + "px";
    this.listen(element, showTip);
  }

  // `ns` is the time shown, and `top` the rows scrolled past, in pixels.
  follow() {
    clearTimeout(this.sharing);
    const [from, to] = state.read().get("ns")?.split("_").map(Number) ?? [];
    this.span = Math.min(this.last - this.first, to > from ? to - from : Infinity);
    this.place(from || 0, +state.read().get("top") || 0);
    this.draw();
  }

  listen(element, showTip) {
    const { canvas } = this;
    addEventListener("resize", () => this.draw());
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.draw();
    element.querySelectorAll("[data-zoom]").forEach((button) => (button.onclick = () => this.zoom(+button.dataset.zoom)));
    canvas.ondblclick = () => this.zoom(Infinity);
    canvas.onwheel = (event) => {
      event.preventDefault();
      const pixels = event.deltaMode ? 30 : 1;
      if (event.offsetX < LABELS) this.pan(0, event.deltaY * pixels);
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX * pixels, 0);
      else this.zoom(Math.exp(event.deltaY * pixels * 0.002), (event.offsetX - LABELS) / this.width);
    };
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = (event) => {
      if (event.buttons) this.pan(-event.movementX, -event.movementY);
      showTip(event.buttons ? "" : this.describe(event.offsetX, event.offsetY), event);
    };
    canvas.onkeydown = (event) => {
      const step = { ArrowLeft: [-80, 0], ArrowRight: [80, 0], ArrowUp: [0, -44], ArrowDown: [0, 44] }[event.key];
      const factor = { "+": 0.5, "=": 0.5, "-": 2 }[event.key];
      if (step) this.pan(...step);
      else if (factor && !event.ctrlKey && !event.metaKey) this.zoom(factor);
      else return;
      event.preventDefault();
    };
  }

  get width() {
    return Math.max(1, this.canvas.clientWidth - LABELS - 8);
  }

  // `anchor` is the fraction of the width that stays where it is.
  zoom(factor, anchor = 0.5) {
    const span = Math.min(this.last - this.first, Math.max(10, this.span * factor));
    [this.from, this.span] = [this.from + (this.span - span) * anchor, span];
    this.pan(0, 0);
  }

  place(from, top) {
    this.from = Math.max(this.first, Math.min(this.last - this.span, from));
    this.top = Math.max(0, Math.min(AXIS + this.rows.length * ROW + 6 - this.height, top));
  }

  // Browsers limit how often an address may change, so it follows a moment later.
  pan(right, down) {
    this.place(this.from + (right / this.width) * this.span, this.top + down);
    this.frame ??= requestAnimationFrame(() => this.draw());
    clearTimeout(this.sharing);
    const ns = this.span < this.last - this.first && `${Math.round(this.from)}_${Math.round(this.from + this.span)}`;
    this.sharing = setTimeout(() => state.write({ ns, top: Math.round(this.top) }), 300);
  }

  describe(x, y) {
    const row = y > AXIS && this.rows[Math.floor((y - AXIS + this.top) / ROW)];
    if (!row || x < LABELS) return row?.label;
    const [time, slack] = [this.from + ((x - LABELS) / this.width) * this.span, (2 * this.span) / this.width];
    const near = [time, time - slack].map((time) => row.slices?.[firstAfter(row.slices, time)]);
    const slice = near[0]?.start <= time ? near[0] : near.find((slice) => slice?.start <= time + slack);
    return slice && [slice.name, slice.detail, `${formatTime(slice.end - slice.start)}, from ${formatTime(slice.start, this.span / 1e4)}`].filter(Boolean).join("\n");
  }

  draw() {
    this.frame = null;
    const { canvas, height } = this;
    if (!canvas.clientWidth) return;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    const style = getComputedStyle(canvas);
    const tones = { text: style.color, muted: style.outlineColor, line: style.borderTopColor, font: style.fontFamily };
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.textBaseline = "middle";
    this.drawAxis(pen, tones);
    pen.rect(0, AXIS, canvas.clientWidth, height);
    pen.clip();
    for (let at = Math.floor(this.top / ROW), y; at < this.rows.length && (y = AXIS + at * ROW - this.top) < height; at++) {
      const { label, slices } = this.rows[at];
      [pen.fillStyle, pen.font] = slices ? [tones.muted, `12px ${tones.font}`] : [tones.text, `600 12px ${tones.font}`];
      pen.fillText(slices ? fitted(label, LABELS - 24) : label, slices ? 18 : 8, y + ROW / 2 + 1, slices ? LABELS - 24 : this.width);
      if (slices) this.drawLane(pen, slices, y);
    }
    const whole = this.rows.length * ROW + 6;
    pen.fillStyle = tones.muted;
    if (whole > height - AXIS) pen.fillRect(canvas.clientWidth - 5, AXIS + ((height - AXIS) * this.top) / whole, 3, (height - AXIS) ** 2 / whole);
    this.readout.value = `${formatTime(this.span)} shown`;
  }

  drawAxis(pen, tones) {
    const power = 10 ** Math.floor(Math.log10((this.span * 130) / this.width));
    const step = [1, 2, 5, 10].map((n) => n * power).find((step) => (step / this.span) * this.width >= 90);
    pen.font = `11px ${tones.font}`;
    for (let tick = Math.ceil(this.from / step); tick * step <= this.from + this.span; tick++) {
      const x = Math.round(LABELS + ((tick * step - this.from) / this.span) * this.width);
      pen.fillStyle = tones.line;
      pen.fillRect(x, 4, 1, this.height);
      pen.fillStyle = tones.muted;
      const label = formatTime(tick * step, step);
      if (x + 5 + pen.measureText(label).width < this.canvas.clientWidth) pen.fillText(label, x + 5, AXIS / 2);
    }
  }

  drawLane(pen, slices, y) {
    const scale = this.width / this.span;
    for (let at = firstAfter(slices, this.from); at < slices.length && slices[at].start < this.from + this.span; ) {
      const slice = slices[at];
      const left = Math.max(0, Math.floor((slice.start - this.from) * scale));
      let right = Math.max(left + 1, Math.min(this.width, Math.floor((slice.end - this.from) * scale)));
      const isWide = right - left > 3;
      // Narrow neighbours of one colour are filled in one stroke.
      for (let next; (next = slices[(at = firstAfter(slices, this.from + right / scale, at + 1))]) && !isWide && right < this.width; right++) {
        if (next.colour !== slice.colour || (next.start - this.from) * scale >= right + 1 || (next.end - next.start) * scale > 1) break;
      }
      pen.fillStyle = slice.colour;
      pen.fillRect(LABELS + left, y + 2, right - left - isWide, ROW - 3);
      if (right - left > 56) {
        pen.fillStyle = "#fff";
        pen.fillText(fitted(slice.label, right - left - 8), LABELS + left + 4, y + ROW / 2 + 1, right - left - 8);
      }
    }
  }
}

// Cuts the middle out, since generated names differ at both ends.
function fitted(text, pixels) {
  const room = Math.floor(pixels / 7);
  return text.length <= room ? text : text.slice(0, (room - 1) >> 1) + "…" + text.slice(-(room >> 1));
}
