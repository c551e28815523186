//! Textbook recurrences, a move at a time. Each loop keeps only as much of its table as it needs.

use std::collections::HashMap;
use std::mem::swap;

use dp_engine::closure::StateMoves;
use dp_engine::{Grid, Random, Run, Triangle, recurrence};
use rustc_hash::FxBuildHasher;

use crate::blocks::any_number_by_loop;
use crate::race::{Race, best, numbers, prefix_sums, sizes};

pub fn rows(race: &mut Race) {
    let random = &mut Random::new(1);
    subsequence(race, &numbers(random, 2000, 0..=3), &numbers(random, 2000, 0..=3));
    palindrome(race, &numbers(random, 3000, 1..=26));
    any_number(race, random);
    frog(race, &prefix_sums(&numbers(random, 5000, 1..=9)));
    tree(race, random);
    assignment(race, random);
}

/// The longest common subsequence, by nested loops and by a depth-first search.
fn subsequence(race: &mut Race, first: &[i64], second: &[i64]) {
    let plain = || {
        let (mut above, mut row) = (vec![0; second.len() + 1], vec![0; second.len() + 1]);
        for a in first {
            for (j, b) in second.iter().enumerate() {
                row[j + 1] = (above[j] + i32::from(a == b)).max(above[j + 1]).max(row[j]);
            }
            swap(&mut above, &mut row);
        }
        above[second.len()].into()
    };
    let space = Grid::new([first.len() + 1, second.len() + 1]);
    let model = recurrence([first.len(), second.len()]).over(space).maximize(|&[i, j], moves| {
        if i == 0 || j == 0 {
            return moves.end(0);
        }
        if first[i - 1] == second[j - 1] {
            moves.to([i - 1, j - 1], 1);
        }
        moves.to([i - 1, j], 0);
        moves.to([i, j - 1], 0);
    });
    race.row("common subsequence", plain, || best(model.run()).into());
    race.row("the same, by `Run::memo`", plain, || best(Run::memo(&model)).into());
}

/// The longest subsequence that reads the same from both ends.
fn palindrome(race: &mut Race, text: &[i64]) {
    let length = text.len();
    let plain = || {
        let (mut inner, mut row) = (vec![0; length + 1], vec![0; length + 1]);
        for start in (0..length).rev() {
            row[start + 1] = 1;
            for end in start + 2..=length {
                let is_pair = text[start] == text[end - 1];
                row[end] = if is_pair { inner[end - 1] + 2 } else { inner[end].max(row[end - 1]) };
            }
            swap(&mut inner, &mut row);
        }
        f64::from(inner[length])
    };
    let frame = recurrence([0, length]).over(Triangle::new(length));
    let model = frame.maximize(|&[start, end], moves| match end - start {
        0 | 1 => moves.end((end - start) as i32),
        _ if text[start] == text[end - 1] => moves.to([start + 1, end - 1], 2),
        _ => {
            moves.to([start + 1, end], 0);
            moves.to([start, end - 1], 0);
        }
    });
    race.row("palindrome", plain, || best(model.run()).into());
}

/// A knapsack with any number of each item.
fn any_number(race: &mut Race, random: &mut Random) {
    let (size, value) = (sizes(random, 100, 21..=1020), numbers(random, 100, 1..=1000));
    let capacity = 100_000;
    let frame = recurrence([0, capacity]).over(Grid::new([size.len() + 1, capacity + 1]));
    let model = frame.maximize(|&[item, room], moves| {
        if item == size.len() {
            return moves.end(0);
        }
        moves.to([item + 1, room], 0);
        if size[item] <= room {
            moves.to([item, room - size[item]], value[item]);
        }
    });
    let plain = || any_number_by_loop(&size, &value, capacity);
    race.row("unbounded knapsack", plain, || best(model.run()) as f64);
    race.row("the same knapsack, by `Run::memo`", plain, || best(Run::memo(&model)) as f64);
}

/// A jump from a stone to any later one costs the squared rise and a constant. Neither side uses that it is Monge.
fn frog(race: &mut Race, heights: &[i64]) {
    let jump = |from: &i64, to: &i64| (to - from).pow(2) + 5000;
    let plain = || {
        let mut table = vec![0];
        for to in &heights[1..] {
            let costs = table.iter().zip(heights).map(|(cost, from)| cost + jump(from, to));
            table.push(costs.fold(i64::MAX, i64::min));
        }
        table[table.len() - 1] as f64
    };
    let model = recurrence(heights.len() - 1).over(0..heights.len()).minimize(|&to, moves| {
        if to == 0 {
            moves.end(0);
        }
        (0..to).for_each(|from| moves.to(from, jump(&heights[from], &heights[to])));
    });
    race.row("a move to every earlier state", plain, || best(model.run()) as f64);
}

/// The heaviest set of nodes in which none is a child of another. A child has a greater number than its parent.
fn tree(race: &mut Race, random: &mut Random) {
    let weight = numbers(random, 1_000_000, 1..=100);
    let mut children = vec![Vec::new(); weight.len()];
    (1..weight.len())
        .for_each(|node| children[random.number(0..=node as i64 - 1) as usize].push(node));
    let plain = || {
        let mut table = vec![[0; 2]; weight.len()];
        for node in (0..table.len()).rev() {
            let (mut skip, mut take) = (0, weight[node]);
            for &child in &children[node] {
                (skip, take) = (skip + table[child][1], take + table[child][0]);
            }
            table[node] = [skip, i64::max(skip, take)];
        }
        table[0][1] as f64
    };
    let model =
        recurrence([0, 1]).over(Grid::new([weight.len(), 2])).maximize(|&[node, free], moves| {
            let below = |free| children[node].iter().map(move |&child| [child, free]);
            moves.to_all(below(1), 0);
            if free == 1 {
                moves.to_all(below(0), weight[node]);
            }
        });
    race.row("independent set of a tree", plain, || best(model.run()) as f64);
}

/// The cheapest way to give each row a column of its own. A state is the set of free columns.
fn assignment(race: &mut Race, random: &mut Random) {
    const SIDE: usize = 18;
    const ALL: usize = (1 << SIDE) - 1;
    fn choices(cost: &[i64], free: usize) -> impl Iterator<Item = (usize, i64)> {
        let row = &cost[(free.count_ones() as usize).saturating_sub(1) * SIDE..];
        (0..SIDE)
            .filter(move |column| free >> column & 1 == 1)
            .map(move |column| (free ^ 1 << column, row[column]))
    }
    fn memoised(cost: &[i64], free: usize, known: &mut HashMap<usize, i64, FxBuildHasher>) -> i64 {
        if let Some(&value) = known.get(&free) {
            return value;
        }
        let value = choices(cost, free).map(|(rest, own)| own + memoised(cost, rest, known)).min();
        *known.entry(free).or_insert(value.unwrap_or(0))
    }
    let cost = numbers(random, SIDE * SIDE, 1..=1000);
    let rule = |&free: &usize, moves: &mut StateMoves<_, _, _>| {
        if free == 0 {
            moves.end(0);
        }
        choices(&cost, free).for_each(|(rest, own)| moves.to(rest, own));
    };
    let in_array = || {
        let mut table = vec![0; ALL + 1];
        for free in 1..=ALL {
            table[free] =
                choices(&cost, free).map(|(rest, own)| own + table[rest]).fold(i64::MAX, i64::min);
        }
        table[ALL] as f64
    };
    let dense = recurrence(ALL).over(0..=ALL).minimize(rule);
    race.row("assignment by subsets", in_array, || best(dense.run()) as f64);
    let in_map = || memoised(&cost, ALL, &mut HashMap::default()) as f64;
    let hashed = recurrence(ALL).minimize(rule);
    race.row("the same, beside a memoised function", in_map, || best(hashed.run()) as f64);
}
