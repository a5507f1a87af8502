// Unpacks what film.cpp and columns.cpp have packed.

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let k = 0; k < text.length; k++) bytes[k] = text.charCodeAt(k);
  return new DataView(bytes.buffer);
}

/** A function that keeps its result for the last argument. */
function rememberLast(compute) {
  let last;
  return (argument) => {
    if (last === undefined || last.argument !== argument) last = { argument, result: compute(argument) };
    return last.result;
  };
}

class Film {
  constructor(packed) {
    this.isFlat = packed.dimensions === 2;
    this.particles = packed.particles;
    this.viewpoint = packed.viewpoint;
    this.palette = packed.palette.map((css) => parseInt(css.slice(1), 16));
    this.leading = packed.leading;
    this.labels = new Map(Object.entries(packed.labels));
    this.arrays = packed.arrays.map(bytesOf);
    this.frames = packed.frames.map((frame) => ({ ...frame, quantities: new Map(frame.quantities) }));
    this.quantityNames = [...new Set(this.frames.flatMap((frame) => [...frame.quantities.keys()]))];

    const ends = bytesOf(packed.bonds);
    /** The two particles of each bond in turn. */
    this.bonds = Uint32Array.from({ length: ends.byteLength / 4 }, (_, k) => ends.getUint32(4 * k, true));

    // Disks get a box of a little depth, so that all else can treat them as spheres.
    for (const { box } of this.isFlat ? this.frames : []) {
      const depth = 1e-6 * box.edges[0][0];
      box.edges[2] = [0, 0, depth];
      box.corner[2] = -depth;
    }
    this.particlesOf = rememberLast((frame) => ({
      position: frame.position.map((column) => this.values(column)),
      diameter: this.values(frame.diameter),
    }));
    this.boundsOf = rememberLast((stage) => this.boundsOfStage(stage));
  }

  /** Those of every `stride`th particle, with NaN where one has none. */
  values({ low, step, width, array }, stride = 1) {
    const values = new Float64Array(Math.ceil(this.particles / stride)).fill(low);
    const codes = this.arrays[array];
    const noValue = 256 ** width - 1;
    for (let k = 0; width > 0 && k < values.length; k++) {
      const code = width === 1 ? codes.getUint8(k * stride) : codes.getUint16(2 * k * stride, true);
      values[k] = code === noValue ? NaN : low + step * code;
    }
    return values;
  }

  /** An upright box, from the anchor, that holds all of a stage, so that the view stays still as it plays. */
  boundsOfStage(stage) {
    const frames = this.frames.filter((frame) => frame.stage === stage);
    const corners = frames.flatMap(({ box }) => cornersOf(box).map((corner) => minus(corner, box.anchor)));
    const extreme = (pick) => AXES.map((k) => pick(...corners.map((at) => at[k])));
    const [low, high] = [extreme(Math.min), extreme(Math.max)];
    const overhang = Math.max(...frames.map((frame) => frame.diameter.high)) / 2;
    return { low, high, overhang, isBall: frames[0].box.container?.direction.includes(1) === false };
  }
}

