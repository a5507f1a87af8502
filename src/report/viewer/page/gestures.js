// Turns the mouse, fingers and keys on the canvas into calls of a viewer's methods.

const ZOOM_STEP = 1.25;

/** From the middle of the canvas, in its heights. */
function placeOf(event, canvas) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return [(event.clientX - left - width / 2) / height, (event.clientY - top - height / 2) / height];
}

function followPointers(canvas, viewer) {
  const pressed = new Map();
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, placeOf(event, canvas));
  });
  canvas.addEventListener("lostpointercapture", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("pointermove", (event) => {
    const from = pressed.get(event.pointerId);
    if (!from) return;
    const to = placeOf(event, canvas);
    pressed.set(event.pointerId, to);
    const other = [...pressed.values()].find((place) => place !== to);
    if (!other) return viewer.drag(to[0] - from[0], to[1] - from[1], event.shiftKey);
    // The system follows the point between two fingers, and grows with their distance.
    const spread = (place) => Math.hypot(place[0] - other[0], place[1] - other[1]) + 1e-3;
    viewer.drag((to[0] - from[0]) / 2, (to[1] - from[1]) / 2, true);
    viewer.zoom(spread(to) / spread(from), [(to[0] + other[0]) / 2, (to[1] + other[1]) / 2]);
  });
}

function followWheel(canvas, viewer) {
  const zoom = (event) => {
    // Someone who only scrolls past keeps scrolling the page. A pinch on a touchpad comes with Ctrl.
    if (document.activeElement !== canvas && !event.ctrlKey) return;
    event.preventDefault();
    const notch = event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL ? 3 : event.ctrlKey ? 25 : 100;
    viewer.zoom(ZOOM_STEP ** -clamp(event.deltaY / notch, -2, 2), placeOf(event, canvas));
  };
  canvas.addEventListener("wheel", zoom, { passive: false });
}

function followKeys(canvas, viewer) {
  const arrow = (right, down) => (event) => viewer.drag(right / 24, down / 24, event.shiftKey);
  const actions = new Map([
    ["ArrowLeft", arrow(-1, 0)],
    ["ArrowRight", arrow(1, 0)],
    ["ArrowUp", arrow(0, -1)],
    ["ArrowDown", arrow(0, 1)],
    ["+", () => viewer.zoom(ZOOM_STEP)],
    ["=", () => viewer.zoom(ZOOM_STEP)],
    ["-", () => viewer.zoom(1 / ZOOM_STEP)],
    [" ", () => viewer.play(!viewer.isPlaying)],
    [",", () => viewer.goTo(viewer.index - 1)],
    [".", () => viewer.goTo(viewer.index + 1)],
    ["Home", () => viewer.reset()],
    ...AXES.map((axis) => ["xyz"[axis], () => viewer.lookAlong(axis)]),
  ]);
  canvas.addEventListener("keydown", (event) => {
    if (!actions.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions.get(event.key)(event);
  });
}

