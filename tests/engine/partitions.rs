//! Runs with a work folder and in a cluster, against the oracle.

use std::fs;
use std::net::{SocketAddr, TcpListener};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dp_engine::{
    Cluster, Count, Error, Goal, Layered, Max, Modulo, PartitionedRun, Problem, Random, Run, Set,
    Starts, Steps, Storage, stepwise,
};
use serde::{Deserialize, Serialize};

use crate::oracle::{Label, Naive, PRIME, Truth};
use crate::plugins::ladder::{Form, Ladder, Law};
use crate::plugins::script::Script;
use crate::plugins::web::Web;
use crate::pruning::knapsack;

const SMALL: Web = Web { seed: 1, layers: 8, width: 40, degree: 4, reach: 2 };

/// An empty folder that no other test uses.
fn folder(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("partitions").join(name);
    drop(fs::remove_dir_all(&path));
    fs::create_dir_all(&path).unwrap();
    path
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files =
        Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    files.sort();
    files
}

fn assert_true<P>(case: &str, run: &PartitionedRun<P>, rules: &dyn Naive)
where
    P: Layered<State = usize, Move = Label, Weight = i64>,
{
    let Truth { facts, witness } = Truth::of(rules, Goal::Max);
    let best = facts.map(|facts| facts.max as i64);
    assert_eq!(run.solve().unwrap().value(), best, "{case}");
    let answer = run.witness().unwrap();
    assert_eq!(answer.value(), best, "{case}");
    assert_eq!(answer.solutions().first().map_or(&[][..], |own| own.moves()), witness, "{case}");
    let count = run.value(&Modulo::new(PRIME).unwrap()).unwrap();
    assert_eq!(*count.value(), facts.map_or(0, |facts| facts.count), "{case}");
}

/// A web whose rules panic when they are first asked about a layer, as if the process had died there.
struct Mortal {
    web: Web,
    fatal_layer: AtomicUsize,
}

impl Mortal {
    fn new(web: Web, fatal_layer: usize) -> Self {
        Self { web, fatal_layer: fatal_layer.into() }
    }

    /// Leaves the checkpoint of the fatal layer in `folder`.
    fn die_in(&self, folder: &Path) {
        let run = Run::layered(self).work_dir(folder, self.web);
        assert!(catch_unwind(AssertUnwindSafe(|| run.witness())).is_err());
    }
}

impl Problem for Mortal {
    type State = usize;
    type Move = Label;
    type Weight = i64;
    const GOAL: Goal = Goal::Max;
}

impl Layered for Mortal {
    fn layers(&self) -> usize {
        self.web.layers
    }

    fn reach(&self) -> usize {
        self.web.reach
    }

    fn starts(&self, starts: &mut Starts<Self>) {
        self.web.each_start(|label, weight, state| starts.at(label, weight, state));
    }

    fn steps(&self, layer: usize, steps: &mut impl Steps<Self>) {
        let is_fatal = self.fatal_layer.compare_exchange(layer, usize::MAX, Relaxed, Relaxed);
        assert!(is_fatal.is_err(), "the test ends this run");
        self.web.state_steps(layer, steps);
    }
}

#[test]
fn leaps_stops_and_starts_give_the_first_best_solution() {
    let folder = folder("webs");
    for seed in 0..24 {
        let degree = [1, 3, 6, 300][seed % 4];
        let web = Web { seed, layers: seed % 7, width: 1 + seed, degree, reach: 1 + seed % 3 };
        assert_true(&format!("{web:?}"), &Run::layered(&web).work_dir(&folder, web), &web);
    }
    assert!(files(&folder).is_empty());
}

#[test]
fn bulk_forms_give_the_first_best_solution() {
    let folder = folder("forms");
    for seed in 0..12 {
        let random = &mut Random::new(seed);
        let mut ladder = Ladder::<i64>::new(2..14, (-1, 1));
        for _ in 0..4 {
            let jumps = ladder.jumps(random, false, Law::None);
            let forms = vec![ladder.change(random), ladder.window(random), jumps, Form::STAY];
            ladder.layers.push(forms);
        }
        assert_true(
            &format!("seed {seed}"),
            &Run::layered(&ladder).work_dir(&folder, seed),
            &ladder,
        );
    }
}

#[test]
fn bounds_and_dominance_prune_and_keep_the_witness() {
    let folder = folder("pruned");
    for seed in 0..9 {
        let script = knapsack(seed, 14, seed % 3 != 0, seed % 3 != 1);
        let run = Run::layered(&script).work_dir(&folder, seed);
        assert_true(&format!("seed {seed}"), &run, &script);
        let states = |prune| run.clone().prune(prune).witness().unwrap().stats().states();
        assert!(states(true) < states(false), "seed {seed}");
    }
}

/// Even one partition of the widest layers is over the limit's share for a table, so it is split again.
#[test]
fn layers_far_past_the_memory_limit_fit() {
    let web = Web { seed: 2, layers: 7, width: 100_000, degree: 12, reach: 1 };
    let limit = 200 << 10;
    let in_memory = Run::layered(&web).memory_limit(8 * limit).witness().unwrap_err();
    assert!(matches!(in_memory.error(), Error::MemoryLimit { .. }));
    let run = Run::layered(&web).work_dir(folder("tight"), web).memory_limit(limit);
    assert_true("tight", &run, &web);
}

#[test]
fn the_threads_change_nothing() {
    let web = Web { seed: 3, layers: 5, width: 4000, degree: 20, reach: 2 };
    assert_true("threads", &Run::layered(&web).work_dir(folder("threads"), web).threads(4), &web);
}

#[test]
fn large_sets_and_large_counts_are_stored_whole() {
    // Each of 70 layers doubles the count twice, and leaves the set as it is or moves its one member up.
    let walks = stepwise(70, Set::new().with(0)).count(|_, set: &Set, next| {
        let moved = set.iter().map(|member| member + 2).collect::<Set>();
        [set, set, &moved, &moved].into_iter().for_each(|to| next.to(to.clone(), ()));
    });
    let count = walks.run().work_dir(folder("large"), ()).value(&Count).unwrap();
    assert_eq!(count.value().to_string(), num_bigint::BigUint::from(4_u8).pow(70).to_string());
}

#[test]
fn a_run_goes_on_from_any_layer() {
    let (folder, truth) = (folder("resumed"), Truth::of(&SMALL, Goal::Max));
    fs::write(folder.join("notes.txt"), "mine").unwrap();
    for layer in 0..SMALL.layers {
        let mortal = Mortal::new(SMALL, layer);
        mortal.die_in(&folder);
        let answer = Run::layered(&mortal).work_dir(&folder, SMALL).witness().unwrap();
        assert_eq!(answer.stats().resumed(), Some(layer));
        assert_eq!(answer.solutions()[0].moves(), truth.witness);
        assert_eq!(files(&folder), [folder.join("notes.txt")]);
    }
}

#[test]
fn another_key_or_question_is_refused_and_changes_nothing() {
    let folder = folder("foreign");
    Mortal::new(SMALL, 3).die_in(&folder);
    let before = files(&folder);
    let refusal = |error: Error| match error {
        Error::WorkDir { reason, .. } => reason,
        other => panic!("{other}"),
    };
    let other = Run::layered(&SMALL).work_dir(&folder, "another key").witness().unwrap_err();
    assert!(refusal(other.into()).contains("belongs to another instance"));
    let run = Run::layered(&SMALL).work_dir(&folder, SMALL);
    assert!(refusal(run.value(&Count).unwrap_err()).contains("another question"));
    assert_eq!(run.compare(1).unwrap().last().unwrap().backend(), "disk");
    assert_eq!(files(&folder), before);
}

#[test]
fn any_damage_is_refused() {
    let folder = folder("damaged");
    Mortal::new(SMALL, 4).die_in(&folder);
    let [path] = &files(&folder)[..] else { panic!("there is one checkpoint") };
    let whole = fs::read(path).unwrap();
    for place in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[place] ^= 1 << (place % 8);
        for damaged in [&flipped[..], &whole[..place]] {
            fs::write(path, damaged).unwrap();
            let run = Run::layered(&SMALL).work_dir(&folder, SMALL).threads(1);
            let reason = run.witness().unwrap_err().to_string();
            assert!(reason.contains("damaged") || reason.contains("version"), "{place}: {reason}");
        }
    }
}

#[test]
fn a_second_run_in_a_folder_is_refused() {
    let folder = folder("locked");
    let second = std::sync::OnceLock::new();
    let outer = stepwise(1, 0_usize).count(|_, &state, next| {
        second.get_or_init(|| {
            Run::layered(&SMALL).work_dir(&folder, SMALL).value(&Count).unwrap_err()
        });
        next.to(state, ());
    });
    assert_eq!(outer.run().work_dir(&folder, ()).value(&Count).unwrap().value().to_string(), "1");
    assert!(second.get().unwrap().to_string().contains("another run is using"));
}

#[test]
fn a_state_that_serde_does_not_keep_whole_breaks_a_law() {
    #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    struct Lossy {
        kept: u8,
        #[serde(skip)]
        lost: u8,
    }
    let problem = stepwise(3, Lossy::default()).count(|layer, state: &Lossy, next| {
        next.to(Lossy { kept: state.kept + 1, lost: (layer == 2).into() }, ());
    });
    let error = problem.run().work_dir(folder("lossy"), ()).value(&Count).unwrap_err();
    assert!(matches!(error, Error::BrokenLaw { .. }), "{error}");
}

#[test]
fn what_partitions_cannot_do_is_a_usage_error_that_leaves_no_file() {
    let folder = folder("usage");
    let run = Run::layered(&SMALL).work_dir(&folder, SMALL);
    let mut ladder = Ladder::<i64>::new(0..9, (0, 3));
    ladder.layers.push(vec![ladder.jumps(&mut Random::new(1), true, Law::None), Form::STAY]);
    let errors = [
        run.value(&Max).unwrap_err(),
        run.clone().backend(Storage::Dense).solve().unwrap_err().into(),
        Run::layered(&SMALL).beam(4).work_dir(&folder, SMALL).solve().unwrap_err().into(),
        Run::layered(&ladder).work_dir(&folder, ()).solve().unwrap_err().into(),
    ];
    assert!(errors.iter().all(|error| matches!(error, Error::Usage { .. })), "{errors:?}");
    assert!(files(&folder).is_empty());
}

/// What `work` gives in each of so many processes, which are threads here.
fn in_cluster<T: Send>(processes: usize, work: impl Fn(usize, Cluster) -> T + Sync) -> Vec<T> {
    let listeners =
        Vec::from_iter((0..processes).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()));
    let addresses: Vec<SocketAddr> =
        listeners.into_iter().map(|own| own.local_addr().unwrap()).collect();
    std::thread::scope(|scope| {
        let (work, addresses) = (&work, &addresses);
        let start =
            |process| scope.spawn(move || work(process, Cluster::new(addresses.clone(), process)));
        let threads = Vec::from_iter((0..processes).map(start));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn each_process_of_a_cluster_gets_every_answer() {
    let web = Web { seed: 4, layers: 5, width: 3000, degree: 30, reach: 2 };
    let script = knapsack(4, 14, true, true);
    in_cluster(3, |_, cluster| {
        // The limit is less than the records of a layer take before they are merged.
        assert_true(
            "web",
            &Run::layered(&web).cluster(cluster.clone(), web).memory_limit(1 << 20),
            &web,
        );
        assert_true(
            "knapsack",
            &Run::layered(&script).cluster(cluster.secret("open"), ()),
            &script,
        );
    });
}

#[test]
fn a_cluster_goes_on_after_one_process_has_died() {
    let folder = folder("cluster");
    let attempt = |fatal_layer| {
        in_cluster(3, |process, cluster| {
            let mortal = Mortal::new(SMALL, if process == 1 { fatal_layer } else { usize::MAX });
            let run = Run::layered(&mortal).cluster(cluster, SMALL).work_dir(&folder, ());
            let answer = catch_unwind(AssertUnwindSafe(|| run.witness())).ok()?;
            Some(
                answer
                    .map(|own| (own.stats().resumed(), own.solutions()[0].moves().to_vec()))
                    .map_err(Error::from),
            )
        })
    };
    let ends = attempt(5);
    assert!(
        matches!(
            ends[..],
            [Some(Err(Error::ProcessLost { .. })), None, Some(Err(Error::ProcessLost { .. }))]
        ),
        "{ends:?}"
    );

    // Without one process's files, the others' are of no use, and they must not be taken for the whole.
    let hidden = folder.with_extension("hidden");
    let checkpoint = files(&folder).pop().unwrap();
    let is_last_process = |path: &PathBuf| path.to_str().unwrap().contains("dp-engine-2-");
    assert!(is_last_process(&checkpoint));
    fs::rename(&checkpoint, &hidden).unwrap();
    files(&folder)
        .into_iter()
        .filter(is_last_process)
        .for_each(|older| fs::remove_file(older).unwrap());
    let ends = attempt(usize::MAX);
    assert!(ends.iter().any(|end| matches!(end, Some(Err(Error::WorkDir { .. })))), "{ends:?}");
    assert!(ends.iter().all(|end| matches!(end, Some(Err(_)))), "{ends:?}");
    fs::rename(&hidden, &checkpoint).unwrap();

    let expected = Some(Ok((Some(5), Truth::of(&SMALL, Goal::Max).witness)));
    assert_eq!(attempt(usize::MAX), [expected.clone(), expected.clone(), expected]);
    assert!(files(&folder).is_empty());
}

#[test]
fn processes_with_another_secret_or_instance_refuse_each_other() {
    let refusals = |secrets: [&str; 2], keys: [u8; 2]| {
        in_cluster(2, |process, cluster| {
            let run = Run::layered(&SMALL).cluster(cluster.secret(secrets[process]), keys[process]);
            run.solve().unwrap_err().to_string()
        })
    };
    assert!(refusals(["one", "two"], [0, 0]).iter().all(|reason| reason.contains("secret")));
    assert!(
        refusals(["one", "one"], [0, 1]).iter().all(|reason| reason.contains("another instance"))
    );
}

/// The beam of the process with little memory finds a worse solution than that of the other.
#[test]
fn processes_with_unequal_limits_prune_alike() {
    let mut script = Script::new(3, 1 << 20, |layer, state| match layer {
        0 => Vec::from_iter((0..4000).map(|to| (-(to as i64), to))),
        1 => vec![(0, state)],
        _ => vec![(if state == 3000 { 9000 } else { 0 }, 0)],
    });
    script.bound = Some(Box::new(|layer, _| if layer < 3 { 9000 } else { 0 }));
    for limits in [[1 << 30, 200 << 10], [200 << 10, 1 << 30]] {
        let values = in_cluster(2, |process, cluster| {
            let run = Run::layered(&script).cluster(cluster, ()).memory_limit(limits[process]);
            run.solve().unwrap().value()
        });
        assert_eq!(values, [Some(6000); 2]);
    }
}

#[test]
fn one_state_in_very_many_layers_fits() {
    let web = Web { seed: 5, layers: 400, width: 1, degree: 400, reach: 400 };
    let run = Run::layered(&web).work_dir(folder("leaps"), web).memory_limit(128 << 10);
    assert_eq!(run.solve().unwrap().value(), Run::layered(&web).solve().unwrap().value());
}
