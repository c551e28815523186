//! The steps of a lattice.

use super::*;

/// The offsets of a call, the kinds that it leaves, and the kind that it reaches.
type StepCall = (&'static [[u8; 2]], &'static [usize], usize);

plugin!(Table, Node, Max);

impl Table {
    const STEPS: [StepCall; 4] = [
        (&[[1, 1], [1, 2]], &[0, 1], 0),
        (&[[1, 0]], &[0], 1),
        (&[[0, 1]], &[0, 1], 0),
        (&[[1, 0]], &[1], 1),
    ];

    fn coordinates(call: usize, i: usize, j: usize) -> Vec<usize> {
        [vec![i, j], vec![i], vec![j], vec![]][call].clone()
    }

    fn regions(&self) -> [Region; 2] {
        [self.1 % 3, self.1 / 3 % 3]
            .map(|place| [Region::Corner, Region::Edges, Region::Anywhere][place])
    }
}

impl Lattice for Table {
    fn extents(&self) -> [usize; 2] {
        [3, 4]
    }

    fn band(&self) -> Option<usize> {
        (self.1 >= 9).then_some(2)
    }

    fn starts(&self) -> Region {
        self.regions()[0]
    }

    fn ends(&self, _: usize) -> Region {
        self.regions()[1]
    }

    fn rules(&self, rules: &mut impl Rules<Self>) {
        let [pairs, down, across, again] = Self::STEPS.map(|(offsets, from, to)| {
            offsets[1..]
                .iter()
                .fold(Step::by(offsets[0]), |step, &own| step.or(own))
                .from(from.iter().copied())
                .to(to)
        });
        let weight = |call, at: &[usize]| -self.0.at(Part::Weights, call, 0, at);
        rules.pairs(
            pairs,
            &[0, 1, 2],
            &[0, 1, 2, 3],
            |&i, &j| Some(weight(0, &[i, j])).filter(|own| own.is_finite()),
            |_, _| None,
        );
        rules.along(down, 0, |i| weight(1, &[i]), |_, _| None);
        rules.along(across, 1, |j| weight(2, &[j]), |_, _| None);
        rules.step(again, weight(3, &[]), |_, _| None);
    }
}

impl Named for Table {
    fn weights(&mut self) -> &mut Weights {
        &mut self.0
    }

    fn named_moves(&self, state: &[usize]) -> Vec<Move> {
        let is_inside = |i: usize, j: usize| {
            i <= 3 && j <= 4 && self.band().is_none_or(|band| i.abs_diff(j) <= band)
        };
        let is_in = |region, first: bool, second: bool| match region {
            Region::Corner => first && second,
            Region::Edges => first || second,
            _ => true,
        };
        let &[i, j, kind] = state else {
            let nodes = (0..=3).flat_map(|i| (0..=4).map(move |j| (i, j)));
            let starts =
                nodes.filter(|&(i, j)| is_inside(i, j) && is_in(self.starts(), i == 0, j == 0));
            return starts.map(|(i, j)| (vec![], vec![vec![i, j, 0]])).collect();
        };
        let mut moves =
            Vec::from_iter(is_in(self.ends(kind), i == 3, j == 4).then(|| (vec![], vec![])));
        for (call, (offsets, _, to)) in
            Self::STEPS.into_iter().enumerate().filter(|own| own.1.1.contains(&kind))
        {
            for [down, across] in offsets
                .iter()
                .map(|own| own.map(usize::from))
                .filter(|own| is_inside(i + own[0], j + own[1]))
            {
                moves.push((
                    vec![(Part::Weights, call, 0, Self::coordinates(call, i, j))],
                    vec![vec![i + down, j + across, to]],
                ));
            }
        }
        moves
    }

    fn read(&self, gradient: &Gradient<Self>) -> BTreeMap<Key, f64> {
        let mut found = BTreeMap::new();
        (0..4).for_each(|call| {
            read_rows(&mut found, (Part::Weights, call, 0), gradient.weights(call))
        });
        found
    }

    fn gradients(&self, temperature: f64, all: bool) -> Vec<(String, Gradient<Self>)> {
        gradients(Run::lattice(self), temperature, all)
    }
}

#[test]
fn every_form_of_a_lattice() {
    compare_all(36, |random, weights| Table(weights, below(random, 18)));
}
