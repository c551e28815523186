use dp_engine::{Block, Goal, Layered, Problem, Run, Space, Steps};

struct Shifts {
    pay: Vec<i64>,
    limit: usize,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
struct Work(usize);

impl Problem for Shifts {
    type State = usize;
    type Move = Work;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Shifts {
    fn layers(&self) -> usize {
        self.pay.len()
    }

    fn start(&self) -> usize {
        0
    }

    fn space(&self, _day: usize) -> Option<impl Space<usize>> {
        Some(0..=self.limit)
    }

    fn steps(&self, day: usize, steps: &mut impl Steps<Self>) {
        // Work: every streak under the limit goes up by one.
        steps.block(Block::all().on(0, ..self.limit).up(0, 1), self.pay[day], |_| Work(day));
        // Rest: every streak goes back to 0.
        steps.block(Block::all().set(0, 0), 0, |_| None);
    }
}
