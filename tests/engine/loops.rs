//! The loops that serve the usual ways to write a problem, at the sizes where they take over.

use dp_engine::{
    Block, Count, Error, Grid, Max, Modulo, Random, Storage, layered, recurrence, stepwise,
};

use crate::oracle::PRIME;

/// Many shifts over a short row are a convolution, and one that is cut short is not.
#[test]
fn many_shifts_over_a_short_row() {
    for seed in 0..12 {
        let mut random = Random::new(seed);
        let mut below = |end: usize| random.number(0..=end as i64 - 1) as usize;
        let first = below(9);
        let ends = [(); 5].map(|()| first + 180 + below([9, 1500][seed as usize % 2]));
        let offsets = Vec::from_iter((0..3 + below(12)).map(|_| below(400) as isize - 200));
        let gains = Vec::from_iter(offsets.iter().map(|_| below(2001) as i64 - 1000));
        let covers = |step: usize, state: usize| step > 0 || state < first + 90;
        let model =
            layered(4, first + 80).over_each(|layer| first..ends[layer]).maximize(|_, steps| {
                for (step, (&offset, &gain)) in offsets.iter().zip(&gains).enumerate() {
                    let block =
                        Block::all().on(0, ..if step > 0 { usize::MAX } else { first + 90 });
                    let length = offset.unsigned_abs();
                    let moved =
                        if offset < 0 { block.down(0, length) } else { block.up(0, length) };
                    steps.block(moved.clipped(), gain);
                }
                steps.keep();
            });

        let mut later = vec![(0, 1); ends[4]];
        for layer in (0..4).rev() {
            let solve = |state: usize| {
                let moves =
                    offsets.iter().zip(&gains).enumerate().filter(|(step, _)| covers(*step, state));
                let moves = moves.map(|(_, (&offset, &gain))| (offset, gain)).chain([(0, 0)]);
                moves.fold((i64::MIN / 2, 0_u64), |(best, count), (offset, gain)| {
                    let target = state.checked_add_signed(offset).filter(|&target| target >= first);
                    let rest = target.and_then(|target| later.get(target));
                    rest.map_or((best, count), |rest| (best.max(gain + rest.0), count + rest.1))
                })
            };
            later = (0..ends[layer]).map(solve).collect();
        }
        let (best, count) = later[first + 80];
        // `keep` may leave a space that shrinks, so only one that does not has an answer.
        if ends.is_sorted() || model.run().backend(Storage::Paged).solve().is_ok() {
            let run = model.run().backend(Storage::Dense);
            assert_eq!(run.witness().unwrap().value(), Some(best));
            assert_eq!(run.value(&Modulo::new(PRIME).unwrap()).unwrap().into_value(), count);
            assert_eq!(run.value(&Count).unwrap().value().to_u128(), Some(count.into()));
        } else {
            let stopped = model.run().backend(Storage::Dense).value(&Max);
            assert!(matches!(stopped, Err(Error::OutsideSpace { .. })));
        }
    }
}

#[test]
fn a_scan_with_short_and_long_steps() {
    for coins in [&[1, 50][..], &[2, 3, 8, 21], &[1], &[7, 9, 300]] {
        let mut ways = vec![1];
        let mut fewest = vec![0];
        for sum in 1..=1000 {
            let rests = coins.iter().filter(|&&coin| coin <= sum).map(|coin| sum - coin);
            ways.push(rests.clone().map(|rest| ways[rest]).sum::<u64>() % PRIME);
            fewest.push(rests.map(|rest| fewest[rest] + 1).min().unwrap_or(9999));
        }
        for rises in [false, true] {
            let [start, end] = if rises { [0, 1000] } else { [1000, 0] };
            let change =
                layered(1, start).over(0..=1000_usize).ending_at(end).minimize(|_, steps| {
                    for &coin in coins {
                        let paid = if rises {
                            Block::all().up(0, coin)
                        } else {
                            Block::all().down(0, coin)
                        };
                        steps.block(paid.clipped().within(), 1);
                    }
                    steps.keep();
                });
            let answer = change.solve().unwrap();
            assert_eq!((answer.value(), answer.stats().path()), (Some(fewest[1000]), "scan"));
            assert_eq!(
                change.run().value(&Modulo::new(PRIME).unwrap()).unwrap().into_value(),
                ways[1000]
            );
        }
    }
}

/// The layers grow wide enough for shards, narrow again, and keep their states in between.
#[test]
fn hashed_layers_of_any_width() {
    let bits = stepwise(22, 0_u32).maximize(|layer, &state, steps| match layer {
        ..17 => (0..2).for_each(|bit| steps.to(2 * state + bit, i64::from(bit))),
        17 if state == 5 => steps.end(100),
        17 | 18 => steps.to(state ^ 1, 0),
        _ => steps.to(state / 64, 1),
    });
    for threads in [1, 3] {
        let run = bits.run().threads(threads);
        assert_eq!(run.solve().unwrap().value(), Some(102));
        assert_eq!(run.value(&Modulo::new(PRIME).unwrap()).unwrap().into_value(), 1 << 17);
        assert!(run.memory_limit(1 << 20).solve().is_err());
    }
}

#[test]
fn a_hashed_sum_may_pass_64_bits_on_the_way() {
    let there_and_back = stepwise(4, ()).minimize(|layer, _, steps| {
        steps.to((), if layer < 2 { i64::MAX } else { 1 - i64::MAX });
    });
    assert_eq!(there_and_back.solve().unwrap().value(), Some(2));
}

/// One state among many strays, or has a weight that narrow lanes do not hold.
#[test]
fn a_vectorised_rule_misses_no_fault() {
    for odd in [0, 37, 2999] {
        let model = |target: usize, weight: i64| {
            let frame = stepwise(2, [1, odd]).over(Grid::new([2, 3000]));
            frame.maximize(move |_, &[row, column], steps| match column == odd {
                true => steps.to([row, target], weight),
                false => steps.to([row, column], 1),
            })
        };
        let large = model(odd, 1 << 40).run().backend(Storage::Dense).solve().unwrap().value();
        assert_eq!(large, Some(1 << 41));
        let strays = model(3000, 1).run().backend(Storage::Dense).value(&Max);
        assert!(matches!(strays, Err(Error::OutsideSpace { .. })));
    }
}

/// The count of the state that breaks a law is 0 modulo 2.
#[test]
fn a_hashed_count_of_zero_hides_no_fault() {
    let model = stepwise(4, 0).count(|layer, _, steps| {
        (0..if layer == 0 { 2 } else { 1 })
            .for_each(|_| steps.leap(if layer == 2 { 5 } else { 1 }, 1, ()));
    });
    assert!(matches!(model.modulo(2), Err(Error::BrokenLaw { .. })));
}

/// A line keeps only its last states, unless a move that is far from the root needs an earlier one.
#[test]
fn a_long_line_is_tabulated_in_little_memory() {
    const LAST: usize = 300_000;
    for (far, is_small) in [(0, true), (150_000, false)] {
        let line = recurrence(LAST).over(0..=LAST).minimize(|&state, moves| match state {
            0 => moves.end(0),
            _ if state == far => moves.to(1, 1),
            _ => moves.to(state - 1, 1),
        });
        let answer = line.solve().unwrap();
        assert_eq!(answer.value(), Some(if far == 0 { LAST } else { LAST - far + 2 }));
        assert_eq!(answer.stats().peak_bytes() < 2 * LAST, is_small);
    }
}
