// Ties the controls of viewer.html to the drawing. Users' names only ever become text nodes.

/** After this many milliseconds without a change, the view is drawn again with finer pixels. */
const REST = 150;

const shortNumber = (value) => {
  const rounded = Number(value.toPrecision(3));
  const isLong = rounded !== 0 && Math.abs(Math.log10(Math.abs(rounded))) > 4;
  return isLong ? rounded.toExponential() : String(rounded);
};

function made(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

class Viewer {
  constructor(figure, film) {
    this.figure = figure;
    this.film = film;
    this.canvas = figure.querySelector("canvas");
    this.camera = new Camera(film.viewpoint);
    this.colourings = new Map(film.quantityNames.map((name) => [name, new Colouring(film, name)]));
    this.index = film.frames.length - 1;
    this.isPlaying = false;
    /** By their detail. */
    this.rasters = new Map();

    this.setUpControls();
    for (const follow of [followPointers, followWheel, followKeys]) follow(this.canvas, this);
    new ResizeObserver(() => this.update()).observe(this.canvas);
    this.update();
  }

  control(name) {
    return this.figure.querySelector(`[name=${name}]`);
  }

  get frame() {
    return this.film.frames[this.index];
  }

  /** Until a quantity is chosen, frames that lack the leading one show their species in place of grey. */
  get colouring() {
    const leading = this.frame.quantities.has(this.film.leading) ? this.film.leading : "species";
    return this.colourings.get(this.chosenQuantity ?? leading);
  }

  setUpControls() {
    const { film, figure } = this;
    const on = (name, type, act) => {
      for (const control of figure.querySelectorAll(`[name=${name}]`))
        control.addEventListener(type, () => act(control));
    };
    figure.classList.toggle("flat", film.isFlat);
    figure.querySelector(".player").hidden = film.frames.length === 1;
    this.control("frame").max = film.frames.length - 1;
    for (const name of film.quantityNames) this.control("quantity").add(new Option(name, name));
    for (const axis of film.isFlat ? [0, 1] : AXES) this.control("slice").add(new Option("xyz"[axis], axis));
    // Spheres at their full size would hide the bonds between them.
    if (film.bonds.length > 0 && !film.isFlat) this.control("size").value = 60;

    on("play", "click", () => this.play(!this.isPlaying));
    on("frame", "input", (slider) => this.goTo(slider.valueAsNumber));
    on("quantity", "change", (menu) => {
      this.chosenQuantity = menu.value;
      this.update();
    });
    on("slice", "change", () => this.update());
    for (const name of ["place", "width", "size"]) on(name, "input", () => this.update());
    on("along", "click", (button) => this.lookAlong(Number(button.value)));
    on("in", "click", () => this.zoom(ZOOM_STEP));
    on("out", "click", () => this.zoom(1 / ZOOM_STEP));
    on("reset", "click", () => this.reset());
  }

  drag(right, down, moves) {
    if (moves || this.film.isFlat) this.camera.moveBy(right, down);
    else this.camera.turnBy(right, down);
    this.update();
  }

  zoom(factor, about) {
    this.camera.zoomBy(factor, about);
    this.update();
  }

  lookAlong(axis) {
    this.camera.lookAlong(this.film.isFlat ? 2 : axis);
    this.update();
  }

  reset() {
    this.camera.lookFrom(this.camera.home);
    this.update();
  }

  goTo(index) {
    this.index = clamp(index, 0, this.film.frames.length - 1);
    this.play(false);
  }

  play(isPlaying) {
    this.isPlaying = isPlaying && this.film.frames.length > 1;
    clearTimeout(this.nextFrame);
    this.nextFrame = undefined;
    this.update();
  }

  /** Null if there is none. */
  slice() {
    const axis = Number(this.control("slice").value);
    if (axis < 0) return null;
    const { low, high } = this.film.boundsOf(this.frame.stage);
    const [place, width] = ["place", "width"].map((name) => this.control(name).valueAsNumber);
    const height = (share) =>
      this.frame.box.anchor[axis] + low[axis] + clamp(share, 0, 1) * (high[axis] - low[axis]);
    return { axis, low: height(place - width / 2), high: height(place + width / 2) };
  }

  /** Draws at the browser's next chance. The next frame waits for that, so a view out of sight rests. */
  update() {
    this.canvas.setAttribute("aria-busy", "true");
    this.describe();
    clearTimeout(this.refinement);
    this.request ??= requestAnimationFrame(() => {
      this.request = undefined;
      // A film lasts four seconds, if that means from 2 to 20 frames a second.
      const interval = clamp(4000 / this.film.frames.length, 50, 500);
      if (this.isPlaying) this.nextFrame ??= setTimeout(() => this.advance(), interval);
      const isQuick = this.fineMilliseconds < 25;
      this.draw(isQuick ? 2 : 1);
      if (!isQuick && !this.isPlaying) this.refinement = setTimeout(() => this.draw(2), REST);
    });
  }

  advance() {
    this.nextFrame = undefined;
    this.index = (this.index + 1) % this.film.frames.length;
    this.update();
  }

  draw(detail) {
    const { canvas, film, frame } = this;
    const width = detail * Math.max(canvas.clientWidth, 1);
    const height = detail * Math.max(canvas.clientHeight, 1);
    const begun = performance.now();
    let raster = this.rasters.get(detail);
    if (raster?.width !== width || raster.height !== height) raster = new Raster(width, height, detail);
    this.rasters.set(detail, raster);
    const view = this.camera.projection(film.boundsOf(frame.stage), frame.box.anchor, width, height);
    const size = this.control("size").valueAsNumber / 100;
    drawScene(raster, view, film, frame, { colouring: this.colouring, size, slice: this.slice() });
    raster.showOn(canvas);
    drawAxes(canvas, view, detail);
    if (detail === 1) return;
    this.fineMilliseconds = performance.now() - begun;
    canvas.setAttribute("aria-busy", "false");
  }

  /** Brings the words around the canvas up to date. */
  describe() {
    const slice = this.slice();
    const size = this.control("size").value;
    this.figure.querySelector("figcaption").textContent = this.frame.title;
    this.figure.querySelector(".slicing").hidden = !slice;
    this.control("play").textContent = this.isPlaying ? "Pause" : "Play";
    this.control("frame").value = this.index;
    this.control("counter").value = `${this.index + 1} / ${this.film.frames.length}`;
    this.control("scale").value = size === "100" ? "To scale" : `${size}% of the true diameters`;
    if (slice) {
      const [low, high] = [slice.low, slice.high].map(shortNumber);
      this.control("limits").value = `${"xyz"[slice.axis]} from ${low} to ${high}`;
    }

    const { colouring } = this;
    this.control("quantity").value = colouring.name;
    const key = this.figure.querySelector(".key");
    if (!this.frame.quantities.has(colouring.name)) {
      key.replaceChildren(`This frame has no ${colouring.name}.`);
    } else if (!colouring.labels) {
      key.replaceChildren(...rampKey(colouring.range(this.frame)));
    } else {
      // The boxes stay as they are, since one of them may have the focus.
      colouring.key ??= classKey(colouring, () => this.update());
      if (key.firstChild !== colouring.key) key.replaceChildren(colouring.key);
    }
  }
}

function rampKey({ low, high, least, most }) {
  const end = (value, extreme, sign) =>
    (shortNumber(value) === shortNumber(extreme) ? "" : sign) + shortNumber(value);
  const ramp = made("div", { className: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${RAMP.map(cssColour)})`;
  const ends = [end(low, least, "≤ "), end(high, most, "≥ ")].map((text) => made("span", {}, text));
  return [ramp, made("div", { className: "ends" }, ...ends)];
}

/** A box to tick for each class, which shows or hides it. */
function classKey(colouring, changed) {
  const entries = colouring.labels.map((label, k) => {
    const box = made("input", { type: "checkbox", checked: true });
    box.style.accentColor = cssColour(colouring.classColours[k]);
    box.addEventListener("change", () => {
      if (!colouring.hiddenClasses.delete(k)) colouring.hiddenClasses.add(k);
      changed();
    });
    return made("label", {}, box, label);
  });
  return made("div", {}, ...entries);
}

{
  const holder = document.currentScript.parentElement;
  const film = new Film(JSON.parse(document.currentScript.previousElementSibling.textContent));
  const figure = made("figure", { className: "live" }, holder.querySelector("template").content);
  new Viewer(figure, film);
  holder.querySelector("figure").replaceWith(figure);
}
