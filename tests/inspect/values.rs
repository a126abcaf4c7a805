//! Every kind of type, as a tree.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use recorder::inspect::{Recording, Value};
use recorder::{PlaybackController, Recordable, Recorder};

fn record<T: Recordable>(values: impl IntoIterator<Item = T>) -> PlaybackController<Recorder<T>> {
    let mut playback = PlaybackController::new(Recorder::new());
    values.into_iter().for_each(|mut value| playback.update(&mut value).unwrap());
    playback
}

fn get(recording: &Recording, path: &str) -> Option<Value> {
    let frame = recording.line().frame(0).unwrap();
    frame.get(frame.entities().next().unwrap(), path).unwrap()
}

fn changes<T: Recordable>(values: [T; 2]) -> Vec<String> {
    let mut playback = record(values);
    let line = playback.inspect().unwrap().line();
    line.frame(0).unwrap().diff(line.frame(1).unwrap()).map(|it| it.to_string()).collect()
}

#[derive(Recordable)]
enum Mood {
    Calm,
    Cross { at: char, since: Duration },
}

#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
struct Foreign {
    scale: f32,
    tags: Vec<Option<String>>,
}

#[derive(Recordable)]
struct All {
    small: (bool, i8, u16, [u8; 5]),
    large: (i64, u64, i128, u128, f64),
    moods: [Mood; 2],
    some: Option<Box<(u8, String)>>,
    nested: [Option<Option<u8>>; 3],
    map: HashMap<String, Vec<i16>>,
    set: BTreeSet<u8>,
    shared: Arc<str>,
    foreign: Foreign,
    #[record(name = "odd.name")]
    odd: f32,
    #[record(skip, default)]
    _skipped: u8,
}

#[test]
fn each_part_has_its_value_and_its_path() {
    let mut playback = record([All {
        small: (true, -3, 65535, [1, 2, 3, 4, 5]),
        large: (i64::MIN, u64::MAX, i128::MIN, 1 << 100, -0.0),
        moods: [Mood::Calm, Mood::Cross { at: 'ß', since: Duration::from_millis(1500) }],
        some: Some(Box::new((7, "a\n".into()))),
        nested: [None, Some(None), Some(Some(2))],
        map: [("z]".into(), vec![-1]), ("a".into(), vec![])].into(),
        set: [3, 1].into(),
        shared: "all".into(),
        foreign: Foreign { scale: 0.1, tags: vec![None, Some("x".into())] },
        odd: f32::from_bits(0x7fc0_0001),
        _skipped: 1,
    }]);
    let mut file = Vec::new();
    playback.save(&mut file).unwrap();
    let expected = [
        ("small", "(true, -3, 65535, [1, 2, 3, 4, 5])"),
        ("small.3[4]", "5"),
        ("large", &format!("({}, {}, {}, {}, -0.0)", i64::MIN, u64::MAX, i128::MIN, 1_u128 << 100)),
        ("moods", "[Calm, Cross { at: 'ß', since: 1.5s }]"),
        ("moods[1].since", "1.5s"),
        ("some.1", r#""a\n""#),
        ("nested", "[None, Some(None), Some(2)]"),
        ("map", r#"{"a": [], "z]": [-1]}"#),
        (r#"map["z]"][0]"#, "-1"),
        ("set", "{1, 3}"),
        ("shared", r#""all""#),
        ("foreign", r#"{ scale: 0.1, tags: [None, "x"] }"#),
        ("foreign.tags[1]", r#""x""#),
        ("odd.name", "NaN(0x7fc00001)"),
    ];
    for recording in [playback.inspect().unwrap(), &Recording::read(&file[..]).unwrap()] {
        let whole = get(recording, "All").unwrap();
        assert_eq!(whole.parts().count(), 10);
        for (path, text) in expected {
            let part = get(recording, &format!("All.{path}")).unwrap();
            assert_eq!((&*part.to_string(), whole.get(path)), (text, Some(&part)), "{path}");
        }
        for path in ["All.moods[0].at", r#"All.map["b"]"#, r#"All.map["a"][0]"#, "All.foreign.size"]
        {
            assert_eq!(get(recording, path), None, "{path}");
        }
    }
}

#[test]
fn a_game_that_cannot_be_saved_can_be_inspected() {
    #[derive(Clone, PartialEq)]
    struct Socket(u8);

    #[derive(Recordable)]
    struct Peer {
        socket: Socket,
        ping: u8,
    }

    let mut playback = record([1, 2].map(|ping| Peer { socket: Socket(ping), ping }));
    assert_eq!(
        get(playback.inspect().unwrap(), "Peer").unwrap().to_string(),
        "{ socket: <Socket>, ping: 1 }"
    );
    assert!(matches!(playback.save(Vec::new()), Err(recorder::file::Error::Unsaveable { .. })));
}

#[test]
fn a_difference_is_the_smallest_part() {
    assert_eq!(changes([[0.0_f32, f32::NAN], [-0.0, f32::NAN]]), ["#0 [f32; 2][0]: 0.0 -> -0.0"]);
    assert_eq!(changes([vec![1_u8, 2, 3], vec![1, 9, 2, 3]]), ["#0 Vec<u8>[1]: absent -> 9"]);
    assert_eq!(changes([vec![1_u8, 2, 3], vec![2, 3]]), ["#0 Vec<u8>[0]: 1 -> absent"]);
    let cross = |at| Mood::Cross { at, since: Duration::ZERO };
    assert_eq!(changes([cross('a'), cross('b')]), ["#0 Mood.at: 'a' -> 'b'"]);
    assert_eq!(
        changes([Mood::Calm, cross('b')]),
        ["#0 Mood: Calm -> Cross { at: 'b', since: 0ns }"]
    );

    #[derive(Recordable)]
    struct Counts(HashMap<u8, u8>);
    let counts = [[(1, 1), (2, 2), (4, 4)], [(2, 3), (3, 3), (4, 4)]].map(|it| Counts(it.into()));
    assert_eq!(
        changes(counts),
        ["#0 Counts.0[1]: 1 -> absent", "#0 Counts.0[2]: 2 -> 3", "#0 Counts.0[3]: absent -> 3"]
    );
}

#[test]
fn one_tile_of_a_large_map_is_a_series_of_its_own() {
    #[derive(Recordable, Clone)]
    struct Level(Vec<u8>, Box<[u32; 500]>);

    let mut level = Level(vec![0; 5000], Box::new([0; 500]));
    let mut playback = record((0..3000_usize).map(|frame| {
        level.0[frame * 7 % 1000] += 1;
        level.1[frame % 500] += 1;
        level.clone()
    }));
    let line = playback.inspect().unwrap().line();
    let frames = |path| {
        line.series(line.entities().next().unwrap(), path, ..)
            .unwrap()
            .map(|it| it.0)
            .collect::<Vec<_>>()
    };
    assert_eq!(frames("Level.0[21]"), [0, 3, 1003, 2003]);
    assert_eq!(frames("Level.1[499]"), [0, 499, 999, 1499, 1999, 2499, 2999]);
}
