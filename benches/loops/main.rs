//! Sets the engine beside the loop that a good programmer would write, and prints the ratios of their times.
//!
//! `cargo bench --bench loops -- WORD` runs the rows whose family or name holds the word. Under `cargo test`,
//! each row runs once and only has its values compared.

mod algebras;
mod blocks;
mod cards;
mod control;
mod games;
mod gradients;
mod intervals;
mod lattices;
mod race;
mod recursions;
mod singles;
mod small;
mod structure;

fn main() {
    let mut race = race::Race::from_arguments();
    race.family("blocks", blocks::rows);
    race.family("own algebras", algebras::rows);
    race.family("lattices", lattices::rows);
    race.family("intervals", intervals::rows);
    race.family("declared structure", structure::rows);
    race.family("single steps", singles::rows);
    race.family("recurrences", recursions::rows);
    race.family("games", games::rows);
    race.family("control", control::rows);
    race.family("gradients", gradients::rows);
    race.family("few states", small::rows);
}
