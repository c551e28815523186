//! `dp`: the engine's command line, with the shipped problems.

use dp_engine::cli::Cli;

fn main() -> std::process::ExitCode {
    Cli::new("dp", env!("CARGO_PKG_VERSION"))
        .layered::<dp_problems::card_game::CardGame>()
        .interval::<dp_problems::color_game::ColorGame>()
        .layered::<dp_problems::knapsack::Knapsack>()
        .interval::<dp_problems::matrix_chain::MatrixChain>()
        .interval::<dp_problems::rna_fold::RnaFold>()
        .lattice::<dp_problems::edit_distance::Levenshtein>()
        .layered::<dp_problems::tsp::Tsp>()
        .layered::<dp_problems::tsptw::Tsptw>()
        .layered::<dp_problems::hmm::Hmm>()
        .lattice::<dp_problems::align::Align>()
        .lattice::<dp_problems::dtw::Dtw>()
        .layered::<dp_problems::segment::Segment>()
        .game::<dp_problems::card_draw::CardDraw>()
        .main()
}
