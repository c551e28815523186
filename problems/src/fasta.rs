//! FASTA, which the sequence problems share.

use std::fmt::Display;

use dp_engine::Random;
use dp_engine::cli::{Input, InputError};

/// What a record may hold.
#[derive(Clone, Copy)]
pub(crate) struct Letters<'a> {
    pub allowed: &'a dyn Fn(u8) -> bool,
    pub what: &'a str,
}

pub(crate) const ANY: Letters = Letters { allowed: &|_| true, what: "a letter" };

/// The next line that is not a comment, without reading it.
pub(crate) fn peek<'a>(input: &mut Input<'a>) -> Option<&'a str> {
    loop {
        match input.allow_comments().clone().text() {
            Some(line) if line.starts_with(';') => input.text(),
            line => return line,
        };
    }
}

/// Reads a record, and returns its letters in upper case. It ends before a line that `ends` it.
pub(crate) fn read(
    input: &mut Input,
    what: impl Display,
    alphabet: Letters,
    ends: fn(&str) -> bool,
) -> Result<Vec<u8>, InputError> {
    let header = format_args!("{what}, which starts with a `>` line");
    match peek(input).and_then(|_| input.text()) {
        Some(line) if line.starts_with('>') => {}
        Some(line) => return Err(input.expected(header, line)),
        None => return input.word(header).map(|_| Vec::new()),
    }
    let (mut letters, mut stop) = (Vec::new(), None);
    while peek(input).is_some_and(|line| !line.starts_with('>') && !ends(line)) {
        read_line(input, alphabet, &mut letters, &mut stop)?;
    }
    if letters.is_empty() {
        input.warn("the record is empty: its letters go on the lines after its `>` line");
    }
    Ok(letters)
}

/// Adds the letters of a line. `stop` is the `*` that has ended the sequence, if one has.
pub(crate) fn read_line<'a>(
    input: &mut Input<'a>,
    alphabet: Letters,
    letters: &mut Vec<u8>,
    stop: &mut Option<&'a str>,
) -> Result<(), InputError> {
    let line = input.text().unwrap_or_default();
    // The letters, and the copy that a problem makes of them.
    input.charge::<[u8; 2]>(line.len())?;
    for (at, mark) in line.char_indices() {
        let (found, letter) = (&line[at..at + mark.len_utf8()], (mark as u8).to_ascii_uppercase());
        match (mark, *stop) {
            ('-' | '.', _) => {}
            _ if mark.is_whitespace() => {}
            (_, Some(stop)) => {
                return Err(input.expected("a letter (a `*` can only come last)", stop));
            }
            ('*', _) => *stop = Some(found),
            _ if mark.is_ascii_alphabetic() && (alphabet.allowed)(letter) => letters.push(letter),
            _ => return Err(input.expected(alphabet.what, found)),
        }
    }
    Ok(())
}

/// Reads the only two records, or those of two files.
pub(crate) fn read_pair(input: &mut Input, alphabet: Letters) -> Result<[Vec<u8>; 2], InputError> {
    let first = read(input, "the first of two FASTA records", alphabet, |_| false)?;
    let second = read(input, "the second of two FASTA records", alphabet, |_| false)?;
    match peek(input) {
        Some(third) => Err(input.expected("no more than two FASTA records", third)),
        None => Ok([first, second]),
    }
}

/// Whether `text` is just one record.
pub(crate) fn is_single(text: &str) -> bool {
    let mut input = Input::new(text);
    read(&mut input, "a record", ANY, |_| false).is_ok() && peek(&mut input).is_none()
}

/// A record of `length` random letters.
pub(crate) fn generate(
    name: &str,
    letters: [char; 4],
    length: usize,
    random: &mut Random,
) -> String {
    let mut record = format!(">{name}");
    for position in 0..length {
        if position % 60 == 0 {
            record.push('\n');
        }
        record.push(random.pick(&letters));
    }
    record + "\n"
}

/// Two records of random DNA.
pub(crate) fn generate_pair(length: usize, random: &mut Random) -> String {
    ["first", "second"].map(|name| generate(name, ['A', 'C', 'G', 'T'], length, random)).concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(input: &mut Input) -> Result<Vec<u8>, InputError> {
        read(input, "a record", ANY, |_| false)
    }

    #[test]
    fn layout_makes_no_difference() {
        let mut input = Input::new("\n> a, b\r\nAC\r\n\r\n g t \r\u{feff}>\n >c\nN");
        let records = [(); 3].map(|()| record(&mut input).unwrap());
        assert_eq!(records, [&b"ACGT"[..], b"", b"N"]);
    }

    #[test]
    fn comments_gaps_and_a_last_stop_are_dropped() {
        let mut input = Input::new("# made by hand\n;old\n>a\n;note\nA-C..\n# more\nG*-\n;end");
        assert_eq!(record(&mut input).unwrap(), b"ACG");
        assert_eq!(peek(&mut input), None);
    }

    #[test]
    fn anything_else_but_a_letter_is_refused() {
        for (text, message) in [
            (">a\nAC\nG1U", "line 3: expected a letter, found `1`"),
            (">a\nM*\nK", "line 2: expected a letter (a `*` can only come last), found `*`"),
            (">a\nAŁ", "line 2: expected a letter, found `Ł`"),
            ("ACGU", "line 1: expected a record, which starts with a `>` line, found `ACGU`"),
        ] {
            assert_eq!(record(&mut Input::new(text)).unwrap_err().to_string(), message);
        }
    }
}
