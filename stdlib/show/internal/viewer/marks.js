// The marks of a viewer of planes: their tools, their history, and keeping them.
//
// settings.marks: name and text. With our extension they are kept in the cell, which is then the truth about them.
import { button, element, labelPixel, pixels, row, swatch } from "./common.js";
import { indexOf, sightOf, strokeClearly, turn } from "./pane.js";
import { lineThrough, marksText, parseMarks, seedsCSV } from "./seeds.js";

export class Marker {
  /** link returns the way to the cell, or undefined. tell gives the kernel the marks' text. */
  constructor(state, { name, text }, link, tell) {
    const shape = [];
    for (const { source, n } of state.axes) shape[source] = n;
    Object.assign(this, { state, name, shape, link, tell, label: 1, most: 1, past: [], future: [], edited: false, draft: undefined });
    this.key = `gopherscope marks ${location.pathname} ${state.id} ${name} ${state.id ? "" : text}`;
    this.marks = parseMarks(text, shape) ?? [];
    this.labels = element("span", { className: "group" });
    this.undoButton = button("undo", "Undo the last mark (Ctrl-Z)", () => this.undo());
    this.redoButton = button("redo", "Redo (Ctrl-Shift-Z)", () => this.redo());
    this.clearButton = button("clear", "Remove all marks", () => this.change([]));
    this.copyButton = button("copy", "Copy the line that keeps these marks, to paste at the top of their cell", () => this.copy());
    const save = button("save CSV", "Save the marks as seeds, which segment-organ reads", () => this.save());
    this.status = element("span", { className: "faint status" });
    const group = (...buttons) => element("span", { className: "group" }, ...buttons);
    this.row = row(this.labels, group(this.undoButton, this.redoButton, this.clearButton), group(save, this.copyButton), this.status);
    this.row.classList.add("toolbar");
    this.refresh();
  }

  get text() {
    return marksText(this.marks, this.shape);
  }

  /** Takes the marks from where they are kept, since the cell may have been edited or the page loaded again. */
  read() {
    const link = this.link();
    const marks = parseMarks(
      (link ? link.readMarks(this.name) : this.session((store) => store.getItem(this.key))) ?? this.text,
      this.shape,
    );
    if (marks && marksText(marks, this.shape) !== this.text) {
      this.marks = marks;
      if (this.met) this.tell(this.text);
    }
    this.refresh();
  }

  /** Settles with a kernel that has just answered. On a page that was loaded again, its marks may be later than the cell's. */
  meet(text) {
    const marks = parseMarks(text, this.shape);
    if (text !== this.text && marks && !this.met && !this.edited) this.set(marks);
    else if (text !== this.text) this.tell(this.text);
    this.met = true;
  }

  /** Uses what the browser keeps for this tab, which some pages may not. */
  session(use) {
    try {
      return use(sessionStorage);
    } catch {
      return undefined;
    }
  }

  set(marks) {
    Object.assign(this, { marks, edited: true });
    const link = this.link();
    if (link) link.writeMarks(this.name, this.text);
    else this.session((store) => store.setItem(this.key, this.text));
    this.tell(this.text);
    this.refresh();
  }

  change(marks) {
    this.past.push(this.marks);
    this.future = [];
    this.set(marks);
  }

  undo() {
    if (this.past.length + this.marks.length === 0) return;
    this.future.push(this.marks);
    this.set(this.past.pop() ?? this.marks.slice(0, -1));
  }

  redo() {
    if (this.future.length === 0) return;
    this.past.push(this.marks);
    this.set(this.future.pop());
  }

  choose(label) {
    this.label = label;
    this.refresh();
  }

  save() {
    const href = URL.createObjectURL(new Blob([seedsCSV(this.marks, this.shape)], { type: "text/csv" }));
    element("a", { href, download: `${this.name}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  copy() {
    navigator.clipboard.writeText(`%marks ${this.name} ${this.text}\n`);
  }

  color(label) {
    const pixel = label === 0 ? 0xffffff : labelPixel(pixels(this.state.palette), label);
    return `rgb(${pixel & 255} ${(pixel >> 8) & 255} ${(pixel >> 16) & 255})`;
  }

  refresh() {
    const names = this.state.names ?? [];
    const used = this.marks.map(({ label }) => label);
    this.most = Math.max(this.most, this.label, names.length - 1);
    const labels = [...new Set([...Array(this.most + 1).keys(), ...used])].sort((a, b) => a - b);
    const chips = JSON.stringify([labels, names, this.state.palette]);
    if (chips !== this.chips) {
      const name = (label) => names[label] || (label === 0 ? "background" : `label ${label}`);
      const chip = (label) =>
        button(`label ${label}`, `Mark label ${label}`, () => this.choose(label), swatch(this.color(label)), name(label));
      this.labels.replaceChildren(
        ...labels.map(chip),
        button("add label", "Add a label", () => this.choose(this.most + 1), "+"),
      );
      this.chips = chips;
    }
    for (const [i, label] of labels.entries()) this.labels.children[i].ariaPressed = label === this.label;
    this.undoButton.disabled = this.past.length + this.marks.length === 0;
    this.redoButton.disabled = this.future.length === 0;
    this.clearButton.disabled = this.marks.length === 0;
    const linked = Boolean(this.link());
    this.copyButton.hidden = linked || !navigator.clipboard;
    const where = linked
      ? "kept in this cell"
      : this.state.letterBox()
        ? "kept when the cell is next run"
        : "not kept unless you save them";
    this.status.textContent = this.marks.length === 0 ? "" : `${this.marks.length} mark${this.marks.length > 1 ? "s" : ""}, ${where}`;
    this.state.redraw();
  }

  /** Returns the drag that makes a mark of a kind, from a voxel. */
  drag(kind, start, done) {
    const index = (places) => indexOf(this.state.axes, places);
    const points = [index(start)];
    this.draft = { kind, label: this.label, points };
    const move = (places) => {
      if (kind === "box") points[1] = index(places);
      else if (kind === "stroke" && String(index(places)) !== String(points.at(-1))) points.push(index(places));
    };
    const end = (completed) => {
      const mark = { ...this.draft, kind: points.length > 1 ? kind : "point" };
      this.draft = undefined;
      if (!completed || (kind === "box" && String(points[0]) === String(points.at(-1)))) return;
      this.change([...this.marks, mark]);
      done?.();
    };
    return { move, end };
  }

  draw(context, pane) {
    const { axes } = this.state;
    const { density, width, height } = context.canvas;
    const placesOf = (index) => axes.map((axis) => turn(axis, index[axis.source]));
    const dots = (list, radius) => {
      const path = new Path2D();
      for (const [x, y] of list.map((places) => pane.dot(places))) {
        path.moveTo(x + radius * density, y);
        path.arc(x, y, radius * density, 0, 2 * Math.PI);
      }
      return path;
    };
    for (const { kind, label, points } of [...this.marks, this.draft].filter(Boolean)) {
      const places = points.map(placesOf);
      const color = this.color(label);
      if (kind === "box") {
        const depths = places.map((corner) => this.state.voxels.snap(pane.through, corner[pane.through]));
        if (pane.tile.plane < Math.min(...depths) || pane.tile.plane > Math.max(...depths)) continue;
        const [[x0, y0], [x1, y1]] = [places[0], places.at(-1)].map((corner) => pane.dot(corner));
        const [w, h] = [width / sightOf(this.state, pane.across).size, height / sightOf(this.state, pane.down).size];
        const path = new Path2D();
        path.rect(Math.min(x0, x1) - w / 2, Math.min(y0, y1) - h / 2, Math.abs(x1 - x0) + w, Math.abs(y1 - y0) + h);
        strokeClearly(context, path, color);
      } else if (places.length > 1 && places.every((point) => pane.holds(point))) {
        strokeClearly(context, new Path2D(`M${places.map((point) => pane.dot(point)).join("L")}`), color, 2.5);
      } else {
        const met = lineThrough(places).filter((point) => pane.holds(point));
        strokeClearly(context, dots(met, places.length > 1 ? 0.75 : 1.75), color, places.length > 1 ? 1.5 : 3.5);
      }
    }
  }
}
