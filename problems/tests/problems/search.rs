//! `--query` and `--best`, against each pair solved alone.

use std::fs;

use dp_engine::Random;

use crate::program::{Ended, command, dp, run, scratch};

/// Runs `dp` among some files.
fn among(test: &str, files: &[(&str, &str)]) -> impl Fn(&str) -> Ended + use<> {
    let directory = scratch(test);
    files.iter().for_each(|(name, text)| fs::write(directory.join(name), text).unwrap());
    move |arguments| run(command(arguments).current_dir(&directory), b"")
}

/// A query, and records that are more or less like it. Some are equal.
fn relatives(random: &mut Random, count: usize) -> Vec<Vec<i64>> {
    let mut all = vec![Vec::from_iter((0..150).map(|_| random.number(0..=3)))];
    for _ in 0..count {
        let (mut own, odds) = (all[0].clone(), random.pick(&[1, 2, 10, 60, 10_000]));
        own.iter_mut().for_each(|point| {
            *point = if random.number(1..=odds) == 1 { random.number(0..=3) } else { *point };
        });
        own.drain(..random.pick(&[0, 0, 5, 120]));
        all.push(own);
    }
    all
}

#[test]
fn every_record_and_the_best_agree_with_the_pairs_alone() {
    let fasta: fn(usize, &[i64]) -> String = |number, letters| {
        let letters = String::from_iter(letters.iter().map(|&at| b"ACGT"[at as usize] as char));
        format!(">{number} a record\n{letters}\n")
    };
    // The records of `dtw` differ in their decimal places, and so in the scale of their values.
    let row: fn(usize, &[i64]) -> String = |number, points| {
        let fraction = ["", "", ".5", ".25"][number % 4];
        Vec::from_iter(points.iter().map(i64::to_string)).join(" ") + fraction + "\n"
    };
    for (seed, (problem, write, sign)) in (0..).zip([
        ("edit-distance", fasta, 1.0),
        ("align", fasta, -1.0),
        ("align --mode local --matrix ednafull --extend 0.5", fasta, -1.0),
        ("align --mode semiglobal", fasta, -1.0),
        ("dtw", row, 1.0),
        ("dtw --band 4", row, 1.0),
    ]) {
        let texts = relatives(&mut Random::new(seed), 40);
        let texts = Vec::from_iter(texts.iter().enumerate().map(|(at, own)| write(at, own)));
        let (query, records) = (&texts[0], &texts[1..]);
        let [first, second] = [&records[..25], &records[25..]].map(<[String]>::concat);
        let search = among("search", &[("q", query), ("a", &first), ("b", &second)]);
        let alone =
            |record: &String| dp(&format!("solve {problem} --witness"), record.clone() + query);
        let mut answers = Vec::from_iter((1..).zip(records).map(|(number, record)| {
            let answer = alone(record).answer();
            let value: f64 = answer.lines().next().unwrap().parse().unwrap();
            (sign * value, format!("{number}\t{answer}"))
        }));
        let joined =
            |answers: &[(f64, String)]| String::from_iter(answers.iter().map(|own| &*own.1));
        let ask = |flags: &str| search(&format!("solve {problem} --query q a b --witness {flags}"));
        assert_eq!(ask("").answer(), joined(&answers), "{problem}");
        answers.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap());
        for (best, threads) in [(1, 1), (3, 4), (12, 1), (25, 2), (99, 2)] {
            let found = ask(&format!("--best {best} --threads {threads}")).answer();
            assert_eq!(found, joined(&answers[..best.min(40)]), "{problem}, {best}");
        }
    }
}

#[test]
fn the_best_so_far_bounds_the_work_on_a_later_record() {
    let letters = "ACGGT".repeat(4000);
    let (query, database) = (format!(">q\n{letters}"), format!(">a\n{letters}AA\n>b\n{letters}"));
    let search = among("bound", &[("q", &query), ("db", &database)]);
    let [bounded, whole] = ["", "--no-prune"].map(|flag| {
        let best =
            search(&format!("solve edit-distance --query q db --best 1 --threads 1 --json {flag}"));
        best.json()[0]["stats"]["states"].as_u64().unwrap()
    });
    assert!(20 * bounded < whole, "{bounded} of {whole}");
}

#[test]
fn a_database_is_streamed_and_its_faults_have_their_lines() {
    let records = "first\t1\t2\t4\r\n# a note\r\nsecond\t1\t2\t3\r\n".repeat(60);
    let padding = format!("#{}\r\n", "x".repeat(1000)).repeat(200);
    // Twelve megabytes, of which six would be free.
    let database = (records + &padding).repeat(60);
    let faulty = database.clone() + "third\t1\t\t3\n";
    let search = among("stream", &[("q", "1\n2\n3\n"), ("db", &database), ("faulty", &faulty)]);
    let all = search("solve dtw --rows --query q db --memory-limit 1M").answer();
    assert!(all == "first\t1\nsecond\t0\n".repeat(3600));
    let ended = search("solve dtw --rows --query q faulty");
    assert!(ended.saying(2, "faulty, line 22801: expected a number in place of") == all);
    assert_eq!(search("solve dtw --rows --query q faulty --best 1").saying(2, "line 22801"), "");
    search("solve dtw --rows --query q db --best 9999 --memory-limit 1M").saying(3, "lower --best");

    // A record may be longer than the window, and each file has a header of its own.
    let column = format!("t,level\n{}", "1,2\n".repeat(400_000));
    let search = among("long", &[("q", "level\n2\n"), ("a", &column), ("b", "level,t\n5,1\n")]);
    assert_eq!(search("solve dtw --column level --query q a b").answer(), "1\t0\n2\t3\n");
    search("solve dtw --column level --query q a --memory-limit 1M").saying(3, "--memory-limit");
}

#[test]
fn a_name_stays_text() {
    let database = ">007 x\nA\n>=1+1\nA\n>\"a\\\nA\n>\u{1b}[2J\nA\n>\nA\n";
    let search = among("names", &[("q", ">q\nA\n"), ("db", database)]);
    assert_eq!(
        search("solve edit-distance --query q db").answer(),
        "007\t0\n'=1+1\t0\n'\"a\\\t0\n\\u{1b}[2J\t0\n5\t0\n"
    );
    let objects = search("solve edit-distance --query q db --json --best 9").json();
    assert!(objects.iter().map(|own| &own["record"]).eq(&[
        "007",
        "=1+1",
        "\"a\\",
        "\u{1b}[2J",
        "5"
    ]));
    assert!(objects.iter().all(|own| own["file"] == "db" && own["answer"] == "0"));
}

#[test]
fn files_that_make_no_pair_are_refused() {
    let (one, two) = (">a\nAC\n", ">a\nAC\n>b\nA\n");
    let ask = among("no-pair", &[("one", one), ("two", two), ("empty", "\n"), ("bad", ">a\nA1\n")]);
    for (files, cause) in [
        ("one one one", "--query"),
        ("one one one one", "--query"),
        ("one two", "--query"),
        ("two one", "--query"),
        ("one bad", "bad, line 2"),
        ("bad one", "bad, line 2"),
        ("--query two one", "holds several records"),
        ("--query one empty", "empty is empty"),
        ("--query empty one", "empty is empty"),
        ("--query one nothing", "cannot read nothing"),
        ("--query -", "standard input cannot hold both"),
        ("--best 1 two", "--query"),
    ] {
        assert_eq!(ask(&format!("solve align {files}")).saying(2, cause), "");
    }
    assert_eq!(ask("solve edit-distance two two").answer(), "1\n1\n");
    assert_eq!(ask("solve edit-distance two bad").saying(2, "bad, line 2"), "1\n");
}

/// The distances are past what 8-bit lanes hold, and so is the cutoff that the first records set.
#[test]
fn a_record_that_saturates_its_lane_is_not_dropped() {
    let record = |number: usize| {
        format!(">{number}\n{}{}\n", "C".repeat(199), if number < 64 { 'C' } else { 'A' })
    };
    let (query, database) =
        (format!(">q\n{}", "A".repeat(200)), String::from_iter((0..96).map(record)));
    let search = among("saturated", &[("q", &query), ("db", &database)]);
    assert_eq!(
        search("solve edit-distance --query q db --best 1 --threads 1").answer().trim(),
        "64\t199"
    );
}
