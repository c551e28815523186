//! The files that `--svg` and `--output` name.

#![cfg(unix)]

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::program::{Ended, command, run, sample, scratch};

/// Each command that writes a file, its flag, and how the file starts.
const WRITERS: [(&str, &str, &str); 2] =
    [("compare", "--repeats 1 --svg", "<svg"), ("trace", "--output", "<!")];
const PAIR: &str = ">a\nAC\n>b\nA\n";

fn within(directory: &Path, arguments: &str) -> Ended {
    run(command(arguments).current_dir(directory), b"")
}

#[test]
fn no_output_overwrites_an_input() {
    let directory = scratch("overwrite");
    let (single, matrix) = (">a\nAC\n", "A C\nA 1 0\nC 0 1\n");
    let files = [("pair.html", PAIR), ("a.html", single), ("b.html", single), ("m.html", matrix)];
    files.iter().for_each(|(name, text)| fs::write(directory.join(name), text).unwrap());
    symlink("pair.html", directory.join("soft.html")).unwrap();
    fs::hard_link(directory.join("pair.html"), directory.join("hard.html")).unwrap();
    for (verb, flag, _) in WRITERS {
        for (inputs, output) in [
            ("pair.html", "pair.html"),
            ("pair.html", "../overwrite/pair.html"),
            ("pair.html", "soft.html"),
            ("soft.html", "pair.html"),
            ("pair.html", "hard.html"),
            ("a.html b.html", "b.html"),
            ("pair.html --matrix m.html", "m.html"),
        ] {
            let ended = within(&directory, &format!("{verb} align {inputs} {flag} {output}"));
            assert_eq!(ended.saying(2, "would overwrite an input"), "");
        }
        let mut redirected = command(&format!("{verb} align {flag} pair.html"));
        redirected.stdin(File::open(directory.join("pair.html")).unwrap()).current_dir(&directory);
        assert_eq!(redirected.output().unwrap().status.code(), Some(2));
    }
    for (name, text) in files {
        assert_eq!(fs::read_to_string(directory.join(name)).unwrap(), text);
    }
}

#[test]
fn a_file_that_cannot_be_written_whole_stays_as_it_was() {
    let directory = scratch("whole");
    fs::write(directory.join("old.html"), "old").unwrap();
    for (verb, flag, _) in WRITERS {
        for name in ["old.html", "new.html"] {
            // No file may grow past one block, and passing that is an error instead of a signal.
            let script =
                format!("trap '' XFSZ; ulimit -f 1; \"$0\" {verb} tsp \"$1\" {flag} {name}");
            let mut shell = Command::new("sh");
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_dp")]).arg(sample("tsp"));
            shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
            run(shell.current_dir(&directory), b"").saying(2, &format!("cannot write {name}"));
        }
    }
    assert_eq!(fs::read_to_string(directory.join("old.html")).unwrap(), "old");
    assert_eq!(fs::read_dir(directory).unwrap().count(), 1);
}

#[test]
fn a_link_stays_a_link_and_its_target_is_written() {
    for (verb, flag, start) in WRITERS {
        let directory = scratch("link");
        fs::write(directory.join("pair"), PAIR).unwrap();
        symlink("target", directory.join("link.html")).unwrap();
        for _ in ["the target is missing", "the target is there"] {
            within(&directory, &format!("{verb} align pair {flag} link.html")).answer();
            assert!(directory.join("link.html").is_symlink());
            assert!(fs::read_to_string(directory.join("target")).unwrap().starts_with(start));
            fs::write(directory.join("target"), "old").unwrap();
        }
    }
}

#[test]
fn a_stream_is_written_directly() {
    let log = scratch("stream").join("log");
    for (verb, flag, start) in WRITERS {
        let writer = |output| {
            let mut writer = command(&format!("{verb} knapsack {flag} {output}"));
            writer.arg(sample("knapsack"));
            writer
        };
        assert!(run(&mut writer("/dev/stdout"), b"").answer().contains(start));
        assert!(!run(&mut writer("/dev/null"), b"").answer().contains(start));
        fs::write(&log, "earlier\n").unwrap();
        let appended = File::options().append(true).open(&log).unwrap();
        run(writer("/dev/stdout").stdout(appended), b"").answer();
        let text = fs::read_to_string(&log).unwrap();
        assert!(text.starts_with("earlier\n") && text.contains(start));
    }
}
