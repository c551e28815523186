//! Random lattices against their single moves, and long ones against a plain loop.

use dp_engine::{Count, Error, Goal, Modulo, Random, Region, Run, Storage};

use crate::differential::{Tally, weights};
use crate::oracle::{MINUS_INFINITY, PRIME, Unit, below};
use crate::plugins::mesh::{Form, Mesh, Rule, by_loop};

fn mesh<W: Unit>(seed: u64) -> Mesh<W> {
    let random = &mut Random::new(seed);
    let mut extents = [below(random, 9), random.pick(&[0, 3, 7, 12, 33])];
    extents.rotate_left(below(random, 2));
    let weights = if seed.is_multiple_of(2) { (-9, 9) } else { weights::<W>(random) };
    Mesh::random(random, extents, weights)
}

#[test]
fn every_algebra_backend_and_query() {
    let mut tally = Tally::default();
    for seed in 0..60 {
        let mesh = mesh::<i64>(seed);
        tally.compare(seed, Run::lattice(&mesh), &mesh);
    }
    for seed in 0..16 {
        let mut mesh = mesh::<f64>(seed);
        mesh.forbidden = (seed.is_multiple_of(2)).then_some(MINUS_INFINITY);
        tally.compare(seed, Run::lattice(&mesh), &mesh);
    }
    tally.assert_mostly_solvable();
}

/// Compares the value, with and without pruning, the count, and the witness of a hashed run.
fn compare(case: &str, mesh: &Mesh) -> String {
    let ((best, count), run) = (by_loop(mesh), Run::lattice(mesh).threads(2));
    assert_eq!(run.clone().prune(false).solve().unwrap().value(), best, "{case}");
    assert_eq!(*run.value(&Modulo::new(PRIME).unwrap()).unwrap().value(), count, "{case}");
    let (pruned, plain) =
        (run.witness().unwrap(), run.clone().kernels(false).prune(false).witness());
    assert_eq!(pruned.solutions(), plain.unwrap().solutions(), "{case}");
    let answer = run.solve().unwrap();
    assert_eq!((answer.value(), pruned.value()), (best, best), "{case}");
    answer.stats().reason().into()
}

/// Steps this steep make the tiles narrow, and some of them too steep for offsets.
#[test]
fn many_tiles_in_offsets_and_in_wide_cells() {
    let mut in_offsets = 0;
    for seed in 0..24 {
        let random = &mut Random::new(seed);
        let weights = random.pick(&[(-64, 64), (-60, 15), (0, 50), (-9, 9), (-3000, 3000)]);
        let extents = [350 + below(random, 200), 20 + below(random, 400)];
        let mesh = Mesh::random(random, extents, weights);
        in_offsets += usize::from(compare(&format!("seed {seed}"), &mesh).contains("16-bit"));
    }
    assert!(in_offsets >= 10, "{in_offsets}");
}

/// All kinds have the same steps, but each at constant weights of its own, and some lack one.
#[test]
fn kinds_that_read_the_same_rows() {
    for seed in 0..48 {
        let random = &mut Random::new(seed);
        let (kinds, scale) = (2 + below(random, 3), random.pick(&[1, 1, 1000]));
        let pair = random.pick(&[Form::Pairs, Form::Match(2 * scale, -scale), Form::Along(1)]);
        let extents = [30 + below(random, 60), 30 + below(random, 60)];
        let mut mesh = Mesh::plain(random, extents, 4, [pair; 3]);
        mesh.rules.truncate(1);
        mesh.rules[0].from = (0..kinds).collect();
        let steps = [([1, 0], 1), ([0, 1], kinds - 1), ([2, 1], kinds - 2)];
        for &(offset, to) in &steps[..2 + below(random, 2)] {
            for from in 0..kinds {
                let form = Form::Constant(scale * random.number(-9..=1));
                let rule = Rule { offsets: vec![offset], from: vec![from], to, form };
                mesh.rules.extend((from == 0 || below(random, 8) > 0).then_some(rule));
            }
        }
        let regions = [Region::Corner, Region::Corner, Region::Edges, Region::Anywhere];
        mesh.starts = random.pick(&regions);
        mesh.ends = (0..kinds).map(|_| random.pick(&regions)).collect();
        compare(&format!("seed {seed}"), &mesh);
    }
}

#[test]
fn a_band_widens_until_it_is_proved() {
    for (seed, (moved, changed)) in
        (0..).zip([(0, 0), (20, 9), (47, 0), (49, 0), (130, 30), (0, 400)])
    {
        let random = &mut Random::new(seed);
        // Bit vectors can hold a mismatch of 5, and not one of 4.
        let costs = [Form::Match(0, -4 - seed as i64 % 2), Form::Constant(-2), Form::Constant(-3)];
        let mut mesh = Mesh::plain(random, [700, 0], 4, costs);
        mesh.sequences[1] = mesh.sequences[0][seed as usize..].into();
        mesh.sequences[1].rotate_left(moved);
        (0..changed).for_each(|_| mesh.sequences[1][below(random, 690)] = 9);
        let reason = compare(&format!("seed {seed}"), &mesh);
        assert!(reason.contains("strays") || changed > 100, "{reason}");
    }
}

#[test]
fn a_band_bounds_time_and_memory() {
    let costs = [Form::Match(1, 0), Form::Constant(0), Form::Constant(0)];
    let mut mesh: Mesh = Mesh::plain(&mut Random::new(1), [40_000; 2], 1, costs);
    mesh.band = Some(2);
    let answer = Run::lattice(&mesh).prune(false).memory_limit(4 << 20).solve().unwrap();
    // The score is past what a lane of 16 bits holds.
    assert_eq!(answer.value(), Some(40_000));
    assert!(answer.stats().states() <= 5 * 40_001 && answer.stats().reason().contains("16-bit"));
}

/// The oracle skips to a start as the engine does, so this counts the starts by hand.
#[test]
fn each_start_is_counted_once() {
    let mut mesh: Mesh = Mesh::plain(&mut Random::new(1), [4, 6], 1, [Form::Constant(0); 3]);
    (mesh.rules, mesh.ends) = (Vec::new(), vec![Region::Anywhere]);
    for (starts, band, count) in [
        (Region::Anywhere, None, 35),
        (Region::Anywhere, Some(1), 14),
        (Region::Edges, None, 11),
        (Region::Edges, Some(1), 3),
        (Region::Nowhere, None, 0),
    ] {
        (mesh.starts, mesh.band) = (starts, band);
        assert_eq!(
            Run::lattice(&mesh).value(&Count).unwrap().value().to_string(),
            count.to_string()
        );
    }
}

#[test]
fn a_wide_beam_is_exact_and_a_step_that_stays_is_an_error() {
    let mut mesh = mesh::<i64>(2);
    let best = crate::oracle::Truth::of(&mesh, Goal::Max).facts.map(|facts| facts.max as i64);
    assert_eq!(Run::lattice(&mesh).beam(1000).witness().unwrap().value(), best);
    mesh.rules[0].offsets[0] = [0, 0];
    for storage in [Storage::Auto, Storage::Hash] {
        let error = Error::from(Run::lattice(&mesh).backend(storage).solve().unwrap_err());
        assert!(error.to_string().contains("could cycle"), "{error}");
    }
}

#[test]
fn a_band_that_is_wider_on_one_side_is_searched_in_full() {
    let costs = [Form::Match(0, -5), Form::Constant(-2), Form::Constant(-3)];
    for (bulge, moved) in [([0, 600], 130), ([600, 0], 130), ([0, 600], 570), ([600, 0], 570)] {
        let mut mesh = Mesh::plain(&mut Random::new(1), [700, 0], 4, costs);
        mesh.sequences[1] = mesh.sequences[0].clone();
        mesh.sequences[1].rotate_left(moved);
        (mesh.band, mesh.bulge) = (Some(1), bulge);
        assert_eq!(Run::lattice(&mesh).solve().unwrap().value(), by_loop(&mesh).0);
    }
}

#[test]
fn a_value_needs_no_memory_for_each_anti_diagonal() {
    let (step, far) = (Form::Constant(-1), 60_000);
    for forms in [[Form::Match(2, -3), step, step], [Form::Pairs, Form::Along(1), Form::Along(0)]] {
        for extents in [[5, far], [far, 5]] {
            let mesh: Mesh = Mesh::plain(&mut Random::new(1), extents, 20, forms);
            let answer = Run::lattice(&mesh).backend(Storage::Dense).memory_limit(2 * far).solve();
            assert_eq!(answer.unwrap().value(), by_loop(&mesh).0, "{forms:?} on {extents:?}");
        }
    }
}
