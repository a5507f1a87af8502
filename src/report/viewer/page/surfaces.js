// Draws the box, its walls, the container and the obstacles.

const WALL = 0xe9edf3;
const OBSTACLE = 0xa3b2c9;
const OBSTACLE_OPACITY = 0.62;
const PERIODIC_EDGE = { colour: 0xaab2be, width: 1 };
const WALL_EDGE = { colour: 0x5b6675, width: 1.3 };
const WALL_SEEN_EDGE_ON = { colour: 0x39424f, width: 3 };

/** All that lies behind a plane, on the screen. */
class HalfSpace {
  constructor(view, point, outwards, isWall = false) {
    [this.x, this.y, this.z] = view.direction(unit(outwards));
    this.offset = dot(view.point(point), [this.x, this.y, this.z]);
    this.isWall = isWall;
  }

  cut(ray) {
    const room = this.offset - this.x * ray.x - this.y * ray.y;
    if (this.z > 1e-9) ray.endAt(room / this.z, this);
    else if (this.z < -1e-9) ray.startAt(room / this.z, this);
    else if (room < 0) ray.endAt(-Infinity, this);
  }

  /** Of its outside with a `side` of 1, and its inside with -1. */
  brightness(ray, z, side) {
    return brightness(side * this.x, side * this.y, side * this.z);
  }
}

/** The inside of a cylinder, or of a sphere if its direction is 0. */
class Round {
  constructor(view, { centre, direction, radius }) {
    [this.x, this.y, this.z] = view.point(centre);
    [this.axisX, this.axisY, this.axisZ] = view.direction(direction);
    this.radius = view.scale * radius;
    this.isWall = true;
  }

  cut(ray) {
    const dx = ray.x - this.x;
    const dy = ray.y - this.y;
    const onAxis = dx * this.axisX + dy * this.axisY;
    // The surface is at z + dz, where a dz^2 - 2 b dz + c = 0.
    const a = 1 - this.axisZ * this.axisZ;
    const b = onAxis * this.axisZ;
    const c = dx * dx + dy * dy - onAxis * onAxis - this.radius * this.radius;
    const isEndOn = a < 1e-9;
    if (isEndOn ? c > 0 : b * b < a * c) {
      ray.endAt(-Infinity, this);
    } else if (!isEndOn) {
      const root = Math.sqrt(b * b - a * c);
      ray.startAt(this.z + (b - root) / a, this);
      ray.endAt(this.z + (b + root) / a, this);
    }
  }

  brightness(ray, z, side) {
    const dx = ray.x - this.x;
    const dy = ray.y - this.y;
    const dz = z - this.z;
    const onAxis = dx * this.axisX + dy * this.axisY + dz * this.axisZ;
    const toUnit = side / this.radius;
    return brightness(
      toUnit * (dx - onAxis * this.axisX),
      toUnit * (dy - onAxis * this.axisY),
      toUnit * (dz - onAxis * this.axisZ),
    );
  }
}

/** The part of a pixel's line of sight inside a solid, from `far` to `near`, and the surfaces there. */
class Ray {
  startAt(z, surface) {
    if (z <= this.far) return;
    this.far = z;
    this.farSurface = surface;
  }

  endAt(z, surface) {
    if (z >= this.near) return;
    this.near = z;
    this.nearSurface = surface;
  }

  /** Whether it meets the solid that all these parts have in common. */
  cast(x, y, parts) {
    this.x = x;
    this.y = y;
    this.far = -Infinity;
    this.near = Infinity;
    for (let k = 0; k < parts.length && this.far < this.near; k++) parts[k].cut(this);
    return this.far < this.near;
  }
}

/** Calls `visit(ray, pixel)` wherever a solid is seen, within `margin` of the rectangle around `points`. */
function forEachRay(raster, parts, points, margin, visit) {
  const [[left, right], [top, bottom]] = [raster.width, raster.height].map((size, k) => [
    Math.max(0, Math.ceil(Math.min(...points.map((at) => at[k])) - margin)),
    Math.min(size - 1, Math.max(...points.map((at) => at[k])) + margin),
  ]);
  const ray = new Ray();
  for (let y = top; y <= bottom; y++) {
    for (let x = left; x <= right; x++) {
      if (ray.cast(x, y, parts)) visit(ray, y * raster.width + x);
    }
  }
}

/** The parts of the space that is open to particles. */
function roomOf(view, box) {
  const faces = reciprocalOf(box.edges).flatMap((normal, k) => [
    new HalfSpace(view, box.corner, times(-1, normal), box.walls[k]),
    new HalfSpace(view, plus(box.corner, box.edges[k]), normal, box.walls[k]),
  ]);
  return box.container ? [new Round(view, box.container), ...faces] : faces;
}

/** Fills in the walls behind the particles. Those in front are left clear. */
function drawWalls(raster, view, box) {
  if (!box.container && !box.walls.includes(true)) return;
  forEachRay(raster, roomOf(view, box), cornersOf(box).map(view.point), 0, (ray, pixel) => {
    if (raster.depth[pixel] > -Infinity || !ray.farSurface.isWall) return;
    raster.colour[pixel] = mix(WALL, OBSTACLE, 0.6 * (1 - ray.farSurface.brightness(ray, ray.far, -1)));
  });
}

function drawEdges(raster, view, box, isFlat) {
  const line = (from, to, { colour, width }) =>
    raster.rod(view.point(from), view.point(to), (width * raster.detail) / 2, colour, true);
  if (box.container) return outlineContainer(view, box, isFlat, line);
  const wallStyles = reciprocalOf(box.edges).map((normal, k) => {
    const isEdgeOn = Math.abs(view.direction(unit(normal))[2]) < 1e-3;
    return box.walls[k] && (isEdgeOn ? WALL_SEEN_EDGE_ON : WALL_EDGE);
  });
  const corners = cornersOf(box);
  for (const k of AXES) {
    const beside = wallStyles.filter((_, other) => other !== k);
    const style = [WALL_SEEN_EDGE_ON, WALL_EDGE].find((each) => beside.includes(each)) ?? PERIODIC_EDGE;
    corners.forEach((corner, bits) => bits & (1 << k) || line(corner, corners[bits | (1 << k)], style));
  }
}

function outlineContainer(view, box, isFlat, line) {
  const { centre, direction, radius } = box.container;
  const circle = (middle, first, second, style) => {
    const at = (step) => {
      const angle = (2 * Math.PI * step) / 180;
      return combine([1, radius * Math.cos(angle), radius * Math.sin(angle)], [middle, first, second]);
    };
    for (let step = 0; step < 180; step++) line(at(step), at(step + 1), style);
  };
  const axis = direction.indexOf(1);
  if (axis < 0) return circle(centre, view.basis[0], view.basis[1], isFlat ? WALL_SEEN_EDGE_ON : WALL_EDGE);
  const ends = [-0.5, 0.5].map((share) => plus(centre, times(share, box.edges[axis])));
  const sideways = cross(direction, view.basis[2]);
  const isEndOn = Math.hypot(...sideways) < 1e-3;
  const rim = isEndOn ? WALL_SEEN_EDGE_ON : box.walls[axis] ? WALL_EDGE : PERIODIC_EDGE;
  for (const end of ends) circle(end, along((axis + 1) % 3), along((axis + 2) % 3), rim);
  for (const side of isEndOn ? [] : [-radius, radius])
    line(...ends.map((end) => plus(end, times(side, unit(sideways)))), WALL_EDGE);
}

/** A sphere or cylinder, with those of its periodic images that may reach into the box. */
function imagesOf(obstacle, box) {
  let images = [obstacle];
  reciprocalOf(box.edges).forEach((normal, k) => {
    // A cylinder along a periodic axis is its own image.
    if (!box.periodic[k] || Math.abs(dot(unit(box.edges[k]), obstacle.direction)) > 1 - 1e-9) return;
    const reach = 0.5 + obstacle.radius * Math.hypot(...normal);
    const moved = (image, turns) => ({ ...image, centre: plus(image.centre, times(turns, box.edges[k])) });
    images = images
      .flatMap((image) => [-1, 0, 1].map((turns) => moved(image, turns)))
      .filter(({ centre }) => Math.abs(dot(minus(centre, box.corner), normal) - 0.5) < reach);
  });
  return images;
}

/** They are cut to the box and the slice, and let what is behind them shine through. */
function drawObstacles(raster, view, box, slice) {
  if (box.obstacles.length === 0) return;
  const limits = roomOf(view, box);
  for (const [height, side] of slice ? [[slice.low, -1], [slice.high, 1]] : [])
    limits.push(new HalfSpace(view, times(height, along(slice.axis)), times(side, along(slice.axis))));
  const corners = cornersOf(box).map(view.point);

  const shade = new Int32Array(raster.depth.length).fill(HIDDEN);
  const keepNearest = (ray, pixel) => {
    if (ray.near <= raster.depth[pixel]) return;
    raster.depth[pixel] = ray.near;
    shade[pixel] = mix(BLACK, OBSTACLE, ray.nearSurface.brightness(ray, ray.near, 1));
  };
  for (const obstacle of box.obstacles) {
    if (obstacle.flat) {
      const solidSide = new HalfSpace(view, obstacle.centre, obstacle.direction);
      forEachRay(raster, [solidSide, ...limits], corners, 0, keepNearest);
      continue;
    }
    for (const image of imagesOf(obstacle, box)) {
      const round = new Round(view, image);
      const isSphere = dot(image.direction, image.direction) === 0;
      const [points, margin] = isSphere ? [[view.point(image.centre)], round.radius] : [corners, 0];
      forEachRay(raster, [round, ...limits], points, margin, keepNearest);
    }
  }
  shade.forEach((colour, pixel) => {
    if (colour !== HIDDEN) raster.colour[pixel] = mix(raster.colour[pixel], colour, OBSTACLE_OPACITY);
  });
}

