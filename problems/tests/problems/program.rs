//! Runs `dp`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

/// The problems that have solutions, and so answer every command.
pub const PROBLEMS: [&str; 12] = [
    "card-game",
    "color-game",
    "knapsack",
    "matrix-chain",
    "rna-fold",
    "edit-distance",
    "tsp",
    "tsptw",
    "hmm",
    "align",
    "dtw",
    "segment",
];

pub const GAMES: [&str; 1] = ["card-draw"];

/// The name of a problem, and the flags without which it reads nothing.
pub fn with_flags(problem: &str) -> &str {
    if problem == "segment" { "segment --segments 3" } else { problem }
}

/// An empty directory that no other test uses.
pub fn scratch(name: &str) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dp").join(name);
    let _ = fs::remove_dir_all(&directory);
    fs::create_dir_all(&directory).unwrap();
    directory
}

pub fn sample(problem: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("samples/{problem}.txt"))
}

/// The program with these arguments, and pipes for its three streams.
pub fn command(arguments: &str) -> Command {
    let mut dp = Command::new(env!("CARGO_BIN_EXE_dp"));
    dp.args(arguments.split_whitespace());
    dp.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    dp
}

pub fn dp(arguments: &str, input: impl AsRef<[u8]>) -> Ended {
    run(&mut command(arguments), input.as_ref())
}

pub fn on_sample(verb: &str, problem: &str, flags: &str) -> Ended {
    run(command(&format!("{verb} {} {flags}", with_flags(problem))).arg(sample(problem)), b"")
}

pub fn run(command: &mut Command, input: &[u8]) -> Ended {
    let mut child = command.spawn().expect("the program starts");
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The program may end without reading.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    output.into()
}

#[derive(Debug)]
pub struct Ended {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ended {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: status.code(), stdout: text(stdout), stderr: text(stderr) }
    }
}

impl Ended {
    /// The output of a run that succeeded, and had nothing else to say.
    #[track_caller]
    pub fn answer(self) -> String {
        assert!(self.status == Some(0) && self.stderr.is_empty(), "{self:?}");
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Vec<Value> {
        self.answer().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The output of a run that ended with `status`, and said `words` on standard error.
    #[track_caller]
    pub fn saying(self, status: i32, words: &str) -> String {
        assert!(self.status == Some(status) && self.stderr.contains(words), "{self:?}");
        self.stdout
    }
}

/// The `text` with at most 12 decimal places in a number. Backends add floats in their own orders, and so
/// may differ in the last digits.
pub fn roughly(text: impl ToString) -> String {
    let shorten = |part: &str| {
        let digits = part.bytes().take_while(u8::is_ascii_digit).count();
        [&part[..digits.min(12)], &part[digits..]].concat()
    };
    Vec::from_iter(text.to_string().split('.').map(shorten)).join(".")
}
