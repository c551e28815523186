//! The arguments that every form's row operation shares: the [`Part`] of a layer that it fills, and
//! the [`LayerSides`] of the spaces that its steps leave and reach. [`forms`](super::forms) passes
//! them on.

use std::borrow::Cow;
use std::ops::Range;

use super::run::DenseRun;
use crate::backend::Sides;
use crate::driver::PreparedMatrices;
use crate::driver::plan::SHORT_LAYER;
use crate::error::Result;
use crate::kernel::{Layout, RowAlgebra, Source, Target};
use crate::rules::LayerSpaces;
use crate::transition::{Form, WITHIN};

/// Some states of a layer, and the rows that their steps reach.
pub(super) struct Part<'a, A: RowAlgebra> {
    pub algebra: A,
    pub dense: &'a DenseRun<'a>,
    /// The matrices that have been multiplied in rows.
    pub matrices: &'a PreparedMatrices<A::Cell>,
    pub layer: usize,
    /// The states to fill. They are coordinates on axis 0 if there is a `layout`, and otherwise
    /// indices.
    pub span: Range<usize>,
    /// The positions of the states, if the blocks were recorded. Otherwise a state's position is
    /// its index.
    pub layout: Option<&'a Layout>,
    /// The rows that the steps read, indexed by their leap. A step that stops has the leap 0, and
    /// reads a single cell.
    pub sources: &'a [Source<'a, A::Cell>],
    pub into: Target<'a, A::Cell>,
    /// Whether a step left the space.
    pub strayed: bool,
}

impl<A: RowAlgebra> Part<'_, A> {
    /// The cells of the part, if it has no `layout`.
    #[inline]
    pub fn cells(&mut self) -> &mut [A::Cell] {
        self.into.at(self.span.clone())
    }

    /// The coordinates of the part, in a layer that has the range `own`.
    pub fn coordinates(&self, own: &Range<usize>) -> Range<usize> {
        own.start + self.span.start..own.start + self.span.end
    }

    /// Reads the clock after a loop over the part, unless that is short.
    pub fn pause(&self) -> Result<()> {
        if self.span.len() > SHORT_LAYER { self.dense.context.tick() } else { Ok(()) }
    }
}

/// The coordinates of a layer whose space is a range, and of the layer that its steps reach.
#[derive(Clone)]
pub(super) struct Ranges {
    pub own: Range<usize>,
    pub next: Range<usize>,
}

/// The sides of the spaces of a layer and of those after it.
pub(super) struct LayerSides<'a> {
    spaces: &'a dyn LayerSpaces,
    layer: usize,
    pub own: Sides,
    pub next: Sides,
}

impl<'a> LayerSides<'a> {
    pub fn of(spaces: &'a dyn LayerSpaces, layer: usize) -> Self {
        Self { spaces, layer, own: spaces.sides(layer), next: spaces.sides(layer + 1) }
    }

    /// The sides of the layer that is `leap` on, unless a step cannot go that far.
    pub fn after(&self, leap: usize) -> Option<Cow<'_, Sides>> {
        match leap {
            1 => Some(Cow::Borrowed(&self.next)),
            WITHIN => Some(Cow::Borrowed(&self.own)),
            _ => (1..=self.spaces.reach_from(self.layer))
                .contains(&leap)
                .then(|| Cow::Owned(self.spaces.sides(self.layer + leap))),
        }
    }

    /// The range of the layer, and of the one that is `leap` on, which is 0 or 1.
    pub fn ranges(&self, leap: usize) -> Ranges {
        Ranges { own: self.own[0].clone(), next: [&self.own, &self.next][leap][0].clone() }
    }

    /// Whether a row operation can take `form` on these spaces. If not, it is taken a step at a
    /// time. `kernels` says whether the row kernels are on.
    pub fn have_row_operation<W>(&self, form: &Form<W>, kernels: bool) -> bool {
        match form {
            Form::Each | Form::Transfer(_) => true,
            Form::Block(block) if block.leap == Some(WITHIN) => true,
            Form::Jumps(form, _) if form.jumps.leap == WITHIN => true,
            Form::Block(block) => {
                let target = block.leap.and_then(|leap| self.after(leap));
                let axes = block.axes.len();
                kernels && self.own.len() == axes && target.is_none_or(|sides| sides.len() == axes)
            }
            _ => self.own.len() == 1 && self.next.len() == 1,
        }
    }
}
