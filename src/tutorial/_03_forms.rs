//! Which form fits a recurrence.
//!
//! Any recursion without cycles is a [`recurrence`], but the engine must then call its closure for every state.
//! The other *shapes* say more about the states, and their *forms* state many moves at once. The engine takes
//! those in bulk, with SIMD or a better algorithm. A form stands for its single moves, so every question and
//! every backend still works.
//!
//! Take the first row that fits. The last column is the work for one state, on dense storage.
//!
//! | My recurrence looks like this | For example | Shape and form | Work |
//! |---|---|---|---|
//! | **Two sequences** | | | |
//! | `f(i, j)` from `f(i + 1, j)`, `f(i, j + 1)` and the like | alignments, edit distances, time warping | [`lattice`, with `pairs` and `step`](super::_05_sequences) | O(1), in vectors or bits |
//! | **Spans that are cut at every point** | | | |
//! | `f(a, c) + f(c, b) + w(a, b)`, where `w` meets the quadrangle inequality | merging piles, search trees | [`interval`, with a `monge` split](super::_11_structure#knuths-bounds) | O(1) on average |
//! | `f(a, c) + f(c, b) + w(a, b)` | parsing, folding | [`interval`, with `by_span` or `free`](super::_06_spans) | O(n), in vectors |
//! | `f(a, c) + f(c, b) + w(a, c, b)` | matrix chains | [`interval`, with `weighted` or `varying`](super::_06_spans#weights-that-depend-on-the-cut) | O(n) |
//! | a rule for every three kinds of span | neural parsers | [`interval`, with `table`](super::_09_gradients#a-grammar-with-every-rule) | O(n) for each pair of kinds |
//! | **One decision for each item** | | | |
//! | `f(i + 1, s ± k) + w`, or `s` is set to a constant | knapsacks, subset sums | [`layered`, with `block`](super::_04_layers) | O(1) a block, in vectors |
//! | the same, but most states stay as they are | increasing subsequences | [the same](super::_11_structure#few-changes) | O(log n) a block, for all states |
//! | `f(i, s ± k) + w`, so that a step can be taken again | coin change, rod cutting | [`block`, with `within`](super::_04_layers#steps-that-can-be-taken-again) | O(1) a block |
//! | `f(i + 1, s ± k) + w(s)` | paths through a table | [`varying`](super::_04_layers#weights-that-vary) | O(1) a block, in vectors |
//! | `f(i + 1, t)` for each `t` in a range that slides with `s` | "from 0 to k of these", prefix sums, monotone queues | [`window`](super::_11_structure#windows) | O(1) |
//! | `f(t) + w(s, t)` for each `t > s`, where `w` is convex | line breaking, the convex-hull trick | [`jumps`, with `monge`](super::_11_structure#monge-weights) | O(log n) |
//! | the same, where cutting a piece costs at most a penalty | change points | [`jumps`, with `cut_costs_at_most`](super::_11_structure#cuts-that-cost-little-pelt) | about a piece's length |
//! | the same, for any `w` | cutting a sequence into pieces | [`jumps`](super::_11_structure#jumps) | O(n), in vectors |
//! | `f(i + 1, t) + w(s, t)` for each `t` | Markov models, walks | [`matrix`](super::_04_layers#matrices) | O(1) an entry, in vectors |
//! | the same steps in very many layers | counting long walks | [any of these, with `repeating`](super::_04_layers#layers-that-repeat) | O(log n) matrix products in all |
//! | any other steps to the next layer, or only a few states | schedules, tours | [`stepwise`](super::_04_layers#one-step-at-a-time) | a call |
//! | **Chance or an opponent** | | | |
//! | decisions and chance in turns on a grid, perhaps for ever | stocks, batteries | [`control`](super::_08_control) | O(1) an action, in vectors |
//! | any other play | taking stones, throwing dice | [`game`](super::_07_games) | a call |
//! | **Anything else** | | | |
//! | `f(s)` from any smaller states | trees, graphs, subsets, the two ends of a span | [`recurrence`](super::_01_first_closure) | a call |
//!
//! Read only the chapters that your row names. `docs/cookbook.md` has 26 worked problems, and
//! [the chapter on speed](super::_10_speed) says how a run tells you that another form would be quicker.
//!
//! Next: [layers](super::_04_layers).

use crate::*;
