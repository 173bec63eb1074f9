// The images in a camera's packet.

import { element } from "../dom.js";
import { bytesOf, numberOf } from "../packets.js";

/** @import { Message } from "../types.js" */

/**
 * A canvas for the colour image and one for the depth image, as far as the packet has them.
 * @param {Message} message
 */
export function imagesOf(message) {
  const [width, height] = [numberOf(message, "width"), numberOf(message, "height")];
  if (!(Number.isInteger(width) && Number.isInteger(height) && width > 0 && height > 0)) return [];
  const [color, depth, count] = [bytesOf(message, "color"), bytesOf(message, "depth"), width * height];
  const canvases = [];
  if (color.byteLength === 3 * count) {
    canvases.push(painted("Colour image", width, height, (pixel, channel) => color.getUint8(3 * pixel + channel)));
  }
  if (depth.byteLength === 2 * count) {
    const millimetres = new Uint16Array(depth.buffer);
    const farthest = millimetres.reduce((a, b) => Math.max(a, b), 1);
    /** Near is bright and warm, far is dark and cool, nothing is black. @type {(pixel: number, channel: number) => number} */
    const shade = (pixel, channel) => {
      const nearness = 1 - Math.sqrt(millimetres[pixel] / farthest);
      return millimetres[pixel] ? [30, 35, 100][channel] + nearness * [300, 270, 90][channel] : 12;
    };
    canvases.push(painted("Depth image", width, height, shade));
  }
  return canvases;
}

/** @type {(title: string, width: number, height: number, value: (pixel: number, channel: number) => number) => HTMLElement} */
function painted(title, width, height, value) {
  const image = new ImageData(width, height);
  for (let i = 0; i < image.data.length; i++) image.data[i] = i % 4 === 3 ? 255 : value(i >> 2, i % 4);
  const canvas = Object.assign(element("canvas", ""), { width, height, title });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
