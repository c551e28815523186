//! The number of matrices, then one more dimension than that.

use std::fmt::Display;

use dp_engine::cli::{Input, InputError, Plugin};
use dp_engine::{Random, Solution};

use super::{MatrixChain, Product};

impl Plugin for MatrixChain {
    const NAME: &'static str = "matrix-chain";
    const ABOUT: &'static str = "The fewest scalar multiplications for a product of matrices";
    const AXES: &'static [&'static str] = &["matrix"];

    fn read(input: &mut Input) -> Result<Self, InputError> {
        input.allow_comments();
        let matrices = input.number("the number of matrices", 1..usize::MAX)?;
        let dimensions = input.numbers(matrices + 1, "a dimension", 1..)?;
        input.end()?;
        let overflow = "overflow: the cost of this product is past the limit of 64 bits";
        Self::new(dimensions).ok_or_else(|| input.limit(overflow))
    }

    fn generate(size: usize, random: &mut Random) -> Option<String> {
        let dimensions: Vec<_> = (0..=size).map(|_| random.number(1..=1000).to_string()).collect();
        Some(format!("{size}\n{}\n", dimensions.join(" ")))
    }

    fn state_name(&self, span: &Self::State) -> String {
        format!("A{} to A{}", span.start + 1, span.end)
    }

    fn element(&self, _: usize, position: usize) -> Option<String> {
        Some(format!("A{}", position + 1))
    }

    fn label(&self, product: &Product) -> String {
        format!("multiply A{} to A{}", product.start + 1, product.end)
    }

    fn show(&self, solution: &Solution<Self>) -> impl Display {
        bracketing(self.dimensions.len() - 1, solution.moves())
    }
}

fn bracketing(matrices: usize, products: &[Product]) -> String {
    let (mut opening, mut closing) = (vec![0; matrices], vec![0; matrices]);
    for product in products {
        opening[product.start] += 1;
        closing[product.end - 1] += 1;
    }
    let factor =
        |i: usize| format!("{}A{}{}", "(".repeat(opening[i]), i + 1, ")".repeat(closing[i]));
    (0..matrices).map(factor).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_refused, read};

    #[test]
    fn reads_one_more_dimension_than_matrices() {
        assert_eq!(read::<MatrixChain>("2\n10,200,3").unwrap().dimensions, [10, 200, 3]);
        assert_refused::<MatrixChain>("3\n2 3 4\n", "a dimension (4 of 4)");
        assert_refused::<MatrixChain>("1\n2 0", "at least 1");
        assert_refused::<MatrixChain>("2\n1 200 3 4", "splits a number");
    }

    #[test]
    fn an_overflowing_product_is_a_limit() {
        assert!(read::<MatrixChain>("2\n1e7 1e7 1e7").unwrap_err().is_limit());
    }

    #[test]
    fn brackets_every_product() {
        let products = [Product { start: 0, end: 3 }, Product { start: 1, end: 3 }];
        assert_eq!([bracketing(3, &products), bracketing(1, &[])], ["(A1 (A2 A3))", "A1"]);
    }
}
