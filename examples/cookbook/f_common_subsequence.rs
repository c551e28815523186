//! Find a longest string that is a subsequence of two given ones.

use dp_engine::cli::Input;
use dp_engine::{Step, lattice};

use crate::common::Answer;

pub fn solve(input: &mut Input) -> Answer {
    let first = Vec::from_iter(input.word("the first string")?.chars());
    let second = Vec::from_iter(input.word("the second string")?.chars());

    let common = lattice(first.len(), second.len()).maximize(|steps| {
        steps.pairs([1, 1], &first, &second, |a, b| (a == b).then_some(1));
        steps.step(Step::by([1, 0]).or([0, 1]), 0);
    });
    let path = common.witness()?.unwrap_or_default();
    let kept = path.windows(2).filter(|step| step[0].i < step[1].i && step[0].j < step[1].j);
    Ok(kept.map(|step| first[step[0].i]).collect())
}
