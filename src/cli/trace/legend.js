// The colours of the picture, and what each means.

/** The steps of the heat scale, each with a class in the style sheet. */
const SHADES = 8;

const swatch = (kind) => html("i", { class: kind });

/** The class that colours each state under `algebra`, and the legend of those with a solution. */
function heatScale(layout, algebra) {
  const ranked = states.filter((state) => state.value !== null && isFinite(algebra.heat(state)));
  ranked.sort((a, b) => algebra.heat(a) - algebra.heat(b));
  const ends = ranked.length > 0 ? [ranked[0], ranked.at(-1)] : [];
  const [low, high] = ends.map(algebra.heat);
  const colours = states.map((state) => {
    if (layout.boxes[state.id].absent) return "absent";
    if (state.value === null) return state.stored ? "unsolved" : "spare";
    const share = (algebra.heat(state) - low) / (high - low);
    return `heat${isFinite(share) ? Math.round(share * (SHADES - 1)) : 2}`;
  });
  if (ends.length === 0) return { colours, scale: [swatch("heat2"), " has a solution"] };
  const [from, to] = ends.map((state) => brief(algebra.ofState(state), 8));
  const noun = algebra.noun.toLowerCase();
  if (low === high) return { colours, scale: [swatch("heat2"), ` ${noun} ${from}`] };
  const shades = range(SHADES).map((shade) => swatch(`heat${shade}`));
  return { colours, scale: [`${noun} ${from} `, ...shades, ` ${to}`] };
}

/** An entry for each colour that the picture has in this `view`. */
function legend(layout, { colours, scale }, view) {
  const unreached = shape === "spans" ? "no solution" : "not reached";
  const entries = [
    ["unsolved", "no solution", colours.includes("unsolved")],
    ["empty", unreached, layout.hasGaps() && !view.dense],
    [
      "spare",
      `${unreached}, but dense allocates it`,
      layout.spares.length > 0 || colours.includes("spare"),
    ],
    ["unknown", "not known yet", view.step < order.steps],
    ["best", solutionNoun, view.solution.length > 0],
    ["selected", layout.across ? "selected, and its place on an axis" : "selected", view.selected],
    ["child", "where its moves lead", view.selected],
    ["match", "found", view.matches.states.length > 0],
  ];
  const entry = ([kind, meaning]) => html("span", {}, swatch(kind), ` ${meaning}`);
  const turns = Object.entries(TURNS).filter(([turn]) =>
    states.some((state) => state.turn === turn),
  );
  const signs = turns.map(([, words]) => html("span", {}, words.join(" ")));
  return [html("span", {}, scale), ...entries.filter(([, , used]) => used).map(entry), ...signs];
}
