// What all viewers share. viewer.go joins the modules into one script, and calls start with the viewer's build.

/** Replaces the still picture in host with a viewer. If that cannot be built, the picture stays. */
export async function start(host, build, style, settings) {
  try {
    const view = element("div", { className: "view" });
    if (settings.title) view.append(element("div", { className: "title" }, settings.title));
    view.append(...(await build(settings, view)));
    if (settings.legend.length > 0) view.append(row(...settings.legend.map(legendKey)));
    if (settings.note) view.append(element("div", { className: "note" }, settings.note));
    (host.shadowRoot ?? host.attachShadow({ mode: "open" })).replaceChildren(element("style", {}, style), view);
  } catch (error) {
    host.append(element("div", {}, `This picture is not interactive: ${error.message}`));
  }
}

/** Returns a new element. Children that are strings stay text. */
export function element(name, properties, ...children) {
  const e = Object.assign(document.createElement(name), properties);
  e.append(...children);
  return e;
}

export function row(...children) {
  return element("div", { className: "row" }, ...children);
}

export function labelled(text, ...controls) {
  return element("label", {}, element("span", { className: "faint" }, text), ...controls);
}

export function slider(name, { min = 0, max = 1, step = 0.005, value }, change) {
  const input = element("input", { type: "range", name, ariaLabel: name, min, max, step });
  input.value = value;
  input.oninput = () => change(input.valueAsNumber);
  return input;
}

export function menu(name, choices, chosen, change) {
  const select = element("select", { name, ariaLabel: name }, ...choices.map((text) => element("option", {}, text)));
  select.selectedIndex = chosen;
  select.onchange = () => change(select.selectedIndex);
  return select;
}

function legendKey({ name, color }) {
  const swatch = element("span", { className: "swatch" });
  swatch.style.background = color ?? "none";
  return element("span", {}, swatch, name);
}

/** Returns a colour bar, whose method update shows the scale's present ends. */
export function colorBar(scale) {
  const strip = element("canvas", { width: 256, height: 1 });
  strip.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(bytes(scale.ramp)), 256), 0, 0);
  const [low, high] = [element("span", {}), element("span", {})];
  const bar = element("span", { className: "bar" }, low, strip, high);
  bar.update = () => {
    low.textContent = number(scale.low);
    high.textContent = `${number(scale.high)} ${scale.unit}${scale.log ? " (log)" : ""}`;
  };
  bar.update();
  return bar;
}

/** Returns where a value lies on a scale, from 0 to 1. */
export function level({ low, high, log }, value) {
  if (value <= low) return 0;
  if (value >= high) return 1;
  return log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
}

export function valueAt({ low, high, log }, level) {
  return log ? low * (high / low) ** level : low + (high - low) * level;
}

export function number(x, digits = 4) {
  if (Number.isInteger(x) && Math.abs(x) < 1e15) return String(x);
  const size = Math.abs(x);
  const rounded = Number(x.toPrecision(size >= 1e4 && size < 1e7 ? Math.max(7, digits) : digits));
  return size < 1e-3 || size >= 1e7 ? rounded.toExponential() : String(rounded);
}

export function clamp(x, low, high) {
  return Math.min(Math.max(x, low), high);
}

export function bytes(base64) {
  const text = atob(base64);
  const out = new Uint8Array(text.length);
  for (let i = 0; i < out.length; i++) out[i] = text.charCodeAt(i);
  return out;
}

/** Returns colours as the pixels of an ImageData's buffer. */
export function pixels(base64) {
  return new Uint32Array(bytes(base64).buffer);
}

/** Returns the pixel of a label: clear for 0, and otherwise as paint.LabelColor has it. */
export function labelPixel(palette, label) {
  if (label === 0) return 0;
  if (label > 0 && label <= palette.length) return palette[label - 1];
  const channel = (stride) => 32 + (((Math.imul(label, stride) >>> 24) * 7) >> 3);
  return channel(0xd1b54a33) | (channel(0xabc98389) << 8) | (channel(0x8cb92ba7) << 16) | (0xff << 24);
}

/** Reads the integers that Pack wrote, into a new typed array. */
export async function unpack({ length, stride, data }, Type = Int32Array) {
  const reader = new Blob([bytes(data)]).stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const values = new Type(length);
  let [i, zigzag, weight] = [0, 0, 1];
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    for (const byte of chunk.value) {
      zigzag += (byte & 127) * weight;
      weight *= 128;
      if (byte < 128) {
        values[i] = (i >= stride ? values[i - stride] : 0) + (zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2);
        i++;
        zigzag = 0;
        weight = 1;
      }
    }
  }
  return values;
}

/** Returns a canvas that fills its parent's width at the given proportions, with dots enough for a dense screen. */
export function pictureCanvas(width, height) {
  const density = clamp(window.devicePixelRatio, 1, 2);
  const canvas = element("canvas", {
    className: "picture",
    width: Math.max(1, Math.round(width * density)),
    height: Math.max(1, Math.round(height * density)),
  });
  canvas.density = density;
  return canvas;
}

/** Returns a canvas of columns by rows dots, whose method fill sets each from pixel(column, row) and returns it. */
export function raster(columns, rows) {
  const canvas = element("canvas", { width: columns, height: rows });
  const image = new ImageData(columns, rows);
  const dots = new Uint32Array(image.data.buffer);
  canvas.fill = (pixel) => {
    for (let y = 0, i = 0; y < rows; y++) for (let x = 0; x < columns; x++) dots[i++] = pixel(x, y);
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas;
  };
  return canvas;
}

/** Returns where the pointer is on an element, from 0 to just under 1 each way. */
export function pointerPlace(event) {
  const box = event.currentTarget.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height].map((x) => clamp(x, 0, 0.999999));
}

/** Calls step with 1 or -1 for each notch of the wheel, or as much of a touchpad's movement. */
export function onWheel(target, step) {
  let turned = 0;
  const turn = (event) => {
    event.preventDefault();
    turned += event.deltaMode === 0 ? event.deltaY : event.deltaY * 40;
    if (Math.abs(turned) >= 30) {
      step(Math.sign(turned));
      turned = 0;
    }
  };
  target.addEventListener("wheel", turn, { passive: false });
}

/** Returns a function that has draw called before the next frame, once however often it is asked. */
export function oncePerFrame(draw) {
  let asked = false;
  return () => {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      draw();
    });
  };
}

/** Writes a letter that can be read on any picture. */
export function mark(context, letter, x, y, color = "#ffe08a") {
  context.font = `${13 * context.canvas.density}px sans-serif`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  Object.assign(context, { strokeStyle: "#000", lineWidth: 2.5 * context.canvas.density, lineJoin: "round", fillStyle: color });
  context.strokeText(letter, x, y);
  context.fillText(letter, x, y);
}
