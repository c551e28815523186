//! The knapsack of task D, with a huge capacity and small values. So find the least size that gives
//! each total value, and read off the greatest total that fits.

use dp_engine::cli::Input;
use dp_engine::{Block, Min, layered};

use crate::common::{Answer, rows};

pub fn solve(input: &mut Input) -> Answer {
    let count = input.number("the number of items", ..=100)?;
    let capacity = input.number("the capacity", 0..)?;
    let items = rows(input, count, [("a size", 0..=1_000_000_000), ("a value", 0..=1000)])?;

    // A state is the value that is still to gain.
    let total: usize = items.iter().map(|[_, value]| value).sum();
    let frame = layered(count, 0).or_from(1..=total).over(0..=total).ending_at(0);
    let knapsack = frame.minimize(|item, steps| {
        let [size, value] = items[item];
        steps.keep();
        steps.block(Block::all().down(0, value), size);
    });
    // Only the first layer is read, so a table of checkpoints will do.
    let table = knapsack.run().memory_limit(16 << 20).table(&Min)?;
    for value in (1..=total).rev() {
        if let Some(size) = table.value(&(0, value))?
            && size.get()? <= Some(capacity)
        {
            return Ok(value.to_string());
        }
    }
    Ok("0".into())
}
