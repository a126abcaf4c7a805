//! A million random lookups in a `FrameRecordContainer` with gaps between its frames.

mod support;

use std::collections::BTreeMap;
use std::hint::black_box;

use recorder::FrameRecordContainer;
use support::{Times, print_ratio, section};

const LOOKUPS: usize = 1_000_000;

/// The time for `LOOKUPS` lookups, scaled up from as many as `frames` has, and their sum.
fn time(frames: &[u64], get: impl Fn(u64) -> Option<u64>) -> (f64, u64) {
    let mut sum = 0;
    let look_up =
        |sum: &mut u64| *sum = frames.iter().filter_map(|&frame| get(black_box(frame))).sum();
    let median = Times::of(7, &mut sum, |_| (), look_up).median();
    (median * (LOOKUPS / frames.len()) as f64, sum)
}

fn main() {
    let mut rng = fastrand::Rng::with_seed(1);
    for len in [10, 100, 10_000, 100_000] {
        if !section(&format!("lookup in {len} records")) {
            continue;
        }
        let records: Vec<_> = (0..len).map(|index| (8 * index + rng.u64(..8), index)).collect();
        let frames: Vec<_> = (0..LOOKUPS).map(|_| rng.u64(..8 * len)).collect();
        let container: FrameRecordContainer<_> = records.iter().copied().collect();
        let tree: BTreeMap<_, _> = records.iter().copied().collect();

        let ours = time(&frames, |frame| container.get(frame).copied());
        let plain =
            time(&frames, |frame| tree.range(..=frame).next_back().map(|(_, value)| *value));
        let sorted = time(&frames, |frame| {
            Some(records[records.partition_point(|record| record.0 <= frame).checked_sub(1)?].1)
        });
        assert!(ours.1 == plain.1 && ours.1 == sorted.1, "the lookups disagree");
        let (scan, _) = time(&frames[..if len > 100 { 2_000 } else { LOOKUPS }], |frame| {
            records.iter().rfind(|record| record.0 <= frame).map(|record| record.1)
        });

        let [ours, plain, sorted] = [ours.0, plain.0, sorted.0];
        println!(
            "  BTreeMap: {plain:.1} ms; sorted Vec: {sorted:.1} ms; linear scan: {scan:.0} ms"
        );
        print_ratio("container", ours, plain, "BTreeMap");
        print_ratio("container", ours, sorted, "sorted Vec");
    }
}
