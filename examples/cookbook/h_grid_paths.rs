//! Count the paths from the top left cell of a grid to the bottom right one that go right or down
//! and enter no wall.

use dp_engine::cli::Input;
use dp_engine::{Goal, Grid, Moves, Problem, Run, Space, Transition};

use crate::common::{Answer, modulo};

struct Maze {
    rows: Vec<Vec<u8>>,
}

impl Problem for Maze {
    type State = [usize; 2]; // the row and the column
    type Move = char; // the direction
    type Weight = i64;
    const GOAL: Goal = Goal::Any;
}

impl Transition for Maze {
    fn roots(&self) -> Vec<[usize; 2]> {
        vec![[self.rows.len() - 1, self.rows[0].len() - 1]]
    }

    fn space(&self) -> Option<impl Space<[usize; 2]>> {
        Some(Grid::new([self.rows.len(), self.rows[0].len()]))
    }

    fn moves(&self, &[row, column]: &[usize; 2], moves: &mut impl Moves<Self>) {
        if self.rows[row][column] == b'#' {
            return;
        }
        if [row, column] == [0, 0] {
            moves.add(None, 0, &[]);
        }
        if row > 0 {
            moves.add('v', 0, &[[row - 1, column]]);
        }
        if column > 0 {
            moves.add('>', 0, &[[row, column - 1]]);
        }
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let height = input.number("the height", 1..)?;
    let (width, mut rows) = (input.number("the width", 1..)?, Vec::new());
    while rows.len() < height {
        let row = input.word("a row")?;
        if row.len() != width || !row.bytes().all(|cell| cell == b'.' || cell == b'#') {
            return Err(input
                .expected(format_args!("a row of {width} cells, `.` or `#`"), row)
                .into());
        }
        rows.push(row.into());
    }
    Ok(Run::tabulate(&Maze { rows }).value(&modulo())?.value().to_string())
}
