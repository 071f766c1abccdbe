// Marks as text, as marking.go reads it, and as seeds, as package segment makes them.
// A mark has a kind (point, stroke or box), a label, and points, each the data's own z, y and x.

export function marksText(marks, shape) {
  const word = ({ kind, label, points }) => `${label}:${points.join(kind === "box" ? ".." : "/")}`;
  return marks.length === 0 ? "" : [shape.join("x"), ...marks.map(word)].join(" ");
}

/** Returns the marks in a text, or undefined unless they are all on a shape. */
export function parseMarks(text, shape) {
  const [head, ...words] = text.split(/\s+/);
  const marks = words.map((word) => {
    const [, label, rest = ""] = word.match(/^(\d+):(.*)$/) ?? [];
    const points = rest.split(/\.\.|\//).map((point) => point.split(",").map((digits) => (/^\d+$/.test(digits) ? Number(digits) : -1)));
    return { kind: rest.includes("..") ? "box" : points.length > 1 ? "stroke" : "point", label: Number(label), points };
  });
  const inside = (point) => point.length === 3 && point.every((i, k) => i >= 0 && i < shape[k]);
  return text === "" || (head === shape.join("x") && marks.every(({ points }) => points.every(inside))) ? marks : undefined;
}

/** Returns the voxels of an unbroken line through points. */
export function lineThrough(points) {
  const away = (x) => Math.sign(x) * Math.round(Math.abs(x));
  return points.flatMap((to, i) => {
    const from = points[Math.max(i - 1, 0)];
    const steps = Math.max(1, ...to.map((x, k) => Math.abs(x - from[k])));
    return Array.from({ length: steps + 1 }, (_, step) => from.map((x, k) => x + away((step * (to[k] - x)) / steps)));
  });
}

/** Returns a box's label on a cross through its middle third, and background on a wall a tenth of its size outside it. */
function boxSeeds({ label, points: [a, b] }, shape) {
  const [low, high] = [Math.min, Math.max].map((pick) => a.map((x, k) => pick(x, b[k])));
  const center = low.map((x, k) => Math.floor((x + high[k]) / 2));
  const seeds = [];
  for (const k of [0, 1, 2]) {
    const [arm, margin] = [6, 10].map((parts) => Math.floor((high[k] - low[k] + 1) / parts));
    for (let x = center[k] - arm; x <= center[k] + arm; x++) seeds.push([label, center.with(k, x)]);
    [low[k], high[k]] = [Math.max(low[k] - margin, 0), Math.min(high[k] + margin, shape[k] - 1)];
  }
  for (const k of [0, 1, 2].filter((axis) => a[axis] !== b[axis])) {
    const [i, j, p] = [(k + 1) % 3, (k + 2) % 3, []];
    for (const wall of [low[k] - 1, high[k] + 1].filter((x) => x >= 0 && x < shape[k])) {
      for (p[k] = wall, p[i] = low[i]; p[i] <= high[i]; p[i]++) {
        for (p[j] = low[j]; p[j] <= high[j]; p[j]++) seeds.push([0, [...p]]);
      }
    }
  }
  return seeds;
}

export function seedsCSV(marks, shape) {
  const labels = new Map();
  for (const mark of marks) {
    if (mark.kind !== "box") for (const point of lineThrough(mark.points)) labels.set(String(point), mark.label);
    else for (const [label, point] of boxSeeds(mark, shape)) if (!labels.has(String(point))) labels.set(String(point), label);
  }
  return `label,z,y,x\n${[...labels].map(([point, label]) => `${label},${point}\n`).join("")}`;
}
