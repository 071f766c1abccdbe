// A WebGL view to turn and zoom, with a cutting plane. It mirrors package scene, which draws the still picture.
// The data are centred in the unit sphere; z is up, and with no turn the view is along y.
//
// settings: yaw and pitch; half, the half sides of the data's box; letters for the axes; cut, an axis or -1.
import { clamp, element, labelled, mark, menu, oncePerFrame, onWheel, pictureCanvas, slider } from "./common.js";

const width = 640;
const height = 480;

/** The uniforms that orbit sets. A point p is cut away if dot(plane, vec4(p, 1)) is above 0. */
const header = `#version 300 es
precision highp float;
precision highp sampler3D;
uniform vec3 right, up, forward, halfSides;
uniform vec2 reach;
uniform vec4 plane;
uniform sampler2D colors;
float lit(vec3 normal) {
  vec3 light = normalize(0.3 * right + 0.4 * up - forward);
  return 0.35 + 0.65 * abs(dot(normal, light)) / max(length(normal), 1e-20);
}
`;

function link(gl, vertex, fragment) {
  const program = gl.createProgram();
  for (const [kind, source] of [
    [gl.VERTEX_SHADER, vertex],
    [gl.FRAGMENT_SHADER, fragment],
  ]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, header + source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
  return program;
}

/** Makes a texture on the given unit, and leaves it bound. */
export function texture(gl, unit, target, filter) {
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(target, gl.createTexture());
  for (const side of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_WRAP_R]) gl.texParameteri(target, side, gl.CLAMP_TO_EDGE);
  for (const way of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(target, way, filter);
}

function axesOf({ yaw, pitch }) {
  const [c, s, cp, sp] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
  return { right: [c, s, 0], up: [-s * sp, c * sp, cp], forward: [-s * cp, c * cp, -sp] };
}

function drawTriad(context, letters, { right, up }) {
  const { density, height } = context.canvas;
  const [x, y, arm] = [48 * density, height - 48 * density, 26 * density];
  for (const [axis, color] of ["#ff8a80", "#8ce04a", "#7cc4ff"].entries()) {
    Object.assign(context, { strokeStyle: color, lineWidth: density });
    context.stroke(new Path2D(`M${x} ${y}l${arm * right[axis]} ${-arm * up[axis]}`));
    mark(context, letters[axis], x + 1.35 * arm * right[axis], y - 1.35 * arm * up[axis], color);
  }
}

/**
 * Returns the canvas, the cut's controls and a function that redraws.
 * prepare(gl, program) loads the data, and returns draw(cut), where cut is {axis, position} or null.
 */
export function orbit(settings, view, { vertex, fragment, colors, prepare }) {
  const canvas = pictureCanvas(width, height);
  canvas.classList.add("turning");
  view.style.maxWidth = `${width}px`;
  const camera = { yaw: settings.yaw, pitch: settings.pitch, zoom: settings.zoom };
  const cut = { axis: settings.cut, place: 0, side: 1 };
  const faceCamera = () => {
    cut.side = axesOf(camera).forward[cut.axis] > 0 ? -1 : 1;
  };
  faceCamera();

  // A page may hold only a few contexts. The picture is copied out of this one, which is made again if it was taken away.
  let gl, program, drawData;
  const draw = () => {
    if (!gl || gl.isContextLost()) {
      gl = element("canvas", { width: canvas.width, height: canvas.height }).getContext("webgl2", { alpha: false });
      if (!gl) throw new Error("the browser has no WebGL 2");
      program = link(gl, vertex, fragment);
      gl.useProgram(program);
      texture(gl, 0, gl.TEXTURE_2D, gl.NEAREST);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 256, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, colors);
      drawData = prepare(gl, program);
    }
    const axes = axesOf(camera);
    const position = cut.place * settings.half[cut.axis];
    const normal = [0, 1, 2].map((axis) => (axis === cut.axis ? cut.side : 0));
    const uniforms = {
      ...axes,
      halfSides: settings.half,
      reach: [width / height / camera.zoom, 1 / camera.zoom],
      plane: [...normal, cut.axis < 0 ? -1 : -cut.side * position],
    };
    for (const [name, value] of Object.entries(uniforms)) gl[`uniform${value.length}fv`](gl.getUniformLocation(program, name), value);
    gl.clearColor(...settings.background, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    drawData(cut.axis < 0 ? null : { axis: cut.axis, position });
    const context = canvas.getContext("2d");
    context.drawImage(gl.canvas, 0, 0);
    drawTriad(context, settings.letters, axes);
  };
  draw();
  const redraw = oncePerFrame(draw);

  let last;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    last = event;
  };
  canvas.onpointermove = (event) => {
    if (event.buttons !== 1 || !last) return;
    camera.yaw -= (event.clientX - last.clientX) / 120;
    camera.pitch = clamp(camera.pitch + (event.clientY - last.clientY) / 120, -Math.PI / 2, Math.PI / 2);
    last = event;
    faceCamera();
    redraw();
  };
  onWheel(canvas, (step) => {
    camera.zoom = clamp(camera.zoom / 1.15 ** step, 0.5, 20);
    redraw();
  });

  const place = slider("cut position", { min: -1, value: 0 }, (value) => {
    cut.place = value;
    redraw();
  });
  place.disabled = cut.axis < 0;
  const axis = menu("cut", ["none", "across x", "across y", "across z"], cut.axis + 1, (i) => {
    cut.axis = i - 1;
    place.disabled = cut.axis < 0;
    faceCamera();
    redraw();
  });
  canvas.title = "Drag to turn, and scroll to zoom";
  return { canvas, cutControls: labelled("cut", axis, place), redraw };
}
