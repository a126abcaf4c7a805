//! The debugger on the plugin.

use egui::{Context, Event, Key, RawInput, pos2};
use recorder::egui::Panel;
use recorder::inspect::Value;

use super::game::*;

fn game() -> (Game, Entity) {
    let mut game = Game::new();
    game.app.rewind_component::<Name>().insert_resource(Score(3)).add_systems(FixedUpdate, walk);
    let hero = game.world().spawn((Rewind, Name::new("hero"), at(0.0))).id();
    game.world().spawn((Rewind, Name::new("rat"), Target(hero), ChildOf(hero)));
    (0..9).for_each(|_| game.app.update());
    (game, hero)
}

#[test]
fn entities_resources_and_handles_can_be_inspected() {
    let (mut game, handle) = game();
    game.world().resource_mut::<Playback>().inspect().unwrap();
    game.world().resource_mut::<Score>().0 = 4;
    game.app.update();

    let mut playback = game.world().resource_mut::<Playback>();
    let recording = playback.inspect().unwrap();
    let (line, frame) = (recording.line(), recording.line().frame(10).unwrap());
    let [hero, rat, resources] =
        ["hero", "rat", "resources"].map(|name| line.by_name(name).unwrap());
    assert_eq!((line.range(), frame.by_handle(handle.to_bits())), (Some(0..=10), Some(hero)));
    assert_eq!(frame.get(hero, "Transform.translation.x"), Ok(Some(Value::F32(10.0))));
    assert_eq!(frame.get(rat, "Target.0"), Ok(Some(Value::Entity(hero))));
    assert_eq!(line.last_change(resources, "Score", 10), Ok(Some(10)));
}

#[test]
fn the_panel_steps_back_and_resumes() {
    #[derive(Resource, Default)]
    struct Pressed(Option<Key>);

    let ((mut game, hero), context) = (game(), Context::default());
    let debugger = move |mut panel: Local<Panel>,
                         mut key: ResMut<Pressed>,
                         mut playback: ResMut<Playback>,
                         mut commands: Commands| {
        let press = |key| Event::Key {
            key,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Default::default(),
        };
        let events = key
            .0
            .take()
            .map(press)
            .into_iter()
            .chain([Event::PointerMoved(pos2(200.0, 200.0))])
            .collect();
        let input = RawInput { events, ..RawInput::default() };
        context
            .run_ui(input, |ui| panel.show_bevy(ui, &mut playback, &mut commands))
            .textures_delta
            .clear();
    };
    game.app.init_resource::<Pressed>().add_systems(PostUpdate, debugger);
    let mut press = |key| {
        game.world().resource_mut::<Pressed>().0 = key;
        game.app.update();
        let playback = game.world().resource::<Playback>();
        (
            playback.frame(),
            playback.is_playback(),
            game.world().get::<Transform>(hero).unwrap().translation.x,
        )
    };
    assert_eq!(press(None), (10, false, 10.0));
    assert_eq!(press(Some(Key::ArrowLeft)), (10, true, 10.0));
    assert_eq!(press(Some(Key::Home)), (0, true, 0.0));
    press(Some(Key::Enter));
    assert_eq!(press(None), (1, false, 1.0));
}
