//! The algebras that multiply weights, in every form, on plugins that leave free moves at their default.

use std::f64::consts::LN_10;
use std::ops::Range;

use dp_engine::{
    Block, Distribution, Error, Factor, Goal, Interval, Layered, LogSum, Matrix, Modulo, Moves,
    Problem, Run, Shape, Space, Span, Split, Splits, Steps, SumProduct, Weight,
};

use crate::differential::MODULI;
use crate::oracle::{noise, variants};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Block,
    Varying,
    Matrix,
    Each,
}

const FORMS: [Form; 4] = [Form::Block, Form::Varying, Form::Matrix, Form::Each];

/// Each layer has a weight for staying, and one for going up. A path may not leave the `states`.
struct Coins<W> {
    form: Form,
    states: usize,
    /// A weight for each state, which only `Form::Block` does not read past the first.
    layers: Vec<[Vec<W>; 2]>,
    /// The first layers, which are all alike.
    repeats: usize,
}

impl<W: Weight> Coins<W> {
    fn new(
        form: Form,
        layers: usize,
        states: usize,
        weight: impl Fn(usize, usize, usize) -> W,
    ) -> Self {
        let row = |layer, up| {
            Vec::from_iter(
                (0..states)
                    .map(|state| weight(layer, up, if form == Form::Block { 0 } else { state })),
            )
        };
        Self {
            form,
            states,
            layers: (0..layers).map(|layer| [row(layer, 0), row(layer, 1)]).collect(),
            repeats: 0,
        }
    }

    /// The plain loop, over any arithmetic.
    fn sum<T: Copy>(&self, [zero, one]: [T; 2], add_product: impl Fn(T, W, T) -> T) -> T {
        let mut rests = vec![one; self.states];
        for [stay, up] in self.layers.iter().rev() {
            let value = |state: usize| {
                let sum = add_product(zero, stay[state], rests[state]);
                rests.get(state + 1).map_or(sum, |&rest| add_product(sum, up[state], rest))
            };
            rests = (0..self.states).map(value).collect();
        }
        rests[0]
    }
}

impl<W: Weight> Problem for Coins<W> {
    type State = usize;
    type Move = (usize, usize);
    type Weight = W;
    const GOAL: Goal = Goal::Max;
}

impl<W: Weight + PartialOrd> Layered for Coins<W> {
    fn layers(&self) -> usize {
        self.layers.len()
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..self.states)
    }

    fn repeats(&self) -> impl IntoIterator<Item = Range<usize>> {
        Some(0..self.repeats)
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        for (up, row) in self.layers[layer].iter().enumerate() {
            let (block, label) =
                (Block::all().on(0, ..self.states - up).up(0, up), |_| (layer, up));
            let least = row.iter().fold(row[0], |a, &b| if b < a { b } else { a });
            let most = row.iter().fold(row[0], |a, &b| if b > a { b } else { a });
            match self.form {
                Form::Block => steps.block(block, row[0], label),
                Form::Varying => {
                    steps.varying(block, least..=most, |state| row[state..].iter().copied(), label)
                }
                Form::Matrix => {
                    let entries = (0..self.states - up).map(|from| (from, from + up, row[from]));
                    steps.matrix(&Matrix::from_entries(entries), &[], label);
                }
                Form::Each => steps.each(|&state, next| {
                    if state + up < self.states {
                        next.to(label(state), row[state], state + up);
                    }
                }),
            }
        }
    }
}

/// The bracketings of some leaves. Splits are free, or weigh by their span or their cut.
struct Trees<W> {
    leaves: Vec<W>,
    form: usize,
}

impl<W: Weight> Trees<W> {
    fn weight(&self, start: usize, cut: usize) -> Option<W> {
        [None, Some(self.leaves[start]), Some(self.leaves[cut])][self.form]
    }

    fn sum<T: Copy>(
        &self,
        [zero, one]: [T; 2],
        add_product: impl Fn(T, W, T) -> T,
        times: impl Fn(T, T) -> T,
    ) -> T {
        let length = self.leaves.len();
        let mut table = vec![vec![zero; length + 1]; length];
        for start in (0..length).rev() {
            table[start][start + 1] = add_product(zero, self.leaves[start], one);
            for (end, cut) in
                (start..=length).flat_map(|end| (start + 1..end).map(move |cut| (end, cut)))
            {
                let parts = times(table[start][cut], table[cut][end]);
                table[start][end] = add_product(
                    table[start][end],
                    self.weight(start, cut).unwrap_or_default(),
                    parts,
                );
            }
        }
        table[0][length]
    }
}

impl<W: Weight> Problem for Trees<W> {
    type State = Span;
    type Move = [usize; 3];
    type Weight = W;
    const GOAL: Goal = Goal::Any;
}

impl<W: Weight> Interval for Trees<W> {
    type Kind = ();

    fn length(&self) -> usize {
        self.leaves.len()
    }

    fn kinds(&self) -> impl Space<()> {
        [()]
    }

    fn splits(&self, splits: &mut impl Splits<Self>) {
        let (split, label) = (Split::new((), (), ()), |start, cut, end| [start, cut, end]);
        match self.form {
            0 => splits.free(split, label),
            1 => splits.by_span(split, |start, _| self.leaves[start], label),
            _ => splits.weighted(split, |_, cut, _| self.leaves[cut], label),
        }
    }

    fn moves(&self, span: Span, moves: &mut impl Moves<Self>) {
        if span.end == span.start + 1 {
            moves.add(None, self.leaves[span.start], &[]);
        }
    }
}

fn assert_residues<'p, V: Shape<Weight = Factor<i64>> + 'p>(
    case: &str,
    run: Run<'p, V>,
    sum: impl Fn(u128) -> u128,
) {
    for modulus in MODULI {
        let algebra = Modulo::new(modulus).unwrap().weighted();
        for (variant, run) in variants(&run) {
            let residue = run.value(&algebra).unwrap().into_value();
            assert_eq!(
                u128::from(residue),
                sum(modulus.into()),
                "{case} on {variant}, modulo {modulus}"
            );
        }
    }
}

fn assert_real<'p, V: Shape<Weight = Factor<f64>> + 'p>(case: &str, run: Run<'p, V>, sum: f64) {
    for (variant, run) in variants(&run) {
        let own = run.value(&SumProduct).unwrap().value().get().unwrap();
        assert!((own - sum).abs() < 1e-11 * sum, "{case} on {variant}: {own}, not {sum}");
    }
}

fn modular(modulus: u128) -> impl Fn(u128, Factor<i64>, u128) -> u128 {
    move |sum, Factor(factor), rest| {
        (sum + i128::from(factor).rem_euclid(modulus as i128) as u128 * rest) % modulus
    }
}

fn real(sum: f64, Factor(factor): Factor<f64>, rest: f64) -> f64 {
    sum + factor * rest
}

#[test]
fn factors_in_every_form_of_step() {
    for (form, (layers, states, repeats)) in FORMS.into_iter().flat_map(|form| {
        [(9, 5, 0), (70, 65, 0), (40, 201, 0), (300, 3, 299)].map(|size| (form, size))
    }) {
        let (case, key) =
            (format!("{form:?} on {states} states"), |layer: usize| layer.saturating_sub(repeats));
        let signed = |layer, up, state| {
            Factor(noise(&[key(layer), up, state], [(-3, 3), (i64::MIN, i64::MAX)][states / 2 % 2]))
        };
        let coins = Coins { repeats, ..Coins::new(form, layers, states, signed) };
        assert_residues(&case, Run::layered(&coins), |modulus| coins.sum([0, 1], modular(modulus)));
        let chance =
            |layer, up, state| Factor(noise(&[key(layer), up, state], (3, 9)) as f64 / 10.0);
        let coins = Coins { repeats, ..Coins::new(form, layers, states, chance) };
        assert_real(&case, Run::layered(&coins), coins.sum([0.0, 1.0], real));
    }
}

#[test]
fn factors_in_every_form_of_split_and_in_a_hypergraph() {
    for (form, length) in (0..3).flat_map(|form| [1, 6, 35].map(|length| (form, length))) {
        let case = format!("form {form} on {length} leaves");
        let trees = Trees {
            leaves: Vec::from_iter((0..length).map(|leaf| Factor(2 * noise(&[leaf], (-9, 9)) + 1))),
            form,
        };
        let sum = |modulus: u128| trees.sum([0, 1], modular(modulus), |a, b| a * b % modulus);
        assert_residues(&case, Run::interval(&trees), sum);
        let view = dp_engine::Spans::new(&trees);
        assert_residues(&case, Run::memo(&view), sum);
        let trees = Trees {
            leaves: Vec::from_iter(
                (0..length).map(|leaf| Factor(noise(&[leaf], (1, 9)) as f64 / 10.0)),
            ),
            form,
        };
        assert_real(&case, Run::interval(&trees), trees.sum([0.0, 1.0], real, |a, b| a * b));
    }
}

/// The path that stays falls 10^-1000 behind the others, which all end in the last layer.
#[test]
fn a_path_that_falls_far_behind_and_is_left_alone_keeps_its_value() {
    for (form, states, early) in FORMS
        .into_iter()
        .skip(1)
        .flat_map(|form| [(form, 2, true), (form, 200, true), (form, 200, false)])
    {
        // Going backward, the same happens if it is the first layer that shuts the others out.
        let chance = |layer, up, state| match (up, state) {
            (0, 0) => 0.1,
            _ if early && layer == 999 || !early && (up, state) == (1, 0) => 0.0,
            _ => 0.5_f64,
        };
        let coins =
            Coins::new(form, 1000, states, |layer, up, state| Factor(chance(layer, up, state)));
        let logs = Coins::new(form, 1000, states, |layer, up, state| chance(layer, up, state).ln());
        for ((variant, run), (_, logs)) in
            variants(&Run::layered(&coins)).into_iter().zip(variants(&Run::layered(&logs)))
        {
            let (case, product) = (
                format!("{form:?} on {states} states, {variant}"),
                run.value(&SumProduct).unwrap().into_value(),
            );
            assert_eq!(product.get(), Err(Error::Overflow), "{case}");
            for log in [product.ln(), logs.value(&LogSum).unwrap().into_value()] {
                assert!((log + 1000.0 * LN_10).abs() < 1e-9, "{case}: {log}");
            }
            let marginals = logs.marginals(Distribution::Boltzmann(1.0)).unwrap().into_value();
            assert!(
                marginals.len() == 1000
                    && marginals.iter().all(|own| own.probability() > 1.0 - 1e-9),
                "{case}"
            );
        }
    }
}

#[test]
fn check_finds_a_layer_that_does_not_repeat() {
    let coins = |repeats| Coins {
        repeats,
        ..Coins::new(Form::Each, 4, 3, |layer, _, _| (layer / 3) as f64)
    };
    assert_eq!(Run::layered(&coins(3)).check(), Ok(()));
    for (repeats, words) in [(4, "layer 3 does not repeat layer 0"), (5, "end by the last layer")] {
        let error = Run::layered(&coins(repeats)).check().unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_plain_modulo_refuses_factors() {
    let coins = Coins::new(Form::Each, 1, 2, |_, _, _| Factor(5_i64));
    let (run, modulo) = (Run::layered(&coins), Modulo::new(1009).unwrap());
    for error in [
        run.value(&modulo).err(),
        run.value(&(modulo.weighted(), modulo)).err(),
        run.table(&modulo).err(),
        run.through(&modulo).err(),
    ] {
        assert!(error.is_some_and(|error| error.to_string().contains("`Modulo::weighted`")));
    }
    let count = run.value(&dp_engine::Project::new(modulo, |_| ())).unwrap().into_value();
    assert_eq!(count.to_string(), run.value(&dp_engine::Count).unwrap().value().to_string());
}
