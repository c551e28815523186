// Where everything goes. A layout is pure geometry, in pixels at the natural size.

/** Past this many cells in a layer, dense storage is given as a number and not drawn. */
const MOST_CELLS = 20_000;
/** The width of a letter in a box. */
const LETTER = 6.7;

class Layout {
  /** For each state's id: `{ x, y, width, height }`, and a `tag` to show beside its value. */
  boxes = [];
  /** Outlines, behind the boxes. */
  frames = [];
  /** Areas ruled into the cells of dense storage: a box with `across` and `down`, a cell's size. */
  spares = [];
  /** `{ x, y, text, anchor }`, and the `step` at which it stands out. */
  captions = [];
  /** The `{ x, width }` of each list, where states are laid out as lists. */
  columns = [];
  /** Whether links leave boxes by their sides, as in a graph, or run from centre to centre. */
  wired = false;
  /** Whether the boxes of a solution are near enough to be joined by lines. */
  joined = true;
  note = "";

  caption(x, y, text, anchor = "middle", step = null) {
    this.captions.push({ x, y, text: String(text), anchor, step });
  }

  /** Rules `size` square cells into rows of `columns`; the last row may be short. */
  rule(x, y, size, columns, side) {
    const [height, cell] = [Math.floor(size / columns) * side, { x, across: side, down: side }];
    this.spares.push({ ...cell, y, width: columns * side, height });
    this.spares.push({ ...cell, y: y + height, width: (size % columns) * side, height: side });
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

const clamp = (number, low, high) => Math.min(high, Math.max(low, number));
const drawable = (room) => room.size !== null && Number(room.size) <= MOST_CELLS;

/** `stage` is the `{ width, height }` that can be seen without scrolling. */
function layOut(dense, stage) {
  if (shape === "spans") return triangle(dense);
  if (shape === "graph") return graph(dense);
  const layers = buckets(states, last + 1, (state) => state.level);
  for (const layer of layers) layer.sort((a, b) => a.cell - b.cell);
  const numbered = run.rooms?.every(drawable) && states.every((state) => state.cell !== null);
  if (numbered && run.rooms.every((room) => room.extents)) {
    const longest = most(run.rooms.flatMap((room) => room.extents));
    const axes = run.rooms[0].extents.length;
    if (axes === 1 && longest <= 256) return table(layers, dense);
    if (axes > 1 && longest <= 256) return panels(layers, dense, stage);
  }
  const layout = dense && numbered ? tiles(layers, true) : columns(layers);
  for (const [layer, { x, width }] of layout.columns.entries()) {
    layout.caption(x + width / 2, -22, `layer ${layer}`, "middle", order.of(layer));
    layout.caption(x + width / 2, -8, census(layers[layer], layer, dense));
  }
  if (dense && run.rooms?.every(drawable) === false) layout.note = "They are too many to draw.";
  return layout;
}

function census(members, layer, dense) {
  const size = dense && run.rooms?.[layer].size;
  if (!size) return plural(members.length, "state");
  const cells = size.length > 11 ? Number(size).toExponential(1) : grouped(BigInt(size));
  return `${grouped(members.length)} of ${cells}`;
}

/** A grid of one axis: a heat map with a column for each layer. */
function table(layers, dense) {
  const layout = new Layout();
  const rows = most(run.rooms.map((room) => room.extents[0]));
  const [across, down] = [clamp(900 / layers.length, 8, 84), clamp(560 / rows, 4, 40)];
  for (const [layer, members] of layers.entries()) {
    const x = layer * across;
    const frame = { x, y: 0, width: across, height: run.rooms[layer].extents[0] * down };
    layout.frames.push(frame);
    if (dense) layout.spares.push({ ...frame, across, down });
    for (const { id, cell } of members) {
      layout.boxes[id] = { ...frame, y: cell * down, height: down };
    }
    if (layer % Math.ceil(30 / across) > 0) continue;
    layout.caption(x + across / 2, -8, layer, "middle", order.of(layer));
  }
  for (let row = 0; row < rows; row += Math.ceil(16 / down)) {
    layout.caption(-8, (row + 0.5) * down + 4, `[${row}]`, "end");
  }
  layout.caption(-8, -8, "layer", "end");
  return layout;
}

/**
 * A grid of more axes: a heat map of the first two for each layer. States that differ only on
 * further axes share a square: evenly, or under dense storage each in the cell that is its own.
 */
function panels(layers, dense, stage) {
  const layout = new Layout();
  const [tall, wide] = [0, 1].map((axis) => most(run.rooms.map((room) => room.extents[axis])));
  const [marginX, marginY, longest] = [24, 42, Math.max(tall, wide)];
  const fitting = (abreast) => {
    const height = stage.height / Math.ceil(layers.length / abreast);
    return Math.min((stage.width / abreast - marginX) / wide, (height - marginY) / tall);
  };
  const largest = most([1, 2, 3, 4, 5, 6].map(fitting));
  const side = clamp(largest, Math.max(4, 150 / longest), 280 / longest);
  const [pitchX, pitchY] = [Math.max(wide * side + marginX, 170), tall * side + marginY];
  const abreast = Math.max(1, Math.floor((stage.width + 1) / pitchX));
  for (const [layer, members] of layers.entries()) {
    const [rows, columns, ...further] = run.rooms[layer].extents;
    const depth = further.reduce((product, extent) => product * extent, 1);
    const [x, y] = [(layer % abreast) * pitchX, Math.floor(layer / abreast) * pitchY];
    const frame = { x, y, width: columns * side, height: rows * side };
    layout.frames.push(frame);
    if (dense) layout.spares.push({ ...frame, across: side, down: side });
    const squares = buckets(members, rows * columns, (state) => Math.floor(state.cell / depth));
    for (const [nth, sharers] of squares.entries()) {
      const square = part(frame, nth, columns, rows);
      for (const [turn, { id, cell }] of sharers.entries()) {
        layout.boxes[id] = dense
          ? part(square, cell % depth, ...squarest(depth))
          : part(square, turn, sharers.length, 1);
      }
    }
    const title = `layer ${layer}: ${census(members, layer, dense)}`;
    layout.caption(x, y - 7, title, "start", order.of(layer));
    for (const row of layer % abreast === 0 ? [0, rows - 1] : []) {
      layout.caption(x - 5, y + (row + 0.5) * side + 4, row, "end");
    }
    for (const column of [0, columns - 1]) {
      layout.caption(x + (column + 0.5) * side, y + frame.height + 13, column);
    }
  }
  const sharing = dense ? "holds a cell for each point of" : "is split among states that differ on";
  layout.note = "The first axis runs down and the second across";
  layout.note += run.rooms[0].extents.length > 2 ? `; a square ${sharing} the rest.` : ".";
  layout.joined = false;
  return layout;
}

/** Lists of states from left to right, as named boxes unless a list is too long for that. */
function columns(lists, centred = false) {
  const tallest = most(lists.map((list) => list.length));
  if (tallest > 64) return tiles(lists, false);
  const layout = new Layout();
  const [height, pitch] = [20, clamp(560 / tallest, 22, centred ? 90 : 40)];
  const letters = ({ name, value }) => name.length + Math.max(3, value?.length ?? 0);
  let x = 0;
  for (const list of lists) {
    const width = clamp(most(list.map(letters)) * LETTER + 16, 48, 360);
    const top = centred ? ((tallest - list.length) / 2) * pitch : 0;
    layout.columns.push({ x, width });
    for (const [turn, { id, name }] of list.entries()) {
      layout.boxes[id] = { x, y: top + turn * pitch, width, height, tag: name };
    }
    x += Math.max(width + 40, centred ? 0 : 130);
  }
  layout.wired = true;
  return layout;
}

/** Lists of states as blocks of tiles: packed, or each among all the cells of its layer. */
function tiles(lists, dense) {
  const layout = new Layout();
  const sizes = lists.map((list, nth) => (dense ? Number(run.rooms[nth].size) : list.length));
  const abreast = Math.ceil(Math.sqrt(most(sizes) / 5));
  const side = clamp(110 / abreast, 4, 36);
  const width = abreast * side;
  for (const [nth, list] of lists.entries()) {
    const row = { x: nth * (Math.max(width, 84) + 20), y: 0, width, height: side };
    layout.columns.push(row);
    if (dense) layout.rule(row.x, 0, sizes[nth], abreast, side);
    for (const [turn, { id, cell }] of list.entries()) {
      layout.boxes[id] = part(row, dense ? cell : turn, abreast, 1);
    }
  }
  return layout;
}

/** Any hypergraph: each state stands to the right of all that depend on it. */
function graph(dense) {
  const depths = states.map(() => 0);
  for (const state of states.toReversed()) {
    for (const { id } of childrenOf(state)) depths[id] = Math.max(depths[id], depths[state.id] + 1);
  }
  const ranks = buckets(states, most(depths.concat(0)) + 1, ({ id }) => depths[id]);
  const layout = columns(ranks, true);
  if (dense && run.rooms?.every(drawable)) {
    const spare = Math.max(0, Number(run.rooms[0].size) - states.length);
    const y = most(layout.boxes.map((box) => box.y).concat(0)) + 110;
    layout.caption(0, y - 8, `${plural(spare, "cell")} that no root reaches`, "start");
    layout.rule(0, y, spare, Math.max(50, squarest(spare)[0]), 12);
  } else if (dense && run.rooms) {
    layout.note = "They are too many to draw.";
  }
  return layout;
}

/** Spans: the whole sequence on top, each span over its middle, and in it a box for each kind. */
function triangle(dense) {
  const layout = new Layout();
  const [rows, columns] = squarest(Math.max(1, kinds.length));
  const roomy = last * rows <= 48;
  const across = roomy ? clamp(900 / (last + 1) / columns, 34, 76) : 10;
  const down = roomy ? clamp(480 / (last + 1) / rows, 15, 36) : 10;
  const [width, height] = [columns * across, rows * down];
  const gap = roomy ? Math.min(10, across / 7) : 1;
  const frame = (start, length) => {
    const [x, y] = [(start + length / 2) * (width + gap), (last - length) * (height + 2 * gap)];
    return { x, y, width, height };
  };
  for (const { id, level, cell, stored } of states) {
    const [span, kind] = [frame(Math.floor(cell / kinds.length), level), cell % kinds.length];
    if (kind === 0) layout.frames.push(span);
    const tag = kinds.length > 1 ? kinds[kind] : undefined;
    layout.boxes[id] = { ...part(span, kind, columns, rows), tag, absent: !stored && !dense };
  }
  for (let nth = 0; nth <= last; nth += roomy ? 1 : 5) {
    const [row, foot] = [frame(0, nth), frame(nth, 0)];
    layout.caption(row.x - 8, row.y + height / 2 + 4, `length ${nth}`, "end", order.of(nth));
    layout.caption(foot.x + width / 2, foot.y + height + 16, nth);
  }
  layout.note = "A span stands midway between its ends.";
  if (kinds.length > 1 && kinds.length <= 8) layout.note += ` Its boxes are ${kinds.join(", ")}.`;
  return layout;
}

