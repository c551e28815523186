// Numbers and names as the page words them.

/** The width of a letter, as a share of the font's size. */
const LETTER = 0.61;

/** A number with at most six significant digits after its point. */
function rounded(number) {
  if (!/\.\d{7}/.test(number)) return number;
  const real = Number(number);
  return String(Number(Math.abs(real) < 1 ? real.toPrecision(6) : real.toFixed(6)));
}

/** A number in at most `room` letters: exact, or rounded, or not at all. */
function brief(number, room) {
  const real = Number(number);
  const shorter = [5, 4, 3, 2].map((digits) => {
    if (!isFinite(real)) return `${number[0]}.${number[1]}e${number.length - 1}`;
    const whole = Math.abs(real) >= 10 ** digits;
    return whole
      ? real.toPrecision(digits).replace("+", "")
      : `${Number(real.toPrecision(digits))}`;
  });
  const forms = /^-?\d/.test(number) ? [number, ...shorter] : [number];
  return forms.find((text) => text.length <= room) ?? "";
}

/** A text in at most `room` letters, cut short if need be. */
const clipped = (text, room) =>
  text.length <= room ? text : room > 2 ? `${text.slice(0, room - 1)}…` : "";

/** What the plugin writes at a position of an axis, or else the position counted from 1. */
const element = (axis, position) => run.axes[axis]?.elements[position] ?? String(position + 1);

/** What the elements over the layers are, if the plugin names them. */
const layerNoun = run.axes[0]?.name && (outcomes ? run.axes[0].name : `next ${run.axes[0].name}`);

/** The element that the states of a layer belong to. The first or the last layer has none. */
function layerElement(layer) {
  const position = outcomes ? layer - 1 : layer;
  return position >= 0 && position < last ? element(0, position) : undefined;
}

/** The word for the layer that has no element. */
const BARE_LAYER = outcomes ? "start" : "end";

/** A layer's number and its element, as the status line, the panel and a heading give them. */
function layerTitle(layer) {
  if (!layerNoun) return `layer ${layer}`;
  const own = layerElement(layer);
  return `layer ${layer}, ${own === undefined ? `the ${BARE_LAYER}` : `${layerNoun}: ${own}`}`;
}

/** Where the answer comes from, if it is not the best value itself. */
function derivation() {
  if (bestValue === undefined || run.goal === "Any") return "";
  const same = Math.abs(run.answer - bestValue) <= 1e-6 * Math.max(1, Math.abs(bestValue));
  return same || run.answer === bestValue ? "" : `from the best value, ${rounded(bestValue)}`;
}

const solutionNoun = game ? "best play" : run.goal === "Any" ? "solution" : "best solution";

/** The sign and the words for whose turn it is in a game. */
const TURNS = {
  player: ["▲", "the player chooses"],
  opponent: ["▼", "the opponent chooses"],
  chance: ["●", "chance moves"],
  end: ["■", "the game ends"],
};

/** A state's name as its box shows it. */
const tagOf = ({ name, turn }) => (turn ? `${TURNS[turn][0]} ${name}` : name);

const title = (state) =>
  shape === "layers" && state !== start ? `${state.name} in layer ${state.level}` : state.name;

/** Where a state stands on the axes, or whose turn it is. */
function whereabouts(state) {
  if (game) return `${TURNS[state.turn][0]} Here ${TURNS[state.turn][1]}.`;
  if (shape === "lattice")
    return `Row i = ${positions(state)[0]}, column j = ${positions(state)[1]}.`;
  return shape === "layers" && layerNoun && state !== start ? `In ${layerTitle(state.level)}.` : "";
}

/** What follows the words that all the `names` start with, in each of them. */
function differences(names) {
  const lists = names.map((name) => name.split(/(?=[ ,])/));
  const shared = lists[0].findIndex((word, nth) => lists.some((list) => list[nth] !== word));
  const skipped = shared < 0 ? lists[0].length : shared;
  return lists.map((list) =>
    list
      .slice(skipped)
      .join("")
      .replace(/^[ ,]+/, ""),
  );
}
