//! Many small elements, which are compared a word at a time.

use std::collections::VecDeque;
use std::fmt::Debug;

use recorder::{Recordable, Recorder};

#[derive(Recordable, Clone, Copy, Debug, Default, PartialEq)]
enum Ground {
    #[default]
    Floor,
    Wall,
}

#[derive(Recordable, Clone, Copy, Debug, Default, PartialEq)]
struct Tile {
    ground: Ground,
    wear: u8,
    is_seen: bool,
}

/// Changes each element in turn, and has that found, and undone.
fn assert_each_is_found<T: Recordable + Clone + PartialEq + Debug>(
    start: T,
    len: usize,
    change: impl Fn(&mut T, usize),
) {
    let (mut history, mut value) = (Recorder::new(), start.clone());
    history.push(&value).unwrap();
    for index in 0..len {
        assert!(!history.differs(&value));
        change(&mut value, index);
        assert!(history.differs(&value), "{index} of {len}");
        let changed = value.clone();
        history.push(&value).unwrap();
        history.restore(0, &mut value).unwrap();
        assert_eq!(value, start, "{index} of {len}");
        history.restore(1, &mut value).unwrap();
        assert_eq!(value, changed, "{index} of {len}");
        history.truncate_after(0);
        history.restore(0, &mut value).unwrap();
    }
}

fn in_each_collection<E: Recordable + Copy + PartialEq + Debug, const LEN: usize>(old: E, new: E) {
    assert_each_is_found([old; LEN], LEN, |array, index| array[index] = new);
    assert_each_is_found((true, [old; LEN], 7_u8), LEN, |it, index| it.1[index] = new);
    assert_each_is_found(vec![old; LEN], LEN, |list, index| list[index] = new);
    // Its second slice starts within a word.
    assert_each_is_found(VecDeque::from([old; LEN]), LEN, |queue, index| {
        queue.rotate_left((LEN / 2) | 1);
        queue[index] = new;
    });
}

fn at_each_length<E: Recordable + Copy + PartialEq + Debug>(old: E, new: E) {
    in_each_collection::<E, 32>(old, new);
    in_each_collection::<E, 67>(old, new);
    in_each_collection::<E, 1_001>(old, new);
}

#[test]
fn a_change_is_found_at_any_position_however_many_share_a_word() {
    at_each_length(Ground::Wall, Ground::Floor);
    at_each_length(Tile::default(), Tile { is_seen: true, ..Tile::default() });
    at_each_length(Some(0_u8), None);
    at_each_length((1_u16, 0_i16), (1, i16::MIN));
}

#[test]
fn the_comparison_of_the_game_is_still_asked_and_a_load_is_still_exact() {
    #[derive(Recordable, Clone, Copy, Debug, PartialEq)]
    struct Heat(#[record(compare = |a: &u8, b: &u8| a.abs_diff(*b) < 5)] u8);

    let start = ([Heat(10); 100], vec![Heat(10); 100]);
    let (mut history, mut value) = (Recorder::new(), start.clone());
    history.push(&value).unwrap();
    (value.0[99], value.1[99]) = (Heat(14), Heat(14));
    assert!(!history.differs(&value));
    history.restore(0, &mut value).unwrap();
    assert_eq!(value, start);
    value.0[99] = Heat(15);
    assert!(history.differs(&value));
}

#[test]
fn the_comparison_of_the_game_is_asked_about_equal_bits_too() {
    #[derive(Recordable, Clone, Copy)]
    struct Restless(#[record(compare = |_: &u8, _: &u8| false)] u8);

    fn assert_always_differs<T: Recordable>(value: T) {
        let mut history = Recorder::new();
        history.push(&value).unwrap();
        assert!(history.differs(&value));
    }
    assert_always_differs([Restless(1); 64]);
    assert_always_differs([(Restless(1), Ground::Wall); 64]);
    assert_always_differs(vec![Some(Restless(1)); 64]);
}
