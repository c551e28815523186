//! What the abstraction costs: a plain loop over two rolling arrays, the same rules stated to the
//! engine one move at a time, and the shipped plugin, which states them in blocks.

use criterion::Criterion;
use dp_engine::{Goal, Grid, Layered, Problem, Random, Run, Space, Steps, Storage};
use dp_problems::card_game::{Card, CardGame};
use dp_problems::knapsack::{Item, Knapsack};

fn dense(problem: &impl Layered<Weight = i64>) -> i64 {
    let answer = Run::layered(problem).backend(Storage::Dense).threads(1).solve();
    answer.ok().and_then(|answer| answer.value()).expect("the instance has a solution")
}

fn compare(criterion: &mut Criterion, name: &str, ways: [&dyn Fn() -> i64; 3]) {
    let (mut group, expected) = (criterion.benchmark_group(name), ways[0]());
    for (name, solve) in ["plain-loop", "one-move-at-a-time", "blocks"].into_iter().zip(ways) {
        group.bench_function(name, |bencher| bencher.iter(|| assert_eq!(solve(), expected)));
    }
}

pub fn card_game(criterion: &mut Criterion) {
    let mut random = Random::new(1);
    let points = Cards(
        (0..100).map(|_| random.pick(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10])).collect(),
    );
    let card = |&points: &usize| if points == 0 { Card::Joker } else { Card::Points(points as u8) };
    let game = CardGame::new(points.0.iter().map(card).collect()).expect("the cards are valid");
    compare(
        criterion,
        "handwritten-card-game",
        [&|| points.by_loop(), &|| dense(&points), &|| dense(&game)],
    );
}

pub fn knapsack(criterion: &mut Criterion) {
    let mut random = Random::new(1);
    let item =
        |_| Item { value: random.number(1..=1000), weight: random.number(1..=1000) as usize };
    let items = Items { capacity: 20_000, items: (0..200).map(item).collect() };
    let knapsack = Knapsack::new(items.capacity, &items.items).expect("the items are valid");
    compare(
        criterion,
        "handwritten-knapsack",
        [&|| items.by_loop(), &|| dense(&items), &|| dense(&knapsack)],
    );
}

/// The points of each card; 0 is the joker. A total of 21 stands for "over".
struct Cards(Vec<usize>);

/// The new total of an open slot, and the pay.
#[inline]
pub fn place(points: usize, slot: usize, total: usize) -> (usize, i64) {
    if points == 0 || total + points == 21 {
        (0, 150 + 100 * slot as i64)
    } else {
        (21.min(total + points), 50)
    }
}

impl Cards {
    fn by_loop(&self) -> i64 {
        let index = |[a, b, c]: [usize; 3]| (a * 22 + b) * 22 + c;
        let (mut later, mut now) = (vec![0i64; 22 * 22 * 22], vec![0; 22 * 22 * 22]);
        for &points in self.0.iter().rev() {
            for a in 0..22 {
                for b in 0..22 {
                    for c in 0..22 {
                        let mut best = 0;
                        for slot in 0..3 {
                            let (mut totals, pay);
                            totals = [a, b, c];
                            if totals[slot] < 21 {
                                (totals[slot], pay) = place(points, slot, totals[slot]);
                                best = best.max(pay + later[index(totals)]);
                            }
                        }
                        now[index([a, b, c])] = best;
                    }
                }
            }
            std::mem::swap(&mut later, &mut now);
        }
        later[0]
    }
}

impl Problem for Cards {
    type State = [usize; 3];
    type Move = usize;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Cards {
    fn layers(&self) -> usize {
        self.0.len()
    }

    fn start(&self) -> [usize; 3] {
        [0; 3]
    }

    fn space(&self, _: usize) -> Option<impl Space<[usize; 3]>> {
        Some(Grid::new([22; 3]))
    }

    fn steps(&self, card: usize, steps: &mut impl Steps<Self>) {
        let points = self.0[card];
        steps.each(move |&state, next| {
            for slot in 0..3 {
                let (mut totals, pay);
                totals = state;
                if totals[slot] < 21 {
                    (totals[slot], pay) = place(points, slot, totals[slot]);
                    next.to(slot, pay, totals);
                }
            }
            if state.iter().all(|&total| total == 21) {
                next.stop(None, 0);
            }
        });
    }
}

struct Items {
    capacity: usize,
    items: Vec<Item>,
}

impl Items {
    fn by_loop(&self) -> i64 {
        let (mut later, mut now) = (vec![0; self.capacity + 1], vec![0; self.capacity + 1]);
        for item in &self.items {
            for (room, cell) in now.iter_mut().enumerate() {
                let packed = room.checked_sub(item.weight).map(|left| item.value + later[left]);
                *cell = packed.unwrap_or(0).max(later[room]);
            }
            std::mem::swap(&mut later, &mut now);
        }
        later[self.capacity]
    }
}

impl Problem for Items {
    type State = usize;
    type Move = bool;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Items {
    fn layers(&self) -> usize {
        self.items.len()
    }

    fn start(&self) -> usize {
        self.capacity
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..self.capacity + 1)
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        let item = self.items[layer];
        steps.each(move |&room, next| {
            next.to(false, 0, room);
            if let Some(left) = room.checked_sub(item.weight) {
                next.to(true, item.value, left);
            }
        });
    }
}
