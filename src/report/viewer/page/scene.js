// Draws one frame.

const DISK_BOND = 0x1c2430;

/** x, y and z on the screen, for each particle. */
function project(view, [x, y, z]) {
  return view.basis.map((row, k) => {
    const [fromX, fromY, fromZ] = times(view.scale, row);
    return x.map((_, id) => view.origin[k] + fromX * x[id] + fromY * y[id] + fromZ * z[id]);
  });
}

/** The particles roughly from near to far, so that few pixels are coloured and then covered. */
function nearestFirst(z) {
  const layers = 64;
  const near = z.reduce((a, b) => Math.max(a, b));
  const thickness = (near - z.reduce((a, b) => Math.min(a, b))) / (layers - 1) || 1;
  const members = Array.from({ length: layers }, () => []);
  z.forEach((depth, id) => members[Math.round((near - depth) / thickness)].push(id));
  return members;
}

/** Each particle has its half of a bond, so one that crosses a periodic face leaves the box on both sides. */
function drawBonds(raster, view, film, frame, screen, colours) {
  const { position, diameter } = film.particlesOf(frame);
  const { edges, periodic } = frame.box;
  const reciprocal = reciprocalOf(edges);
  const seenEdges = edges.map((edge) => times(view.scale, view.direction(edge)));
  // Those of disks lie on top of them.
  const lift = film.isFlat ? view.scale * frame.diameter.high : 0;
  const seen = (id) => [screen[0][id], screen[1][id], screen[2][id] + lift];
  for (let bond = 0; bond < film.bonds.length; bond += 2) {
    const [first, second] = [film.bonds[bond], film.bonds[bond + 1]];
    const apart = position.map((coordinate) => coordinate[second] - coordinate[first]);
    let whole = minus(seen(second), seen(first));
    for (const k of AXES) {
      const turns = periodic[k] ? Math.round(dot(apart, reciprocal[k])) : 0;
      if (turns !== 0) whole = minus(whole, times(turns, seenEdges[k]));
    }
    const radius = (film.isFlat ? 0.07 : 0.13) * view.scale * Math.min(diameter[first], diameter[second]);
    for (const [id, share] of [[first, 0.5], [second, -0.5]]) {
      if (colours[id] === HIDDEN) continue;
      const colour = film.isFlat ? DISK_BOND : mix(colours[id], WHITE, 0.35);
      raster.rod(seen(id), plus(seen(id), times(share, whole)), radius, colour, film.isFlat);
    }
  }
}

/** `size` scales the particles. A `slice` keeps those with centres from `low` to `high` along its `axis`. */
function drawScene(raster, view, film, frame, { colouring, size, slice }) {
  const { position, diameter } = film.particlesOf(frame);
  const colours = colouring.colours(frame);
  if (slice) {
    position[slice.axis].forEach((height, id) => {
      if (height < slice.low || height > slice.high) colours[id] = HIDDEN;
    });
  }
  const screen = project(view, position);
  const [x, y, z] = screen;
  const toRadius = (size * view.scale) / 2;

  raster.clear();
  for (const layer of nearestFirst(z)) {
    for (const id of layer) {
      if (colours[id] === HIDDEN) continue;
      raster.ball(x[id], y[id], z[id], toRadius * diameter[id], colours[id], film.isFlat);
    }
  }
  drawBonds(raster, view, film, frame, screen, colours);
  const meanRadius = (toRadius * diameter.reduce((a, b) => a + b)) / diameter.length;
  if (!film.isFlat) raster.shadeHollows(Math.max(1.5 * meanRadius, 3 * raster.detail));
  drawWalls(raster, view, frame.box);
  drawEdges(raster, view, frame.box, film.isFlat);
  drawObstacles(raster, view, frame.box, slice);
}

/** Arms in the lower left corner that name the axes. */
function drawAxes(canvas, view, detail) {
  const pen = canvas.getContext("2d");
  pen.setTransform(detail, 0, 0, detail, 38 * detail, canvas.height - 38 * detail);
  Object.assign(pen, { font: "12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  pen.fillStyle = "#ffffffc0";
  pen.arc(0, 0, 36, 0, 2 * Math.PI);
  pen.fill();
  pen.fillStyle = pen.strokeStyle = "#5c6878";
  for (const axis of AXES) {
    const [x, y] = view.direction(along(axis));
    const length = Math.hypot(x, y);
    if (length < 0.1) continue;
    pen.stroke(new Path2D(`M0 0L${20 * x} ${20 * y}`));
    pen.fillText("xyz"[axis], (20 + 8 / length) * x, (20 + 8 / length) * y);
  }
}

