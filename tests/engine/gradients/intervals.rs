//! The splits of an interval problem.

use super::*;

plugin!(Forest, Span<usize>, Min);

impl Forest {
    const LENGTH: usize = 3;
    const TABLE: [&[usize]; 3] = [&[1, 0], &[0, 1], &[1]];

    /// The children of each move of a span that is no split.
    fn own_moves(kind: usize, start: usize, end: usize) -> Vec<Vec<[usize; 3]>> {
        match (kind, end - start) {
            (0, 0) => vec![vec![]],
            (_, 1) => vec![vec![], vec![]],
            (1, 2..) => vec![vec![[0, start, end]]],
            _ => vec![],
        }
    }

    /// The kinds, the gap, and whether the parts may be empty, for a split of the calls from 1 on.
    fn split(&self, call: usize) -> ([usize; 3], usize, bool) {
        let gap = (self.1 >> call) & 1;
        ([call % 2, 0, if gap > 0 { 0 } else { 1 }], gap, gap > 0)
    }
}

impl Interval for Forest {
    type Kind = usize;

    fn length(&self) -> usize {
        Self::LENGTH
    }

    fn kinds(&self) -> impl Space<usize> {
        0..2
    }

    fn moves(&self, Span { kind, start, end }: Span<usize>, moves: &mut impl Moves<Self>) {
        for (nth, children) in Self::own_moves(kind, start, end).into_iter().enumerate() {
            let children = Vec::from_iter(children.iter().map(|&[kind, start, end]| Span {
                kind,
                start,
                end,
            }));
            moves.add(None, self.0.at(Part::Single, 0, 0, &[kind, start, end, nth]), &children);
        }
    }

    fn splits(&self, splits: &mut impl Splits<Self>) {
        let weight = |call, at: &[usize]| self.0.at(Part::Weights, call, 0, at);
        let [by_span, weighted, varying] = [1, 2, 3].map(|call| {
            let ([parent, left, right], gap, empty) = self.split(call);
            let split = Split::new(parent, left, right).gap(gap);
            if empty { split.or_empty_left().or_empty_right() } else { split }
        });
        splits.table(
            Self::TABLE,
            &[0, 1, 2, 3].map(|rule| weight(0, &[rule / 2, rule % 2, 0])),
            |_, _, _, _| None,
        );
        splits.by_span(by_span, |start, end| weight(1, &[start, end]), |_, _, _| None);
        splits.weighted(weighted, |start, cut, end| weight(2, &[start, cut, end]), |_, _, _| None);
        let row = |start, cut, end| (end..).map(move |end| weight(3, &[start, cut, end]));
        splits.varying(varying, -1e31..=f64::INFINITY, row, |_, _, _| None);
    }
}

impl Named for Forest {
    fn weights(&mut self) -> &mut Weights {
        &mut self.0
    }

    fn named_moves(&self, state: &[usize]) -> Vec<Move> {
        let &[kind, start, end] = state else {
            return Vec::from([0, 1].map(|kind| (vec![], vec![vec![kind, 0, Self::LENGTH]])));
        };
        let own = Self::own_moves(kind, start, end).into_iter().enumerate();
        let mut moves = Vec::from_iter(own.map(|(nth, children)| {
            (
                vec![(Part::Single, 0, 0, vec![kind, start, end, nth])],
                children.into_iter().map(Vec::from).collect(),
            )
        }));
        for cut in start..end {
            let mut add = |call, at: &[usize], left, right, gap| {
                moves.push((
                    vec![(Part::Weights, call, 0, at.to_vec())],
                    vec![vec![left, start, cut], vec![right, cut + gap, end]],
                ))
            };
            (0..2)
                .filter(|_| cut > start)
                .for_each(|left| add(0, &[1 - kind, left, 0], left, 1, 0));
            for call in 1..=3 {
                let ([parent, left, right], gap, empty) = self.split(call);
                if parent == kind && (empty || cut > start) {
                    let at = if call == 1 { vec![start, end] } else { vec![start, cut, end] };
                    add(call, &at, left, right, gap);
                }
            }
        }
        moves
    }

    fn read(&self, gradient: &Gradient<Self>) -> BTreeMap<Key, f64> {
        let mut found = BTreeMap::new();
        (0..4).for_each(|call| {
            read_rows(&mut found, (Part::Weights, call, 0), gradient.weights(call))
        });
        gradient.moves().for_each(|(span, shares)| {
            read_singles(&mut found, 0, 0, &[span.kind, span.start, span.end], shares)
        });
        found
    }

    fn gradients(&self, temperature: f64, all: bool) -> Vec<(String, Gradient<Self>)> {
        gradients(Run::interval(self), temperature, all)
    }
}

#[test]
fn every_form_of_a_split() {
    compare_all(24, |random, weights| Forest(weights, below(random, 16)));
}
