//! Recipes for the 26 tasks of the AtCoder Educational DP Contest: `cookbook LETTER < input`.
//! docs/cookbook.md finds one by its pattern. Counts are modulo 10^9 + 7.

mod common;
#[cfg(test)]
mod tests;

mod a_frog;
mod b_long_hops;
mod c_vacation;
mod d_knapsack;
mod e_large_knapsack;
mod f_common_subsequence;
mod g_longest_path;
mod h_grid_paths;
mod i_coins;
mod j_sushi;
mod k_stones;
mod l_deque;
mod m_candies;
mod n_slimes;
mod o_matching;
mod p_independent_sets;
mod q_flowers;
mod r_walks;
mod s_digit_sum;
mod t_permutations;
mod u_grouping;
mod v_subtrees;
mod w_intervals;
mod x_tower;
mod y_few_walls;
mod z_squared_hops;

use std::process::ExitCode;

use dp_engine::cli::Input;

use common::Answer;

fn solve(letter: &str, text: &str) -> Answer {
    let recipe = match letter.to_uppercase().as_str() {
        "A" => a_frog::solve,
        "B" => b_long_hops::solve,
        "C" => c_vacation::solve,
        "D" => d_knapsack::solve,
        "E" => e_large_knapsack::solve,
        "F" => f_common_subsequence::solve,
        "G" => g_longest_path::solve,
        "H" => h_grid_paths::solve,
        "I" => i_coins::solve,
        "J" => j_sushi::solve,
        "K" => k_stones::solve,
        "L" => l_deque::solve,
        "M" => m_candies::solve,
        "N" => n_slimes::solve,
        "O" => o_matching::solve,
        "P" => p_independent_sets::solve,
        "Q" => q_flowers::solve,
        "R" => r_walks::solve,
        "S" => s_digit_sum::solve,
        "T" => t_permutations::solve,
        "U" => u_grouping::solve,
        "V" => v_subtrees::solve,
        "W" => w_intervals::solve,
        "X" => x_tower::solve,
        "Y" => y_few_walls::solve,
        "Z" => z_squared_hops::solve,
        _ => return Err("usage: cookbook LETTER < input, with a letter from A to Z".into()),
    };
    let mut input = Input::new(text);
    let answer = recipe(&mut input)?;
    input.end()?;
    Ok(answer)
}

fn main() -> ExitCode {
    let letter = std::env::args().nth(1);
    // Without a letter there is nothing to wait for.
    let text =
        letter.as_ref().map_or(Ok(String::new()), |_| std::io::read_to_string(std::io::stdin()));
    match text.map_err(Into::into).and_then(|text| solve(&letter.unwrap_or_default(), &text)) {
        Ok(answer) => println!("{answer}"),
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
