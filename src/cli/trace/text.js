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

/** What a layer decides about, or its number if the plugin does not name the layers. */
function layerName(layer) {
  if (!run.axes[0].name) return String(layer);
  return layer < last ? element(0, layer) : "end";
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

const title = ({ name, level }) => (shape === "layers" ? `${name} in layer ${level}` : name);

/** Where a state stands on the axes, or whose turn it is. */
function whereabouts(state) {
  if (game) return `${TURNS[state.turn][0]} Here ${TURNS[state.turn][1]}.`;
  if (shape === "lattice")
    return `Row i = ${positions(state)[0]}, column j = ${positions(state)[1]}.`;
  if (shape !== "layers" || !run.axes[0].name) return "";
  const { name } = run.axes[0];
  return state.level < last ? `Next ${name}: ${element(0, state.level)}.` : `No ${name} is left.`;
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
