//! Has this crate compile the drivers for the common algebras, so that no plugin needs to.
//!
//! Rust compiles a generic function in the crate that gives it its types. But if the function is
//! `#[inline(never)]` and a dependency has compiled it for the same types, that copy is used. The drivers'
//! entry points are such functions. They are generic only in the algebra and the weight, and the common
//! algebras take every weight as a [`Word`](crate::weight::Word). So it is enough to run each of those
//! algebras here, on a problem of each shape that has no rules.

use std::hint::black_box;
use std::marker::PhantomData;

use crate::merge::{Count, Modulo};
use crate::query::Sampler;
use crate::{
    Block, Game, Goal, Interval, Lattice, Moves, Node, Number, Problem, Rules, Run, Shape,
};
use crate::{Space, Span, Splits, State, Transition, Turn, layered};

/// Nothing calls this. It only keeps the compiler from dropping the code.
#[used]
static RUNS: [fn(); 3] = [run_in_bulk, run_single_moves::<i64>, run_single_moves::<f64>];

fn run_in_bulk() {
    // A closure brings in the functions that recast its forms, and the narrow frontier of its states.
    run(layered(0, 0_usize).minimize(|_, steps| steps.block(Block::all(), 0_i64)).run());
    black_box(layered(0, 0_usize).minimize(|_, steps| steps.block(Block::all(), 0.0)).solve().ok());
    run(Run::interval(&Blank::<Span<usize>, i64>(PhantomData)));
    run(Run::lattice(&Blank::<Node, i64>(PhantomData)));
}

/// The folds of these drivers have other cells for integers than for floats.
fn run_single_moves<W: Number>() {
    let states = &Blank::<(), W>(PhantomData);
    black_box((Run::memo(states).solve().ok(), Run::recurrence(states).solve().ok()));
    black_box(Run::game(states).solve().ok());
}

fn run<'p, V: Shape<Weight: Number> + 'p>(run: Run<'p, V>) {
    black_box((run.value(&Count).ok(), Modulo::new(2).map(|modulo| run.value(&modulo))));
    // A table of virtual methods has them all compiled.
    black_box::<&dyn Sampler>(&run.view);
    #[cfg(feature = "cli")]
    black_box::<&dyn crate::cli::Counter>(&run.view);
}

/// A problem with states `S` and weights `W`, which has no moves.
struct Blank<S, W>(PhantomData<(S, W)>);

impl<S: State, W: Number> Problem for Blank<S, W> {
    type State = S;
    type Move = ();
    type Weight = W;
    const GOAL: Goal = Goal::Min;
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
