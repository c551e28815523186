//! Each command of `dp`, on good input.

use std::fs;

use crate::program::{GAMES, PROBLEMS, command, dp, on_sample, roughly, run, scratch, with_flags};

#[test]
fn list_names_every_problem() {
    let list = dp("list", "").answer();
    assert!(
        list.lines()
            .map(|line| line.split(' ').next().unwrap())
            .eq(PROBLEMS.into_iter().chain(GAMES)),
        "{list}"
    );
}

#[test]
fn solve_prints_one_answer_a_line() {
    assert_eq!(dp("solve card-game", "10\nJ J J J J J J J 2 F\n1\nF\n0\n").answer(), "450\n350\n");
    assert_eq!(dp("solve knapsack -", "2 1.5\n0.25 1\n1.75 0.5\n").answer(), "2\n");
    assert_eq!(dp("solve color-game", "0 0 0 0\nbb").answer(), "Nobody\n");
    assert_eq!(dp("solve tsptw", "2\n0 5\n5 0\n0 99\n0 4").answer(), "infeasible\n");
    assert_eq!(dp("count tsptw", "2\n0 5\n5 0\n0 99\n0 4").answer(), "0\n");
}

#[test]
fn a_witness_is_shown_in_its_problems_terms() {
    let triangle = "TYPE: ATSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\n\
        EDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n0 9 1\n2 0 9\n9 3 0\n";
    for (problem, input, shown) in [
        ("card-game", "1 F", "350 / play card slot totals pay money / 1 F 3 0 0 0 350 350"),
        ("color-game", "0 1 1 0\nbw\nbr\nbbw", "y / y(b r(b w))"),
        (
            "knapsack",
            "2 5\n3 4\n7 2",
            "7 / item 2: value 7, weight 2 / total: value 7, weight 2 of 5",
        ),
        ("matrix-chain", "3\n10 100 5 50", "7500 / ((A1 A2) A3)"),
        ("rna-fold", ">a\nGGAAACC", "2 / GGAAACC / ((...))"),
        ("edit-distance", ">a\nCAT\n>b\nCT", "1 / CAT / | | / C-T"),
        ("tsp", triangle, "6 / 1 -> 3 -> 2 -> 1"),
        ("tsptw", "3\n0 1 2\n2 0 1\n1 2 0\n0 99\n4 9\n0 3", "6 / 0 -> 2 -> 1 -> 0"),
    ] {
        let output = dp(&format!("solve {problem} --witness"), input).answer().replace('\n', " / ");
        assert_eq!(Vec::from_iter(output.split_whitespace()).join(" "), format!("{shown} /"));
    }
}

#[test]
fn json_has_its_fields_and_the_same_solutions_on_every_backend() {
    for problem in PROBLEMS {
        let solve = |backend| {
            on_sample("solve", problem, &format!("--json --top 3 --backend {backend}"))
                .json()
                .remove(0)
        };
        let object = solve("auto");
        assert!(object["problem"] == problem && object["optimal"] == true, "{object}");
        assert_eq!(object["answer"], on_sample("solve", problem, "").answer().trim());
        let (stats, third) = (&object["stats"], &object["solutions"][2]);
        assert!(
            stats["states"].is_u64() && stats["peak_bytes"].is_u64() && stats["seconds"].is_f64()
        );
        assert!(third["value"].is_string() && third["moves"][0].is_string(), "{object}");
        for backend in &["hash", "dense", "paged"][..if problem == "tsptw" { 1 } else { 3 }] {
            let other = solve(backend);
            assert_eq!(
                (roughly(&other["solutions"]), other["stats"]["backend"].as_str()),
                (roughly(&object["solutions"]), Some(*backend))
            );
        }
    }
}

#[test]
fn statistics_and_an_unproved_answer_go_to_standard_error() {
    assert_eq!(
        on_sample("solve", "knapsack", "--stats --backend hash").saying(0, "backend hash"),
        "27\n"
    );
    let line = on_sample("solve", "card-game", "--beam 1 --json").saying(0, "unproved");
    assert!(line.contains(r#""optimal":false"#), "{line}");
}

#[test]
fn counts() {
    let hundred = format!("100 0\n{}", "1 0\n".repeat(100));
    assert_eq!(dp("count knapsack", &hundred).answer(), format!("{}\n", 1_u128 << 100));
    assert_eq!(dp("count knapsack --modulus 1000", &hundred).answer(), "376\n");
    assert_eq!(dp("count knapsack --optimal", "3 1\n2 1\n2 1\n1 1").answer(), "2\n");
}

#[test]
fn samples_follow_their_seed() {
    let draw = |seed| on_sample("sample", "tsp", &format!("--samples 9 --seed {seed}")).answer();
    assert_eq!(draw(1).matches("1 -> ").count(), 9);
    assert!(draw(1) == draw(1) && draw(1) != draw(2));
}

#[test]
fn a_temperature_is_in_the_units_of_the_input() {
    assert_eq!(dp("marginals knapsack", "1 1\n0.5 1").answer(), "0.5\tpack item 1\n");
    let warm = dp("marginals knapsack --temperature 0.5 --json", "1 1\n0.5 1").json();
    let chance = warm[0]["marginals"][0]["probability"].as_f64().unwrap();
    assert!((chance - 1.0 / (1.0 + (-1.0_f64).exp())).abs() < 1e-12);
}

#[test]
fn generated_instances_pass_the_check() {
    for problem in PROBLEMS {
        let generate =
            |seed| dp(&format!("generate {problem} --size 5 --seed {seed}"), "").answer();
        assert!(generate(1) == generate(1) && generate(1) != generate(2));
        assert_eq!(dp(&format!("check {}", with_flags(problem)), generate(3)).answer(), "ok\n");
    }
}

#[test]
fn files_are_read_on_their_own_or_paired() {
    let directory = scratch("files");
    for (name, text) in [("a", "1 F 0"), ("b", "2 5 5"), ("c", ">c\nKITTEN"), ("d", ">d\nSITTING")]
    {
        fs::write(directory.join(name), text).unwrap();
    }
    let within = |arguments| run(command(arguments).current_dir(&directory), b"1 A").answer();
    assert_eq!(within("solve card-game a - b"), "350\n50\n100\n");
    assert_eq!(within("count card-game b a"), "9\n3\n");
    assert_eq!(within("solve edit-distance c d"), "3\n");
}

#[test]
fn every_command_takes_an_instance_from_two_files() {
    let directory = scratch("two-files");
    for (problem, first, second, whole) in [
        ("edit-distance", ">a\nCAT", ">b\nCT", ">a\nCAT\n>b\nCT"),
        ("align", ">a\nCAT", ">b\nCT", ">a\nCAT\n>b\nCT"),
        ("dtw", "1\n2\n4\n", "1 3\n", "1 2 4\n1 3\n"),
    ] {
        fs::write(directory.join("a"), first).unwrap();
        fs::write(directory.join("b"), second).unwrap();
        let ask = |verb, files| {
            let mut dp = command(&format!("{verb} {problem} {files}"));
            run(dp.current_dir(&directory), whole.as_bytes()).answer()
        };
        for verb in ["solve", "count", "sample", "marginals", "logsum", "table", "check"] {
            assert_eq!(ask(verb, "a b"), ask(verb, "-"), "{verb} {problem}");
        }
        assert_eq!(ask("compare", "a b").lines().count(), 6);
        assert!(ask("trace", "a b").contains("</html>"));
    }
}

#[test]
fn gzip_reads_as_its_contents_unless_it_is_cut_off() {
    let packed = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\
        \x33\x52\x30\x56\x30\x51\x30\x05\x00\x96\xae\xda\x03\x07\x00\x00\x00";
    assert_eq!(dp("solve matrix-chain", packed).answer(), "60\n");
    dp("solve matrix-chain", &packed[..packed.len() - 4]).saying(2, "cut off");

    // The same data as a block of BGZF, and the empty block that ends such a file.
    let header =
        |size: u8| [&b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0"[..], &[size, 0]].concat();
    let (block, end) =
        ([&header(34), &packed[10..]].concat(), [header(27), vec![3], vec![0; 9]].concat());
    assert_eq!(dp("solve matrix-chain", [&block[..], &end].concat()).answer(), "60\n");
    dp("solve matrix-chain", &block).saying(2, "lacks the end marker");
    dp("solve matrix-chain", [&block[..], &end, &block].concat()).saying(2, "lacks the end marker");
}

#[test]
fn an_instance_that_lacks_its_share_of_the_memory_runs_again_alone() {
    let large = dp("generate rna-fold --size 120", "").answer();
    let solve =
        |flags: &str, text: &str| dp(&format!("solve rna-fold --backend dense {flags}"), text);
    let peak =
        solve("--json --threads 4", &large).json()[0]["stats"]["peak_bytes"].as_u64().unwrap();
    let text = [">a\nGGAAACC\n", &large, &large, ">b\nGAAAC\n"].concat().repeat(2);
    let limited = solve(&format!("--threads 4 --memory-limit {}", peak + peak / 8), &text);
    assert_eq!(limited.answer(), solve("--threads 1", &text).answer());
}

#[test]
fn answers_keep_their_order_on_any_number_of_threads() {
    let sizes = (0..300).map(|game| 1 + game * 7 % 23);
    let games: String =
        sizes.clone().map(|size| format!("{size}{}\n", " F".repeat(size))).collect();
    let answers: String = sizes.map(|size| format!("{}\n", 350 * size)).collect();
    for threads in [1, 4] {
        assert_eq!(dp(&format!("solve card-game --threads {threads}"), &games).answer(), answers);
    }
}

#[test]
fn utf_16_in_either_byte_order() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let input = Vec::from_iter("\u{feff}2\r\n3 4 5\r\n".encode_utf16().flat_map(bytes));
        assert_eq!(dp("solve matrix-chain", input).answer(), "60\n");
    }
}

#[test]
fn compare_gives_a_table_rows_of_json_and_a_chart() {
    const BACKENDS: [&str; 5] = ["dense", "dense-scalar", "paged", "hash", "auto"];
    let table = on_sample("compare", "tsptw", "--repeats 1").answer();
    let names = table.lines().skip(1).map(|line| line.split_whitespace().nth(1).unwrap());
    assert!(names.eq(BACKENDS) && table.contains("ns/state") && table.contains("needs a space"));

    let chart = scratch("compare").join("chart.svg");
    let rows = run(command("compare rna-fold --sizes 9,20 --json --svg").arg(&chart), b"").json();
    assert_eq!(rows.len(), 10);
    for (place, row) in rows.iter().enumerate() {
        assert!(
            row["backend"] == BACKENDS[place % 5] && row["size"] == [9, 20][place / 5],
            "{row}"
        );
        assert!(row["median_seconds"].is_f64() && row["occupancy"].as_f64().unwrap() <= 1.0);
    }
    let svg = fs::read_to_string(chart).unwrap();
    assert!(svg.starts_with("<svg") && BACKENDS.iter().all(|name| svg.contains(name)));
}

#[test]
fn help_and_completions() {
    assert!(dp("--help", "").answer().contains("Examples:"));
    let script = dp("completions bash", "").answer();
    assert!(script.contains("--memory-limit") && script.contains("edit-distance"));
}
