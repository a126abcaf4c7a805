//! Opening files in the window.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{DroppedFile, Key, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use viewer::{Source, Viewer};

use crate::commands::{Files, saved};
use crate::{click, labels};

fn start(sources: impl IntoIterator<Item = Source>) -> Harness<'static, Viewer> {
    let builder = Harness::builder()
        .with_size(vec2(1280.0, 800.0))
        .with_step_dt(1.0 / 60.0)
        .with_max_steps(10_000);
    builder.build_ui_state(|ui, viewer: &mut Viewer| viewer.show(ui), Viewer::new(sources))
}

fn open(files: &[(&str, &[u8])]) -> Harness<'static, Viewer> {
    let mut harness =
        start(files.iter().map(|&(name, bytes)| Source::of_bytes(name, Ok(bytes.into()))));
    harness.run();
    harness
}

#[test]
fn the_sample_opens_by_itself_and_plays() {
    let mut harness = open(&[]);
    harness.get_by_label_contains("hive #0  Hive.honey:  0 to ");
    let position = labels(&harness, "Position.x");
    harness.key_press(Key::Space);
    harness.run_steps(10);
    assert!(position.len() == 1 && labels(&harness, "Position.x") != position);
    click(&mut harness, "Memory");
    harness.get_by_label_contains("The file has");
}

#[test]
fn it_says_why_it_cannot_open_a_file_and_what_a_crash_has_left() {
    let file = saved("hero", &[1, 2, 3]);
    open(&[("a.txt", b"some other kind of file")])
        .get_by_label("Cannot open a.txt: this is not a saved history or clip");
    open(&[("b.rec", &file[..30])])
        .get_by_label("Cannot open b.rec: the file is cut short before its first frame");
    let harness = open(&[("c.rec", &file[..file.len() - 1])]);
    harness.get_by_label("c.rec: the file is cut short. It is sound up to frame 2.");
    harness.get_by_label_contains("Hero.health: 3");

    let mut harness = start([Source::of_path(&Files::new().path("none.rec"))]);
    harness.run();
    harness.get_by_label_contains("Cannot open none.rec: ");
}

#[test]
fn it_compares_two_files() {
    let mut harness =
        open(&[("a.rec", &saved("hero", &[1, 2, 3, 4])), ("b.rec", &saved("hero", &[1, 2, 7, 4]))]);
    harness.get_by_label("Nothing differs.");
    click(&mut harness, "First difference: frame 2");
    harness.get_by_label("hero #0  Hero.health  3  7");
    click(&mut harness, "Stop comparing");
    assert_eq!(labels(&harness, "b.rec").len(), 0);
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn two_files_that_are_dropped_are_compared() {
    let files =
        Files::new().with("a.rec", &saved("hero", &[1, 2])).with("b.rec", &saved("hero", &[1, 5]));
    let mut harness = open(&[]);
    for name in ["a.rec", "b.rec"] {
        harness.input_mut().dropped_files.push(Arc::new(Dropped(files.path(name))));
    }
    harness.run();
    click(&mut harness, "First difference: frame 1");
    harness.get_by_label("hero #0  Hero.health  2  5");
}

#[cfg(unix)]
#[test]
fn a_slow_file_shows_its_progress_and_can_be_cancelled() {
    use std::os::fd::AsRawFd;

    let (reader, writer) = std::io::pipe().unwrap();
    let mut meadow = viewer::sample::Meadow::new().unwrap();
    let mut stream = meadow.playback.stream(writer).unwrap();
    let source = Source::of_path(format!("/dev/fd/{}", reader.as_raw_fd()).as_ref());
    drop(reader);
    // The file has no end, until nobody reads it.
    std::thread::scope(|scope| {
        scope.spawn(move || while meadow.tick().is_ok() && stream.flush().is_ok() {});
        let mut harness = Harness::builder()
            .build_ui_state(|ui, viewer: &mut Viewer| viewer.show(ui), Viewer::new([source]));
        harness.get_by_label_contains("Opening ");
        click(&mut harness, "Cancel");
        harness.get_by_label("Drop a file to open it, or two to compare them");
    });
}
