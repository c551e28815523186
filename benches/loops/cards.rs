//! The card game, as a loop, and the rule that the rows about it share.

use dp_engine::Random;

/// The total of a slot that is over 21, and so closed.
pub const CLOSED: usize = 21;

/// The points of so many random cards; 0 is the joker.
pub fn deal(count: usize) -> Vec<usize> {
    let mut random = Random::new(1);
    (0..count).map(|_| random.pick(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10])).collect()
}

/// The new total of an open slot, and the pay.
#[inline]
pub fn place(points: usize, slot: usize, total: usize) -> (usize, i64) {
    if points == 0 || total + points == 21 {
        (0, 150 + 100 * slot as i64)
    } else {
        (CLOSED.min(total + points), 50)
    }
}

/// The most that some `cards` pay, in two rolling arrays.
pub fn by_loop(cards: &[usize]) -> f64 {
    let index = |[a, b, c]: [usize; 3]| (a * 22 + b) * 22 + c;
    let (mut later, mut now) = (vec![0_i64; 22 * 22 * 22], vec![0; 22 * 22 * 22]);
    for &points in cards.iter().rev() {
        for a in 0..22 {
            for b in 0..22 {
                for c in 0..22 {
                    let mut best = 0;
                    for slot in 0..3 {
                        let (mut totals, pay);
                        totals = [a, b, c];
                        if totals[slot] < CLOSED {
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
    later[0] as f64
}
