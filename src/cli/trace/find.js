// Finding states by name.

/** The words and numbers of a text in lower case, each between spaces. */
const wordsOf = (text) => ` ${(text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(" ")} `;

/**
 * The `candidates` that match a `query` best: by their whole name, or else by words in a row, or
 * else by the start of those, or else by words in any order. Case and punctuation do not count.
 */
function find(query, candidates) {
  const wanted = wordsOf(query);
  if (wanted.trim() === "") return [];
  const titles = candidates.map((state) => (state.words ??= wordsOf(title(state))));
  const tests = [
    (state, nth) => titles[nth].startsWith(wanted) && wordsOf(state.name) === wanted,
    (_, nth) => titles[nth].includes(wanted),
    (_, nth) => titles[nth].includes(wanted.trimEnd()),
    (_, nth) => wanted.split(" ").every((word) => titles[nth].includes(` ${word}`)),
  ];
  for (const test of tests) {
    const found = candidates.filter(test);
    if (found.length > 0) return found;
  }
  return [];
}
