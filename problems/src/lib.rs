//! Classic dynamic programs as [`dp_engine`] plugins. Each module holds one problem's rules, and
//! its file format beside them.

pub mod align;
pub mod card_draw;
pub mod card_game;
pub mod color_game;
pub mod dtw;
pub mod edit_distance;
pub mod hmm;
pub mod knapsack;
pub mod matrix_chain;
pub mod rna_fold;
pub mod segment;
pub mod tsp;
pub mod tsptw;

mod alignment;
mod fasta;
mod grouping;
mod matrix;
mod scaled;
mod series;
#[cfg(test)]
mod testing;
