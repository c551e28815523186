//! Count the paths from the top left cell of a grid to the bottom right one that go right or down
//! and enter no wall.

use dp_engine::cli::Input;
use dp_engine::{Grid, recurrence};

use crate::common::{Answer, MODULUS};

pub fn solve(input: &mut Input) -> Answer {
    let height = input.number("the height", 1..)?;
    let (width, mut rows) = (input.number("the width", 1..)?, Vec::new());
    while rows.len() < height {
        let row = input.word("a row")?;
        if row.len() != width || !row.bytes().all(|cell| cell == b'.' || cell == b'#') {
            let expected = format_args!("a row of {width} cells, `.` or `#`");
            return Err(input.expected(expected, row).into());
        }
        rows.push(row.as_bytes().to_vec());
    }

    let frame = recurrence([height - 1, width - 1]).over(Grid::new([height, width]));
    let paths = frame.count(|&[row, column], moves| match [row, column] {
        _ if rows[row][column] == b'#' => {}
        [0, 0] => moves.end(()),
        [0, _] => moves.to([0, column - 1], ()),
        [_, 0] => moves.to([row - 1, 0], ()),
        _ => {
            moves.to([row - 1, column], ());
            moves.to([row, column - 1], ());
        }
    });
    Ok(paths.modulo(MODULUS)?.to_string())
}
