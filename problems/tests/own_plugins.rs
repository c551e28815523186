//! The command line on kinds of plugin that `dp` does not ship: a tabulated one, one with
//! several starts that reads pairs, and one that holds the program up.
//!
//! `Cli` reads the arguments of its process, so the test runs its own binary again. It has no
//! harness, which would refuse their flags.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, ExitCode, Stdio};

use dp_engine::cli::{Cli, Flag, Input, InputError, Plugin, QueryReader, Record, RecordReader};
use dp_engine::{
    Answer, Block, Goal, Layered, Moves, Problem, Random, Space, Starts, Steps, Transition,
};

const AS_PROGRAM: &str = "DP_TEST_AS_PROGRAM";

/// Each stone names the one to hop to, or itself to stop. A hop from stone `n` pays `100 × n`.
struct Hops(Vec<usize>);

impl Problem for Hops {
    type State = usize;
    type Move = usize;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Transition for Hops {
    fn roots(&self) -> Vec<usize> {
        vec![self.0.len() - 1]
    }

    fn space(&self) -> Option<impl Space<usize>> {
        Some(0..self.0.len())
    }

    fn moves(&self, &stone: &usize, moves: &mut impl Moves<Self>) {
        let next = Some(self.0[stone]).filter(|&next| next != stone);
        moves.add(stone, 100 * stone as i64, next.as_slice());
    }
}

impl Plugin for Hops {
    const NAME: &'static str = "hops";

    fn read(input: &mut Input) -> Result<Self, InputError> {
        let stones = input.number("the number of stones", 1..)?;
        input.numbers(stones, "a stone", 0..stones).map(Self)
    }
}

/// Enter by any door for its prize, then twice stay, or go down a door for 10.
struct Doors(Vec<i64>);

impl Problem for Doors {
    type State = usize;
    type Move = String;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Doors {
    fn layers(&self) -> usize {
        2
    }

    fn starts(&self, starts: &mut Starts<Self>) {
        for (door, &prize) in self.0.iter().enumerate() {
            starts.at(format!("door-{door}"), prize, door);
        }
    }

    fn space(&self, _: usize) -> Option<impl Space<usize>> {
        Some(0..self.0.len())
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        steps.block(Block::all(), 0, |_| None);
        steps.block(Block::all().down(0, 1), 10, |_| format!("down-{layer}"));
    }
}

impl Plugin for Doors {
    const NAME: &'static str = "doors";
    const FLAGS: &'static [Flag] = &[
        Flag::new("fee", "N", "What each door costs"),
        Flag::switch("twice", "Double each prize"),
    ];

    /// The query is the prize of a last door, and a record those of two doors before it.
    const READ_QUERY: Option<QueryReader<Self>> = Some(|input| {
        let last = input.number("a prize", 0..)?;
        Ok(RecordReader::new(move |input| {
            let prizes = [input.numbers(2, "a prize", 0..)?, vec![last]].concat();
            Ok(Record { name: None, instance: Self(prizes) })
        }))
    });

    fn read(input: &mut Input) -> Result<Self, InputError> {
        let doors = input.number("the number of doors", 0..)?;
        let fee = input.flag("fee", |value| value.number("a fee", -9..=9))?.unwrap_or(0);
        let (prizes, times) =
            (input.numbers(doors, "a prize", 0..)?, 1 + i64::from(input.has_flag("twice")));
        Ok(Self(prizes.iter().map(|prize| times * prize - fee).collect()))
    }
}

/// A word, which is its own answer. That of `wait` is known once standard input is closed.
struct Slow(String);

impl Problem for Slow {
    type State = usize;
    type Move = usize;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Transition for Slow {
    fn roots(&self) -> Vec<usize> {
        vec![0]
    }

    fn moves(&self, _: &usize, moves: &mut impl Moves<Self>) {
        moves.add(0, 0, &[]);
    }
}

impl Plugin for Slow {
    const NAME: &'static str = "slow";

    fn read(input: &mut Input) -> Result<Self, InputError> {
        input.word("a word").map(|word| Self(word.into()))
    }

    /// Fills so many MiB, and never returns.
    fn generate(size: usize, _: &mut Random) -> Option<String> {
        let _filled = std::hint::black_box(vec![1_u8; size << 20]);
        loop {
            std::thread::park();
        }
    }

    fn answer(&self, _: &Answer<Self>) -> String {
        if self.0 == "wait" {
            std::io::stdin().lines().for_each(drop);
        }
        self.0.clone()
    }
}

fn program(arguments: &str) -> Command {
    let mut program = Command::new(std::env::current_exe().unwrap());
    program.args(arguments.split(' ')).env(AS_PROGRAM, "1");
    program.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    program
}

/// Asserts that answers arrive while a later one is not yet known. The time limit only keeps a
/// program that holds them back from hanging the test.
fn assert_answers_arrive_at_once(threads: usize) {
    let words = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("words");
    std::fs::write(&words, "one two wait last").unwrap();
    let mut program = program(&format!("solve slow --time-limit 5m --threads {threads}"));
    let mut child = program.arg(words).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(Vec::from_iter(lines.by_ref().take(3)), ["", "one", "two"]);
    drop(child.stdin.take());
    assert_eq!(Vec::from_iter(lines), ["wait", "last"]);
    assert!(child.wait().unwrap().success());
}

/// Asserts that the program succeeds or fails, and writes all the `words` to some stream.
#[track_caller]
fn assert_says(arguments: &str, input: &str, succeeds: bool, words: &[&str]) {
    let mut child = program(arguments).spawn().unwrap();
    // The program may end without reading.
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let says = words.iter().all(|word| text.contains(word));
    assert!(output.status.success() == succeeds && says, "{arguments}: {text}");
}

fn main() -> ExitCode {
    if std::env::var_os(AS_PROGRAM).is_some() {
        // So that every line of output follows a line end.
        println!();
        return Cli::new("own", "1").tabulate::<Hops>().layered::<Doors>().memo::<Slow>().main();
    }
    let downhill = "4  0 0 1 1";
    assert_says("solve hops", downhill, true, &["\n400\n"]);
    assert_says("count hops", downhill, true, &["\n1\n"]);
    assert_says("sample hops", downhill, true, &["\n3, 1, 0\n"]);
    assert_says("marginals hops", downhill, true, &["\n1\t3\n"]);
    assert_says("check hops", downhill, true, &["\nok\n"]);
    assert_says("compare hops", downhill, true, &["dense", "hash"]);
    assert_says("trace hops", downhill, true, &[r#""answer":"400""#]);
    // The memo driver would solve this.
    assert_says("solve hops", "4  0 2 0 1", false, &["order"]);

    let doors = "3  5 18 7";
    assert_says("solve doors", doors, true, &["\n28\n"]);
    assert_says("count doors", doors, true, &["\n8\n"]);
    assert_says("marginals doors", doors, true, &["\n0.125\t\"door-0\"", "\n0.5\t\"door-2\""]);
    assert_says("check doors", doors, true, &["\nok\n"]);
    assert_says("trace doors", doors, true, &[r#""answer":"28""#, "door-0", "door-1", "door-2"]);
    assert_says("trace doors", doors, true, &[r#"["the start",0,null"#]);
    assert_says(
        "table doors",
        doors,
        true,
        &["\nlayer,state,value,move\n0,'0,0,\n", "\n0,'2,20,\"'\"\"down-0\"\"\"\n"],
    );
    assert_says(
        "table hops",
        downhill,
        true,
        &["\nstate,value,move\n'3,400,'3\n'1,100,'1\n'0,0,'0\n"],
    );
    assert_says("logsum hops --temperature 8", downhill, true, &["\n50\n"]);
    assert_says("solve doors --fee -3 --twice", doors, true, &["\n49\n"]);
    assert_says("table doors --twice", doors, true, &["\n0,'2,20,"]);
    assert_says("trace doors --fee 3", doors, true, &[r#""answer":"25""#]);
    assert_says(
        "count doors --fee 10",
        doors,
        false,
        &["error: --fee: expected a fee, found `10`"],
    );
    assert_says("solve hops --fee 1", downhill, false, &["unexpected argument"]);
    assert_says("check doors --help", "", true, &["--fee <N>", "Double each prize"]);
    assert_says("solve doors", "0", true, &["\ninfeasible\n"]);
    assert_says("trace doors", "0", true, &[r#""answer":"infeasible""#]);

    let records = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("doors");
    std::fs::write(&records, "1 2\n90 3\n4 50\n").unwrap();
    let search = format!("solve doors --query - {}", records.display());
    assert_says(&search, "7", true, &["\n1\t27\n2\t90\n3\t60\n"]);
    assert_says(&format!("{search} --best 2"), "7", true, &["\n2\t90\n3\t60\n"]);
    assert_says("solve hops --query -", "", false, &["unexpected argument"]);

    [1, 4].into_iter().for_each(assert_answers_arrive_at_once);
    let stopped = ["size 1 reached the time limit", "--time-limit"];
    assert_says("compare slow --sizes 1 --time-limit 1ms", "", false, &stopped);
    let stopped = ["size 64 reached the memory limit", "--memory-limit"];
    assert_says("compare slow --sizes 64 --memory-limit 16M --time-limit 5m", "", false, &stopped);
    ExitCode::SUCCESS
}
