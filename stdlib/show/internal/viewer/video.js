// A clip to scrub through, with masks laid over it and its scores along a timeline.
//
// settings: frames (JPEG), of width by height; index, the clip's own of each; count, of all its frames; rate, a second;
// masks (packed, or absent), opacity and outline; scores (of the frames sent, or absent), scoreName, frameName, and timeline (scores spread
// evenly over the whole clip). A score that is not finite is null.
import {
  bytes,
  colorBar,
  drawLabels,
  element,
  labelled,
  number,
  onWheel,
  pictureCanvas,
  pixels,
  pointerPlace,
  row,
  slider,
  unpack,
} from "./common.js";

const widest = 720;
const tallest = 420;

export async function build(settings, view) {
  const { frames, width, height, index, scores } = settings;
  const zoom = Math.min(widest / width, tallest / height);
  view.style.maxWidth = `${Math.max(zoom * width, 320)}px`;
  const canvas = pictureCanvas(zoom * width, zoom * height);
  const masks = settings.masks && (await unpack(settings.masks));
  const palette = pixels(settings.palette);
  const under = (dots, n) => Int32Array.from({ length: dots }, (_, i) => Math.floor(((i + 0.5) * n) / dots));
  const [columns, rows] = [under(canvas.width, width), under(canvas.height, height).map((y) => y * width)];
  const readout = element("span", { className: "position" });
  const last = Math.max(1, settings.count - 1);
  let at = 0;

  const go = async (i) => {
    if (i < 0 || i >= frames.length) return;
    at = i;
    const picture = await createImageBitmap(new Blob([bytes(frames[i])], { type: "image/jpeg" }));
    if (at === i) {
      const context = canvas.getContext("2d");
      Object.assign(context, { imageSmoothingEnabled: zoom < 4 });
      context.drawImage(picture, 0, 0, canvas.width, canvas.height);
      if (masks) drawLabels(context, masks.subarray(i * height * width), columns, rows, { ...settings, palette });
      const score = scores?.[i];
      const scoreText = score === undefined ? "" : `, ${settings.scoreName} ${score === null ? "not finite" : number(score)}`;
      readout.textContent = `frame ${index[i]} of ${settings.count}${scoreText}`;
      range.value = i;
      timeline?.draw(index[i] / last);
    }
    picture.close();
  };
  const range = slider("frame", { max: frames.length - 1, step: 1, value: 0 }, go);
  range.className = "wide";
  const nearest = (frame) => index.reduce((best, own, i) => (Math.abs(own - frame) < Math.abs(index[best] - frame) ? i : best), 0);
  const timeline = scores && makeTimeline(settings, zoom * width, (place) => go(nearest(place * last)));
  onWheel(canvas, (step) => go(at + step));

  // Playing follows the clock, so the clip takes its own time however few of its frames are here.
  let timer;
  const play = element("button", { name: "play" }, "Play");
  play.onclick = () => {
    clearInterval(timer);
    const [began, first] = [performance.now(), index[at]];
    const step = () => {
      const frame = (first + ((performance.now() - began) / 1000) * settings.rate) % settings.count;
      const due = index.findLastIndex((own) => own <= frame);
      if (!play.isConnected) clearInterval(timer);
      else if (due !== at) go(due);
    };
    timer = timer ? undefined : setInterval(step, 10);
    play.textContent = timer ? "Pause" : "Play";
  };
  const controls = row(play, readout);
  if (masks) {
    const change = (opacity) => {
      settings.opacity = opacity;
      go(at);
    };
    controls.append(labelled("masks", slider("opacity", { value: settings.opacity }, change)));
  }
  if (settings.scale) controls.append(colorBar(settings.scale));
  await go(0);
  return [canvas, timeline?.box, range, controls].filter(Boolean);
}

/** Returns round frame numbers to write under a timeline, each at its place. */
function frameScale({ count, frameName }) {
  const rough = Math.max(1, (count - 1) / 5);
  const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough);
  const ticks = [];
  for (let frame = 0; frame < count; frame += step) {
    const tick = element("span", {}, frame === 0 ? `${frameName} 0` : String(frame));
    const place = frame / Math.max(1, count - 1);
    Object.assign(tick.style, { left: `${100 * place}%`, translate: frame === 0 ? "0" : place > 0.95 ? "-100%" : "-50%" });
    ticks.push(tick);
  }
  return element("div", { className: "ticks faint" }, ...ticks);
}

/** Returns a canvas of the scores, whose method draw marks a place, and whose box has its scales too. Places run from 0 to 1. */
function makeTimeline(settings, width, seek) {
  const scores = settings.timeline;
  const canvas = pictureCanvas(width, 72);
  canvas.classList.add("timeline");
  const finite = scores.filter((score) => score !== null);
  const [low, high] = [Math.min, Math.max].map((pick) => finite.reduce((a, b) => pick(a, b), finite[0] ?? 0));
  const margin = 7 * canvas.density; // half a slider's thumb, so that the two line up
  const x = (frame) => margin + (frame / Math.max(1, scores.length - 1)) * (canvas.width - 2 * margin);
  const y = (score) => canvas.height - margin - (high > low ? (score - low) / (high - low) : 0.5) * (canvas.height - 2 * margin);
  const curve = new Path2D();
  for (const [frame, score] of scores.entries()) {
    if (score !== null) curve[scores[frame - 1] === null ? "moveTo" : "lineTo"](x(frame), y(score));
  }
  canvas.onpointerdown = canvas.onpointermove = (event) => {
    const place = (pointerPlace(event)[0] * canvas.width - margin) / (canvas.width - 2 * margin);
    if (event.buttons === 1) seek(place);
  };
  canvas.draw = (place) => {
    const context = canvas.getContext("2d");
    context.reset();
    context.fillStyle = "#88888822";
    context.fillRect(0, 0, canvas.width, canvas.height);
    Object.assign(context, { strokeStyle: "#0a8fb0", lineWidth: 1.5 * canvas.density, lineJoin: "round" });
    context.stroke(curve);
    context.fillStyle = "#d55e00";
    context.fillRect(x(place * (scores.length - 1)) - canvas.density / 2, 0, canvas.density, canvas.height);
  };
  const ends = [`${number(high)} ${settings.scoreName}`, number(low)].map((text) => element("span", {}, text));
  const plot = element("div", { className: "plot" }, canvas, element("div", { className: "ends faint" }, ...ends));
  canvas.box = element("div", { className: "scales" }, plot, frameScale(settings));
  return canvas;
}
