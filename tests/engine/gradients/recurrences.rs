//! The single moves of a `Transition`.

use super::*;

plugin!(Branches, usize, Min);

impl Branches {
    fn children(&self, state: usize) -> Vec<Vec<usize>> {
        match state {
            0 | 1 => vec![vec![], vec![]],
            _ => vec![
                vec![state - 1],
                vec![state - 2, state / 3],
                vec![0, self.1 % state, 0],
                vec![],
            ],
        }
    }
}

impl Transition for Branches {
    fn roots(&self) -> Vec<usize> {
        vec![4, 3]
    }

    fn space(&self) -> Option<impl Space<usize>> {
        Some(0..5)
    }

    fn moves(&self, &state: &usize, moves: &mut impl Moves<Self>) {
        for (nth, children) in self.children(state).iter().enumerate() {
            moves.add(None, self.0.at(Part::Single, 0, 0, &[state, nth]), children);
        }
    }
}

impl Named for Branches {
    fn weights(&mut self) -> &mut Weights {
        &mut self.0
    }

    fn named_moves(&self, state: &[usize]) -> Vec<Move> {
        let &[state] = state else {
            return self.roots().into_iter().map(|root| (vec![], vec![vec![root]])).collect();
        };
        let named = |(nth, children): (usize, Vec<usize>)| {
            (
                vec![(Part::Single, 0, 0, vec![state, nth])],
                children.into_iter().map(|own| vec![own]).collect(),
            )
        };
        self.children(state).into_iter().enumerate().map(named).collect()
    }

    fn read(&self, gradient: &Gradient<Self>) -> BTreeMap<Key, f64> {
        let mut found = BTreeMap::new();
        gradient
            .moves()
            .for_each(|(&state, shares)| read_singles(&mut found, 0, 0, &[state], shares));
        found
    }

    fn gradients(&self, temperature: f64, all: bool) -> Vec<(String, Gradient<Self>)> {
        let mut found = gradients(Run::tabulate(self), temperature, all);
        found.extend(gradients(Run::memo(self), temperature, false));
        found
    }
}

#[test]
fn single_moves_with_any_number_of_children() {
    compare_all(16, |random, weights| Branches(weights, below(random, 3)));
}
