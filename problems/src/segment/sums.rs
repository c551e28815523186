//! The squared error of any piece of a series in constant time, from sums over its prefixes.
//!
//! That error is a small difference of large sums, so each sum is kept in two floats. The first is a
//! multiple of one unit for all prefixes, which makes the difference of two exact. Small whole numbers need
//! no second float, and their errors take a third less time.

/// The sums over some first points, in one or two `PARTS`: a coarse one, and the rest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prefix<const PARTS: usize> {
    pub count: f64,
    sum: [f64; PARTS],
    squares: [f64; PARTS],
}

#[derive(Clone, Debug)]
pub(super) struct Sums<const PARTS: usize> {
    pub prefixes: Vec<Prefix<PARTS>>,
    /// A point is `(origin + number) / scale`, for the number that is summed.
    origin: f64,
    scale: f64,
}

impl Sums<1> {
    /// The sums of whole `numbers`, if one float holds each exactly.
    pub fn of_small(numbers: &[f64], origin: f64, scale: f64) -> Option<Self> {
        let mut prefixes = Vec::with_capacity(numbers.len() + 1);
        let mut last = Prefix { count: 0.0, sum: [0.0], squares: [0.0] };
        prefixes.push(last);
        for &number in numbers {
            let Prefix { count, sum: [sum], squares: [squares] } = last;
            last = Prefix {
                count: count + 1.0,
                sum: [sum + number],
                squares: [squares + number * number],
            };
            prefixes.push((last.squares[0] < 2_f64.powi(53)).then_some(last)?);
        }
        Some(Self { prefixes, origin, scale })
    }
}

impl Sums<2> {
    pub fn new(numbers: &[f64], origin: f64, scale: f64) -> Self {
        let total = |term: fn(f64) -> f64| numbers.iter().map(|&number| term(number)).sum::<f64>();
        // Adding one of these and taking it away rounds to the unit of its last place.
        let shifts = [total(f64::abs), total(|number| number * number)].map(|total| 4.0 * total);
        let mut prefixes = Vec::with_capacity(numbers.len() + 1);
        let (mut sum, mut squares) = ([0.0; 2], [0.0; 2]);
        prefixes.push(Prefix { count: 0.0, sum, squares });
        for (count, &number) in (1_u64..).zip(numbers) {
            let square = number * number;
            sum = add(sum, [number, 0.0], shifts[0]);
            squares = add(squares, [square, number.mul_add(number, -square)], shifts[1]);
            prefixes.push(Prefix { count: count as f64, sum, squares });
        }
        Self { prefixes, origin, scale }
    }
}

impl<const PARTS: usize> Sums<PARTS> {
    /// The squared error of the points between two prefixes, and a `penalty` if they come after a cut.
    #[inline]
    pub fn weight(
        &self,
        penalty: f64,
    ) -> impl Fn(&Prefix<PARTS>, &Prefix<PARTS>) -> f64 + use<PARTS> {
        let unit = self.scale * self.scale;
        move |start, end| {
            let (count, [sum, rest]) = (end.count - start.count, less(end.sum, start.sum));
            let (squares, square) = (less(end.squares, start.squares), sum * sum);
            let coarse = count.mul_add(squares[0], -square) - sum.mul_add(sum, -square);
            let fine = count.mul_add(squares[1], -rest * (2.0 * sum + rest));
            let spread = if PARTS == 1 { coarse } else { coarse + fine };
            let error = (if spread > 0.0 { spread } else { 0.0 }) / (count * unit);
            error + if start.count > 0.0 { penalty } else { 0.0 }
        }
    }

    pub fn mean(&self, start: usize, end: usize) -> f64 {
        let [sum, rest] = less(self.prefixes[end].sum, self.prefixes[start].sum);
        let count = (end - start) as f64;
        (self.origin.mul_add(count, sum) + rest) / (count * self.scale)
    }
}

#[inline]
fn less<const PARTS: usize>(a: [f64; PARTS], b: [f64; PARTS]) -> [f64; 2] {
    [0, 1].map(|part| if part < PARTS { a[part] - b[part] } else { 0.0 })
}

/// The sum, with a first part that is a multiple of the last place of `shift`.
fn add(sum: [f64; 2], term: [f64; 2], shift: f64) -> [f64; 2] {
    let coarse = |number: f64| (number + shift) - shift;
    let rest = sum[1] + ((term[0] - coarse(term[0])) + term[1]);
    [sum[0] + coarse(term[0]) + coarse(rest), rest - coarse(rest)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clusters_far_apart_keep_their_small_errors() {
        let numbers = Vec::from_iter(
            (0..3000).map(|at| f64::from(at / 1000) * 1e9 + f64::from(at % 2) + 0.1),
        );
        let sums = Sums::new(&numbers, 0.0, 1.0);
        let error = sums.weight(0.0)(&sums.prefixes[2000], &sums.prefixes[2010]);
        let gap = numbers[2001] - numbers[2000];
        assert!((error - 2.5 * gap * gap).abs() < 1e-8, "{error}");
    }
}
