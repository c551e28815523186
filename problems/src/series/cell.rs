//! What one cell of a table holds, and the ways in which a number is written.

use std::ops::Range;

use dp_engine::cli::Decimal;

/// What people and programs write for a value that is not there.
const MISSING: [&str; 12] =
    ["nan", "-nan", "na", "n/a", "n.a.", "<na>", "null", "\\N", "none", "inf", "-inf", "infinity"];
/// The years that a header is taken to name.
pub(super) const YEARS: Range<i32> = 1800..2100;
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// A number may have a unit of this many letters. With more, the cell is a name such as `2m height`.
const UNIT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Empty,
    /// The mark of a missing value, or a spreadsheet's error.
    Missing,
    Number,
    /// Meant as a number, but not one: `12%`, `$5` or `1..5`.
    Malformed,
    /// A date or a time.
    Date,
    Word,
}

impl Kind {
    #[inline]
    pub fn of(cell: &str) -> Self {
        if cell.is_empty() {
            Self::Empty
        } else if is_number(cell) {
            Self::Number
        } else if is_date(cell) {
            Self::Date
        } else if is_missing(cell) {
            Self::Missing
        } else if cell.chars().find(|mark| mark.is_alphanumeric()).is_some_and(char::is_numeric)
            && cell.chars().filter(|mark| mark.is_alphabetic()).count() <= UNIT
        {
            Self::Malformed
        } else {
            Self::Word
        }
    }

    /// Whether the cell is meant as a number.
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Malformed)
    }

    pub fn is_label(self) -> bool {
        matches!(self, Self::Date | Self::Word)
    }
}

/// The decimal mark. The other one may divide thousands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mark {
    Point,
    Comma,
}

impl Mark {
    /// The number in `cell` as a program writes it, if it is one under this mark.
    pub fn respell(self, cell: &str) -> Option<String> {
        let (decimal, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let is_divider = |mark| mark == other || " '’".contains(mark) || is_group_space(mark);
        let is_part =
            |mark: char| mark.is_ascii_digit() || "+-−–.,eE".contains(mark) || is_divider(mark);
        let cell = cell.chars().all(is_part).then(|| cell.replace(['−', '–'], "-"))?;
        let unsigned = cell.strip_prefix(['+', '-']).unwrap_or(&cell);
        let (whole, fraction) = unsigned.split_at(unsigned.find(decimal).unwrap_or(unsigned.len()));
        if let Some(divider) = whole.chars().find(|&mark| is_divider(mark)) {
            let (first, later) = whole.split_once(divider)?;
            let is_group = |group: &str| group.bytes().all(|digit| digit.is_ascii_digit());
            let is_grouped = (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && is_group(first)
                && later.split(divider).all(|group| group.len() == 3 && is_group(group));
            is_grouped.then_some(())?;
        }
        (!fraction.contains(other)).then_some(())?;
        let sign = &cell[..cell.len() - unsigned.len()];
        let plain =
            [sign, &whole.replace(is_divider, ""), &fraction.replace(decimal, ".")].concat();
        plain.parse::<f64>().is_ok_and(f64::is_finite).then_some(plain)
    }
}

/// Whether the cell is a number under either mark.
#[inline]
pub(super) fn is_number(cell: &str) -> bool {
    Decimal::from_word(cell).is_some()
        || [Mark::Point, Mark::Comma].iter().any(|mark| mark.respell(cell).is_some())
}

/// The spaces that typography puts between groups of digits.
pub(super) fn is_group_space(mark: char) -> bool {
    matches!(mark, '\u{a0}' | '\u{2007}' | '\u{2009}' | '\u{202f}')
}

/// Whether the cell could be a spreadsheet's error in some language: `#` and capitals, as in `#NV`.
pub(super) fn is_error(cell: &str) -> bool {
    cell.starts_with('#')
        && cell.contains(char::is_uppercase)
        && !cell.contains(|mark: char| mark.is_lowercase() || mark.is_whitespace())
}

/// Whether the cell stands for a missing value, by a word or by marks such as `..`. Three dashes are a
/// line under a header.
fn is_missing(cell: &str) -> bool {
    is_error(cell)
        || cell.starts_with("Err:")
        || MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
        || cell.chars().all(|mark| ".…:?*#-–—".contains(mark)) && !cell.contains("---")
}

/// Whether a number begins or ends with a year, as `1871`, `20240113` and `01.2024` do.
pub(super) fn has_year(number: &str) -> bool {
    let is_year = |digits: Option<&str>| matches!(digits.map(str::parse), Some(Ok(1000..2200)));
    let after_month = number.split_once('.').filter(|(month, _)| month.len() <= 2);
    is_year(number.get(..4)) || is_year(after_month.map(|(_, year)| year))
}

/// Whether a cell that is no number is a date or a time, in any order of its parts.
fn is_date(cell: &str) -> bool {
    let after = cell.trim_start_matches(|mark: char| mark.is_ascii_digit());
    let mut marks = after.chars();
    let is_numeric = match (marks.next(), marks.next()) {
        _ if after.len() == cell.len() => false,
        // A day, a month in any language, and a year.
        _ if matches!(Vec::from_iter(cell.split(' '))[..], [day, month, year]
            if day.len() <= 3 && month.starts_with(char::is_alphabetic) && has_year(year)) =>
        {
            true
        }
        (Some('-' | '/' | ':'), Some(next)) => next.is_alphanumeric(),
        (Some('.'), _) => {
            let close = cell.replace(". ", ".");
            let parts = close.split(' ').next().unwrap_or_default().split('.');
            matches!(
                Vec::from_iter(parts.map(str::len))[..],
                [1 | 2, 1 | 2, 0 | 2 | 4] | [4, 2, 2] | [4, 2, 2, 0]
            )
        }
        (Some(_), _) => {
            has_year(cell) && after.trim_start().starts_with(['Q', 'W', 'M', 'H', 'T', '年', '년'])
        }
        (None, _) => false,
    };
    let is_month = |word: &str| {
        word.get(..3).is_some_and(|start| MONTHS.iter().any(|own| start.eq_ignore_ascii_case(own)))
    };
    let mut words = cell.split(|mark: char| !mark.is_alphabetic());
    is_numeric || cell.contains(|mark: char| mark.is_ascii_digit()) && words.any(is_month)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_kinds_apart() {
        for (kind, cells) in [
            (Kind::Number, "5|-.5|1e-5|−1.5|1,5|1.234,5|1,234,567|1 200|1'200.5|01.2024"),
            (Kind::Missing, "NaN|n/a|#N/A|#ЗНАЧ!|#¡DIV/0!|-|inf|..|:|Err:502"),
            (Kind::Malformed, "12%|$5|(3.5)|3.5-|1..5|1.2.3|5 kg|1,23,4|5 2|１２|1e999"),
            (
                Kind::Date,
                "2024-01-13|1/31/24|31.01.2024|1. 1. 2020|2020. 01. 01.|10:30|13 Jan 2024|Jan-24|1990Q1|2024年1月",
            ),
            (Kind::Word, "sales|% change|Na (mmol/L)|2m height|PM2.5|Week 1|May|#a"),
        ] {
            cells.split('|').for_each(|cell| assert_eq!(Kind::of(cell), kind, "{cell}"));
        }
    }

    #[test]
    fn each_mark_has_its_own_reading() {
        let readings = |cell| [Mark::Point, Mark::Comma].map(|mark| mark.respell(cell));
        let number = |text: &str| Some(text.to_owned());
        assert_eq!(readings("1,234"), [number("1234"), number("1.234")]);
        assert_eq!(readings("0,234"), [None, number("0.234")]);
        assert_eq!(readings("−1.234,5"), [None, number("-1234.5")]);
        assert_eq!(readings("1,5E−3"), [None, number("1.5E-3")]);
        assert_eq!(readings("1.234 567"), [None, None]);
    }
}
