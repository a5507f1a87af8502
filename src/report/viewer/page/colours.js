// Gives particles their colours. A colour is a number, 0xRRGGBB.

const NO_VALUE = 0xb4bac4;
/** In place of the colour of a particle that is not to be drawn. */
const HIDDEN = -1;
/** From low values to high. It grows lighter throughout, so it reads in grey and with any colour vision. */
const RAMP = [0x3b2a80, 0x2f62b0, 0x1f9c9c, 0x74c95c, 0xf7df3a];

const cssColour = (colour) => "#" + colour.toString(16).padStart(6, "0");

function mix(from, to, share) {
  const red = (from >> 16) + share * ((to >> 16) - (from >> 16));
  const green = ((from >> 8) & 255) + share * (((to >> 8) & 255) - ((from >> 8) & 255));
  const blue = (from & 255) + share * ((to & 255) - (from & 255));
  return (red << 16) | (green << 8) | blue;
}

function rampColour(share) {
  const place = clamp(share, 0, 1) * (RAMP.length - 1);
  const stop = Math.min(Math.floor(place), RAMP.length - 2);
  return mix(RAMP[stop], RAMP[stop + 1], place - stop);
}

/** The ends of the ramp for some columns. It leaves out the outer hundredths, which would take most of it. */
function rangeOf(film, columns) {
  const stride = Math.ceil((film.particles * columns.length) / 20000);
  const sample = Float64Array.from(columns.flatMap((column) => [...film.values(column, stride)]))
    .filter(Number.isFinite)
    .sort();
  const least = Math.min(...columns.map((column) => column.low));
  const most = Math.max(...columns.map((column) => column.high));
  const outer = Math.floor(sample.length / 100);
  const [low, high] = [sample[outer], sample[sample.length - 1 - outer]];
  const isCut = outer > 0 && low < high;
  return isCut ? { low, high, least, most } : { low: least, high: most, least, most };
}

/** The colours that one quantity gives. */
class Colouring {
  constructor(film, name) {
    this.film = film;
    this.name = name;
    /** Only if the quantity sorts particles into classes. */
    this.labels = film.labels.get(name);
    this.classColours = this.labels?.map((_, k) => film.palette[k % film.palette.length]);
    this.hiddenClasses = new Set();
    this.rangeOfStage = rememberLast((stage) => {
      const frames = film.frames.filter((frame) => frame.stage === stage && frame.quantities.has(name));
      return rangeOf(film, frames.map((frame) => frame.quantities.get(name)));
    });
  }

  /**
   * That of the frame's stage, so that frames compare. A frame with only a sliver of it, as of a gas that
   * has cooled, gets its own.
   */
  range(frame) {
    const column = frame.quantities.get(this.name);
    const shared = this.rangeOfStage(frame.stage);
    return 5 * (column.high - column.low) < shared.high - shared.low ? rangeOf(this.film, [column]) : shared;
  }

  colours(frame) {
    const colours = new Int32Array(this.film.particles).fill(NO_VALUE);
    if (!frame.quantities.has(this.name)) return colours;
    const { low, high } = this.labels ? {} : this.range(frame);
    this.film.values(frame.quantities.get(this.name)).forEach((value, k) => {
      if (Number.isNaN(value)) return;
      if (this.labels) colours[k] = this.hiddenClasses.has(value) ? HIDDEN : this.classColours[value];
      else colours[k] = rampColour(high > low ? (value - low) / (high - low) : 0.5);
    });
    return colours;
  }
}

