//! Count the paths from the top left cell of a grid to the bottom right one that go right or down
//! and enter no wall. A step out of a wall has the factor 0.

use dp_engine::cli::Input;
use dp_engine::{Block, Factor, Goal, Layered, Problem, Run, Space, Steps};

use crate::common::{Answer, modulo};

struct Maze {
    /// 1 for a free cell and 0 for a wall, row by row.
    open: Vec<Vec<Factor<u8>>>,
}

impl Problem for Maze {
    type State = usize; // the column
    type Move = (usize, usize); // the row that is left, and the column
    type Weight = Factor<u8>;
    const GOAL: Goal = Goal::Any;
}

impl Layered for Maze {
    fn layers(&self) -> usize {
        self.open.len()
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..=self.open[0].len())
    }

    fn steps(&self, row: usize, steps: &mut impl Steps<Self>) {
        let (cells, range) = (Block::all().on(0, ..self.open[row].len()), || Factor(0)..=Factor(1));
        let open = |column| self.open[row][column..].iter().copied();
        steps.varying(cells, range(), open, |column| (row, column));
        steps.varying(cells.up(0, 1).within(), range(), open, |_| None);
    }

    fn finish(&self, &column: &usize) -> Option<Factor<u8>> {
        (column + 1 == self.open[0].len()).then_some(Factor(1))
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let height = input.number("the height", 1..=1000)?;
    let (width, mut open) = (input.number("the width", 1..=1000)?, Vec::new());
    while open.len() < height {
        let row = input.word("a row")?;
        if row.len() != width || !row.bytes().all(|cell| cell == b'.' || cell == b'#') {
            return Err(input
                .expected(format_args!("a row of {width} cells, `.` or `#`"), row)
                .into());
        }
        open.push(row.bytes().map(|cell| Factor((cell == b'.').into())).collect());
    }
    Ok(Run::layered(&Maze { open }).value(&modulo().weighted())?.value().to_string())
}
