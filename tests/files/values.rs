//! Every kind of value comes back from a file as it was.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::fmt::Debug;
use std::num::Wrapping;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use indexmap::{IndexMap, IndexSet};
use recorder::file::Error;
use recorder::schema::{Schema, opaque};
use recorder::{PlaybackController, Recordable, Recorder};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{load, save};

/// Saves 200 values, of which some repeat, and compares what `view` makes of the loaded ones.
#[track_caller]
fn assert_kept_as<T: Recordable + Clone, V: PartialEq + Debug>(
    make: impl Fn(&mut Rng) -> T,
    view: impl Fn(&T) -> V,
) {
    let rng = &mut Rng::with_seed(1);
    let values: Vec<_> = (0..200).map(|_| make(&mut Rng::with_seed(rng.u64(..60)))).collect();
    let (loaded, report) = load(&save(values.clone()), make(rng)).unwrap();
    assert_eq!(report.to_string(), "read frames 0..=199");
    loaded.iter().zip(&values).for_each(|(loaded, saved)| assert_eq!(view(loaded), view(saved)));
}

#[track_caller]
fn assert_kept<T: Recordable + Clone + PartialEq + Debug>(make: impl Fn(&mut Rng) -> T) {
    assert_kept_as(make, T::clone);
}

fn some<T, C: FromIterator<T>>(rng: &mut Rng, make: impl Fn(&mut Rng) -> T) -> C {
    let most = [1, 4, 200][rng.usize(..3)];
    (0..rng.usize(..most)).map(|_| make(rng)).collect()
}

fn text(rng: &mut Rng) -> String {
    (0..rng.usize(..6)).map(|_| rng.char(..)).collect()
}

#[test]
fn numbers_keep_their_bits() {
    assert_kept(|it| (it.u8(..), it.i16(..), it.bool(), it.u32(..), it.char(..), it.i8(..)));
    assert_kept(|it| (it.u64(..), it.i128(..), it.usize(..), it.isize(..), it.u128(..)));
    assert_kept(|it| (Wrapping(it.u16(..)), Reverse(it.i64(..))));
    assert_kept(|it| Duration::new(it.u64(..), it.u32(..1_000_000_000)));
    assert_kept_as(|it| f32::from_bits(it.u32(..) | 0x7f00_0000), |it| it.to_bits());
    assert_kept_as(|it| [f64::from_bits(it.u64(..)), -0.0], |it| it.map(f64::to_bits));
}

#[test]
fn arrays_and_variants_come_back() {
    assert_kept(|it| [(); 45].map(|()| it.bool()));
    assert_kept(|it| [(); 1001].map(|()| if it.u8(..50) == 0 { it.u32(..) } else { 7 }));
    assert_kept(|it| [(); 7].map(|()| it.bool().then(|| (it.u8(..), it.bool()))));
    assert_kept(|it| if it.bool() { Ok(it.u64(..)) } else { Err([text(it), text(it)]) });
    assert_kept(|_| ((), [0_u8; 0]));
}

#[test]
fn collections_come_back() {
    assert_kept(|it| some::<_, Vec<_>>(it, |it| it.u8(..)));
    assert_kept(|it| some::<_, VecDeque<_>>(it, |it| (it.bool(), it.u8(..))));
    assert_kept(|it| some::<_, LinkedList<_>>(it, text));
    assert_kept(|it| some::<_, Box<[_]>>(it, |it| some::<_, Vec<_>>(it, Rng::bool)));
    assert_kept(|it| some::<_, Vec<_>>(it, |_| ()));
    assert_kept(|it| some::<_, SmallVec<[_; 3]>>(it, |it| it.i64(..)));
    assert_kept(|it| some::<_, HashMap<_, _>>(it, |it| (text(it), it.u16(..))));
    assert_kept(|it| some::<_, BTreeMap<_, _>>(it, |it| (it.i8(..), text(it))));
    assert_kept(|it| some::<_, HashSet<_>>(it, |it| it.u32(..)));
    assert_kept(|it| some::<_, BTreeSet<_>>(it, text));
    assert_kept(|it| (Box::new([it.u8(..); 300]), Box::<str>::from(text(it))));
    let pairs = |it: &IndexMap<u8, String>| it.clone().into_iter().collect::<Vec<_>>();
    assert_kept_as(|it| some(it, |it| (it.u8(..), text(it))), pairs);
    let keys = |it: &IndexSet<u8>| it.iter().copied().collect::<Vec<_>>();
    assert_kept_as(|it| some(it, |it| it.u8(..)), keys);
    assert_kept_as(|it| some::<_, BinaryHeap<_>>(it, |it| it.u8(..9)), |it| it.clone().into_vec());
}

#[derive(Recordable, Clone, Debug, PartialEq)]
enum Tree {
    Leaf,
    Fork { name: &'static str, branches: Vec<Tree>, graft: Option<Box<Tree>> },
}

fn tree(rng: &mut Rng, depth: u8) -> Tree {
    if rng.u8(..4) >= depth {
        return Tree::Leaf;
    }
    let branches = (0..rng.u8(..3)).map(|_| tree(rng, depth - 1)).collect();
    let graft = rng.bool().then(|| Box::new(tree(rng, depth - 1)));
    Tree::Fork { name: ["oak", "", "élm"][rng.usize(..3)], branches, graft }
}

#[test]
fn types_that_hold_themselves_come_back() {
    assert_kept(|it| tree(it, 5));
}

#[derive(Recordable, Clone, Debug, PartialEq)]
struct Shared {
    level: Arc<Vec<u32>>,
    title: Arc<str>,
    path: Arc<[u8]>,
    motto: Cow<'static, str>,
    #[record(keep_order)]
    scores: HashMap<u8, u8>,
}

#[test]
fn shared_values_come_back_and_are_still_shared() {
    assert_kept(|it| Shared {
        level: Arc::new(some(it, |it| it.u32(..))),
        title: text(it).into(),
        path: some(it, |it| it.u8(..)),
        motto: text(it).into(),
        scores: some(it, |it| (it.u8(..), it.u8(..))),
    });

    let level = Arc::new((0..10_000_u32).collect::<Vec<_>>());
    let file = save((0..100_u8).map(|frame| (frame, level.clone())));
    let (frames, _) = load(&file, (0_u8, Arc::<Vec<u32>>::default())).unwrap();
    assert!(frames[0].1 == level && Arc::ptr_eq(&frames[0].1, &frames[99].1));
}

#[test]
fn a_large_collection_costs_what_changed() {
    let rng = &mut Rng::with_seed(2);
    let mut tiles: Vec<_> = (0..50_000).map(|_| rng.u8(..)).collect();
    let first = save([tiles.clone()]).len();
    let turns = (0..300).map(|_| {
        tiles.insert(rng.usize(..50_000), 1);
        tiles[rng.usize(..50_000)] ^= 1;
        tiles.clone()
    });
    let turns: Vec<_> = turns.collect();
    let file = save(turns.clone());
    assert!(file.len() - first < 300 * 40, "{} bytes more", file.len() - first);
    assert!(load(&file, Vec::<u8>::new()).unwrap().0 == turns);
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Foreign {
    id: u16,
    tags: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
struct Socket(u8);

#[derive(Recordable, Clone, Debug, PartialEq)]
struct Mix {
    foreign: Foreign,
    beside: Vec<(f32, Foreign)>,
    #[record(with = opaque().saved_as(|it: &Socket| Ok(it.0), |port, _| Ok(Socket(port))))]
    socket: Socket,
}

#[test]
fn opaque_fields_are_saved_through_serde_or_a_stand_in() {
    let foreign = |it: &mut Rng| Foreign { id: it.u16(..), tags: some(it, text) };
    assert_kept(|it| Mix {
        foreign: foreign(it),
        beside: (0..it.u8(..3)).map(|_| (it.f32(), foreign(it))).collect(),
        socket: Socket(it.u8(..)),
    });
}

#[test]
fn a_skipped_field_is_left_alone_or_has_its_missing_value() {
    #[derive(Recordable, Clone, Debug, PartialEq)]
    struct Link {
        pings: u8,
        #[record(skip, missing = Socket(80))]
        socket: Socket,
        #[record(skip)]
        cache: u32,
    }
    let file = save([vec![Link { pings: 3, socket: Socket(1), cache: 9 }]]);
    let (frames, _) = load(&file, Vec::<Link>::new()).unwrap();
    assert_eq!(frames, [[Link { pings: 3, socket: Socket(80), cache: 0 }]]);
}

fn refusal<T: Recordable>() -> String {
    let error = PlaybackController::new(Recorder::<T>::new()).check_saveable().unwrap_err();
    assert!(matches!(error, Error::Unsaveable { .. }));
    error.to_string()
}

#[test]
fn what_cannot_be_saved_is_named_before_the_first_frame() {
    #[derive(Recordable)]
    enum Peer {
        _Remote { sockets: Vec<(u8, Socket)> },
    }
    let refused = refusal::<Peer>();
    assert!(
        refused.starts_with("cannot save `Peer._Remote.sockets.1`: `Socket` is opaque"),
        "{refused}"
    );

    #[derive(Recordable)]
    struct Link(u8, #[record(skip)] Socket);
    assert!(refusal::<Link>().contains("add `missing = ..` beside `skip`"));

    #[derive(Recordable)]
    struct Twins {
        #[record(name = "b")]
        a: u8,
        b: u8,
    }
    assert!(refusal::<Twins>().contains("two fields have the `name` \"b\""));
}

#[test]
fn a_value_that_is_nested_too_deeply_is_refused_when_it_is_saved() {
    let wrap = |it, _| Tree::Fork { name: "", branches: vec![it], graft: None };
    let mut playback = PlaybackController::new(Recorder::new());
    playback.update(&mut (0..300).fold(Tree::Leaf, wrap)).unwrap();
    assert!(matches!(playback.save(Vec::new()), Err(Error::TooLarge("256 levels of nesting"))));

    let deepest = (0..120).fold(Tree::Leaf, wrap);
    assert_eq!(load(&save([deepest.clone()]), Tree::Leaf).unwrap().0, [deepest]);
}
