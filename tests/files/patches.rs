//! A file that is loaded by a later version of its game.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::time::Duration;

use recorder::file::Error;
use recorder::{PlaybackController, Recordable, Recorder};
use serde::{Deserialize, Serialize};

use crate::{load, save};

/// The type, field and reason for which `old` does not load as a `New`.
#[track_caller]
fn refusal<Old: Recordable, New: Recordable + Clone + Default>(old: Old) -> [String; 3] {
    match load(&save([old]), New::default()).map(drop) {
        Err(Error::Incompatible { type_name, field, reason, .. }) => [type_name, field, reason],
        other => panic!("{other:?}"),
    }
}

/// A type that keeps its name whatever it holds.
#[derive(Recordable, Clone, Debug, Default, PartialEq)]
#[record(name = "Slot<>")]
struct Slot<T: Recordable> {
    value: T,
}

#[track_caller]
fn patch<Old: Recordable, New: Recordable + Clone + Default>(value: Old) -> New {
    load(&save([Slot { value }]), Slot::<New>::default()).unwrap().0.remove(0).value
}

#[track_caller]
fn assert_refused<Old: Recordable, New: Recordable + Clone + Default>(value: Old) {
    assert!(refusal::<_, Slot<New>>(Slot { value })[1].starts_with("value"));
}

#[test]
fn numbers_widen_and_never_come_back_wrong() {
    assert_eq!(patch::<_, u64>(200_u8), 200);
    assert_eq!(patch::<_, i32>(-3_i8), -3);
    assert_eq!(patch::<_, i16>(255_u8), 255);
    assert_eq!(patch::<_, i128>(i64::MIN), i64::MIN.into());
    assert_eq!(patch::<_, u128>(u64::MAX), u64::MAX.into());
    assert_eq!(patch::<_, f64>(0.1_f32), f64::from(0.1_f32));
    assert_eq!(patch::<_, f32>(-300_i16), -300.0);
    assert_eq!(patch::<_, Vec<[u32; 2]>>(vec![[1_u8, 2], [3, 4]]), [[1, 2], [3, 4]]);

    assert_refused::<_, u8>(256_u16);
    assert_refused::<_, u32>(-1_i8);
    assert_refused::<_, u128>(-1_i128);
    assert_refused::<_, f32>(0.1_f64);
    assert_refused::<_, f32>(16_777_217_u32);
    assert_refused::<_, u32>(1.5_f32);
    assert_refused::<_, u8>(true);
    assert_refused::<_, String>(7_u8);
}

#[test]
fn a_collection_may_become_another() {
    assert_eq!(patch::<_, VecDeque<u16>>(vec![1_u8, 2]), [1, 2]);
    assert_eq!(patch::<_, Vec<u8>>([1_u8, 2]), [1, 2]);
    assert_eq!(patch::<_, Box<u32>>(5_u8), Box::new(5));
    assert_eq!(patch::<_, u8>(Box::new(5_u8)), 5);
    assert_eq!(patch::<_, BTreeMap<u16, u16>>(BTreeMap::from([(1_u8, 2_u8)])), [(1, 2)].into());

    assert_refused::<_, [u8; 2]>([1_u8, 2, 3]);
    assert_refused::<_, [u8; 2]>(vec![1_u8]);
    assert_refused::<_, HashSet<u8>>(vec![1_u8, 1]);
}

#[test]
fn handles_and_durations_are_not_taken_for_their_numbers() {
    #[derive(Recordable, Clone, Default)]
    struct Seconds(f32);

    let entity = hecs::World::new().spawn(());
    assert_eq!(patch::<_, Option<hecs::Entity>>(entity), Some(entity));
    assert_refused::<_, f64>(entity);
    assert_refused::<_, Option<hecs::Entity>>(1_u64 << 32);
    assert_refused::<_, Seconds>(Duration::from_millis(1500));
    assert_refused::<_, Duration>((1_u64, 2_u32));
    assert_refused::<_, u128>([1_u64, 2]);
}

#[test]
fn a_tuple_that_loses_a_field_has_to_say_which() {
    #[derive(Recordable, Clone, Debug, Default, PartialEq)]
    struct First(#[record(name = "0")] u8);
    #[derive(Recordable, Clone, Debug, Default, PartialEq)]
    struct Last(#[record(name = "2")] u8);

    assert_refused::<_, (u8, u8)>((1_u8, 2_u8, 3_u8));
    assert_eq!(patch::<_, First>((1_u8, 2_u8, 3_u8)), First(1));
    assert_eq!(patch::<_, Last>((1_u8, 2_u8, 3_u8)), Last(3));
}

#[test]
fn the_keys_of_a_map_may_gain_a_field_but_not_lose_one() {
    #[derive(Recordable, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
    struct Column {
        x: u8,
    }
    #[derive(Recordable, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
    struct Cell {
        x: u8,
        #[record(missing)]
        z: u8,
    }
    let grown: BTreeMap<Cell, u8> = patch(BTreeMap::from([(Column { x: 1 }, 7_u8)]));
    assert_eq!(grown, [(Cell { x: 1, z: 0 }, 7)].into());
    assert_refused::<_, BTreeMap<Column, u8>>(grown);
}

mod shipped {
    use super::*;

    #[derive(Recordable)]
    pub struct Hero {
        pub hp: u8,
        pub mana: u8,
        pub bag: Vec<Item>,
    }

    #[derive(Recordable)]
    pub enum Item {
        Coin,
        Key { door: u8, rust: f32 },
        Bomb,
    }
}

#[derive(Recordable, Clone, Debug, Default, PartialEq)]
#[record(alias = "Hero")]
struct Player {
    bag: Vec<Loot>,
    #[record(missing = 3)]
    lives: u8,
    #[record(name = "hp")]
    health: u16,
}

#[derive(Recordable, Clone, Debug, PartialEq)]
enum Loot {
    Map,
    Key {
        #[record(missing)]
        is_used: bool,
        #[record(alias = "door")]
        lock: u8,
    },
    #[record(alias = "Coin")]
    Gold,
}

#[test]
fn parts_match_by_name_and_the_report_has_those_that_do_not() {
    let bag = vec![shipped::Item::Key { door: 4, rust: 0.5 }, shipped::Item::Coin];
    let file = save([shipped::Hero { hp: 9, mana: 1, bag }]);
    let (frames, report) = load(&file, Player::default()).unwrap();
    let bag = vec![Loot::Key { is_used: false, lock: 4 }, Loot::Gold];
    assert_eq!(frames, [Player { bag, lives: 3, health: 9 }]);
    assert_eq!(report.dropped, ["Player.bag.Key.rust", "Player.mana"]);
    assert_eq!(report.filled, ["Player.bag.Key.is_used", "Player.lives"]);
}

#[test]
fn what_nothing_bridges_is_an_error_that_names_the_field() {
    let hero = |bag| shipped::Hero { hp: 9, mana: 1, bag };
    let [ty, field, reason] = refusal::<_, Player>(hero(vec![shipped::Item::Bomb]));
    assert_eq!((&*ty, &*field), ("Player", "bag"));
    assert!(reason.contains("Bomb"), "{reason}");

    #[derive(Recordable, Clone, Default)]
    struct Hero {
        hp: u8,
        armour: u8,
    }
    let [ty, field, reason] = refusal::<_, Hero>(hero(vec![]));
    assert_eq!((&*ty, &*field), ("Hero", "armour"));
    assert!(reason.contains("`missing = ..`"), "{reason}");
}

#[test]
fn a_function_migrates_a_field_or_a_whole_type() {
    #[derive(Recordable, Clone, Debug, Default, PartialEq)]
    #[record(alias = "Hero")]
    struct Titled {
        #[record(migrate = |hp: u8| format!("{hp} hearts"))]
        hp: String,
    }
    #[derive(Recordable)]
    struct Before {
        hp: u8,
        mana: u8,
    }
    #[derive(Recordable, Clone, Debug, Default, PartialEq)]
    #[record(alias = "Hero", migrate = |old: Before| Merged { power: old.hp + old.mana })]
    struct Merged {
        power: u8,
    }
    let file = save([shipped::Hero { hp: 9, mana: 1, bag: vec![] }]);
    let (titled, _) = load(&file, Titled::default()).unwrap();
    assert_eq!(titled, [Titled { hp: "9 hearts".into() }]);
    let (merged, _) = load(&file, Merged::default()).unwrap();
    assert_eq!(merged, [Merged { power: 10 }]);

    // What the patched game saves is not migrated again.
    assert_eq!(load(&save(titled.clone()), Titled::default()).unwrap().0, titled);
    assert_eq!(load(&save(merged.clone()), Merged::default()).unwrap().0, merged);
}

#[test]
fn an_old_name_tells_that_a_number_has_changed_its_meaning() {
    #[derive(Recordable)]
    struct Degrees {
        degrees: f32,
    }
    #[derive(Recordable, Clone, Debug, Default, PartialEq)]
    struct Turns {
        #[record(alias = "degrees", migrate = |it: f32| it / 360.0)]
        turns: f32,
    }
    assert_eq!(patch::<_, Turns>(Degrees { degrees: 180.0 }), Turns { turns: 0.5 });
    assert_eq!(patch::<_, Turns>(Turns { turns: 0.5 }), Turns { turns: 0.5 });

    #[derive(Recordable)]
    struct Percent(f32);
    #[derive(Recordable, Clone, Debug, Default, PartialEq)]
    #[record(alias = "Percent", migrate = |it: Percent| Share(it.0 / 100.0))]
    struct Share(f32);
    let (shares, _) = load(&save([Percent(50.0)]), Share::default()).unwrap();
    assert_eq!(load(&save(shares), Share::default()).unwrap().0, [Share(0.5)]);

    // Within another type, it has no name.
    let error = PlaybackController::new(Recorder::<Vec<Share>>::new()).check_saveable();
    assert!(error.unwrap_err().to_string().contains("no file tells whether to run it"));
}

#[test]
fn a_migration_that_may_or_may_not_be_meant_is_an_error() {
    #[derive(Recordable)]
    struct Old {
        share: u8,
    }
    #[derive(Recordable, Clone, Default)]
    struct New {
        #[record(migrate = |percent: u32| percent as f32 / 100.0)]
        share: f32,
    }
    assert_refused::<_, New>(Old { share: 50 });
}

mod opaque {
    use super::*;

    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    pub struct Quest {
        pub goal: String,
        pub steps: Vec<(u8, Option<f32>)>,
    }

    #[derive(Recordable, Clone, Debug, Default, PartialEq)]
    pub struct Log(pub Quest);
}

#[test]
fn serde_survives_an_added_field_and_a_type_that_becomes_known() {
    let (goal, steps) = ("home".to_string(), vec![(1, None), (2, Some(0.1))]);
    let old = opaque::Log(opaque::Quest { goal: goal.clone(), steps: steps.clone() });

    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Longer {
        #[serde(default)]
        reward: u32,
        goal: String,
    }
    #[derive(Recordable, Clone, Debug, Default, PartialEq)]
    #[record(name = "Log")]
    struct LongerLog(Longer);
    let (loaded, _) = load(&save([old.clone()]), LongerLog::default()).unwrap();
    assert_eq!(loaded[0].0, Longer { reward: 0, goal: goal.clone() });
    assert!(refusal::<_, opaque::Log>(loaded[0].clone())[2].contains("steps"));

    #[derive(Recordable, Clone, Debug, Default, PartialEq)]
    struct Known {
        steps: Vec<(u8, Option<f32>)>,
        goal: String,
    }
    #[derive(Recordable, Clone, Debug, Default, PartialEq)]
    #[record(name = "Log")]
    struct KnownLog(Known);
    let (loaded, _) = load(&save([old.clone()]), KnownLog::default()).unwrap();
    assert_eq!(loaded[0].0, Known { steps, goal });
    assert_eq!(load(&save(loaded), opaque::Log::default()).unwrap().0, [old]);
}

#[test]
fn a_renamed_type_is_found_among_the_arguments_of_another() {
    let file = save([Some(vec![shipped::Hero { hp: 9, mana: 1, bag: vec![] }])]);
    let (frames, _) = load(&file, None::<Vec<Player>>).unwrap();
    assert_eq!(frames, [Some(vec![Player { bag: vec![], lives: 3, health: 9 }])]);
}
