//! Steps within a layer, windows, jumps, Knuth's bounds and the segment tree, against single moves.

use dp_engine::{
    Block, Count, Error, Goal, Grid, Interval, Layered, Layers, Max, Merge, Min, Moves, Problem,
    Random, Run, Space, Span, Split, Splits, Steps, Storage,
};

use crate::differential::{Tally, compare_dense, weights};
use crate::forward::assert_forward;
use crate::oracle::{MINUS_INFINITY, PRIME, Unit, below};
use crate::plugins::ladder::{Form, Ladder, Law};
use crate::plugins::maze::Shift;

type Layer<W> = fn(&Ladder<W>, &mut Random) -> Vec<Form>;

/// Some layers that `layer` makes, over a range of one of these `lengths`.
fn ladder<W: Unit>(seed: u64, lengths: &[usize], layers: usize, layer: Layer<W>) -> Ladder<W> {
    let random = &mut Random::new(seed);
    let (first, weights) = (
        random.pick(&[0, 0, 3]),
        if seed.is_multiple_of(2) { (-2, 2) } else { weights::<W>(random) },
    );
    let mut ladder = Ladder::new(first..first + random.pick(lengths), weights);
    ladder.forbidden = (W::SIZE < 1.0 && !seed.is_multiple_of(3)).then_some(MINUS_INFINITY);
    ladder.start += below(random, ladder.states.len() / 3 + 1);
    for _ in 0..=below(random, layers) {
        let mut forms = layer(&ladder, random);
        let turn = below(random, forms.len());
        forms.rotate_left(turn);
        ladder.layers.push(forms);
    }
    ladder
}

/// Compares everything, and returns the paths that dense storage took.
fn compare(lengths: &[usize], layers: usize, whole: Layer<i64>, real: Layer<f64>) -> String {
    let (mut tally, mut paths) = (Tally::default(), String::new());
    for seed in 0..24 {
        let ladder = ladder(seed, lengths, layers, whole);
        tally.compare(seed, Run::layered(&ladder), &ladder);
        assert_forward(&format!("seed {seed}"), &ladder);
        let outcome = Run::layered(&ladder).backend(Storage::Dense).value(&Max).unwrap();
        paths += &format!("{} ", outcome.stats().path());
    }
    for seed in 0..9 {
        let ladder = ladder(seed, lengths, layers, real);
        tally.compare(seed, Run::layered(&ladder), &ladder);
        assert_forward(&format!("seed {seed}"), &ladder);
    }
    tally.assert_mostly_solvable();
    paths
}

fn scans<W>(ladder: &Ladder<W>, random: &mut Random) -> Vec<Form> {
    let (rises, count) = (below(random, 3) > 0, below(random, 4));
    let mut forms = vec![Form::STAY, ladder.shift(random, 1, true)];
    forms.extend((0..count).map(|_| ladder.shift(random, 0, rises)));
    forms
}

#[test]
fn blocks_within_a_layer() {
    assert!(compare(&[1, 7, 17, 40], 5, scans, scans).matches("scan").count() > 12);
}

fn windows<W>(ladder: &Ladder<W>, random: &mut Random) -> Vec<Form> {
    let mut forms = vec![ladder.window(random), ladder.change(random), ladder.window(random)];
    forms.truncate(1 + below(random, 3));
    forms
}

#[test]
fn sliding_windows() {
    assert_eq!(compare(&[1, 7, 20, 35], 4, windows, windows).matches("sliding-window").count(), 24);
}

/// The start leads to three states, of which `empty` has no window and can only stay. The windows of
/// all states that are not reached weigh infinitely much.
struct Gap {
    empty: usize,
}

impl Problem for Gap {
    type State = usize;
    type Move = ();
    type Weight = f64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Gap {
    fn layers(&self) -> usize {
        2
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..1000)
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        let reached = [0, self.empty, 999];
        if layer == 0 {
            return steps.each(|_, next| reached.iter().for_each(|&to| next.to((), 1.0, to)));
        }
        let ends = |from| from..from + usize::from(from != self.empty);
        let weight = |from| if reached.contains(&from) { 2.0 } else { f64::INFINITY };
        steps.window(ends, weight, &[], |_, _| ());
        steps.block(Block::all(), 1.0, |_| ());
    }

    fn finish(&self, _: &usize) -> Option<f64> {
        Some(1.0)
    }
}

/// Sums of products in plain floats, where infinity times zero is not zero.
struct Products;

impl Merge<f64> for Products {
    type Value = f64;

    fn zero(&self) -> f64 {
        0.0
    }
    fn one(&self) -> f64 {
        1.0
    }
    fn lift(&self, weight: f64) -> f64 {
        weight
    }
    fn join(&self, first: &f64, second: &f64) -> f64 {
        first * second
    }
    fn merge(&self, into: &mut f64, other: f64) {
        *into += other;
    }
}

#[test]
fn an_empty_window_takes_no_weight_of_another_state() {
    for empty in [100, 300, 900] {
        let gap = Gap { empty };
        let sum = Run::layered(&gap).backend(Storage::Dense).value(&Products).unwrap();
        // Three states stay for 1, and two take their window for 2.
        assert_eq!((*sum.value(), sum.stats().path()), (7.0, "sliding-window"), "{empty}");
    }
}

#[test]
#[should_panic(expected = "a step whose target has a weight needs `Run::layered`")]
fn the_public_view_drops_no_weight_of_a_target() {
    for seed in [0, 2, 4, 6] {
        _ = Run::memo(&Layers::new(&ladder::<i64>(seed, &[9], 3, windows))).solve();
    }
}

fn jumps<W>(ladder: &Ladder<W>, random: &mut Random) -> Vec<Form> {
    let (law, within) =
        (random.pick(&[Law::None, Law::Monge, Law::Cut(0), Law::Cut(-3)]), below(random, 2) == 0);
    let jumps = ladder.jumps(random, within, law);
    let last = Form::Block {
        states: ladder.states.end - 1..usize::MAX,
        shift: Shift::Stay,
        leap: Some(1),
        weight: Some(0),
    };
    match below(random, 8) {
        0 => vec![jumps, Form::STAY, ladder.shift(random, 0, true)],
        1 | 2 => vec![jumps, Form::STAY],
        _ => vec![jumps, last],
    }
}

#[test]
fn jumps_with_and_without_a_law() {
    let paths = compare(&[2, 9, 18, 24], 3, jumps, jumps);
    assert!(
        ["jump-rows", "monge", "pelt", "memo"].iter().all(|path| paths.contains(path)),
        "{paths}"
    );
}

#[test]
fn long_rows_of_jumps_break_ties_as_single_moves_do() {
    for seed in 0..60 {
        let ladder = ladder::<i64>(2 * seed, &[40, 70], 3, jumps);
        compare_dense(&format!("seed {seed}"), Run::layered(&ladder), &ladder, &[PRIME], &[1]);
    }
}

fn changes<W>(ladder: &Ladder<W>, random: &mut Random) -> Vec<Form> {
    let mut forms = Vec::from_iter((0..=below(random, 3)).map(|_| ladder.change(random)));
    forms.extend((below(random, 8) > 0).then_some(Form::STAY));
    forms
}

#[test]
fn few_changes_in_a_tree() {
    let mut tally = Tally::default();
    for seed in 0..24 {
        let (whole, real) = (
            ladder::<i64>(seed, &[1, 8, 13, 40], 40, changes),
            ladder::<f64>(seed, &[21], 20, changes),
        );
        let outcome = Run::layered(&whole).backend(Storage::Tree).value(&Count).unwrap();
        assert_eq!([outcome.stats().backend(), outcome.stats().path()], ["tree", "segment-tree"]);
        tally.compare_on(seed, &[Storage::Tree], Run::layered(&whole), &whole);
        tally.compare_on(seed, &[Storage::Tree], Run::layered(&real), &real);
    }
    tally.assert_mostly_solvable();
}

#[test]
fn auto_picks_the_tree_where_it_pays_and_compare_shows_it() {
    let (mut ladder, random) = (Ladder::<i64>::new(0..30_000, (0, 99)), &mut Random::new(1));
    for _ in 0..3000 {
        let (height, weight) = (below(random, 30_000), Some(random.number(0..=99)));
        let take =
            Form::Block { states: 0..height, shift: Shift::Set(height), leap: Some(1), weight };
        ladder.layers.push(vec![take, Form::STAY]);
    }
    let (auto, dense) = (
        Run::layered(&ladder).witness().unwrap(),
        Run::layered(&ladder).backend(Storage::Dense).witness(),
    );
    assert_eq!((auto.stats().backend(), auto.solutions()), ("tree", dense.unwrap().solutions()));

    ladder.layers.truncate(3);
    let has_tree = |ladder: &Ladder| {
        Run::layered(ladder).compare(1).unwrap().iter().any(|row| row.backend() == "tree")
    };
    assert!(has_tree(&ladder));
    ladder.layers[0].push(Form::Block {
        states: 0..9,
        shift: Shift::Up(1),
        leap: Some(1),
        weight: Some(1),
    });
    let answer = Run::layered(&ladder).backend(Storage::Tree).solve().unwrap();
    assert!(
        !has_tree(&ladder)
            && answer.stats().backend() == "dense"
            && answer.stats().advice().is_some()
    );
}

#[test]
fn many_nested_blocks_in_one_layer_of_a_tree() {
    let mut ladder = Ladder::<i64>::new(0..300, (0, 9));
    let block = |end: usize| Form::Block {
        states: end / 3..end,
        shift: if end.is_multiple_of(5) { Shift::Stay } else { Shift::Set(end * 7 % 300) },
        leap: Some(1),
        weight: Some(end as i64 % 11),
    };
    ladder.layers = vec![(1..=300).map(block).collect(); 3];
    let [tree, hash] = [Storage::Tree, Storage::Hash].map(|storage| {
        let run = Run::layered(&ladder).backend(storage);
        (run.value(&Count).unwrap().into_value(), run.witness().unwrap().solutions().to_vec())
    });
    assert_eq!(tree, hash);
}

/// The message of a run that must fail with a broken law.
#[track_caller]
pub fn fault(result: Result<impl Sized, impl Into<Error>>) -> String {
    let error = result.err().expect("the run fails").into();
    assert!(matches!(error, Error::BrokenLaw { .. }), "{error}");
    error.to_string()
}

#[test]
fn steps_within_a_layer_that_could_cycle_are_an_error() {
    let within = |states, shift| Form::Block { states, shift, leap: Some(0), weight: Some(1) };
    let (up, down) = (within(0..1, Shift::Up(1)), within(7..8, Shift::Down(1)));
    for forms in
        [vec![within(0..9, Shift::Stay)], vec![within(0..1, Shift::Set(5))], vec![up, down]]
    {
        let mut ladder = Ladder::<i64>::new(0..9, (0, 1));
        ladder.layers.push(forms);
        for (_, run) in crate::oracle::variants(&Run::layered(&ladder)) {
            assert!(fault(run.solve()).contains("within layer 0 could cycle"));
        }
    }
}

#[test]
fn a_step_within_a_layer_that_leaves_the_space_or_meets_a_beam_is_an_error() {
    let mut ladder = Ladder::<i64>::new(0..40, (0, 1));
    ladder.layers.push(vec![
        Form::STAY,
        Form::Block { states: 0..40, shift: Shift::Up(7), leap: Some(0), weight: Some(1) },
    ]);
    let run = Run::layered(&ladder);
    assert!(matches!(
        run.clone().backend(Storage::Dense).solve().unwrap_err().error(),
        Error::OutsideSpace { .. }
    ));
    assert!(matches!(run.beam(5).solve().unwrap_err().error(), Error::Usage { .. }));
}

#[test]
fn check_names_a_counter_example_to_each_false_law() {
    let check = |form| {
        let mut ladder = Ladder::<i64>::new(0..6, (0, 1));
        ladder.layers.push(vec![form]);
        Run::layered(&ladder).check()
    };
    let jumps = |law, power: i64| {
        let weight =
            |from: i64, to: i64| if power > 0 { (to - from).pow(2) } else { -(to - from).pow(2) };
        let weights = (0..6).map(|from| (0..6).map(|to| weight(from, to)).collect()).collect();
        Form::Jumps { within: false, longest: 9, law, weights }
    };
    assert_eq!([check(jumps(Law::Monge, -1)), check(jumps(Law::Cut(0), -1))], [Ok(()), Ok(())]);
    assert!(
        fault(check(jumps(Law::Monge, 1))).contains("not Monge: at the positions 0, 1, 2 and 3")
    );
    assert!(fault(check(jumps(Law::Cut(0), 1))).contains("at the positions 0, 1 and 2"));
    assert!(
        fault(check(Form::Window(vec![0..2, 1..3, 0..3, 1..4, 2..5, 3..6], false)))
            .contains("from 1..3 at 1 to 0..3 at 2")
    );
}

/// Merges neighbours at the sum of their sizes; or, with a gap, builds a search tree over them.
struct Merges {
    sizes: Vec<f64>,
    gap: bool,
    monge: bool,
}

impl Problem for Merges {
    type State = Span;
    type Move = [usize; 3];
    type Weight = f64;
    const GOAL: Goal = Goal::Min;
}

impl Interval for Merges {
    type Kind = ();

    fn length(&self) -> usize {
        self.sizes.len()
    }

    fn kinds(&self) -> impl Space<()> {
        [()]
    }

    fn splits(&self, splits: &mut impl Splits<Self>) {
        let split = Split::new((), (), ());
        let split = if self.gap { split.gap(1).or_empty_left().or_empty_right() } else { split };
        let weight = |start, end| self.sizes[start..end].iter().sum();
        splits.by_span(if self.monge { split.monge() } else { split }, weight, |a, b, c| [a, b, c]);
    }

    fn moves(&self, span: Span, moves: &mut impl Moves<Self>) {
        if span.end - span.start == usize::from(!self.gap) {
            moves.add(None, (span.start % 3) as f64, &[]);
        }
    }
}

#[test]
fn knuths_bounds_give_the_plain_witness() {
    for seed in 0..60 {
        let (random, most) = (&mut Random::new(seed), [1, 3, 99][seed as usize % 3]);
        let sizes = Vec::from_iter((0..=below(random, 40)).map(|_| random.number(0..=most) as f64));
        let [fast, plain] = [true, false].map(|monge| Merges {
            sizes: sizes.clone(),
            gap: seed.is_multiple_of(2),
            monge,
        });
        let (answer, expected) =
            (Run::interval(&fast).witness().unwrap(), Run::interval(&plain).witness().unwrap());
        assert_eq!(
            (answer.stats().path(), answer.solutions()),
            ("knuth", expected.solutions()),
            "seed {seed}"
        );
        let worst =
            [&fast, &plain].map(|merges| Run::interval(merges).value(&Max).unwrap().into_value());
        assert_eq!(worst[0], worst[1]);
    }
}

#[test]
fn knuths_bounds_need_both_laws_but_only_up_to_rounding() {
    let merges = |sizes: &[f64]| Merges { sizes: sizes.into(), gap: false, monge: true };
    assert!(
        fault(Run::interval(&merges(&[2.0, 0.0, 3.0, -2.0])).check()).contains("as its span grows")
    );
    let rounded = merges(&[0.1, 0.7, 1e6 + 0.2, 0.3, 0.1, 0.2, 0.6]);
    assert_eq!(Run::interval(&rounded).check(), Ok(()));
    assert_eq!(Run::interval(&rounded).value(&Min).unwrap().stats().path(), "knuth");
}

/// Paths that go right or down a grid within one layer.
struct Corner([usize; 2]);

impl Problem for Corner {
    type State = [usize; 2];
    type Move = [usize; 3];
    type Weight = i64;
    const GOAL: Goal = Goal::Min;
}

impl Layered for Corner {
    fn layers(&self) -> usize {
        1
    }

    fn start(&self) -> [usize; 2] {
        self.0
    }

    fn space(&self, _: usize) -> Option<impl Space<[usize; 2]>> {
        Some(Grid::new(self.0.map(|last| last + 1)))
    }

    fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
        for axis in 0..2 {
            steps.block(Block::all().down(axis, 1).within(), 1, |[i, j]| [axis, i, j]);
        }
        steps.block(Block::all().on(0, ..1).on(1, ..1), 0, |_| None);
    }
}

#[test]
fn paths_within_a_grid_are_binomial() {
    let outcome = Run::layered(&Corner([20, 10])).value(&Count).unwrap();
    assert_eq!((&*outcome.value().to_string(), outcome.stats().path()), ("30045015", "scan"));
    assert_eq!(Run::layered(&Corner([4, 3])).check(), Ok(()));
}
