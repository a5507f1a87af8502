// Where the system is seen from. There is no perspective, so sizes compare and a crystal's rows line up.

const QUARTER = Math.PI / 2;

/** The directions that lie right, down and towards the eye. The angles are those of viewpoint.hpp. */
function basisOf({ up, turn, elevation }) {
  const axes = [along((up + 1) % 3), along((up + 2) % 3), along(up)];
  const [sin, cos] = [Math.sin(turn), Math.cos(turn)];
  const [rise, level] = [Math.sin(elevation), Math.cos(elevation)];
  return [
    combine([cos, -sin, 0], axes),
    combine([-rise * sin, -rise * cos, -level], axes),
    combine([-level * sin, -level * cos, rise], axes),
  ];
}

class Camera {
  constructor(home) {
    this.home = home;
    this.lookFrom(home);
  }

  /** Also fits the system to the screen. It keeps that scale while it turns. */
  lookFrom(viewpoint) {
    this.viewpoint = { ...viewpoint };
    this.fitted = viewpoint;
    this.zoom = 1;
    /** From the middle of the screen to that of the system, in heights of the screen. */
    this.shift = [0, 0];
  }

  lookAlong(axis) {
    const { up } = this.home;
    this.lookFrom({ up, turn: axis === (up + 1) % 3 ? -QUARTER : 0, elevation: axis === up ? QUARTER : 0 });
  }

  /** This and the next two take lengths on the screen, in its heights. */
  turnBy(right, down) {
    this.viewpoint.turn += Math.PI * right;
    this.viewpoint.elevation = clamp(this.viewpoint.elevation + Math.PI * down, -QUARTER, QUARTER);
  }

  moveBy(right, down) {
    this.shift = [this.shift[0] + right, this.shift[1] + down];
  }

  /** The point `about`, from the middle of the screen, stays where it is. */
  zoomBy(factor, about = [0, 0]) {
    const zoom = clamp(this.zoom * factor, 0.25, 1000);
    this.shift = this.shift.map((shift, k) => about[k] + ((shift - about[k]) * zoom) / this.zoom);
    this.zoom = zoom;
  }

  /** The map into pixels: right and down from the top left corner, and towards the eye. */
  projection({ low, high, overhang, isBall }, anchor, width, height) {
    const half = times(0.5, minus(high, low));
    const reachAlong = (row) => overhang + (isBall ? half[0] : dot(row.map(Math.abs), half));
    const reach = basisOf(this.fitted).map(reachAlong);
    const scale = 0.48 * this.zoom * Math.min(width / reach[0], height / reach[1]);
    const basis = basisOf(this.viewpoint);
    const direction = (vector) => basis.map((row) => dot(row, vector));
    const middle = [width / 2 + height * this.shift[0], height / 2 + height * this.shift[1], 0];
    const origin = minus(middle, times(scale, direction(plus(anchor, plus(low, half)))));
    return { scale, basis, origin, direction, point: (at) => plus(origin, times(scale, direction(at))) };
  }
}

