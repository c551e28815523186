//! The heaviest set of nodes in a tree, no two of them neighbours. It runs on the memo driver,
//! with many children to a move, and a million nodes deep.

use dp_engine::{Goal, Moves, Problem, Result, Run, Transition};

/// Node 0 is the root.
struct Tree {
    weights: Vec<i64>,
    children: Vec<Vec<usize>>,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
struct Subtree {
    root: usize,
    parent_taken: bool,
}

impl Problem for Tree {
    type State = Subtree;
    type Move = usize;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Transition for Tree {
    fn roots(&self) -> Vec<Subtree> {
        vec![Subtree { root: 0, parent_taken: false }]
    }

    #[inline]
    fn moves(&self, &Subtree { root, parent_taken }: &Subtree, moves: &mut impl Moves<Self>) {
        let below = |parent_taken| -> Vec<_> {
            self.children[root].iter().map(|&root| Subtree { root, parent_taken }).collect()
        };
        moves.add(None, 0, &below(false));
        if !parent_taken {
            moves.add(root, self.weights[root], &below(true));
        }
    }
}

/// A path of nodes that weigh 2, whose last node has leaves that weigh 3.
fn broom(handle: usize, bristles: usize) -> Tree {
    let mut children: Vec<_> = (1..handle).map(|next| vec![next]).collect();
    children.push((handle..handle + bristles).collect());
    children.resize(handle + bristles, Vec::new());
    Tree { weights: [vec![2; handle], vec![3; bristles]].concat(), children }
}

fn main() -> Result<()> {
    let weight = Run::memo(&broom(1_000_000, 1_000)).solve()?.value();
    // Every bristle, and every other node of the handle.
    assert_eq!(weight, Some(3 * 1_000 + 2 * 500_000));
    println!("the heaviest independent set weighs {}", weight.unwrap_or(0));
    Ok(())
}

#[test]
fn finds_the_known_weight() -> Result<()> {
    main()
}
