//! Seeded random plugins under every algebra, backend and query, against their single moves.
//!
//! To add a form, add a variant to its plugin's `Form` and `FORMS`, and state it in the plugin's
//! rules. Each pair of a plugin type and an algebra compiles the engine again, so add no type.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use dp_engine::{
    Any, Distribution, Error, Goal, LogSum, Modulo, Random, Result, Run, Shape, Solution,
    Solutions, Stats, Storage,
};

use crate::oracle::{
    Label, Naive, PRIME, Truth, Unit, assert_everywhere, assert_optima, below, variants,
};
use crate::plugins::grammar::{self, Grammar};
use crate::plugins::maze::{Form, LAYOUTS, Layout, Maze};
use crate::plugins::tour::{self, Places, Tour};
use crate::semirings::{Logarithms, Matrices, Products, Ranks, Reference, Residues, TOP};

/// The least moduli, a usual one, and those around the sizes at which a sum outgrows a lane.
pub const MODULI: [u64; 11] = [
    PRIME,
    (1 << 31) - 1,
    (1 << 32) - 5,
    u64::MAX - 58,
    2,
    (1 << 31) + 11,
    (1 << 32) + 15,
    1,
    1 << 32,
    (1 << 63) + 29,
    u64::MAX,
];

/// A range of weights that are small, or that reach the edge of a lane alone or in a short sum.
pub fn weights<W: Unit>(random: &mut Random) -> (i64, i64) {
    if below(random, 4) == 0 {
        return random.pick(&[(0, 0), (0, 1), (1, 1), (-3, 9)]);
    }
    // Floats must add exactly.
    let widths = &[7, 8, 15, 16, 31, 32, 63][..if W::SIZE == 1.0 { 7 } else { 6 }];
    let edge = (1_i128 << random.pick(widths)) / random.pick(&[1, 1, 2, 4, 8, 16]);
    let high = (edge + random.pick(&[-1, 0, 1])).min(i64::MAX.into()) as i64;
    random.pick(&[(0, high), (-high - 1, 0), (-high - 1, high), (high - 2, high)])
}

/// The length of a row: very short, or within one of a whole number of vectors.
fn row(random: &mut Random) -> usize {
    random.pick(&[2, 4, 8, 16, 32, 64, 128]) + below(random, 3) - 1
}

pub fn maze<const D: usize, W: Unit>(seed: u64) -> Maze<D, W> {
    let random = &mut Random::new(seed + 1_000 * D as u64);
    let mut grid = [0; D].map(|_| 1 + below(random, 8 / D + 1));
    // The long axis is usually the last, along which rows run.
    let long = if below(random, 4) == 0 { below(random, D) } else { D - 1 };
    grid[long] = row(random);
    let (layers, weights) = (below(random, 16), weights::<W>(random));
    Maze::random(random, LAYOUTS[seed as usize % LAYOUTS.len()], layers, grid, weights)
}

pub fn tour<W: Unit, X>(seed: u64) -> Tour<W, X> {
    let random = &mut Random::new(seed);
    let (layers, memories, first) = (below(random, 9), 1 + below(random, 12), random.pick(&[0, 5]));
    let places = first..first + row(random);
    let mut tour = Tour::new(layers, memories, places, weights::<W>(random));
    for calls in tour.calls.iter_mut().filter(|_| seed % 2 == 1) {
        for _ in 0..below(random, 3) {
            calls.insert(below(random, calls.len() + 1), random.pick(&tour::FORMS));
        }
    }
    tour
}

fn grammar<W: Unit>(seed: u64) -> Grammar<W> {
    let random = &mut Random::new(!seed);
    let length = random.pick(&[1, 4, 8, 8, 16, 16]) + below(random, 3) - 1;
    let (kinds, rules) = (1 + below(random, 3), 1 + below(random, 4));
    let mut grammar = Grammar::new(seed, length, kinds, rules, weights::<W>(random));
    grammar.rules.iter_mut().for_each(|rule| rule.form = random.pick(&grammar::FORMS));
    grammar
}

/// What the algebras that add their solutions up must give.
struct Sums {
    residues: Vec<(u64, u128)>,
    products: u32,
    matrices: [u32; 4],
}

impl Sums {
    fn of(reference: &Reference, moduli: &[u64]) -> Self {
        let residue = |&modulus: &u64| (modulus, reference.value(&Residues(modulus.into())));
        let (products, matrices) = (reference.value(&Products), reference.value(&Matrices));
        Self { residues: moduli.iter().map(residue).collect(), products, matrices }
    }

    fn assert<'p, V: Shape<Weight: Unit> + 'p>(&self, case: &str, run: &Run<'p, V>) {
        for &(modulus, residue) in &self.residues {
            let value = run.value(&Modulo::new(modulus).unwrap()).expect(case).into_value();
            assert_eq!(u128::from(value), residue, "{case}, modulo {modulus}");
        }
        assert_eq!(*run.value(&Products).expect(case).value(), self.products, "{case}, products");
        assert_eq!(*run.value(&Matrices).expect(case).value(), self.matrices, "{case}, matrices");
    }
}

/// The queries that walk a table, and so may need checkpoints.
#[derive(Clone, Copy, Debug)]
enum Query {
    Witness,
    Top,
    Samples(Distribution),
    Marginals(Distribution),
    Through,
    Table,
    Gradient(f64),
}

/// The result of a query, in the oracle's units.
#[derive(Debug, PartialEq)]
enum Reply {
    /// Values and labels, up to the first overflow.
    Solutions(Vec<Result<(i64, Vec<Label>)>>),
    Marginals(BTreeMap<Label, f64>),
    Through(BTreeMap<Label, u32>),
    /// The values of all states, in order of size.
    Table(Vec<u32>),
    /// The derivatives that are not 0, by call and coordinates, over all layers.
    Gradient(BTreeMap<Vec<usize>, f64>),
}

impl Query {
    /// The reply, and the most memory that it took.
    fn ask<'p, V>(self, run: &Run<'p, V>) -> Result<(Reply, usize)>
    where
        V: Shape<Weight: Unit, Move = Label> + 'p,
    {
        let plain = |found: &Solution<V::Rules>| (found.value().units(), found.moves().to_vec());
        let first = |mut solutions: Solutions<'p, V::Rules>| {
            let mut list = Vec::new();
            for solution in solutions.by_ref().take(TOP) {
                match solution {
                    Err(error) if error != Error::Overflow => return Err(error),
                    solution => list.push(solution.map(|solution| plain(&solution))),
                }
            }
            Ok((Reply::Solutions(list), solutions.stats()))
        };
        let (reply, stats): (_, Stats) = match self {
            Self::Witness => match run.witness().map_err(Error::from) {
                Err(Error::Overflow) => {
                    return Ok((Reply::Solutions(vec![Err(Error::Overflow)]), 0));
                }
                answer => {
                    let answer = answer?;
                    let solutions = answer.solutions().iter().map(plain).map(Ok).collect();
                    (Reply::Solutions(solutions), answer.stats().clone())
                }
            },
            Self::Top => first(run.top()?)?,
            Self::Samples(distribution) => first(run.samples(distribution, 7)?)?,
            Self::Marginals(distribution) => {
                let outcome = run.marginals(distribution)?;
                let pairs = outcome.value().iter().map(|own| (*own.label(), own.probability()));
                (Reply::Marginals(pairs.collect()), outcome.stats().clone())
            }
            Self::Gradient(temperature) => {
                let (gradient, mut sums) = (run.gradient(temperature)?, BTreeMap::new());
                for call in 0..16 {
                    for (first, row) in gradient.weights(call).rows() {
                        for (place, share) in
                            row.iter().enumerate().filter(|(_, share)| **share > 0.0)
                        {
                            let mut key = [&[call], first].concat();
                            key[first.len()] += place;
                            *sums.entry(key).or_default() += share;
                        }
                    }
                }
                (Reply::Gradient(sums), gradient.stats().clone())
            }
            Self::Through => {
                let outcome = run.through(&Products)?;
                (Reply::Through(outcome.value().iter().copied().collect()), outcome.stats().clone())
            }
            Self::Table => {
                let table = run.table(&Products)?;
                let states = table.states().collect::<Result<Vec<_>>>()?;
                // Going backward is hardest on checkpoints.
                for (state, value) in states.iter().rev().step_by(states.len() / 8 + 1) {
                    assert_eq!(table.value(state)?.unwrap_or(0), *value, "{state:?}");
                }
                let mut values = Vec::from_iter(states.iter().map(|state| state.1));
                values.sort_unstable();
                (Reply::Table(values), table.stats())
            }
        };
        Ok((reply, stats.peak_bytes()))
    }
}

/// What the queries that walk a table must give.
struct Walks<'a> {
    reference: &'a Reference<'a>,
    truth: &'a Truth,
    ranks: Vec<i128>,
    marginals: BTreeMap<Label, f64>,
    queries: [Query; 7],
    /// The first reply to each query, for those that the same seed or order must repeat.
    replies: [Option<Reply>; 7],
}

impl<'a> Walks<'a> {
    fn new(
        reference: &'a Reference,
        truth: &'a Truth,
        goal: Goal,
        unit: f64,
        uniform: bool,
    ) -> Self {
        let (distribution, rate) = match (uniform, 1.0 / reference.heaviest) {
            (true, _) => (Distribution::Uniform, 0.0),
            (_, rate) => {
                (Distribution::Boltzmann(unit / rate), if goal == Goal::Max { rate } else { -rate })
            }
        };
        let (ranks, marginals) = (reference.value(&Ranks(goal)), reference.marginals(rate));
        let queries = [
            Query::Witness,
            Query::Top,
            Query::Samples(distribution),
            Query::Marginals(distribution),
            Query::Through,
            Query::Table,
            Query::Gradient(if uniform { 0.0 } else { unit * reference.heaviest }),
        ];
        let (through, table) =
            (Reply::Through(reference.through()), Reply::Table(reference.products()));
        let replies = [None, None, None, None, Some(through), Some(table), None];
        Self { reference, truth, ranks, marginals, queries, replies }
    }

    fn assert(&mut self, case: &str, number: usize, reply: Reply) {
        let query = self.queries[number];
        let case = format!("{case}, {query:?}");
        let solutions = match &reply {
            Reply::Solutions(solutions) => solutions,
            Reply::Through(_) | Reply::Table(_) => {
                return assert_eq!(Some(reply), self.replies[number], "{case}");
            }
            // The passes in bulk must agree with that over single moves. `gradients.rs` has their oracle.
            Reply::Gradient(sums) => {
                if let Some(Reply::Gradient(first)) = &self.replies[number] {
                    for key in sums.keys().chain(first.keys()) {
                        let [own, other] =
                            [sums, first].map(|sums| sums.get(key).copied().unwrap_or(0.0));
                        assert!(
                            (own - other).abs() <= 1e-9,
                            "{case}: {key:?} has {own}, and elsewhere {other}"
                        );
                    }
                }
                self.replies[number].get_or_insert(reply);
                return;
            }
            Reply::Marginals(marginals) => {
                assert!(marginals.keys().eq(self.marginals.keys()), "{case}: other labels");
                for ((label, own), expected) in marginals.iter().zip(self.marginals.values()) {
                    let close = (own - expected).abs() <= 1e-12 + 1e-7 * expected;
                    assert!(close, "{case}: {label:?} has {own}, not {expected}");
                }
                return;
            }
        };
        let rounds = matches!(query, Query::Samples(Distribution::Boltzmann(_)));
        if let Some(first) = self.replies[number].as_ref().filter(|_| !rounds) {
            return assert_eq!(&reply, first, "{case}");
        }
        for (value, labels) in solutions.iter().flatten() {
            assert!(self.reference.has_solution(labels, *value), "{case}: {value} by {labels:?}");
        }
        let values = Vec::from_iter(solutions.iter().map(|own| own.as_ref().ok().map(|own| own.0)));
        let fit = |value: i128| i64::try_from(value).ok();
        if let Query::Samples(_) = query {
            let overflows =
                self.truth.facts.is_some_and(|all| fit(all.min).and(fit(all.max)).is_none());
            let drawn = values.iter().flatten().count();
            let ended = overflows && values.last() == Some(&None);
            assert!(ended || drawn == self.truth.facts.map_or(0, |_| TOP), "{case}: {values:?}");
        } else {
            let wanted = if let Query::Top = query { TOP } else { 1 };
            let mut ranks = Vec::from_iter(self.ranks.iter().copied().map(fit).take(wanted));
            ranks.truncate(ranks.iter().position(Option::is_none).map_or(wanted, |last| last + 1));
            assert_eq!(values, ranks, "{case}");
            if let Some(Ok((_, labels))) = solutions.first() {
                assert_eq!(labels, &self.truth.witness, "{case}");
            }
        }
        self.replies[number] = Some(reply);
    }
}

/// How much a series of cases exercised.
#[derive(Default)]
pub struct Tally {
    cases: u64,
    solvable: u64,
    /// The queries that were answered in a fraction of the memory that they take by choice.
    pub squeezed: u64,
}

impl Tally {
    /// Compares every algebra and every query, on every variant of the run.
    pub fn compare<'p, V>(&mut self, seed: u64, run: Run<'p, V>, rules: &dyn Naive)
    where
        V: Shape<Weight: Unit, Move = Label> + 'p,
    {
        self.compare_on(seed, &[], run, rules);
    }

    /// The same on these `storages` alone, unless there are none.
    pub fn compare_on<'p, V>(
        &mut self,
        seed: u64,
        storages: &[Storage],
        run: Run<'p, V>,
        rules: &dyn Naive,
    ) where
        V: Shape<Weight: Unit, Move = Label> + 'p,
    {
        // These periods are prime to each other and to that of the layouts.
        let (run, uniform) = (run.threads(1 + usize::from(seed % 5 < 2)), seed % 3 < 1);
        let moduli = [0, 5].map(|offset| MODULI[(seed as usize + offset) % MODULI.len()]);
        let (reference, truth) = (Reference::new(rules), Truth::of(rules, V::GOAL));
        let sums = Sums::of(&reference, &moduli);
        let mut walks = Walks::new(&reference, &truth, V::GOAL, V::Weight::SIZE, uniform);
        let best = walks.ranks.first().map(|&best| V::Weight::times(best)).transpose();
        let log = reference.value(&Logarithms { unit: V::Weight::SIZE });
        let mut runs = Vec::from_iter(
            storages.iter().map(|&own| (format!("{own:?}"), run.clone().backend(own))),
        );
        if runs.is_empty() {
            assert_everywhere(&format!("seed {seed}"), &run, &truth);
            runs = variants(&run);
        }
        for (variant, run) in runs {
            let case = format!("seed {seed} on {variant}");
            assert_optima(&case, &run, &truth);
            assert_eq!(run.solve().map(|own| own.value()).map_err(Error::from), best, "{case}");
            sums.assert(&case, &run);
            let own = run.value(&LogSum).expect(&case).into_value();
            assert!(
                own == log || (own - log).abs() < 1e-10 * reference.heaviest,
                "{case}: {own}, not {log}"
            );
            for (number, query) in walks.queries.into_iter().enumerate() {
                let (reply, peak) = query.ask(&run).expect(&case);
                walks.assert(&case, number, reply);
                let limit = peak / (2 + seed as usize % 7 / 3);
                match query.ask(&run.clone().memory_limit(limit)) {
                    Err(Error::MemoryLimit { .. }) => {}
                    result => {
                        let case = format!("{case} in {limit} bytes");
                        let (reply, peak) = result.expect(&case);
                        assert!(peak <= limit, "{case}: {query:?} took {peak}");
                        walks.assert(&case, number, reply);
                        self.squeezed += 1;
                    }
                }
            }
        }
        self.cases += 1;
        self.solvable += u64::from(truth.facts.is_some());
    }

    /// Guards against a generator whose cases prove nothing.
    pub fn assert_mostly_solvable(&self) {
        let Self { cases, solvable, .. } = self;
        assert!(2 * solvable >= *cases, "{solvable} of {cases} have a solution");
    }
}

/// Compares the algebras with cells of a fixed size on dense storage, and says whether there is a
/// solution.
pub fn compare_dense<'p, V>(
    case: &str,
    run: Run<'p, V>,
    rules: &dyn Naive,
    moduli: &[u64],
    threads: &[usize],
) -> bool
where
    V: Shape<Weight: Unit, Move = Label> + 'p,
{
    let (truth, sums) = (Truth::of(rules, V::GOAL), Sums::of(&Reference::new(rules), moduli));
    for &threads in threads {
        let case = format!("{case} on {threads} threads");
        let run = run.clone().backend(Storage::Dense).threads(threads);
        assert_optima(&case, &run, &truth);
        sums.assert(&case, &run);
    }
    truth.facts.is_some()
}

fn compare_mazes<const D: usize, W: Unit>(cases: u64, change: fn(Maze<D, W>) -> Maze<D, W>) {
    let mut tally = Tally::default();
    for seed in 0..cases {
        let maze = change(maze(seed));
        tally.compare(seed, Run::layered(&maze), &maze);
    }
    tally.assert_mostly_solvable();
}

fn compare_tours<W: Unit, X: Places>(cases: u64, change: fn(Tour<W, X>) -> Tour<W, X>) {
    let mut tally = Tally::default();
    for seed in 0..cases {
        let tour = change(tour(seed));
        tally.compare(seed, Run::layered(&tour), &tour);
    }
    tally.assert_mostly_solvable();
}

fn compare_grammars<W: Unit>(cases: u64, change: fn(Grammar<W>) -> Grammar<W>) {
    let mut tally = Tally::default();
    for seed in 0..cases {
        let grammar = change(grammar(seed));
        tally.compare(seed, Run::interval(&grammar), &grammar);
    }
    tally.assert_mostly_solvable();
}

#[test]
fn one_axis() {
    compare_mazes::<1, i64>(80, |maze| maze);
}

#[test]
fn two_axes() {
    compare_mazes::<2, i64>(36, |maze| maze);
}

#[test]
fn three_axes() {
    compare_mazes::<3, i64>(24, |maze| maze);
}

#[test]
fn four_axes() {
    compare_mazes::<4, i64>(16, |maze| maze);
}

#[test]
fn transfers() {
    compare_tours::<i64, Range<usize>>(30, |tour| tour);
}

#[test]
fn splits() {
    compare_grammars::<i64>(50, |grammar| grammar);
}

/// Weighs every split by its span alone.
fn by_span<W>(mut grammar: Grammar<W>) -> Grammar<W> {
    grammar.rules.iter_mut().for_each(|rule| rule.form = grammar::Form::BySpan);
    grammar
}

/// Adds a table of rules over some of the kinds, one of which may come twice.
fn with_table<W>(mut grammar: Grammar<W>) -> Grammar<W> {
    let random = &mut Random::new((grammar.length + 31 * grammar.rules.len()) as u64);
    grammar.table =
        [(); 3].map(|()| (0..1 + below(random, 3)).map(|_| below(random, grammar.kinds)).collect());
    grammar.rules.pop();
    grammar
}

#[test]
fn tables_of_rules() {
    compare_grammars::<i64>(24, with_table);
    compare_grammars::<f64>(10, |grammar| with_table(grammar).with_infinities());
    // More kinds than a vector has lanes, and more spans than a tile has.
    for (length, kinds, weights) in [(9, 9, (-9, 99)), (131, 1, (0, 1 << 40))] {
        let mut grammar = Grammar::<i64>::new(3, length, kinds, 0, weights);
        (grammar.table, grammar.holes) = ([(); 3].map(|()| (0..kinds).collect()), 1);
        assert!(compare_dense("a table", Run::interval(&grammar), &grammar, &[PRIME], &[2]));
    }
}

#[test]
fn splits_by_span() {
    compare_grammars::<i64>(20, by_span);
    compare_grammars::<f64>(10, |grammar| by_span(grammar).with_infinities());
}

#[test]
fn splits_by_span_with_every_gap_and_empty_part() {
    let mut tally = Tally::default();
    for seed in 0..12 {
        let [small, large] = [4, 11].map(|length| {
            let mut grammar = by_span(Grammar::<i64>::new(seed, length, 2, 2, (-9, 99)));
            let rule = &mut grammar.rules[0];
            (rule.kinds, rule.gap) = ([1, 0, 0], seed as usize / 4);
            (rule.empty_left, rule.empty_right) = (seed & 1 > 0, seed & 2 > 0);
            grammar
        });
        assert_eq!(Run::interval(&small).check(), Ok(()), "seed {seed}");
        tally.compare(seed, Run::interval(&large), &large);
    }
    tally.assert_mostly_solvable();
}

#[test]
fn floats() {
    compare_mazes::<2, f64>(16, |maze| maze);
    compare_tours::<f64, RangeInclusive<usize>>(12, |tour| tour);
    compare_grammars::<f64>(16, |grammar| grammar);
}

#[test]
fn infinities_in_blocks() {
    compare_mazes::<2, f64>(20, Maze::with_infinities);
}

#[test]
fn infinities_in_transfers() {
    compare_tours::<f64, RangeInclusive<usize>>(12, Tour::with_infinities);
}

#[test]
fn infinities_in_splits() {
    compare_grammars::<f64>(20, Grammar::with_infinities);
}

/// A maze whose steps all come in blocks, so that it runs on the kernels.
pub fn in_blocks<const D: usize>(
    seed: u64,
    layout: Layout,
    layers: usize,
    grid: [usize; D],
) -> Maze<D> {
    let random = &mut Random::new(seed);
    let weights = weights::<i64>(random);
    let mut maze = Maze::random(random, layout, layers, grid, weights);
    maze.steps.iter_mut().flatten().for_each(|step| step.form = Form::Block);
    maze
}

/// A kernel that covers the end of a row twice is right for a minimum, and wrong for a sum.
#[test]
fn ragged_rows_under_every_modulus() {
    fn compare<const D: usize>(case: String, maze: Maze<D>) {
        compare_dense(&case, Run::layered(&maze), &maze, &MODULI, &[1]);
    }
    let lengths = [8, 16, 32, 64, 128].into_iter().flat_map(|cells| cells - 1..=cells + 1);
    for (seed, length) in (0..).zip(lengths) {
        // Enough layers for the counts to pass every modulus.
        for layout in [Layout::Crowded, Layout::Knapsack] {
            compare(format!("{layout:?} of {length}"), in_blocks(seed, layout, 80, [length]));
        }
        compare(format!("2 rows of {length}"), in_blocks(seed, Layout::Crowded, 40, [2, length]));
    }
}

#[test]
fn deep_problems_from_checkpoints() {
    let mut tallies: [Tally; 3] = Default::default();
    for (seed, layout) in (0..).zip(LAYOUTS) {
        let (line, plane) =
            (in_blocks(seed, layout, 70, [33]), in_blocks(seed + 9, layout, 70, [3, 9]));
        tallies[0].compare(seed, Run::layered(&line), &line);
        tallies[1].compare(seed + 1, Run::layered(&plane), &plane);
    }
    let tour: Tour = Tour::new(70, 9, 0..7, (-9, 99));
    tallies[2].compare(0, Run::layered(&tour), &tour);
    assert!(tallies.iter().all(|tally| tally.solvable > 0 && tally.squeezed >= 3 * tally.solvable));
}

#[test]
fn layers_wide_enough_for_tiles_and_threads() {
    let line = in_blocks(1, Layout::Knapsack, 14, [70_001]);
    assert!(compare_dense("a line", Run::layered(&line), &line, &[PRIME], &[1, 2]));
    let solid = in_blocks(2, Layout::Crowded, 17, [31, 15, 129]);
    assert!(compare_dense("a solid", Run::layered(&solid), &solid, &[(1 << 32) - 5], &[2]));
    let tour: Tour = Tour::new(5, 516, 0..65, (-9, 900));
    assert!(compare_dense("a tour", Run::layered(&tour), &tour, &[u64::MAX - 58], &[2]));
}

#[test]
fn lengths_around_words_and_tiles() {
    // Every form at the short lengths, and fewer as the cuts multiply.
    let short = (0..grammar::FORMS.len()).map(|form| (63 + form % 3, form));
    let cases = short.chain([(127, 1), (128, 4), (129, 7), (255, 0), (257, 2), (130, 9)]);
    for (seed, (length, form)) in (0..).zip(cases) {
        let (kinds, weights) =
            (1 + usize::from(length < 100), weights::<i64>(&mut Random::new(seed)));
        let mut grammar: Grammar = Grammar::new(seed, length, kinds, kinds, weights);
        grammar.rules.iter_mut().for_each(|rule| rule.form = grammar::FORMS[form]);
        // The last kind splits into itself, at any cut, so that solutions use every span.
        let rule = &mut grammar.rules[0];
        (rule.kinds, rule.gap) = ([kinds - 1; 3], 0);
        (rule.empty_left, rule.empty_right) = (false, false);
        grammar.holes = 1;
        let (case, run) = (format!("length {length}, form {form}"), Run::interval(&grammar));
        let (modulus, threads) = (MODULI[seed as usize % 4], 1 + seed as usize % 2);
        assert!(compare_dense(&case, run, &grammar, &[modulus], &[threads]), "{case}");
    }
}

/// Most long sequences have some solution, even to a kernel that is one bit out. These seldom do.
#[test]
fn sparse_solutions_around_words_and_tiles() {
    for length in [64, 128, 256].into_iter().flat_map(|bits| bits - 2..=bits + 2) {
        for gap in [1, 2, 4] {
            // The only other moves are the leaves, so a tree covers 1 + n × (gap + 1) positions.
            let mut grammar: Grammar = Grammar::new(1, length, 1, 1, (0, 9));
            let rule = &mut grammar.rules[0];
            (rule.gap, rule.empty_left, rule.empty_right) = (gap, false, false);
            (rule.form, grammar.holes) = (grammar::FORMS[length % grammar::FORMS.len()], 1);
            let run = Run::interval(&grammar).threads(1 + length % 2);
            let expected = (length - 1) % (gap + 1) == 0;
            assert_eq!(*run.value(&Any).unwrap().value(), expected, "length {length}, gap {gap}");
        }
    }
}
