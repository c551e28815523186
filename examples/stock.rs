//! Stock control under random demand. Each morning a shop may order goods, which come at once; then
//! the day's customers buy what they can. It prints the policy that earns the most on average.

use dp_engine::{Game, Goal, Grid, Problem, Result, Run, Space, Turn};

const MORNING: usize = 0;
const OPEN: usize = 1;

struct Shop {
    days: usize,
    room: usize,
    /// The probability of each demand, from 0 up.
    demand: Vec<f64>,
    /// The price of a sale, and the costs of a unit, of an order and of keeping a unit overnight.
    price: f64,
    unit: f64,
    order: f64,
    keeping: f64,
}

impl Problem for Shop {
    type State = [usize; 3]; // the day, the time of day, and the units held
    type Move = usize; // the units ordered
    type Weight = f64;
    const GOAL: Goal = Goal::Max;
}

impl Game for Shop {
    fn start(&self) -> [usize; 3] {
        [0, MORNING, 0]
    }

    fn space(&self) -> Option<impl Space<[usize; 3]>> {
        Some(Grid::new([self.days + 1, 2, self.room + 1]))
    }

    fn turn(&self, &[day, time, held]: &[usize; 3], turn: &mut impl Turn<Self>) {
        if day == self.days {
            turn.end(0.0);
        } else if time == MORNING {
            for units in 0..=self.room - held {
                let cost = if units > 0 { self.order + self.unit * units as f64 } else { 0.0 };
                turn.choose(units, -cost, [day, OPEN, held + units]);
            }
        } else {
            for (asked, &probability) in self.demand.iter().enumerate() {
                let (sold, left) = (asked.min(held), held.saturating_sub(asked));
                let profit = self.price * sold as f64 - self.keeping * left as f64;
                turn.chance(probability, profit, [day + 1, MORNING, left]);
            }
        }
    }
}

fn shop(days: usize) -> Shop {
    let demand = vec![0.1, 0.2, 0.4, 0.2, 0.1];
    Shop { days, room: 8, demand, price: 10.0, unit: 4.0, order: 6.0, keeping: 0.5 }
}

fn main() -> Result<()> {
    let shop = shop(7);
    let run = Run::game(&shop);
    println!("expected profit: {:.2}", run.solve()?.value());
    println!("units to order, by the units held from 0 up:");
    let policy = run.policy()?;
    for day in 0..shop.days {
        let reached = if day == 0 { 0 } else { shop.room };
        let orders = (0..=reached).filter_map(|held| policy.best_move(&[day, MORNING, held]));
        println!("day {}: {:?}", day + 1, Vec::from_iter(orders));
    }
    Ok(())
}

#[test]
fn orders_for_one_day_as_the_newsvendor_would() -> Result<()> {
    // Two units sell 1.6 on average: 16 - 0.4 × 0.5 - 2 × 4 - 6.
    let day = shop(1);
    assert!((Run::game(&day).solve()?.value() - 1.8).abs() < 1e-12);
    assert_eq!(Run::game(&day).policy()?.best_move(&day.start()), Some(2));
    Run::game(&shop(7)).check()?;
    main()
}
