//! Algebras of the tests' own, and their naive evaluation over single moves.

use std::collections::{BTreeMap, BTreeSet};

use dp_engine::{Goal, Merge};

use crate::oracle::{Label, Naive, Unit};

/// Declares an algebra over every `Unit` from the bodies of its five operations.
macro_rules! semiring {
    ($name:ty, $value:ty, $own:ident, zero: $zero:expr, one: $one:expr,
     lift: |$weight:pat_param| $lift:expr,
     join: |$first:pat_param, $second:pat_param| $join:expr,
     merge: |$into:pat_param, $other:pat_param| $merge:expr,) => {
        impl<W: Unit> Merge<W> for $name {
            type Value = $value;

            fn zero(&$own) -> $value {
                $zero
            }

            fn one(&$own) -> $value {
                $one
            }

            fn lift(&$own, weight: W) -> $value {
                let $weight = weight.units();
                $lift
            }

            fn join(&$own, $first: &$value, $second: &$value) -> $value {
                $join
            }

            fn merge(&$own, $into: &mut $value, $other: $value) {
                $merge
            }
        }
    };
}

/// An odd number, so that no product of them wraps to 0, and not 1 for the weight 0.
fn factor(weight: i64) -> u32 {
    ((weight ^ weight >> 31) as u32).wrapping_mul(2).wrapping_add(3)
}

/// A sum over solutions of products over their weights, in wrapping arithmetic.
pub struct Products;

semiring! {
    Products, u32, self,
    zero: 0,
    one: 1,
    lift: |weight| factor(weight),
    join: |a, b| a.wrapping_mul(*b),
    merge: |into, other| *into = into.wrapping_add(other),
}

/// The same over 2 × 2 matrices, whose products do not commute.
pub struct Matrices;

semiring! {
    Matrices, [u32; 4], self,
    zero: [0; 4],
    one: [1, 0, 0, 1],
    lift: |weight| [factor(weight), 1, 1, 0],
    join: |a, b| {
        let entry = |row: usize, column: usize| {
            a[row].wrapping_mul(b[column]).wrapping_add(a[row + 1].wrapping_mul(b[column + 2]))
        };
        [entry(0, 0), entry(0, 1), entry(2, 0), entry(2, 1)]
    },
    merge: |into, other| *into = [0, 1, 2, 3].map(|n| into[n].wrapping_add(other[n])),
}

/// The number of solutions, modulo a number.
pub struct Residues(pub u128);

semiring! {
    Residues, u128, self,
    zero: 0,
    one: 1 % self.0,
    lift: |_| 1 % self.0,
    join: |a, b| a * b % self.0,
    merge: |into, other| *into = (*into + other) % self.0,
}

/// The sum over solutions of `exp(rate × value)`.
struct Exponentials {
    rate: f64,
}

semiring! {
    Exponentials, f64, self,
    zero: 0.0,
    one: 1.0,
    lift: |weight| (self.rate * weight as f64).exp(),
    join: |a, b| a * b,
    merge: |into, other| *into += other,
}

/// The logarithm of the sum over solutions of `exp(unit × value)`.
pub struct Logarithms {
    pub unit: f64,
}

semiring! {
    Logarithms, f64, self,
    zero: f64::NEG_INFINITY,
    one: 0.0,
    lift: |weight| self.unit * weight as f64,
    join: |a, b| a + b,
    merge: |into, other| {
        let most = into.max(other).max(f64::MIN);
        *into = most + ((*into - most).exp() + (other - most).exp()).ln();
    },
}

/// How many of the best solutions are compared.
pub const TOP: usize = 4;

/// The values of the best few solutions, best first.
pub struct Ranks(pub Goal);

impl Ranks {
    fn best(&self, mut values: Vec<i128>) -> Vec<i128> {
        values.sort_by_key(|&value| if self.0 == Goal::Max { -value } else { value });
        values.truncate(TOP);
        values
    }
}

semiring! {
    Ranks, Vec<i128>, self,
    zero: vec![],
    one: vec![0],
    lift: |weight| vec![weight.into()],
    join: |a, b| self.best(a.iter().flat_map(|a| b.iter().map(move |b| a + b)).collect()),
    merge: |into, other| *into = self.best([&into[..], &other].concat()),
}

/// A problem's reachable nodes, each after its children.
pub struct Reference<'a> {
    rules: &'a dyn Naive,
    order: Vec<usize>,
    /// The greatest size of a weight, or 1 if that is more.
    pub heaviest: f64,
}

impl<'a> Reference<'a> {
    pub fn new(rules: &'a dyn Naive) -> Self {
        let mut reference = Self { rules, order: Vec::new(), heaviest: 1.0 };
        let mut seen = vec![false; rules.nodes()];
        rules.first_nodes().into_iter().for_each(|root| reference.reach(root, &mut seen));
        reference
    }

    fn reach(&mut self, node: usize, seen: &mut [bool]) {
        if !std::mem::replace(&mut seen[node], true) {
            let rules = self.rules;
            rules.options(node, &mut |_, weight, children| {
                self.heaviest = self.heaviest.max((weight as f64).abs());
                children.iter().for_each(|&child| self.reach(child, seen));
            });
            self.order.push(node);
        }
    }

    /// The value of each node; zero if it cannot be reached.
    pub fn table<M: Merge<i64>>(&self, algebra: &M) -> Vec<M::Value> {
        let mut table = vec![algebra.zero(); self.rules.nodes()];
        for &node in &self.order {
            let mut all = algebra.zero();
            self.rules.options(node, &mut |_, weight, children| {
                let join = |value, &child: &usize| algebra.join(&value, &table[child]);
                algebra.merge(&mut all, children.iter().fold(algebra.lift(weight), join));
            });
            table[node] = all;
        }
        table
    }

    pub fn value<M: Merge<i64>>(&self, algebra: &M) -> M::Value {
        let (table, mut all) = (self.table(algebra), algebra.zero());
        for root in self.rules.first_nodes() {
            algebra.merge(&mut all, table[root].clone());
        }
        all
    }

    /// The values of the plugin's reachable states under [`Products`], in order of size.
    pub fn products(&self) -> Vec<u32> {
        let (table, states) =
            (self.table(&Products), self.order.iter().filter(|&&node| self.rules.is_state(node)));
        let mut values = Vec::from_iter(states.map(|&node| table[node]));
        values.sort_unstable();
        values
    }

    /// For each label, the sum under [`Products`] of the solutions, once for each use of it.
    pub fn through(&self) -> BTreeMap<Label, u32> {
        let inside = self.table(&Products);
        let (mut outside, mut labels) = (vec![0_u32; inside.len()], BTreeMap::<_, u32>::new());
        self.rules.first_nodes().into_iter().for_each(|root| outside[root] += 1);
        for &node in self.order.iter().rev() {
            self.rules.options(node, &mut |label, weight, children| {
                let own = outside[node].wrapping_mul(factor(weight));
                let without = |place| {
                    let others = children.iter().enumerate().filter(|&(other, _)| other != place);
                    others.fold(own, |product, (_, &child)| product.wrapping_mul(inside[child]))
                };
                for (place, &child) in children.iter().enumerate() {
                    outside[child] = outside[child].wrapping_add(without(place));
                }
                if let Some(sum) = label.map(|label| labels.entry(label).or_default()) {
                    *sum = sum.wrapping_add(without(usize::MAX));
                }
            });
        }
        labels.retain(|_, sum| *sum != 0);
        labels
    }

    /// How often a solution holds each label, if it is as likely as `exp(rate × value)`.
    pub fn marginals(&self, rate: f64) -> BTreeMap<Label, f64> {
        let (algebra, roots) = (Exponentials { rate }, self.rules.first_nodes());
        let inside = self.table(&algebra);
        let whole: f64 = roots.iter().map(|&root| inside[root]).sum();
        assert!(whole.is_finite(), "the instance has too many solutions for the oracle");
        let (mut visits, mut labels) = (vec![0.0; inside.len()], BTreeMap::new());
        roots.iter().for_each(|&root| visits[root] = inside[root] / whole);
        for &node in self.order.iter().rev().filter(|&&node| inside[node] > 0.0) {
            self.rules.options(node, &mut |label, weight, children| {
                let rest: f64 = children.iter().map(|&child| inside[child]).product();
                let flow = algebra.lift(weight) * rest / inside[node] * visits[node];
                if flow > 0.0 {
                    children.iter().for_each(|&child| visits[child] += flow);
                    if let Some(label) = label {
                        *labels.entry(label).or_insert(0.0) += flow;
                    }
                }
            });
        }
        labels
    }

    /// Whether some solution has exactly these labels and this value.
    pub fn has_solution(&self, labels: &[Label], value: i64) -> bool {
        // A partial solution: the labels used, their sum, and the nodes still to solve.
        let roots = self.rules.first_nodes().into_iter();
        let mut open = BTreeSet::from_iter(roots.map(|root| (0, 0_i128, vec![root])));
        while let Some((used, sum, nodes)) = open.pop_first() {
            let Some((&node, rest)) = nodes.split_first() else {
                if (used, sum) == (labels.len(), value.into()) {
                    return true;
                }
                continue;
            };
            self.rules.options(node, &mut |label, weight, children| {
                if label.is_none() || label.as_ref() == labels.get(used) {
                    let used = used + usize::from(label.is_some());
                    open.insert((used, sum + i128::from(weight), [children, rest].concat()));
                }
            });
        }
        false
    }
}
