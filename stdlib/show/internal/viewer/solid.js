// A volume in 3D, by casting rays as scene.Cast does.
//
// settings: those of orbit.js; shape and levels (packed, 0 to 255); mode (an index of modes) and threshold (0 to 1); surface, a colour.
import { bytes, colorBar, element, labelled, menu, number, row, slider, unpack, valueAt } from "./common.js";
import { orbit, texture } from "./orbit.js";

const modes = ["translucent", "surface", "brightest"];

const vertex = `
out vec2 place;
void main() {
  place = vec2(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0);
  gl_Position = vec4(place, 0, 1);
}`;

const fragment = `
in vec2 place;
out vec4 result;
uniform sampler3D levels;
uniform vec3 voxel, background, surface;
uniform float threshold, stride, density;
uniform int mode;
float at(vec3 p) { return textureLod(levels, 0.5 + vec3(0.5, 0.5, -0.5) * p / halfSides, 0.0).r; }
vec3 color(float level) { return textureLod(colors, vec2((255.0 * level + 0.5) / 256.0, 0.5), 0.0).rgb; }
vec3 slope(vec3 p) {
  mat3 d = mat3(voxel.x, 0, 0, 0, voxel.y, 0, 0, 0, voxel.z);
  return vec3(at(p + d[0]) - at(p - d[0]), at(p + d[1]) - at(p - d[1]), at(p + d[2]) - at(p - d[2])) / voxel;
}
void main() {
  vec3 origin = place.x * reach.x * right + place.y * reach.y * up;
  vec3 ray = mix(forward, vec3(1e-6), lessThan(abs(forward), vec3(1e-6)));
  vec3 a = (-halfSides - origin) / ray, b = (halfSides - origin) / ray, near = min(a, b), far = max(a, b);
  float first = max(near.x, max(near.y, near.z)), last = min(far.x, min(far.y, far.z));
  vec3 face = step(first, near);
  float rate = dot(plane.xyz, ray), crossing = -dot(plane, vec4(origin, 1)) / rate;
  if (rate < 0.0 && crossing > first) { first = crossing; face = plane.xyz; }
  if (rate > 0.0) last = min(last, crossing);

  vec3 sum = vec3(0);
  float clear = 1.0, before = -1.0, brightest = 0.0;
  for (float t = first; t < last && clear > 0.02; t += stride) {
    vec3 p = origin + t * ray;
    float level = at(p);
    if (mode == 2) {
      brightest = max(brightest, level);
    } else if (level > threshold && mode == 1) {
      if (before < 0.0) sum = color(level) * lit(face);
      else sum = surface * lit(slope(p - ray * stride * (level - threshold) / (level - before)));
      clear = 0.0;
    } else if (level > threshold) {
      float excess = (level - threshold) / (1.0 - threshold);
      float opacity = 1.0 - exp(-density * stride * pow(excess, 4.0));
      vec3 g = slope(p);
      sum += clear * opacity * color(level) * mix(0.8, lit(g), min(1.0, length(g) * stride * 8.0));
      clear *= 1.0 - opacity;
    }
    before = level;
  }
  result = vec4(brightest > threshold ? color(brightest) : sum + clear * background, 1);
}`;

export async function build(settings, view) {
  const { scale, shape } = settings;
  const levels = await unpack(settings.levels, Uint8Array);
  const prepare = (gl, program) => {
    const uniform = (name) => gl.getUniformLocation(program, name);
    texture(gl, 1, gl.TEXTURE_3D, gl.LINEAR);
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    gl.texImage3D(gl.TEXTURE_3D, 0, gl.R8, shape[2], shape[1], shape[0], 0, gl.RED, gl.UNSIGNED_BYTE, levels);
    gl.uniform1i(uniform("levels"), 1);
    for (const name of ["voxel", "background", "surface"]) gl.uniform3fv(uniform(name), settings[name]);
    for (const name of ["stride", "density"]) gl.uniform1f(uniform(name), settings[name]);
    return () => {
      gl.uniform1i(uniform("mode"), settings.mode);
      gl.uniform1f(uniform("threshold"), settings.threshold);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    };
  };
  const { canvas, cutControls, redraw } = orbit(settings, view, { vertex, fragment, colors: bytes(scale.ramp), prepare });

  const shown = element("span", {}, number(valueAt(scale, settings.threshold)));
  const threshold = slider("threshold", { max: 0.995, step: "any", value: settings.threshold }, (value) => {
    settings.threshold = value;
    shown.textContent = number(valueAt(scale, value));
    redraw();
  });
  const mode = menu("mode", modes, settings.mode, (i) => {
    settings.mode = i;
    redraw();
  });
  return [canvas, row(labelled("show", mode), labelled("above", threshold, shown)), row(cutControls, colorBar(scale))];
}
