//! What a pair and a gap score, from the flags and a matrix in NCBI's layout.

use std::path::Path;
use std::sync::Arc;

use dp_engine::cli::{Input, InputError};

use super::matrices::MATRICES;
use crate::fasta::{self, LETTERS, Letters};
use crate::scaled::Scaled;

/// Whole numbers in one unit.
#[derive(Clone, Debug)]
pub(super) struct Scores {
    pairs: Arc<[[i64; LETTERS]; LETTERS]>,
    /// The letters that have scores.
    pub letters: Letters,
    pub open: i64,
    pub extend: i64,
    pub decimals: u32,
}

impl Scores {
    /// The score of two upper-case letters.
    #[inline]
    pub fn pair(&self, first: u8, second: u8) -> i64 {
        self.pairs[fasta::place(first)][fasta::place(second)]
    }

    pub fn from_flags(input: &mut Input) -> Result<Self, InputError> {
        let mut numbers = Scaled::default();
        for (name, default) in [("open", "5"), ("extend", "2"), ("match", "2"), ("mismatch", "3")] {
            let what = if name == "match" { "a score" } else { "a loss" };
            if input.flag(name, |value| numbers.read(value, what))?.is_none() {
                numbers.read(&mut Input::new(default), what)?;
            }
        }
        let layout = match input.flag("matrix", |value| built_in(value, input))?.flatten() {
            Some(text) => Some(read_matrix(&mut Input::new(text), &mut numbers)?),
            None => input.flag_file("matrix", |file| read_matrix(file, &mut numbers))?,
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
        let letter = |place: usize| if place + 1 < LETTERS { b'A' + place as u8 } else { b'*' };
        let row = |a| std::array::from_fn(|b| score(letter(a), letter(b)).unwrap_or(0));
        let pairs = Arc::new(std::array::from_fn(row));
        let letters = layout.map_or(fasta::ANY, |[rows, _]| {
            let places = (0..LETTERS).filter(|&place| rows.contains(&letter(place)));
            let allowed = places.map(|place| 1 << place).sum();
            Letters { allowed, what: "a letter that the matrix has" }
        });
        Ok(Self { pairs, letters, open, extend, decimals })
    }
}

/// The text of the matrix that the `value` of `--matrix` names, or `None` if it names a file.
fn built_in(value: &mut Input, flags: &Input) -> Result<Option<&'static str>, InputError> {
    let name = value.text().unwrap_or_default();
    let known = MATRICES.iter().find(|(known, _)| name.eq_ignore_ascii_case(known));
    if flags.has_flag("match") || flags.has_flag("mismatch") {
        Err(value.expected("no matrix beside --match or --mismatch", name))
    } else if known.is_none() && matches!(Path::new(name).try_exists(), Ok(false)) {
        let names = Vec::from_iter(MATRICES.iter().map(|(name, _)| *name)).join(", ");
        Err(value.expected(format_args!("the name of a file, or one of {names}"), name))
    } else {
        Ok(known.map(|(_, text)| *text))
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
    fn each_matrix_is_symmetric_and_has_its_known_entries() {
        let tryptophan = [15, 15, 11, 16, 11, 13, 13, 12, 17, -1];
        for ((name, _), expected) in MATRICES.iter().zip(tryptophan) {
            let scores = scores(&[("matrix", name)]).unwrap();
            assert_eq!(scores.pair(b'W', b'W'), expected, "{name}");
            let letters = (b'A'..=b'Z').chain([b'*']);
            let is_symmetric = |a| letters.clone().all(|b| scores.pair(a, b) == scores.pair(b, a));
            assert!(letters.clone().all(is_symmetric), "{name}");
        }
        let scores = scores(&[("matrix", "BLOSUM62"), ("extend", "0.5")]).unwrap();
        let pairs = [b"AA", b"IV", b"DL", b"*Q", b"**"].map(|&[a, b]| scores.pair(a, b));
        assert_eq!(pairs, [40, 30, -40, -40, 10]);
        assert_eq!((scores.open, scores.extend, scores.decimals), (50, 5, 1));
    }

    #[test]
    fn refuses_flags_that_disagree() {
        for (flags, words) in [
            (&[("extend", "6")][..], "--extend: expected --open to be at least --extend"),
            (&[("open", "1")], "--open: expected --open to be at least --extend"),
            (&[("mismatch", "-3")], "--mismatch: expected a loss, which cannot be negative"),
            (&[("matrix", "blosum62"), ("match", "1")], "no matrix beside --match"),
            (&[("matrix", "pam1")], "--matrix: expected the name of a file, or one of blosum45,"),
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
