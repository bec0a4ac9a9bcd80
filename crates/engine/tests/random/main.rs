//! Runs seeded random kernels as lifted, optimised and compiled, and compares all that they write.
//!
//! `WAVELIFT_SEEDS=1000..50000` picks other seeds. A failure prints a kernel that is cut down to
//! what matters.

mod accesses;
#[path = "../common/mod.rs"]
mod common;
mod control;
mod machine;
mod operations;
mod plan;

use common::{Case, Way, difference};
use plan::Plan;
use std::ops::Range;
use wavelift_engine::Mode;

fn seeds(quick: Range<u64>) -> Range<u64> {
    let Ok(seeds) = std::env::var("WAVELIFT_SEEDS") else { return quick };
    let (first, end) = seeds.split_once("..").expect("WAVELIFT_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// How a way's result differs from that of the kernel as lifted. Long kernels would take too long
/// like that, and are held against the interpreter.
fn disagreement(case: &Case, way: Way) -> Option<String> {
    use wavelift_engine::Cause::Access;
    let reference = if way.mode == Mode::Auto { Way::INTERPRETED } else { Way::AS_LIFTED };
    match (case.run(way), case.run(reference)) {
        (Ok(found), Ok(expected)) => difference(&found, &expected),
        (Err(a), Err(b)) if matches!((&a.cause, &b.cause), (Access(_), Access(_))) => None,
        (found, expected) => {
            Some(format!("the fault is {:?} and must be {:?}", found.err(), expected.err()))
        }
    }
}

fn check(seeds: Range<u64>, way: Way) {
    for seed in seeds {
        let way = Way { threads: 1 + seed as usize % 2, ..way };
        let build = |plan: &Plan| machine::build(plan, way.mode == Mode::Auto);
        let fails = |plan: &Plan| disagreement(&build(plan), way).is_some();
        let plan = Plan::new(seed);
        if fails(&plan) {
            let case = build(&plan.shrink(fails));
            let Case { grid, block, functions, .. } = &case;
            let (problem, entry) =
                (disagreement(&case, way), &functions[&wavelift_ir::Start::Entry]);
            panic!("{entry}\nseed {seed}, grid {grid:?}, block {block:?}, {way:?}: {problem:?}");
        }
    }
}

#[test]
fn the_passes_and_the_fast_paths_change_no_result() {
    check(seeds(0..400), Way::INTERPRETED);
}

#[test]
fn compiling_changes_no_result() {
    check(seeds(0..60), Way::COMPILED);
}

#[test]
fn changing_engines_on_the_way_changes_no_result() {
    check(seeds(0..8), Way::AUTOMATIC);
}

/// Equal results would say little if the kernels mostly faulted or wrote nothing.
#[test]
fn most_kernels_end_and_write() {
    let writes = |seed: &u64| {
        let case = machine::build(&Plan::new(*seed), false);
        case.run(Way::AS_LIFTED).is_ok_and(|buffers| buffers != case.buffers)
    };
    assert!((0..100).filter(writes).count() >= 85);
}

#[test]
fn most_long_kernels_use_both_engines() {
    let uses_both = |seed: &u64| {
        let outcome = machine::build(&Plan::new(*seed), true).run_and_count(Way::AUTOMATIC);
        outcome.is_ok_and(|(_, statistics)| statistics.engine() == "interp+jit")
    };
    assert!((0..4).filter(uses_both).count() >= 3);
}
