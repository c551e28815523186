//! Bit vectors, striped rows and an instance to each lane, against a plain loop.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use dp_engine::{Error, Random, Region, Run, Stats};

use crate::oracle::{Unit, below, unit};
use crate::plugins::mesh::{Form, Mesh, Rule, by_loop};

/// How often each path, and each width of lane, has been taken.
#[derive(Debug, Default)]
struct Paths(BTreeMap<String, usize>);

impl Paths {
    fn note(&mut self, stats: &Stats) {
        let lanes = stats.reason().rsplit_once(" in ").map_or("", |(_, lanes)| lanes);
        *self.0.entry(format!("{} in {lanes}", stats.path())).or_default() += 1;
    }

    fn solve(&mut self, case: &str, mesh: &Mesh) {
        let answer = Run::lattice(mesh).solve().unwrap();
        assert_eq!(answer.value(), by_loop(mesh).0, "{case}: {:?}", answer.stats());
        self.note(answer.stats());
    }

    fn assert_taken(&self, times: usize, paths: &[&str]) {
        assert!(
            paths.iter().all(|&path| self.0.get(path).is_some_and(|&own| own >= times)),
            "{self:?}"
        );
    }
}

const BITS: &str = "bit-vectors in bit vectors";

fn assert_same_witness(case: &str, mesh: &Mesh) -> Stats {
    let (witness, plain) =
        (Run::lattice(mesh).witness(), Run::lattice(mesh).kernels(false).witness());
    let witness = witness.unwrap();
    assert_eq!(witness.solutions(), plain.unwrap().solutions(), "{case}");
    witness.stats().clone()
}

#[test]
fn small_gains_in_bit_vectors() {
    let (mut values, mut witnesses) = (Paths::default(), Paths::default());
    for seed in 0..160 {
        let random = &mut Random::new(seed);
        let mut extents =
            [random.pick(&[8, 9, 20, 66, 130]), random.pick(&[63, 64, 65, 511, 512, 513, 1025])];
        extents[0] = extents[0].min(40_000 / extents[1]);
        extents.rotate_left(below(random, 2));
        let (unit, levels) = (random.pick(&[1, 1, 7, 1 << 40]), random.number(1..=4));
        let gaps = [(); 2].map(|()| unit * random.number(-3..=1));
        let unpaired = gaps[0] + gaps[1];
        let mut gain = || unit * random.number(0..=levels);
        let mut forms = [
            Form::Match(unpaired + gain(), unpaired + gain()),
            Form::Constant(gaps[0]),
            Form::Constant(gaps[1]),
        ];
        for axis in (0..2).filter(|axis| seed >> axis & 5 == 0) {
            forms[1 + axis] =
                Form::Edged(1 - axis, [gaps[axis] + gain(), gaps[axis], gaps[axis] + gain()]);
        }
        if unit == 1 && seed % 3 == 0 {
            forms[0] = Form::Pairs;
        }
        let letters = random.pick(&[1, 2, 4, 100]);
        let mut mesh = Mesh::plain(random, extents, letters, forms);
        (mesh.weights, mesh.holes) = ((unpaired - 1, unpaired + levels), below(random, 3) == 0);
        let any_pair = Rule { form: Form::Constant(unpaired + unit), ..mesh.rules[0].clone() };
        mesh.rules.extend((below(random, 4) == 0).then_some(any_pair));
        [mesh.starts, mesh.ends[0]] = [(); 2].map(|()| {
            random.pick(&[Region::Corner, Region::Corner, Region::Corner, Region::Edges])
        });
        values.solve(&format!("seed {seed}"), &mesh);
        witnesses.note(&assert_same_witness(&format!("seed {seed}"), &mesh));
    }
    values.assert_taken(100, &[BITS]);
    witnesses.assert_taken(80, &[BITS]);
}

/// An edit distance between a sequence and a copy in which so many letters have `moved` and `changed`.
fn alike(length: usize, moved: usize, changed: usize) -> Mesh {
    let random = &mut Random::new(length as u64);
    let costs = [Form::Match(0, -1), Form::Constant(-1), Form::Constant(-1)];
    let mut mesh = Mesh::plain(random, [length, 0], 4, costs);
    mesh.sequences[1] = mesh.sequences[0].clone();
    mesh.sequences[1][length / 4..].rotate_left(moved);
    (0..changed)
        .for_each(|_| _ = mesh.sequences[below(random, 2)].remove(below(random, length / 2)));
    mesh
}

#[test]
fn a_band_passes_from_one_vector_to_the_next() {
    for (moved, changed) in [(0, 0), (30, 40), (300, 9), (600, 200)] {
        let mesh = alike(2600, moved, changed);
        let stats = assert_same_witness(&format!("{moved} moved"), &mesh);
        assert!(stats.path() == "bit-vectors" && stats.reason().contains("strays"), "{stats:?}");
    }
}

/// The weights at the edges of what lanes of 8 and of 16 bits accept, and some small ones.
const WEIGHTS: [(i64, i64); 8] =
    [(-9, 4), (-9, 1), (-2, 0), (-63, 20), (-63, 63), (-64, 9), (-16_383, 60), (-16_384, 60)];

/// Random rules, of which most lose by a step that stays in its row.
fn losing_gaps<W>(random: &mut Random, extents: [usize; 2]) -> Mesh<W> {
    let weights = random.pick(&WEIGHTS);
    let mut mesh = Mesh::random(random, extents, weights);
    for rule in
        mesh.rules.iter_mut().filter(|rule| rule.offsets.iter().any(|offset| offset.contains(&0)))
    {
        if below(random, 8) > 0 {
            rule.form = Form::Constant(random.pick(&[weights.0, -1, -1, -2, 0]));
        }
    }
    mesh.sequences.iter_mut().flatten().for_each(|letter| *letter %= 100);
    mesh
}

#[test]
fn any_rules_in_stripes() {
    let mut paths = Paths::default();
    for seed in 0..400 {
        let random = &mut Random::new(seed);
        let mut extents =
            random.pick(&[[20, 63], [20, 64], [12, 130], [9, 200], [40, 70], [3, 300]]);
        // This takes several strips.
        extents = if seed % 40 == 0 { [4, 5000] } else { extents };
        extents.rotate_left(below(random, 2));
        let mut mesh = losing_gaps(random, extents);
        mesh.band = None;
        paths.solve(&format!("seed {seed}"), &mesh);
    }
    paths.assert_taken(25, &["striped-rows in 8-bit lanes", "striped-rows in 16-bit lanes"]);
}

#[test]
fn lanes_widen_just_where_they_must() {
    for (length, weight, width) in [
        (126, 1, "8-bit"),
        (127, 1, "16-bit"),
        (128, 1, "16-bit"),
        (127, 258, "16-bit"),
        (128, 256, "32-bit"),
    ] {
        let forms = [Form::Match(weight, -5), Form::Constant(-4), Form::Constant(-4)];
        let mut mesh: Mesh = Mesh::plain(&mut Random::new(1), [length, 0], 20, forms);
        mesh.sequences[1] = [&[99; 70][..], &mesh.sequences[0], &[99; 9]].concat();
        (mesh.starts, mesh.ends[0]) = (Region::Anywhere, Region::Anywhere);
        let answer = Run::lattice(&mesh).solve().unwrap();
        assert_eq!(answer.value(), Some(weight * length as i64));
        assert!(answer.stats().reason().contains(width), "{length}: {:?}", answer.stats());
    }
    // A gap runs through every stripe, and ends just within the lanes or just past them.
    for length in (120..136).chain([250, 260]) {
        let forms = [Form::Match(0, -3), Form::Constant(-1), Form::Constant(-1)];
        Paths::default().solve("a gap", &Mesh::plain(&mut Random::new(1), [2, length], 2, forms));
    }
}

fn many_at_once<W: Unit>(seeds: u64) -> Paths {
    let mut paths = Paths::default();
    for seed in 0..seeds {
        let random = &mut Random::new(seed);
        let extents = random.pick(&[[9, 12], [12, 9], [90, 3], [20, 20], [3, 0]]);
        let (first, is_ragged, has_query) =
            (losing_gaps::<W>(random, extents), seed % 3 > 0, seed % 4 > 0);
        let meshes = Vec::from_iter((0..random.pick(&[5, 20, 70])).map(|_| {
            let mut mesh = first.clone();
            mesh.sequences[0].truncate(if is_ragged {
                below(random, 2 * extents[0])
            } else {
                extents[0]
            });
            let changed = mesh.sequences[..if has_query { 1 } else { 2 }].iter_mut().flatten();
            changed.for_each(|letter| *letter = below(random, 5));
            // Some have weights of their own, and some other steps.
            match below(random, 12) {
                0 => mesh.weights.0 += 1,
                1 => mesh.rules[1].to = mesh.ends.len() - 1,
                2 => mesh.ends[0] = Region::Edges,
                _ => {}
            }
            mesh
        }));
        for (mesh, answer) in meshes.iter().zip(Run::lattices(&meshes).threads(2).solve_all()) {
            let answer = answer.unwrap();
            assert_eq!(
                answer.value(),
                by_loop(mesh).0.map(unit),
                "seed {seed}: {:?}",
                answer.stats()
            );
            assert_eq!(answer.roots().len(), usize::from(answer.value().is_some()));
            paths.note(answer.stats());
        }
    }
    paths
}

#[test]
fn an_instance_to_each_lane() {
    let widths =
        ["8-bit", "16-bit", "32-bit"].map(|width| format!("instance-lanes in {width} lanes"));
    many_at_once::<i64>(150).assert_taken(100, &widths.each_ref().map(String::as_str));
    many_at_once::<f64>(80).assert_taken(500, &["instance-lanes in lanes of floats"]);
}

#[test]
fn strips_on_two_threads_give_one_answer_and_stop_together() {
    let mut edits = alike(4000, 0, 0);
    edits.sequences[1].resize(144_000, 9);
    let forms = [Form::Match(2, -5), Form::Constant(-4), Form::Constant(-4)];
    let mut local: Mesh = Mesh::plain(&mut Random::new(1), [1000, 0], 20, forms);
    local.sequences[1] = [&[99; 9000][..], &local.sequences[0], &[99; 9000]].concat();
    (local.starts, local.ends[0]) = (Region::Anywhere, Region::Anywhere);
    for (mesh, best, path) in [(edits, -140_000, "bit-vectors"), (local, 2000, "striped-rows")] {
        let run = Run::lattice(&mesh).threads(2).prune(false);
        let answer = run.solve().unwrap();
        assert_eq!((answer.value(), answer.stats().path()), (Some(best), path));
        let stopped = Error::from(run.time_limit(Duration::ZERO).solve().unwrap_err());
        assert!(matches!(stopped, Error::TimeLimit { .. }), "{stopped}");
    }
}

#[test]
fn a_gain_that_leaves_the_table_makes_no_solution() {
    for (extents, offset, to, ends) in
        [([0, 1], [1, 1], 0, Region::Corner), ([1, 1], [2, 2], 1, Region::Anywhere)]
    {
        let mut mesh: Mesh = Mesh::plain(&mut Random::new(1), extents, 2, [Form::Constant(5); 3]);
        mesh.rules =
            vec![Rule { offsets: vec![offset], from: vec![0], to, form: Form::Constant(5) }];
        mesh.ends.push(ends);
        assert_eq!(Run::lattice(&mesh).solve().unwrap().value(), None);
        let all = Run::lattices(&vec![mesh; 20]).solve_all();
        assert!(all.into_iter().all(|answer| answer.unwrap().value().is_none()));
    }
}

#[test]
fn one_break_cancels_all_that_is_left_of_many_lattices() {
    let (meshes, has_broken) = (vec![alike(40, 3, 0); 100], AtomicBool::new(false));
    let once = |_: &_| {
        if has_broken.swap(true, Relaxed) {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    for answer in Run::lattices(&meshes).threads(1).progress(once).solve_all() {
        assert_eq!(Error::from(answer.unwrap_err()), Error::Cancelled);
    }
    for answer in Run::lattices(&meshes).time_limit(Duration::ZERO).solve_all() {
        assert!(matches!(Error::from(answer.unwrap_err()), Error::TimeLimit { .. }));
    }
}
