//! The plugin of one instance of a lattice.

use std::marker::PhantomData;

use dp_engine::{Goal, Gradient, Node, Problem, Region, Rules, Run, Shape, Step};

use super::paths::{Call, Paths};
use super::{ARRIVAL, WEIGHT};
use crate::error::Result;
use crate::instance::{Plugin, Solution, within};
use crate::model::{Family, Maker, Together};
use crate::objective::{Objective, Sum};
use crate::reader::{Part, Reader};
use crate::sums::Sums;
use crate::table::{Table, with_cells};

impl Family for Paths {
    const PATH_WIDTH: usize = 2;

    fn maker<O: Objective>(&self) -> Maker<'_> {
        Box::new(move |reader| Ok(Box::new(self.rules::<O>(reader)?)))
    }

    fn together<O: Objective>(&self) -> Option<Together<'_>> {
        Some(Box::new(move |readers| {
            let instances = readers
                .iter()
                .map(|&reader| self.rules::<O>(reader))
                .collect::<Result<Vec<_>>>()?;
            let share = readers[0].share;
            let answers = within(Run::lattices(&instances), share).solve_all().into_iter();
            let value = |answer: dp_engine::Answer<_>| {
                answer.value().map(<O::Weight as Sum>::exactly).transpose()
            };
            Ok(answers
                .map(|answer| value(answer.map_err(|stop| share.watch.explain(stop))?))
                .collect())
        }))
    }
}

impl Paths {
    fn rules<'a, O: Objective>(&'a self, reader: Reader<'_, 'a>) -> Result<LatticeRules<'a, O>> {
        let [rows, columns] = [reader.length(0), reader.length(1)];
        reader.afford(&[rows.max(columns), 16])?;
        let sides = |band: usize| {
            [rows.saturating_sub(columns), columns.saturating_sub(rows)]
                .map(|side| side.saturating_add(band))
        };
        let band = self.band.map(sides);
        let addend =
            if reader.frame.arguments[ARRIVAL].is_given { reader.for_addend() } else { reader };
        let weight = addend
            .check::<O>(WEIGHT, cells(reader.frame.sides[2].len, [rows, columns], band))?
            .table;
        let is_uniform = (0..3).all(|axis| weight.is_constant(axis));
        Ok(LatticeRules {
            paths: self,
            calls: if is_uniform { &self.joined } else { &self.apart },
            arrival: reader.check::<O>(ARRIVAL, cells(1, [rows, columns], band))?.table,
            positions: (0..rows.max(columns)).collect(),
            extents: [rows, columns],
            weight,
            band,
            objective: PhantomData,
        })
    }
}

/// The cells of so many `planes` that are within a `band`.
fn cells(
    planes: usize,
    [rows, columns]: [usize; 2],
    band: Option<[usize; 2]>,
) -> impl Iterator<Item = Part> {
    (0..band.map_or(1, |_| rows)).map(move |row| match band {
        Some([below, above]) => {
            let within = row.saturating_sub(below)..columns.min(above.saturating_add(row + 1));
            [0..planes, row..row + 1, within]
        }
        None => [0..planes, 0..rows, 0..columns],
    })
}

struct LatticeRules<'a, O> {
    paths: &'a Paths,
    calls: &'a [Call],
    weight: Table<'a>,
    arrival: Table<'a>,
    /// The two sequences, whose elements are their own positions.
    positions: Vec<usize>,
    extents: [usize; 2],
    band: Option<[usize; 2]>,
    objective: PhantomData<O>,
}

/// A cell that a path leaves, and the number of the call by which it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Departure {
    cell: [usize; 2],
    call: usize,
}

impl<O: Objective> Problem for LatticeRules<'_, O> {
    type State = Node;
    type Move = Departure;
    type Weight = O::Weight;
    const GOAL: Goal = O::GOAL;
}

impl<O: Objective> LatticeRules<'_, O> {
    /// States the `call` of a `step` that weighs the arrival of the cell that it leaves, plus a `constant`.
    fn pay(&self, rules: &mut impl Rules<Self>, step: Step, constant: O::Weight, call: usize) {
        let [rows, columns] = self.extents.map(|extent| &self.positions[..extent]);
        let label = |i, j| Departure { cell: [i, j], call };
        with_cells!(&self.arrival, O::Weight, arrival => {
            rules.pairs(step, rows, columns, move |&i, &j| arrival(i, j) + constant, label);
        });
    }

    fn is_by_cell(&self) -> bool {
        !self.weight.is_constant(1) || !self.weight.is_constant(2)
    }

    fn last_cell(&self) -> [usize; 3] {
        [0, self.extents[0] - 1, self.extents[1] - 1]
    }
}

impl<O: Objective> dp_engine::Lattice for LatticeRules<'_, O> {
    fn extents(&self) -> [usize; 2] {
        self.extents
    }

    fn rules(&self, rules: &mut impl Rules<Self>) {
        let [rows, columns] = self.extents.map(|extent| &self.positions[..extent]);
        let arrival = |i, j| self.arrival.get::<O::Weight>([0, i, j]);
        let label = |call| move |i, j| Departure { cell: [i, j], call };
        for (number, &Call { ref members, step, pays }) in self.calls.iter().enumerate() {
            let (place, [down, right]) = members[0];
            let constant = self.weight.get([place, 0, 0]);
            if self.is_by_cell() {
                let first = &rows[..rows.len().saturating_sub(down)];
                let second = &columns[..columns.len().saturating_sub(right)];
                let weight = |&i: &usize, &j: &usize| {
                    // A step that leaves the band is none, and its weight is not to be read.
                    let is_within = self.band.is_none_or(|[below, above]| {
                        (i + down).saturating_sub(j + right) <= below
                            && (j + right).saturating_sub(i + down) <= above
                    });
                    let own = if is_within {
                        self.weight.get([place, i + down, j + right])
                    } else {
                        O::Weight::default()
                    };
                    if pays { own + arrival(i, j) } else { own }
                };
                rules.pairs(step, first, second, weight, label(number));
            } else if pays {
                self.pay(rules, step, constant, number);
            } else {
                rules.step(step, constant, label(number));
            }
        }
        for (&Call { step, pays, .. }, number) in self.paths.exits.iter().zip(self.calls.len()..) {
            if !pays {
                rules.step(step, O::Weight::default(), label(number));
            } else if self.paths.ends == Region::Corner {
                rules.step(step, self.arrival.get(self.last_cell()), label(number));
            } else {
                self.pay(rules, step, O::Weight::default(), number);
            }
        }
    }

    fn starts(&self) -> Region {
        self.paths.starts
    }

    fn ends(&self, kind: usize) -> Region {
        if kind == self.paths.ended { self.paths.ends } else { Region::Nowhere }
    }

    fn band_sides(&self) -> Option<[usize; 2]> {
        self.band
    }
}

impl<O: Objective> Plugin for LatticeRules<'_, O> {
    const NAME: &'static str = "lattice";

    fn run(&self) -> Run<'_, impl Shape<Rules = Self, Weight = O::Weight, Move = Departure>> {
        Run::lattice(self)
    }

    fn describe(&self, moves: &[Departure], solution: &mut Solution) {
        solution.path.extend(moves.iter().flat_map(|departure| departure.cell));
        for (Departure { cell, call }, next) in moves.iter().zip(&moves[1..]) {
            let offset = [0, 1].map(|axis| next.cell[axis] - cell[axis]);
            let member = self.calls[*call].members.iter().find(|&&(_, own)| own == offset);
            solution.choices.extend(member.map(|&(place, _)| place));
        }
    }

    fn differentiate(&self, gradient: &Gradient<Self>, sums: &mut [Sums]) {
        for (number, Call { members, pays, .. }) in self.calls.iter().enumerate() {
            let (derivatives, (place, [down, right])) = (gradient.weights(number), members[0]);
            if self.is_by_cell() {
                sums[WEIGHT].add_all(&derivatives, |at| [place, at[0] + down, at[1] + right]);
            } else {
                sums[WEIGHT].add_all(&derivatives, |_| [place, 0, 0]);
            }
            if *pays {
                sums[ARRIVAL].add_all(&derivatives, |at| [0, at[0], at[1]]);
            }
        }
        for (Call { pays, .. }, number) in self.paths.exits.iter().zip(self.calls.len()..) {
            if *pays {
                let cell =
                    |at: &[usize]| if let [i, j] = *at { [0, i, j] } else { self.last_cell() };
                sums[ARRIVAL].add_all(&gradient.weights(number), cell);
            }
        }
    }

    fn state_name(&self, _: usize, node: &Node) -> String {
        match node.kind == self.paths.ended && node.i > 0 && node.j > 0 {
            true => format!("the end after ({}, {})", node.i - 1, node.j - 1),
            false => format!("{node:?}"),
        }
    }

    fn label(&self, &Departure { cell: [i, j], call }: &Departure) -> String {
        format!("{} ({i}, {j})", if call < self.calls.len() { "leave" } else { "end at" })
    }
}
