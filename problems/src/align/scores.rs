//! What a pair and a gap score, from the flags and a matrix in NCBI's layout.

use dp_engine::cli::{Input, InputError};

use crate::scaled::Scaled;

const BLOSUM62: &str = include_str!("blosum62.txt");
const LETTERS: usize = 26;

/// Whole numbers in one unit.
#[derive(Clone, Debug)]
pub(super) struct Scores {
    pairs: Box<[[i64; LETTERS]; LETTERS]>,
    /// The letters that have scores, if not all do.
    pub letters: Option<Vec<u8>>,
    pub open: i64,
    pub extend: i64,
    pub decimals: u32,
}

impl Scores {
    /// The score of two upper-case letters.
    #[inline]
    pub fn pair(&self, first: u8, second: u8) -> i64 {
        self.pairs[usize::from(first - b'A')][usize::from(second - b'A')]
    }

    pub fn from_flags(input: &mut Input) -> Result<Self, InputError> {
        let mut numbers = Scaled::default();
        for (name, default) in [("open", "5"), ("extend", "2"), ("match", "2"), ("mismatch", "3")] {
            let what = if name == "match" { "a score" } else { "a loss" };
            if input.flag(name, |value| numbers.read(value, what))?.is_none() {
                numbers.read(&mut Input::new(default), what)?;
            }
        }
        let is_builtin = input.flag("matrix", |value| {
            let name = value.text().unwrap_or_default();
            match input.has_flag("match") || input.has_flag("mismatch") {
                true => Err(value.expected("no matrix beside --match or --mismatch", name)),
                false => Ok(name.eq_ignore_ascii_case("blosum62")),
            }
        })?;
        let layout = match is_builtin {
            Some(true) => Some(read_matrix(&mut Input::new(BLOSUM62), &mut numbers)?),
            _ => input.flag_file("matrix", |file| read_matrix(file, &mut numbers))?,
        };
        let (numbers, decimals) = numbers.finish(input, 1 << 24, |_| 0.0)?;
        let (open, extend, entries) = (numbers[0], numbers[1], &numbers[4..]);
        if extend > open {
            let blamed = if input.has_flag("extend") { "extend" } else { "open" };
            let what = "--open to be at least --extend, which are 5 and 2 by default";
            input.flag(blamed, |value| Err::<(), _>(value.expected(what, value.rest())))?;
        }
        let score = |a: u8, b: u8| match &layout {
            None => Some(if a == b { numbers[2] } else { -numbers[3] }),
            Some([rows, columns]) => {
                let place = |letters: &[u8], own| letters.iter().position(|&letter| letter == own);
                Some(entries[place(rows, a)? * columns.len() + place(columns, b)?])
            }
        };
        let letter = |place: usize| b'A' + place as u8;
        let row = |a| std::array::from_fn(|b| score(letter(a), letter(b)).unwrap_or(0));
        let pairs = Box::new(std::array::from_fn(row));
        Ok(Self { pairs, letters: layout.map(|[rows, _]| rows), open, extend, decimals })
    }
}

/// Reads a line of letters, and for each of them a line with that letter and its scores. Returns
/// the letters of the rows and of the columns.
fn read_matrix(input: &mut Input, numbers: &mut Scaled) -> Result<[Vec<u8>; 2], InputError> {
    let (mut rows, mut columns) = (Vec::new(), Vec::new());
    input.allow_comments().line(|line| {
        while columns.is_empty() || !line.is_empty() {
            let fresh = |letter: &u8| !columns.contains(letter) && !letter.is_ascii_digit();
            columns.push(read_letter(line, "a new letter in the head of the matrix", fresh)?);
        }
        Ok(())
    })?;
    while rows.len() < columns.len() {
        input.line(|line| {
            let fresh = |letter: &u8| columns.contains(letter) && !rows.contains(letter);
            let row = read_letter(line, "a row for another letter of the head", fresh)?;
            for &column in &columns {
                let (a, b) = (char::from(row), char::from(column));
                numbers.read_signed(line, format_args!("the score of {a} with {b}"))?;
            }
            rows.push(row);
            Ok(())
        })?;
    }
    Ok([rows, columns])
}

fn read_letter(line: &mut Input, what: &str, fits: impl Fn(&u8) -> bool) -> Result<u8, InputError> {
    let word = line.word(what)?;
    let letter = <[u8; 1]>::try_from(word.as_bytes()).map(|[byte]| byte.to_ascii_uppercase());
    letter.ok().filter(fits).ok_or_else(|| line.expected(what, word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scores(flags: &[(&str, &str)]) -> Result<Scores, InputError> {
        Scores::from_flags(&mut Input::new("").with_flags(flags))
    }

    #[test]
    fn blosum62_is_symmetric_and_has_its_known_entries() {
        let scores = scores(&[("matrix", "BLOSUM62"), ("extend", "0.5")]).unwrap();
        assert_eq!(
            [b"WW", b"AA", b"IV", b"DL"].map(|&[a, b]| scores.pair(a, b)),
            [110, 40, 30, -40]
        );
        assert_eq!((scores.open, scores.extend, scores.decimals), (50, 5, 1));
        let letters = b'A'..=b'Z';
        assert!(
            letters
                .clone()
                .all(|a| letters.clone().all(|b| scores.pair(a, b) == scores.pair(b, a)))
        );
    }

    #[test]
    fn refuses_flags_that_disagree() {
        for (flags, words) in [
            (&[("extend", "6")][..], "--extend: expected --open to be at least --extend"),
            (&[("open", "1")], "--open: expected --open to be at least --extend"),
            (&[("mismatch", "-3")], "--mismatch: expected a loss, which cannot be negative"),
            (&[("matrix", "blosum62"), ("match", "1")], "no matrix beside --match"),
            (&[("matrix", "no such file")], "--matrix: cannot read no such file"),
        ] {
            let error = scores(flags).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
    }

    #[test]
    fn a_malformed_matrix_names_its_line() {
        for (text, words) in [
            ("A C\nA 1 2\nC 1", "line 3: expected the score of C with C"),
            ("A C\nA 1 2 3\nC 1 2", "line 2: expected the end of the line"),
            ("# scores\nA C\nA 1 2\nA 1 2", "line 4: expected a row for another letter"),
            ("A C\nA 1 2", "expected a row for another letter"),
            ("1 2\n3 4", "line 1: expected a new letter in the head"),
        ] {
            let error = read_matrix(&mut Input::new(text), &mut Scaled::default()).unwrap_err();
            assert!(error.to_string().contains(words), "{error}");
        }
    }
}
