// Draws into an image that keeps each pixel's depth, so that shapes hide and cut each other exactly. It needs
// no WebGL, which a remote desktop often lacks and of which a browser allows a notebook only a few views.
// Lengths are in pixels, and z grows towards the eye.

const LIGHT = unit([-0.45, -0.6, 0.75]);
/** The normal at which the light is mirrored into the eye. */
const HIGHLIGHT = unit(plus(LIGHT, [0, 0, 1]));
const WHITE = 0xffffff;
const BLACK = 0x000000;

/** How bright a matt surface with this normal is, up to 1. */
const brightness = (x, y, z) => 0.5 + 0.5 * Math.max(0, x * LIGHT[0] + y * LIGHT[1] + z * LIGHT[2]);

/** The side that faces the light is a little brighter than the colour itself, and has a highlight. */
function glossy(colour, x, y, z) {
  let gloss = x * HIGHLIGHT[0] + y * HIGHLIGHT[1] + z * HIGHLIGHT[2];
  for (let k = 0; k < 4; k++) gloss *= gloss;
  const matt = 1.2 * brightness(x, y, z);
  const white = 22 * gloss + 70 * gloss * gloss * gloss;
  const red = Math.min(255, matt * (colour >> 16) + white);
  const green = Math.min(255, matt * ((colour >> 8) & 255) + white);
  const blue = Math.min(255, matt * (colour & 255) + white);
  return (red << 16) | (green << 8) | blue;
}

class Raster {
  /** `detail` is the number of pixels across one of the page's. */
  constructor(width, height, detail) {
    Object.assign(this, { width, height, detail });
    this.depth = new Float32Array(width * height);
    this.colour = new Int32Array(width * height);
    this.image = new ImageData(width, height);
  }

  clear() {
    this.depth.fill(-Infinity);
    this.colour.fill(WHITE);
  }

  /** A disk has one colour and a darker rim. A ball too small for a pixel still gets one. */
  ball(x, y, z, trueRadius, colour, isDisk) {
    const { width, depth } = this;
    const radius = Math.max(trueRadius, 0.71);
    const rim = radius > 2 * this.detail ? Math.sqrt(radius ** 2 - (radius - 0.6 * this.detail) ** 2) : 0;
    const lastRow = Math.min(this.height - 1, Math.floor(y + radius));
    for (let row = Math.max(0, Math.ceil(y - radius)); row <= lastRow; row++) {
      const dy = row - y;
      const chord = Math.sqrt(radius * radius - dy * dy);
      const lastColumn = Math.min(width - 1, Math.floor(x + chord));
      for (let column = Math.max(0, Math.ceil(x - chord)); column <= lastColumn; column++) {
        const pixel = row * width + column;
        if (depth[pixel] >= z + chord) continue;
        const dx = column - x;
        const dz = Math.sqrt(chord * chord - dx * dx);
        if (!(z + dz > depth[pixel])) continue;
        depth[pixel] = z + dz;
        const face = isDisk ? colour : glossy(colour, dx / radius, dy / radius, dz / radius);
        this.colour[pixel] = dz < rim ? mix(face, BLACK, 0.35) : face;
      }
    }
  }

  /** A bar with round ends, which is shaded unless it is a line. */
  rod(from, to, trueRadius, colour, isLine) {
    const { width, depth } = this;
    const radius = Math.max(trueRadius, 0.5);
    const [x, y, z] = from;
    const [runX, runY, runZ] = [to[0] - x, to[1] - y, to[2] - z];
    const lengthSquared = runX * runX + runY * runY || 1;
    const lastRow = Math.min(this.height - 1, Math.floor(Math.max(y, to[1]) + radius));
    for (let row = Math.max(0, Math.ceil(Math.min(y, to[1]) - radius)); row <= lastRow; row++) {
      // Only the part of the axis that is within a radius of this row can colour it.
      const enters = x + runX * (runY === 0 ? 0 : clamp((row - radius - y) / runY, 0, 1));
      const leaves = x + runX * (runY === 0 ? 1 : clamp((row + radius - y) / runY, 0, 1));
      const firstColumn = Math.max(0, Math.ceil(Math.min(enters, leaves) - radius));
      const lastColumn = Math.min(width - 1, Math.floor(Math.max(enters, leaves) + radius));
      for (let column = firstColumn; column <= lastColumn; column++) {
        const share = clamp(((column - x) * runX + (row - y) * runY) / lengthSquared, 0, 1);
        const dx = column - x - share * runX;
        const dy = row - y - share * runY;
        const dz = Math.sqrt(radius * radius - dx * dx - dy * dy);
        const pixel = row * width + column;
        if (!(z + share * runZ + dz > depth[pixel])) continue;
        depth[pixel] = z + share * runZ + dz;
        this.colour[pixel] = isLine ? colour : glossy(colour, dx / radius, dy / radius, dz / radius);
      }
    }
  }

  /** Darkens what lies behind its surroundings within `reach`, as hollows get less light. */
  shadeHollows(reach) {
    const { width, height, depth, colour } = this;
    const taps = 8;
    const offsets = Int32Array.from(SURROUNDINGS, (share) => Math.round(reach * share));
    const perRise = 1 / (2 * reach);
    for (let row = 0; row < height; row++) {
      for (let column = 0; column < width; column++) {
        const pixel = row * width + column;
        if (depth[pixel] === -Infinity) continue;
        // Neighbouring pixels look at different places, and the eye averages them.
        const first = taps * (2 * (row & 1) + (column & 1));
        let cover = 0;
        for (let tap = first; tap < first + taps; tap++) {
          const x = column + offsets[2 * tap];
          const y = row + offsets[2 * tap + 1];
          const rise = x >= 0 && x < width && y >= 0 && y < height ? depth[y * width + x] - depth[pixel] : 0;
          if (rise > 0) cover += rise * perRise < 1 ? rise * perRise : 1;
        }
        colour[pixel] = mix(colour[pixel], BLACK, (0.6 * cover) / taps);
      }
    }
  }

  showOn(canvas) {
    const { colour } = this;
    const bytes = this.image.data;
    for (let pixel = 0; pixel < colour.length; pixel++) {
      bytes[4 * pixel] = colour[pixel] >> 16;
      bytes[4 * pixel + 1] = (colour[pixel] >> 8) & 255;
      bytes[4 * pixel + 2] = colour[pixel] & 255;
      bytes[4 * pixel + 3] = 255;
    }
    Object.assign(canvas, { width: this.width, height: this.height });
    canvas.getContext("2d").putImageData(this.image, 0, 0);
  }
}

/** x and y of four sets of eight points, each spread over the unit disk on a spiral of golden angles. */
const SURROUNDINGS = Float64Array.from({ length: 64 }, (_, k) => {
  const [set, point] = [k >> 4, (k >> 1) & 7];
  const angle = 2.39996 * point + QUARTER * set;
  return Math.sqrt((point + (set + 0.5) / 4) / 8) * (k & 1 ? Math.sin(angle) : Math.cos(angle));
});

