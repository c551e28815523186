//! `--work-dir` and `--hosts`, against the same commands in memory.

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;

use dp_engine::Random;

use crate::program::{Ended, command, dp, on_sample, run, sample, scratch, with_flags};

const UNPRUNED: &str = "solve tsp --no-prune --witness";

/// A folder with a generated tour, and in it the path of a work folder.
struct Bench {
    root: PathBuf,
    work: PathBuf,
}

impl Bench {
    fn new(name: &str, cities: usize) -> Self {
        let root = scratch(name);
        let tour = dp(&format!("generate tsp --size {cities}"), "").answer();
        fs::write(root.join("tour"), tour).unwrap();
        Self { work: root.join("work"), root }
    }

    fn command(&self, arguments: &str) -> Command {
        let mut dp = command(arguments);
        dp.current_dir(&self.root);
        dp
    }

    fn run(&self, arguments: &str) -> Ended {
        run(&mut self.command(arguments), b"")
    }

    /// Writes the file `hosts`, with a free port for each process.
    fn write_hosts(&self, processes: usize) {
        let listeners =
            Vec::from_iter((0..processes).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()));
        let lines = listeners.iter().map(|own| format!("{}\r\n", own.local_addr().unwrap()));
        fs::write(
            self.root.join("hosts"),
            format!("# the test\r\n\r\n{}", String::from_iter(lines)),
        )
        .unwrap();
    }

    fn start_cluster(&self, processes: usize, arguments: &str) -> Vec<Child> {
        self.write_hosts(processes);
        let start = |process| {
            self.command(&format!("{arguments} --hosts hosts --process {process}")).spawn().unwrap()
        };
        (0..processes).map(start).collect()
    }

    /// Returns once there is a checkpoint of `layer` or a later one, or `child` has ended.
    fn await_layer(&self, child: &mut Child, layer: usize) {
        let layer_of =
            |name: &String| name.strip_suffix(".checkpoint")?.rsplit('-').next()?.parse().ok();
        while child.try_wait().unwrap().is_none()
            && names(&self.work).iter().filter_map(layer_of).max() < Some(layer)
        {
            std::thread::sleep(Duration::from_micros(200));
        }
    }
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().into_string().unwrap()).collect()
}

fn ended(child: Child) -> Ended {
    child.wait_with_output().unwrap().into()
}

#[test]
fn each_layered_sample_has_its_answers_on_disk() {
    let work = scratch("samples-on-disk");
    let questions =
        [("solve", "--witness"), ("solve", ""), ("count", ""), ("count", "--optimal --modulus 7")];
    for problem in ["card-game", "knapsack", "tsp", "tsptw", "hmm", "segment"] {
        for (verb, flags) in questions {
            let expected = on_sample(verb, problem, flags).answer();
            let mut on_disk =
                command(&format!("{verb} {} {flags} --work-dir", with_flags(problem)));
            let answer = run(on_disk.arg(&work).arg(sample(problem)), b"").answer();
            // Floats are summed in another order, so the first line is compared as a number if it is one.
            let [answer, expected] = [&answer, &expected].map(|text| {
                let (first, rest) = text.split_once('\n').unwrap();
                (first.parse::<f64>().map_or(first.into(), |number| format!("{number:.9}")), rest)
            });
            assert_eq!(answer, expected, "{verb} {problem} {flags}");
        }
    }
    assert_eq!(names(&work), [""; 0]);
}

/// A point is a layer and a delay after its checkpoint. The answer must be right wherever the kill then lands.
#[test]
fn a_run_that_is_killed_at_any_point_goes_on() {
    let bench = Bench::new("killed", 13);
    let expected = bench.run(&format!("{UNPRUNED} tour")).answer();
    let arguments = format!("{UNPRUNED} tour --work-dir work --memory-limit 256K");
    let random = &mut Random::new(28);
    for point in 0..20 {
        let mut child = bench.command(&arguments).spawn().unwrap();
        bench.await_layer(&mut child, random.number(0..=12) as usize);
        std::thread::sleep(Duration::from_micros(random.number(0..=8000) as u64));
        child.kill().unwrap();
        child.wait().unwrap();
        let has_checkpoint = names(&bench.work).iter().any(|name| name.ends_with(".checkpoint"));
        let words = if has_checkpoint { "note: resuming from the checkpoint of layer" } else { "" };
        assert_eq!(bench.run(&arguments).saying(0, words), expected, "point {point}");
        assert_eq!(names(&bench.work), [""; 0]);
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_keeps_the_last_checkpoint_for_its_own_instance_only() {
    let bench = Bench::new("full", 13);
    let arguments = format!("{UNPRUNED} tour --work-dir work");
    let mut limited = Command::new("sh");
    limited.args([
        "-c",
        &format!("trap '' XFSZ; ulimit -f 40; \"$0\" {arguments}"),
        env!("CARGO_BIN_EXE_dp"),
    ]);
    Ended::from(limited.current_dir(&bench.root).output().unwrap())
        .saying(3, "the disk of work is full");
    fs::write(bench.root.join("other"), dp("generate tsp --size 13 --seed 2", "").answer())
        .unwrap();
    bench
        .run(&format!("{UNPRUNED} other --work-dir work"))
        .saying(2, "belongs to another instance");
    bench.run("count tsp tour --work-dir work").saying(2, "belongs to another question");
    assert_eq!(
        bench.run(&arguments).saying(0, "resuming"),
        bench.run(&format!("{UNPRUNED} tour")).answer()
    );
}

#[cfg(target_os = "linux")]
#[test]
fn finished_instances_are_kept_until_their_answers_are_out() {
    let bench = Bench::new("undelivered", 8);
    let arguments = format!("{UNPRUNED} tour tour --work-dir work");
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    run(bench.command(&arguments).stdout(full), b"").saying(2, "cannot write the output");
    let expected = bench.run(&format!("{UNPRUNED} tour tour")).answer();
    assert_eq!(
        bench.run(&arguments).saying(0, "resuming from the checkpoint of layer 9"),
        expected
    );
    // Bad input cannot be resumed, so it leaves nothing that the mended file would be refused for.
    bench.run(&format!("{UNPRUNED} tour missing --work-dir work")).saying(2, "cannot read missing");
    assert_eq!(names(&bench.work), [""; 0]);
}

/// Each file was left by `dp` with the first version of the format, and must open in every later one.
#[test]
fn checkpoints_of_version_1_open() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/checkpoints/1");
    for case in fs::read_to_string(stored.join("commands.txt")).unwrap().lines() {
        let (name, arguments) = case.split_once(": ").unwrap();
        let work = scratch("version-1");
        for file in names(&stored.join(name)) {
            fs::copy(stored.join(name).join(&file), work.join(file)).unwrap();
        }
        let expected = run(command(arguments).current_dir(&stored), b"").answer();
        let resumed =
            run(command(arguments).current_dir(&stored).arg("--work-dir").arg(&work), b"");
        assert_eq!(resumed.saying(0, "resuming"), expected, "{name}");
    }
}

#[test]
fn the_flag_is_named_where_it_helps_and_refused_where_it_cannot() {
    let bench = Bench::new("flag", 16);
    bench
        .run("solve tsp tour --no-prune --backend hash --memory-limit 300K")
        .saying(3, "--work-dir DIR");
    assert!(!bench.run("marginals tsp tour --memory-limit 300K").stderr.contains("--work-dir"));
    bench.run("solve tsp tour --top 2 --work-dir work").saying(2, "cannot be used with --top");
    bench
        .run("solve tsp tour --backend dense --work-dir work")
        .saying(2, "auto or the hash backend");
    bench.run("solve tsp tour --work-dir tour").saying(2, "cannot use tour");
    bench.run("solve dtw tour --work-dir work").saying(2, "dtw is not one");
    let rows = bench.run("compare tsp --sizes 6,7 --repeats 1 --json --work-dir work").json();
    assert_eq!(
        rows.iter().filter(|row| row["backend"] == "disk" && row["states"].is_u64()).count(),
        2
    );
}

#[test]
fn three_processes_give_the_answer_of_one() {
    let bench = Bench::new("three", 12);
    fs::write(bench.root.join("secret"), "0123456789abcdef\n").unwrap();
    for question in [UNPRUNED, "solve tsp", "count tsp --optimal"] {
        let expected = bench.run(&format!("{question} tour tour")).answer();
        for child in bench.start_cluster(3, &format!("{question} tour tour --secret-file secret")) {
            assert_eq!(ended(child).answer(), expected, "{question}");
        }
    }
}

#[test]
fn a_cluster_outlives_the_death_of_a_process() {
    let bench = Bench::new("bereaved", 15);
    let expected = bench.run("solve tsp tour --witness").answer();
    let arguments = format!("{UNPRUNED} tour --work-dir work");
    let mut children = bench.start_cluster(3, &arguments);
    bench.await_layer(&mut children[1], 3);
    children[1].kill().unwrap();
    for survivor in children.into_iter().map(ended).step_by(2) {
        // The kill is too late only if this thread was held up for the whole run.
        if survivor.stdout != expected {
            survivor.saying(3, "has ended or cannot be reached");
        }
    }
    for child in bench.start_cluster(3, &arguments) {
        assert_eq!(ended(child).saying(0, ""), expected);
    }
    assert_eq!(names(&bench.work), [""; 0]);
}

/// Each of these is refused before a socket is opened.
#[test]
fn bad_hosts_and_secrets_are_refused() {
    let bench = Bench::new("hosts", 5);
    fs::write(bench.root.join("blank"), " \n").unwrap();
    let cases = [
        ("192.0.2.1:7000\n127.0.0.1:7001", "--process 0", "needs a secret"),
        ("0.0.0.0:7000", "--process 0", "does not name one machine"),
        ("127.0.0.1:7000\n127.0.0.1:7000", "--process 0", "also that of an earlier one"),
        ("127.0.0.1:7000", "--process 1", "there is no process 1"),
        ("\n127.0.0.1", "--process 0", "hosts, line 2: expected HOST:PORT"),
        ("# nobody", "--process 0", "1 to 256 processes, not 0"),
        ("127.0.0.1:7000", "--process 0 --secret-file blank", "the secret is empty"),
    ];
    for (hosts, flags, words) in cases {
        fs::write(bench.root.join("hosts"), hosts).unwrap();
        bench.run(&format!("solve tsp tour --hosts hosts {flags}")).saying(2, words);
    }
}
