// Finding states by name.

/** A number with its sign and its decimals, or else a word. */
const WORD = /(?<![\p{L}\p{N}])-?\d+(?:\.\d+)?(?![\p{L}\p{N}])|[\p{L}\p{N}]+/gu;

/** The words and numbers of a text in lower case, each between spaces. */
const wordsOf = (text) => ["", ...(text.toLowerCase().match(WORD) ?? []), ""].join(" ");

/**
 * The `states` among the `candidates` that match a `query`, and whether it is their `whole` name. If it is
 * nobody's, they have its words in a row, of which the last may be unfinished. Case and punctuation do not
 * count. A number matches only itself, and only in its place, since any other would be another state.
 */
function find(query, candidates) {
  const typed = wordsOf(query);
  if (typed === " ") return { states: [], whole: false };
  const [clause, layer] = (shape === "layers" && typed.match(/ (?:in )?layer (\d+) /)) || [];
  const wanted = clause ? typed.replace(clause, " ") : typed;
  const pool = clause ? candidates.filter(({ level }) => level === Number(layer)) : candidates;
  const name = (state) => (state.words ??= wordsOf(state.name));
  const named = [
    candidates.filter((state) => name(state) === typed),
    pool.filter((state) => name(state) === wanted || wanted === " "),
  ].find((found) => found.length > 0);
  if (named) return { states: named, whole: true };

  // While "in layer 3" is being typed, its first words still match.
  const ending = shape === "layers" && !clause ? "in layer " : "";
  const having = (words) => pool.filter((state) => (name(state) + ending).includes(words));
  const found = having(wanted);
  const unfinished = found.length === 0 && !/\d $/.test(wanted);
  return { states: unfinished ? having(wanted.trimEnd()) : found, whole: false };
}

/** What a search has found, and which of those is `selected`. */
function tally({ states: found, whole }, selected) {
  if (found.length === 0) return "no such state";
  const nth = found.indexOf(selected) + 1;
  const count = whole ? grouped(found.length) : `${grouped(found.length)} with a longer name`;
  return nth > 0 ? `${grouped(nth)} of ${count}` : whole ? `${count} found` : count;
}
