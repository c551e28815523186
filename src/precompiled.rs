//! Has this crate compile the drivers and the queries for `i64` and `f64` weights, so that no plugin
//! needs to.
//!
//! Rust compiles a generic function in the crate that gives it its types. But if the function is
//! `#[inline(never)]` and a dependency has compiled it for the same types, that copy is used. The
//! engine's entry points are such functions, and are generic only in the weight and the algebra. So it is
//! enough to ask each question here, of a problem of each shape that has no rules.

use std::hint::black_box;
use std::marker::PhantomData;

use crate::merge::{Count, Max, Modulo};
use crate::query::Distribution::Uniform;
use crate::{
    Game, Goal, Interval, Lattice, Layered, Moves, Node, Number, Problem, Rules, Run, Shape,
};
use crate::{Space, Span, Splits, State, Steps, Transition, Turn};

/// Nothing calls this. It only keeps the compiler from dropping the code.
#[used]
static QUESTIONS: [fn(); 2] = [ask_each_shape::<i64>, ask_each_shape::<f64>];

fn ask_each_shape<W: Number>() {
    let states = &Blank::<(), W>(PhantomData);
    ask(Run::layered(states));
    ask(Run::interval(&Blank::<Span<usize>, W>(PhantomData)));
    ask(Run::lattice(&Blank::<Node, W>(PhantomData)));
    black_box((Run::memo(states).solve().ok(), Run::tabulate(states).solve().ok()));
    let game = Run::game(states);
    black_box((game.solve().ok(), game.policy().map(|policy| policy.best_move(&())).ok()));
    black_box((game.check().ok(), game.compare(1).ok()));
    #[cfg(feature = "cli")]
    black_box(crate::cli::answer_game::<W> as fn(_, _, _) -> _);
}

fn ask<'p, V: Shape<Weight: Number> + 'p>(run: Run<'p, V>) {
    black_box((run.solve().ok(), run.witness().ok(), run.top().map(Iterator::last).ok()));
    black_box((run.value(&Max).ok(), run.value(&Count).ok()));
    black_box(Modulo::new(2).map(|modulo| run.value(&modulo)));
    black_box((run.samples(Uniform, 0).ok(), run.marginals(Uniform).ok()));
    black_box((run.check().ok(), run.compare(1).ok()));
    #[cfg(feature = "cli")]
    black_box::<(&dyn crate::cli::Counter<V::Weight>, fn(_, _, _) -> _)>((
        &run.view,
        crate::cli::answer::<V::Weight>,
    ));
}

/// A problem with states `S` and weights `W`, which has no moves.
struct Blank<S, W>(PhantomData<(S, W)>);

impl<S: State, W: Number> Problem for Blank<S, W> {
    type State = S;
    type Move = ();
    type Weight = W;
    const GOAL: Goal = Goal::Min;
}

impl<W: Number> Layered for Blank<(), W> {
    fn layers(&self) -> usize {
        0
    }
    fn steps(&self, _: usize, _: &mut impl Steps<Self>) {}
}

impl<W: Number> Interval for Blank<Span<usize>, W> {
    type Kind = usize;

    fn length(&self) -> usize {
        0
    }
    fn kinds(&self) -> impl Space<usize> {
        0..0
    }
    fn moves(&self, _: Span<usize>, _: &mut impl Moves<Self>) {}
    fn splits(&self, _: &mut impl Splits<Self>) {}
}

impl<W: Number> Lattice for Blank<Node, W> {
    fn extents(&self) -> [usize; 2] {
        [0, 0]
    }
    fn rules(&self, _: &mut impl Rules<Self>) {}
}

impl<W: Number> Transition for Blank<(), W> {
    fn roots(&self) -> Vec<()> {
        Vec::new()
    }
    fn moves(&self, (): &(), _: &mut impl Moves<Self>) {}
}

impl<W: Number> Game for Blank<(), W> {
    fn start(&self) {}
    fn turn(&self, (): &(), _: &mut impl Turn<Self>) {}
}
