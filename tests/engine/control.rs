//! Random control problems against plain value iteration.

use std::ops::Range;

use dp_engine::{
    Actions, Block, Control, Error, Goal, Grid, Matrix, Position, Problem, Random, Run, Space,
    Storage, Turns, control,
};

use crate::oracle::below;

type Cell = [usize; 3];

/// What an action does on one axis.
#[derive(Clone, Copy)]
enum Motion {
    Shift(isize),
    Set(usize),
}

enum Form {
    Constant(f64),
    /// A reward for each cell.
    Varying(Vec<f64>),
    Stop(f64),
    Shifts {
        offsets: Vec<isize>,
        rewards: Vec<f64>,
    },
    Window {
        axis: usize,
        ends: Vec<Range<usize>>,
        rewards: Vec<f64>,
        targets: Vec<f64>,
    },
}

struct Call {
    covers: [Range<usize>; 3],
    motions: [Motion; 3],
    form: Form,
}

enum Turn {
    Choose(Vec<Call>),
    Oppose(Vec<Call>),
    Chance { axis: usize, rows: Vec<Vec<f64>>, matrix: Matrix<f64> },
    Draw(Vec<f64>, Vec<Vec<Call>>),
}

/// A problem whose stages take turns among a few lists of turns.
struct Plant<const MAXIMIZES: bool> {
    grid: Cell,
    horizon: Option<usize>,
    discount: f64,
    stages: Vec<Vec<Turn>>,
    terminals: Vec<f64>,
}

/// The numbers of the blocks come after those of any window or shifts.
const FIRST_BLOCK: usize = 250;

fn distribution(random: &mut Random, length: usize) -> Vec<f64> {
    let mut shares = Vec::from_iter((0..length).map(|_| random.pick(&[0.0, 1.0, 2.0, 7.0])));
    shares[below(random, length)] += 1.0;
    let sum: f64 = shares.iter().sum();
    shares.iter().map(|share| share / sum).collect()
}

fn rewards(random: &mut Random, length: usize) -> Vec<f64> {
    (0..length).map(|_| random.number(0..=1 << 30) as f64 / 53e6 - 8.0).collect()
}

/// Some calls, the first of which gives every cell an action. `worst` is the reward that is no action.
fn calls(random: &mut Random, grid: Cell, may_stop: bool, worst: f64) -> Vec<Call> {
    let size = grid.iter().product();
    let whole = grid.map(|side| 0..side);
    let motions = [Motion::Shift(0); 3];
    let mut calls =
        vec![Call { covers: whole, motions, form: Form::Varying(rewards(random, size)) }];
    let mut has_numbered = false;
    for _ in 0..below(random, 6) {
        let covers = grid.map(|side| match below(random, 3) {
            0 => below(random, side)..1 + below(random, side + 1),
            _ => 0..side,
        });
        let mut motions = grid.map(|side| match below(random, 5) {
            0 => Motion::Set(below(random, side)),
            1 | 2 => Motion::Shift(below(random, 2 * side) as isize - side as isize),
            _ => Motion::Shift(0),
        });
        let form = match below(random, 7) {
            0 if may_stop => Form::Stop(3.0 * rewards(random, 1)[0]),
            1 => {
                let mut own = rewards(random, size);
                own[below(random, size)] = worst;
                Form::Varying(own)
            }
            2 | 3 if !std::mem::replace(&mut has_numbered, true) => {
                let (axis, order) = (below(random, 3), below(random, 3));
                let (side, length) = (grid[axis], 1 + below(random, 5));
                let window = |from| {
                    let start = [from, side - 1 - from, below(random, side)][order];
                    start.saturating_sub(1)..start + length
                };
                let ends = (0..side).map(window).collect();
                let targets = if order == 1 { Vec::new() } else { rewards(random, side) };
                motions[axis] = Motion::Shift(0);
                Form::Window { axis, ends, rewards: rewards(random, side), targets }
            }
            4 if !std::mem::replace(&mut has_numbered, true) => {
                let reach = grid[2] as i64 + 1;
                let offsets = Vec::from_iter(
                    (0..below(random, 9)).map(|_| random.number(-reach..=reach) as isize),
                );
                let mut rewards = rewards(random, offsets.len());
                rewards.iter_mut().skip(5).for_each(|own| *own = worst);
                motions[2] = Motion::Shift(0);
                Form::Shifts { offsets, rewards }
            }
            _ => Form::Constant(rewards(random, 1)[0]),
        };
        calls.push(Call { covers, motions, form });
    }
    calls
}

impl<const MAXIMIZES: bool> Plant<MAXIMIZES> {
    fn random(seed: u64, horizon: Option<usize>, discount: f64) -> Self {
        let random = &mut Random::new(seed);
        let mut grid = [0; 3].map(|_| 1 + below(random, 3));
        grid[below(random, 3)] = random.pick(&[2, 7, 8, 9, 17, 35]);
        let may_stop = below(random, 2) == 0;
        let worst = if MAXIMIZES { f64::NEG_INFINITY } else { f64::INFINITY };
        let turn = |random: &mut Random| match below(random, 5) {
            0 => Turn::Oppose(calls(random, grid, may_stop, -worst)),
            1 | 2 => {
                let axis = below(random, 3);
                let rows =
                    Vec::from_iter((0..grid[axis]).map(|_| distribution(random, grid[axis])));
                let keeps_zeros = below(random, 2) == 0;
                let entry = |from: usize, to: usize| {
                    Some(rows[from][to]).filter(|&own| keeps_zeros || own > 0.0)
                };
                Turn::Chance { axis, matrix: Matrix::from_fn(grid[axis], grid[axis], entry), rows }
            }
            3 => Turn::Draw(
                distribution(random, 3),
                (0..3).map(|_| calls(random, grid, may_stop, worst)).collect(),
            ),
            _ => Turn::Choose(calls(random, grid, may_stop, worst)),
        };
        let stages =
            (0..2).map(|_| (0..1 + below(random, 3)).map(|_| turn(random)).collect()).collect();
        Self { grid, horizon, discount, stages, terminals: rewards(random, grid.iter().product()) }
    }

    fn index(&self, [a, b, c]: Cell) -> usize {
        (a * self.grid[1] + b) * self.grid[2] + c
    }

    fn every_cell(&self) -> Vec<Cell> {
        let [a, b, c] = self.grid;
        (0..a * b * c).map(|index| [index / (b * c), index / c % b, index % c]).collect()
    }

    fn state(&self, calls: &[Call], actions: &mut Actions<Cell>) {
        for (action, Call { covers, motions, form }) in (FIRST_BLOCK..).step_by(3).zip(calls) {
            let block = (0..3).fold(Block::all(), |block, axis| match motions[axis] {
                Motion::Shift(amount) => block.on(axis, covers[axis].clone()).shift(axis, amount),
                Motion::Set(to) => block.on(axis, covers[axis].clone()).set(axis, to).clipped(),
            });
            match form {
                Form::Constant(reward) => actions.block(action, block, *reward),
                Form::Shifts { offsets, rewards } => actions.shifts(block, offsets, rewards),
                Form::Stop(reward) => {
                    let block = (0..3)
                        .fold(Block::all(), |block, axis| block.on(axis, covers[axis].clone()));
                    actions.block(action, block.stop(), *reward);
                }
                Form::Varying(own) => {
                    actions.varying(action, block, |cell| own[self.index(cell)..].iter().copied())
                }
                Form::Window { axis, ends, rewards, targets } => {
                    actions.window(
                        block,
                        *axis,
                        |from| ends[from].clone(),
                        |from| rewards[from],
                        targets,
                    );
                }
            }
        }
    }

    /// The number and the worth of each action of `cell`, by their definition.
    fn worths(&self, calls: &[Call], cell: Cell, after: &[f64]) -> Vec<(usize, f64)> {
        let mut worths = Vec::new();
        for (action, Call { covers, motions, form }) in (FIRST_BLOCK..).step_by(3).zip(calls) {
            let target = [0, 1, 2].map(|axis| match motions[axis] {
                Motion::Shift(amount) => cell[axis].wrapping_add_signed(amount),
                Motion::Set(to) => to,
            });
            let rest = |to: Cell| {
                (0..3).all(|axis| to[axis] < self.grid[axis]).then(|| after[self.index(to)])
            };
            match form {
                _ if !(0..3).all(|axis| covers[axis].contains(&cell[axis])) => {}
                Form::Stop(reward) => worths.push((action, *reward)),
                Form::Shifts { offsets, rewards } => {
                    for (place, (&offset, reward)) in offsets.iter().zip(rewards).enumerate() {
                        let to = [target[0], target[1], target[2].wrapping_add_signed(offset)];
                        worths.extend(rest(to).map(|rest| (place, reward + rest)));
                    }
                }
                Form::Constant(reward) => {
                    worths.extend(rest(target).map(|rest| (action, reward + rest)))
                }
                Form::Varying(own) => {
                    worths.extend(rest(target).map(|rest| (action, own[self.index(cell)] + rest)))
                }
                Form::Window { axis, ends, rewards, targets } => {
                    for to in ends[cell[*axis]].clone() {
                        let mut target = target;
                        target[*axis] = to;
                        let reward = rewards[cell[*axis]] + targets.get(to).unwrap_or(&0.0);
                        worths.extend(rest(target).map(|rest| (to, reward + rest)));
                    }
                }
            }
        }
        worths
    }

    /// The values before each turn of a stage, from those `after` it. The last row is those, discounted.
    fn back_up(&self, stage: usize, after: &[f64]) -> Vec<Vec<f64>> {
        let mut rows = vec![Vec::from_iter(after.iter().map(|value| self.discount * value))];
        for turn in self.stages[stage % 2].iter().rev() {
            let after = &rows[0];
            let best = |calls: &[Call], cell, most: bool| {
                let worths = self.worths(calls, cell, after).into_iter().map(|own| own.1);
                worths.reduce(if most { f64::max } else { f64::min }).unwrap()
            };
            let value = |cell: Cell| match turn {
                Turn::Choose(calls) => best(calls, cell, MAXIMIZES),
                Turn::Oppose(calls) => best(calls, cell, !MAXIMIZES),
                Turn::Draw(chances, calls) => chances
                    .iter()
                    .zip(calls)
                    .map(|(own, calls)| own * best(calls, cell, MAXIMIZES))
                    .sum(),
                Turn::Chance { axis, rows, .. } => {
                    let moved = |to| [0, 1, 2].map(|own| if own == *axis { to } else { cell[own] });
                    rows[cell[*axis]]
                        .iter()
                        .enumerate()
                        .map(|(to, own)| own * after[self.index(moved(to))])
                        .sum()
                }
            };
            rows.insert(0, self.every_cell().into_iter().map(value).collect());
        }
        rows
    }

    /// Compares the policy of `run` in one stage with the `rows` of its turns, to within `error`.
    fn assert_stage(
        &self,
        case: &str,
        policy: &dp_engine::Policy<Self>,
        stage: usize,
        rows: &[Vec<f64>],
        error: f64,
    ) {
        let assert_near = |own: f64, expected: f64| {
            assert!(
                (own - expected).abs() <= error,
                "{case}, stage {stage}: {own}, not {expected}"
            );
        };
        let values = policy.values(stage).unwrap();
        assert_eq!(values.len(), rows[0].len());
        values.iter().zip(&rows[0]).for_each(|(&own, &expected)| assert_near(own, expected));
        for (turn, stated) in self.stages[stage % 2].iter().enumerate() {
            let (lists, most) = match stated {
                Turn::Choose(calls) => (std::slice::from_ref(calls), MAXIMIZES),
                Turn::Oppose(calls) => (std::slice::from_ref(calls), !MAXIMIZES),
                Turn::Draw(_, calls) => (&calls[..], MAXIMIZES),
                Turn::Chance { .. } => {
                    assert!(matches!(policy.actions(stage, turn), Err(Error::Usage { .. })));
                    continue;
                }
            };
            let actions = policy.actions(stage, turn).unwrap();
            assert_eq!(actions.len(), lists.len() * values.len());
            for (outcome, (calls, actions)) in
                lists.iter().zip(actions.chunks(values.len())).enumerate()
            {
                for (cell, &action) in self.every_cell().into_iter().zip(actions) {
                    let worths = self.worths(calls, cell, &rows[turn + 1]);
                    let best = worths
                        .iter()
                        .map(|own| own.1)
                        .reduce(if most { f64::max } else { f64::min })
                        .unwrap();
                    let outcome = matches!(stated, Turn::Draw(..)).then_some(outcome);
                    let position = Position { stage, turn, outcome, cell };
                    assert_near(policy.value(&position).unwrap().unwrap(), best);
                    for action in [action, policy.best_move(&position).unwrap()] {
                        assert_near(worths.iter().find(|own| own.0 == action).expect(case).1, best);
                    }
                }
            }
        }
    }
}

impl<const MAXIMIZES: bool> Problem for Plant<MAXIMIZES> {
    type State = Position<Cell>;
    type Move = usize;
    type Weight = f64;
    const GOAL: Goal = if MAXIMIZES { Goal::Max } else { Goal::Min };
}

impl<const MAXIMIZES: bool> Control for Plant<MAXIMIZES> {
    type Cell = Cell;

    fn horizon(&self) -> Option<usize> {
        self.horizon
    }

    fn cells(&self) -> impl Space<Cell> {
        Grid::new(self.grid)
    }

    fn first_cell(&self) -> Cell {
        [0; 3]
    }

    fn discount(&self) -> f64 {
        self.discount
    }

    fn terminal(&self, cell: Cell) -> f64 {
        self.terminals[self.index(cell)]
    }

    fn stage(&self, stage: usize, turns: &mut Turns<Cell>) {
        for turn in &self.stages[stage % 2] {
            match turn {
                Turn::Choose(calls) => turns.choose(|actions| self.state(calls, actions)),
                Turn::Oppose(calls) => turns.oppose(|actions| self.state(calls, actions)),
                Turn::Chance { axis, matrix, .. } => turns.chance(*axis, matrix),
                Turn::Draw(chances, calls) => {
                    turns.draw(chances, |outcome, actions| self.state(&calls[outcome], actions))
                }
            }
        }
    }
}

/// Says whether the policy was also found from checkpoints.
fn compare_with_horizon<const MAXIMIZES: bool>(seed: u64) -> bool {
    let stages = [0, 1, 3, 4, 26][seed as usize % 5];
    let plant = Plant::<MAXIMIZES>::random(seed, Some(stages), [1.0, 0.9, 0.0][seed as usize % 3]);
    let (case, run) = (format!("seed {seed}"), Run::game(&plant));
    let whole = run.policy().unwrap();
    let squeezed =
        run.clone().backend(Storage::Dense).memory_limit(whole.stats().peak_bytes() * 11 / 10);
    let squeezed = squeezed
        .policy()
        .ok()
        .filter(|policy| (0..stages).all(|stage| policy.values(stage).is_ok()));
    let mut values = plant.terminals.clone();
    assert_eq!(whole.values(stages).unwrap(), values);
    for stage in (0..stages).rev() {
        let mut rows = plant.back_up(stage, &values);
        if stage < 4 || stage == stages - 1 {
            plant.assert_stage(&case, &whole, stage, &rows, 1e-10);
        }
        if let Some(Ok(own)) = squeezed.as_ref().map(|policy| policy.values(stage)) {
            assert_eq!(own, whole.values(stage).unwrap(), "{case}");
        }
        values = rows.swap_remove(0);
    }
    for storage in [Storage::Auto, Storage::Hash, Storage::Paged] {
        let own = run.clone().backend(storage).solve().unwrap().into_value();
        assert!((own - values[0]).abs() < 1e-10, "{case} on {storage:?}: {own}, not {}", values[0]);
    }
    if stages < 4 {
        run.check().expect(&case);
    }
    squeezed.is_some_and(|policy| policy.stats().reason().contains("checkpoints"))
}

#[test]
fn a_horizon_gives_the_values_and_actions_of_backward_induction() {
    let squeezed = (0..40).filter(|&seed| {
        compare_with_horizon::<true>(seed) | compare_with_horizon::<false>(seed + 100)
    });
    assert!(squeezed.count() > 2);
}

fn compare_for_ever<const MAXIMIZES: bool>(seed: u64) {
    let plant = Plant::<MAXIMIZES>::random(seed, None, [0.0, 0.5, 0.9][seed as usize % 3]);
    let mut values = vec![0.0; plant.terminals.len()];
    for _ in 0..[1, 50, 300][seed as usize % 3] {
        values = plant.back_up(0, &values).swap_remove(0);
    }
    let largest = values.iter().fold(1e-3, |most, value| value.abs().max(most));
    let (case, run) = (format!("seed {seed}"), Run::game(&plant));
    plant.assert_stage(
        &case,
        &run.policy().unwrap(),
        0,
        &plant.back_up(0, &values),
        2e-9 * largest,
    );
    run.check().expect(&case);
}

#[test]
fn a_stage_that_repeats_for_ever_gives_the_limit_of_value_iteration() {
    for seed in 0..18 {
        compare_for_ever::<true>(seed);
        compare_for_ever::<false>(seed + 100);
    }
}

#[test]
fn a_high_discount_takes_far_fewer_sweeps_than_plain_iteration() {
    // Plain value iteration takes over 20,000 sweeps for nine digits at this discount.
    let mut total = 0;
    for seed in 0..60 {
        let plant = Plant::<true>::random(seed, None, 0.999);
        let policy = Run::game(&plant).policy().unwrap();
        let values = policy.values(0).unwrap();
        let sweeps = policy.stats().states() as usize / (values.len() * plant.stages[0].len());
        assert!(sweeps < 2500, "seed {seed}: {sweeps} sweeps");
        total += sweeps;
        let largest = values.iter().fold(0.0, |most, value| value.abs().max(most));
        for (own, next) in values.iter().zip(&plant.back_up(0, &values)[0]) {
            assert!((own - next).abs() <= 2e-9 * largest, "seed {seed}");
        }
    }
    assert!(total < 60 * 150, "{total} sweeps in all");
    // A ring never forgets where it began. It pays 1 in cell 0.
    let ring = control(0..12_usize, 0).discount(0.999).maximize(|_, turns| {
        turns.choose(|actions| {
            actions.block(0, Block::all().down(0, 1), 0.0);
            actions.block(0, Block::all().on(0, ..1).set(0, 11), 1.0);
        });
    });
    let value = ring.solve().unwrap();
    assert!((value.value() * (1.0 - 0.999_f64.powi(12)) - 1.0).abs() < 1e-9);
    assert!(value.stats().states() < 12 * 200);
}
