//! Four gradients, each beside the two passes that one would write. Both sides give the soft best value plus
//! a weighted sum of the derivatives.

use std::hint::black_box;

use dp_engine::{Block, Matrix, Random, Step, interval, lattice, layered};

use crate::race::Race;

pub fn rows(race: &mut Race) {
    let random = &mut Random::new(1);
    let crf = Crf {
        emissions: weights(random, 256 * WORDS * TAGS, 0.0, 3.5),
        change: weights(random, TAGS * TAGS, 0.0, 1.7),
    };
    race.row("conditional random field", || crf.by_loop(), || crf.by_engine());
    let skips = (0..LABELS).map(|label| label % 2 == 1 && random.number(0..=9) > 0).collect();
    let ctc = Ctc { frames: weights(random, FRAMES * LABELS, -5.0, 3.5), skips };
    race.row("CTC", || ctc.by_loop(), || ctc.by_engine());
    let mut walk = || {
        let steps = weights(random, POINTS, 0.0, 0.9).into_iter();
        Vec::from_iter(steps.scan(0.0, |at, step| Some(std::mem::replace(at, *at + step))))
    };
    let warping = Warping(walk(), walk());
    race.row("soft time warping", || warping.by_loop(), || warping.by_engine());
    let parser = Parser {
        leaves: weights(random, LENGTH * KINDS, 0.0, 1.7),
        rules: weights(random, KINDS.pow(3), -3.0, 1.7),
    };
    race.row("parser with every rule", || parser.by_loop(), || parser.by_engine());
}

/// Weights that are evenly spread within `reach` of the `middle`.
fn weights(random: &mut Random, count: usize, middle: f64, reach: f64) -> Vec<f64> {
    (0..count).map(|_| middle + reach * random.number(-1000..=1000) as f64 / 1000.0).collect()
}

/// A sum of some derivatives that depends on their order.
fn digest(derivatives: &[f64]) -> f64 {
    derivatives.iter().step_by(7).zip(1..).map(|(share, place)| share * f64::from(place % 5)).sum()
}

fn log_add(a: f64, b: f64, c: f64) -> f64 {
    match a.max(b).max(c) {
        f64::NEG_INFINITY => f64::NEG_INFINITY,
        top => top + ((a - top).exp() + (b - top).exp() + (c - top).exp()).ln(),
    }
}

/// Adds `factor` times a `row` to the `sums`.
fn add_row(sums: &mut [f64], factor: f64, row: &[f64]) {
    sums.iter_mut().zip(row).for_each(|(sum, own)| *sum += factor * own);
}

const WORDS: usize = 40;
const TAGS: usize = 37;

/// Sentences that each begin after tag 0, and that share one matrix of changes.
struct Crf {
    emissions: Vec<f64>,
    change: Vec<f64>,
}

impl Crf {
    /// A run for each sentence.
    fn by_engine(&self) -> f64 {
        let change = Matrix::from_fn(TAGS, TAGS, |from, to| Some(self.change[from * TAGS + to]));
        let sentence = |emissions: &[f64]| {
            let chain = layered(WORDS, 0).over(0..TAGS).maximize(|word, steps| {
                steps.matrix(&change, &emissions[word * TAGS..][..TAGS]);
            });
            let gradient = chain.run().gradient(1.0).expect("the sentence is short");
            let emitted = gradient.targets(0).by_layer(WORDS, [TAGS]);
            let changes = gradient.matrix(&change).to_vec([TAGS, TAGS]);
            gradient.value() + emitted.chunks(TAGS).map(digest).sum::<f64>() + digest(&changes)
        };
        self.emissions.chunks(WORDS * TAGS).map(sentence).sum()
    }

    /// The scaled forward-backward algorithm. Every inner loop is over a row, so that it vectorises.
    fn by_loop(&self) -> f64 {
        let tags = black_box(TAGS);
        let change = Vec::from_iter(self.change.iter().map(|weight| weight.exp()));
        let back = Vec::from_iter((0..tags * tags).map(|at| change[at % tags * tags + at / tags]));
        let sentence = |emissions: &[f64]| {
            let emitted = Vec::from_iter(emissions.iter().map(|weight| weight.exp()));
            let (mut forward, mut scales) = (vec![0.0; (WORDS + 1) * tags], [0.0; WORDS]);
            forward[0] = 1.0;
            for word in 0..WORDS {
                let (before, after) = forward[word * tags..][..2 * tags].split_at_mut(tags);
                before
                    .iter()
                    .zip(change.chunks(tags))
                    .for_each(|(&own, row)| add_row(after, own, row));
                after
                    .iter_mut()
                    .zip(&emitted[word * tags..])
                    .for_each(|(own, factor)| *own *= factor);
                scales[word] = 1.0 / after.iter().sum::<f64>();
                after.iter_mut().for_each(|own| *own *= scales[word]);
            }
            let (mut backward, mut rests, mut changes) =
                (vec![1.0; tags], vec![0.0; tags], vec![0.0; tags * tags]);
            let mut sum = -scales.iter().map(|scale| scale.ln()).sum::<f64>();
            for word in (0..WORDS).rev() {
                let (before, after) = forward[word * tags..][..2 * tags].split_at(tags);
                sum += digest(&Vec::from_iter(after.iter().zip(&backward).map(|(a, b)| a * b)));
                for ((rest, own), factor) in
                    rests.iter_mut().zip(&backward).zip(&emitted[word * tags..])
                {
                    *rest = own * factor * scales[word];
                }
                before
                    .iter()
                    .zip(changes.chunks_mut(tags))
                    .for_each(|(&own, row)| add_row(row, own, &rests));
                backward.fill(0.0);
                rests
                    .iter()
                    .zip(back.chunks(tags))
                    .for_each(|(&own, row)| add_row(&mut backward, own, row));
            }
            changes.iter_mut().zip(&change).for_each(|(own, factor)| *own *= factor);
            sum + digest(&changes)
        };
        self.emissions.chunks(WORDS * TAGS).map(sentence).sum()
    }
}

const FRAMES: usize = 800;
const LABELS: usize = 301;

/// Connectionist temporal classification: each frame stays on a label, takes the next, or may skip a blank.
struct Ctc {
    frames: Vec<f64>,
    skips: Vec<bool>,
}

impl Ctc {
    fn by_engine(&self) -> f64 {
        let skips =
            Vec::from_iter(self.skips.iter().map(|&may| if may { 0.0 } else { f64::NEG_INFINITY }));
        // A frame is two layers: one that moves, and one that pays for the label that was reached.
        let frame =
            layered(2 * FRAMES, 0).over(0..LABELS).ending_where(|&label| label + 2 >= LABELS);
        let alignments = frame.maximize(|layer, steps| {
            let range = f64::NEG_INFINITY..=0.0;
            if layer % 2 == 1 {
                let frame = &self.frames[layer / 2 * LABELS..];
                return steps.varying(Block::all(), range, |label| frame[label..].iter().copied());
            }
            steps.keep();
            steps.block(Block::all().shift(0, 1), 0.0);
            steps.varying(Block::all().shift(0, 2), range, |label| skips[label..].iter().copied());
        });
        let gradient = alignments.run().gradient(1.0).expect("the frames are few");
        let by_frame =
            |frame| digest(&gradient.weights(0).in_layer(2 * frame + 1).to_vec([LABELS]));
        gradient.value() + (0..FRAMES).map(by_frame).sum::<f64>()
    }

    fn by_loop(&self) -> f64 {
        const NO: f64 = f64::NEG_INFINITY;
        let mut forward = vec![[NO; LABELS]; FRAMES + 1];
        forward[0][0] = 0.0;
        for (frame, weights) in self.frames.chunks(LABELS).enumerate() {
            let before = forward[frame];
            for label in 0..LABELS {
                let next = if label > 0 { before[label - 1] } else { NO };
                let skip = if label > 1 && self.skips[label - 2] { before[label - 2] } else { NO };
                forward[frame + 1][label] = weights[label] + log_add(before[label], next, skip);
            }
        }
        let whole = log_add(forward[FRAMES][LABELS - 1], forward[FRAMES][LABELS - 2], NO);
        let (mut backward, mut sum) = ([NO; LABELS + 2], whole);
        backward[LABELS - 2..LABELS].fill(0.0);
        for (weights, forward) in self.frames.chunks(LABELS).zip(&forward[1..]).rev() {
            sum += digest(&Vec::from_iter(
                forward.iter().zip(&backward).map(|(a, b)| (a + b - whole).exp()),
            ));
            backward.iter_mut().zip(weights).for_each(|(own, weight)| *own += weight);
            for label in 0..LABELS {
                let skip = if self.skips[label] { backward[label + 2] } else { NO };
                backward[label] = log_add(backward[label], backward[label + 1], skip);
            }
        }
        sum
    }
}

const POINTS: usize = 400;

/// Soft dynamic time warping (Cuturi and Blondel, 2017) of two series.
struct Warping(Vec<f64>, Vec<f64>);

impl Warping {
    fn by_engine(&self) -> f64 {
        let warpings = lattice(POINTS, POINTS).minimize(|steps| {
            let step = Step::by([1, 1]).or([1, 0]).or([0, 1]);
            steps.pairs(step, &self.0, &self.1, |x, y| Some((x - y) * (x - y)));
        });
        let run = warpings.run().threads(1);
        let gradient = run.gradient(1.0).expect("the series are short");
        gradient.value() + digest(&gradient.weights(0).to_vec([POINTS, POINTS]))
    }

    /// `rests` holds the soft least cost from each pair on, its own included.
    fn by_loop(&self) -> f64 {
        let cost = |i: usize, j: usize| (self.0[i] - self.1[j]).powi(2);
        let mut rests = vec![[f64::INFINITY; POINTS + 1]; POINTS + 1];
        rests[POINTS][POINTS] = 0.0;
        for (i, j) in (0..POINTS).rev().flat_map(|i| (0..POINTS).rev().map(move |j| (i, j))) {
            rests[i][j] =
                cost(i, j) - log_add(-rests[i + 1][j + 1], -rests[i + 1][j], -rests[i][j + 1]);
        }
        let mut shares = vec![0.0; POINTS * POINTS];
        shares[0] = 1.0;
        for (i, j) in (0..POINTS).flat_map(|i| (0..POINTS).map(move |j| (i, j))) {
            for (p, q) in [(i + 1, j + 1), (i + 1, j), (i, j + 1)] {
                if p < POINTS && q < POINTS {
                    shares[p * POINTS + q] +=
                        shares[i * POINTS + j] * (rests[i][j] - cost(i, j) - rests[p][q]).exp();
                }
            }
        }
        rests[0][0] + digest(&shares)
    }
}

const LENGTH: usize = 30;
const KINDS: usize = 12;

/// A grammar with every binary rule, whose sentence must become kind 0.
struct Parser {
    leaves: Vec<f64>,
    rules: Vec<f64>,
}

impl Parser {
    fn by_engine(&self) -> f64 {
        let kinds = Vec::from_iter(0..KINDS);
        let trees = interval(LENGTH).kinds(0..KINDS, 0).maximize(|rules| {
            rules.table([&kinds; 3], &self.rules);
            rules.each(|span, moves| {
                if span.len() == 1 {
                    moves.end(self.leaves[span.start * KINDS + span.kind]);
                }
            });
        });
        let gradient = trees.run().gradient(1.0).expect("the sentence is short");
        gradient.value() + digest(&gradient.weights(0).to_vec([KINDS; 3]))
    }

    /// The inside-outside algorithm, which keeps the sums of pairs. It has no guard against overflow.
    fn by_loop(&self) -> f64 {
        let kinds = black_box(KINDS);
        let square = kinds * kinds;
        let rules = Vec::from_iter(self.rules.iter().map(|weight| weight.exp()));
        let by_pair =
            Vec::from_iter((0..rules.len()).map(|at| rules[at % kinds * square + at / kinds]));
        let span = |start: usize, end: usize| start * (LENGTH + 1) + end;
        let row = |start, end| span(start, end) * kinds..(span(start, end) + 1) * kinds;
        let spans =
            || (2..=LENGTH).flat_map(|width| (width..=LENGTH).map(move |end| (end - width, end)));
        let mut inside = vec![0.0; span(LENGTH, 0) * kinds];
        let mut pairs = vec![0.0; span(LENGTH, 0) * square];
        for (start, leaves) in self.leaves.chunks(kinds).enumerate() {
            inside[row(start, start + 1)]
                .iter_mut()
                .zip(leaves)
                .for_each(|(own, leaf)| *own = leaf.exp());
        }
        for (start, end) in spans() {
            let pairs = &mut pairs[span(start, end) * square..][..square];
            for cut in start + 1..end {
                for (&left, sums) in inside[row(start, cut)].iter().zip(pairs.chunks_mut(kinds)) {
                    add_row(sums, left, &inside[row(cut, end)]);
                }
            }
            let own = &mut inside[row(start, end)];
            pairs
                .iter()
                .zip(by_pair.chunks(kinds))
                .for_each(|(&pair, rules)| add_row(own, pair, rules));
        }
        let whole = inside[row(0, LENGTH)][0];
        let (mut outside, mut shares, mut offers) =
            (vec![0.0; inside.len()], vec![0.0; rules.len()], vec![0.0; square]);
        outside[row(0, LENGTH)][0] = 1.0 / whole;
        for (start, end) in spans().rev() {
            offers.fill(0.0);
            let planes = rules.chunks(square).zip(shares.chunks_mut(square));
            for (&parent, (rules, shares)) in outside[row(start, end)].iter().zip(planes) {
                add_row(&mut offers, parent, rules);
                add_row(shares, parent, &pairs[span(start, end) * square..]);
            }
            for cut in start + 1..end {
                let rights = &inside[row(cut, end)];
                for (left, offers) in row(start, cut).zip(offers.chunks(kinds)) {
                    outside[left] += offers.iter().zip(rights).map(|(a, b)| a * b).sum::<f64>();
                    add_row(&mut outside[row(cut, end)], inside[left], offers);
                }
            }
        }
        shares.iter_mut().zip(&rules).for_each(|(share, rule)| *share *= rule);
        whole.ln() + digest(&shares)
    }
}
