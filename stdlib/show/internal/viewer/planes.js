// Three planes through a volume. Its axes run as on the screen: head to foot, front to back, the patient's right to left.
//
// settings: values (a Codebook), labels (packed, or absent), names, opacity, presets;
// axes, each with index (the volume's own of each voxel sent), source (its place in the volume's shape) and length;
// planes, each with name, through, across, down and marks; at, the voxel to start from.
import {
  clamp,
  colorBar,
  element,
  labelled,
  labelPixel,
  level,
  mark,
  menu,
  number,
  oncePerFrame,
  onWheel,
  pictureCanvas,
  pixels,
  pointerPlace,
  raster,
  row,
  slider,
  unpack,
} from "./common.js";

const widest = 900;
const tallest = 340;

export async function build(settings, view) {
  const { axes, scale, values } = settings;
  const shape = axes.map((axis) => axis.index.length);
  const state = {
    ...settings,
    shape,
    strides: [shape[1] * shape[2], shape[2], 1],
    codes: await unpack(values.codes, Uint16Array),
    labels: settings.labels && (await unpack(settings.labels)),
    palette: pixels(settings.palette),
    readout: element("div", { className: "readout" }),
    pointing: false,
  };
  const across = settings.planes.reduce((sum, plane) => sum + axes[plane.across].length, 0);
  const down = Math.max(...settings.planes.map((plane) => axes[plane.down].length));
  const zoom = Math.min(widest / across, tallest / down);
  view.style.maxWidth = `${Math.max(zoom * across + 16, 780)}px`; // room for the controls in one row

  const [ramp, missing] = [pixels(scale.ramp), pixels(settings.missing)[0]];
  const panes = settings.planes.map((plane) => makePane(state, plane, zoom));
  const draw = () => {
    state.colors = Uint32Array.from([missing, ...values.table.map((x) => ramp[Math.round(255 * level(scale, x))])]);
    for (const pane of panes) pane.draw();
  };
  state.redraw = oncePerFrame(draw);
  draw();
  describe(state, state.at);

  const controls = row(...windowControls(state));
  if (state.labels) {
    const change = (opacity) => {
      state.opacity = opacity;
      state.redraw();
    };
    controls.append(labelled("labels", slider("opacity", { value: state.opacity }, change)));
  }
  const stage = element("div", { className: "panes" }, ...panes);
  stage.style.maxWidth = `${Math.max(zoom * across + 16, 420)}px`;
  return [stage, state.readout, controls];
}

function offset(state, voxel) {
  return voxel.reduce((sum, i, axis) => sum + i * state.strides[axis], 0);
}

/** Shows the index, value and label of a voxel. */
function describe(state, voxel) {
  const index = [];
  for (const [axis, { source, index: own }] of state.axes.entries()) index[source] = own[voxel[axis]];
  const code = state.codes[offset(state, voxel)];
  const { exact, table } = state.values;
  const value = code === 0 ? "not finite" : `${exact ? "" : "≈ "}${number(table[code - 1], exact ? 7 : 4)} ${state.scale.unit}`;
  const label = state.labels?.[offset(state, voxel)];
  const name = state.names?.[label] ? ` (${state.names[label]})` : "";
  state.readout.textContent = `[${index.join(", ")}]: ${value.trim()}${label === undefined ? "" : `, label ${label}${name}`}`;
}

function makePane(state, { name, through, across, down, marks }, zoom) {
  const { axes, at, shape, strides } = state;
  const [width, height] = [across, down].map((axis) => Math.max(24, zoom * axes[axis].length));
  const canvas = pictureCanvas(width, height);
  const caption = element("div", { className: "faint" });
  const dots = raster(shape[across], shape[down]);

  const go = (i) => {
    at[through] = clamp(i, 0, shape[through] - 1);
    describe(state, at);
    state.redraw();
  };
  // The slider and the wheel follow the volume's own index, whichever way that runs on the screen.
  const reversed = axes[through].index[0] > axes[through].index.at(-1);
  const own = (i) => (reversed ? shape[through] - 1 - i : i);
  const range = slider(name, { max: shape[through] - 1, step: 1, value: own(at[through]) }, (i) => go(own(i)));
  onWheel(canvas, (step) => go(own(own(at[through]) + step)));

  canvas.onpointermove = canvas.onpointerdown = (event) => {
    const [x, y] = pointerPlace(event);
    const voxel = event.buttons === 1 ? at : [...at];
    [voxel[across], voxel[down]] = [Math.floor(x * shape[across]), Math.floor(y * shape[down])];
    describe(state, voxel);
    if (event.buttons === 1) state.redraw();
  };

  const pane = element("div", { className: "pane" }, caption, element("div", { className: "stage" }, canvas), range);
  pane.style.flex = `${width} 1 0`;
  pane.onpointerenter = pane.onpointerleave = (event) => {
    state.pointing = event.type === "pointerenter";
    state.redraw();
  };
  pane.draw = () => {
    caption.textContent = `${name} ${axes[through].index[at[through]]}`;
    range.value = own(at[through]);
    const context = canvas.getContext("2d");
    const [base, right, below] = [at[through] * strides[through], strides[across], strides[down]];
    const layer = (pixel, opacity, smooth) => {
      Object.assign(context, { globalAlpha: opacity, imageSmoothingEnabled: smooth });
      const picture = dots.fill((x, y) => pixel(base + x * right + y * below));
      context.drawImage(picture, 0, 0, canvas.width, canvas.height);
    };
    layer((i) => state.colors[state.codes[i]], 1, width < 4 * shape[across]);
    if (state.labels) layer((i) => labelPixel(state.palette, state.labels[i]), state.opacity, false);
    context.globalAlpha = 1;
    if (state.pointing) {
      context.fillStyle = "#ffe08a90";
      context.fillRect(((at[across] + 0.5) / shape[across]) * canvas.width, 0, 1, canvas.height);
      context.fillRect(0, ((at[down] + 0.5) / shape[down]) * canvas.height, canvas.width, 1);
    }
    if (marks) drawMarks(context, marks);
  };
  return pane;
}

function drawMarks(context, [left, right, top, bottom]) {
  const { width, height, density } = context.canvas;
  const inset = 10 * density;
  mark(context, left, inset, height / 2);
  mark(context, right, width - inset, height / 2);
  mark(context, top, width / 2, inset);
  mark(context, bottom, width / 2, height - inset);
}

/** Returns the colour bar, the presets, and boxes for the window's level and width. */
function windowControls({ scale, presets, redraw }) {
  const bar = colorBar(scale);
  const box = (name) => element("input", { type: "number", name, step: "any" });
  const [middle, width] = [box("level"), box("width")];
  const set = (low, high) => {
    if (!(low < high) || (scale.log && low <= 0)) return;
    Object.assign(scale, { low, high });
    bar.update();
    redraw();
  };
  const choose = (i) => {
    const { low, high } = presets[i];
    [middle.value, width.value] = [number(low / 2 + high / 2), number(high - low)];
    set(low, high);
  };
  middle.oninput = width.oninput = () =>
    set(middle.valueAsNumber - width.valueAsNumber / 2, middle.valueAsNumber + width.valueAsNumber / 2);
  choose(0);
  const names = presets.map(({ name }) => name);
  const controls = [bar, labelled("window", menu("window", names, 0, choose))];
  return scale.log ? controls : [...controls, labelled("level", middle), labelled("width", width)];
}
