//! Whether the points in numbers such as `1.250` divide thousands.

/// What the numbers of one column say about that.
#[derive(Clone, Copy, Default)]
pub(crate) struct Grouping {
    /// Whether there is a number such as `1.250`, and one of those that ends in 0.
    has_groups: bool,
    is_padded: bool,
    /// The most digits of a whole number from 1 to 999.
    plain_digits: usize,
    /// Whether there is a number such as `1.25`, `0.125` or `1250`.
    pub is_ruled_out: bool,
}

impl Grouping {
    #[inline]
    pub fn note(&mut self, number: &str) {
        let number = number.trim_start_matches(['+', '-']);
        match number.as_bytes() {
            [b'1'..=b'9', between @ .., b'.', _, b'0'..=b'9', last]
                if between.len() < 3 && !number.contains(['e', 'E']) =>
            {
                self.has_groups = true;
                self.is_padded |= *last == b'0';
            }
            b"0" => {}
            plain if plain.len() <= 3 && !plain.contains(&b'.') => {
                self.plain_digits = self.plain_digits.max(plain.len());
            }
            _ => self.is_ruled_out = true,
        }
    }

    /// Whether there are points, and each could divide thousands.
    pub fn is_possible(&self) -> bool {
        self.has_groups && !self.is_ruled_out
    }

    /// Whether they probably do, since they stand beside whole numbers as thousands would. Nobody pads
    /// `1.250` to three places and writes `7` without them, and `950` is nearer to 1250 than to 1.25.
    pub fn is_likely(&self) -> bool {
        self.is_possible() && (self.plain_digits == 3 || self.is_padded && self.plain_digits > 0)
    }
}
