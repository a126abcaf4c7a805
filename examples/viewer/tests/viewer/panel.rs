//! The library's panel, on a running game.

use eframe::egui::{
    Event, Key, Modifiers, MouseWheelUnit, Pos2, TouchPhase, Vec2, accesskit::Role, pos2, vec2,
};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use hecs::{Entity, World};
use recorder::egui::Panel;
use recorder::hecs::WorldRecorder;
use recorder::{PlaybackController, Recordable};

use crate::{click, labels};

#[derive(Recordable, Clone)]
struct Name(String);

#[derive(Recordable, Clone, Copy)]
struct Body {
    position: [f32; 2],
    health: u8,
}

#[derive(Recordable, Clone, Copy)]
struct Target(Entity);

#[derive(Recordable, Clone)]
struct Tiles(Vec<u8>);

#[derive(Recordable, Clone)]
struct Hit(u8);

struct Game {
    world: World,
    playback: PlaybackController<WorldRecorder>,
    hero: Entity,
    panel: Panel,
}

impl Game {
    /// The hero walks. He is hit in frame 30, where a tile changes too, and his target goes in frame 60.
    fn new() -> Self {
        let recorder =
            WorldRecorder::new().track::<Name>().track::<Body>().track::<Target>().track::<Tiles>();
        let (playback, mut world) =
            (PlaybackController::new(recorder).with_branches().unwrap(), World::new());
        let [hero, rat] = ["hero", "rat"]
            .map(|name| world.spawn((Name(name.into()), Body { position: [0.0; 2], health: 9 })));
        world.insert(hero, (Target(rat), Tiles(vec![0; 5000]))).unwrap();
        let mut game = Self { world, playback, hero, panel: Panel::new() };
        game.play(30);
        game.body().health = 4;
        game.world.query_one_mut::<&mut Tiles>(hero).unwrap().0[4711] = 1;
        game.playback.emit(Hit(5)).unwrap();
        game.play(30);
        game.world.despawn(rat).unwrap();
        game.play(41);
        game
    }

    fn body(&mut self) -> &mut Body {
        self.world.query_one_mut::<&mut Body>(self.hero).unwrap()
    }

    fn play(&mut self, frames: usize) {
        for _ in 0..frames {
            self.body().position[0] += 1.0;
            self.playback.update(&mut self.world).unwrap();
        }
    }

    fn show(self, size: Vec2) -> Harness<'static, Self> {
        let show =
            |ui: &mut _, game: &mut Self| game.panel.show(ui, &mut game.playback, &mut game.world);
        let mut harness =
            Harness::builder().with_size(size).with_step_dt(1.0 / 60.0).build_ui_state(show, self);
        harness.run_steps(2);
        harness
    }
}

const LARGE: Vec2 = vec2(1280.0, 800.0);

fn frame(harness: &Harness<'_, Game>) -> u64 {
    harness.state().playback.frame()
}

fn press(harness: &mut Harness<'_, Game>, key: Key) -> u64 {
    harness.key_press(key);
    harness.run_steps(3);
    frame(harness)
}

/// A point of the timeline, at a share of its frames.
fn on_timeline(harness: &Harness<'_, Game>, share: f32, from_top: f32) -> Pos2 {
    let rect = harness.get_by_label("Timeline").rect().shrink2(vec2(10.0, 0.0));
    pos2(rect.left() + share * rect.width(), rect.top() + from_top)
}

fn drag(harness: &mut Harness<'_, Game>, from: Pos2, to: Pos2) {
    harness.hover_at(from);
    harness.drag_at(from);
    harness.hover_at(to);
    harness.drop_at(to);
    harness.run_steps(2);
}

#[test]
fn buttons_and_keys_move_the_game_through_time() {
    let mut harness = Game::new().show(LARGE);
    assert_eq!(
        press(&mut harness, Key::Home),
        100,
        "a key is the game's while the pointer is elsewhere"
    );
    click(&mut harness, "Step back");
    assert_eq!((frame(&harness), harness.state_mut().body().position[0]), (99, 100.0));
    let frames = [Key::Home, Key::ArrowRight, Key::Period, Key::ArrowLeft, Key::End]
        .map(|key| press(&mut harness, key));
    assert_eq!(frames, [0, 1, 2, 1, 100]);
    harness.key_press_modifiers(Modifiers::SHIFT, Key::ArrowLeft);
    let speeds = [Key::J, Key::Space, Key::Space, Key::K]
        .map(|key| (press(&mut harness, key), harness.state().playback.speed()));
    assert_eq!(speeds, [(90, -1.0), (90, 0.0), (90, 1.0), (90, 0.0)]);
    assert!(harness.state().panel.is_holding());
    harness.state_mut().playback.set_speed(-1).unwrap();
    harness.step();
    assert!(!harness.state().panel.is_holding(), "the game's own key has taken over");
    click(&mut harness, "Resume");
    assert!(
        !harness.state().playback.is_playback() && harness.state().playback.range() == Some(0..=90)
    );
}

#[test]
fn the_timeline_scrubs_zooms_snaps_to_marks_and_switches_branches() {
    let mut game = Game::new();
    let old = game.playback.branch();
    game.playback.seek(&mut game.world, 20).unwrap();
    game.playback.resume(&mut game.world).unwrap();
    game.play(13);
    game.playback.bookmark("here").unwrap();
    game.play(17);
    let mut harness = game.show(vec2(320.0, 500.0));
    let mut visit = |from: (f32, f32), to: (f32, f32)| {
        let [from, to] = [from, to].map(|(share, y)| on_timeline(&harness, share, y));
        drag(&mut harness, from, to);
        (harness.state().playback.branch() == old, frame(&harness))
    };
    assert_eq!(visit((0.1, 5.0), (0.4, 200.0)), (false, 40));
    assert_eq!(visit((0.1, 5.0), (0.9, 5.0)), (false, 50), "a drag stays on its branch");
    assert_eq!(visit((0.34, 24.0), (0.34, 24.0)), (false, 33), "the bookmark");
    assert_eq!(visit((0.1, 52.0), (0.1, 52.0)), (false, 10), "both have that frame");
    assert_eq!(visit((0.8, 52.0), (0.8, 52.0)), (true, 80));
    assert_eq!(visit((0.31, 38.0), (0.31, 38.0)), (true, 30), "the event");

    let [middle, end] = [0.5, 1.0].map(|share| on_timeline(&harness, share, 5.0));
    harness.hover_at(middle);
    let (unit, phase, modifiers) = (MouseWheelUnit::Point, TouchPhase::Move, Modifiers::NONE);
    harness.event(Event::MouseWheel {
        unit,
        delta: vec2(0.0, 150.0 * 5_f32.ln()),
        phase,
        modifiers,
    });
    harness.run_steps(30);
    let end = pos2(end.x, on_timeline(&harness, 1.0, 5.0).y);
    drag(&mut harness, end, end);
    assert!((58..=62).contains(&frame(&harness)), "{}", frame(&harness));
}

#[test]
fn values_mark_their_changes_jump_to_them_and_link_to_entities() {
    let mut harness = Game::new().show(LARGE);
    click(&mut harness, "hero #1");
    assert_eq!(
        labels(&harness, "Body."),
        ["Body.position: [101.0, 0.0] (changed)", "Body.health: 4"]
    );
    click(&mut harness, "Body.health: 4");
    click(&mut harness, "Previous change of this field");
    assert_eq!(
        (frame(&harness), labels(&harness, "Body.health")),
        (30, vec!["Body.health: 4 (changed)".into()])
    );
    assert_eq!(
        [Key::ArrowLeft, Key::ArrowLeft, Key::CloseBracket, Key::CloseBracket]
            .map(|it| press(&mut harness, it)),
        [29, 28, 30, 30]
    );

    click(&mut harness, "Changes");
    let changes = ["Hit  (5)", "hero #1  Body.health  9  4", "hero #1  Tiles.0[4711]  0  1"];
    assert_eq!(changes.map(|it| labels(&harness, it).len()), [1; 3]);
    click(&mut harness, "Pin this frame");
    click(&mut harness, "Last frame");
    assert_eq!(labels(&harness, "  Body."), ["hero #1  Body.position[0]  31.0  101.0"]);

    click(&mut harness, "Go to rat #0");
    assert_eq!(harness.state().panel.selected().map(|it| it.number()), Some(0));
    harness.get_by_label("It is not in this frame, or is immune to time.");
    click(&mut harness, "Previous change");
    assert_eq!(frame(&harness), 60);
}

#[test]
fn the_list_finds_names_types_and_numbers_and_shows_only_the_rows_that_fit() {
    let mut game = Game::new();
    (0..5000).for_each(|it| _ = game.world.spawn((Name(format!("Ant {it}")),)));
    game.play(1);
    let mut harness = game.show(LARGE);
    assert!((20..50).contains(&labels(&harness, "Ant").len()));
    let mut search = |words: &str| {
        harness.get_by_role(Role::TextInput).focus();
        harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        harness.step();
        harness.get_by_role(Role::TextInput).type_text(words);
        harness.run_steps(2);
        labels(&harness, " #")
    };
    assert_eq!(search("ant 4999"), ["Ant 4997 #4999", "Ant 4999 #5001"]);
    assert_eq!(search("#0"), ["rat #0"]);
    assert_eq!(search("bod"), ["rat #0", "hero #1"]);
    click(&mut harness, "Now");
    assert_eq!(labels(&harness, " #"), ["hero #1"]);

    // It follows the game, also into another future.
    let game = harness.state_mut();
    game.world.spawn((Name("newcomer".into()), Body { position: [0.0; 2], health: 1 }));
    game.play(1);
    harness.run_steps(2);
    assert_eq!(labels(&harness, " #"), ["hero #1", "newcomer #5002"]);
    let game = harness.state_mut();
    game.playback.seek(&mut game.world, 50).unwrap();
    game.playback.resume(&mut game.world).unwrap();
    game.play(70);
    harness.run_steps(2);
    assert_eq!(labels(&harness, " #"), ["rat #0", "hero #1"]);
    harness.get_by_label("Map of 2 entities");
}

#[test]
fn a_plot_of_an_hour_draws_a_spike_of_one_frame() {
    let (mut playback, mut panel) =
        (PlaybackController::new(recorder::Recorder::new()), Panel::new());
    for frame in 0..216_000 {
        playback.update(&mut if frame == 123_457 { 50.0 } else { (frame as f32).sin() }).unwrap();
    }
    let recording = playback.inspect().unwrap();
    panel.plot(recording.line().entities().next().unwrap(), "f32");
    let mut harness =
        Harness::builder().with_size(LARGE).build_ui(|ui| panel.show_recording(ui, recording));
    harness.run_steps(2);
    let plot = harness.get_by_label("value #0  f32:  -1 to 50").rect();
    let meshes = harness.output().shapes.iter().filter_map(|it| match &it.shape {
        eframe::egui::Shape::Mesh(mesh) => Some(mesh),
        _ => None,
    });
    let high = meshes
        .flat_map(|it| &it.vertices)
        .map(|it| it.pos)
        .filter(|it| plot.contains(*it) && it.y < plot.center().y);
    let shares: Vec<_> =
        high.map(|it| (it.x - plot.left() - 10.0) / (plot.width() - 20.0)).collect();
    assert!(
        !shares.is_empty() && shares.iter().all(|it| (it - 123_457.0 / 216_000.0).abs() < 0.003),
        "{shares:?}"
    );
}

#[test]
fn a_plot_follows_the_game_through_a_resume() {
    let mut harness = Game::new().show(LARGE);
    click(&mut harness, "hero #1");
    click(&mut harness, "Body.health: 4");
    click(&mut harness, "Plot");
    harness.get_by_label("hero #1  Body.health:  4 to 9");
    let game = harness.state_mut();
    game.playback.seek(&mut game.world, 20).unwrap();
    game.playback.resume(&mut game.world).unwrap();
    game.body().health = 7;
    game.play(5);
    harness.run_steps(2);
    harness.get_by_label("hero #1  Body.health:  7 to 9");
}

#[test]
fn memory_and_the_determinism_check_are_shown() {
    let mut game = Game::new();
    let report = game.playback.determinism_report(&mut game.world, 10, |_, _, _| ()).unwrap();
    game.panel.set_determinism(report);
    let mut harness = game.show(LARGE);
    click(&mut harness, "The repeat first differs in frame 91");
    assert_eq!(
        (frame(&harness), labels(&harness, "Body, field position[0]: recorded 92").len()),
        (91, 1)
    );
    click(&mut harness, "Memory");
    assert_eq!(
        [labels(&harness, "Body: ").len(), labels(&harness, "The history has").len()],
        [1; 2]
    );
}

#[test]
fn no_size_and_no_input_breaks_it() {
    for (seed, size) in (0..).zip([vec2(30.0, 30.0), vec2(340.0, 300.0), vec2(800.0, 400.0), LARGE])
    {
        let (mut harness, mut dice) = (Game::new().show(size), fastrand::Rng::with_seed(seed));
        harness.state_mut().playback.set_window(120).unwrap();
        let keys = [
            Key::Enter,
            Key::Home,
            Key::J,
            Key::L,
            Key::Plus,
            Key::Minus,
            Key::ArrowDown,
            Key::OpenBracket,
            Key::Escape,
        ];
        for _ in 0..150 {
            let [from, to] = [(); 2].map(|()| pos2(dice.f32() * size.x, dice.f32() * size.y));
            match dice.u8(..8) {
                0..4 => drag(&mut harness, from, from),
                4 => drag(&mut harness, from, to),
                5 | 6 => {
                    harness.hover_at(from);
                    press(&mut harness, dice.choice(keys).unwrap());
                }
                _ => {
                    let game = harness.state_mut();
                    game.playback.resume(&mut game.world).unwrap();
                    game.body().position[1] =
                        dice.choice([0.0, -3e38, 3e38, 1e-40, f32::NAN, f32::INFINITY]).unwrap();
                    game.play(dice.usize(..60));
                }
            }
            let context = &harness.ctx;
            let meshes = context
                .tessellate(harness.output().shapes.clone(), 1.0)
                .into_iter()
                .map(|it| it.primitive);
            for mesh in meshes {
                let eframe::egui::epaint::Primitive::Mesh(mesh) = mesh else { continue };
                assert!(
                    mesh.is_valid() && mesh.vertices.iter().all(|it| it.pos.is_finite()),
                    "in {size}"
                );
            }
        }
    }
}

#[test]
fn the_map_finds_a_position_that_the_first_frame_shown_lacks() {
    let mut game = Game::new();
    game.world.remove_one::<Body>(game.hero).unwrap();
    game.playback.update(&mut game.world).unwrap();
    let mut harness = game.show(LARGE);
    harness.get_by_label("Map of 0 entities");
    click(&mut harness, "First frame");
    harness.get_by_label("Map of 2 entities");
}

/// The points of the selected entity's trail, which is the boldest line of the map.
fn trail(harness: &Harness<'_, Game>) -> Vec<Pos2> {
    let map = harness.get_by_label_contains("Map of").rect();
    let lines = harness.output().shapes.iter().filter_map(|it| match &it.shape {
        eframe::egui::Shape::Path(line) if it.clip_rect == map => Some(line),
        _ => None,
    });
    lines.max_by(|a, b| a.stroke.width.total_cmp(&b.stroke.width)).unwrap().points.clone()
}

#[test]
fn a_trail_goes_through_a_rest_and_starts_after_an_absence() {
    let mut game = Game::new();
    let body = game.world.remove_one::<Body>(game.hero).unwrap();
    game.playback.update(&mut game.world).unwrap();
    game.world.insert_one(game.hero, body).unwrap();
    for (frames, stride) in [(1, 0.0), (40, 1.0), (50, 0.0)] {
        for _ in 0..frames {
            game.body().position[1] += stride;
            game.playback.update(&mut game.world).unwrap();
        }
    }
    game.play(20);
    let mut harness = game.show(LARGE);
    click(&mut harness, "hero #1");
    for down in [-1.0, 1.0] {
        let points = trail(&harness);
        let unit = (points[1] - points[0]).length();
        let steps = points.windows(2).map(|it| ((it[1] - it[0]) / unit).round());
        let expected = [vec![vec2(0.0, down); 40], vec![vec2(1.0, 0.0); 20]].concat();
        assert_eq!(steps.collect::<Vec<_>>(), expected);
        click(&mut harness, "Flip");
    }
}
