//! FASTA, which the sequence problems share.

use std::fmt::Display;
use std::rc::Rc;

use dp_engine::Random;
use dp_engine::cli::{Input, InputError, Record, RecordReader};

/// What a record may hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Letters {
    /// A bit for each allowed letter, at its [`place`].
    pub allowed: u32,
    pub what: &'static str,
}

pub(crate) const ANY: Letters = Letters { allowed: u32::MAX, what: "a letter" };
/// The letters from `A` to `Z`, and `*` for a stop.
pub(crate) const LETTERS: usize = 27;

/// The place of an upper-case letter or `*` among the [`LETTERS`].
#[inline]
pub(crate) fn place(letter: u8) -> usize {
    usize::from(letter.wrapping_sub(b'A')).min(LETTERS - 1)
}

pub(crate) struct Sequence<'a> {
    /// The first word of the header.
    pub name: Option<&'a str>,
    /// The letters, in upper case.
    pub letters: Vec<u8>,
}

/// The next line that is not a comment, without reading it.
pub(crate) fn peek<'a>(input: &mut Input<'a>) -> Option<&'a str> {
    loop {
        match input.allow_comments().clone().text() {
            Some(line) if line.starts_with(';') => input.text(),
            line => return line,
        };
    }
}

/// Reads a record. It ends before a line that `ends` it.
pub(crate) fn read<'a>(
    input: &mut Input<'a>,
    what: impl Display,
    alphabet: Letters,
    ends: fn(&str) -> bool,
) -> Result<Sequence<'a>, InputError> {
    let what = format_args!("{what}, which starts with a `>` line");
    let header = match peek(input).and_then(|_| input.text()) {
        Some(line) => line.strip_prefix('>').ok_or_else(|| input.expected(what, line))?,
        None => input.word(what)?,
    };
    let (mut letters, mut stop) = (Vec::new(), None);
    while peek(input).is_some_and(|line| !line.starts_with('>') && !ends(line)) {
        read_line(input, alphabet, &mut letters, &mut stop)?;
    }
    if letters.is_empty() {
        const REMEDY: &str = "the record is empty: its letters go on the lines after its `>` line";
        if let Some(word) = sequence_in(header) {
            return Err(input.expected("no sequence in the header", word).because(REMEDY));
        }
        input.warn(REMEDY);
    }
    Ok(Sequence { name: header.split_whitespace().next(), letters })
}

/// A word of a header that looks like a sequence: some bases, a few more capitals, or many letters. A
/// name needs twice as many.
fn sequence_in(header: &str) -> Option<&str> {
    let words = header.trim().split(|mark: char| mark.is_whitespace() || ",;|".contains(mark));
    words.enumerate().find_map(|(place, word)| {
        let letters = word.trim_end_matches('*').as_bytes();
        let fewest = match letters {
            _ if letters.iter().all(|letter| b"ACGTUN".contains(&letter.to_ascii_uppercase())) => 4,
            _ if letters.iter().all(u8::is_ascii_uppercase) => 6,
            _ if letters.iter().all(u8::is_ascii_alphabetic) => 16,
            _ => return None,
        };
        (letters.len() >= if place == 0 { 2 * fewest } else { fewest }).then_some(word)
    })
}

/// Adds the letters of a line. `stop` is a `*` that is held back, since it is no letter if it comes last.
pub(crate) fn read_line<'a>(
    input: &mut Input<'a>,
    alphabet: Letters,
    letters: &mut Vec<u8>,
    stop: &mut Option<&'a str>,
) -> Result<(), InputError> {
    let line = input.text().unwrap_or_default();
    // The letters, and the copy that a problem makes of them.
    input.charge::<[u8; 2]>(line.len())?;
    // Nearly every line is letters alone, which need no more than this.
    let is_allowed =
        |mark: u8| mark.is_ascii_alphabetic() & (alphabet.allowed >> place(mark & !0x20) & 1 == 1);
    if stop.is_none() && line.bytes().fold(true, |all, mark| all & is_allowed(mark)) {
        letters.extend(line.bytes().map(|mark| mark.to_ascii_uppercase()));
        return Ok(());
    }
    let mut add = |found: &str| match *found.as_bytes() {
        [letter @ (b'A'..=b'Z' | b'a'..=b'z' | b'*')]
            if alphabet.allowed >> place(letter.to_ascii_uppercase()) & 1 == 1 =>
        {
            letters.push(letter.to_ascii_uppercase());
            Ok(())
        }
        _ => Err(input.expected(alphabet.what, found)),
    };
    for (at, mark) in line.char_indices() {
        if matches!(mark, '-' | '.') || mark.is_whitespace() {
            continue;
        }
        let found = &line[at..at + mark.len_utf8()];
        stop.take().map_or(Ok(()), &mut add)?;
        match mark {
            '*' => *stop = Some(found),
            _ => add(found)?,
        }
    }
    Ok(())
}

/// Reads the only two records.
pub(crate) fn read_pair(input: &mut Input, alphabet: Letters) -> Result<[Vec<u8>; 2], InputError> {
    let first = read(input, "the first of two FASTA records", alphabet, |_| false)?;
    let second = read(input, "the second of two FASTA records", alphabet, |_| false)?;
    match peek(input) {
        Some(third) => Err(input
            .expected("no more than two FASTA records", third)
            .because("to compare one record with many, use `solve --query FILE`")),
        None => Ok([first.letters, second.letters]),
    }
}

/// Reads one record as the query. `pair` makes an instance of each other record and that one.
pub(crate) fn read_query<P: 'static>(
    input: &mut Input,
    alphabet: Letters,
    pair: impl Fn([Vec<u8>; 2]) -> P + Clone + 'static,
) -> Result<RecordReader<P>, InputError> {
    let query = Rc::new(read(input, "a FASTA record", alphabet, |_| false)?.letters);
    Ok(RecordReader::new(move |input| {
        let Sequence { name, letters } = read(input, "a FASTA record", alphabet, |_| false)?;
        input.charge::<u8>(query.len())?;
        Ok(Record { name: name.map(String::from), instance: pair([letters, query.to_vec()]) })
    }))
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
        read(input, "a record", ANY, |_| false).map(|record| record.letters)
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
    fn an_inner_stop_is_a_letter_and_a_header_is_its_whole_line() {
        let text = ">a\u{2028}b\u{85}c\u{b}d\u{c}e\nM*\nK**";
        assert_eq!(record(&mut Input::new(text)).unwrap(), b"M*K*");
    }

    #[test]
    fn an_empty_record_may_not_have_its_letters_in_the_header() {
        for header in [">a acgt", ">a\tMKTWQN*", ">ACGTACGT", ">a,b|GATTACA"] {
            assert!(record(&mut Input::new(header)).is_err(), "{header}");
        }
        for header in [">", ">TACT", ">P69905 hypothetical protein", ">b EMPTY"] {
            assert_eq!(record(&mut Input::new(header)).unwrap(), b"", "{header}");
        }
    }

    #[test]
    fn anything_else_but_a_letter_is_refused() {
        for (text, message) in [
            (">a\nAC\nG1U", "line 3: expected a letter, found `1`"),
            (">a\nAŁ", "line 2: expected a letter, found `Ł`"),
            ("ACGU", "line 1: expected a record, which starts with a `>` line, found `ACGU`"),
        ] {
            assert_eq!(record(&mut Input::new(text)).unwrap_err().to_string(), message);
        }
    }
}
