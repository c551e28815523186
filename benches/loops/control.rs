//! Stochastic control, each problem beside the loop that one would write.

use std::hint::black_box;

use dp_engine::{Block, Grid, Matrix, Random, Run, control};
use dp_problems::card_draw::CardDraw;

use crate::cards::place;
use crate::race::Race;

pub fn rows(race: &mut Race) {
    let draw = CardDraw::new(100);
    let engine = || Run::game(&draw).solve().expect("the game fits the limits").into_value();
    race.row("cards that are drawn", || draw_by_loop(black_box(100)), engine);

    let battery = Battery::new(1000);
    race.row("policy of a battery", || battery.by_loop(), || battery.by_engine());

    let stock = Stock::new();
    race.row("stock for a year", || stock.year_by_loop(), || stock.by_engine(Some(365), 1.0));
    let plain = || stock.by_policy_iteration(0.999);
    race.row("for ever, beside policy iteration", plain, || stock.by_engine(None, 0.999));
}

/// The expected money from so many cards. Of the 14 names, four are worth 10, and the joker 0.
fn draw_by_loop(cards: usize) -> f64 {
    let (mut later, mut now) = (vec![[[0.0; 22]; 22]; 22], vec![[[0.0; 22]; 22]; 22]);
    for _ in 0..cards {
        for (a, plane) in now.iter_mut().enumerate() {
            for (b, row) in plane.iter_mut().enumerate() {
                for (c, cell) in row.iter_mut().enumerate() {
                    *cell = 0.0;
                    for points in 0..11 {
                        let mut best = 0.0;
                        for slot in 0..3 {
                            let (mut totals, pay);
                            totals = [a, b, c];
                            if totals[slot] < 21 {
                                (totals[slot], pay) = place(points, slot, totals[slot]);
                                let money = pay as f64 + later[totals[0]][totals[1]][totals[2]];
                                best = if money > best { money } else { best };
                            }
                        }
                        *cell += best * if points == 10 { 4.0 / 14.0 } else { 1.0 / 14.0 };
                    }
                }
            }
        }
        std::mem::swap(&mut later, &mut now);
    }
    later[0][0][0]
}

const LEVELS: usize = 201;
const POWER: isize = 50;
const PRICES: usize = 10;

/// A battery that trades each hour, at a price that follows a Markov chain around a daily curve.
struct Battery {
    /// For each hour and state of the price, the price.
    prices: Vec<[f64; PRICES]>,
    change: [[f64; PRICES]; PRICES],
}

impl Battery {
    fn new(hours: usize) -> Self {
        let mut random = Random::new(1);
        let shock = |state: usize| 120.0 * state as f64 / (PRICES - 1) as f64 - 60.0;
        let hour = |hour| {
            let usual = 30.0 + 25.0 * (hour as f64 / 3.8).sin() + random.number(0..=40) as f64;
            std::array::from_fn(|state| usual + shock(state))
        };
        let change = std::array::from_fn(|from| {
            let bell = |to| (-(shock(to) - 0.7 * shock(from)).powi(2) / 800.0).exp();
            let sum: f64 = (0..PRICES).map(bell).sum();
            std::array::from_fn(|to| bell(to) / sum)
        });
        Self { prices: (0..hours).map(hour).collect(), change }
    }

    fn reward(price: f64, charge: isize) -> f64 {
        -0.02 * charge as f64 * if charge > 0 { price / 0.93 } else { price * 0.93 - 2.0 }
    }

    /// The value of the start. It also reads the actions of every hour.
    fn by_engine(&self) -> f64 {
        let change = Matrix::from_fn(PRICES, PRICES, |from, to| Some(self.change[from][to]));
        let frame = control(Grid::new([PRICES, LEVELS]), [0, 0]).horizon(self.prices.len());
        let battery = frame.maximize(|hour, turns| {
            turns.choose(|actions| {
                for (state, &price) in self.prices[hour].iter().enumerate() {
                    for (action, charge) in (-POWER..=POWER).enumerate() {
                        let block = Block::all().on(0, state..=state).shift(1, charge);
                        actions.block(action, block, Self::reward(price, charge));
                    }
                }
            });
            turns.chance(0, &change);
        });
        let policy = battery.policy().expect("the battery fits the limits");
        for hour in 0..self.prices.len() {
            black_box(policy.actions(hour, 0).expect("the player chooses first"));
        }
        policy.values(0).expect("there is a first hour")[0]
    }

    /// Keeps the policy too. The loop over the levels is the inner one, so that it vectorises.
    fn by_loop(&self) -> f64 {
        let mut values = [[0.0; LEVELS]; PRICES];
        let mut policy = vec![[[0_u8; LEVELS]; PRICES]; self.prices.len()];
        for (prices, policy) in self.prices.iter().zip(&mut policy).rev() {
            let later = self.change.map(|row| {
                let mut sums = [0.0; LEVELS];
                for (chance, values) in row.iter().zip(&values) {
                    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += chance * value);
                }
                sums
            });
            for state in 0..PRICES {
                let (mut best, mut chosen) = ([f64::MIN; LEVELS], [0_u64; LEVELS]);
                for (action, charge) in (0..).zip(-POWER..=POWER) {
                    let reward = Self::reward(prices[state], charge);
                    let (first, target) = (charge.min(0).unsigned_abs(), charge.max(0) as usize);
                    let cells = best[first..].iter_mut().zip(&mut chosen[first..]);
                    for ((best, chosen), rest) in cells.zip(&later[state][target..]) {
                        let wins = reward + rest > *best;
                        *chosen = if wins { action } else { *chosen };
                        *best = if wins { reward + rest } else { *best };
                    }
                }
                (values[state], policy[state]) = (best, chosen.map(|action| action as u8));
            }
        }
        black_box(policy);
        values[0][0]
    }
}

const ROOM: usize = 501;
const FIXED: f64 = 300.0;
const UNIT: f64 = 2.0;

/// A shop that orders each morning, for a fixed cost and one for each unit, and then meets a random demand.
struct Stock {
    /// The chance of each demand.
    demand: Vec<f64>,
    /// The expected cost of a day that opens with so many units.
    daily: Vec<f64>,
    /// The chance that each stock in the morning leaves each stock at night.
    sales: Matrix<f64>,
}

impl Stock {
    fn new() -> Self {
        let bell = |asked: usize| (-(asked as f64 - 40.0).powi(2) / 100.0).exp();
        let sum: f64 = (0..100).map(bell).sum();
        let demand = Vec::from_iter((0..100).map(|asked| bell(asked) / sum));
        let cost = |held: usize, asked: usize| {
            0.1 * held.saturating_sub(asked) as f64 + 12.0 * asked.saturating_sub(held) as f64
        };
        let daily = |held| (0..100).map(|asked| demand[asked] * cost(held, asked)).sum();
        let sales = Matrix::from_fn(ROOM, ROOM, |held, left| match left {
            0 => demand.get(held..).map(|rest| rest.iter().sum()),
            _ => demand.get(held.checked_sub(left)?).copied(),
        });
        Self { daily: (0..ROOM).map(daily).collect(), demand, sales }
    }

    fn by_engine(&self, horizon: Option<usize>, discount: f64) -> f64 {
        let opening = Vec::from_iter((0..ROOM).map(|held| UNIT * held as f64 + self.daily[held]));
        let shop = control(0..ROOM, 0).horizon(horizon).discount(discount).minimize(|_, turns| {
            turns.choose(|actions| {
                actions.varying(0, Block::all(), |held| self.daily[held..].iter().copied());
                let order = |held| FIXED - UNIT * held as f64;
                actions.window(Block::all(), 0, |held| held + 1..ROOM, order, &opening);
            });
            turns.chance(0, &self.sales);
        });
        shop.policy().and_then(|policy| policy.values(0)).expect("the shop fits the limits")[0]
    }

    /// One day backward: the values, and the level to which each stock is raised. The best level above
    /// each is a running minimum.
    fn reorder(&self, later: &[f64], discount: f64) -> (Vec<f64>, Vec<usize>) {
        let most = self.demand.len() - 1;
        let padded =
            Vec::from_iter(std::iter::repeat_n(later[0], most).chain(later.iter().copied()));
        let mut open = self.daily.clone();
        for (asked, chance) in self.demand.iter().enumerate() {
            let rests = open.iter_mut().zip(&padded[most - asked..]);
            rests.for_each(|(own, rest)| *own += discount * chance * rest);
        }
        let (mut values, mut levels) = (open.clone(), Vec::from_iter(0..ROOM));
        let (mut least, mut level) = (f64::INFINITY, 0);
        for held in (0..ROOM).rev() {
            if FIXED - UNIT * held as f64 + least < open[held] {
                (values[held], levels[held]) = (FIXED - UNIT * held as f64 + least, level);
            }
            if UNIT * held as f64 + open[held] <= least {
                (least, level) = (UNIT * held as f64 + open[held], held);
            }
        }
        (values, levels)
    }

    fn year_by_loop(&self) -> f64 {
        let (mut values, mut policy) = (vec![0.0; ROOM], Vec::new());
        for _ in 0..365 {
            let levels;
            (values, levels) = self.reorder(&values, 1.0);
            policy.push(levels);
        }
        black_box(policy);
        values[0]
    }

    /// Solves the equations of each policy by Gaussian elimination. They are diagonally dominant.
    fn by_policy_iteration(&self, discount: f64) -> f64 {
        let (mut values, mut old) = (vec![0.0; ROOM], Vec::new());
        loop {
            let levels = self.reorder(&values, discount).1;
            if levels == old {
                return values[0];
            }
            let mut rows = vec![[0.0; ROOM + 1]; ROOM];
            for (held, (row, &level)) in rows.iter_mut().zip(&levels).enumerate() {
                row[held] = 1.0;
                for (asked, chance) in self.demand.iter().enumerate() {
                    row[level.saturating_sub(asked)] -= discount * chance;
                }
                let order = if level > held { FIXED + UNIT * (level - held) as f64 } else { 0.0 };
                row[ROOM] = order + self.daily[level];
            }
            for pivot in 0..ROOM {
                let (done, rest) = rows.split_at_mut(pivot + 1);
                for row in rest.iter_mut().filter(|row| row[pivot] != 0.0) {
                    let factor = row[pivot] / done[pivot][pivot];
                    let pairs = row[pivot..].iter_mut().zip(&done[pivot][pivot..]);
                    pairs.for_each(|(own, other)| *own -= factor * other);
                }
            }
            for (held, row) in rows.iter().enumerate().rev() {
                let known: f64 = (held + 1..ROOM).map(|other| row[other] * values[other]).sum();
                values[held] = (row[ROOM] - known) / row[held];
            }
            old = levels;
        }
    }
}
