// One plane of a viewer: its picture, and what the pointer does on it. A place is a voxel's index in the screen's order.
import { clamp, drawLabels, element, level, mark, number, onWheel, pictureCanvas, pixels, pointerPlace, raster, slider } from "./common.js";
import { nearest } from "./voxels.js";

const deepestSight = 6; // voxels, of the longest axis

/** Converts a place along an axis to the data's own index, or back. */
export function turn({ n, flipped }, i) {
  return flipped ? n - 1 - i : i;
}

/** Returns a voxel's own indices, slowest first. */
export function indexOf(axes, places) {
  const index = [];
  for (const [k, axis] of axes.entries()) index[axis.source] = turn(axis, places[k]);
  return index;
}

/** Returns the part of an axis that is seen, in voxels. */
export function sightOf({ axes, zoom, center }, k) {
  const size = axes[k].n / zoom;
  return { from: clamp(center[k] - size / 2, 0, axes[k].n - size), size };
}

/** Multiplies the zoom. The point that anchors gives along an axis stays where it is; along others the crosshair is centred. */
export function zoomBy(state, factor, anchors = {}) {
  const zoom = clamp(state.zoom * factor, 1, Math.max(2, ...state.axes.map(({ n }) => n / deepestSight)));
  state.center = state.axes.map((_, k) => {
    const { from, size } = sightOf(state, k);
    return k in anchors ? anchors[k] + ((from + size / 2 - anchors[k]) * state.zoom) / zoom : state.at[k] + 0.5;
  });
  state.zoom = zoom;
  state.redraw();
}

/** Returns a function that gives the pixel of the i'th voxel of a tile. */
function painter({ scale, tintScale, missing, channels, opacity }, { values, tints }) {
  const [ramp, absent] = [pixels(scale.ramp), pixels(missing)[0]];
  const mix = (under, over, share) => {
    const channel = (shift) => Math.round(((under >>> shift) & 255) * (1 - share) + ((over >>> shift) & 255) * share) << shift;
    return channel(0) | channel(8) | channel(16) | (255 << 24);
  };
  const byte = (x) => Math.round(255 * level(scale, x));
  const grey = (i) => (Number.isFinite(values[i]) ? ramp[byte(values[i])] : absent);
  const colored = (i) => {
    const j = i * channels;
    if (!Number.isFinite(values[j] + values[j + 1] + values[j + 2])) return absent;
    const pixel = byte(values[j]) | (byte(values[j + 1]) << 8) | (byte(values[j + 2]) << 16) | (255 << 24);
    return channels === 4 ? mix(-1, pixel, level(scale, values[j + 3])) : pixel;
  };
  const plain = channels === 1 ? grey : colored;
  if (!tints || !tintScale) return plain;
  const tintRamp = pixels(tintScale.ramp);
  return (i) => (Number.isFinite(tints[i]) ? mix(plain(i), tintRamp[Math.round(255 * level(tintScale, tints[i]))], opacity) : plain(i));
}

export class Pane {
  constructor(state, plane, width) {
    const { axes } = state;
    const [across, down] = [axes[plane.across].length, axes[plane.down].length];
    Object.assign(this, plane, {
      state,
      nominal: Math.max(24, width),
      aspect: Math.max(24, width) / Math.max(24, (width * down) / across),
    });
    this.canvas = pictureCanvas(this.nominal, this.nominal / this.aspect);
    Object.assign(this.canvas, { tabIndex: 0, ariaLabel: `${this.name}; the arrow keys move through the planes` });
    this.canvas.style.aspectRatio = this.aspect;
    this.caption = element("div", { className: "faint" });
    // The slider and the wheel follow the volume's own index, whichever way that runs on the screen.
    const axis = axes[this.through];
    this.range = slider(this.name, { max: axis.n - 1, step: 1, value: 0 }, (i) => this.go(state.voxels.snap(this.through, turn(axis, i))));
    this.range.onkeydown = (event) => {
      const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
      if (steps) this.step(steps, event);
    };
    this.caption.hidden = this.range.hidden = axis.n === 1;
    this.node = element("div", { className: "pane" }, this.caption, element("div", { className: "stage" }, this.canvas), this.range);
    this.node.style.setProperty("--share", this.nominal);

    onWheel(this.canvas, (step, event) => {
      this.point(event);
      if (event.ctrlKey || event.metaKey || (axis.n === 1 && state.series.length === 0)) this.zoomAt(event, 1.25 ** -step);
      else if (axis.n === 1) state.stepFrame(step);
      else this.step(step);
    });
    this.canvas.onpointermove = (event) => this.point(event);
    this.canvas.onpointerleave = () => Object.assign(state, { pointer: undefined }).redraw();
    this.canvas.onpointerdown = (event) => this.press(event);
    this.canvas.addEventListener("mousedown", (event) => event.button === 1 && event.preventDefault()); // some browsers would scroll
    new ResizeObserver(state.redraw).observe(this.canvas);
  }

  go(place) {
    this.state.at[this.through] = place;
    this.state.redraw();
  }

  /** Moves by so many planes along the volume's own index. */
  step(steps, event) {
    const { axes, at, voxels } = this.state;
    event?.preventDefault();
    this.go(voxels.step(this.through, at[this.through], axes[this.through].flipped ? -steps : steps));
  }

  /** Returns where on the plane a place on the canvas is, in voxels and their fractions. */
  spot(place) {
    return [this.across, this.down].map((k, i) => sightOf(this.state, k).from + place[i] * sightOf(this.state, k).size);
  }

  /** Returns the places of the voxel that is shown at a place on the canvas. */
  voxel(place) {
    const places = [];
    [places[this.across], places[this.down]] = this.spot(place).map(Math.floor);
    places[this.through] = this.tile.plane;
    return places.map((i, k) => clamp(i, 0, this.state.axes[k].n - 1));
  }

  /** Returns where the middle of a voxel is on the canvas, in dots. */
  dot(places) {
    const along = (k, dots) => ((places[k] + 0.5 - sightOf(this.state, k).from) / sightOf(this.state, k).size) * dots;
    return [along(this.across, this.canvas.width), along(this.down, this.canvas.height)];
  }

  /** Whether a voxel is on the plane that is shown, or on one that it stands for. */
  holds(places) {
    return this.state.voxels.snap(this.through, places[this.through]) === this.tile.plane;
  }

  point(event) {
    const first = !this.state.pointer;
    this.state.pointer = { pane: this, place: pointerPlace(event, this.canvas) };
    if (first) this.state.redraw();
    else this.state.describe();
  }

  zoomAt(event, factor) {
    const [x, y] = this.spot(pointerPlace(event, this.canvas));
    zoomBy(this.state, factor, { [this.across]: x, [this.down]: y });
  }

  /** Begins a drag. It is followed on the window, since a redraw may move the viewer to another element meanwhile. */
  press(down) {
    if (down.button > 1) return;
    this.point(down);
    const voxel = (event) => this.voxel(pointerPlace(event, this.canvas));
    const tool = down.button === 1 || down.shiftKey ? "pan" : this.state.tool;
    const drag = tool === "pan" ? this.pan(down) : this.state.tools[tool](this, voxel(down));
    const stop = new AbortController();
    const on = (type, act) => {
      const heed = (event) => {
        if (event.pointerId !== down.pointerId) return;
        if (type !== "pointermove") stop.abort();
        act(event);
        this.state.redraw();
      };
      addEventListener(type, heed, { signal: stop.signal, capture: true });
    };
    on("pointermove", (event) => drag.move?.(voxel(event), event));
    on("pointerup", () => drag.end?.(true));
    on("pointercancel", () => drag.end?.(false));
    this.state.redraw();
  }

  pan(down) {
    const box = this.canvas.getBoundingClientRect();
    const [across, below] = [this.across, this.down].map((k) => sightOf(this.state, k));
    const move = (_, { clientX, clientY }) => {
      this.state.center[this.across] = across.from + across.size * (0.5 - (clientX - down.clientX) / box.width);
      this.state.center[this.down] = below.from + below.size * (0.5 - (clientY - down.clientY) / box.height);
    };
    return { move };
  }

  /** Returns the places, and the offset in the tile, of the voxel that it has nearest to some places. */
  sample(places) {
    const { columns, rows, plane } = this.tile;
    const [x, y] = [nearest(columns, places[this.across]), nearest(rows, places[this.down])];
    const own = [];
    [own[this.across], own[this.down], own[this.through]] = [columns[x], rows[y], plane];
    return { places: own, offset: y * columns.length + x };
  }

  draw(tile) {
    const { state, canvas } = this;
    const axis = state.axes[this.through];
    this.tile = tile;
    this.caption.textContent = `${this.name} ${turn(axis, tile.plane)}`;
    this.range.value = turn(axis, state.at[this.through]);
    const dots = Math.max(1, Math.round((canvas.clientWidth || this.nominal) * canvas.density));
    if (canvas.width !== dots) [canvas.width, canvas.height] = [dots, Math.max(1, Math.round(dots / this.aspect))];
    const context = canvas.getContext("2d");
    this.drawVoxels(context);
    if (state.pointer && state.planes.length > 1) {
      const [x, y] = this.dot(state.at);
      context.fillStyle = "#ffe08a70";
      context.fillRect(x, 0, 1, canvas.height);
      context.fillRect(0, y, canvas.width, 1);
    }
    if (this.marks) drawLetters(context, this.marks);
    if (state.scaleBar) this.drawScaleBar(context);
    state.marker?.draw(context, this);
    if (state.ruler?.pane === this && this.holds(state.ruler.from)) this.drawRuler(context);
  }

  drawVoxels(context) {
    const { state, canvas, tile } = this;
    const [across, down] = [this.across, this.down].map((k) => sightOf(state, k));
    // The picture has a cell for each voxel in sight, or for each dot if those are fewer.
    const cells = ({ from, size }, list, dots, stride, k) => {
      const first = Math.floor(from);
      const count = Math.min(Math.ceil(from + size - 1e-9), state.axes[k].n) - first;
      const n = Math.min(count, 2 * dots);
      const offsets = Int32Array.from({ length: n }, (_, i) => stride * nearest(list, first + Math.floor(((i + 0.5) * count) / n)));
      return { offsets, start: ((first - from) / size) * dots, length: (count / size) * dots };
    };
    const x = cells(across, tile.columns, canvas.width, 1, this.across);
    const y = cells(down, tile.rows, canvas.height, tile.columns.length, this.down);
    const pixel = painter(state, tile);
    const picture = raster(x.offsets.length, y.offsets.length).fill((i, j) => pixel(x.offsets[i] + y.offsets[j]));
    context.imageSmoothingEnabled = canvas.width / canvas.density < 4 * across.size;
    context.drawImage(picture, x.start, y.start, x.length, y.length);
    if (!tile.labels) return;
    const under = ({ from, size }, list, dots, stride) =>
      Int32Array.from({ length: dots }, (_, i) => stride * nearest(list, Math.floor(from + ((i + 0.5) * size) / dots)));
    const [columns, rows] = [under(across, tile.columns, canvas.width, 1), under(down, tile.rows, canvas.height, tile.columns.length)];
    drawLabels(context, tile.labels, columns, rows, { ...state, palette: pixels(state.palette) });
  }

  drawRuler(context) {
    const { from, to } = this.state.ruler;
    const [[x0, y0], [x1, y1]] = [this.dot(from), this.dot(to)];
    const { density, width } = this.canvas;
    const path = new Path2D(`M${x0} ${y0}L${x1} ${y1}`);
    for (const [x, y] of [this.dot(from), this.dot(to)]) path.rect(x - 1.5 * density, y - 1.5 * density, 3 * density, 3 * density);
    strokeClearly(context, path, "#ffe08a");
    const [x, y] = [clamp((x0 + x1) / 2, 36 * density, width - 36 * density), Math.max((y0 + y1) / 2 - 12 * density, 10 * density)];
    mark(context, rulerText(this.state), x, y);
  }

  drawScaleBar(context) {
    const { scaleBar, axes, zoom, unit } = this.state;
    const { density, width, height } = this.canvas;
    const length = (scaleBar / axes[this.across].length) * zoom * width;
    const [right, y] = [width - 8 * density, height - 10 * density];
    if (length > right) return;
    strokeClearly(context, new Path2D(`M${right - length} ${y}H${right}`), "#fff");
    mark(context, `${number(scaleBar)} ${unit}`, right - Math.max(length / 2, 26 * density), y - 11 * density, "#fff");
  }
}

/** Returns the ruler's length in the world, which holds on a sheared grid too. */
export function rulerText({ axes, ruler: { from, to }, unit }) {
  const along = (world) => axes.reduce((sum, axis, k) => sum + (turn(axis, to[k]) - turn(axis, from[k])) * axis.step[world], 0);
  return `${number(Math.hypot(...[0, 1, 2].map(along)))} ${unit}`;
}

/** Draws a line that can be seen on any picture. */
export function strokeClearly(context, path, color, width = 1.5) {
  const { density } = context.canvas;
  Object.assign(context, { lineJoin: "round", strokeStyle: "#000b", lineWidth: (width + 2) * density });
  context.stroke(path);
  Object.assign(context, { strokeStyle: color, lineWidth: width * density });
  context.stroke(path);
}

function drawLetters(context, [left, right, top, bottom]) {
  const { width, height, density } = context.canvas;
  const inset = 10 * density;
  mark(context, left, inset, height / 2);
  mark(context, right, width - inset, height / 2);
  mark(context, top, width / 2, inset);
  mark(context, bottom, width / 2, height - inset);
}
