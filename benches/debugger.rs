//! What it costs to look into a history, and to show it in the panel.

#[path = "support/boxes.rs"]
#[allow(dead_code, reason = "it has 3D boxes too")]
mod boxes;
#[path = "support/flat_scene.rs"]
mod flat_scene;
#[path = "support/game.rs"]
mod game;
#[path = "support/hecs_stage.rs"]
#[allow(dead_code, reason = "it has a baseline for updates too")]
mod hecs_stage;
mod support;

use std::hint::black_box;

use egui::{Context, Event, PointerButton, Pos2, RawInput, Rect, Ui, pos2, vec2};
use flat_scene::{FlatScene, MINUTE};
use game::Game;
use hecs::{Entity, World};
use hecs_stage::Stage;
use recorder::egui::Panel;
use recorder::inspect::{Recording, Summary};
use support::{Playback, Times, milliseconds, print_figure, print_ratio, section, time, with_heap};

const WIDE: f32 = 1280.0;
/// The values and the map are then behind tabs.
const NARROW: f32 = 720.0;
const FRAMES: usize = 150;

/// A window whose frames are laid out and tessellated, as for a GPU.
struct Window(Context, f32);

impl Window {
    fn frame(&self, events: Vec<Event>, mut show: impl FnMut(&mut Ui)) -> f64 {
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(self.1, 800.0)));
        milliseconds(|| {
            let input = RawInput { screen_rect, events, ..RawInput::default() };
            let mut output =
                self.0.run_ui(input, |ui| _ = egui::CentralPanel::default().show(ui, &mut show));
            output.textures_delta.clear();
            black_box(self.0.tessellate(output.shapes, output.pixels_per_point));
        })
    }
}

/// The times of the frames of a panel whose timeline is dragged by three pixels in each.
fn drag(width: f32, mut show: impl FnMut(&mut Ui)) -> Times {
    let (window, mut times) = (Window(Context::default(), width), Times::default());
    let place = |frame: usize| pos2(200.0 + 3.0 * frame as f32, 42.0);
    let press = Event::PointerButton {
        pos: place(0),
        button: PointerButton::Primary,
        pressed: true,
        modifiers: Default::default(),
    };
    for events in [vec![], vec![Event::PointerMoved(place(0))], vec![press], vec![]] {
        window.frame(events, &mut show);
    }
    (1..=FRAMES).for_each(|frame| {
        times.push(window.frame(vec![Event::PointerMoved(place(frame))], &mut show))
    });
    times
}

/// With a moving entity selected, and its position plotted and mapped.
fn panel(recording: &Recording, path: &str) -> Panel {
    let (mut panel, line) = (Panel::new(), recording.line());
    let moves = |&it: &_| line.next_change(it, path, 0).is_ok_and(|it| it.is_some());
    let entity = line.entities().find(moves).unwrap();
    panel.select(entity);
    panel.plot(entity, path);
    panel
}

/// All take turns, as the machine's speed wanders.
fn measure_panel(playback: &mut Playback, world: &mut World, path: &str) {
    let (mut nothing, mut idle) = (Panel::new(), FlatScene::controller());
    idle.update(&mut World::new()).unwrap();
    let [mut on_game, mut on_recording] =
        [(); 2].map(|()| panel(playback.inspect().unwrap(), path));
    let [mut empty, mut seek, mut with_game, mut alone, mut narrow] =
        [(); 5].map(|()| Times::default());
    for _ in 0..9 {
        empty.add(drag(WIDE, |ui| nothing.show_recording(ui, idle.inspect().unwrap())));
        let mut frames = Vec::new();
        with_game.add(drag(WIDE, |ui| {
            on_game.show(ui, playback, world);
            frames.push(playback.frame());
        }));
        assert!(frames[FRAMES] > frames[FRAMES / 2], "the drag has missed the timeline");
        let mut frames = frames.into_iter();
        seek.add(Times::of(
            FRAMES,
            playback,
            |_| (),
            |it| it.seek(world, frames.next().unwrap()).unwrap(),
        ));
        let recording = playback.inspect().unwrap();
        alone.add(drag(WIDE, |ui| on_recording.show_recording(ui, recording)));
        narrow.add(drag(NARROW, |ui| on_recording.show_recording(ui, recording)));
    }
    println!(
        "  the empty panel: {:.3} ms; a seek of the same drag: {:.3} ms",
        empty.median(),
        seek.median()
    );
    let (baseline, name) = (empty.median() + seek.median(), "a seek and the empty panel");
    print_ratio("a frame of the panel, with the game's seek", with_game.median(), baseline, name);
    print_ratio("a frame of the panel, on a recording", alone.median(), baseline, name);
    print_ratio("the same, with only the list and the plot", narrow.median(), baseline, name);
}

fn measure_copy(playback: &mut Playback) {
    let (time, heap) = with_heap(|| milliseconds(|| _ = playback.inspect().unwrap()));
    print_figure("the first `inspect`", time / 1e3, "s");
    print_figure("its copy", heap / 1e6, "MB");
}

fn main() {
    if section("hour: 23 busy 2D bodies among 1,000 resting entities") {
        let (FlatScene { mut playback, mut world, .. }, mut file) =
            (FlatScene::record(23, 1_000, 60 * MINUTE), Vec::new());
        playback.save(&mut file).unwrap();
        let load = time(|| _ = FlatScene::controller().load(&mut World::new(), &file[..]).unwrap());
        print_ratio(
            "its summary",
            time(|| _ = Summary::read(&file[..]).unwrap()),
            load,
            "loading it into a game",
        );
        print_ratio(
            "reading it",
            time(|| _ = Recording::read(&file[..]).unwrap()),
            load,
            "loading it into a game",
        );
        measure_copy(&mut playback);
        let other = Recording::read(&file[..]).unwrap();
        let line = playback.inspect().unwrap().line();
        let compare = milliseconds(|| assert_eq!(line.first_difference(other.line()), Ok(None)));
        print_figure("comparing it with its file", compare / 1e3, "s");
        measure_panel(&mut playback, &mut world, "Pose2.0");
    }
    if section("game: half a minute") {
        let [(_, _, plain), (mut playback, mut stage, inspected)] =
            [false, true].map(|is_inspected| {
                let (mut playback, mut stage) = (hecs_stage::controller(), Stage::default());
                let mut game = Game::new(&mut stage);
                let update = |stage: &mut Stage| {
                    playback.update(&mut stage.0).unwrap();
                    is_inspected.then(|| playback.inspect().unwrap());
                };
                let times = Times::of(MINUTE / 2, &mut stage, |stage| game.tick(stage), update);
                (playback, stage, times.median())
            });
        print_ratio("an update while it is inspected", inspected, plain, "one without");
        playback.stop_inspecting();
        measure_copy(&mut playback);
        measure_panel(&mut playback, &mut stage.0, "Position.0");
    }
}
