//! The shapes of type that the derive takes. The lints here are those of a strict user.

#![warn(clippy::pedantic, clippy::nursery, unused_qualifications)]

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::fmt::Debug;
use std::marker::PhantomData;
use std::time::Duration;

use recorder::{Recordable, Recorder};

/// Each value is a change from the one before, and each comes back from any other.
fn round_trips<T: Recordable + Clone + Debug>(values: &[T]) {
    for mut history in [Recorder::new(), Recorder::new().with_window(100).unwrap()] {
        for value in values {
            assert_eq!(history.push(value), Ok(true), "{value:?} is a change");
            assert_eq!(history.push(&value.clone()), Ok(false), "{value:?} is no change");
        }
        for (frame, value) in (0..).step_by(2).zip(values) {
            assert_eq!(format!("{:?}", history.get(frame).unwrap()), format!("{value:?}"));
            for mut restored in values.iter().cloned() {
                history.restore(frame, &mut restored).unwrap();
                assert_eq!(format!("{restored:?}"), format!("{value:?}"));
            }
        }
    }
}

/// Only a comparison of bits tells these apart, and finds the NaN equal to itself.
fn compares_floats_by_bits<T: Recordable + Clone + Debug>(wrap: impl Fn(f32) -> T) {
    round_trips(&[0.0, -0.0, f32::NAN].map(wrap));
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Opaque(u8);

#[test]
fn structs_of_every_form() {
    #[derive(Recordable, Clone, Debug)]
    struct Unit;
    #[derive(Recordable, Clone, Debug)]
    struct Tuple(u8, String);
    #[derive(Recordable, Clone, Debug)]
    struct Named {
        r#type: Tuple,
        unit: Unit,
        value: Opaque,
    }

    round_trips(&[Unit]);
    let named = |a, b: &str, c| Named { r#type: Tuple(a, b.into()), unit: Unit, value: Opaque(c) };
    round_trips(&[named(0, "", 0), named(1, "", 0), named(1, "b", 0), named(1, "b", 2)]);
}

#[test]
fn private_fields() {
    mod hidden {
        #[derive(recorder::Recordable, Clone, Debug)]
        pub struct Secret(Inner);
        #[derive(recorder::Recordable, Clone, Debug)]
        struct Inner(u32);

        pub const fn secret(value: u32) -> Secret {
            Secret(Inner(value))
        }
    }
    round_trips(&[hidden::secret(1), hidden::secret(2)]);
}

#[test]
fn enums() {
    #[derive(Recordable, Clone, Debug)]
    enum State {
        Idle,
        Jumping(f32),
        Talking { line: String, to: Option<Opaque> },
        Empty {},
    }
    #[derive(Recordable, Clone, Copy, Debug)]
    enum Tile {
        Air = 7,
        Rock = -1,
    }

    let talking = |line: &str, to| State::Talking { line: line.into(), to };
    let (hello, bye) = (talking("hello", None), talking("bye", Some(Opaque(1))));
    round_trips(&[State::Idle, State::Jumping(0.0), hello.clone(), State::Empty {}, hello, bye]);
    compares_floats_by_bits(State::Jumping);
    round_trips(&[[Tile::Air; 5], [Tile::Air, Tile::Rock, Tile::Air, Tile::Air, Tile::Rock]]);
}

#[test]
fn the_extremes_of_every_number() {
    round_trips(&[(u8::MAX, i8::MIN, u16::MAX, i16::MIN), (0, i8::MAX, 0, -1)]);
    round_trips(&[(u64::MAX, i64::MIN, u128::MAX, i128::MIN), (1 << 32, -1, 1 << 64, -1)]);
    round_trips(&[(usize::MAX, isize::MIN, char::MAX, true), (0, 0, 'é', false)]);
    round_trips(&[(f64::MIN_POSITIVE, Duration::MAX), (-0.0, Duration::from_nanos(1))]);
    round_trips(&[([-1_i8; 7], [true; 33], [-2_i16; 3]), ([1; 7], [false; 33], [i16::MAX; 3])]);
}

#[test]
fn known_types_stay_known_beside_opaque_ones() {
    macro_rules! field_of {
        ($($ty:ty = $wrap:expr;)*) => {$({
            #[derive(Recordable, Clone, Debug)]
            struct Holder($ty);
            compares_floats_by_bits(|x| Holder($wrap(x)));
        })*};
    }
    const O: Opaque = Opaque(0);
    field_of! {
        (f32, Opaque) = |x| (x, O);
        [Option<(Opaque, f32)>; 2] = |x| [None, Some((O, x))];
        Vec<(f32, Opaque)> = |x| vec![(x, O)];
        VecDeque<f32> = |x| VecDeque::from([x]);
        LinkedList<f32> = |x| LinkedList::from([x]);
        Box<[(f32, Opaque)]> = |x| Box::from([(x, O)]);
        Box<f32> = Box::new;
        Result<f32, Opaque> = Ok;
        BTreeMap<Opaque, f32> = |x| BTreeMap::from([(O, x)]);
        HashMap<Opaque, [f32; 1]> = |x| HashMap::from([(O, [x])]);
        (BTreeSet<Opaque>, HashSet<u8>, Box<str>, f32) = |x| ([O].into(), [1].into(), "a".into(), x);
    }
}

#[test]
fn generics_keep_known_types_known() {
    trait Space {
        type Point;
    }
    #[derive(Clone, Debug)]
    struct Line;
    impl Space for Line {
        type Point = f32;
    }

    #[derive(Recordable, Clone, Debug)]
    struct Pair<A, B>(A, Vec<B>);
    #[derive(Recordable, Clone, Debug, PartialEq)]
    struct Inner<T>(T);
    #[derive(Recordable, Clone, Debug)]
    struct Outer<T, const N: usize>([Inner<T>; N])
    where
        T: Copy + Default;
    #[derive(Recordable, Clone, Debug)]
    struct Bounded<T: Recordable>(T);
    #[derive(Recordable, Clone, Debug)]
    struct Placed<S: Space>(S::Point, PhantomData<S>);
    #[derive(Recordable, Clone, Debug)]
    enum Either<L, R = ()> {
        Left(L),
        Right(R),
    }

    compares_floats_by_bits(|x| Pair(x, vec![Opaque(0)]));
    compares_floats_by_bits(|x| Pair(Opaque(0), vec![[x; 3]]));
    compares_floats_by_bits(|x| Outer([Inner(x), Inner(1.0)]));
    compares_floats_by_bits(|x| Bounded(Inner(x)));
    compares_floats_by_bits(|x| Placed::<Line>(x, PhantomData));
    round_trips(&[Either::Left(Opaque(1)), Either::Right(1.5), Either::Left(Opaque(2))]);
}

#[test]
fn recursive_types() {
    #[derive(Recordable, Clone, Debug)]
    struct Tree {
        weight: f32,
        children: Vec<Self>,
        next: Option<Box<Self>>,
    }
    let leaf = |weight| Tree { weight, children: vec![], next: None };
    compares_floats_by_bits(|x| Tree {
        weight: 1.0,
        children: vec![leaf(x)],
        next: Some(leaf(x).into()),
    });
}

#[test]
fn names_of_the_game_do_not_confuse_it() {
    #[derive(Clone, Debug, PartialEq)]
    struct Vec<T>(T);
    #[expect(dead_code)]
    enum Option {
        Some,
        None,
    }
    #[derive(Recordable, Clone, Debug)]
    struct Field {
        value: Vec<u8>,
        schema: u8,
    }
    round_trips(&[Field { value: Vec(1), schema: 0 }, Field { value: Vec(2), schema: 0 }]);
}

#[test]
fn neither_clone_nor_debug_nor_partial_eq_is_needed() {
    #[derive(Clone, PartialEq)]
    struct Mute(u8);
    #[derive(Recordable)]
    struct Bare(Mute);

    let (mut history, mut bare) = (Recorder::new(), Bare(Mute(1)));
    history.push(&bare).unwrap();
    bare.0.0 = 2;
    history.restore(0, &mut bare).unwrap();
    assert_eq!(bare.0.0, 1);
}

#[test]
fn the_elements_of_a_collection_need_not_be_clone() {
    #[derive(Recordable, Debug, PartialEq)]
    struct Order(u8);

    #[derive(Recordable, Debug, PartialEq)]
    struct Orders(Vec<Order>, BTreeMap<u8, Box<Order>>);

    let orders = |n| Orders((0..n).map(Order).collect(), [(n, Box::new(Order(n)))].into());
    let mut history = Recorder::new();
    (0..3).for_each(|n| assert_eq!(history.push(&orders(n)), Ok(true)));
    (0..3).for_each(|n| assert_eq!(history.get(n.into()), Ok(orders(n))));
}

#[test]
fn a_boxed_array_may_be_larger_than_the_stack() {
    #[derive(Recordable, PartialEq)]
    struct Level(Box<[u32; 1 << 20]>);

    let level = |tile| Level(vec![tile; 1 << 20].try_into().unwrap());
    let mut history = Recorder::new();
    (0..2).for_each(|tile| assert_eq!(history.push(&level(tile)), Ok(true)));
    assert!(history.get(0).unwrap() == level(0));
}
