// Triangles, and the tetrahedra behind them where a plane cuts through, as scene.Mesh.Draw has them.
//
// settings: those of orbit.js; colors (256); and, packed, nodes (x, y, z in steps of 1/unit), faces, tetrahedra, and the
// colours' indices, either nodeColors or faceColors with cellColors.
import { bytes, colorBar, row, unpack } from "./common.js";
import { orbit } from "./orbit.js";

const vertex = `
layout(location = 0) in vec4 corner;
out vec4 point;
void main() {
  point = corner;
  gl_Position = vec4(vec2(dot(corner.xyz, right), dot(corner.xyz, up)) / reach, 0.9 * dot(corner.xyz, forward), 1);
}`;

const fragment = `
in vec4 point;
out vec4 result;
uniform bool section;
void main() {
  float light = section ? 1.0 : lit(cross(dFdx(point.xyz), dFdy(point.xyz)));
  if (!section && dot(plane, vec4(point.xyz, 1)) > 0.0) discard;
  result = vec4(light * texelFetch(colors, ivec2(clamp(point.w + 0.5, 0.0, 255.0), 0), 0).rgb, 1);
}`;

/** Returns x, y, z and the colour's index of a node, as a corner of a cell that may have a colour of its own. */
function corner({ nodes, nodeColors, unit }, node, own) {
  return [nodes[3 * node] / unit, nodes[3 * node + 1] / unit, nodes[3 * node + 2] / unit, own ?? nodeColors[node]];
}

function surface(mesh) {
  const corners = new Float32Array(4 * mesh.faces.length);
  for (const [i, node] of mesh.faces.entries()) corners.set(corner(mesh, node, mesh.faceColors?.[Math.floor(i / 3)]), 4 * i);
  return corners;
}

/** Returns the triangles in which a plane meets the tetrahedra. */
function section(mesh, { axis, position }) {
  const { nodes, tetrahedra, unit } = mesh;
  const isBeyond = (node) => nodes[3 * node + axis] > position * unit;
  const corners = [];
  for (let i = 0; i < tetrahedra.length; i += 4) {
    const count = isBeyond(tetrahedra[i]) + isBeyond(tetrahedra[i + 1]) + isBeyond(tetrahedra[i + 2]) + isBeyond(tetrahedra[i + 3]);
    if (count === 0 || count === 4) continue;
    const cell = [...tetrahedra.subarray(i, i + 4)];
    const points = [];
    for (const from of cell.filter(isBeyond)) {
      for (const to of cell.filter((node) => !isBeyond(node))) {
        const [a, b] = [from, to].map((node) => corner(mesh, node, mesh.cellColors?.[i / 4]));
        const t = (position - a[axis]) / (b[axis] - a[axis]);
        points.push(a.map((x, k) => x + t * (b[k] - x)));
      }
    }
    corners.push(...points.slice(0, 3).flat());
    if (points.length === 4) corners.push(...points.slice(1).flat());
  }
  return new Float32Array(corners);
}

export async function build(settings, view) {
  const mesh = { unit: settings.unit };
  for (const name of ["nodes", "faces", "tetrahedra", "nodeColors", "faceColors", "cellColors"]) {
    mesh[name] = settings[name] && (await unpack(settings[name]));
  }
  const prepare = (gl, program) => {
    const load = (buffer, corners) => {
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, corners, gl.STATIC_DRAW);
      return { buffer, count: corners.length / 4 };
    };
    const draw = ({ buffer, count }, isSection) => {
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.vertexAttribPointer(0, 4, gl.FLOAT, false, 0, 0);
      gl.uniform1i(gl.getUniformLocation(program, "section"), isSection);
      if (count > 0) gl.drawArrays(gl.TRIANGLES, 0, count);
    };
    gl.enable(gl.DEPTH_TEST);
    gl.enableVertexAttribArray(0);
    const outside = load(gl.createBuffer(), surface(mesh));
    let inside = { buffer: gl.createBuffer() };
    return (cut) => {
      draw(outside, false);
      if (!cut) return;
      const key = JSON.stringify(cut);
      if (inside.key !== key) inside = { key, ...load(inside.buffer, section(mesh, cut)) };
      draw(inside, true);
    };
  };
  const { canvas, cutControls } = orbit(settings, view, { vertex, fragment, colors: bytes(settings.colors), prepare });
  return [canvas, settings.scale ? row(cutControls, colorBar(settings.scale)) : row(cutControls)];
}
