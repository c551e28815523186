//! Every type of integer weight at the ends of its range, in every form, against sums in `i128`.

use dp_engine::{Block, Error, Game, Goal, Interval, Jumps, Lattice, Layered, LogSum, Matrix, Max};
use dp_engine::{
    Distribution, Min, Moves, Node, Number, Problem, Random, Rules, Run, Shape, Space, Span, Split,
};
use dp_engine::{Splits, Steps, Storage, Transition, Turn};

trait Integer: Number + Into<i128> + TryFrom<i128> + Ord {}

impl<W: Number + Into<i128> + TryFrom<i128> + Ord> Integer for W {}

const CHOICES: usize = 40;

/// A choice of one of some weights, which is stated in one form. All other moves are free.
struct Choice<W> {
    weights: Vec<W>,
    form: usize,
}

const FORMS: usize = 7;

impl<W: Integer> Choice<W> {
    fn range(&self) -> std::ops::RangeInclusive<W> {
        *self.weights.iter().min().unwrap()..=*self.weights.iter().max().unwrap()
    }
}

impl<W: Integer> Problem for Choice<W> {
    type State = usize;
    type Move = usize;
    type Weight = W;
    const GOAL: Goal = Goal::Min;
}

/// State 0 goes to each of `1..=CHOICES`, and the weight of a choice is on the way there or on from there.
impl<W: Integer> Layered for Choice<W> {
    fn layers(&self) -> usize {
        2
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..=CHOICES)
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        let (free, choices) = (W::default(), 1..=CHOICES);
        let by_state = Vec::from_iter([self.weights[0]].into_iter().chain(self.weights.clone()));
        let to_each = |weight: &dyn Fn(usize) -> W| {
            Matrix::from_entries(choices.clone().map(|to| (0, to, weight(to))))
        };
        match (layer, self.form) {
            (0, 0) => steps.each(|&from, next| {
                choices.clone().filter(|_| from == 0).for_each(|to| next.to(to, by_state[to], to))
            }),
            (0, 1) => steps.matrix(&to_each(&|to| by_state[to]), &[], |to| to),
            (0, 2) => steps.matrix(&to_each(&|_| free), &by_state, |to| to),
            (0, 3) => steps.window(|_| 1..CHOICES + 1, |_| free, &by_state, |_, to| to),
            (0, 4) => steps.jumps(Jumps::forward(), &by_state, |_, &to| to, |_, to| to),
            (0, form) => {
                for to in choices {
                    let weight = if form == 5 { by_state[to] } else { free };
                    steps.block(Block::all().on(0, ..1).set(0, to), weight, |_| to);
                }
            }
            (_, 6) => steps.varying(
                Block::all(),
                self.range(),
                |at| by_state[at..].iter().copied(),
                |_| None,
            ),
            _ => steps.block(Block::all(), free, |_| None),
        }
    }
}

impl<W: Integer> Transition for Choice<W> {
    fn roots(&self) -> Vec<usize> {
        vec![0]
    }

    fn space(&self) -> Option<impl Space<usize>> {
        Some(0..1)
    }

    fn moves(&self, _: &usize, moves: &mut impl Moves<Self>) {
        self.weights.iter().enumerate().for_each(|(label, &weight)| moves.add(label, weight, &[]));
    }
}

impl<W: Integer> Game for Choice<W> {
    fn start(&self) -> usize {
        0
    }

    fn space(&self) -> Option<impl Space<usize>> {
        Some(0..2)
    }

    fn turn(&self, &state: &usize, turn: &mut impl Turn<Self>) {
        for (label, &weight) in self.weights.iter().enumerate().filter(|_| state == 0) {
            turn.choose(label, weight, 1);
        }
    }
}

/// The choice is the element of the first sequence beside which the one of the second is used up.
struct Crossing<W>(Choice<W>);

impl<W: Integer> Problem for Crossing<W> {
    type State = Node;
    type Move = usize;
    type Weight = W;
    const GOAL: Goal = Goal::Min;
}

impl<W: Integer> Lattice for Crossing<W> {
    fn extents(&self) -> [usize; 2] {
        [CHOICES, 1]
    }

    fn rules(&self, rules: &mut impl Rules<Self>) {
        let weights = &self.0.weights;
        rules.step([1, 0], W::default(), |_, _| None);
        match self.0.form % 2 {
            0 => rules.pairs([1, 1], weights, &[()], |&weight, ()| weight, |i, _| i),
            _ => rules.along([1, 1], 0, |i| weights[i], |i, _| i),
        }
    }
}

/// The choice is the cut of the whole sequence, whose parts are free.
struct Cut<W>(Choice<W>);

impl<W: Integer> Problem for Cut<W> {
    type State = Span<usize>;
    type Move = usize;
    type Weight = W;
    const GOAL: Goal = Goal::Min;
}

impl<W: Integer> Interval for Cut<W> {
    type Kind = usize;

    fn length(&self) -> usize {
        CHOICES + 1
    }

    fn kinds(&self) -> impl Space<usize> {
        0..2
    }

    fn accepts(&self, kind: usize) -> bool {
        kind == 1
    }

    fn splits(&self, splits: &mut impl Splits<Self>) {
        let (split, weights) = (Split::new(1, 0, 0), &self.0.weights);
        match self.0.form % 2 {
            0 => splits.weighted(split, |_, cut, _| weights[cut - 1], |_, cut, _| cut),
            _ => splits.varying(
                split,
                self.0.range(),
                |_, cut, _| std::iter::repeat(weights[cut - 1]),
                |_, cut, _| cut,
            ),
        }
    }

    fn moves(&self, span: Span<usize>, moves: &mut impl Moves<Self>) {
        if span.kind == 0 {
            moves.add(None, W::default(), &[]);
        }
    }
}

fn assert_chooses<'p, W: Integer, V: Shape<Weight = W> + 'p>(
    run: Run<'p, V>,
    weights: &[W],
    form: usize,
) {
    let (least, most) = (weights.iter().min().copied(), weights.iter().max().copied());
    let top = Into::<i128>::into(most.unwrap()) as f64;
    let below_top =
        weights.iter().map(|&weight| ((weight.into() - most.unwrap().into()) as f64).exp());
    let log_sum = top + below_top.sum::<f64>().ln();
    for storage in [Storage::Dense, Storage::Hash] {
        let (run, case) =
            (run.clone().backend(storage), format!("form {form} on {storage:?} of {weights:?}"));
        assert_eq!(run.witness().unwrap().solutions()[0].value(), least.unwrap(), "{case}");
        assert_eq!(run.value(&Min).unwrap().value().get(), Ok(least), "{case}");
        assert_eq!(run.value(&Max).unwrap().value().get(), Ok(most), "{case}");
        let found = run.value(&LogSum).unwrap().into_value();
        assert!((found - log_sum).abs() <= 1e-12 * log_sum.abs().max(1.0), "{found} in {case}");
    }
}

fn assert_type<W: Integer>(least: W, most: W) {
    let (least, most, random) = (least.into(), most.into(), &mut Random::new(1));
    let middle = (least + most + 1) / 2;
    for centres in [&[least][..], &[most], &[middle], &[least, middle, most]] {
        for form in 0..FORMS {
            let mut draw =
                |_| (random.pick(centres) + i128::from(random.number(-9..=9))).clamp(least, most);
            let weights =
                Vec::from_iter((0..CHOICES).filter_map(|place| W::try_from(draw(place)).ok()));
            let choice = || Choice { weights: weights.clone(), form };
            assert_chooses(Run::layered(&choice()), &weights, form);
            if form < 2 {
                assert_chooses(Run::lattice(&Crossing(choice())), &weights, form);
                assert_chooses(Run::interval(&Cut(choice())), &weights, form);
                assert_chooses(Run::tabulate(&choice()), &weights, form);
                let played = Run::game(&choice()).solve().unwrap().into_value();
                assert_eq!(Some(&played), weights.iter().min());
            }
        }
    }
}

#[test]
fn narrow_integers() {
    assert_type(i8::MIN, i8::MAX);
    assert_type(u32::MIN, u32::MAX);
}

#[test]
fn integers_of_64_bits() {
    assert_type(i64::MIN, i64::MAX);
    assert_type(u64::MIN, u64::MAX);
}

/// One step in each layer, and a bound that forgets all but the first.
struct Steady<W>(Vec<W>);

impl<W: Number> Problem for Steady<W> {
    type State = ();
    type Move = ();
    type Weight = W;
    const GOAL: Goal = Goal::Max;
}

impl<W: Number> Layered for Steady<W> {
    fn layers(&self) -> usize {
        self.0.len()
    }

    fn start(&self) {}

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        steps.each(|(), next| next.to((), self.0[layer], ()));
    }

    fn bound(&self, _: usize, (): &()) -> Option<W> {
        self.0.first().copied()
    }
}

#[test]
fn only_the_answer_must_fit_its_type() {
    fn best<W: Number>(weights: &[W]) -> Result<Option<W>, Error> {
        Ok(Run::layered(&Steady(weights.to_vec())).prune(false).solve()?.value())
    }
    assert_eq!(best::<i8>(&[127, 127, -128]), Ok(Some(126)));
    assert_eq!(best::<i8>(&[127, 1]), Err(Error::Overflow));
    assert_eq!(best::<i8>(&[-128, -1]), Err(Error::Overflow));
    assert_eq!(best(&[u64::MAX - 1, 1]), Ok(Some(u64::MAX)));
    assert_eq!(best(&[u64::MAX, 1]), Err(Error::Overflow));
    assert_eq!(best(&[f32::MAX, f32::MAX, f32::MIN]), Ok(Some(f32::MAX)));
    assert_eq!(best(&[f32::MAX, f32::MAX]), Err(Error::Overflow));
}

#[test]
fn a_message_prints_a_weight_as_its_type_does() {
    fn message<W: Number>(weight: W, more: W) -> String {
        Run::layered(&Steady(vec![weight, more])).check().unwrap_err().to_string()
    }
    assert!(message(0.1_f32, 1.0).starts_with("the bound 0.1 of"), "{}", message(0.1_f32, 1.0));
    assert!(message(u64::MAX - 9, 1).contains("18446744073709551606"));
}

/// A full binary tree of some height, each of whose inner nodes has one weight.
struct Doubling {
    height: u32,
    weight: i64,
}

impl Problem for Doubling {
    type State = u32;
    type Move = u32;
    type Weight = i64;
    const GOAL: Goal = Goal::Min;
}

impl Transition for Doubling {
    fn roots(&self) -> Vec<u32> {
        vec![self.height]
    }

    fn moves(&self, &height: &u32, moves: &mut impl Moves<Self>) {
        match height {
            0 => moves.add(None, 0, &[]),
            _ => moves.add(height, self.weight, &[height - 1; 2]),
        }
    }
}

#[test]
fn a_sum_past_the_exact_integers_has_a_logarithm_but_no_marginals() {
    for (height, weight) in [(115, -1000), (115, 1000), (80, 1)] {
        let tree = Doubling { height, weight };
        let (run, sum) = (Run::memo(&tree), weight as f64 * 2_f64.powi(height as i32));
        assert!((run.value(&LogSum).unwrap().value() / sum - 1.0).abs() < 1e-12);
        assert_eq!(run.marginals(Distribution::Boltzmann(1.0)).err(), Some(Error::Overflow));
    }
}
