//! A backend of your own: a `BTreeMap`, checked and timed on all three shapes of problem.

use std::collections::btree_map::{BTreeMap, Entry};

use dp_engine::{Backend, Memory, Result, Space, State, Table, Value};
use dp_engine::{Goal, Interval, Layered, Layers, Moves, Problem, Run, Shape};
use dp_engine::{Span, Split, Splits, Steps};

struct BTree;

struct BTreeTable<S, V> {
    entries: BTreeMap<S, V>,
    memory: Memory,
}

impl<S: State + Ord> Backend<S> for BTree {
    type Table<V: Value, X: Space<S>> = BTreeTable<S, V>;

    fn name(&self) -> &str {
        "btree"
    }

    fn table<V: Value, X: Space<S>>(
        &self,
        _: Option<X>,
        memory: Memory,
    ) -> Result<BTreeTable<S, V>> {
        Ok(BTreeTable { entries: BTreeMap::new(), memory })
    }
}

impl<S: State + Ord, V: Value> Table<S, V> for BTreeTable<S, V> {
    fn get(&self, state: &S) -> Option<&V> {
        self.entries.get(state)
    }

    fn cell(&mut self, state: &S, fresh: impl FnOnce() -> V) -> Result<&mut V> {
        match self.entries.entry(state.clone()) {
            Entry::Occupied(entry) => Ok(entry.into_mut()),
            Entry::Vacant(entry) => {
                // An estimate: the map hides its nodes, which may be only half full.
                self.memory.grow(2 * (size_of::<S>() + size_of::<V>()))?;
                Ok(entry.insert(fresh()))
            }
        }
    }

    fn for_each(&self, mut visit: impl FnMut(&S, &V) -> Result<()>) -> Result<()> {
        self.entries.iter().try_for_each(|(state, value)| visit(state, value))
    }
}

/// Walks `2 × half` paces left or right and back to 0, scoring the position after each.
struct RoundTrip {
    half: i64,
}

impl Problem for RoundTrip {
    type State = i64;
    type Move = i64;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for RoundTrip {
    fn layers(&self) -> usize {
        2 * self.half as usize
    }

    fn start(&self) -> i64 {
        0
    }

    fn space(&self, paces: usize) -> Option<impl Space<i64>> {
        Some(-(paces as i64)..=paces as i64)
    }

    fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
        steps.each(|&at, next| [at - 1, at + 1].into_iter().for_each(|to| next.to(to, to, to)));
    }

    fn finish(&self, &at: &i64) -> Option<i64> {
        (at == 0).then_some(0)
    }
}

/// Cuts a rod into unit pieces, paying the length of each piece that is cut.
struct Rod {
    length: usize,
}

impl Problem for Rod {
    type State = Span;
    type Move = usize;
    type Weight = i64;
    const GOAL: Goal = Goal::Min;
}

impl Interval for Rod {
    type Kind = ();

    fn length(&self) -> usize {
        self.length
    }

    fn kinds(&self) -> impl Space<()> {
        [()]
    }

    #[inline]
    fn splits(&self, splits: &mut impl Splits<Self>) {
        let lengths = |start, _, end| (end - start) as i64..;
        splits.varying(Split::new((), (), ()), 0..=self.length as i64, lengths, |_, cut, _| cut);
    }

    #[inline]
    fn moves(&self, span: Span, moves: &mut impl Moves<Self>) {
        if span.end == span.start + 1 {
            moves.add(None, 0, &[]);
        }
    }
}

/// Checks the backend on a small instance, and compares it with the others on a large one.
fn study<'p, V>(driver: &str, small: Run<'p, V>, large: Run<'p, V>, known: i64) -> Result<()>
where
    V: Shape<Weight = i64, Rules: Problem<State: Ord>> + 'p,
{
    small.backend(BTree).check()?;
    let run = large.backend(BTree);
    assert_eq!(run.solve()?.value(), Some(known));

    println!("{driver}");
    for row in run.compare(3)? {
        print!("  {:<12}", row.backend());
        match row.figures() {
            Ok(figures) => {
                let (time, stats) = (figures.median(), figures.stats());
                println!(
                    "{time:>10.1?} {:>8} bytes {:>6} states",
                    stats.peak_bytes(),
                    stats.states()
                );
            }
            Err(error) => println!("{error}"),
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    // Straight out and back scores 1 + … + 50 + … + 1, which is 50².
    let (short, long) = (RoundTrip { half: 3 }, RoundTrip { half: 50 });
    study("layered", Run::layered(&short), Run::layered(&long), 50 * 50)?;
    study("memo", Run::memo(&Layers::new(&short)), Run::memo(&Layers::new(&long)), 50 * 50)?;

    // Halving pays the whole length in each of five rounds.
    let (short, long) = (Rod { length: 5 }, Rod { length: 32 });
    study("interval", Run::interval(&short), Run::interval(&long), 5 * 32)
}

#[test]
fn agrees_on_every_driver() -> Result<()> {
    main()
}
