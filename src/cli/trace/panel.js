// The side panel: the selected state with its moves, and the highlighted solution.

/** The links that a list shows at first, and that each press of its button adds. */
const FIRST_LINKS = 100;
const MORE_LINKS = 1000;
/** The most moves that are all shown in the plugin's order. */
const FEW_MOVES = 6;

/** What a move of a state is called. One that the plugin gives no label is called by where it leads. */
function labelOf({ name, turn }, { label, children, probability, returns }) {
  if (turn === "chance")
    return `with probability ${rounded(String(probability))}${returns ? ", back to this state" : ""}`;
  if (label !== null) return label;
  if (children.length === 0) return "end here";
  const targets = children.map((child) => child.name).join(" and ");
  return targets === name ? `stay at ${name}` : `go on to ${targets}`;
}

/** The first `count` of some states as list items, and a button that adds the next ones in its place. */
function listed(members, item, count = FIRST_LINKS) {
  const items = members.slice(0, count).map((state) => html("li", {}, item(state)));
  const rest = members.slice(count);
  if (rest.length === 0) return items;
  const amount = rest.length > MORE_LINKS ? `${grouped(MORE_LINKS)} of the` : "the";
  const more = html("button", { class: "more" }, `Show ${amount} other ${grouped(rest.length)}`);
  const last = html("li", {}, more);
  more.addEventListener("click", () => last.replaceWith(...listed(rest, item, MORE_LINKS)));
  return [...items, last];
}

function describeState(state, algebra, step) {
  if (!state) return [html("h2", {}, "State"), html("p", {}, "Select a state to see its moves.")];
  const heading = [
    html("h2", {}, "State"),
    html("h3", { id: "name" }, title(state)),
    html("p", { id: "where", class: "faint" }, whereabouts(state)),
  ];
  if (state.step > step) {
    return [...heading, html("p", {}, `Not known yet: step ${state.step} fills it in.`)];
  }
  const exact = algebra.ofState(state);
  const value = html("strong", { id: "value", title: exact }, rounded(exact));
  const rule = state.moves.length > 0 ? algebra.rule(state) : "It has no moves.";
  return [
    ...heading,
    html("p", {}, `${algebra.noun}: `, value),
    html("p", { id: "rule", class: "faint" }, rule),
    ...describeMoves(state, algebra),
    ...describeParents(state),
  ];
}

/** Of many moves the winner comes first, and those without a solution are folded away. */
function describeMoves(state, algebra) {
  const table = (moves) =>
    html(
      "table",
      {},
      moves.map((move) => describeMove(state, move, algebra)),
    );
  if (state.moves.length <= FEW_MOVES) return [table(state.moves)];
  const [live, dead] = buckets(state.moves, 2, (move) => Number(move.value === null));
  live.sort((a, b) => (b === state.winner) - (a === state.winner));
  const summary = html("summary", {}, `${plural(dead.length, "move")} without a solution`);
  return [table(live), dead.length > 0 ? html("details", {}, summary, table(dead)) : ""];
}

function describeMove(parent, move, algebra) {
  const child = (state) => {
    // A child's layer goes without saying, if it is the next.
    const name = state.level === parent.level + 1 ? state.name : title(state);
    const value = rounded(algebra.ofState(state));
    return html(
      "div",
      { class: "child" },
      "→ ",
      link(state, name),
      " ",
      html("span", {}, `= ${value}`),
    );
  };
  const verdict = algebra.verdict(parent, move);
  const label = html(
    "td",
    {},
    labelOf(parent, move),
    verdict ? [" ", html("mark", {}, verdict)] : [],
  );
  const working = html("div", { class: "working" }, algebra.working(parent, move));
  return html(
    "tbody",
    { class: verdict && move === parent.winner ? "won" : move.value === null ? "dead" : "" },
    html("tr", {}, label, html("td", {}, rounded(algebra.ofMove(move, parent)))),
    html("tr", {}, html("td", { colspan: 2 }, move.children.map(child), working)),
  );
}

function describeParents(state) {
  const parents = parentsOf(state).filter((parent) => parent.stored);
  if (parents.length === 0) return [];
  const summary = html("summary", {}, `Reached from ${plural(parents.length, "state")}`);
  const links = listed(parents, (parent) => link(parent, title(parent)));
  return [html("details", {}, summary, html("ul", {}, links))];
}

/** The move that each side takes in the states that best play can reach, from the start on. */
function describePolicy(played) {
  const choice = (state) => [link(state, tagOf(state)), `: ${labelOf(state, state.winner)}`];
  const choices = listed(
    played.filter((state) => state.winner),
    choice,
  );
  const list = choices.length > 0 ? html("ul", {}, choices) : html("p", {}, "Nobody has a choice.");
  return [html("h2", {}, "Policy"), list];
}

function describeSolution(solution) {
  if (game)
    return describePolicy(solution.toSorted((a, b) => ranks[a.id] - ranks[b.id] || a.id - b.id));
  const heading = html("h2", {}, solutionNoun);
  if (solution.length === 0) return [heading, html("p", {}, "There is none.")];
  const labelled = solution.filter((state) => state.winner.label !== null);
  const step = (state) => html("li", {}, link(state, labelOf(state, state.winner)));
  const items = (labelled.length > 0 ? labelled : solution).map(step);
  const choices = solutions.map(([root]) =>
    root === solution[0] ? html("b", {}, root.name) : link(root, root.name),
  );
  const choice = solutions.length > 1 ? [html("p", { class: "roots" }, "Root", choices)] : [];
  return [heading, ...choice, html("ol", {}, items)];
}
