// Where a viewer of planes gets its voxels: from the kernel if there is one, as serve.go answers, or else from those it holds.
//
// settings.held: index (for each axis, the places of the voxels held), frames (their numbers), values (a Codebook),
// and perhaps labels (packed) or tints (a Codebook).
//
// A tile is part of a plane. It has plane and frame; columns and rows, the places of its voxels; and values, and perhaps
// labels or tints, row by row. If its values are rounded, gap gives the distance between the levels round one.
import { unpack } from "./common.js";

const longestTile = 1024;
const patience = 250; // ms for which the last planes stay, before coarser ones stand in for those asked for

const arrayTypes = {
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** Returns the index of the entry of a rising list that is nearest to x. */
export function nearest(list, x) {
  let [low, high] = [0, list.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle] + list[middle + 1] < 2 * x) low = middle + 1;
    else high = middle;
  }
  return low;
}

async function openBook(book) {
  if (!book) return undefined;
  const { table, first, exact } = book;
  const codes = await unpack(book.codes, !table || table.length >= 0xffff ? Int32Array : Uint16Array);
  const value = table ? (i) => table[codes[i] - 1] ?? Number.NaN : (i) => (codes[i] === 0 ? Number.NaN : first + codes[i] - 1);
  const gap = (x) => {
    const i = nearest(table, x);
    return Math.max(x - (table[i - 1] ?? x), (table[i + 1] ?? x) - x);
  };
  return { value, gap: exact ? undefined : gap };
}

export class Voxels {
  /** state is the viewer's. ask sends a request to the kernel, and returns its answer or undefined. */
  constructor(state, ask) {
    Object.assign(this, { state, ask, live: false, asking: false, late: false, fetched: new Map(), cut: new Map() });
  }

  async hold({ held, revision = 0 }) {
    const [values, tints, labels] = await Promise.all([openBook(held.values), openBook(held.tints), held.labels && unpack(held.labels)]);
    if (revision < this.held?.revision) return;
    const { axes, series } = this.state;
    const all =
      held.frames.length === series.reduce((n, axis) => n * axis.n, 1) && held.index.every((list, k) => list.length === axes[k].n);
    this.held = { ...held, values, tints, labels, revision, whole: all && !values.gap && !tints?.gap };
    this.cut.clear();
  }

  /** Whether the planes come from the kernel. */
  get served() {
    return this.live && !(this.held.whole && this.held.revision >= this.state.revision);
  }

  /** Returns the nearest plane that can be shown. */
  snap(axis, i) {
    const list = this.held.index[axis];
    return this.served ? i : list[nearest(list, i)];
  }

  /** Returns the plane that can be shown so many steps from another. */
  step(axis, i, steps) {
    const list = this.held.index[axis];
    const within = (j, n) => Math.min(Math.max(j + steps, 0), n - 1);
    return this.served ? within(i, this.state.axes[axis].n) : list[within(nearest(list, i), list.length)];
  }

  frameNumber(frame = this.state.frame) {
    return this.state.series.reduce((number, { n }, k) => number * n + frame[k], 0);
  }

  /** Returns a tile for each of some planes, and asks for those that it lacks. sight gives the part of an axis that is seen. */
  tiles(planes, sight) {
    if (!this.served) return planes.map((plane) => this.heldTile(plane));
    const wanted = planes.map((plane) => {
      const spans = this.state.axes.map(({ n }, k) => (k === plane.through ? single(this.state.at[k]) : span(n, sight(k))));
      return { plane, spans, key: JSON.stringify([spans, this.state.frame]) };
    });
    const lacking = wanted.filter(({ plane, key }) => {
      const tile = this.fetched.get(plane.through);
      return tile?.key !== key || tile.revision < this.state.revision;
    });
    if (lacking.length > 0 && !this.asking) this.fetch(lacking, wanted);
    return wanted.map(({ plane, key }) => {
      const tile = this.fetched.get(plane.through);
      const stays = tile && (tile.key === key || !this.late || this.held.revision < tile.revision);
      return stays ? tile : this.heldTile(plane);
    });
  }

  async fetch(lacking, seen) {
    const timer = setTimeout(() => Object.assign(this, { late: true }).state.redraw(), patience);
    const [tiles, all] = [lacking, seen].map((list) => list.map(({ spans }) => spans));
    this.asking = true;
    const answer = await this.ask({ frame: [...this.state.frame], tiles, seen: all });
    clearTimeout(timer);
    this.asking = this.late = false;
    if (answer) this.take(answer);
    this.state.redraw();
  }

  /** Keeps the tiles that a message from the kernel has. */
  take({ data: { tiles = [], frame, types = [], tinted, revision }, buffers }) {
    const arrays = types.map((type, i) => {
      const part = buffers[i];
      return new arrayTypes[type](part.buffer?.slice(part.byteOffset, part.byteOffset + part.byteLength) ?? part);
    });
    const each = arrays.length / tiles.length;
    for (const [i, spans] of tiles.entries()) {
      const { through, across, down } = this.state.planes.find((plane) => spans[plane.through].to === spans[plane.through].from + 1);
      const [values, over] = arrays.slice(each * i, each * (i + 1));
      const layer = tinted ? { tints: over } : { labels: over && wholeNumbers(over) };
      const place = {
        plane: spans[through].from,
        frame: this.frameNumber(frame),
        columns: places(spans[across]),
        rows: places(spans[down]),
      };
      if (revision >= (this.fetched.get(through)?.revision ?? 0)) {
        this.fetched.set(through, { key: JSON.stringify([spans, frame]), revision, values, ...place, ...layer });
      }
    }
  }

  heldTile({ through, across, down }) {
    const { index, frames, values, labels, tints } = this.held;
    const [place, frame] = [nearest(index[through], this.state.at[through]), nearest(frames, this.frameNumber())];
    const old = this.cut.get(through);
    if (old?.plane === index[through][place] && old.frame === frames[frame]) return old;
    const strides = [index[1].length * index[2].length, index[2].length, 1];
    const [columns, rows] = [index[across], index[down]];
    const gather = (Type, read, channels = 1) => {
      const out = new Type(rows.length * columns.length * channels);
      const base = frame * index[0].length * strides[0] + place * strides[through];
      for (let y = 0, i = 0; y < rows.length; y++) {
        for (let x = 0; x < columns.length; x++) {
          for (let c = 0; c < channels; c++) out[i++] = read((base + y * strides[down] + x * strides[across]) * channels + c);
        }
      }
      return out;
    };
    const tile = {
      plane: index[through][place],
      frame: frames[frame],
      columns,
      rows,
      values: gather(Float64Array, values.value, this.state.channels),
      labels: labels && gather(Int32Array, (i) => labels[i]),
      tints: tints && gather(Float64Array, tints.value),
      gap: values.gap,
      tintGap: tints?.gap,
    };
    this.cut.set(through, tile);
    return tile;
  }
}

function wholeNumbers(values) {
  return values instanceof Float32Array || values instanceof Float64Array ? Int32Array.from(values, Math.round) : values;
}

function single(i) {
  return { from: i, to: i + 1, step: 1 };
}

/** Returns what to ask for of an axis. It reaches past what is seen, so that a small pan asks for nothing. */
function span(n, { from, size }) {
  if (n <= longestTile) return { from: 0, to: n, step: 1 };
  const step = Math.ceil(size / longestTile);
  const block = 128 * step;
  return { from: Math.floor(from / block) * block, to: Math.min(n, Math.ceil((from + size) / block) * block), step };
}

function places({ from, to, step }) {
  return Int32Array.from({ length: Math.ceil((to - from) / step) }, (_, i) => from + i * step);
}
