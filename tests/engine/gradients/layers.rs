//! The forms of a layer.

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Stay,
    Up { varies: bool, leap: usize },
    Set { varies: bool },
    Stop { varies: bool },
    Within { varies: bool },
    Matrix { number: usize, targets: bool },
    Window { falls: bool, targets: bool },
    Jumps { within: bool },
    Each,
}

/// Every form over a range of integers.
#[derive(Clone)]
struct Line {
    weights: Weights,
    states: Range<usize>,
    layers: Vec<Vec<Form>>,
    matrices: std::sync::OnceLock<[Matrix<f64>; 2]>,
}

impl Line {
    fn random(random: &mut Random, weights: Weights) -> Self {
        let first = random.pick(&[0, 0, 2]);
        let mut form = |layer: usize, earlier: &[Form]| {
            let [a, b] = [(); 2].map(|()| below(random, 2) == 0);
            let has_within = earlier
                .iter()
                .any(|own| matches!(own, Form::Within { .. } | Form::Jumps { within: true }));
            match below(random, 11) {
                0 => Form::Up { varies: a, leap: 1 + usize::from(b && layer == 0) },
                1 => Form::Set { varies: a },
                2 => Form::Stop { varies: a },
                3 if !has_within => Form::Within { varies: a },
                4..=6 => Form::Matrix { number: usize::from(a), targets: b },
                7 => Form::Window { falls: a, targets: b },
                8 => Form::Jumps { within: a && !has_within },
                9 if weights.seed.is_multiple_of(2) => Form::Each,
                _ => Form::Up { varies: true, leap: 1 },
            }
        };
        let layer = |layer| {
            let mut forms = vec![Form::Stay];
            (0..2).for_each(|_| forms.push(form(layer, &forms)));
            forms
        };
        let layers = (0..3).map(layer).collect();
        Self { weights, states: first..first + 4, layers, matrices: Default::default() }
    }

    /// The first matrix is full if the states begin at 0.
    fn entries(&self, number: usize) -> impl Iterator<Item = (usize, usize)> {
        let pairs =
            self.states.clone().flat_map(|from| self.states.clone().map(move |to| (from, to)));
        pairs.filter(move |(from, to)| number == 0 || (from + 2 * to) % 3 > 0)
    }

    fn matrices(&self) -> &[Matrix<f64>; 2] {
        self.matrices.get_or_init(|| {
            [0, 1].map(|number| {
                Matrix::from_entries(self.entries(number).map(|(from, to)| {
                    (from, to, self.weights.at(Part::Shared, number, 0, &[from, to]))
                }))
            })
        })
    }

    fn window(&self, from: usize, falls: bool) -> Range<usize> {
        let first = if falls { self.states.start + self.states.end - 1 - from } else { from };
        if from == 3 { 0..0 } else { first..self.states.end.min(first + 2) }
    }
}

impl Problem for Line {
    type State = usize;
    type Move = ();
    type Weight = f64;
    const GOAL: Goal = Goal::Min;
}

impl Layered for Line {
    fn layers(&self) -> usize {
        self.layers.len()
    }

    fn reach(&self) -> usize {
        2
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(self.states.clone())
    }

    fn starts(&self, starts: &mut Starts<Self>) {
        self.states
            .clone()
            .take(2)
            .for_each(|state| starts.at(None, self.weights.at(Part::Start, 0, 0, &[state]), state));
    }

    fn finish(&self, &state: &usize) -> Option<f64> {
        (state != 1).then(|| self.weights.at(Part::Finish, 0, 0, &[state]))
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        for (call, &form) in self.layers[layer].iter().enumerate() {
            let weight = |at: &[usize]| self.weights.at(Part::Weights, call, layer, at);
            let targets = |wanted| {
                Vec::from_iter(
                    (0..self.states.end)
                        .filter(|_| wanted)
                        .map(|to| self.weights.at(Part::Targets, call, layer, &[to])),
                )
            };
            let (block, varies) = match form {
                Form::Stay => (Block::all(), false),
                Form::Up { varies, leap } => (Block::all().shift(0, 1).leap(leap), varies),
                Form::Set { varies } => (Block::all().on(0, 1..).set(0, 2), varies),
                Form::Stop { varies } => (Block::all().on(0, 2..).stop(), varies),
                Form::Within { varies } => (Block::all().shift(0, -2).within(), varies),
                Form::Matrix { number, targets: wanted } => {
                    steps.matrix(&self.matrices()[number], &targets(wanted), |_| None);
                    continue;
                }
                Form::Window { falls, targets: wanted } => {
                    steps.window(
                        |from| self.window(from, falls),
                        |from| weight(&[from]),
                        &targets(wanted),
                        |_, _| None,
                    );
                    continue;
                }
                Form::Jumps { within } => {
                    let jumps = if within { Jumps::forward().within() } else { Jumps::forward() };
                    let points = Vec::from_iter(0..self.states.end);
                    steps.jumps(
                        jumps.longest(2),
                        &points,
                        |&from, &to| weight(&[from, to]),
                        |_, _| None,
                    );
                    continue;
                }
                Form::Each => {
                    steps.each(|&from, next| {
                        let weight = |nth| self.weights.at(Part::Single, call, layer, &[from, nth]);
                        next.to(None, weight(0), from);
                        next.stop(None, weight(1));
                        next.to(None, weight(2), self.states.start);
                    });
                    continue;
                }
            };
            match varies {
                true => steps.varying(
                    block,
                    -1e31..=f64::INFINITY,
                    |from| (from..).map(|own| weight(&[own])),
                    |_| None,
                ),
                false => steps.block(block, weight(&[]), |_| None),
            }
        }
    }
}

impl Named for Line {
    fn weights(&mut self) -> &mut Weights {
        self.matrices = Default::default();
        &mut self.weights
    }

    fn named_moves(&self, state: &[usize]) -> Vec<Move> {
        let &[layer, from] = state else {
            return self
                .states
                .clone()
                .take(2)
                .map(|to| (vec![(Part::Start, 0, 0, vec![to])], vec![vec![0, to]]))
                .collect();
        };
        let Some(forms) = self.layers.get(layer) else {
            return Vec::from_iter(
                (from != 1).then(|| (vec![(Part::Finish, 0, 0, vec![from])], vec![])),
            );
        };
        let mut moves = Vec::new();
        for (call, &form) in forms.iter().enumerate() {
            let key = |part, at: &[usize]| (part, call, layer, at.to_vec());
            let of_block = |varies| vec![key(Part::Weights, &[from][..usize::from(varies)])];
            let with_target = |first, to, wanted: bool| {
                Vec::from_iter([first].into_iter().chain(wanted.then(|| key(Part::Targets, &[to]))))
            };
            let mut add = |keys, to: Option<(usize, usize)>| {
                if to.is_none_or(|(_, to)| self.states.contains(&to)) {
                    moves.push((keys, Vec::from_iter(to.map(|(leap, to)| vec![layer + leap, to]))));
                }
            };
            match form {
                Form::Stay => add(of_block(false), Some((1, from))),
                Form::Up { varies, leap } => add(of_block(varies), Some((leap, from + 1))),
                Form::Set { varies } if from >= 1 => add(of_block(varies), Some((1, 2))),
                Form::Stop { varies } if from >= 2 => add(of_block(varies), None),
                Form::Within { varies } if from >= 2 => add(of_block(varies), Some((0, from - 2))),
                Form::Matrix { number, targets } => {
                    for (_, to) in self.entries(number).filter(|own| own.0 == from) {
                        add(
                            with_target((Part::Shared, number, 0, vec![from, to]), to, targets),
                            Some((1, to)),
                        );
                    }
                }
                Form::Window { falls, targets } => {
                    self.window(from, falls).for_each(|to| {
                        add(with_target(key(Part::Weights, &[from]), to, targets), Some((1, to)))
                    });
                }
                Form::Jumps { within } => (from + 1..from + 3).for_each(|to| {
                    add(vec![key(Part::Weights, &[from, to])], Some((usize::from(!within), to)))
                }),
                Form::Each => {
                    for (nth, to) in [Some((1, from)), None, Some((1, self.states.start))]
                        .into_iter()
                        .enumerate()
                    {
                        add(vec![key(Part::Single, &[from, nth])], to);
                    }
                }
                _ => {}
            }
        }
        moves
    }

    fn read(&self, gradient: &Gradient<Self>) -> BTreeMap<Key, f64> {
        let mut found = BTreeMap::new();
        for (layer, forms) in self.layers.iter().enumerate() {
            for (call, form) in forms.iter().enumerate() {
                read_rows(
                    &mut found,
                    (Part::Targets, call, layer),
                    gradient.targets(call).in_layer(layer),
                );
                if !matches!(form, Form::Matrix { .. }) {
                    read_rows(
                        &mut found,
                        (Part::Weights, call, layer),
                        gradient.weights(call).in_layer(layer),
                    );
                }
            }
        }
        (0..2).for_each(|number| {
            read_rows(
                &mut found,
                (Part::Shared, number, 0),
                gradient.matrix(&self.matrices()[number]),
            )
        });
        for call in 0..3 {
            gradient.each(call).for_each(|(layer, &state, shares)| {
                read_singles(&mut found, call, layer, &[state], shares)
            });
        }
        found.extend(
            gradient.starts().map(|(&state, share)| ((Part::Start, 0, 0, vec![state]), share)),
        );
        found.extend(
            gradient.finishes().map(|(&state, share)| ((Part::Finish, 0, 0, vec![state]), share)),
        );
        found
    }

    fn gradients(&self, temperature: f64, all: bool) -> Vec<(String, Gradient<Self>)> {
        gradients(Run::layered(self), temperature, all)
    }
}

#[test]
fn every_form_of_a_layer() {
    compare_all(96, Line::random);
}

plugin!(Round, (usize, usize), Max);

impl Round {
    fn targets(memory: usize) -> [(usize, usize); 2] {
        [((memory + 1) % 3, memory), (memory / 2, 2 - memory)]
    }
}

impl Layered for Round {
    fn layers(&self) -> usize {
        4
    }

    fn start(&self) -> (usize, usize) {
        (self.1 % 3, 1)
    }

    fn space(&self, _: usize) -> Option<impl Space<(usize, usize)>> {
        Some((0..3, 0..3))
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        let weight = |from, to| -self.0.at(Part::Weights, 0, layer, &[from, to]);
        steps.transfer(
            |&memory, go| Self::targets(memory).into_iter().for_each(go),
            weight,
            |_, _| None,
        );
    }
}

impl Named for Round {
    fn weights(&mut self) -> &mut Weights {
        &mut self.0
    }

    fn named_moves(&self, state: &[usize]) -> Vec<Move> {
        match *state {
            [4, _, _] => vec![(vec![], vec![])],
            [layer, memory, from] => Vec::from(Self::targets(memory).map(|(next, to)| {
                (vec![(Part::Weights, 0, layer, vec![from, to])], vec![vec![layer + 1, next, to]])
            })),
            _ => vec![(vec![], vec![vec![0, self.1 % 3, 1]])],
        }
    }

    fn read(&self, gradient: &Gradient<Self>) -> BTreeMap<Key, f64> {
        let mut found = BTreeMap::new();
        (0..4).for_each(|layer| {
            read_rows(&mut found, (Part::Weights, 0, layer), gradient.weights(0).in_layer(layer))
        });
        found
    }

    fn gradients(&self, temperature: f64, all: bool) -> Vec<(String, Gradient<Self>)> {
        gradients(Run::layered(self), temperature, all)
    }
}

#[test]
fn transfers() {
    compare_all(12, |random, weights| Round(weights, below(random, 3)));
}

#[test]
fn a_long_run_on_a_grid_has_the_same_gradient_from_checkpoints() {
    // At the lower temperature, the values of one layer are too far apart for plain floats.
    for (temperature, cells) in [(50.0, "products of floats"), (0.05, "logarithms")] {
        let model = layered(400, [0, 0]).over(Grid::new([40, 3])).maximize(|layer, steps| {
            steps.keep();
            steps.block(Block::all().shift(0, 1), noise(&[layer], (-9, 9)) as f64);
            steps.block(Block::all().set(1, layer % 3), noise(&[layer, 1], (-9, 9)) as f64);
        });
        let run = model.run().backend(Storage::Dense);
        let whole = run.gradient(temperature).unwrap();
        let squeezed =
            run.memory_limit(whole.stats().peak_bytes() * 2 / 3).gradient(temperature).unwrap();
        let hashed = model.run().backend(Storage::Hash).gradient(temperature).unwrap();
        assert!(
            squeezed.stats().reason().contains("checkpoints")
                && squeezed.stats().reason().contains(cells)
        );
        for (layer, call) in (0..400).flat_map(|layer| [0, 1, 2].map(|call| (layer, call))) {
            let [a, b, c] =
                [&whole, &squeezed, &hashed].map(|own| own.weights(call).in_layer(layer).get([]));
            assert!(
                (a - b).abs() < 1e-12 && (a - c).abs() < 1e-8,
                "{a}, {b}, {c} in layer {layer}"
            );
        }
        let steps: f64 = (0..3).map(|call| whole.weights(call).get([])).sum();
        assert!((steps - 400.0).abs() < 1e-6);
        assert_eq!(whole.weights(1).by_layer(400, [])[7], whole.weights(1).in_layer(7).get([]));
    }
}

#[test]
fn what_has_no_gradient_is_refused() {
    let chain = |weight: f64| {
        stepwise(2, 0_usize).over(0..1).maximize(move |_, _, steps| steps.to(0, weight))
    };
    for temperature in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(chain(1.0).run().gradient(temperature), Err(Error::Usage { .. })));
    }
    for temperature in [0.0, 1.0] {
        assert!(matches!(
            chain(f64::NAN).run().gradient(temperature),
            Err(Error::NotANumber { .. })
        ));
        assert_eq!(chain(f64::MAX).run().soft_best(temperature).unwrap_err(), Error::Overflow);
        assert_eq!(
            chain(f64::NEG_INFINITY).run().gradient(temperature).unwrap().value(),
            f64::NEG_INFINITY
        );
    }
    let ways = stepwise(2, 0).count(|_, _, steps| steps.to(0, ()));
    assert!(matches!(ways.run().soft_best(1.0), Err(Error::Usage { .. })));
}

#[test]
#[should_panic = "several layers share this matrix"]
fn one_layer_of_a_shared_matrix_cannot_be_read() {
    let matrix = Matrix::from_fn(2, 2, |_, _| Some(1.0));
    let chain = layered(2, 0_usize).over(0..2).maximize(|_, steps| steps.matrix(&matrix, &[]));
    chain.run().gradient(1.0).unwrap().weights(0).in_layer(1);
}

#[test]
#[should_panic = "past the 2 layers"]
fn arrays_for_too_few_layers_are_refused() {
    let chain = layered(3, 0).over(0..1_usize).maximize(|_, steps| steps.block(Block::all(), 1.0));
    chain.run().gradient(1.0).unwrap().weights(0).by_layer(2, []);
}
