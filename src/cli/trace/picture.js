// A layout as SVG. Boxes are drawn once and then scaled; words and marks are drawn for each view.

/** Past this many moves, a graph shows only those of the solution and of the selected state. */
const MOST_WIRES = 600;
/** Best play through more states than this is drawn thinly, so as not to cover the picture. */
const MOST_BOLD = 50;
/** The most states that a search outlines. */
const MOST_MATCHES = 500;

function ruled({ x, y, width, height, across, down }) {
  const rows = range(Math.round(height / down)).map((row) => `M${x} ${y + row * down}h${width}`);
  const columns = range(Math.round(width / across)).map((n) => `M${x + n * across} ${y}v${height}`);
  const lines = svg("path", { d: rows.concat(columns).join("") });
  return svg("g", { class: "ruled spare" }, rect({ x, y, width, height }), lines);
}

/** A box with this much added on each side. */
const grown = ({ x, y, width, height }, across, down = across) => {
  return { x: x - across, y: y - down, width: width + 2 * across, height: height + 2 * down };
};

class Picture {
  constructor(layout, algebra) {
    Object.assign(this, { layout, algebra, heat: heatScale(layout, algebra) });
    const cell = ({ id }) => {
      const box = layout.boxes[id];
      const gap = Math.min(box.width, box.height) / 30;
      return rect(grown(box, -gap), { class: `cell ${this.heat.colours[id]}`, "data-state": id });
    };
    /** The states that each step fills in, and their boxes. */
    this.members = buckets(states, order.steps, (state) => state.step - 1);
    this.groups = this.members.map((members) => svg("g", {}, members.map(cell)));
    const moves = states.reduce((sum, state) => sum + state.moves.length, 0);
    const wired = layout.wired && moves <= MOST_WIRES ? states : [];
    const web = this.wires(
      "",
      wired,
      (state) => state.moves,
      (box) => box,
    );
    const frames = layout.frames.map((frame) => rect(frame, { class: "frame" }));
    this.scaled = svg("g", {}, frames, layout.spares.map(ruled), web, this.groups);
    this.overlay = svg("g", {});
    byId("picture").replaceChildren(this.scaled, this.overlay);
  }

  /** One path for the moves that `movesOf` gives for some states, whose boxes `place` maps. */
  wires(kind, members, movesOf, place) {
    const box = (state) => place(this.layout.boxes[state.id]);
    const lines = members.flatMap((state) =>
      movesOf(state).map((move) => wire(this.layout, box(state), move.children.map(box))),
    );
    return svg("path", { class: `wire ${kind}`, d: lines.join("") });
  }

  /** Shows a `view` as the `camera` sees it. */
  draw(view, camera) {
    const { layout } = this;
    const { step, selected, solution, matches } = view;
    const [[across, down], [left, top]] = [camera.scale, camera.offset];
    this.scaled.setAttribute("transform", `matrix(${across} 0 0 ${down} ${left} ${top})`);
    this.groups.forEach((group, nth) => group.classList.toggle("pending", nth >= step));

    const place = (box) => camera.project(box);
    const outlines = (kind, members) =>
      members.map((state) => {
        const box = place(layout.boxes[state.id]);
        const margin = (side) => Math.max(kind === "selected" ? 2.5 : 0, (5 - side) / 2);
        return rect(grown(box, margin(box.width), margin(box.height)), { class: kind, rx: 2 });
      });
    const best = [...new Set(solution)].filter((state) => state.step <= step);
    const crowded = Boolean(game) && best.length > MOST_BOLD;
    const legible = ({ id }) => place(layout.boxes[id]).height >= SMALLEST;
    this.overlay.classList.toggle("crowded", crowded);
    const chosen = selected?.step <= step ? [selected] : [];
    const live = (state) => state.moves.filter((move) => move.value !== null);
    const marks = svg(
      "g",
      { class: "marks" },
      outlines("match", matches.states.slice(0, MOST_MATCHES)),
      outlines(
        "child",
        chosen.flatMap(live).flatMap((move) => move.children),
      ),
      outlines("best", crowded ? best.filter(legible) : best),
      outlines("selected", selected ? [selected] : []),
    );
    this.overlay.replaceChildren(
      this.wires("chosen", chosen, live, place),
      this.wires("best", layout.joined ? best : [], followed, place),
      marks,
      svg("g", {}, this.words(step, camera), captions(layout, camera)),
      ...axes(layout, camera, selected),
    );
  }

  /** The words in the boxes that are in view and large enough. */
  words(step, camera) {
    return states.flatMap((state) => {
      const { tag, absent, ...place } = this.layout.boxes[state.id];
      const box = camera.project(place);
      if (absent || box.height < SMALLEST || !camera.shows(box)) return [];
      const known = state.step <= step;
      // Under `Any` the colour says it all, which leaves the room to the tag.
      const mute = !known || state.value === null || (this.algebra === existence && tag);
      const lines = lettering(state, box, tag, mute ? "" : this.algebra.ofState(state));
      const colour = known ? this.heat.colours[state.id] : "unknown";
      return lines.length > 0 ? [svg("g", { class: `words ${colour}` }, lines)] : [];
    });
  }

  /** The state nearest to a point of the stage, unless that is further than a fingertip. */
  stateNear([x, y], camera) {
    const gap = (at, start, length) => Math.max(0, start - at, at - start - length);
    const distances = this.layout.boxes.map((place) => {
      const box = camera.project(place);
      return place.absent
        ? Infinity
        : Math.hypot(gap(x, box.x, box.width), gap(y, box.y, box.height));
    });
    const nearest = least(distances);
    return nearest <= 16 ? states[distances.indexOf(nearest)] : undefined;
  }
}
