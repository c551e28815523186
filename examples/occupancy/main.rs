//! Two problems on which `compare` shows where the backends cross, with the whole command line. The
//! size of one sets how much of its space is reached, and the other suits a segment tree.

mod increasing;
mod problem;

fn main() -> std::process::ExitCode {
    dp_engine::cli::Cli::new("occupancy", env!("CARGO_PKG_VERSION"))
        .layered::<problem::Occupancy>()
        .layered::<increasing::Increasing>()
        .main()
}
