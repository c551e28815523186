//! The knapsack of task D, with a huge capacity and small values. So find the least size that gives
//! each total value, and read off the greatest total that fits.

use dp_engine::cli::Input;
use dp_engine::{Block, Goal, Layered, Min, Problem, Run, Space, Starts, Steps};

use crate::common::{Answer, rows};

struct Knapsack {
    /// The value of all items together.
    total: usize,
    /// The size and the value of each.
    items: Vec<[usize; 2]>,
}

impl Problem for Knapsack {
    type State = usize; // the value still to gain
    type Move = usize; // the item packed
    type Weight = i64;
    const GOAL: Goal = Goal::Min;
}

impl Layered for Knapsack {
    fn layers(&self) -> usize {
        self.items.len()
    }

    fn starts(&self, starts: &mut Starts<Self>) {
        (0..=self.total).for_each(|value| starts.at(None, 0, value));
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..=self.total)
    }

    fn steps(&self, item: usize, steps: &mut impl Steps<Self>) {
        let [size, value] = self.items[item];
        steps.block(Block::all(), 0, |_| None);
        steps.block(Block::all().down(0, value), size as i64, |_| item);
    }

    fn finish(&self, &wanted: &usize) -> Option<i64> {
        (wanted == 0).then_some(0)
    }
}

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of items", ..=100)?;
    let capacity = input.number("the capacity", 0..)?;
    let items = rows(input, count, [("a size", 0..=1_000_000_000), ("a value", 0..=1000)])?;
    let knapsack = Knapsack { total: items.iter().map(|[_, value]| value).sum(), items };
    // Only the first layer is read, so a table of checkpoints will do.
    let table = Run::layered(&knapsack).memory_limit(16 << 20).table(&Min)?;
    for value in (1..=knapsack.total).rev() {
        if let Some(size) = table.value(&(0, value))?
            && size.get()? <= Some(capacity)
        {
            return Ok(value.to_string());
        }
    }
    Ok("0".into())
}
