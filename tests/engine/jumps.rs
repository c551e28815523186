//! Declared jumps with float weights against nested loops: steep costs, least lengths and false laws.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dp_engine::{Block, Error, Goal, Jumps, Layered, Problem, Random, Run, Space, Steps};

const INFINITY: f64 = f64::INFINITY;

/// Cuts `0..n` into so many `pieces`, or into any number.
struct Cuts<'a> {
    positions: Vec<usize>,
    pieces: Option<usize>,
    jumps: Jumps<f64>,
    shortest: usize,
    longest: usize,
    weight: &'a (dyn Fn(usize, usize) -> f64 + Sync),
    calls: AtomicUsize,
}

impl Problem for Cuts<'_> {
    type State = usize;
    type Move = usize;
    type Weight = f64;
    const GOAL: Goal = Goal::Min;
}

impl Layered for Cuts<'_> {
    fn layers(&self) -> usize {
        self.pieces.unwrap_or(1)
    }

    fn start(&self) -> usize {
        0
    }

    fn finish(&self, &at: &usize) -> Option<f64> {
        (at + 1 == self.positions.len()).then_some(0.0)
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..self.positions.len())
    }

    fn steps(&self, _: usize, steps: &mut impl Steps<Self>) {
        let mut jumps = self.jumps.shortest(self.shortest).longest(self.longest);
        if self.pieces.is_none() {
            steps.block(Block::all().on(0, self.positions.len() - 1..), 0.0, |_| None);
            jumps = jumps.within();
        }
        let weight = |&from: &usize, &to: &usize| {
            self.calls.fetch_add(1, Relaxed);
            (self.weight)(from, to)
        };
        steps.jumps(jumps, &self.positions, weight, |_, to| to);
    }
}

impl<'a> Cuts<'a> {
    fn new(
        n: usize,
        pieces: Option<usize>,
        jumps: Jumps<f64>,
        weight: &'a (dyn Fn(usize, usize) -> f64 + Sync),
    ) -> Self {
        Self {
            positions: (0..=n).collect(),
            pieces,
            jumps,
            shortest: 1,
            longest: usize::MAX,
            weight,
            calls: 0.into(),
        }
    }

    fn by_loops(&self) -> f64 {
        let n = self.positions.len() - 1;
        let mut rest = vec![INFINITY; n + 1];
        rest[n] = 0.0;
        let best = |from: usize, rest: &[f64]| {
            let targets = (from + 1..=n).take(self.longest).skip(self.shortest - 1);
            targets.map(|to| (self.weight)(from, to) + rest[to]).fold(INFINITY, f64::min)
        };
        match self.pieces {
            None => (0..n).rev().for_each(|from| rest[from] = best(from, &rest)),
            Some(pieces) => {
                (0..pieces).for_each(|_| rest = (0..=n).map(|from| best(from, &rest)).collect())
            }
        }
        rest[0]
    }

    /// Asserts the value and the witness, unless the run fails.
    fn compare(&self, case: &str) -> Result<(), Error> {
        let (run, truth) = (Run::layered(self).backend(dp_engine::Storage::Dense), self.by_loops());
        let witness = run.witness()?;
        let walked = witness.solutions().first().map(|solution| solution.value());
        for value in [run.solve()?.value(), witness.value(), walked] {
            let value = value.unwrap_or(INFINITY);
            let is_close =
                (value - truth).abs() <= 1e-11 * truth.abs().max(1.0) && truth < INFINITY;
            assert!(value == truth || is_close, "{case}: {value}, not {truth}");
        }
        Ok(())
    }

    /// The weights that a run asks for, for each state, and the path that it takes.
    fn work(&self) -> (usize, String) {
        let answer = Run::layered(self).solve().unwrap();
        assert!(answer.value().is_some());
        (
            self.calls.load(Relaxed) / self.positions.len() / self.layers(),
            answer.stats().path().into(),
        )
    }
}

fn size(random: &mut Random) -> usize {
    let most = random.pick(&[8, 40, 150]);
    random.number(1..=most) as usize
}

/// The squared error of any piece of `points`, from the sums of its prefixes.
fn squared_error(points: impl Iterator<Item = f64>) -> impl Fn(usize, usize) -> f64 + Sync {
    let mut before = vec![[0.0; 2]];
    for point in points {
        let [sum, squares] = before[before.len() - 1];
        before.push([sum + point, squares + point * point]);
    }
    move |from, to| {
        let sum = before[to][0] - before[from][0];
        before[to][1] - before[from][1] - sum * sum / (to - from) as f64
    }
}

/// Noise around a level that changes about every `period` points.
fn levels(random: &mut Random, n: usize, period: i64) -> Vec<f64> {
    let mut level = 0;
    let point = |_| {
        level = if random.number(1..=period) == 1 { random.number(-90..=90) } else { level };
        (level + random.number(-9..=9)) as f64 / 10.0
    };
    (0..n).map(point).collect()
}

#[test]
fn steep_starts_and_ends_leave_the_monge_optimum() {
    for seed in 0..1500 {
        let random = &mut Random::new(seed);
        let (n, odds) = (size(random), random.pick(&[2, 5, 30]));
        let steep = |random: &mut Random, at: usize| match random.number(1..=odds) == 1
            && !at.is_multiple_of(n)
        {
            true => random.pick(&[1e12, 1e16, 1e18, 3e20, 1e100]),
            false => random.number(0..=3) as f64,
        };
        let starts = Vec::from_iter((0..=n).map(|at| steep(random, at)));
        let ends =
            Vec::from_iter((0..=n).map(|at| if seed % 3 == 0 { steep(random, at) } else { 0.0 }));
        let mut marks = vec![0.0];
        (0..n).for_each(|at| marks.push(marks[at] + random.number(0..=30) as f64 / 10.0));
        let (flat, fee) = (random.pick(&[0.0, 0.0, 9.0, 999.0]), random.pick(&[0.0, 0.7, 400.0]));
        let weight = |from: usize, to: usize| {
            (marks[to] - marks[from] - flat).max(0.0).powi(2) + fee + starts[from] + ends[to]
        };
        let pieces = random.pick(&[None, None, Some(2), Some(3), Some(7)]);
        let longest = random.pick(&[usize::MAX, usize::MAX, 5, 30]);
        let cuts = Cuts { longest, ..Cuts::new(n, pieces, Jumps::forward().monge(), &weight) };
        cuts.compare(&format!("seed {seed}")).unwrap();
    }
}

#[test]
fn long_jumps_and_short_ones_mix_within_a_layer() {
    for seed in 0..100 {
        let random = &mut Random::new(seed);
        let (n, odds) = (random.number(100..=600) as usize, random.pick(&[3, 40, 300]));
        let mut rare = |values: &[f64]| match random.number(1..=odds) {
            1 => random.pick(values),
            _ => 0.0,
        };
        let mut marks = vec![0.0];
        (0..n).for_each(|at| marks.push(marks[at] + 0.1 + rare(&[0.3, 5.0, 40.0])));
        let tolls =
            Vec::from_iter((0..=n).map(|at| rare(&[-90.0, -7.0, 30.0, 1e19]) * at.min(1) as f64));
        let (fee, longest) = (random.pick(&[20.0, 100.0, 3000.0]), random.pick(&[usize::MAX, 70]));
        let weight = |from: usize, to: usize| (marks[to] - marks[from]).powi(2) + fee + tolls[from];
        let cuts = Cuts { longest, ..Cuts::new(n, None, Jumps::forward().monge(), &weight) };
        cuts.compare(&format!("seed {seed}")).unwrap();
    }
}

#[test]
fn neither_steep_starts_nor_ties_make_monge_jumps_quadratic() {
    let steep = |from: usize, to: usize| {
        ((to - from) as f64).powi(2)
            + 400.0
            + if from % 1000 == 1 || (5000..6000).contains(&from) { 1e20 } else { 0.0 }
    };
    let ties = |from: usize, to: usize| 0.1 * (to - from) as f64 + 0.3;
    for weight in [&steep as &(dyn Fn(usize, usize) -> f64 + Sync), &ties] {
        for pieces in [None, Some(4)] {
            let (work, path) = Cuts::new(20_000, pieces, Jumps::forward().monge(), weight).work();
            assert!(work < 150 && path == "monge", "{pieces:?}: {work} weights by {path}");
        }
    }
}

#[test]
fn pelt_keeps_a_least_length() {
    for seed in 0..1000 {
        let random = &mut Random::new(seed);
        let (n, least, penalty) =
            (size(random), random.number(1..=7) as usize, random.pick(&[0.0, 0.5, 4.0]));
        let error = squared_error(levels(random, n, 6).into_iter());
        let weight =
            |from, to| if to - from < least { INFINITY } else { error(from, to) + penalty };
        let (pieces, longest) =
            (random.pick(&[None, None, Some(3)]), random.pick(&[usize::MAX, 12]));
        let jumps = Jumps::forward().cut_costs_at_most(penalty);
        let cuts = Cuts { longest, ..Cuts::new(n, pieces, jumps, &weight) };
        cuts.compare(&format!("seed {seed}")).unwrap();
        assert!(n > 8 || Run::layered(&cuts).check().is_ok(), "seed {seed}");
    }
}

#[test]
fn every_method_keeps_to_the_shortest_jump() {
    for seed in 0..3000 {
        let random = &mut Random::new(seed);
        let (n, penalty) = (size(random) * random.pick(&[1, 3]), random.pick(&[0.0, 4.0, 900.0]));
        let (mut points, is_monge) = (levels(random, n, 6), seed % 3 > 0);
        if is_monge {
            points.sort_by(f64::total_cmp);
        }
        let error = squared_error(points.into_iter());
        let weight = |from, to| error(from, to) + penalty;
        let jumps = match is_monge {
            true => Jumps::forward().monge(),
            false => random.pick(&[Jumps::forward(), Jumps::forward().cut_costs_at_most(penalty)]),
        };
        let pieces = random.pick(&[None, None, Some(2), Some(5)]);
        let shortest = random.pick(&[2, 3, 7, 20, 60, usize::MAX]);
        let longest = random.pick(&[usize::MAX, usize::MAX, 8, 25, 70]);
        let cuts = Cuts { shortest, longest, ..Cuts::new(n, pieces, jumps, &weight) };
        cuts.compare(&format!("seed {seed}")).unwrap();
        assert!(n > 8 || Run::layered(&cuts).check().is_ok(), "seed {seed}");
    }
    let square = |from: usize, to: usize| ((to - from) as f64).powi(2) + 400.0;
    for pieces in [None, Some(4)] {
        let cuts = Cuts::new(20_000, pieces, Jumps::forward().monge(), &square);
        let (work, path) = Cuts { shortest: 100, ..cuts }.work();
        assert!(work < 150 && path == "monge", "{pieces:?}: {work} weights by {path}");
    }
}

#[test]
fn a_least_length_costs_pelt_little() {
    let error = squared_error(levels(&mut Random::new(1), 20_000, 50).into_iter());
    let [free, kept] = [1, 10].map(|least| {
        let weight = |from, to| if to - from < least { INFINITY } else { error(from, to) + 5.0 };
        Cuts::new(20_000, None, Jumps::forward().cut_costs_at_most(5.0), &weight).work()
    });
    assert!(kept.1 == "pelt" && kept.0 < 2 * free.0 && free.0 < 300, "{kept:?} against {free:?}");
}

#[test]
fn a_false_law_of_a_small_instance_is_named_or_harmless() {
    let mut named = 0;
    for seed in 0..2000 {
        let random = &mut Random::new(seed);
        let (n, unit) = (random.number(3..=14) as usize, random.pick(&[1.0, 1.0, 1e-9]));
        let [from, to] = [(); 2].map(|()| random.number(0..=n as i64) as usize);
        let change = random.pick(&[-20.0, -3.0, 5.0, INFINITY]);
        let error =
            squared_error((0..n).map(|at| (at * at % 7 * usize::from(seed % 4 == 0) + at) as f64));
        let weight =
            |a, b| unit * (error(a, b) + 2.0 + if (a, b) == (from, to) { change } else { 0.0 });
        let jumps = random
            .pick(&[Jumps::forward().monge(), Jumps::forward().cut_costs_at_most(2.0 * unit)]);
        let cuts = Cuts::new(n, random.pick(&[None, Some(2), Some(3)]), jumps, &weight);
        let scaled =
            Run::layered(&cuts).solve().map(|answer| answer.value().unwrap_or(INFINITY) / unit);
        match scaled.map_err(Error::from) {
            Ok(value) => assert!(
                value == cuts.by_loops() || (value - cuts.by_loops() / unit).abs() < 1e-9,
                "seed {seed}"
            ),
            Err(error) => {
                assert!(matches!(error, Error::BrokenLaw { .. }), "seed {seed}: {error}");
                named += 1;
            }
        }
    }
    assert!(named > 200, "{named}");
}

#[test]
fn a_false_law_of_a_large_instance_is_named() {
    const N: usize = 30_000;
    let unsorted = squared_error(levels(&mut Random::new(1), N, 50).into_iter());
    let concave = |from: usize, to: usize| ((to - from) as f64).sqrt();
    let hole = |from: usize, to: usize| if to % 100 == 7 { INFINITY } else { unsorted(from, to) };
    let (monge, cut) = (Jumps::forward().monge(), Jumps::forward().cut_costs_at_most(0.0));
    for pieces in [None, Some(5)] {
        for (cuts, words) in [
            (Cuts::new(N, pieces, monge, &unsorted), "not Monge: at the positions"),
            (Cuts::new(N, pieces, monge, &concave), "not Monge: at the positions"),
            (Cuts::new(N, pieces, cut, &concave), "costs more than 0.0: at the positions"),
            (Cuts::new(N, pieces, cut, &hole), "only jumps below a least length may be infinite"),
        ] {
            let error = Run::layered(&cuts).solve().unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
    }
}

#[test]
fn digits_that_cancel_in_a_plugin_are_no_breach() {
    let mut sorted = levels(&mut Random::new(1), 300, 9);
    sorted.sort_by(f64::total_cmp);
    for points in [vec![20.1; 300], sorted.iter().map(|point| point + 1e4).collect()] {
        let error = squared_error(points.into_iter());
        for jumps in [Jumps::forward().monge(), Jumps::forward().cut_costs_at_most(0.0)] {
            let cuts = Cuts::new(300, Some(4), jumps, &error);
            let value = Run::layered(&cuts).solve().unwrap().value().unwrap();
            assert!((value - cuts.by_loops()).abs() < 1e-6 * value.abs().max(1.0), "{value}");
        }
    }
}

#[test]
fn a_jump_that_is_nan_is_named() {
    let weight = |from, to| if (from, to) == (2, 5) { f64::NAN } else { 1.0 };
    let error =
        Run::layered(&Cuts::new(30, Some(3), Jumps::forward(), &weight)).solve().unwrap_err();
    assert_eq!(error.to_string(), "the weight of the move 5 from 2 in layer 1 is NaN");
}

/// Enough sources for samples, whose best targets leap between clusters, tie, or are lost in rounding.
#[test]
fn guessed_monge_jumps_are_proved() {
    const N: usize = 4400;
    let mut points = levels(&mut Random::new(1), N, 300);
    points.sort_by(f64::total_cmp);
    let clusters = squared_error(points.into_iter());
    // Only a few targets are cheap, so that a guess from a sample of them is far off.
    let spikes = |from: usize, to: usize| {
        ((to - from) as f64).powi(2) - if to % 701 == 5 { 3e6 } else { 0.0 }
    };
    let steep =
        |from: usize, to: usize| clusters(from, to) + if from % 7 == 3 { 1e20 } else { 0.0 };
    let ties = |from: usize, to: usize| 0.1 * (to - from) as f64;
    let weights: [&(dyn Fn(usize, usize) -> f64 + Sync); 4] = [&clusters, &spikes, &steep, &ties];
    for (case, weight) in weights.into_iter().enumerate() {
        let cuts = Cuts {
            shortest: 1 + 5 * (case % 2),
            ..Cuts::new(N, Some(3), Jumps::forward().monge(), weight)
        };

        let table = Run::layered(&cuts).table(&dp_engine::Min).unwrap();
        for from in (cuts.shortest..N - 2 * cuts.shortest).step_by(13) {
            let targets = from + cuts.shortest..=N - cuts.shortest;
            let truth = targets.map(|to| weight(from, to) + weight(to, N)).fold(INFINITY, f64::min);
            let value = table.value(&(1, from)).unwrap().unwrap().get().unwrap().unwrap();
            assert!(
                (value - truth).abs() <= 1e-11 * truth.abs().max(1.0),
                "{case} from {from}: {value}, not {truth}"
            );
        }
    }
    let (work, path) = Cuts::new(N, Some(6), Jumps::forward().monge(), &clusters).work();
    assert!(work < 30 && path == "monge", "{work} weights by {path}");
}

#[test]
fn a_series_without_a_change_is_not_quadratic() {
    for seed in 0..12 {
        let random = &mut Random::new(seed);
        let (period, penalty, least) = (
            random.pick(&[400, 1 << 30]),
            random.pick(&[3.0, 6.0, 1e30]),
            random.pick(&[1, 1, 40]),
        );
        let error = squared_error(levels(random, 900, period).into_iter());
        let pieces = (seed % 3 == 0).then_some(3);
        let penalty = if pieces.is_some() { 0.0 } else { penalty };
        let weight = |from: usize, to: usize| match to - from < least && seed % 2 == 0 {
            true => INFINITY,
            false => error(from, to) + if from > 0 { penalty } else { 0.0 },
        };
        let shortest = if seed % 2 == 0 { 1 } else { least };
        let cuts = Cuts {
            shortest,
            ..Cuts::new(900, pieces, Jumps::forward().cut_costs_at_most(penalty), &weight)
        };
        cuts.compare(&format!("seed {seed}")).unwrap();
    }
    let error = squared_error(levels(&mut Random::new(1), 20_000, 1 << 40).into_iter());
    let weight = |from: usize, to: usize| error(from, to) + 8.0;
    let (work, path) =
        Cuts::new(20_000, None, Jumps::forward().cut_costs_at_most(8.0), &weight).work();
    assert!(work < 500 && path == "pelt", "{work} weights by {path}");
}

#[test]
fn no_jump_past_the_longest_is_weighed_after_a_stretch_of_short_pieces() {
    for flat in (260..330).step_by(7) {
        let point = |at: usize| {
            if (400..1400).contains(&at) { (at / 5 % 2 * 9) as f64 } else { (at % 2) as f64 }
        };
        let error = squared_error((0..1400 + flat).map(point));
        let weight = |from: usize, to: usize| {
            assert!(to - from <= 500, "{from} to {to}");
            error(from, to) + 6.0
        };
        let cuts = Cuts::new(1400 + flat, None, Jumps::forward().cut_costs_at_most(6.0), &weight);
        assert_eq!(Cuts { longest: 500, ..cuts }.work().1, "pelt");
    }
}
