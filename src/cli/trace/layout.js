// Where everything goes. A layout is pure geometry, in pixels at the natural size.

/** Past this many cells in a layer, dense storage is given as a number and not drawn. */
const MOST_CELLS = 20_000;
/** The most squares along a side of a heat map. */
const LONGEST_SIDE = 256;
/** The size of the font in a box, and the height of a box with one line. */
const [FONT, LINE] = [12, 24];
const ONWARD = "A value is for the rest of the way, from its state to the end.";

class Layout {
  /** For each state's id: `{ x, y, width, height }`, and a `tag` to show beside its value. */
  boxes = [];
  /** Outlines, behind the boxes. */
  frames = [];
  /** Areas ruled into the cells of dense storage: a box with `across` and `down`, a cell's size. */
  spares = [];
  /**
   * `{ x, y, text, anchor, shift }`, where `shift` moves the text by pixels of the screen.
   * One with a `width` shows its `short` text while the full one is wider than that.
   */
  captions = [];
  /**
   * The axes, which stay in view: `{ title, ticks }`. A tick is `{ at, text }`, and `covers` tells
   * whether it belongs to a state. The one `across` may stand `below` the picture, or be `numbered`:
   * each of its ticks then has a `number` over its text.
   */
  across = null;
  down = null;
  /** Whether links leave boxes by their sides, as in a graph, or run from centre to centre. */
  wired = false;
  /** Whether the boxes of a solution are near enough to be joined by lines. */
  joined = true;
  /** Whether width and height may be scaled apart, so that a long picture fills the stage. */
  stretches = true;
  /** How to read the picture. */
  note = "";

  caption(x, y, text, anchor, shift, abridged = {}) {
    this.captions.push({ x, y, text: String(text), anchor, shift, ...abridged });
  }

  /** Rules `size` square cells into rows of `columns`; the last row may be short. */
  rule(x, y, size, columns, side) {
    const [height, cell] = [Math.floor(size / columns) * side, { x, across: side, down: side }];
    this.spares.push({ ...cell, y, width: columns * side, height });
    this.spares.push({ ...cell, y: y + height, width: (size % columns) * side, height: side });
  }

  /** Whether the frames have room that no state takes. */
  hasGaps() {
    const area = (boxes) => boxes.reduce((sum, box) => sum + box.width * box.height, 0);
    return (
      area(this.frames) > area(this.boxes.filter((box, id) => !box.absent && id !== start?.id)) + 1
    );
  }

  /** The box that holds all others. */
  bounds() {
    const all = [
      ...this.boxes.filter(Boolean),
      ...this.frames,
      ...this.spares,
      { x: 0, y: 0, width: 1, height: 1 },
    ];
    const [x, y] = [least(all.map((box) => box.x)), least(all.map((box) => box.y))];
    const width = most(all.map((box) => box.x + box.width)) - x;
    return { x, y, width, height: most(all.map((box) => box.y + box.height)) - y };
  }
}

/** The `nth` of the equal parts of `box`, in rows. */
function part(box, nth, columns, rows) {
  const [width, height] = [box.width / columns, box.height / rows];
  const [column, row] = [nth % columns, Math.floor(nth / columns)];
  return { x: box.x + column * width, y: box.y + row * height, width, height };
}

/** The columns and rows of the squarest table with `size` cells. */
function squarest(size) {
  const columns = Math.ceil(Math.sqrt(size));
  return [columns, Math.ceil(size / columns)];
}

const centre = ({ x, y, width, height }) => [x + width / 2, y + height / 2];
const drawable = (room) => room.size !== null && Number(room.size) <= MOST_CELLS;
const widthOf = (letters) => letters * FONT * LETTER + 14;
/** The letters that the longest value needs, within reason. */
const VALUE_LETTERS = clamp(most(states.map(({ value }) => value?.length ?? 0)), 3, 7);

/** `stage` is the `{ width, height }` that can be seen at once. */
function layOut(dense, stage) {
  return { layers: layered, spans: triangle, lattice, graph }[shape](dense, stage);
}

function layered(dense, stage) {
  const placed = states.filter((state) => state !== start);
  const layers = buckets(placed, last + 1, (state) => state.level);
  for (const layer of layers) layer.sort((a, b) => a.cell - b.cell);
  const layout = layersAlone(layers, dense, stage);
  if (start) placeStart(layout, layers[0]);
  return layout;
}

/** The start stands to the left of the states in the `first` layer, or in their column if there are none. */
function placeStart(layout, first) {
  const { x, y, height } = layout.bounds();
  const width = widthOf(start.name.length);
  const column = first.length === 0 ? layout.across?.ticks[0].at : undefined;
  const left = column === undefined ? x - width - 40 : column - width / 2;
  layout.boxes[start.id] = { x: left, y: y + height / 2 - 22, width, height: 44, tag: start.name };
}

function layersAlone(layers, dense, stage) {
  const numbered = run.rooms?.every(drawable) && layers.flat().every(({ cell }) => cell !== null);
  if (numbered && run.rooms.every((room) => room.extents)) {
    const axes = run.rooms[0].extents.length;
    if (axes === 1) return table(layers, dense);
    const longest = most(run.rooms.flatMap((room) => room.extents));
    if (axes > 1 && longest <= LONGEST_SIDE) return panels(layers, dense, stage);
  }
  const layout = dense && numbered ? tiles(layers) : columns(layers);
  layout.across = layerAxis(layout.across.ticks.map((tick) => tick.at));
  layout.note = `A column is a layer. ${ONWARD}`;
  if (dense && run.rooms?.every(drawable) === false)
    layout.note += " Dense has too many cells to draw.";
  return layout;
}

/** The axis of layers whose columns have these `middles`. */
function layerAxis(middles) {
  const tick = (at, layer) => ({
    at,
    number: String(layer),
    text: layerNoun ? (layerElement(layer) ?? BARE_LAYER) : String(layer),
    covers: ({ level }) => level === layer,
  });
  return {
    title: layerNoun ? `layer, and under it the ${layerNoun}` : "layer",
    numbered: Boolean(layerNoun),
    ticks: middles.map(tick),
  };
}

/** A grid of one axis: a table with a column for each layer. */
function table(layers, dense) {
  const layout = new Layout();
  const across = Math.max(64, widthOf(VALUE_LETTERS));
  const pitch = across + (start ? 28 : 12);
  for (const [layer, members] of layers.entries()) {
    if (start && layer === 0 && members.length === 0) continue;
    const height = run.rooms[layer].extents[0] * LINE;
    const frame = { x: layer * pitch, y: 0, width: across, height };
    layout.frames.push(frame);
    if (dense) layout.spares.push({ ...frame, across, down: LINE });
    for (const { id, cell } of members)
      layout.boxes[id] = { ...frame, y: cell * LINE, height: LINE };
  }
  layout.across = layerAxis(layers.map((_, layer) => layer * pitch + across / 2));
  // A row's number need not be in the input's units, but the name of a state in it is.
  const tallest = most(run.rooms.map((room) => room.extents[0]));
  const rows = buckets(layers.flat(), tallest, ({ cell }) => cell);
  const ticks = rows.flatMap((members, row) => {
    const text = run.axes[1]?.elements[row] ?? members[0]?.name;
    return text ? [{ at: (row + 0.5) * LINE, text, covers: ({ cell }) => cell === row }] : [];
  });
  layout.down = { title: run.axes[1]?.name ?? "state", ticks };
  layout.note = `A column is a layer. ${ONWARD}`;
  return layout;
}

/**
 * A grid of more axes: a heat map of the first two for each layer. States that differ only on
 * further axes share a square: evenly, or under dense storage each in the cell that is its own.
 */
function panels(layers, dense, stage) {
  const layout = new Layout();
  const [tall, wide] = [0, 1].map((axis) => most(run.rooms.map((room) => room.extents[axis])));
  const side = 48;
  const [pitchX, pitchY] = [(wide * 1.2 + 1) * side, (tall * 1.3 + 1) * side];
  const fitting = (abreast) =>
    Math.min(
      stage.width / abreast / pitchX,
      stage.height / Math.ceil(layers.length / abreast) / pitchY,
    );
  const fits = range(layers.length).map((nth) => fitting(nth + 1));
  const abreast = fits.indexOf(most(fits)) + 1;
  for (const [layer, members] of layers.entries()) {
    const [rows, columns, ...further] = run.rooms[layer].extents;
    const rest = further.reduce((product, extent) => product * extent, 1);
    const [x, y] = [(layer % abreast) * pitchX, Math.floor(layer / abreast) * pitchY];
    const frame = { x, y, width: columns * side, height: rows * side };
    layout.frames.push(frame);
    if (dense) layout.spares.push({ ...frame, across: side, down: side });
    const squares = buckets(members, rows * columns, (state) => Math.floor(state.cell / rest));
    for (const [nth, sharers] of squares.entries()) {
      const square = part(frame, nth, columns, rows);
      for (const [turn, { id, cell }] of sharers.entries()) {
        const [place, size] = dense ? [cell % rest, rest] : [turn, sharers.length];
        layout.boxes[id] = part(square, place, ...squarest(size));
      }
    }
    layout.caption(x, y, layerTitle(layer), "start", [0, -6], {
      width: pitchX,
      short: `layer ${layer}`,
    });
    const tick = (axis, position) => run.axes[axis]?.elements[position] ?? position;
    for (const row of range(rows)) {
      layout.caption(x, y + (row + 0.5) * side, tick(1, row), "end", [-4, 4]);
    }
    for (const column of range(columns)) {
      layout.caption(
        x + (column + 0.5) * side,
        y + frame.height,
        tick(2, column),
        "middle",
        [0, 13],
      );
    }
  }
  // Where captions collide the first is kept, so the headings go first.
  layout.captions.sort((a, b) => (b.anchor === "start") - (a.anchor === "start"));
  const [first, second, ...others] = run.rooms[0].extents.map(
    (_, axis) => run.axes[axis + 1]?.name ?? `axis ${axis + 1}`,
  );
  layout.note = `A map is a layer, with ${first} running down and ${second} across.`;
  if (others.length > 0)
    layout.note += ` States that differ only in ${others.join(", ")} share a square.`;
  return Object.assign(layout, { joined: false, stretches: false });
}

/** Lists of states from left to right, as named boxes. */
function columns(lists, centred = false) {
  const layout = new Layout();
  const tallest = most(lists.map((list) => list.length));
  // Short lists leave room for a name above its value.
  const stacked = tallest <= 10;
  const height = stacked ? 44 : LINE;
  const pitch = clamp(480 / tallest, height + 3, 80);
  const ticks = [];
  let x = 0;
  for (const list of lists) {
    const longest = most(list.map((state) => tagOf(state).length));
    const letters = stacked ? Math.max(longest, VALUE_LETTERS) : longest + 1 + VALUE_LETTERS;
    const width = clamp(widthOf(letters), 48, 440);
    const top = centred ? ((tallest - list.length) / 2) * pitch : 0;
    ticks.push({ at: x + width / 2 });
    for (const [turn, state] of list.entries()) {
      layout.boxes[state.id] = { x, y: top + turn * pitch, width, height, tag: tagOf(state) };
    }
    x += width + 56;
  }
  return Object.assign(layout, { wired: true, across: { ticks } });
}

/** Layers as blocks of tiles, each state among all the cells of its layer. */
function tiles(layers) {
  const layout = new Layout();
  const sizes = run.rooms.map((room) => Number(room.size));
  const [abreast, side] = [Math.ceil(Math.sqrt(most(sizes) / 5)), widthOf(VALUE_LETTERS)];
  const width = abreast * side;
  const ticks = layers.map((members, layer) => {
    const row = { x: layer * (width * 1.15 + 20), y: 0, width, height: side };
    layout.rule(row.x, 0, sizes[layer], abreast, side);
    for (const { id, cell } of members) layout.boxes[id] = part(row, cell, abreast, 1);
    return { at: centre(row)[0] };
  });
  return Object.assign(layout, { across: { ticks } });
}

/** Any hypergraph: each state stands to the right of all that depend on it. */
function graph(dense) {
  const lists = buckets(states, most(ranks.concat(0)) + 1, ({ id }) => ranks[id]);
  const layout = columns(lists, true);
  const turnsAt = ({ at }, rank) => {
    const text = [...new Set(lists[rank].map(({ turn }) => turn))].join(", ");
    return { at, text, covers: ({ id }) => ranks[id] === rank };
  };
  layout.across = game ? { title: "turn", ticks: layout.across.ticks.map(turnsAt) } : null;
  layout.note = `Moves lead from left to right. ${ONWARD}`;
  if (dense && run.rooms?.every(drawable)) {
    const spare = Math.max(0, Number(run.rooms[0].size) - states.length);
    const y = layout.bounds().height + 80;
    layout.caption(0, y, `${plural(spare, "cell")} that no root reaches`, "start", [0, -6]);
    layout.rule(0, y, spare, Math.max(50, squarest(spare)[0]), 12);
  } else if (dense && run.rooms) {
    layout.note += " Dense has too many cells to draw.";
  }
  return layout;
}

/** Spans: the whole sequence on top, each span over its middle, and in it a box for each kind. */
function triangle(dense) {
  const layout = new Layout();
  const [rows, columns] = squarest(Math.max(1, depth));
  const tagged = depth > 1 ? Math.min(8, most(kinds.map((kind) => kind.length))) + 1 : 0;
  const letters = run.goal === "Any" ? Math.max(3, tagged) : tagged + VALUE_LETTERS;
  const [width, height] = [columns * widthOf(letters), rows * (depth > 1 ? 20 : 32)];
  const [pitchX, pitchY] = [width * 1.12, height + 12];
  const frame = (start, length) => {
    return { x: (start + length / 2) * pitchX, y: (last - length) * pitchY, width, height };
  };
  for (const state of states) {
    const [span, kind] = [frame(positions(state)[0], state.level), state.cell % depth];
    if (kind === 0) layout.frames.push(span);
    const [tag, absent] = [depth > 1 ? kinds[kind] : undefined, !state.stored && !dense];
    layout.boxes[state.id] = { ...part(span, kind, columns, rows), tag, absent };
  }
  const elements = range(last).map((position) => {
    const covers = (state) => positions(state)[0] <= position && position < positions(state)[1];
    return { at: centre(frame(position, 1))[0], text: element(0, position), covers };
  });
  const lengths = range(last + 1).map((length) => {
    return {
      at: centre(frame(0, length))[1],
      text: `${length}`,
      covers: ({ level }) => level === length,
    };
  });
  layout.across = { title: run.axes[0].name ?? "position", ticks: elements, below: true };
  layout.down = { title: "length", ticks: lengths.toReversed() };
  layout.note = "A cell is a span, and stands over the middle of what it covers.";
  if (depth > 1 && depth <= 8) layout.note += ` Its boxes are ${kinds.join(", ")}.`;
  return layout;
}

/** A lattice: the table with a sequence along each edge, and the kinds of a cell in a stack. */
function lattice(dense) {
  const layout = new Layout();
  const { extents } = run.figure;
  const used = [...new Set(states.map(({ cell }) => cell % depth))].sort((a, b) => a - b);
  const stack = Math.max(1, used.length);
  const [width, height] = [widthOf(VALUE_LETTERS + 1), stack > 1 ? stack * 18 : 32];
  const [pitchX, pitchY] = [width + 16, height + 14];
  const frame = (i, j) => ({ x: j * pitchX, y: i * pitchY, width, height });
  const cells = Map.groupBy(states, (state) => positions(state).join());
  for (const members of cells.values()) {
    const cell = frame(...positions(members[0]));
    layout.frames.push(cell);
    for (const { id, cell: number } of members) {
      layout.boxes[id] = part(cell, used.indexOf(number % depth), 1, stack);
    }
  }
  const [down, across] = [pitchY, pitchX];
  const whole = { x: -8, y: -7, width: (extents[1] + 1) * across, height: (extents[0] + 1) * down };
  if (dense) layout.spares.push({ ...whole, across, down });
  if (!cells.has(extents.join())) layout.frames.push(frame(...extents));
  [layout.down, layout.across] = extents.map((extent, axis) => ({
    title: run.axes[axis].name ?? ["first sequence", "second sequence"][axis],
    ticks: range(extent + 1).map((position) => ({
      at: centre(frame(position, position))[1 - axis],
      text: position < extent ? element(axis, position) : "end",
      covers: (state) => position >= positions(state)[axis],
    })),
  }));
  layout.note = `${meaningOfCell()} ${placeOfBest()}`;
  if (stack > 1)
    layout.note += ` A cell has a box for each kind${kindNames(used, [...cells.values()])}.`;
  return layout;
}

/** What a cell of a lattice stands for, which depends on where a path may end. */
function meaningOfCell() {
  const endsEarly = ({ level, moves }) =>
    level < last && moves.some(({ children }) => children.length === 0);
  return states.some(endsEarly)
    ? "A cell stands for the paths from its row and column on, which may end before the far corner."
    : "A cell stands for two suffixes: the sequences from its row and from its column to their ends.";
}

/** Where the best value of a lattice stands. */
function placeOfBest() {
  if (bestValue === undefined) return "";
  const best = run.goal === "Any" ? "answer" : `best value, ${rounded(bestValue)},`;
  if (!startsFreely)
    return `So the ${best} is at the top left; a table of prefixes has it at the bottom right.`;
  const [i, j] = positions(solutions[0][0]);
  return `A path may start away from the top left, and the ${best} is at row ${i}, column ${j}.`;
}

/** The `used` kinds of a lattice in words, from how the names in its `cells` differ. */
function kindNames(used, cells) {
  const names = new Map();
  for (const members of cells) {
    const own = differences(members.map(({ name }) => name));
    if (new Set(own).size === 1) continue;
    members.forEach(({ cell }, nth) => names.set(cell % depth, own[nth]));
  }
  const listed = used.map((kind) =>
    names.has(kind) ? names.get(kind) || "plain" : `kind ${kind}`,
  );
  return used.length > 8 ? "" : `, from the top: ${listed.join("; ")}`;
}
