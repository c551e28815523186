//! Where the derivatives for one argument are added up.

use dp_engine::Derivatives;

/// The derivatives for the [`Table`](crate::table::Table) of one instance. Those of all elements that
/// an axis broadcasts to add up.
pub(crate) struct Sums<'s> {
    /// It is empty if the derivatives are not wanted.
    values: &'s mut [f64],
    /// The distance between neighbours on each axis, which is 0 if that broadcasts.
    strides: [usize; 3],
    /// The factor of every derivative.
    scale: f64,
}

impl<'s> Sums<'s> {
    pub fn new(values: &'s mut [f64], shape: &[usize], scale: f64) -> Self {
        let stride = |axis| if shape[axis] == 1 { 0 } else { shape[axis + 1..].iter().product() };
        Self { values, strides: [0, 1, 2].map(stride), scale }
    }

    pub fn is_wanted(&self) -> bool {
        !self.values.is_empty()
    }

    /// Adds one `derivative`.
    pub fn add(&mut self, index: [usize; 3], derivative: f64) {
        self.add_row(index, &[derivative]);
    }

    /// Adds a `row` of derivatives along the last axis. Any past the end of that must be 0.
    #[inline]
    pub fn add_row(&mut self, first: [usize; 3], row: &[f64]) {
        let place = (0..3).map(|axis| first[axis] * self.strides[axis]).sum::<usize>();
        let Some(sums) = self.values.get_mut(place..).filter(|sums| !sums.is_empty()) else {
            return;
        };
        if self.strides[2] == 0 {
            sums[0] += self.scale * row.iter().sum::<f64>();
        } else {
            sums.iter_mut().zip(row).for_each(|(sum, own)| *sum += self.scale * own);
        }
    }

    /// Adds all `derivatives` of a call. `index` turns the call's coordinates into those of the table.
    pub fn add_all(&mut self, derivatives: &Derivatives, index: impl Fn(&[usize]) -> [usize; 3]) {
        if self.is_wanted() {
            derivatives.rows().for_each(|(first, row)| self.add_row(index(first), row));
        }
    }
}
