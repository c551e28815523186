// Which part of a layout is on the stage, and at what scale. Pairs are across and then down.

/** The room that an axis takes for its title, and for a row of ticks. */
const [TITLE_ROOM, TICK_ROOM] = [20, 24];
/** The further room for a row of numbers over the ticks. */
const NUMBER_ROOM = 15;
/** The most letters of a tick. */
const TICK_LETTERS = 14;
/** The most by which a small picture grows to fill the stage. */
const LARGEST_FIT = 1.5;

class Camera {
  /** It starts with the whole `layout` on a `stage` of this `{ width, height }`. */
  constructor(layout, stage) {
    this.stage = stage;
    const { across, down, captions, boxes, stretches } = layout;
    const letters = Math.min(TICK_LETTERS, most(down?.ticks.map(({ text }) => text.length) ?? []));
    const [side, band] = [
      down ? TITLE_ROOM + widthOf(Math.max(1, letters)) : 0,
      TITLE_ROOM + TICK_ROOM + (across?.numbered ? NUMBER_ROOM : 0),
    ];
    /** The room for the axes: to the left, above and below. */
    this.gutters = {
      left: side,
      top: across && !across.below ? band : 0,
      bottom: across?.below ? band : 0,
    };
    const pad = captions.length > 0 ? 24 : 8;
    /** The two corners of the area for the picture. */
    this.near = [side + pad, this.gutters.top + pad];
    this.far = [stage.width - 12, stage.height - this.gutters.bottom - pad];
    const { x, y, width, height } = layout.bounds();
    [this.origin, this.size] = [
      [x, y],
      [width, height],
    ];
    const fits = this.size.map(
      (size, axis) => Math.max(1, this.far[axis] - this.near[axis]) / size,
    );
    /** No axis is scaled by less than its floor. */
    this.floors = fits.map((fit) => (stretches ? Math.min(fit, LARGEST_FIT) : 0));
    this.limits = [
      Math.min(...fits, LARGEST_FIT),
      Math.max(4, 220 / least(boxes.map((box) => box.width))),
    ];
    this.offset = [0, 0];
    this.fit();
  }

  get scale() {
    return this.floors.map((floor) => Math.max(floor, this.zoom));
  }

  get middle() {
    return this.near.map((near, axis) => (near + this.far[axis]) / 2);
  }

  get fitted() {
    return this.zoom === this.limits[0];
  }

  /** Where a box of the layout is on the stage. */
  project({ x, y, width = 0, height = 0 }) {
    const [[across, down], [left, top]] = [this.scale, this.offset];
    return {
      x: x * across + left,
      y: y * down + top,
      width: width * across,
      height: height * down,
    };
  }

  /** Whether a box on the stage can be seen. */
  shows({ x, y, width, height }) {
    return x + width > 0 && x < this.stage.width && y + height > 0 && y < this.stage.height;
  }

  fit() {
    this.zoom = this.limits[0];
    this.pan([0, 0]);
  }

  /** Moves the picture as far as its edges allow. One that is smaller than the stage is centred. */
  pan(shift) {
    this.offset = this.scale.map((scale, axis) => {
      const low = this.far[axis] - (this.origin[axis] + this.size[axis]) * scale;
      const high = this.near[axis] - this.origin[axis] * scale;
      return low > high ? (low + high) / 2 : clamp(this.offset[axis] + shift[axis], low, high);
    });
  }

  /** Zooms, and keeps what is at `point` there. */
  magnify(factor, point) {
    const before = this.scale;
    this.zoom = clamp(this.zoom * factor, ...this.limits);
    const growth = (axis) => this.scale[axis] / before[axis];
    this.pan(point.map((at, axis) => (at - this.offset[axis]) * (1 - growth(axis))));
  }

  /** Pans as little as brings `box` into view, with some room around it. */
  reveal(box) {
    const { x, y, width, height } = this.project(box);
    const shift = (start, length, axis) => {
      const [near, far] = [this.near[axis], this.far[axis]];
      const margin = clamp((far - near - length) / 2, 0, 40);
      return Math.max(near + margin - start, Math.min(0, far - margin - start - length));
    };
    this.pan([shift(x, width, 0), shift(y, height, 1)]);
  }

  /** Centres `box`, and zooms in if it is too small to read. */
  focus(box) {
    const readable = Math.max(0.85, 18 / box.height, 30 / box.width);
    this.zoom = clamp(Math.max(this.zoom, readable), ...this.limits);
    this.pan(centre(this.project(box)).map((at, axis) => this.middle[axis] - at));
  }
}
