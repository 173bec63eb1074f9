// The WebGL plumbing: programs, and meshes that are drawn many times over.

const PRELUDE = "#version 300 es\nprecision highp float;\n";

export class Program {
  /** @type {Map<string, WebGLUniformLocation | null>} */
  #locations = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string[]} sources A vertex and a fragment shader.
   */
  constructor(gl, sources) {
    this.gl = gl;
    this.program = gl.createProgram();
    const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((kind, index) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, PRELUDE + sources[index]);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
      return shader;
    });
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS)) {
      const logs = [...shaders.map((shader) => gl.getShaderInfoLog(shader)), gl.getProgramInfoLog(this.program)];
      throw new Error(`The graphics driver refused a shader: ${logs.join(" ")}`);
    }
  }

  /** @param {Record<string, number | number[]>} uniforms Those that it lacks are ignored. A matrix comes row by row. */
  use(uniforms) {
    const { gl } = this;
    gl.useProgram(this.program);
    for (const [name, value] of Object.entries(uniforms)) {
      if (!this.#locations.has(name)) this.#locations.set(name, gl.getUniformLocation(this.program, name));
      const location = this.#locations.get(name) ?? null;
      if (typeof value === "number") gl.uniform1f(location, value);
      else if (value.length === 2) gl.uniform2fv(location, value);
      else if (value.length === 3) gl.uniform3fv(location, value);
      else if (value.length === 4) gl.uniform4fv(location, value);
      else gl.uniformMatrix4fv(location, true, value);
    }
  }
}

export class Batch {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {number[]} vertices Triangles.
   * @param {number[]} vertexSizes The length of each attribute of a vertex.
   * @param {number[]} instanceSizes The same for an instance.
   */
  constructor(gl, vertices, vertexSizes, instanceSizes) {
    this.gl = gl;
    this.layout = gl.createVertexArray();
    gl.bindVertexArray(this.layout);
    let location = 0;
    const [mesh, instances] = [vertexSizes, instanceSizes].map((sizes, divisor) => {
      const [buffer, stride] = [gl.createBuffer(), sizes.reduce((sum, size) => sum + size, 0)];
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      let offset = 0;
      for (const size of sizes) {
        gl.enableVertexAttribArray(location);
        gl.vertexAttribPointer(location, size, gl.FLOAT, false, 4 * stride, 4 * offset);
        gl.vertexAttribDivisor(location++, divisor);
        offset += size;
      }
      return { buffer, stride };
    });
    gl.bindBuffer(gl.ARRAY_BUFFER, mesh.buffer);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(vertices), gl.STATIC_DRAW);
    this.mesh = mesh;
    this.instances = instances;
    this.vertexCount = vertices.length / mesh.stride;
    this.instanceCount = 1;
  }

  /** @param {number[]} instances */
  fill(instances) {
    const { gl } = this;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.instances.buffer);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(instances), gl.DYNAMIC_DRAW);
    this.instanceCount = instances.length / this.instances.stride;
  }

  /**
   * Replaces the mesh with two triangles for each item, whose six vertices all hold its numbers. Without a
   * graphics card, that is many times faster than as many instances.
   * @param {number[]} items
   */
  fillQuads(items) {
    const { gl } = this;
    const { buffer, stride } = this.mesh;
    const vertices = new Float32Array(6 * items.length);
    for (let item = 0, at = 0; item < items.length; item += stride) {
      for (let i = 0; i < 6 * stride; i++) vertices[at++] = items[item + (i % stride)];
    }
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.DYNAMIC_DRAW);
    this.vertexCount = vertices.length / stride;
  }

  draw() {
    if (!this.instanceCount || !this.vertexCount) return;
    this.gl.bindVertexArray(this.layout);
    this.gl.drawArraysInstanced(this.gl.TRIANGLES, 0, this.vertexCount, this.instanceCount);
  }
}
