// Three planes through a volume, or one picture. Its axes run as on the screen: head to foot, front to back, the patient's right to left.
//
// settings: axes, each with n, source (its place in the volume's shape), flipped, length and step; unit, of lengths; rank and channels;
// planes, each with name, through, across, down and marks; at, the voxel to start from; series, each with name and n, and frame;
// scale and presets; tintScale, or labelled with names; opacity, outline, scaleBar and width;
// id and revision, by which the kernel knows it; and those of voxels.js and marks.js.
import { button, clamp, colorBar, element, labelled, listen, menu, number, oncePerFrame, row, slider, tickBox } from "./common.js";
import { Marker } from "./marks.js";
import { indexOf, Pane, rulerText, sightOf, zoomBy } from "./pane.js";
import { Voxels } from "./voxels.js";

const widest = 900;
const tallest = 340;
const tallestAlone = 520;

const toolTips = {
  planes: "Click to bring the other planes to a point",
  point: "Click to mark a voxel",
  stroke: "Drag to mark a line of voxels",
  box: "Drag a box round an object",
  ruler: "Drag to measure",
  pan: "Drag to move a zoomed picture; so does Shift with any tool",
};

const layoutOf = ({ axes, planes, series, channels }) => JSON.stringify([axes, planes, series, channels]);

export async function build(settings, view) {
  const { axes, planes, series } = settings;
  let host;
  const link = () => host && globalThis.gopherscopeLink?.(host);
  const state = { ...settings, revision: settings.revision ?? 0, held: undefined, zoom: 1, center: axes.map(({ n }) => n / 2), chosen: {} };
  const draw = () => {
    const shown = panes.filter(({ node }) => !node.hidden);
    const tiles = state.voxels.tiles(shown, (k) => sightOf(state, k));
    for (const [i, pane] of shown.entries()) pane.draw(tiles[i]);
    for (const control of frames) control.update(tiles[0].frame);
    view.classList.toggle("live", state.voxels.live);
    view.ariaBusy = state.voxels.asking;
    state.describe();
  };
  state.redraw = oncePerFrame(() => state.voxels.held && draw());
  state.describe = () => Object.assign(readout, { textContent: describe(state, panes) });
  state.letterBox = () => !link() && state.id && document.querySelector(`.gopherscope-marks-${state.id} input`);

  const ask = async (request) => {
    const answer = await link()?.ask({ view: state.id, ...request });
    state.voxels.live = Boolean(answer && !answer.data.gone);
    return state.voxels.live ? answer : undefined;
  };
  const tell = (text) => {
    const box = state.letterBox();
    if (box) Object.assign(box, { value: text }).dispatchEvent(new Event("input", { bubbles: true }));
    else if (state.id) ask({ marks: text });
  };
  state.voxels = new Voxels(state, ask);
  state.marker = settings.marks && new Marker(state, settings.marks, link, tell);
  state.tools = makeTools(state);
  state.stepFrame = (steps) => frames[0]?.step(steps);

  const across = planes.reduce((sum, plane) => sum + axes[plane.across].length, 0);
  const room = settings.width ? Math.min(settings.width, 2 * widest) / widest : 1;
  const fit = (width, height, most) => room * Math.min(widest / width, (room < 1 ? most / room : most) / height);
  const size = fit(across, Math.max(...planes.map((plane) => axes[plane.down].length)), planes.length > 1 ? tallest : tallestAlone);
  view.style.maxWidth = `${Math.max(size * across + 16, 780)}px`; // room for the controls in one row
  const panes = planes.map((plane) => new Pane(state, plane, size * axes[plane.across].length));
  const stage = element("div", { className: "panes" }, ...panes.map(({ node }) => node));
  const only = (chosen) => {
    for (const pane of panes) pane.node.hidden = Boolean(chosen) && pane !== chosen;
    const width = chosen && axes[chosen.across].length;
    const whole = chosen ? width * fit(width, axes[chosen.down].length, tallestAlone) : size * across + 8 * (panes.length - 1);
    stage.style.maxWidth = `${Math.max(whole, panes.length > 1 && !chosen ? 420 : 24)}px`;
    state.redraw();
  };
  only(undefined);
  const frames = series.map((_, k) => frameControl(state, k));
  const [readout, looks] = [element("div", { className: "readout" }), row()];

  /** Turns to what a function of controls has made next. What the reader has chosen stays. */
  const refresh = (next, revision) => {
    const { scale, tintScale, presets, names, palette, labelled, opacity, outline, scaleBar } = next;
    const look = JSON.stringify([scale, tintScale, presets, labelled, opacity, outline]);
    Object.assign(state, { names, palette, scaleBar, revision });
    if (look !== state.look) {
      Object.assign(state, { look, scale: { ...scale, ...state.chosen.window }, tintScale, presets, labelled });
      Object.assign(state, { opacity: state.chosen.opacity ?? opacity, outline: state.chosen.outline ?? outline });
      if (scale.log && !(state.scale.low > 0)) Object.assign(state.scale, scale);
      looks.replaceChildren(...lookControls(state));
    }
    view.dress(next);
    state.marker?.refresh();
    state.redraw();
  };
  const follow = ({ settings: next, revision }) =>
    revision > state.revision && layoutOf(next) === layoutOf(state) && refresh(next, revision);
  view.adopt = (next) => {
    if (layoutOf(next) !== layoutOf(state)) return false;
    if (next.revision >= state.revision) refresh(next, next.revision);
    state.voxels.hold(next).then(state.redraw);
    return true;
  };
  const greet = async () => {
    state.marker?.read();
    const answer = state.id && (state.keep || !state.voxels.held.whole) && (await ask({ hello: true }));
    if (answer) follow(answer.data);
    if (answer) state.marker?.meet(answer.data.marks);
    state.redraw();
  };
  view.shown = (shownIn) => {
    host = shownIn;
    listen(host, greet, (message) => {
      if (!message.own || message.data.view !== state.id) return;
      follow(message.data);
      if (message.data.revision === state.revision) state.voxels.take(message);
    });
    state.marker?.read();
  };
  view.onpointerenter = () => state.marker?.read();
  view.onkeydown = (event) => heedKey(state, panes, event);

  await state.voxels.hold(settings);
  refresh(settings, state.revision);
  draw();
  const tools = toolbar(state, view, panes, only);
  return [tools, state.marker?.row, stage, row(...frames), readout, looks].filter(Boolean);
}

/** Returns, for each tool but pan, a function that begins its drag from a voxel of a pane. */
function makeTools(state) {
  const bring = (pane, places) => {
    for (const k of [pane.across, pane.down]) state.at[k] = state.voxels.snap(k, places[k]);
  };
  return {
    planes(pane, start) {
      bring(pane, start);
      return { move: (places) => bring(pane, places) };
    },
    ruler(pane, start) {
      const ruler = { pane, from: start, to: start };
      state.ruler = ruler;
      const end = () => String(ruler.to) === String(start) && Object.assign(state, { ruler: undefined });
      return { move: (places) => Object.assign(ruler, { to: places }), end };
    },
    point: (pane, start) => state.marker.drag("point", start, () => bring(pane, start)),
    stroke: (_, start) => state.marker.drag("stroke", start),
    box: (_, start) => state.marker.drag("box", start),
  };
}

function toolbar(state, view, panes, only) {
  const names = [...(state.marker ? ["point", "stroke", "box"] : []), ...(panes.length > 1 ? ["planes"] : []), "ruler", "pan"];
  const choose = (name) => {
    state.tool = view.dataset.tool = name;
    for (const tool of tools) tool.ariaPressed = tool.name === name;
  };
  const tools = names.map((name) => button(name, toolTips[name], () => choose(name)));
  choose(names[0]);
  const zooms = [
    button("zoom out", "Zoom out (−, or Ctrl with the wheel)", () => zoomBy(state, 1 / 1.5), "−"),
    button("zoom in", "Zoom in (+, or Ctrl with the wheel)", () => zoomBy(state, 1.5), "+"),
    button("fit", "Show the whole picture (F)", () => zoomBy(state, 0)),
  ];
  const bar = row(element("span", { className: "group" }, ...tools), element("span", { className: "group" }, ...zooms));
  if (panes.length > 1) bar.append(menu("panes", ["all planes", ...panes.map(({ name }) => name)], 0, (i) => only(panes[i - 1])));
  bar.classList.add("toolbar");
  return bar;
}

function heedKey(state, panes, event) {
  const { key, ctrlKey, metaKey, altKey, shiftKey, target } = event;
  if (target.type === "number" || target.tagName === "SELECT" || altKey) return;
  const pane = panes.find(({ canvas }) => canvas === target);
  const steps = { ArrowUp: 1, ArrowDown: -1, PageUp: 10, PageDown: -10, End: 1e9, Home: -1e9 }[key];
  const zoom = { "+": 1.5, "=": 1.5, "-": 1 / 1.5, f: 0, F: 0 }[key];
  const command = ctrlKey || metaKey ? key.toLowerCase() : undefined;
  if (state.marker && command === "z" && !shiftKey) state.marker.undo();
  else if (state.marker && (command === "z" || command === "y")) state.marker.redo();
  else if (command) return;
  else if (pane && steps) pane.step(steps);
  else if (pane && (key === "ArrowLeft" || key === "ArrowRight")) {
    (state.series.length > 0 ? state.stepFrame : pane.step.bind(pane))(key === "ArrowLeft" ? -1 : 1);
  } else if (zoom !== undefined) zoomBy(state, zoom);
  else if (state.marker && /^\d$/.test(key)) state.marker.choose(Number(key));
  else return;
  event.preventDefault();
  event.stopPropagation();
}

/** Returns the slider of one axis of a series, whose method update names the frame that is shown. */
function frameControl(state, k) {
  const { name, n } = state.series[k];
  const go = (i) => {
    state.frame[k] = range.value = clamp(i, 0, n - 1);
    state.redraw();
  };
  const range = slider(name, { max: n - 1, step: 1, value: state.frame[k] }, go);
  const shown = element("span", {});
  const stride = state.series.slice(k + 1).reduce((product, axis) => product * axis.n, 1);
  const update = (frame) => Object.assign(shown, { textContent: `${Math.floor(frame / stride) % n} of ${n}` });
  return Object.assign(labelled(name, range, shown), { className: "series", update, step: (steps) => go(state.frame[k] + steps) });
}

/** Returns a value with no more digits than its levels can tell apart. */
function valueText(x, gap, unit) {
  if (!Number.isFinite(x)) return "not finite";
  const digits = gap && clamp(1 + Math.floor(Math.log10(Math.abs(x))) - Math.ceil(Math.log10(gap(x))) || 1, 1, 7);
  return `${gap ? "≈ " : ""}${number(Number(gap ? x.toPrecision(digits) : x), 7)} ${unit}`.trim();
}

/** Returns the index, value and label of the voxel under the pointer, or else under the crosshair. */
function describe(state, panes) {
  const { pointer, channels, scale, tintScale } = state;
  const pane = pointer?.pane ?? panes.find(({ node }) => !node.hidden);
  if (!pane.tile) return "";
  const { places, offset } = pane.sample(pointer ? pane.voxel(pointer.place) : state.at);
  const { values, labels, tints, gap, tintGap } = pane.tile;
  const parts = [...values.subarray(offset * channels, (offset + 1) * channels)].map((x) => valueText(x, gap, scale.unit));
  if (tints && Number.isFinite(tints[offset])) parts.push(`under ${valueText(tints[offset], tintGap, tintScale?.unit ?? "")}`);
  if (labels) parts.push(`label ${labels[offset]}${state.names?.[labels[offset]] ? ` (${state.names[labels[offset]]})` : ""}`);
  const index = indexOf(state.axes, places).slice(3 - state.rank);
  return `[${index.join(", ")}]: ${parts.join(", ")}${state.ruler ? `; ruler ${rulerText(state)}` : ""}`;
}

function lookControls(state) {
  const choose = (name) => (value) => {
    state[name] = state.chosen[name] = value;
    state.redraw();
  };
  const controls = state.channels === 1 ? windowControls(state) : [];
  const opacity = slider("opacity", { value: state.opacity }, choose("opacity"));
  if (state.tintScale) controls.push(colorBar(state.tintScale), labelled("map", opacity));
  if (state.labelled) controls.push(labelled("labels", opacity), labelled("outline", tickBox("outline", state.outline, choose("outline"))));
  return controls;
}

/** Returns the colour bar, the presets, and boxes for the window's level and width. */
function windowControls({ scale, presets, chosen, redraw }) {
  const bar = colorBar(scale);
  const box = (name) => element("input", { type: "number", name, step: "any" });
  const [middle, width] = [box("level"), box("width")];
  const fill = () => {
    [middle.value, width.value] = [number(scale.low / 2 + scale.high / 2), number(scale.high - scale.low)];
  };
  const set = (low, high) => {
    if (!(low < high) || (scale.log && low <= 0)) return;
    chosen.window = { low, high };
    Object.assign(scale, chosen.window);
    bar.update();
    redraw();
  };
  const choose = (i) => {
    set(presets[i].low, presets[i].high);
    Object.assign(chosen, { preset: i }, i === 0 && { window: undefined });
    fill();
  };
  middle.oninput = width.oninput = () =>
    set(middle.valueAsNumber - width.valueAsNumber / 2, middle.valueAsNumber + width.valueAsNumber / 2);
  fill();
  const names = presets.map(({ name }) => name);
  const controls = [bar, labelled("window", menu("window", names, chosen.preset < names.length ? chosen.preset : 0, choose))];
  return scale.log ? controls : [...controls, labelled("level", middle), labelled("width", width)];
}
