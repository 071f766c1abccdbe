// What all viewers share. viewer.go joins the modules into one script, and calls start with the viewer's build.

/**
 * Replaces the still picture in host with a viewer. If that cannot be built, the picture stays.
 * With settings.keep, the viewer that this output had before goes on, if its method adopt takes the new settings.
 * Our extension for JupyterLab offers them first in the old host, so that the viewer need not move.
 */
export async function start(host, build, style, settings) {
  globalThis.gopherscopeViews ??= new Map();
  const kept = globalThis.gopherscopeViews;
  const show = (view) => {
    (host.shadowRoot ?? host.attachShadow({ mode: "open" })).replaceChildren(element("style", {}, style), view);
    if (document.activeElement === document.body) view.focused?.focus({ preventScroll: true });
    shareKeys(host);
    view.shown?.(host);
  };
  try {
    const old = settings.keep && kept.get(settings.id);
    if (host.offered) return Object.assign(host.offered, { taken: host.shadowRoot.lastChild === old && old.adopt(settings) });
    if (old && !old.isConnected && old.adopt(settings)) return show(old);
    const view = element("div", { className: "view" });
    const [title, legend, note, reduction] = ["title", "row", "note", "note reduction"].map((className) => element("div", { className }));
    view.dress = (now) => {
      title.textContent = now.title ?? "";
      legend.replaceChildren(...(now.legend ?? []).map(legendKey));
      note.textContent = now.note ?? "";
      if (now.held || !now.axes) reduction.textContent = now.reduction ?? "";
    };
    view.dress(settings);
    view.append(title, ...(await build(settings, view)), legend, note, reduction);
    view.addEventListener("focusin", ({ target }) => Object.assign(view, { focused: target }));
    view.addEventListener("focusout", ({ relatedTarget }) => relatedTarget && Object.assign(view, { focused: undefined }));
    if (settings.keep) {
      for (const [id, other] of kept) if (!other.isConnected) kept.delete(id);
      kept.set(settings.id, view);
    }
    show(view);
  } catch (error) {
    host.append(element("div", {}, `This picture is not interactive: ${error.message}`));
  }
}

/** Keeps plain keys and undo from JupyterLab's shortcuts while a viewer has the focus, and leaves it all others. */
function shareKeys(host) {
  host.sharesKeys = true;
  if (globalThis.gopherscopeKeys) return;
  globalThis.gopherscopeKeys = ({ target, key, ctrlKey, metaKey, altKey, shiftKey }) => {
    const theirs = ctrlKey || metaKey ? !/^[zy]$/i.test(key) : altKey || key === "Escape" || (key === "Enter" && shiftKey);
    if (target.sharesKeys) target.toggleAttribute("data-lm-suppress-shortcuts", !theirs);
  };
  addEventListener("keydown", globalThis.gopherscopeKeys, true);
}

/** Calls check whenever host comes into sight, or its kernel changes, and message with each message on a comm. */
export function listen(host, check, message) {
  host.dataset.gopherscopeListens = "";
  host.addEventListener("gopherscope-kernel", check);
  host.addEventListener("gopherscope-message", ({ detail }) => message(detail));
  new IntersectionObserver((entries) => entries.at(-1).isIntersecting && check()).observe(host);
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

export function button(name, title, click, ...children) {
  return element("button", { type: "button", name, title, onclick: click }, ...(children.length > 0 ? children : [name]));
}

export function tickBox(name, checked, change) {
  const input = element("input", { type: "checkbox", name, checked });
  input.onchange = () => change(input.checked);
  return input;
}

export function swatch(color) {
  const square = element("span", { className: "swatch" });
  square.style.background = color ?? "none";
  return square;
}

function legendKey({ name, color }) {
  return element("span", {}, swatch(color), name);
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

/**
 * Lays labels over a canvas, filled and perhaps outlined. The label under a dot is labels[rows[y] + columns[x]].
 */
export function drawLabels(context, labels, columns, rows, { palette, opacity, outline }) {
  const { width, height, density } = context.canvas;
  const alpha = Math.round(255 * opacity) << 24;
  const reach = outline ? Math.round(1.25 * density) : 0;
  const onEdge = (label, x, y) => {
    for (let d = 1; d <= reach; d++) {
      const [row, column] = [rows[y], columns[x]];
      if (labels[row + columns[Math.max(x - d, 0)]] !== label || labels[row + columns[Math.min(x + d, width - 1)]] !== label) return true;
      if (labels[rows[Math.max(y - d, 0)] + column] !== label || labels[rows[Math.min(y + d, height - 1)] + column] !== label) return true;
    }
    return false;
  };
  const layer = raster(width, height).fill((x, y) => {
    const label = labels[rows[y] + columns[x]];
    if (!label) return 0;
    const pixel = labelPixel(palette, label);
    return reach > 0 && onEdge(label, x, y) ? pixel : (pixel & 0xffffff) | alpha;
  });
  context.drawImage(layer, 0, 0);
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
export function pointerPlace(event, target = event.currentTarget) {
  const box = target.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height].map((x) => clamp(x, 0, 0.999999));
}

/** Calls step with 1 or -1, and the event, for each notch of the wheel, or as much of a touchpad's movement. */
export function onWheel(target, step) {
  let turned = 0;
  const turn = (event) => {
    event.preventDefault();
    const pinch = event.ctrlKey ? 4 : 1; // which comes as small turns with Ctrl
    turned += event.deltaMode === 0 ? event.deltaY * pinch : event.deltaY * 40;
    if (Math.abs(turned) >= 30) {
      step(Math.sign(turned), event);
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
