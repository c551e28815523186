//! A random lattice.

use std::marker::PhantomData;

use dp_engine::{Goal, Lattice, Node, Problem, Random, Region, Rules, Step};

use crate::oracle::{Label, Naive, PRIME, Unit, Visit, below, noise, noise_or, unit};

/// What a step's weight depends on.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    Constant(i64),
    Along(usize),
    /// Along an axis, a weight at its start, one inside and one at its end.
    Edged(usize, [i64; 3]),
    /// A table of the two letters; or two weights, for equal letters and for the others.
    Pairs,
    Match(i64, i64),
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub offsets: Vec<[u8; 2]>,
    pub from: Vec<usize>,
    pub to: usize,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub struct Mesh<W = i64> {
    pub sequences: [Vec<usize>; 2],
    pub rules: Vec<Rule>,
    pub starts: Region,
    pub ends: Vec<Region>,
    pub band: Option<usize>,
    /// How much further the band reaches where `i` exceeds `j`, and where `j` exceeds `i`.
    pub bulge: [usize; 2],
    pub weights: (i64, i64),
    /// Whether some weights are missing, and one that makes its step no move.
    pub holes: bool,
    pub forbidden: Option<i64>,
    unit: PhantomData<W>,
}

impl<W> Mesh<W> {
    /// The three usual steps between the corners, with these forms.
    pub fn plain(
        random: &mut Random,
        extents: [usize; 2],
        letters: usize,
        forms: [Form; 3],
    ) -> Self {
        let sequences = extents.map(|length| (0..length).map(|_| below(random, letters)).collect());
        let rule = |(offset, form)| Rule { offsets: vec![offset], from: vec![0], to: 0, form };
        Self {
            sequences,
            rules: [[1, 1], [1, 0], [0, 1]].into_iter().zip(forms).map(rule).collect(),
            starts: Region::Corner,
            ends: vec![Region::Corner],
            band: None,
            bulge: [0; 2],
            weights: (-9, 4),
            holes: false,
            forbidden: None,
            unit: PhantomData,
        }
    }

    pub fn random(random: &mut Random, extents: [usize; 2], weights: (i64, i64)) -> Self {
        let form = |random: &mut Random| {
            let [a, b] = [(); 2].map(|()| random.number(weights.0..=weights.1));
            let along = Form::Along(below(random, 2));
            random.pick(&[
                Form::Constant(a),
                Form::Constant(a),
                along,
                Form::Pairs,
                Form::Match(a, b),
            ])
        };
        let (letters, kinds) = (random.pick(&[2, 4, 20, 1000]), 1 + below(random, 3));
        let forms = [(); 3].map(|()| form(random));
        let mut mesh = Self { weights, ..Self::plain(random, extents, letters, forms) };
        mesh.rules.iter_mut().for_each(|rule| rule.from = (0..kinds).collect());
        for _ in 0..below(random, 3 * kinds) {
            let mut offsets = vec![[1, 1], [1, 0], [0, 1], [2, 1], [0, 2], [2, 2]];
            offsets.rotate_left(below(random, 6));
            offsets.truncate(random.pick(&[1, 1, 2, 4]));
            let from = (0..kinds).filter(|_| below(random, 3) > 0).collect();
            let rule = Rule { offsets, from, to: below(random, kinds), form: form(random) };
            mesh.rules.insert(below(random, mesh.rules.len() + 1), rule);
        }
        let regions =
            [Region::Corner, Region::Corner, Region::Edges, Region::Anywhere, Region::Nowhere];
        mesh.starts = random.pick(&regions[..4]);
        mesh.ends = (0..kinds).map(|kind| random.pick(&regions[..4 + kind.min(1)])).collect();
        let skew = extents[0].abs_diff(extents[1]);
        mesh.band = random.pick(&[None, None, None, Some(skew), Some(skew + 3), Some(1)]);
        mesh.holes = below(random, 3) == 0;
        mesh.bulge = random.pick(&[[0, 0], [0, 0], [4, 0], [1, 30]]);
        mesh
    }

    fn varying(&self, keys: &[usize]) -> Option<i64> {
        let is_hole = self.holes && noise(keys, (0, 1 << 20)) % 7 == 3;
        (!is_hole).then(|| noise_or(self.forbidden, keys, self.weights))
    }

    fn along(&self, number: usize, at: usize) -> Option<i64> {
        match self.rules[number].form {
            Form::Edged(axis, weights) => {
                Some(weights[at.min(1) + usize::from(at == self.sequences[axis].len())])
            }
            _ => self.varying(&[number, at]),
        }
    }

    fn pair(&self, number: usize, a: usize, b: usize) -> Option<i64> {
        match self.rules[number].form {
            Form::Match(equal, _) if a == b => Some(equal),
            Form::Match(_, other) => (!self.holes).then_some(other),
            _ => self.varying(&[number, a, b]),
        }
    }

    /// The plugin's kinds, and the three of skipping elements before the start.
    fn kinds(&self) -> usize {
        self.ends.len() + 3
    }
}

impl<W: Unit> Problem for Mesh<W> {
    type State = Node;
    type Move = Label;
    type Weight = W;
    const GOAL: Goal = Goal::Max;
}

impl<W: Unit> Lattice for Mesh<W> {
    fn extents(&self) -> [usize; 2] {
        self.sequences.each_ref().map(Vec::len)
    }

    fn starts(&self) -> Region {
        self.starts
    }

    fn ends(&self, kind: usize) -> Region {
        self.ends[kind]
    }

    fn band_sides(&self) -> Option<[usize; 2]> {
        self.band.map(|band| self.bulge.map(|bulge| band + bulge))
    }

    fn rules(&self, rules: &mut impl Rules<Self>) {
        for (number, Rule { offsets, from, to, form }) in self.rules.iter().enumerate() {
            let step = offsets[1..].iter().fold(Step::by(offsets[0]), |step, &own| step.or(own));
            let (step, label) = (step.from(from.iter().copied()).to(*to), |i, j| [number, i, j, 0]);
            let [first, second] = &self.sequences;
            match *form {
                Form::Constant(weight) => rules.step(step, unit(weight), label),
                Form::Along(axis) | Form::Edged(axis, _) => {
                    rules.along(step, axis, |at| self.along(number, at).map(unit::<W>), label);
                }
                _ => rules.pairs(
                    step,
                    first,
                    second,
                    |&a, &b| self.pair(number, a, b).map(unit::<W>),
                    label,
                ),
            }
        }
    }
}

impl<W> Naive for Mesh<W> {
    fn nodes(&self) -> usize {
        (self.sequences[0].len() + 1) * (self.sequences[1].len() + 1) * self.kinds()
    }

    fn first_nodes(&self) -> Vec<usize> {
        vec![if self.starts == Region::Corner { 0 } else { self.ends.len() }]
    }

    fn is_state(&self, node: usize) -> bool {
        node % self.kinds() < self.ends.len()
    }

    fn options(&self, node: usize, visit: Visit) {
        let ([first, second], kinds, stated) = (&self.sequences, self.kinds(), self.ends.len());
        let (cell, kind, columns) = (node / kinds, node % kinds, second.len() + 1);
        let (i, j) = (cell / columns, cell % columns);
        let target = |[down, right]: [u8; 2], kind| {
            let (i, j) = (i + usize::from(down), j + usize::from(right));
            let inside = i <= first.len()
                && j < columns
                && self
                    .band
                    .is_none_or(|band| i.abs_diff(j) <= band + self.bulge[usize::from(j > i)]);
            inside.then_some([(i * columns + j) * kinds + kind])
        };
        for (way, offset) in [[1, 1], [1, 0], [0, 1]].into_iter().enumerate() {
            let goes_on = kind == stated && (way > 0 || self.starts == Region::Anywhere);
            if let Some(next) =
                target(offset, stated + way).filter(|_| goes_on || way > 0 && kind == stated + way)
            {
                visit(None, 0, &next);
            }
        }
        let kind = if kind < stated { kind } else { 0 };
        let edges = usize::from(i == first.len()) + usize::from(j == second.len());
        if [Region::Anywhere, Region::Edges, Region::Corner][..=edges].contains(&self.ends[kind]) {
            visit(None, 0, &[]);
        }
        for (number, rule) in
            self.rules.iter().enumerate().filter(|(_, rule)| rule.from.contains(&kind))
        {
            let weight = match rule.form {
                Form::Constant(weight) => Some(weight),
                Form::Along(axis) | Form::Edged(axis, _) => self.along(number, [i, j][axis]),
                _ => first.get(i).zip(second.get(j)).and_then(|(&a, &b)| self.pair(number, a, b)),
            };
            for next in rule.offsets.iter().filter_map(|&offset| target(offset, rule.to)) {
                if let Some(weight) = weight.filter(|&weight| Some(weight) != self.forbidden) {
                    visit(Some([number, i, j, 0]), weight, &next);
                }
            }
        }
    }
}

/// The greatest value and the count, by a loop from the last node to the first.
pub fn by_loop<W>(mesh: &Mesh<W>) -> (Option<i64>, u64) {
    let mut table = vec![(None::<i64>, 0); mesh.nodes()];
    for node in (0..mesh.nodes()).rev() {
        let mut sum = (None, 0);
        mesh.options(node, &mut |_, weight, next| {
            let (rest, count) = next.first().map_or((Some(0), 1), |&next| table[next]);
            sum = (sum.0.max(rest.map(|rest| rest + weight)), (sum.1 + count) % PRIME);
        });
        table[node] = sum;
    }
    table[mesh.first_nodes()[0]]
}
