//! Tells which stated weights a single move has, so that its share goes to their derivatives. It serves the
//! gradient wherever no pass in bulk does.

use crate::backend::PerAxis;
use crate::driver::adjoints::{FINISHES, STARTS, Site};
use crate::driver::{Adjoints, Shaped};
use crate::error::Result;
use crate::rules::Receiver;
use crate::state::{AnyState, Vertex};
use crate::transition::{BlockWeights, ENTRY, Form};
use crate::weight::{Parts, Word};

/// Gives the share of a move from its weight and its children. It is called for each move in turn.
pub(super) type ShareOf<'a> = &'a mut dyn FnMut(Parts<Word>, &[Vertex]) -> Result<f64>;

/// Adds the shares of the moves of `vertex` to the `adjoints`.
pub(super) fn note_moves(
    rules: Shaped<Word>,
    vertex: Vertex,
    adjoints: &mut Adjoints,
    share: ShareOf,
) -> Result<()> {
    let stated = match rules {
        Shaped::Layered(_) if vertex.level == ENTRY => Stated::Start,
        Shaped::Layered(_) => Stated::Singly(FINISHES),
        Shaped::Lattice(_) => Stated::Nowhere,
        _ => Stated::Singly(0),
    };
    let mut moves = NotedMoves {
        vertex,
        adjoints,
        share,
        stated,
        calls: 0,
        singles: Vec::new(),
        result: Ok(()),
    };
    rules.graph().moves(vertex, &mut moves);
    moves.begin(Stated::Nowhere);
    moves.result
}

/// How the next moves were stated.
enum Stated {
    /// They are the engine's own, and have no weights.
    Nowhere,
    Start,
    /// One at a time, by the call with this number.
    Singly(usize),
    InBulk {
        site: Site,
        /// The coordinates of the weight. If `by_target` is set, that of the target follows them.
        at: PerAxis,
        by_target: bool,
        /// The coordinate of a target, for the forms that can depend on it.
        target: Option<fn(&dyn AnyState) -> usize>,
    },
}

struct NotedMoves<'a, 's> {
    vertex: Vertex<'a>,
    adjoints: &'a mut Adjoints,
    share: ShareOf<'s>,
    stated: Stated,
    /// The calls of the layer so far.
    calls: usize,
    /// The shares of the moves that the call at hand has stated singly.
    singles: Vec<f64>,
    result: Result<()>,
}

impl NotedMoves<'_, '_> {
    fn begin(&mut self, stated: Stated) {
        if let (Stated::Singly(call), Ok(())) =
            (std::mem::replace(&mut self.stated, stated), &self.result)
        {
            self.result = self.adjoints.add_singles(call, self.vertex, &self.singles);
            self.singles.clear();
        }
    }

    fn note(&mut self, weight: Parts<Word>, children: &[Vertex]) -> Result<()> {
        let share = (self.share)(weight, children)?;
        match &self.stated {
            Stated::Nowhere => {}
            Stated::Start => self.adjoints.add_singles(STARTS, children[0], &[share])?,
            Stated::Singly(_) => self.singles.push(share),
            Stated::InBulk { site, at, by_target, target } => {
                let to = target.map(|target| target(children[0].state));
                let mut at = at.clone();
                at.extend(to.filter(|_| *by_target));
                self.adjoints.add(*site, &at, share)?;
                if weight.second.is_some() {
                    self.adjoints.add(
                        Site::targets(site.call, self.vertex.level),
                        to.as_slice(),
                        share,
                    )?;
                }
            }
        }
        Ok(())
    }
}

impl Receiver<Word> for NotedMoves<'_, '_> {
    fn add(&mut self, _: Option<&dyn AnyState>, weight: Parts<Word>, children: &[Vertex]) {
        if self.result.is_ok() {
            self.result = self.note(weight, children);
        }
    }

    fn takes(&mut self, form: &Form<Word>) -> bool {
        let Vertex { level, state } = self.vertex;
        let mut site = Site::weights(self.calls, level);
        self.calls += 1;
        let target = match form {
            Form::Each | Form::Block(_) => None,
            Form::Matrix(_, positions) | Form::Jumps(_, positions) => Some(positions.position),
            Form::Window(form) => Some(form.position),
            Form::Transfer(form) => Some(form.place),
        };
        let mut at = PerAxis::from_iter(target.map(|coordinate| coordinate(state)));
        match form {
            Form::Block(block) if matches!(block.weights, BlockWeights::Varying { .. }) => {
                at.extend((block.coordinates)(state))
            }
            Form::Matrix(form, _) => {
                match self.adjoints.matrix_site(form.sparsity, site.call, level) {
                    Ok(shared) => site = shared,
                    Err(error) => self.result = Err(error),
                }
            }
            _ => {}
        }
        self.begin(match form {
            Form::Each => Stated::Singly(site.call),
            _ => Stated::InBulk { site, at, by_target: !matches!(form, Form::Window(_)), target },
        });
        false
    }

    fn locate(&mut self, call: usize, at: &[usize]) {
        self.begin(Stated::InBulk {
            site: Site::weights(call, 0),
            at: at.into(),
            by_target: false,
            target: None,
        });
    }

    fn forbidden(&mut self) {
        if let Stated::Singly(_) = self.stated {
            self.singles.push(0.0);
        }
    }
}
