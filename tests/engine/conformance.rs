//! The conformance kit passes what is sound, and names the fault in what is not.

use std::collections::BTreeMap;

use dp_engine::{
    Backend, Error, Goal, Interval, Max, Memory, Merge, Moves, Problem, Result, Run, Space, Span,
    Split, Splits, State, Storage, Table, Value,
};

use crate::algebras::Words;
use crate::plugins::grammar::{Form, Grammar, Weights};
use crate::plugins::maze::Maze;
use crate::plugins::script::{Line, Script};

/// Each step adds 0 or 1 to the state, and pays the state that it leaves.
fn stairs() -> Script {
    Script::new(4, 5, |_, state| vec![(state as i64, state), (state as i64, state + 1)])
}

#[track_caller]
fn assert_names(result: Result<()>, words: &[&str]) {
    let Err(Error::BrokenLaw { reason, .. }) = result else { panic!("{result:?}") };
    assert!(words.iter().all(|word| reason.contains(word)), "{reason}");
}

#[test]
fn sound_plugins_pass() {
    let (script, grammar) = (stairs(), Grammar::<i64>::new(4, 4, 2, 2, (-9, 9)));
    assert_eq!(Run::layered(&script).check(), Ok(()));
    assert_eq!(Run::layered(&script).check_algebra(&Words), Ok(()));
    assert_eq!(Run::layered(&script).backend(Tree { forgets: false }).check(), Ok(()));
    assert_eq!(Run::layered(&crate::pruning::knapsack(1, 7, true, true)).check(), Ok(()));
    assert_eq!(Run::layered(&Maze::<1>::crowded(1, 6, [20], (-9, 9))).check(), Ok(()));
    assert_eq!(Run::interval(&grammar).check(), Ok(()));
    assert_eq!(Run::interval(&grammar).check_algebra(&Max), Ok(()));
}

#[test]
fn a_space_that_is_no_bijection() {
    let script = Script { space: Some(Line { size: 5, period: 4 }), ..stairs() };
    assert_names(Run::layered(&script).check(), &["no bijection", "index 4"]);
}

#[test]
fn a_space_that_lacks_a_state() {
    let script = Script { space: Some(Line { size: 4, period: 4 }), ..stairs() };
    assert_names(Run::layered(&script).check(), &["state 4 is outside", "layer 4"]);
}

#[test]
fn a_false_range_of_weights() {
    let mut maze = Maze::<1>::crowded(1, 4, [20], (7, 7));
    maze.declared = (0, 6);
    maze.steps[0].iter_mut().for_each(|step| step.weight = None);
    assert_names(Run::layered(&maze).check(), &["7", "0..=6", "[19] in layer 0"]);

    let mut grammar = Grammar::<i64>::new(4, 4, 1, 1, (7, 7));
    (grammar.declared, grammar.rules[0].form) = ((0, 6), Form::Varying(Weights::Cut));
    assert_names(Run::interval(&grammar).check(), &["7", "0..=6", "the cut of 0 "]);
}

#[test]
fn a_bound_that_is_too_tight() {
    let bound = |layer, state| if (layer, state) == (2, 2) { 4 } else { 99 };
    let script = Script { bound: Some(Box::new(bound)), ..stairs() };
    assert_names(Run::layered(&script).check(), &["bound 4 of 2 in layer 2", "leads to 5"]);
}

#[test]
fn a_false_dominance() {
    let script = Script { resources: Some(|state| [state as i64, 0]), ..stairs() };
    assert_names(Run::layered(&script).check(), &["dominance of 0 over 1 in layer 1"]);
}

#[test]
fn labels_that_do_not_tell_solutions_apart() {
    let script = Script { label: |layer, _| [layer; 4], ..stairs() };
    assert_names(Run::layered(&script).check(), &["same labels", "[3, 3, 3, 3]"]);
}

/// Brackets a row with one rule, whose label is its name unless it has none.
struct Brackets(Option<&'static str>);

impl Problem for Brackets {
    type State = Span;
    type Move = &'static str;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Interval for Brackets {
    type Kind = ();

    fn length(&self) -> usize {
        6
    }

    fn kinds(&self) -> impl Space<()> {
        [()]
    }

    fn splits(&self, splits: &mut impl Splits<Self>) {
        splits.by_span(
            Split::new((), (), ()),
            |start, end| (start * end % 5) as i64,
            |_, _, _| self.0,
        );
    }

    fn moves(&self, span: Span, moves: &mut impl Moves<Self>) {
        if span.end == span.start + 1 {
            moves.add(None, 0, &[]);
        }
    }
}

#[test]
fn a_label_may_name_a_rule_at_any_cut() {
    assert_eq!(Run::interval(&Brackets(Some("S -> S S"))).check(), Ok(()));
    assert_names(Run::interval(&Brackets(None)).check(), &["same labels"]);
}

/// An algebra of numbers with any two operations.
struct Operations {
    join: fn(i64, i64) -> i64,
    merge: fn(i64, i64) -> i64,
}

impl Merge<i64> for Operations {
    type Value = i64;

    fn zero(&self) -> i64 {
        0
    }

    fn one(&self) -> i64 {
        1
    }

    fn lift(&self, weight: i64) -> i64 {
        weight + 2
    }

    fn join(&self, &first: &i64, &second: &i64) -> i64 {
        (self.join)(first, second)
    }

    fn merge(&self, into: &mut i64, other: i64) {
        *into = (self.merge)(*into, other);
    }
}

#[test]
fn an_algebra_that_breaks_a_law() {
    let check = |join, merge| Run::layered(&stairs()).check_algebra(&Operations { join, merge });
    assert_eq!(check(|a, b| a * b, |a, b| a + b), Ok(()));
    assert_names(check(|a, b| a * b, |a, b| a ^ b), &["join(a, merge(b, c))", "with a = "]);
    assert_names(check(|a, b| a + b - 1, i64::max), &["join(zero, a) = zero", "a = 2"]);
}

#[test]
fn an_algebra_that_depends_on_the_order_of_operands() {
    let check = |join, merge| Run::layered(&stairs()).check_algebra(&Operations { join, merge });
    let latest = |a, b| if b == 0 { a } else { b };
    assert_names(check(|a, b| a * b, latest), &["merge(a, b) = merge(b, a)", "a = 2, b = 3"]);
    assert_names(check(|a, b| a * b * b, |a, b| a + b), &["join(one, a) = a", "a = 2"]);
}

/// A user's backend, which charges nothing, as if its data were on disk. One that `forgets` never visits its first entry.
struct Tree {
    forgets: bool,
}

struct TreeTable<S, V>(BTreeMap<S, V>, bool);

impl<S: State + Ord> Backend<S> for Tree {
    type Table<V: Value, X: Space<S>> = TreeTable<S, V>;

    fn name(&self) -> &str {
        "tree"
    }

    fn table<V: Value, X: Space<S>>(&self, _: Option<X>, _: Memory) -> Result<TreeTable<S, V>> {
        Ok(TreeTable(BTreeMap::new(), self.forgets))
    }
}

impl<S: State + Ord, V: Value> Table<S, V> for TreeTable<S, V> {
    fn get(&self, state: &S) -> Option<&V> {
        self.0.get(state)
    }

    fn cell(&mut self, state: &S, fresh: impl FnOnce() -> V) -> Result<&mut V> {
        Ok(self.0.entry(state.clone()).or_insert_with(fresh))
    }

    fn for_each(&self, mut visit: impl FnMut(&S, &V) -> Result<()>) -> Result<()> {
        self.0.iter().skip(self.1.into()).try_for_each(|(state, value)| visit(state, value))
    }
}

/// A user's backend that hands on the tables of a shipped one.
struct Wrapped(Storage);

impl<S: State> Backend<S> for Wrapped {
    type Table<V: Value, X: Space<S>> = <Storage as Backend<S>>::Table<V, X>;

    fn name(&self) -> &str {
        "wrapped"
    }

    fn table<V: Value, X: Space<S>>(
        &self,
        space: Option<X>,
        memory: Memory,
    ) -> Result<Self::Table<V, X>> {
        self.0.table(space, memory)
    }
}

#[test]
fn the_shipped_tables_keep_the_laws() {
    let maze = Maze::<1>::crowded(1, 6, [20], (-9, 9));
    for storage in [Storage::Dense, Storage::Hash, Storage::Paged] {
        assert_eq!(Run::layered(&maze).backend(Wrapped(storage)).check(), Ok(()), "{storage:?}");
    }
}

#[test]
fn a_backend_that_loses_a_state() {
    let result = Run::layered(&stairs()).backend(Tree { forgets: true }).check();
    assert_names(result, &["backend tree does not visit", "0"]);
}

#[test]
fn an_instance_too_large_to_enumerate() {
    let script = Script::new(30_000, 1, |_, _| vec![(0, 0)]);
    assert!(matches!(Run::layered(&script).check(), Err(Error::TooLarge { .. })));
}
