//! Each declared structure at a size and at ten times that, beside its plain recurrence.

use std::hint::black_box;

use criterion::Criterion;
use dp_engine::{
    Block, Interval, Jumps, Layered, Moves, Random, Run, Space, Span, Split, Splits, Steps, Storage,
};

use crate::beside::{best, time};
use crate::increasing::Increasing;

pub fn growth(criterion: &mut Criterion) {
    group(criterion, "window", 2000, Purchase::new, Purchase::by_loop, |purchase| {
        best(Run::layered(purchase), "sliding-window") as f64
    });
    group(criterion, "monge", 2000, Frog::new, Frog::by_loop, |frog| {
        best(Run::layered(frog), "monge") as f64
    });
    group(criterion, "pelt", 2000, Changes::new, Changes::by_loop, |changes| {
        best(Run::layered(changes), "pelt")
    });
    group(criterion, "few-changes", 2000, increasing, increasing_by_loop, |increasing| {
        best(Run::layered(increasing).backend(Storage::Tree), "segment-tree") as f64
    });
    group(criterion, "knuth", 100, Piles::new, Piles::by_loop, |piles| {
        best(Run::interval(piles), "knuth") as f64
    });
}

fn group<P>(
    criterion: &mut Criterion,
    form: &str,
    smaller: usize,
    generate: fn(usize, &mut Random) -> P,
    plain: fn(&P) -> f64,
    engine: fn(&P) -> f64,
) {
    for size in [smaller, 10 * smaller] {
        let (name, problem) =
            (format!("structure-{form}-{size}"), generate(size, &mut Random::new(1)));
        time(criterion, &name, || plain(black_box(&problem)), || engine(&problem));
    }
}

/// The prefix sums of so many random numbers.
fn rising(count: usize, random: &mut Random) -> Vec<i64> {
    let mut sums = vec![0];
    (0..count).for_each(|last| sums.push(sums[last] + random.number(1..=9)));
    sums
}

/// Buys `need` units from four sellers, each of whom has a price and at most a third of them.
struct Purchase {
    need: usize,
    /// The price, and for each number of units its negated cost.
    sellers: [(i64, Vec<i64>); 4],
}

problem!(Purchase, usize, Min);

impl Layered for Purchase {
    fn layers(&self) -> usize {
        self.sellers.len()
    }

    fn start(&self) -> usize {
        self.need
    }

    fn finish(&self, &need: &usize) -> Option<i64> {
        (need == 0).then_some(0)
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..=self.need)
    }

    fn steps(&self, seller: usize, steps: &mut impl Steps<Self>) {
        let ((price, refunds), most) = (&self.sellers[seller], self.need / 3);
        let rests = |need: usize| need.saturating_sub(most)..need + 1;
        steps.window(rests, |need| price * need as i64, refunds, |need, rest| need - rest);
    }
}

impl Purchase {
    fn new(need: usize, random: &mut Random) -> Self {
        let seller = |price: i64| (price, (0..=need as i64).map(|units| -price * units).collect());
        Self { need, sellers: [(); 4].map(|()| seller(random.number(1..=99))) }
    }

    fn by_loop(&self) -> f64 {
        let mut table = vec![i64::MAX / 2; self.need + 1];
        table[0] = 0;
        for (price, _) in &self.sellers {
            for need in (0..table.len()).rev() {
                let rests = table[need.saturating_sub(self.need / 3)..=need].iter().rev();
                let costs = rests.zip(0..).map(|(rest, units)| rest + price * units);
                table[need] = costs.fold(i64::MAX, i64::min);
            }
        }
        table[self.need] as f64
    }
}

/// The heights of stones. A jump to any later one costs the squared rise and a constant.
struct Frog(Vec<i64>);

problem!(Frog, usize, Min);

impl Layered for Frog {
    fn layers(&self) -> usize {
        1
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..self.0.len())
    }

    fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
        steps.jumps(Jumps::forward().within().monge(), &self.0, Self::jump, |_, to| to);
        steps.block(Block::all().on(0, self.0.len() - 1..), 0, |_| None);
    }
}

impl Frog {
    fn new(stones: usize, random: &mut Random) -> Self {
        Self(rising(stones, random))
    }

    fn jump(from: &i64, to: &i64) -> i64 {
        (to - from) * (to - from) + 5000
    }

    fn by_loop(&self) -> f64 {
        let mut table = vec![0];
        for to in &self.0[1..] {
            let costs = table.iter().zip(&self.0).map(|(cost, from)| cost + Self::jump(from, to));
            table.push(costs.fold(i64::MAX, i64::min));
        }
        table[table.len() - 1] as f64
    }
}

/// Change points by squared error, in a series whose level changes every 100 values. A position has
/// the count, the sum and the sum of squares of the values before it.
struct Changes(Vec<[f64; 3]>);

problem!(Changes, usize, Min, f64);

impl Layered for Changes {
    fn layers(&self) -> usize {
        1
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..self.0.len())
    }

    fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
        let jumps = Jumps::forward().within().cut_costs_at_most(Self::PENALTY);
        steps.jumps(jumps, &self.0, Self::piece, |_, end| end);
        steps.block(Block::all().on(0, self.0.len() - 1..), 0.0, |_| None);
    }
}

impl Changes {
    const PENALTY: f64 = 200.0;

    fn new(values: usize, random: &mut Random) -> Self {
        let (mut before, mut level) = (vec![[0.0; 3]], 0);
        for place in 0..values {
            if place % 100 == 0 {
                level = random.number(-20..=20);
            }
            let ([count, sum, squares], value) =
                (before[place], (level + random.number(-5..=5)) as f64);
            before.push([count + 1.0, sum + value, squares + value * value]);
        }
        Self(before)
    }

    fn piece(start: &[f64; 3], end: &[f64; 3]) -> f64 {
        let (count, sum) = (end[0] - start[0], end[1] - start[1]);
        end[2] - start[2] - sum * sum / count + Self::PENALTY
    }

    fn by_loop(&self) -> f64 {
        let mut table = vec![0.0];
        for end in &self.0[1..] {
            let costs =
                table.iter().zip(&self.0).map(|(cost, start)| cost + Self::piece(start, end));
            table.push(
                costs.fold(f64::INFINITY, |best, cost| if cost < best { cost } else { best }),
            );
        }
        table[table.len() - 1]
    }
}

fn increasing(size: usize, random: &mut Random) -> Increasing {
    let element = |_| (random.number(1..=size as i64) as usize, random.number(1..=1000));
    Increasing((0..size).map(element).collect())
}

fn increasing_by_loop(Increasing(elements): &Increasing) -> f64 {
    let (mut table, greatest) =
        (vec![0; elements.len() + 1], |best: i64, &own: &i64| best.max(own));
    for &(height, weight) in elements {
        table[height] = table[height].max(weight + table[..height].iter().fold(0, greatest));
    }
    table.iter().fold(0, greatest) as f64
}

/// The stones before each pile. Joining two neighbours costs their total size.
struct Piles(Vec<i64>);

problem!(Piles, Span, Min);

impl Interval for Piles {
    type Kind = ();

    fn length(&self) -> usize {
        self.0.len() - 1
    }

    fn kinds(&self) -> impl Space<()> {
        [()]
    }

    fn splits(&self, splits: &mut impl Splits<Self>) {
        let stones = |start: usize, end: usize| self.0[end] - self.0[start];
        splits.by_span(Split::new((), (), ()).monge(), stones, |_, cut, _| cut);
    }

    fn moves(&self, span: Span, moves: &mut impl Moves<Self>) {
        if span.end == span.start + 1 {
            moves.add(None, 0, &[]);
        }
    }
}

impl Piles {
    fn new(piles: usize, random: &mut Random) -> Self {
        Self(rising(piles, random))
    }

    /// Each span is stored by its start and by its end, so that both parts of a cut are read in rows.
    fn by_loop(&self) -> f64 {
        let side = self.0.len();
        let mut table = vec![vec![0; side]; side];
        for start in (0..side).rev() {
            for end in start + 2..side {
                let parts = table[start][start + 1..end].iter().zip(&table[end][start + 1..end]);
                let best = parts.map(|(left, right)| left + right).fold(i64::MAX, i64::min);
                let cost = best + self.0[end] - self.0[start];
                (table[start][end], table[end][start]) = (cost, cost);
            }
        }
        table[0][side - 1] as f64
    }
}
