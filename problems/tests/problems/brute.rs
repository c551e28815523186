//! Small random instances, each with all its solutions, found from the problem's statement alone.

use dp_engine::{Problem, Random, Span};
use dp_problems::card_game::{Card, CardGame, Play};
use dp_problems::color_game::{ColorGame, Rule};
use dp_problems::edit_distance::{Edit, Levenshtein};
use dp_problems::knapsack::{Item, Knapsack, Pack};
use dp_problems::matrix_chain::{MatrixChain, Product};
use dp_problems::rna_fold::{Pair, RnaFold};
use dp_problems::tsp::{Leg, Tsp};
use dp_problems::tsptw::{Tsptw, Window};

/// The moves and the value of each solution.
pub type All<M> = Vec<(Vec<M>, i64)>;
pub type Solved<P> = (P, All<<P as Problem>::Move>);

/// Each of `firsts` followed by each of `seconds`.
fn product<M: Clone>(firsts: All<M>, seconds: &All<M>) -> All<M> {
    let mut all = Vec::new();
    for (first, a) in firsts {
        all.extend(seconds.iter().map(|(second, b)| ([&first[..], second].concat(), a + b)));
    }
    all
}

fn after<M: Clone>(first: M, value: i64, rest: All<M>) -> All<M> {
    product(vec![(vec![first], value)], &rest)
}

fn done<M>() -> All<M> {
    vec![(vec![], 0)]
}

fn picks<T: Clone>(
    random: &mut Random,
    lengths: std::ops::RangeInclusive<i64>,
    from: &[T],
) -> Vec<T> {
    (0..random.number(lengths)).map(|_| random.pick(from)).collect()
}

pub fn card_game(random: &mut Random) -> Solved<CardGame> {
    let mut cards = picks(random, 0..=6, &[0, 1, 2, 5, 6, 9, 10, 10, 10]);
    if cards.len() == 1 {
        // Nine cards can put all slots over 21, and so end the game early.
        cards = [&[10; 8][..], &picks(random, 1..=1, &[2, 10]), &cards].concat();
    }
    let deck =
        cards.iter().map(|&points| if points == 0 { Card::Joker } else { Card::Points(points) });
    (CardGame::new(deck.collect()).unwrap(), games(&cards, 0, [0; 3]))
}

fn games(cards: &[u8], card: usize, totals: [u8; 3]) -> All<Play> {
    if card == cards.len() || totals.iter().all(|&total| total > 21) {
        return done();
    }
    let on = |slot: usize| {
        let (mut totals, mut pay) = (totals, 50);
        totals[slot] = if cards[card] == 0 { 21 } else { totals[slot] + cards[card] };
        if totals[slot] == 21 {
            (totals[slot], pay) = (0, 50 + [100, 200, 300][slot]);
        }
        after(Play { card, slot }, pay, games(cards, card + 1, totals))
    };
    (0..3).filter(|&slot| totals[slot] <= 21).flat_map(on).collect()
}

/// Over an alphabet that is not the judge's.
pub fn color_game(random: &mut Random) -> Solved<ColorGame<char>> {
    const ALPHABET: [char; 3] = ['α', 'β', 'γ'];
    let rule = |random: &mut Random| [(); 3].map(|()| random.pick(&ALPHABET));
    let rules = Vec::from_iter((0..random.number(3..=12)).map(|_| rule(random)));
    let row = picks(random, 1..=6, &ALPHABET);
    let all = ALPHABET.iter().flat_map(|&kind| trees(&rules, &row, Span::new(kind, 0..row.len())));
    let typed = rules.iter().map(|&[result, left, right]| Rule { result, left, right });
    (ColorGame::new(typed.collect(), row.clone()), all.collect())
}

fn trees(rules: &[[char; 3]], row: &[char], span: Span<char>) -> All<Span<char>> {
    let Span { kind, start, end } = span;
    let mut all = if row[start..end] == [kind] { done() } else { vec![] };
    for (place, rule @ &[result, left, right]) in rules.iter().enumerate() {
        for cut in (start + 1..end).filter(|_| result == kind && !rules[..place].contains(rule)) {
            let lefts = trees(rules, row, Span::new(left, start..cut));
            all.extend(product(lefts, &trees(rules, row, Span::new(right, cut..end))));
        }
    }
    after(span, 0, all)
}

pub fn knapsack(random: &mut Random) -> Solved<Knapsack> {
    let (weights, capacity) =
        (picks(random, 0..=8, &[0, 1, 3, 4, 7, 9, 40]), random.pick(&[0, 9, 20]));
    let items = Vec::from_iter(
        weights.into_iter().map(|weight| Item { value: random.number(0..=9), weight }),
    );
    let subset = |bits: usize| {
        let chosen = (0..items.len()).filter(|place| bits >> place & 1 == 1);
        let weight: usize = chosen.clone().map(|place| items[place].weight).sum();
        let value = chosen.clone().map(|place| items[place].value).sum();
        (weight <= capacity).then(|| (chosen.map(Pack).collect(), value))
    };
    (Knapsack::new(capacity, &items).unwrap(), (0..1 << items.len()).filter_map(subset).collect())
}

pub fn matrix_chain(random: &mut Random) -> Solved<MatrixChain> {
    let sizes = picks(random, 2..=8, &[1, 2, 2, 3, 5, 60]);
    (MatrixChain::new(sizes.clone()).unwrap(), bracketings(&sizes, 0, sizes.len() - 1))
}

fn bracketings(sizes: &[i64], start: usize, end: usize) -> All<Product> {
    let at = |cut| {
        let parts = product(bracketings(sizes, start, cut), &bracketings(sizes, cut, end));
        after(Product { start, end }, sizes[start] * sizes[cut] * sizes[end], parts)
    };
    if end - start == 1 { done() } else { (start + 1..end).flat_map(at).collect() }
}

/// Grows the sets of pairs by each pair in turn that neither shares a base nor crosses.
pub fn rna_fold(random: &mut Random) -> Solved<RnaFold> {
    let bases = picks(random, 6..=14, b"ACGUGCgtN");
    let plain = String::from_utf8_lossy(&bases).to_uppercase().replace('T', "U").into_bytes();
    let mut all = done();
    for (i, j) in (0..bases.len()).flat_map(|i| (i + 4..bases.len()).map(move |j| (i, j))) {
        if [b"AU", b"UA", b"GC", b"CG", b"GU", b"UG"].contains(&&[plain[i], plain[j]]) {
            let nests = |&Pair(a, b): &Pair| b < i || a < i && j < b;
            let open = all.iter().filter(|(pairs, _)| pairs.iter().all(nests)).cloned().collect();
            all.extend(product(open, &vec![(vec![Pair(i, j)], 1)]));
        }
    }
    (RnaFold::new(&bases), all)
}

pub fn levenshtein(random: &mut Random) -> Solved<Levenshtein> {
    let [first, second] = [(); 2].map(|()| picks(random, 0..=4, b"AaTUN"));
    (Levenshtein::new(&first, &second), alignments(&first, &second, 0, 0))
}

fn alignments(first: &[u8], second: &[u8], i: usize, j: usize) -> All<Edit> {
    let rest = |i, j| alignments(first, second, i, j);
    let mut all = if (i, j) == (first.len(), second.len()) { done() } else { vec![] };
    if let (Some(a), Some(b)) = (first.get(i), second.get(j)) {
        all.extend(after(
            Edit::Align(i, j),
            (!a.eq_ignore_ascii_case(b)).into(),
            rest(i + 1, j + 1),
        ));
    }
    if i < first.len() {
        all.extend(after(Edit::Delete(i), 1, rest(i + 1, j)));
    }
    if j < second.len() {
        all.extend(after(Edit::Insert(j), 1, rest(i, j + 1)));
    }
    all
}

/// An asymmetric matrix that breaks the triangle inequality, and every tour of it.
fn tours(random: &mut Random, cities: usize) -> (Vec<i64>, All<Leg>) {
    let matrix = Vec::from_iter((0..cities * cities).map(|_| random.pick(&[0, 1, 2, 3, 5, 8, 20])));
    let others = Vec::from_iter(1..cities);
    let all = paths(&matrix, 0, &others);
    (matrix, all)
}

fn distance(matrix: &[i64], Leg { from, to }: Leg) -> i64 {
    if from == to { 0 } else { matrix[from * matrix.len().isqrt() + to] }
}

fn paths(matrix: &[i64], from: usize, todo: &[usize]) -> All<Leg> {
    let go = |to, rest| after(Leg { from, to }, distance(matrix, Leg { from, to }), rest);
    let via = |&to: &usize| {
        let others = Vec::from_iter(todo.iter().copied().filter(|&city| city != to));
        go(to, paths(matrix, to, &others))
    };
    if todo.is_empty() { go(0, done()) } else { todo.iter().flat_map(via).collect() }
}

pub fn tsp(random: &mut Random) -> Solved<Tsp> {
    let cities = random.pick(&[1, 2, 3, 4, 5, 6, 6]);
    let (matrix, all) = tours(random, cities);
    (Tsp::new(matrix).unwrap(), all)
}

pub fn tsptw(random: &mut Random) -> Solved<Tsptw> {
    let nodes = random.pick(&[1, 2, 4, 5, 6, 7, 7]);
    let (matrix, mut all) = tours(random, nodes);
    let window = |node| {
        let earliest = random.number(0..=if node == 0 { 4 } else { 15 });
        Window {
            earliest,
            latest: earliest + random.number(0..=25) + if node == 0 { 20 } else { 0 },
        }
    };
    let windows = Vec::from_iter((0..nodes).map(window));
    let arrive = |time: i64, &leg: &Leg| {
        let (time, Window { earliest, latest }) = (time + distance(&matrix, leg), windows[leg.to]);
        (time <= latest).then_some(time.max(earliest))
    };
    all.retain(|(legs, _)| legs.iter().try_fold(windows[0].earliest, arrive).is_some());
    (Tsptw::new(matrix, windows).unwrap(), all)
}
