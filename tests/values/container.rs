//! `FrameRecordContainer`, against a plain map.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};

use recorder::FrameRecordContainer;

fn pairs<'a>(records: impl Iterator<Item = (&'a u64, &'a u32)>) -> Vec<(u64, &'a u32)> {
    records.map(|(frame, value)| (*frame, value)).collect()
}

#[test]
fn random_edits_match_a_plain_map() {
    for seed in 0..12 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut container, mut map) = (FrameRecordContainer::new(), BTreeMap::new());
        for _ in 0..150 {
            let end = map.last_key_value().map_or(1_000, |(last, _)| last + 1);
            let frame = rng.u64(..end + 10);
            match rng.u8(..12) {
                0 => {
                    container.truncate_after(frame);
                    map.retain(|&kept, _| kept <= frame);
                }
                1 => {
                    container.discard_before(frame);
                    let in_force = map.range(..=frame).next_back().map_or(0, |(at, _)| *at);
                    map.retain(|&kept, _| kept >= in_force);
                }
                // Enough to need several runs.
                2 => (0..rng.u64(..6_000)).map(|index| end + 2 * index).for_each(|frame| {
                    assert_eq!(container.set(frame, 7), map.insert(frame, 7));
                }),
                3 if seed % 4 == 0 => {
                    container.clear();
                    map.clear();
                }
                _ => {
                    let value = rng.u32(..);
                    assert_eq!(container.set(frame, value), map.insert(frame, value));
                }
            }
            assert_eq!((container.len(), container.is_empty()), (map.len(), map.is_empty()));
            assert_eq!(container.first(), pairs(map.iter().take(1)).pop());
            assert_eq!(container.last(), pairs(map.iter().rev().take(1)).pop());
            for probe in [0, frame.saturating_sub(1), frame, rng.u64(..end), u64::MAX] {
                let expected = pairs(map.range(..=probe).rev().take(1)).pop();
                assert_eq!(container.get_record(probe), expected);
                assert_eq!(container.get(probe), expected.map(|(_, value)| value));
            }
            let span = frame..frame + rng.u64(..600);
            assert_eq!(container.range(span.clone()).collect::<Vec<_>>(), pairs(map.range(span)));
        }
        assert_eq!(container.iter().rev().collect::<Vec<_>>(), pairs(map.iter().rev()));
    }
}

#[test]
fn discarding_keeps_the_value_in_force() {
    let mut container: FrameRecordContainer<_> =
        [(0, 'a'), (5, 'b'), (900, 'c')].into_iter().collect();
    container.discard_before(800);
    assert_eq!(container.iter().collect::<Vec<_>>(), [(5, &'b'), (900, &'c')]);
}

#[test]
#[expect(clippy::reversed_empty_ranges)]
fn ranges_that_hold_no_frame_are_empty() {
    let container: FrameRecordContainer<_> =
        [(0, ()), (3, ()), (u64::MAX, ())].into_iter().collect();
    assert_eq!(container.range(5..=2).count(), 0);
    assert_eq!(container.range(..0).count(), 0);
    assert_eq!(container.range((Excluded(u64::MAX), Unbounded)).count(), 0);
    assert_eq!(container.range(..).count(), 3);
}
