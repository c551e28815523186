//! A binary tree over a sequence, as in a parser.

use dp_engine::{Goal, Gradient, Interval, Moves, Problem, Run, Shape, Space, Span, Splits};
use ndarray::ArrayViewD;

use crate::error::Result;
use crate::frame::{Frame, Side};
use crate::instance::{Plugin, Solution};
use crate::model::{Family, Maker, Model};
use crate::objective::Objective;
use crate::sums::Sums;
use crate::table::Table;
use crate::weights::Weights;

/// A binary tree over N elements, with one of R symbols at each node. A path has the first element, the
/// last and the symbol of each node, in preorder.
///
/// **Cost:** time for N³·R² + N²·R³ moves. A run copies the R³ rules of an instance.
#[derive(Clone)]
pub struct Spans<'a> {
    /// (B, N, R), for an element as a symbol. It gives N and R.
    pub leaf: Weights<'a>,
    /// (B, R, R, R), parent × left × right.
    pub rule: Weights<'a>,
    /// (B, N, N, R), first × last × symbol, for every node.
    pub span: Option<Weights<'a>>,
    /// (B, R), for the symbol of the whole sequence.
    pub root: Option<Weights<'a>>,
    /// (B), each instance's own N.
    pub lengths: Option<ArrayViewD<'a, i64>>,
}

const LEAF: usize = 0;
const RULE: usize = 1;
const SPAN: usize = 2;
const ROOT: usize = 3;

impl<'a> Spans<'a> {
    /// The trees that have no other arguments.
    pub fn new(leaf: impl Into<Weights<'a>>, rule: impl Into<Weights<'a>>) -> Self {
        Self { leaf: leaf.into(), rule: rule.into(), span: None, root: None, lengths: None }
    }

    /// The model, for a maximum or a minimum.
    ///
    /// # Errors
    /// If a shape does not broadcast, or a length is out of range.
    pub fn model(self, goal: Goal) -> Result<Model<'a>> {
        let [length, symbols] = Side::of("leaf", self.leaf.shape(), ["N", "R"])?;
        let mut frame = Frame::batch(&[length, symbols], 1);
        frame.add("leaf", self.leaf, &[length, symbols])?;
        frame.add("rule", self.rule, &[symbols; 3])?;
        frame.add("span", self.span, &[length, length, symbols])?;
        frame.add("root", self.root, &[symbols])?;
        frame.set_lengths(self.lengths, 1)?;
        let cuts = length.len / 6 + symbols.len / 2;
        Model::new(Grammars, frame, goal, &[length.len, length.len, symbols.len, symbols.len, cuts])
    }
}

struct Grammars;

impl Family for Grammars {
    const PATH_WIDTH: usize = 3;

    fn maker<O: Objective>(&self) -> Maker<'_> {
        Box::new(move |reader| {
            let (length, symbols) = (reader.length(0), reader.frame.sides[1].len);
            reader.afford(&[symbols, symbols, symbols, 8])?;
            reader.afford(&[length, length, symbols])?;
            let rule = reader.table::<O>(RULE, [0..symbols, 0..symbols, 0..symbols])?;
            let mut rules = Vec::with_capacity(symbols.pow(3));
            (0..symbols)
                .for_each(|parent| rules.extend_from_slice(&rule.rows(parent, [symbols; 2])));
            let spans = (0..length).map(|first| [first..first + 1, first..length, 0..symbols]);
            let has_spans = reader.frame.arguments[SPAN].is_given;
            let first_node = if has_spans { symbols } else { 0 };
            Ok(Box::new(SpanRules::<O> {
                leaf: reader.table::<O>(LEAF, [0..1, 0..length, 0..symbols])?,
                span: reader.check::<O>(SPAN, spans.filter(|_| has_spans))?.table,
                root: reader.table::<O>(ROOT, [0..1, 0..1, 0..symbols])?,
                bare: (0..symbols).collect(),
                nodes: (first_node..first_node + symbols).collect(),
                rules,
                length,
            }))
        })
    }
}

/// The kinds of span are, in this order: a *bare* node for each symbol, which has yet to pay for its span; a
/// node that has; and the whole tree. Without weights for spans, a bare node is a node already.
struct SpanRules<'a, O: Objective> {
    leaf: Table<'a>,
    rules: Vec<O::Weight>,
    span: Table<'a>,
    root: Table<'a>,
    /// The kinds of each symbol.
    bare: Vec<usize>,
    nodes: Vec<usize>,
    length: usize,
}

/// What one kind of span stands for, with its symbol.
enum Role {
    Bare(usize),
    Node(usize),
    Tree,
}

impl<O: Objective> SpanRules<'_, O> {
    fn tree(&self) -> usize {
        self.nodes[0] + self.nodes.len()
    }

    #[inline(always)]
    fn role(&self, kind: usize) -> Role {
        match kind.checked_sub(self.bare.len()) {
            None => Role::Bare(kind),
            Some(symbol) if kind < self.tree() => Role::Node(symbol),
            Some(_) => Role::Tree,
        }
    }
}

impl<O: Objective> Problem for SpanRules<'_, O> {
    type State = Span<usize>;
    /// The first element of a node, its last, and its symbol.
    type Move = [usize; 3];
    type Weight = O::Weight;
    const GOAL: Goal = O::GOAL;
}

impl<O: Objective> Interval for SpanRules<'_, O> {
    type Kind = usize;

    fn length(&self) -> usize {
        self.length
    }

    fn kinds(&self) -> impl Space<usize> {
        0..=self.tree()
    }

    fn accepts(&self, kind: usize) -> bool {
        kind == self.tree()
    }

    fn splits(&self, splits: &mut impl Splits<Self>) {
        let label = |[symbol, ..]: [usize; 3], start, _, end| [start, end - 1, symbol];
        splits.table([&self.bare, &self.nodes, &self.nodes], &self.rules, label);
    }

    fn moves(&self, span: Span<usize>, moves: &mut impl Moves<Self>) {
        let Span { kind, start, end } = span;
        match self.role(kind) {
            Role::Bare(symbol) if span.len() == 1 => {
                moves.add([start, start, symbol], self.leaf.get([0, start, symbol]), &[]);
            }
            Role::Node(symbol) if !span.is_empty() => {
                moves.add(
                    None,
                    self.span.get([start, end - 1, symbol]),
                    &[Span { kind: symbol, ..span }],
                );
            }
            Role::Tree if span.len() == self.length => {
                for (symbol, &kind) in self.nodes.iter().enumerate() {
                    moves.add(None, self.root.get([0, 0, symbol]), &[Span { kind, ..span }]);
                }
            }
            _ => {}
        }
    }
}

impl<O: Objective> Plugin for SpanRules<'_, O> {
    const NAME: &'static str = "spans";

    fn run(&self) -> Run<'_, impl Shape<Rules = Self, Weight = O::Weight, Move = [usize; 3]>> {
        Run::interval(self)
    }

    fn describe(&self, nodes: &[[usize; 3]], solution: &mut Solution) {
        solution.path = nodes.as_flattened().to_vec();
    }

    fn differentiate(&self, gradient: &Gradient<Self>, sums: &mut [Sums]) {
        sums[RULE].add_all(&gradient.weights(0), |at| [at[0], at[1], at[2]]);
        for (&Span { kind, start, end }, shares) in gradient.moves() {
            match self.role(kind) {
                Role::Bare(symbol) => sums[LEAF].add_row([0, start, symbol], shares),
                Role::Node(symbol) => sums[SPAN].add_row([start, end - 1, symbol], shares),
                Role::Tree => sums[ROOT].add_row([0; 3], shares),
            }
        }
    }

    fn state_name(&self, _: usize, &Span { kind, start, end }: &Span<usize>) -> String {
        match self.role(kind) {
            Role::Bare(symbol) => format!("symbol {symbol} over {start}..{end}"),
            Role::Node(symbol) => format!("symbol {symbol} over {start}..{end}, with its span"),
            Role::Tree => format!("a tree over {start}..{end}"),
        }
    }

    fn label(&self, [first, last, symbol]: &[usize; 3]) -> String {
        format!("symbol {symbol} from {first} to {last}")
    }
}
