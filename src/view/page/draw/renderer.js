// Draws a sketch: shadows, solid shapes, the grid, then what can be seen through.

import { camera } from "../camera.js";
import { cross, dot, scale, unit } from "../math.js";
import { state } from "../state.js";
import { Batch, Program } from "./gl.js";
import { decodeMesh, FORMS, MESHES } from "./meshes.js";
import { DEPTH, GROUND, LINES, SHAPES } from "./shaders.js";

/** @import { Sketch } from "./sketch.js" */

const CONE = FORMS.indexOf("cone");
const SPHERE = FORMS.indexOf("sphere");
const DRAFT_PIXELS = 200_000;
const SHADOW_PX = 2048;
const SUN = unit([-0.33, 0.9, -0.28]);
const SQUARE = [-1, -1, 1, -1, 1, 1, -1, -1, 1, 1, -1, 1];

/** The side of a square of the grid: a metre, unless the scene is far larger or smaller. */
export function gridCell() {
  const pixels = 1 / camera.metresPerPixel;
  return pixels >= 12 && pixels <= 1500 ? 1 : 10 ** Math.ceil(Math.log10(25 * camera.metresPerPixel));
}

export class Renderer {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const gl = canvas.getContext("webgl2");
    if (!gl) throw new Error("This browser has no WebGL2. Turn on its graphics acceleration, or use posetape plot.");
    this.gl = gl;
    const driver = gl.getParameter(
      gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER,
    );
    /** There is no graphics card, as on a virtual machine or a remote desktop. */
    this.isSoftware = /swiftshader|llvmpipe|basic render/i.test(driver);
    this.programs = {
      depth: new Program(gl, DEPTH),
      shapes: new Program(gl, SHAPES),
      ground: new Program(gl, GROUND),
      lines: new Program(gl, LINES),
    };
    /** @param {number[]} mesh */
    const shapes = (mesh) => new Batch(gl, mesh, [3, 3], [3, 3, 3, 3, 4]);
    this.opaque = MESHES.map(shapes);
    this.clear = MESHES.map(shapes);
    /** The meshes whose batches follow those of the simple forms. @type {string[]} */
    this.meshes = [];
    this.shapes = shapes;
    this.tips = shapes(MESHES[CONE]);
    this.ground = new Batch(gl, SQUARE, [2], []);
    this.lines = new Batch(gl, [], [3, 3, 4, 1], []);
    this.shadows = shadowTarget(gl);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.depthFunc(gl.LEQUAL);
    gl.enable(gl.DEPTH_TEST);
  }

  /**
   * @param {Sketch} sketch
   * @param {boolean} isDraft With fewer pixels and no shadows.
   */
  draw(sketch, isDraft) {
    const { gl, programs } = this;
    this.#takeMeshes(state.stream?.meshes ?? []);
    this.opaque.forEach((_, index) => {
      this.opaque[index].fill(sketch.opaque[index]);
      this.clear[index].fill(sketch.clear[index]);
    });
    this.tips.fill(sketch.tips);
    this.lines.fillQuads(sketch.lines);
    const uniforms = sharedUniforms(isDraft);
    if (uniforms.hasShadows) {
      this.#start(this.shadows, SHADOW_PX, SHADOW_PX);
      programs.depth.use(uniforms);
      this.opaque.forEach((batch) => batch.draw());
    }

    const [width, height] = uniforms.viewport.map((length) => Math.round(length * uniforms.pixelRatio));
    if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
    this.#start(null, width, height);
    // What lies exactly on a floor is lifted towards the eye by a thousandth of its distance.
    const lift =
      camera.distance * (camera.isTop ? (1e-3 * camera.distance) / Math.max(50 * camera.distance, 200) : 2e-5);
    /** @type {(batches: Batch[], lifted: number) => void} */
    const drawShapes = (batches, lifted) =>
      batches.forEach((batch, index) => {
        // Like a sphere, a mesh has no edges to draw.
        const form = index < MESHES.length ? index % FORMS.length : SPHERE;
        programs.shapes.use({ ...uniforms, form, lift: lifted });
        batch.draw();
      });
    if (uniforms.hasShadows) {
      // First and without depth, so that a floor covers it and the ground hides nothing.
      gl.depthMask(false);
      programs.ground.use({
        ...uniforms,
        cell: 0,
        lift: 0,
        ink: state.isDark ? [0, 0, 0, 0.45] : [0.1, 0.15, 0.25, 0.17],
      });
      this.ground.draw();
      gl.depthMask(true);
    }
    drawShapes(this.opaque, 0);
    programs.shapes.use({ form: CONE });
    this.tips.draw();
    gl.depthMask(false);
    gl.enable(gl.BLEND);
    const ink = state.isDark ? [0.55, 0.62, 0.74, 0.22] : [0.25, 0.32, 0.45, 0.19];
    programs.ground.use({ ...uniforms, cell: gridCell(), lift: lift / 2, ink });
    this.ground.draw();
    drawShapes(this.clear, lift / 2);
    programs.lines.use({ ...uniforms, lift });
    this.lines.draw();
  }

  /** @param {string[]} meshes */
  #takeMeshes(meshes) {
    if (meshes === this.meshes || meshes.length + this.meshes.length === 0) return;
    this.meshes = meshes;
    const decoded = meshes.map(decodeMesh);
    for (const batches of [this.opaque, this.clear])
      batches.splice(MESHES.length, Infinity, ...decoded.map(this.shapes));
  }

  /** @type {(target: WebGLFramebuffer | null, width: number, height: number) => void} */
  #start(target, width, height) {
    const { gl } = this;
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.viewport(0, 0, width, height);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  }
}

/** @param {boolean} isDraft */
function sharedUniforms(isDraft) {
  const { target, distance, width, height } = camera;
  const reach = distance * 0.8;
  const side = unit(cross([0, 1, 0], SUN));
  const lightAxes = [scale(side, 1 / reach), scale(cross(SUN, side), 1 / reach), scale(SUN, -0.25 / reach)];
  return {
    toClip: camera.rows().flat(),
    toLight: [...lightAxes.flatMap((axis) => [...axis, -dot(axis, target)]), 0, 0, 0, 1],
    isTop: Number(camera.isTop),
    hasShadows: Number(!camera.isTop && !isDraft),
    texel: (2 * reach) / SHADOW_PX,
    sun: SUN,
    patchOfGround: [
      target[0],
      target[2],
      camera.isTop ? 4 * Math.max(width, height) * camera.metresPerPixel : 1.15 * distance + 3 * Math.abs(target[1]),
    ],
    viewport: [width, height],
    pixelRatio: isDraft ? Math.min(1, Math.sqrt(DRAFT_PIXELS / (width * height))) : Math.min(devicePixelRatio, 2),
  };
}

/**
 * A depth texture, left bound for the shaders, and the frame buffer that fills it.
 * @param {WebGL2RenderingContext} gl
 */
function shadowTarget(gl) {
  const [texture, target] = [gl.createTexture(), gl.createFramebuffer()];
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_PX, SHADOW_PX);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
  gl.bindFramebuffer(gl.FRAMEBUFFER, target);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0);
  return target;
}
