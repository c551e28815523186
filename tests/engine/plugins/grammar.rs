//! A random interval problem.

use std::marker::PhantomData;

use dp_engine::{Goal, Interval, Moves, Problem, Random, Space, Span, Split, Splits};

use crate::oracle::{INFINITY, Label, Naive, Unit, Visit, below, noise, noise_or, unit};

/// How a split is stated.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    Free,
    BySpan,
    Weighted(Weights),
    Varying(Weights),
}

/// What the weight of a split depends on.
#[derive(Clone, Copy, Debug)]
pub enum Weights {
    Constant,
    Span,
    Cut,
    /// On the span, but for about one cut in 200, which a look at a few cuts would miss.
    MostlySpan,
}

pub const FORMS: [Form; 10] = [
    Form::Free,
    Form::Weighted(Weights::Constant),
    Form::Weighted(Weights::Span),
    Form::Weighted(Weights::Cut),
    Form::Weighted(Weights::MostlySpan),
    Form::Varying(Weights::Constant),
    Form::Varying(Weights::Span),
    Form::Varying(Weights::Cut),
    Form::Varying(Weights::MostlySpan),
    Form::BySpan,
];

#[derive(Clone, Debug)]
pub struct Rule {
    /// The parent, the left part and the right part.
    pub kinds: [usize; 3],
    pub gap: usize,
    pub empty_left: bool,
    pub empty_right: bool,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub struct Grammar<W = i64> {
    pub length: usize,
    pub kinds: usize,
    pub rules: Vec<Rule>,
    /// The parents, the left kinds and the right kinds of a table, which comes after the rules.
    pub table: [Vec<usize>; 3],
    /// The least and the greatest weight, and what the engine is told that they are.
    pub weights: (i64, i64),
    pub declared: (i64, i64),
    /// One in this many of the moves that are not splits is missing.
    pub holes: i64,
    /// A weight that some moves have, and that makes them no moves.
    forbidden: Option<i64>,
    salt: usize,
    unit: PhantomData<W>,
}

impl<W> Grammar<W> {
    pub fn new(seed: u64, length: usize, kinds: usize, rules: usize, weights: (i64, i64)) -> Self {
        let random = &mut Random::new(seed);
        let rule = |number: usize| {
            let parent = kinds - 1 - number % kinds;
            let (left, right) = (below(random, kinds), below(random, kinds));
            let gap = random.pick(&[0, 0, 0, 1, 2]);
            // Beside an empty part, the other may cover its parent, and must be of an earlier kind.
            let mut empty = |other| (gap > 0 || other < parent) && below(random, 2) == 0;
            let (empty_left, empty_right) = (empty(right), empty(left));
            let form = if below(random, 3) > 0 { Form::Varying(Weights::Cut) } else { Form::Free };
            Rule { kinds: [parent, left, right], gap, empty_left, empty_right, form }
        };
        let rules = (0..rules).map(rule).collect();
        let (holes, salt) = (random.pick(&[2, 3, 50]), seed as usize);
        Self {
            length,
            kinds,
            rules,
            table: Default::default(),
            weights,
            declared: weights,
            holes,
            forbidden: None,
            salt,
            unit: PhantomData,
        }
    }

    /// The weight of the split that has this label.
    fn weight(&self, label: Label) -> i64 {
        let [number, start, _, end] = label;
        let weights = match self.rules[number].form {
            Form::Free => return 0,
            Form::BySpan => Weights::Span,
            Form::Weighted(weights) | Form::Varying(weights) => weights,
        };
        let keys: &[usize] = match weights {
            Weights::Constant => &[self.salt, number],
            Weights::MostlySpan if noise(&label, (0, 1 << 20)) % 150 == 2 => &[self.salt, label[2]],
            Weights::Span | Weights::MostlySpan => &[number, start, end],
            Weights::Cut => &label,
        };
        noise_or(self.forbidden, keys, self.weights)
    }

    /// The kinds and the weight of each rule of the table.
    fn table_rules(&self) -> impl Iterator<Item = ([usize; 3], i64)> {
        let [parents, lefts, rights] = &self.table;
        let pairs = move |&parent| {
            lefts
                .iter()
                .flat_map(move |&left| rights.iter().map(move |&right| [parent, left, right]))
        };
        let weight = |number| noise_or(self.forbidden, &[self.salt, number], self.weights);
        parents.iter().flat_map(pairs).zip((0..).map(weight))
    }

    /// The moves that are not splits: a leaf, a step to an inner span, and one to an earlier kind.
    fn others(&self, span: Span<usize>, mut visit: impl FnMut(Label, i64, &[Span<usize>])) {
        let Span { kind, start, end } = span;
        let mut offer = |number: usize, children: &[Span<usize>]| {
            let keys = [self.salt, number, kind, start, end];
            if noise(&keys, (0, 1 << 20)) % self.holes != 1 {
                let weight = noise_or(self.forbidden, &keys[1..], self.weights);
                visit([100 + number, kind, start, end], weight, children);
            }
        };
        if end - start < 2 {
            offer(0, &[]);
        } else if (kind + self.salt).is_multiple_of(2) {
            offer(1, &[Span::new((kind + 1) % self.kinds, start + 1..end - self.salt / 2 % 2)]);
        }
        if kind > 0 && self.salt.is_multiple_of(3) {
            offer(2, &[Span::new(kind - 1, start..end)]);
        }
    }

    fn table_options(&self, Span { kind, start, end }: Span<usize>, visit: Visit) {
        for (number, ([parent, left, right], weight)) in self.table_rules().enumerate() {
            for cut in (start + 1..end).filter(|_| parent == kind) {
                let parts = [self.node(left, start, cut), self.node(right, cut, end)];
                visit(Some([200 + number, start, cut, end]), weight, &parts);
            }
        }
    }

    fn node(&self, kind: usize, start: usize, end: usize) -> usize {
        (kind * (self.length + 1) + start) * (self.length + 1) + end
    }
}

impl Grammar<f64> {
    /// Gives some moves of every form the weight infinity.
    pub fn with_infinities(self) -> Self {
        Self { forbidden: Some(INFINITY), declared: (self.declared.0, INFINITY), ..self }
    }
}

impl<W: Unit> Problem for Grammar<W> {
    type State = Span<usize>;
    type Move = Label;
    type Weight = W;
    const GOAL: Goal = Goal::Min;
}

impl<W: Unit> Interval for Grammar<W> {
    type Kind = usize;

    fn length(&self) -> usize {
        self.length
    }

    fn kinds(&self) -> impl Space<usize> {
        0..self.kinds
    }

    fn accepts(&self, kind: usize) -> bool {
        kind + 2 >= self.kinds
    }

    fn splits(&self, splits: &mut impl Splits<Self>) {
        for (number, rule) in self.rules.iter().enumerate() {
            let [parent, left, right] = rule.kinds;
            let split = Split::new(parent, left, right).gap(rule.gap);
            let split = if rule.empty_left { split.or_empty_left() } else { split };
            let split = if rule.empty_right { split.or_empty_right() } else { split };
            let label = |start, cut, end| [number, start, cut, end];
            let weight = |start, cut, end| unit(self.weight(label(start, cut, end)));
            let row = |start, cut, end| (end..=self.length).map(move |end| weight(start, cut, end));
            let range = unit(self.declared.0)..=unit(self.declared.1);
            match rule.form {
                Form::Free => splits.free(split, label),
                Form::BySpan => {
                    splits.by_span(split, |start, end| weight(start, start, end), label)
                }
                Form::Weighted(_) => splits.weighted(split, weight, label),
                Form::Varying(_) => splits.varying(split, range, row, label),
            }
        }
        let [_, lefts, rights] = self.table.each_ref().map(Vec::len);
        let label = |[parent, left, right]: [usize; 3], start, cut, end| {
            [200 + (parent * lefts + left) * rights + right, start, cut, end]
        };
        let weights = Vec::from_iter(self.table_rules().map(|(_, weight)| unit(weight)));
        splits.table(self.table.each_ref().map(Vec::as_slice), &weights, label);
    }

    fn moves(&self, span: Span<usize>, moves: &mut impl Moves<Self>) {
        self.others(span, |label, weight, children| moves.add(label, unit(weight), children));
    }
}

impl<W> Naive for Grammar<W> {
    fn nodes(&self) -> usize {
        self.node(self.kinds, 0, 0)
    }

    fn first_nodes(&self) -> Vec<usize> {
        (self.kinds.max(2) - 2..self.kinds).map(|kind| self.node(kind, 0, self.length)).collect()
    }

    fn options(&self, node: usize, visit: Visit) {
        let side = self.length + 1;
        let (kind, start, end) = (node / side / side, node / side % side, node % side);
        let mut visit = |label, weight, children: &[usize]| {
            if Some(weight) != self.forbidden {
                visit(label, weight, children);
            }
        };
        self.others(Span::new(kind, start..end), |label, weight, children| {
            let child = children.first().map(|span| self.node(span.kind, span.start, span.end));
            visit(Some(label), weight, child.as_slice());
        });
        for (number, rule) in self.rules.iter().enumerate().filter(|(_, r)| r.kinds[0] == kind) {
            for cut in start..=end {
                let resume = cut + rule.gap;
                if (cut > start || rule.empty_left) && resume < end + usize::from(rule.empty_right)
                {
                    let (label, [_, left, right]) = ([number, start, cut, end], rule.kinds);
                    let parts = [self.node(left, start, cut), self.node(right, resume, end)];
                    visit(Some(label), self.weight(label), &parts);
                }
            }
        }
        self.table_options(Span::new(kind, start..end), &mut visit);
    }
}
