// Vectors are arrays of three numbers. The files of this folder become one script: see CMakeLists.txt.

const AXES = [0, 1, 2];
const ZERO = [0, 0, 0];

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const plus = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const times = (factor, a) => [factor * a[0], factor * a[1], factor * a[2]];
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => AXES.map((k) => a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3]);
const unit = (a) => times(1 / Math.hypot(...a), a);
const along = (axis) => AXES.map((k) => (k === axis ? 1 : 0));

/** The sum of so many of each of three vectors. */
const combine = (counts, vectors) => AXES.reduce((sum, k) => plus(sum, times(counts[k], vectors[k])), ZERO);

/** The eight corners of a box. Bit k of a corner's index says whether edge k leads to it. */
const cornersOf = ({ corner, edges }) =>
  Array.from({ length: 8 }, (_, bits) => plus(corner, combine(AXES.map((k) => (bits >> k) & 1), edges)));

/** Three vectors whose products with a displacement say how many of each edge it holds. */
const reciprocalOf = (edges) =>
  AXES.map((k) => {
    const normal = cross(edges[(k + 1) % 3], edges[(k + 2) % 3]);
    return times(1 / dot(normal, edges[k]), normal);
  });

