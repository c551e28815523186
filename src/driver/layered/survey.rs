//! Looks through a layer's forms for steps that land in that same layer. The layered driver asks
//! whether a scan can take them all, and the dense chart asks which way they move.

use crate::driver::Context;
use crate::driver::plan::{MOST_LAYERS, TOO_MANY_LAYERS};
use crate::error::{Error, Result};
use crate::rules::LayeredRules;
use crate::transition::{Form, WITHIN};

/// The forms of one layer whose steps land in that layer.
#[derive(Default)]
pub(super) struct Survey {
    /// Whether those steps go to higher indices, or `None` if there are no such steps.
    pub rises: Option<bool>,
    could_cycle: bool,
    forms: usize,
    has_jumps: bool,
    /// Whether the layer has some other form too.
    has_way_out: bool,
}

impl Survey {
    pub fn of<W>(rules: &dyn LayeredRules<W>, layer: usize) -> Self {
        let mut survey = Self::default();
        rules.forms(layer, &mut |form| match form {
            Form::Block(block) if block.leap == Some(WITHIN) => survey.add(block.rises()),
            Form::Jumps(form, _) if form.jumps.leap == WITHIN => {
                survey.has_jumps = true;
                survey.add(Some(true));
            }
            _ => survey.has_way_out = true,
        });
        survey
    }

    fn add(&mut self, rises: Option<bool>) {
        self.could_cycle |= rises.is_none() || self.rises.or(rises) != rises;
        self.rises = rises;
        self.forms += 1;
    }
}

/// Whether the steps within each layer are either all blocks, or one call of `jumps`. Fails if the
/// steps within some layer could cycle, or are all that it has.
#[inline(never)]
pub(super) fn can_scan<W>(rules: &dyn LayeredRules<W>, context: &Context) -> Result<bool> {
    if rules.layers() > MOST_LAYERS {
        return Err(TOO_MANY_LAYERS);
    }
    let mut can = true;
    let mut pace = context.pace();
    for layer in 0..rules.layers() {
        let survey = Survey::of(rules, layer);
        if survey.could_cycle {
            return Err(Error::law(format!(
                "the steps within layer {layer} could cycle; they must all move up, or all down"
            )));
        }
        if survey.forms > 0 && !survey.has_way_out {
            return Err(Error::law(format!(
                "every step of layer {layer} lands `within` it, so no solution can leave it; add a \
                 step to the next layer, such as `Block::all()`, or one that stops"
            )));
        }
        can &= !survey.has_jumps || survey.forms == 1;
        pace.work(4)?;
    }
    Ok(can)
}
