//! The best values of many lattices in one query.

use super::best::{self, typed};
use super::{Answer, Run, Stopped};
use crate::driver::{Context, Entrant, solve_together};

use crate::rules::as_lattice;
use crate::transition::{Lattice, Nodes};
use crate::weight::Number;

/// Many instances of one [`Lattice`]: the shape of [`Run::lattices`].
#[derive(Debug)]
pub struct Lattices<'p, P>(&'p [P]);

impl<P> Clone for Lattices<'_, P> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<'p, P: Lattice<Weight: Number>> Run<'p, Lattices<'p, P>> {
    /// Runs all `problems` together. The only query is [`solve_all`](Self::solve_all).
    pub fn lattices(problems: &'p [P]) -> Self {
        Self::new(Lattices(problems))
    }

    /// What [`solve`](Self::solve) gives for each problem, in their order. The limits hold for the whole query.
    ///
    /// **Cost:** those with up to a million nodes, the same steps and a second sequence of the same length are
    /// solved side by side, with an instance to each SIMD lane. That is quickest if they all have the same second
    /// sequence, as in a search for one query. Under a band, their first sequences need the same length too. The
    /// others are solved one by one.
    ///
    /// ```
    /// # use dp_engine::{Goal, Lattice, Node, Problem, Rules, Run};
    /// # struct Distance<'a>(&'a [u8], &'a [u8]);
    /// # impl Problem for Distance<'_> { type State = Node; type Move = (); type Weight = i64; const GOAL: Goal = Goal::Min; }
    /// # impl Lattice for Distance<'_> {
    /// #     fn extents(&self) -> [usize; 2] { [self.0.len(), self.1.len()] }
    /// #     fn rules(&self, rules: &mut impl Rules<Self>) {
    /// #         rules.pairs([1, 1], self.0, self.1, |x, y| i64::from(x != y), |_, _| ());
    /// #         rules.step(dp_engine::Step::by([1, 0]).or([0, 1]), 1, |_, _| ());
    /// #     }
    /// # }
    /// let words = ["sitting", "mitten", "kitchen", "kit"].map(|word| Distance(word.as_bytes(), b"kitten"));
    /// let mut distances = Vec::new();
    /// for answer in Run::lattices(&words).solve_all() {
    ///     distances.extend(answer?.value());
    /// }
    /// assert_eq!(distances, [3, 1, 2, 3]);
    /// # Ok::<(), dp_engine::Error>(())
    /// ```
    ///
    /// # Errors
    /// Each problem has its own, as for `solve`. At the time limit, or once the query is cancelled, every problem that
    /// is not yet solved fails.
    pub fn solve_all(&self) -> Vec<Result<Answer<P>, Stopped<P>>> {
        let (Lattices(problems), whole) = (&self.view, Context::new(self.options.clone()));
        let entrants =
            problems.iter().map(|problem| Entrant { rules: as_lattice(problem), cutoff: None });
        let (early, options) =
            (solve_together(&Vec::from_iter(entrants), &whole), whole.for_part());
        let answers =
            problems.iter().map(Nodes).zip(early).enumerate().map(|(done, (view, early))| {
                let answer = match early.and_then(|early| best::from_early(&view, &early)) {
                    Some(answer) => answer,
                    None => {
                        whole.reached(done, problems.len());
                        whole.tick()?;
                        // A part that is stopped does not know the cause.
                        best::solve(&view, &options)
                            .map_err(|error| whole.tick().err().unwrap_or(error))?
                    }
                };
                whole.count(answer.stats.states() as usize);
                typed::<Nodes<P>>(answer)
            });
        answers.collect()
    }
}
