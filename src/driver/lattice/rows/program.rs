//! The order in which the kinds of one row are filled, and the scan that fills each.

use crate::driver::lattice::scheme::{FREE, Scheme};
use crate::kernel::TERMS;
use crate::transition::Region;

/// The scans of one row. Each fills a *line* of cells: that of a kind, or a partial result.
pub(super) struct RowProgram {
    pub scans: Vec<LineScan>,
    pub lines: usize,
    /// The most rows, and the most columns, by which a scan reads back.
    pub reach: [usize; 2],
    pub starts: Region,
    /// If solutions start away from the corner, the line that has the least cost of a start in each column.
    pub best_start: usize,
}

pub(super) struct LineScan {
    pub line: usize,
    pub ends: Region,
    pub terms: Vec<LineTerm>,
    /// The number of the weights by which a cell reads the one before it.
    pub onward: Option<usize>,
    /// Whether any cell reads an earlier column of its line, which then needs those of the strip before.
    pub has_margin: bool,
}

#[derive(Clone, Copy)]
pub(super) struct LineTerm {
    pub line: usize,
    /// The rows and the columns by which it reads back.
    pub back: [usize; 2],
    pub weights: usize,
}

impl LineScan {
    fn new(line: usize, ends: Region, terms: Vec<LineTerm>) -> Self {
        Self { line, ends, terms, onward: None, has_margin: false }
    }
}

impl RowProgram {
    /// The program for a `scheme` of the plugin's own kinds, whose rows and columns go along these `axes`.
    /// There is none if the steps within a row lead from a kind back to it, other than by one column.
    pub fn new(scheme: &Scheme, starts: Region, axes: [usize; 2]) -> Option<Self> {
        let mut waiting = Vec::from_iter(scheme.kinds.iter().enumerate().map(|(line, kind)| {
            let steps = kind.terms.iter().filter(|term| term.leap() > 0);
            let terms = steps.map(|term| LineTerm {
                line: term.to,
                back: axes.map(|axis| term.offset[axis]),
                weights: term.weights,
            });
            LineScan::new(line, kind.ends, terms.collect())
        }));
        // A free start is a minimum down each column. If nothing else reads the first kind, its own line holds that.
        let is_reached = scheme.terms().any(|term| term.to == 0 && term.leap() > 0);
        let best_start = if starts == Region::Anywhere && !is_reached { 0 } else { waiting.len() };
        if starts != Region::Corner {
            if best_start > 0 {
                let terms = vec![LineTerm { line: 0, back: [0, 0], weights: FREE }];
                waiting.push(LineScan::new(best_start, Region::Nowhere, terms));
            }
            waiting[best_start].terms.push(LineTerm {
                line: best_start,
                back: [1, 0],
                weights: FREE,
            });
        }
        let mut program =
            Self { scans: Vec::new(), lines: waiting.len(), reach: [1, 1], starts, best_start };
        for scan in &mut waiting {
            let place =
                scan.terms.iter().position(|term| (term.line, term.back) == (scan.line, [0, 1]));
            scan.onward = place.map(|place| scan.terms.remove(place).weights);
        }
        while !waiting.is_empty() {
            let is_known = |term: &LineTerm| {
                term.back[0] > 0 || waiting.iter().all(|scan| scan.line != term.line)
            };
            let ready = waiting.iter().position(|scan| scan.terms.iter().all(is_known))?;
            program.add(waiting.remove(ready));
        }
        let across = Vec::from_iter(
            program
                .scans
                .iter()
                .flat_map(|scan| &scan.terms)
                .filter(|term| term.back[1] > 0)
                .map(|term| term.line),
        );
        for scan in &mut program.scans {
            scan.has_margin = scan.onward.is_some() || across.contains(&scan.line);
        }
        Some(program)
    }

    /// Appends a `scan`, as several if it has too many terms for one.
    fn add(&mut self, mut scan: LineScan) {
        for term in &scan.terms {
            self.reach = [0, 1].map(|side| self.reach[side].max(term.back[side]));
        }
        while scan.terms.len() > TERMS {
            let terms = scan.terms.split_off(scan.terms.len() - TERMS);
            self.scans.push(LineScan::new(self.lines, Region::Nowhere, terms));
            scan.terms.push(LineTerm { line: self.lines, back: [0, 0], weights: FREE });
            self.lines += 1;
        }
        self.scans.push(scan);
    }
}
