//! The command line.

use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use recorder::file::Metadata;
use recorder::hecs::WorldRecorder;
use recorder::{PlaybackController, Recordable};
use serde_json::json;

#[derive(Recordable)]
struct Hero {
    name: String,
    health: i8,
    shield: Option<[f32; 2]>,
}

#[derive(Recordable, Clone)]
struct Hurt(u8);

/// A file with a frame for each of `healths`. `name` is in every place that takes text.
pub fn saved(name: &str, healths: &[i8]) -> Vec<u8> {
    let (mut playback, mut world) =
        (PlaybackController::new(WorldRecorder::new().track::<Hero>()), hecs::World::new());
    let hero = world.spawn(());
    for &health in healths {
        let shield = (health == 2).then_some([-0.5, f32::NEG_INFINITY]);
        world.insert_one(hero, Hero { name: name.into(), health, shield }).unwrap();
        shield.iter().flat_map(|_| [2, 3]).for_each(|it| playback.emit(Hurt(it)).unwrap());
        playback.update(&mut world).unwrap();
    }
    playback.bookmark(name).unwrap();
    playback.set_metadata(Metadata::new(name).with(name, name).with("picture", [0xff; 300]));
    let mut file = Vec::new();
    playback.save(&mut file).unwrap();
    file
}

pub struct Files(tempfile::TempDir);

impl Files {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with(self, name: &str, bytes: &[u8]) -> Self {
        std::fs::write(self.path(name), bytes).unwrap();
        self
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_viewer"));
        command.args(arguments.split(' ').map(|it| it.replace('~', " "))).current_dir(&self.0);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    /// The exit code, the output, and the errors.
    fn run(&self, arguments: &str) -> (i32, String, String) {
        let output = self.command(arguments).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    }

    #[track_caller]
    fn assert_prints(&self, arguments: &str, code: i32, lines: &[&str]) {
        let (own, output, errors) = self.run(arguments);
        assert_eq!((own, output.lines().collect::<Vec<_>>(), &*errors), (code, lines.to_vec(), ""));
    }
}

#[test]
fn info_lists_what_a_file_has() {
    let (code, output, _) =
        Files::new().with("meadow", &viewer::sample::file().unwrap()).run("info meadow");
    for line in [
        "game      Meadow",
        "frames    0 to 1800",
        "entry     version: 1.0",
        "branch    0 \"east wind\": to frame 1300",
        "branch    2 \"another throw\": from frame 1000 of branch 1 to frame 1800 (current)",
        "bookmark  \"first honey\": frame 240 of branch 2",
        "component Position: ",
        "event     Caught: ",
    ] {
        assert!(
            code == 0 && output.lines().any(|it| it.starts_with(line)),
            "{line} is not in {output}"
        );
    }
}

#[test]
fn diff_names_the_first_field_that_differs_and_tells_a_script() {
    let files =
        Files::new().with("a", &saved("Ann", &[1, 3, 4])).with("b", &saved("Ann", &[1, 5, 6]));
    let files = files
        .with("short", &saved("Ann", &[1, 3]))
        .with("meadow", &viewer::sample::file().unwrap());
    files.assert_prints("diff a a", 0, &["no difference in frames 0 to 2"]);
    files.assert_prints(
        "diff a b",
        1,
        &["first difference in frame 1", "Ann #0 Hero.health: 3 -> 5"],
    );
    files.assert_prints(
        "diff a short",
        1,
        &["no difference in frames 0 to 1", "the first has frames 0 to 2, and the second 0 to 1"],
    );
    files.assert_prints("diff a --frames 2 0", 1, &["Ann #0 Hero.health: 4 -> 1"]);
    files.assert_prints("diff a b --frames 0 0", 0, &["no difference"]);
    let (code, output, _) = files.run("diff meadow --branch 0 --other-branch north~wind");
    assert!(code == 1 && output.starts_with("first difference in frame 701\nwasp #"), "{output}");
}

#[test]
fn export_prints_changes_or_every_frame_and_filters_them() {
    let files = Files::new().with("a", &saved("Ann", &[-1, 2, 3, 3]));
    let head = r#""frame","entity","name","field","value""#;
    let shield = [
        head,
        r#"0,0,"Ann","Hero.shield","None""#,
        r#"1,0,"Ann","Hero.shield[0]",-0.5"#,
        r#"1,0,"Ann","Hero.shield[1]","'-inf""#,
        r#"1,0,"Ann","Hero.shield","""#,
    ];
    files.assert_prints("export a --field Hero.shield --frames ..2", 0, &shield);
    let health = [head, r#"2,0,"Ann","Hero.health",3"#, r#"3,0,"Ann","Hero.health",3"#];
    files.assert_prints(
        "export a --field Hero.health --frames 2..=99 --entity Ann --every-frame",
        0,
        &health,
    );
    files.assert_prints("export a --field Hero.health --frames 2.. --entity #0", 0, &health[..2]);

    files.assert_prints(
        "export a --field Hero.health --field Hero.health --frames 2",
        0,
        &health[..2],
    );
    files.assert_prints(
        "export a --events",
        0,
        &[head, r#"1,0,"Hurt","Hurt.0",2"#, r#"1,1,"Hurt","Hurt.0",3"#],
    );

    let (_, output, _) = files.run("export a --format jsonl --frames 0");
    let rows: Vec<serde_json::Value> = output.lines().map(|it| it.parse().unwrap()).collect();
    let row = |field, value| json!({ "frame": 0, "entity": 0, "name": "Ann", "field": field, "value": value });
    assert_eq!(
        rows,
        [
            row("Hero.name", json!("Ann")),
            row("Hero.health", json!(-1)),
            row("Hero.shield", json!("None"))
        ]
    );
}

#[test]
fn text_from_a_file_stays_text() {
    let texts = [
        "=1+1",
        " +1",
        "-2+3",
        "@SUM(A1)",
        "\t=1",
        "a\n=1",
        "a\";=1",
        "\u{1b}]0;x\u{7}\u{9b}2J\u{202e}\u{7f}\r",
    ];
    for text in texts {
        let files = Files::new().with("a", &saved(text, &[1])).with("b", &saved("Ann", &[1]));
        let outputs =
            ["info a", "diff a b", "export a", "export a --format jsonl"].map(|it| files.run(it).1);
        for output in &outputs {
            assert!(
                output.len() > 30
                    && !output
                        .contains(|it: char| it != '\n' && (it.is_control() || it == '\u{202e}')),
                "{output:?}"
            );
        }
        let rows: Vec<_> = csv::Reader::from_reader(outputs[2].as_bytes())
            .into_records()
            .map(Result::unwrap)
            .collect();
        assert_eq!((rows.len(), outputs[2].lines().count()), (3, 4));
        assert!(
            rows.iter().flatten().all(|cell| !cell.trim_start().starts_with(['=', '+', '-', '@'])),
            "{rows:?}"
        );
        let row: serde_json::Value = outputs[3].lines().next().unwrap().parse().unwrap();
        assert_eq!([&row["name"], &row["value"]], [text; 2]);
    }
}

#[test]
fn a_mistake_is_named_and_has_its_exit_code() {
    let file = saved("Ann", &[1, 2]);
    let files = Files::new()
        .with("a", &file)
        .with("cut", &file[..file.len() - 1])
        .with("text", b"Dear reader, this is none.");
    let files = files.with("longer", &saved("Ann", &[1, 2, 3])).with("other", &saved("Bob", &[1]));
    for (arguments, code, words) in [
        ("info none", 2, "viewer: none: "),
        ("info text", 2, "text: this is not a saved history or clip"),
        ("info cut", 3, "cut: the file is cut short; it is sound up to frame 1"),
        ("diff a cut", 3, "cut short"),
        ("diff longer cut", 3, "cut short"),
        ("diff a other", 1, "the files are of two games, \"Ann\" and \"Bob\""),
        (
            "export a --field Hero.shield[1] --frames 0",
            0,
            "none of those entities has a value at `Hero.shield[1]`",
        ),
        ("export cut", 3, "cut short"),
        ("diff a", 2, "required"),
        ("diff a --frames 0 2", 2, "frame 2"),
        ("export a --field Hero.helth", 2, "no recorded type has the field `Hero.helth`"),
        ("export a --entity Bob", 2, "no entity with the number or name \"Bob\""),
        ("export a --branch 7", 2, "there is no branch \"7\""),
        ("export a --frames 5..", 2, "none of those frames, but 0 to 1"),
        ("export a --frames 1..1", 2, "the span has no frame"),
        ("export a --frames 1-2", 2, "\"1-2\" is no frame number"),
    ] {
        let (own, output, errors) = files.run(arguments);
        assert!(
            own == code && errors.contains(words) && output.is_empty() == (code == 2),
            "{arguments}: {own}, {errors}"
        );
    }
    for command in ["--help", "info --help", "diff --help", "export --help"] {
        assert!(matches!(files.run(command), (0, help, _) if help.contains("Exit codes")));
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let files = Files::new().with("meadow", &viewer::sample::file().unwrap());
    for arguments in ["export meadow", "export meadow --format jsonl"] {
        let mut child =
            files.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
    }
}
