// The run, as `html.rs` wrote it, and what follows from it. Nothing here touches the page.

const run = JSON.parse(document.getElementById("data").textContent);
const { shape, last, kinds, game, hasStart, outcomes, startsFreely } = run.figure;
/** The number of kinds of a span, or in a cell of a lattice. */
const depth = kinds?.length ?? run.figure.depth;

const range = (length) => Array.from({ length }, (_, index) => index);
const most = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const least = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);
const clamp = (number, low, high) => Math.min(high, Math.max(low, number));
const grouped = (number) => number.toLocaleString("en");
const plural = (number, noun) => `${grouped(number)} ${noun}${number == 1 ? "" : "s"}`;

/** The items with each key from 0 to `length - 1`. */
function buckets(items, length, key) {
  const lists = range(length).map(() => []);
  for (const item of items) lists[key(item)].push(item);
  return lists;
}

/** The order in which each driver fills in values: how many steps it takes, and what each does. */
const order = {
  layers: {
    steps: last + 1,
    of: (level) => last + 1 - level,
    name: (step) => layerTitle(last + 1 - step),
  },
  spans: {
    steps: last + 1,
    of: (level) => level + 1,
    name: (step) => `spans of length ${step - 1}`,
  },
  lattice: {
    steps: last + 1,
    of: (level) => last + 1 - level,
    name: (step) => `cells with i + j = ${last + 1 - step}`,
  },
  graph: {
    steps: run.states.length,
    of: (_, id) => id + 1,
    name: (step) => states[step - 1].name,
  },
}[shape];

/** Children come before their parents. */
const states = [];
for (const [id, [name, level, cell, value, count, winner, rows, turn]] of run.states.entries()) {
  const moves = rows.map(([label, weight, children, value, play = []]) => {
    const [probability, alternates, returns, discount] = play;
    const next = children.map((child) => states[child]);
    return { label, weight, value, children: next, probability, alternates, returns, discount };
  });
  const [step, stored] = [order.of(level, id), shape !== "spans" || value !== null];
  states.push({
    id,
    name,
    level,
    cell,
    value,
    count,
    moves,
    winner: moves[winner],
    turn,
    step,
    stored,
  });
}

const roots = run.roots.map((id) => states[id]);
const solutions = run.solutions.map((ids) => ids.map((id) => states[id]));
/** The value of the best solution, or of best play. */
const bestValue = solutions[0]?.[0].value;
/** The state that only holds the place before the first move of a layered problem. It has no cell. */
const start = hasStart ? roots[0] : undefined;
const childrenOf = (state) => state.moves.flatMap((move) => move.children);
const parentsOf = (child) =>
  states.filter(({ moves }) => moves.some((move) => move.children.includes(child)));

/** For each state's id, the most moves that lead to it. */
const ranks = states.map(() => 0);
for (const state of states.toReversed()) {
  for (const { id } of childrenOf(state)) ranks[id] = Math.max(ranks[id], ranks[state.id] + 1);
}

/** The moves that a best solution, or best play, may take from a state. */
const followed = ({ turn, moves, winner }) => (turn === "chance" ? moves : winner ? [winner] : []);

/** The two positions of a state: the ends of its span, or its row and column in a lattice. */
function positions({ level, cell }) {
  const first = Math.floor(cell / depth);
  return [first, shape === "spans" ? first + level : level - first];
}

function storageSummary() {
  // The place before several starts is in no layer, and so in no storage.
  const unstored = states.some((state) => state.level === 0 && state !== start) ? start : undefined;
  const stored = states.filter((state) => state.stored && state !== unstored).length;
  const hash = `Hash stores ${plural(stored, "state")}`;
  if (!run.rooms) return `${hash}. Dense cannot run: the problem does not number its states.`;
  if (run.rooms.some((room) => room.size === null)) {
    return `${hash}. Dense cannot run: it would need more cells than a machine can number.`;
  }
  const cells = run.rooms.reduce((sum, room) => sum + BigInt(room.size), 0n);
  const percent = (100 * stored) / Math.max(1, Number(cells));
  const share = stored > 0 && percent < 0.1 ? "under 0.1" : percent.toFixed(1);
  const where = shape === "layers" ? " over all layers" : "";
  return `${hash}, ${share}% of the ${plural(cells, "cell")} that dense allocates${where}.`;
}
