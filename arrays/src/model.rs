//! A batch of instances, and the questions about it.

use dp_engine::{Goal, Natural, Random};

use crate::batch::{Share, spread};
use crate::error::{Error, Result, refuse};
use crate::frame::{Frame, Side};
use crate::instance::{Instance, Solution};
use crate::limits::{Limits, Watch, product};
use crate::objective::{Least, Most, Objective, check_goal, worst};
use crate::reader::Reader;
use crate::sums::Sums;

/// Makes the plugin of an instance. It serves one thread for one question, and may keep what the instances share.
pub(crate) type Maker<'m> = Box<dyn Fn(Reader<'_, 'm>) -> Result<Box<dyn Instance + 'm>> + 'm>;

/// Gives the best value of each instance, if it has one.
pub(crate) type Together<'m> =
    Box<dyn Fn(&[Reader<'_, 'm>]) -> Result<Vec<Result<Option<f64>>>> + Sync + 'm>;

/// The instances that are solved together, which fill whole vectors.
const TOGETHER: usize = 16;
/// Larger instances gain nothing, since their arrays no longer stay in the cache together.
const MOST_MOVES_TOGETHER: usize = 1 << 17;

/// What one kind of model knows beside its weights.
pub(crate) trait Family: Send + Sync {
    /// The numbers in a row of a path.
    const PATH_WIDTH: usize;

    fn maker<O: Objective>(&self) -> Maker<'_>;

    /// If the best values of several instances are quicker found together, the function that does so.
    fn together<O: Objective>(&self) -> Option<Together<'_>> {
        None
    }

    /// Whether the weights that are no arguments are all integers.
    fn is_whole(&self) -> bool {
        true
    }
}

/// A [`Family`] with its type hidden.
trait AnyFamily: Send + Sync {
    fn maker_for(&self, goal: Goal, is_whole: bool) -> Maker<'_>;
    fn together_for(&self, goal: Goal, is_whole: bool) -> Option<Together<'_>>;
}

impl<F: Family> AnyFamily for F {
    fn maker_for(&self, goal: Goal, is_whole: bool) -> Maker<'_> {
        match (goal, is_whole && self.is_whole()) {
            (Goal::Min, true) => self.maker::<Least<i64>>(),
            (Goal::Min, false) => self.maker::<Least<f64>>(),
            (_, true) => self.maker::<Most<i64>>(),
            (_, false) => self.maker::<Most<f64>>(),
        }
    }

    fn together_for(&self, goal: Goal, is_whole: bool) -> Option<Together<'_>> {
        match (goal, is_whole && self.is_whole()) {
            (Goal::Min, true) => self.together::<Least<i64>>(),
            (Goal::Min, false) => self.together::<Least<f64>>(),
            (_, true) => self.together::<Most<i64>>(),
            (_, false) => self.together::<Most<f64>>(),
        }
    }
}

/// A batch of problems of one kind, or a single problem, which is then a batch of one. Every question
/// gives an answer for each instance, and is a run of its own that reads the arrays afresh.
///
/// If all arguments are integers, sums are exact. Otherwise they are floats.
///
/// # Errors
/// Every question fails at one of its [`Limits`]. It fails with [`Error::Invalid`]
/// if an instance has a NaN or an infinitely good weight, and with
/// [`Error::Overflow`] if a float cannot hold a value, or would round a whole one.
pub struct Model<'a> {
    frame: Frame<'a>,
    family: Box<dyn AnyFamily + 'a>,
    goal: Goal,
    path_width: usize,
    /// About the number of moves in one instance.
    moves: usize,
}

impl<'a> Model<'a> {
    /// The model of a `family`, in whose instances the number of moves is about the product of `moves`.
    pub(crate) fn new<F: Family + 'a>(
        family: F,
        frame: Frame<'a>,
        goal: Goal,
        moves: &[usize],
    ) -> Result<Self> {
        check_goal(goal)?;
        Ok(Self {
            frame,
            family: Box::new(family),
            goal,
            path_width: F::PATH_WIDTH,
            moves: product(moves),
        })
    }

    /// The number of instances, if some argument has an axis for them.
    pub fn batch(&self) -> Option<usize> {
        self.frame.leading.map(|batch| batch.len)
    }

    /// The sizes that the arguments broadcast to, but for the batch.
    pub fn sides(&self) -> &[Side] {
        &self.frame.sides
    }

    /// The numbers in one row of a [path](Solution::path).
    pub fn path_width(&self) -> usize {
        self.path_width
    }

    /// The best value, which is infinitely bad if there is no solution.
    pub fn best(&self, limits: &Limits) -> Result<Vec<f64>> {
        let worst = worst(self.goal);
        let instances = self.frame.instances();
        let together = self.family.together_for(self.goal, self.frame.is_whole());
        let Some(together) =
            together.filter(|_| instances >= TOGETHER / 4 && self.moves <= MOST_MOVES_TOGETHER)
        else {
            return self.ask(limits, |_| 0, |_, own, share| Ok(own.best(share)?.unwrap_or(worst)));
        };
        let watch = &Watch::new(limits);
        watch.afford(product(&[instances, size_of::<f64>()]))?;
        let job = |(): &(), &mut first: &mut usize, share: Share| {
            let numbers = first..instances.min(first + TOGETHER);
            let readers = Vec::from_iter(
                numbers.clone().map(|number| Reader::new(&self.frame, number, share)),
            );
            let located = |(value, number): (Result<Option<f64>>, usize)| {
                Ok(value.map_err(|error| self.locate(error, number))?.unwrap_or(worst))
            };
            together(&readers)?.into_iter().zip(numbers).map(located).collect::<Result<Vec<_>>>()
        };
        let mut values = Vec::with_capacity(instances);
        let firsts = (0..instances).step_by(TOGETHER);
        spread(
            watch,
            product(&[instances, self.moves]),
            firsts,
            || (),
            job,
            |own| {
                values.extend(own);
                Ok(())
            },
        )?;
        Ok(values)
    }

    /// A best solution, if there is any.
    pub fn witness(&self, limits: &Limits) -> Result<Vec<Option<Solution>>> {
        let bytes = |best: &Option<Solution>| bytes_of(best.as_slice());
        self.ask(limits, bytes, |_, own, share| own.witness(share))
    }

    /// The `k` best solutions, best first, or all if there are fewer.
    pub fn top(&self, k: usize, limits: &Limits) -> Result<Vec<Vec<Solution>>> {
        self.ask(limits, |all: &Vec<_>| bytes_of(all), |_, own, share| own.top(k, share))
    }

    /// So many independent solutions, or none if there is none. Each has a chance in proportion to
    /// `exp(value / temperature)`, or for a minimum to its inverse. At an infinite temperature all are
    /// equally likely. Each instance has its own stream of the `seed`.
    pub fn sample(
        &self,
        count: usize,
        temperature: f64,
        seed: u64,
        limits: &Limits,
    ) -> Result<Vec<Vec<Solution>>> {
        let first = Random::new(seed).number(0..=i64::MAX) as u64;
        self.ask(
            limits,
            |all: &Vec<_>| bytes_of(all),
            |number, own, share| own.sample(count, temperature, first + number as u64, share),
        )
    }

    /// The number of solutions.
    pub fn count(&self, limits: &Limits) -> Result<Vec<Natural>> {
        self.ask(limits, |_| 0, |_, own, share| own.count(share))
    }

    /// The [soft best value](dp_engine::Run::soft_best).
    pub fn soft_best(&self, temperature: f64, limits: &Limits) -> Result<Vec<f64>> {
        self.ask(limits, |_| 0, |_, own, share| own.soft_best(temperature, share))
    }

    /// The soft best value, and the gradient of its sum over the batch. In that sum each instance has a
    /// factor from `scales`, or else 1.
    ///
    /// Each of `gradients` names an argument, and has an element for each of that argument's, with the
    /// last axis running fastest. The derivatives are written there. An instance without solutions adds
    /// nothing. After an error, those elements mean nothing.
    ///
    /// # Errors
    /// Also if there is no such argument, or a list has the wrong length.
    pub fn gradient<'m>(
        &'m self,
        temperature: f64,
        scales: Option<&[f64]>,
        gradients: Vec<(&str, &mut [f64])>,
        limits: &Limits,
    ) -> Result<Vec<f64>> {
        let Frame { arguments, .. } = &self.frame;
        let (watch, instances) = (&Watch::new(limits), self.frame.instances());
        if scales.is_some_and(|scales| scales.len() != instances) {
            refuse!("scales needs one number for each of the {instances} instances");
        }
        // An instance writes its own part of a batched gradient. A shared one is added up in the order
        // of the instances, so that its rounding does not depend on the threads.
        let (mut batched, mut shared) = (Vec::new(), Vec::new());
        for (name, values) in gradients {
            let is_it =
                |&number: &usize| arguments[number].name == name && arguments[number].is_given;
            let Some(number) = (0..arguments.len()).find(is_it) else {
                refuse!("the model was given no weights called {name}");
            };
            if values.len() != product(arguments[number].shape()) {
                refuse!("the gradient for {name} needs an element for each of its weights");
            } else if arguments[number].is_shared() && instances != 1 {
                values.fill(0.0);
                shared.push((number, values));
            } else if !values.is_empty() {
                batched.push((number, values.chunks_mut(values.len() / instances)));
            }
        }
        let shared_sizes = Vec::from_iter(shared.iter().map(|(number, own)| (*number, own.len())));
        let tasks = (0..instances).map(|instance| {
            let mut parts = Vec::from_iter(arguments.iter().map(|_| <&mut [f64]>::default()));
            for (number, chunks) in &mut batched {
                parts[*number] = chunks.next().unwrap_or_default();
            }
            (instance, parts)
        });
        let job = |maker: &Maker<'m>,
                   (instance, parts): &mut (usize, Vec<&mut [f64]>),
                   share: Share| {
            let reader =
                Reader { is_for_gradient: true, ..Reader::new(&self.frame, *instance, share) };
            reader.afford(&[shared_sizes.iter().map(|(_, size)| size).sum(), size_of::<f64>()])?;
            let mut addends = Vec::from_iter(shared_sizes.iter().map(|&(_, size)| vec![0.0; size]));
            parts.iter_mut().for_each(|part| part.fill(0.0));
            let mut parts = Vec::from_iter(parts.iter_mut().map(|part| &mut **part));
            shared_sizes
                .iter()
                .zip(&mut addends)
                .for_each(|(&(number, _), own)| parts[number] = own);
            let scale = scales.map_or(1.0, |scales| scales[*instance]);
            let sums = parts.into_iter().zip(arguments);
            let mut sums =
                Vec::from_iter(sums.map(|(part, own)| Sums::new(part, &own.shape()[1..], scale)));
            let value = maker(reader)?.gradient(temperature, &mut sums, share);
            Ok((value.map_err(|error| self.locate(error, *instance))?, addends))
        };
        watch.afford(product(&[instances, size_of::<f64>()]))?;
        let mut values = Vec::with_capacity(instances);
        spread(
            watch,
            product(&[instances, self.moves]),
            tasks,
            || self.maker(),
            job,
            |(value, addends)| {
                for ((_, sums), own) in shared.iter_mut().zip(addends) {
                    sums.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
                }
                values.push(value);
                Ok(())
            },
        )?;
        Ok(values)
    }

    /// The run of the first instance as a web page, if there is an instance. See
    /// [`Run::trace_page`](dp_engine::Run::trace_page).
    pub fn trace_page(&self, limits: &Limits) -> Result<Option<String>> {
        let watch = Watch::new(limits);
        let share = Share::alone(&watch);
        let reader = Reader::new(&self.frame, 0, share);
        (self.frame.instances() > 0).then(|| self.maker()(reader)?.trace_page(share)).transpose()
    }

    fn maker(&self) -> Maker<'_> {
        self.family.maker_for(self.goal, self.frame.is_whole())
    }

    /// Names the `instance` whose value is out of range, if there is a batch.
    fn locate(&self, error: Error, instance: usize) -> Error {
        match (error, self.batch()) {
            (Error::Overflow(reason), Some(_)) => {
                Error::Overflow(format!("in instance {instance}, {reason}"))
            }
            (error, _) => error,
        }
    }

    /// Asks each instance a `question`. `bytes` gives the memory that an answer owns.
    fn ask<'m, R: Send>(
        &'m self,
        limits: &Limits,
        bytes: impl Fn(&R) -> usize + Send + Sync,
        question: impl Fn(usize, &dyn Instance, Share) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let (watch, instances) = (&Watch::new(limits), self.frame.instances());
        let mut held = product(&[instances, size_of::<R>()]);
        watch.afford(held)?;
        let mut answers = Vec::with_capacity(instances);
        let job = |maker: &Maker<'m>, &mut instance: &mut usize, share: Share| {
            let reader = Reader::new(&self.frame, instance, share);
            question(instance, &*maker(reader)?, share)
                .map_err(|error| self.locate(error, instance))
        };

        spread(
            watch,
            product(&[instances, self.moves]),
            0..instances,
            || self.maker(),
            job,
            |answer| {
                held += bytes(&answer);
                answers.push(answer);
                if held > limits.memory { watch.afford(held) } else { Ok(()) }
            },
        )?;
        Ok(answers)
    }
}

fn bytes_of(solutions: &[Solution]) -> usize {
    solutions.iter().map(Solution::bytes).sum()
}
