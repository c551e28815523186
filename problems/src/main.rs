//! `dp`: the engine's command line, with the shipped problems.

use dp_engine::cli::Cli;

fn main() -> std::process::ExitCode {
    Cli::new("dp", env!("CARGO_PKG_VERSION"))
        .partitioned::<dp_problems::card_game::CardGame>()
        .interval::<dp_problems::color_game::ColorGame>()
        .partitioned::<dp_problems::knapsack::Knapsack>()
        .interval::<dp_problems::matrix_chain::MatrixChain>()
        .interval::<dp_problems::rna_fold::RnaFold>()
        .lattice::<dp_problems::edit_distance::Levenshtein>()
        .partitioned::<dp_problems::tsp::Tsp>()
        .partitioned::<dp_problems::tsptw::Tsptw>()
        .partitioned::<dp_problems::hmm::Hmm>()
        .lattice::<dp_problems::align::Align>()
        .lattice::<dp_problems::dtw::Dtw>()
        .partitioned::<dp_problems::segment::Segment>()
        .game::<dp_problems::card_draw::CardDraw>()
        .main()
}
