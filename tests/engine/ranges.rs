//! Layers on ranges whose weights are listed, as shifts, jumps and small matrices, against a naive recursion.
//! The weights are few, so that the witness has ties to break.

use std::ops::Range;

use dp_engine::{Block, Count, Goal, Jumps, Layered, Matrix, Number, Problem, Random, Run};
use dp_engine::{Space, Steps, Storage};

use crate::oracle::{Label, Naive, PRIME, STORAGES, Truth, Visit, below};

enum Call<W> {
    Shifts {
        offsets: Vec<isize>,
        weights: Vec<W>,
    },
    /// A weight for each state, which keeps it where it is.
    Varying(Vec<W>),
    /// For each position, a weight for each length of jump.
    Jumps(Vec<Vec<W>>),
    Matrix {
        entries: Vec<(usize, usize, W)>,
        matrix: Matrix<W>,
        targets: Vec<W>,
    },
}

/// Every layer has the same `states`, and the calls of one of a few lists.
struct Line<W> {
    states: Range<usize>,
    lists: Vec<Vec<Call<W>>>,
    layers: Vec<usize>,
}

/// A type of weight that holds the naive recursion's integers.
trait Whole: Number {
    fn of(whole: i64) -> Self;
    fn whole(self) -> i64;
}

impl Whole for i64 {
    fn of(whole: i64) -> Self {
        whole
    }
    fn whole(self) -> i64 {
        self
    }
}

impl Whole for f64 {
    fn of(whole: i64) -> Self {
        whole as f64
    }
    fn whole(self) -> i64 {
        self as i64
    }
}

impl<W: Whole> Line<W> {
    /// Each weight is a small multiple of `unit`, plus 0 or 1.
    fn random(seed: u64, unit: i64) -> Self {
        let random = &mut Random::new(seed);
        let first = random.pick(&[0, 0, 0, 3]);
        let states = first..first + random.pick(&[1, 5, 8, 9, 23, 40, 64, 70, 200]);
        let weights = |random: &mut Random, count: usize| {
            Vec::from_iter(
                (0..count).map(|_| W::of(unit * random.number(-2..=2) + random.number(0..=1))),
            )
        };
        let call = |random: &mut Random, kind| match kind {
            0 => {
                let reach = random.pick(&[2, 9, 250]);
                let offsets = Vec::from_iter(
                    (0..below(random, 20)).map(|_| random.number(-reach..=reach) as isize),
                );
                Call::Shifts { weights: weights(random, offsets.len()), offsets }
            }
            1 => Call::Varying(weights(random, states.end)),
            2 => Call::Jumps((0..states.end).map(|_| weights(random, 3)).collect()),
            _ => {
                let (share, side) = (random.pick(&[1, 1, 2, 9]), first..states.end.min(70));
                let mut pairs = Vec::from_iter(
                    side.clone().flat_map(|from| side.clone().map(move |to| (from, to))),
                );
                pairs.retain(|_| below(random, share) == 0);
                let entries = pairs.iter().zip(weights(random, pairs.len()));
                let entries =
                    Vec::from_iter(entries.map(|(&(from, to), weight)| (from, to, weight)));
                let length = random.pick(&[0, states.end]);
                Call::Matrix {
                    matrix: Matrix::from_entries(entries.clone()),
                    entries,
                    targets: weights(random, length),
                }
            }
        };
        let kinds = random.pick(&[0..1, 0..2, 0..4, 3..4, 3..4]);
        let list = |random: &mut Random| {
            let count = random.pick(&[1, 1, 1, 2]);
            let own = Vec::from_iter((0..count).map(|_| kinds.start + below(random, kinds.len())));
            own.into_iter().map(|kind| call(random, kind)).collect()
        };
        let lists = Vec::from_iter((0..1 + below(random, 2)).map(|_| list(random)));
        Self { layers: (0..6).map(|_| below(random, lists.len())).collect(), lists, states }
    }

    fn calls(&self, layer: usize) -> impl Iterator<Item = (usize, &Call<W>)> {
        self.lists[self.layers[layer]].iter().enumerate()
    }
}

impl<W: Whole> Problem for Line<W> {
    type State = usize;
    type Move = Label;
    type Weight = W;
    const GOAL: Goal = Goal::Max;
}

impl<W: Whole> Layered for Line<W> {
    fn layers(&self) -> usize {
        self.layers.len()
    }

    fn start(&self) -> usize {
        self.states.start + self.states.len() / 4
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(self.states.clone())
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        for (number, call) in self.calls(layer) {
            let label = |own| [layer, number, own, 0];
            match call {
                Call::Shifts { offsets, weights } => steps.shifts(offsets, weights, label),
                Call::Varying(weights) => {
                    let range = W::of(-1 << 58)..=W::of(1 << 58);
                    steps.varying(
                        Block::all(),
                        range,
                        |at| weights[at..].iter().copied(),
                        |_| None,
                    );
                }
                Call::Jumps(rows) => {
                    let row = |from: usize, to: Range<usize>| {
                        &rows[from][to.start - from - 1..to.end - from - 1]
                    };
                    steps.listed_jumps(Jumps::forward().longest(3), rows.len(), row, |_, to| {
                        label(to)
                    });
                }
                Call::Matrix { matrix, targets, .. } => steps.matrix(matrix, targets, label),
            }
        }
    }
}

impl<W: Whole> Naive for Line<W> {
    fn nodes(&self) -> usize {
        (self.layers() + 1) * self.states.end
    }

    fn first_nodes(&self) -> Vec<usize> {
        vec![self.start()]
    }

    fn options(&self, node: usize, visit: Visit) {
        let (layer, from) = (node / self.states.end, node % self.states.end);
        if layer == self.layers() {
            return visit(None, 0, &[]);
        }
        for (number, call) in self.calls(layer) {
            let mut step = |own: Option<usize>, weight, to| {
                if self.states.contains(&to) {
                    visit(
                        own.map(|own| [layer, number, own, 0]),
                        weight,
                        &[node - from + self.states.end + to],
                    );
                }
            };
            match call {
                Call::Shifts { offsets, weights } => {
                    for (place, (&offset, weight)) in offsets.iter().zip(weights).enumerate() {
                        step(Some(place), weight.whole(), from.wrapping_add_signed(offset));
                    }
                }
                Call::Varying(weights) => step(None, weights[from].whole(), from),
                Call::Jumps(rows) => {
                    (from + 1..)
                        .zip(&rows[from])
                        .for_each(|(to, own)| step(Some(to), own.whole(), to));
                }
                Call::Matrix { entries, targets, .. } => {
                    for &(_, to, own) in entries.iter().filter(|entry| entry.0 == from) {
                        step(
                            Some(to),
                            own.whole() + targets.get(to).map_or(0, |own| own.whole()),
                            to,
                        );
                    }
                }
            }
        }
    }
}

fn compare<W: Whole>(units: &[i64]) {
    let mut solved = 0;
    for seed in 0..150 {
        let line = Line::<W>::random(seed, units[seed as usize % units.len()]);
        let Truth { facts, witness } = Truth::of(&line, Goal::Max);
        solved += usize::from(facts.is_some());
        for storage in STORAGES {
            let (run, case) =
                (Run::layered(&line).backend(storage), format!("seed {seed} on {storage:?}"));
            let answer = run.witness().unwrap();
            assert_eq!(
                answer.value().map(|own| own.whole().into()),
                facts.map(|own| own.max),
                "{case}"
            );
            assert_eq!(run.solve().unwrap().value(), answer.value(), "{case}");
            assert_eq!(
                answer.solutions().first().map_or(&[][..], |own| own.moves()),
                witness,
                "{case}"
            );
        }
        let count = Run::layered(&line).backend(Storage::Dense).value(&Count).unwrap().into_value();
        assert_eq!(
            count.to_u128().unwrap() % u128::from(PRIME),
            facts.map_or(0, |own| own.count.into())
        );
    }
    assert!(solved > 100);
}

#[test]
fn integers_in_every_width_of_lane() {
    compare::<i64>(&[1, 1000, 1 << 30, 1 << 52, 1 << 56]);
}

#[test]
fn floats() {
    compare::<f64>(&[1, 1 << 30]);
}
