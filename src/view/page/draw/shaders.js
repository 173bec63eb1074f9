// The programs of the graphics card, each a vertex and a fragment shader. Colours leave premultiplied.

const PLACED = `
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 cornerNormal;
layout(location = 2) in mat3 axes;
layout(location = 5) in vec3 origin;
layout(location = 6) in vec4 paint;`;

const SHADOW = `
uniform mat4 toLight;
uniform highp sampler2DShadow shadows;
uniform float hasShadows;
float sunlight(vec3 point) {
  vec3 at = (toLight * vec4(point, 1.0)).xyz * 0.5 + 0.5;
  if (hasShadows == 0.0 || at != clamp(at, 0.0, 1.0)) return 1.0;
  vec3 step = vec3(0.6, -0.6, 0.0) / float(textureSize(shadows, 0).x);
  return 0.25 * (textureLod(shadows, at + step.xxz, 0.0) + textureLod(shadows, at + step.xyz, 0.0)
    + textureLod(shadows, at + step.yxz, 0.0) + textureLod(shadows, at + step.yyz, 0.0));
}`;

export const DEPTH = [
  `${PLACED}
  uniform mat4 toLight;
  void main() { gl_Position = toLight * vec4(origin + axes * corner, 1.0); }`,
  "void main() {}",
];

export const SHAPES = [
  `${PLACED}
  uniform mat4 toClip;
  uniform float lift;
  out vec3 world, normal, local, localNormal;
  flat out vec4 color;
  void main() {
    world = origin + axes * corner;
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    normal = normalize(cofactors * cornerNormal) * (determinant(axes) < 0.0 ? -1.0 : 1.0);
    local = corner;
    localNormal = cornerNormal;
    color = paint;
    gl_Position = toClip * vec4(world, 1.0);
    gl_Position.z -= lift;
  }`,
  `${SHADOW}
  uniform vec3 sun;
  uniform float form, isTop, texel, pixelRatio;
  in vec3 world, normal, local, localNormal;
  flat in vec4 color;
  out vec4 result;
  void main() {
    // Pixels to the nearest sharp edge, which is drawn so that touching shapes of one colour stay apart.
    float radius = length(local.xz);
    vec3 gaps = (1.0 - abs(local)) / max(fwidth(local), 1e-6) + 1e9 * abs(localNormal);
    float rim = (1.0 - radius) / max(fwidth(radius), 1e-6);
    float gap = form == 0.0 ? min(gaps.x, min(gaps.y, gaps.z)) : form == 3.0 ? 1e9 : abs(localNormal.y) > 0.999 && localNormal.xz == vec2(0.0) ? rim : gaps.y;
    float edge = 1.0 - smoothstep(0.5, 1.5, gap / pixelRatio);

    vec3 n = normalize(normal);
    float lit = max(dot(n, sun), 0.0) * sunlight(world + n * texel * 2.0);
    vec3 shaded = color.rgb * (0.64 + 0.10 * n.y - 0.05 * n.z + 0.34 * lit);
    // Without shadows, a darker floor is what sets a wall off from it.
    if (isTop == 1.0 && abs(world.y) < 1e-4) shaded *= 0.9;
    if (color.a < 1.0) {
      float alpha = mix(color.a * 0.6, min(2.6 * color.a, 1.0), edge);
      result = vec4(color.rgb * alpha, alpha);
    } else {
      result = vec4(shaded * (1.0 - 0.16 * edge), 1.0);
    }
  }`,
];

export const GROUND = [
  `layout(location = 0) in vec2 corner;
  uniform mat4 toClip;
  uniform vec3 patchOfGround;
  uniform float lift;
  out vec2 ground, fromCentre;
  void main() {
    fromCentre = corner;
    ground = patchOfGround.xy + corner * patchOfGround.z;
    gl_Position = toClip * vec4(ground.x, 0.0, ground.y, 1.0);
    gl_Position.z -= lift;
  }`,
  `${SHADOW}
  uniform vec4 ink;
  uniform float cell, pixelRatio;
  in vec2 ground, fromCentre;
  out vec4 result;
  // Lines this far apart, fading out before they crowd.
  float grid(vec2 perPixel, float spacing) {
    vec2 gaps = abs(fract(ground / spacing - 0.5) - 0.5) * spacing / perPixel;
    float crowding = smoothstep(3.0, 18.0, spacing / max(perPixel.x, perPixel.y));
    return (1.0 - smoothstep(0.0, 1.1, min(gaps.x, gaps.y))) * crowding;
  }
  void main() {
    vec2 perPixel = fwidth(ground) * max(pixelRatio, 1.0);
    float strength = cell == 0.0 ? 1.0 - sunlight(vec3(ground.x, 0.0, ground.y))
      : max(0.22 * grid(perPixel, cell / 10.0), max(grid(perPixel, cell), 1.3 * grid(perPixel, cell * 10.0)));
    float alpha = ink.a * strength * (1.0 - smoothstep(0.3, 1.0, length(fromCentre)));
    result = vec4(ink.rgb * alpha, alpha);
  }`,
];

export const LINES = [
  `layout(location = 0) in vec3 from;
  layout(location = 1) in vec3 to;
  layout(location = 2) in vec4 paint;
  layout(location = 3) in float width;
  uniform mat4 toClip;
  uniform vec2 viewport;
  uniform float lift;
  flat out vec4 color;
  out vec2 inDot;
  // Moves an end that is behind the camera along the line, up to the near plane.
  vec4 inFront(vec4 end, vec4 other) {
    float here = end.z + end.w, there = other.z + other.w;
    return here < 0.0 && there > 0.0 ? mix(end, other, here / (here - there)) : end;
  }
  void main() {
    int index = gl_VertexID % 6;
    vec2 corner = vec2(index == 1 || index == 2 || index == 4 ? 1.0 : -1.0, index == 2 || index > 3 ? 1.0 : -1.0);
    vec4 start = toClip * vec4(from, 1.0), end = toClip * vec4(to, 1.0);
    vec4 a = inFront(start, end), b = inFront(end, start);
    vec2 run = (b.xy / b.w - a.xy / a.w) * viewport;
    vec2 along = length(run) > 1e-4 ? normalize(run) : vec2(1.0, 0.0);
    inDot = from == to ? corner : vec2(0.0);
    gl_Position = corner.x < 0.0 ? a : b;
    gl_Position.xy += (vec2(-along.y, along.x) * corner.y + along * inDot.x) * width / viewport * gl_Position.w;
    gl_Position.z -= lift;
    color = vec4(paint.rgb * paint.a, paint.a);
  }`,
  `flat in vec4 color;
  in vec2 inDot;
  out vec4 result;
  void main() { result = color * (1.0 - smoothstep(0.7, 1.0, length(inDot))); }`,
];
