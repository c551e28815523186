//! Alignment with affine gaps, against the list of all alignments.

use std::fs;
use std::ops::Range;

use dp_engine::Random;

use crate::enumerated::{Listed, assert_agrees};
use crate::program::{command, dp, run, scratch};

/// The position in each sequence of a column's letter, or `None` for a gap.
type Column = [Option<usize>; 2];

fn alignments(first: Range<usize>, second: Range<usize>) -> Vec<Vec<Column>> {
    let mut all = if first.is_empty() && second.is_empty() { vec![vec![]] } else { vec![] };
    for [down, right] in [[1, 1], [1, 0], [0, 1]] {
        if down <= first.len() && right <= second.len() {
            let column = [(down > 0).then_some(first.start), (right > 0).then_some(second.start)];
            let rests = alignments(first.start + down..first.end, second.start + right..second.end);
            all.extend(rests.iter().map(|rest| [&[column][..], rest].concat()));
        }
    }
    all
}

/// The empty alignment, and those of any two parts that begin and end with a pair.
fn local_alignments(lengths: [usize; 2]) -> Vec<Vec<Column>> {
    let parts = |length| (0..length).flat_map(move |a| (a + 1..=length).map(move |b| a..b));
    let pairs = parts(lengths[0]).flat_map(|a| parts(lengths[1]).map(move |b| (a.clone(), b)));
    let is_local =
        |all: &Vec<Column>| !all[0].contains(&None) && !all[all.len() - 1].contains(&None);
    pairs.flat_map(|(a, b)| alignments(a, b)).filter(is_local).chain([vec![]]).collect()
}

/// Every alignment of a `mode` with its score, best first.
fn scored(
    [first, second]: &[Vec<char>; 2],
    mode: &str,
    pair: &dyn Fn(char, char) -> f64,
    [open, extend]: [f64; 2],
) -> Vec<Listed> {
    let score = |columns: &[Column], at: usize| match columns[at] {
        [Some(i), Some(j)] => pair(first[i], second[j]),
        [above, _] => {
            let row = usize::from(above.is_some());
            let blank = |columns: &[Column]| columns.iter().all(|column| column[row].is_none());
            if mode == "semiglobal" && (blank(&columns[..at]) || blank(&columns[at..])) {
                0.0
            } else if at > 0 && columns[at - 1][row].is_none() {
                -extend
            } else {
                -open
            }
        }
    };
    let label = |column: &Column| {
        let name = |letters: &[char], at: usize| format!("{}{}", letters[at], at + 1);
        match *column {
            [Some(i), Some(j)] => {
                let verb = if first[i] == second[j] { "match" } else { "replace" };
                format!("{verb} {} with {}", name(first, i), name(second, j))
            }
            [Some(i), None] => format!("delete {}", name(first, i)),
            [None, j] => format!("insert {}", name(second, j.unwrap())),
        }
    };
    let all = match mode {
        "local" => local_alignments([first.len(), second.len()]),
        _ => alignments(0..first.len(), 0..second.len()),
    };
    let mut all = Vec::from_iter(all.iter().map(|columns| -> Listed {
        (columns.iter().map(label).collect(), (0..columns.len()).map(|at| score(columns, at)).sum())
    }));
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    all
}

#[test]
fn each_mode_agrees_with_enumeration() {
    for (seed, mode) in (0..).zip(["global", "local", "semiglobal"].repeat(6)) {
        let random = &mut Random::new(seed);
        let sequences = [(); 2]
            .map(|()| Vec::from_iter((0..random.number(0..=5)).map(|_| random.pick(&['A', 'C']))));
        let [same, other, extend, more] = [(); 4].map(|()| random.pick(&[0.0, 0.5, 1.0, 3.0]));
        let (pair, open) = (|a, b| if a == b { same } else { -other }, extend + more);
        let problem = format!(
            "align --mode {mode} --match {same} --mismatch {other} --open {open} --extend {extend}"
        );
        let text = sequences.each_ref().map(|own| format!(">s\n{}\n", String::from_iter(own)));
        let all = scored(&sequences, mode, &pair, [open, extend]);
        assert_agrees(&problem, &text.concat(), &all, |score| score);
    }
}

#[test]
fn a_matrix_file_has_a_row_for_the_first_sequences_letter() {
    let directory = scratch("align-matrix");
    fs::write(directory.join("scores"), "# uneven\n  A C\nC -7 1\nA 2 3.5\n").unwrap();
    let solve = |text: &str| {
        run(command("solve align --matrix scores").current_dir(&directory), text.as_bytes())
    };
    assert_eq!(solve(">a\nAA\n>b\nCA").answer(), "5.5\n");
    assert_eq!(solve(">a\nCA\n>b\nAA").answer(), "-5\n");
    solve(">a\nAG\n>b\nA").saying(2, "line 2: expected a letter that the matrix has");
    fs::write(directory.join("scores"), "A C\nA 1 2\nC 1 x\n").unwrap();
    solve(">a\nA\n>b\nA").saying(2, "scores, line 3: expected the score of C with C");
}

#[test]
fn a_local_witness_has_rows_positions_and_a_cigar() {
    let shown = dp("solve align --mode local --matrix blosum62 --witness", ">a\nPPWCW\n>b\nWCWDD");
    assert_eq!(shown.answer(), "31\n 3 WCW 5\n   |||\n 1 WCW 3\n\nCIGAR 3=2S\n");
}

#[test]
fn bad_input_exits_2_and_names_the_cause() {
    let pair = ">a\nAC\n>b\nA\n";
    for (flags, text, cause) in [
        ("", ">a\nAC\n", "the second of two FASTA records"),
        ("", ">a\nA\n>b\nA\n>c\nA\n", "line 5: expected no more than two"),
        ("", ">a\nA1\n>b\nA\n", "line 2: expected a letter"),
        ("", "AC\nA\n", "starts with a `>` line"),
        ("--mode best", pair, "global, local or semiglobal"),
        ("--open 1 --extend 2", pair, "--open to be at least --extend"),
        ("--mismatch -1", pair, "cannot be negative"),
        ("--matrix blosum62 --match 1", pair, "no matrix beside --match"),
        ("--matrix no-such-file", pair, "the name of a file, or one of blosum45"),
    ] {
        assert_eq!(dp(&format!("solve align {flags}"), text).saying(2, cause), "");
    }
}

#[test]
fn json_has_the_rows_their_positions_and_a_cigar_that_covers_the_second_sequence() {
    let pair = ">a\nTTTTACGTACGTTTT\n>b\nGGACGTACGGG\n";
    let solution = &dp("solve align --mode local --witness --json", pair).json()[0]["solutions"][0];
    let keys = ["first_row", "first_start", "first_end", "second_start", "second_end", "cigar"];
    assert_eq!(keys.map(|key| &solution[key]), ["ACGTACG", "5", "11", "3", "9", "2S7=2S"]);
    for mode in ["global", "local", "semiglobal"] {
        let listed = dp(&format!("sample align --mode {mode} --samples 50 --json"), pair).json();
        for solution in listed[0]["solutions"].as_array().unwrap() {
            let runs =
                solution["cigar"].as_str().unwrap().split_inclusive(['=', 'X', 'I', 'D', 'S']);
            let lengths = runs.filter(|run| !run.ends_with('D')).map(|run| &run[..run.len() - 1]);
            assert_eq!(lengths.map(|length| length.parse::<usize>().unwrap()).sum::<usize>(), 11);
        }
    }
}
