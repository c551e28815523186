// How to read a state or a move under each algebra, and the words that explain it.
//
// An algebra has a `name`, the `noun` for a value, `ofState` and `ofMove` for values as text, `heat`
// to put them on a line, the `rule` that gives a state its value, the `working` of a move, and the
// `verdict` on a move, if it has one.

const operand = (number) => (number.startsWith("-") ? `(${rounded(number)})` : rounded(number));

/** `left = result`, or `≈` if one of the `numbers` in it is rounded. */
function equation(left, numbers, result) {
  const exact = [...numbers, result].every((number) => rounded(number) === number);
  return `${left} ${exact ? "=" : "≈"} ${rounded(result)}`;
}

const optimum = {
  name: run.goal,
  noun: "Value",
  ofState: (state) => state.value ?? "none",
  ofMove: (move) => move.value ?? "none",
  heat: (state) => Number(state.value),
  rule(state) {
    if (state.value === null) return "No move leads to a solution.";
    const children = state.moves.some((move) => move.children.length > 1) ? "values" : "value";
    const best = run.goal === "Min" ? "least" : "greatest";
    return `A move is worth its weight plus the ${children} that it leads to. The ${best} sum wins.`;
  },
  working(_, move) {
    if (move.value === null) return "leads to no solution";
    const terms = [...move.weight.split(" + "), ...move.children.map((child) => child.value)];
    if (terms.length === 1) return `${rounded(terms[0])}, and nothing follows`;
    const sum = [rounded(terms[0]), ...terms.slice(1).map(operand)].join(" + ");
    return equation(sum, terms, move.value);
  },
  verdict(state, move) {
    if (move === state.winner) return "won";
    return state.winner && move.value === state.value ? "tied" : "";
  },
};

const existence = {
  name: run.goal,
  noun: "Has a solution",
  ofState: (state) => state.value ?? "no",
  ofMove: (move) => move.value ?? "no",
  heat: () => NaN,
  rule: () => "A move works if all that it leads to has a solution. One move that works is enough.",
  working(_, move) {
    if (move.children.length === 0) return "nothing is left to solve";
    return `${move.children.map(this.ofState).join(" and ")} = ${this.ofMove(move)}`;
  },
  verdict: (state, move) => (move === state.winner ? "taken" : ""),
};

const counting = {
  name: "Count",
  noun: "Solutions",
  ofState: (state) => state.count,
  ofMove: (move) => String(move.children.reduce((all, { count }) => all * BigInt(count), 1n)),
  // The logarithm, by way of the digits, as a count may not fit a float.
  heat: ({ count }) => count.length + Math.log10(Number(`0.${count}`)),
  rule(state) {
    const terms = state.moves.map(this.ofMove).join(" + ");
    const sum = state.moves.length > 1 ? `: ${terms} = ${state.count}` : "";
    return `Weights play no part. The solutions of all the moves add up${sum}.`;
  },
  working(_, move) {
    if (move.children.length === 0) return "1, as the solution ends here";
    const factors = move.children.map(this.ofState);
    return factors.length > 1 ? `${factors.join(" × ")} = ${this.ofMove(move)}` : "";
  },
  verdict: () => "",
};

/** What a move of chance adds to its state's value. One that returns leads to that value itself. */
const share = (state, { probability, value, returns }) =>
  String(probability * (Number(value) + (returns ? Number(state.value) : 0)));

const play = {
  ...optimum,
  ofMove: (move, state) => (state.turn === "chance" ? share(state, move) : move.value),
  rule(state) {
    if (state.turn === "end") return "Its value is the last reward.";
    if (state.turn === "chance") {
      const shares = state.moves.map((move) => share(state, move));
      const sum = equation(shares.map(operand).join(" + "), shares, state.value);
      return `A move adds its probability times the sum of its reward and the value that it leads to: ${sum}.`;
    }
    const best = (state.turn === "player") === (run.goal === "Max") ? "greatest" : "least";
    const sides = state.moves.some((move) => move.alternates)
      ? ", or less it if the sides change places"
      : "";
    return `A move is worth its reward plus the value that it leads to${sides}. The ${state.turn} takes the ${best}.`;
  },
  working(state, move) {
    const { weight, probability, alternates, returns, discount, children } = move;
    if (probability === 0) return "never happens";
    const rest = (returns ? state : children[0])?.value;
    if (rest === undefined) return `${rounded(weight)}, and nothing follows`;
    const factor = discount === 1 ? "" : `${discount} × `;
    const sum = `${rounded(weight)} ${alternates ? "−" : "+"} ${factor}${operand(rest)}`;
    if (state.turn !== "chance") return equation(sum, [weight, rest], move.value);
    const terms = [String(probability), weight, rest];
    return equation(`${rounded(terms[0])} × (${sum})`, terms, share(state, move));
  },
};

/** A game has no solutions to count. */
const algebras = game
  ? { goal: play }
  : { goal: run.goal === "Any" ? existence : optimum, count: counting };
