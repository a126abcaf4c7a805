//! Bevy's own types: exact, packed and blended.

use std::fmt::Debug;
use std::time::Duration;

use bevy::ecs::component::Mutable;
use bevy::sprite::Anchor;
use bevy::time::Stopwatch;
use recorder::{PlaybackController, Recorder};

use crate::headless::*;

/// Checks that each comes back, and returns what is shown half way between the first two.
fn round_trip<T: Recordable + Clone + Debug>(values: &[T]) -> T {
    let mut playback = PlaybackController::new(Recorder::<T>::new());
    values.iter().for_each(|value| playback.update(&mut value.clone()).unwrap());
    let mut shown = values[values.len() - 1].clone();
    for (frame, value) in values.iter().enumerate().rev() {
        playback.seek(&mut shown, frame as u64).unwrap();
        let built = playback.recorder().get(frame as u64).unwrap();
        assert_eq!(format!("{shown:?} {built:?}"), format!("{value:?} {value:?}"));
    }
    let mut file = Vec::new();
    playback.save(&mut file).unwrap();
    playback.load(&mut shown, &file[..]).unwrap();
    let loaded: Vec<_> =
        (0..values.len() as u64).map(|it| playback.recorder().get(it).unwrap()).collect();
    assert_eq!(format!("{loaded:?}"), format!("{values:?}"));
    playback.play(&mut shown, 0.5).unwrap();
    playback.update(&mut shown).unwrap();
    shown
}

#[test]
fn a_timer_comes_back_from_any_state() {
    let (mut random, millis) = (fastrand::Rng::with_seed(1), Duration::from_millis);
    let mut timer = Timer::new(millis(30), TimerMode::Repeating);
    let mut states = vec![timer.clone(), timer.tick(millis(10)).clone()];
    for _ in 0..2_000 {
        match random.u32(..12) {
            0 => timer.pause(),
            1 | 2 => timer.unpause(),
            3 => timer.reset(),
            4 => timer.set_mode(random.choice([TimerMode::Once, TimerMode::Repeating]).unwrap()),
            5 => timer.set_duration(millis(random.u64(..4) * 20)),
            6 => timer.set_elapsed(millis(random.u64(..90))),
            _ => _ = timer.tick(millis(random.u64(..90))),
        }
        states.push(timer.clone());
    }
    assert_eq!(round_trip(&states).elapsed(), millis(5));

    let mut watch = Stopwatch::new();
    let states = [watch.clone(), watch.tick(millis(10)).clone(), (watch.pause(), watch).1];
    assert_eq!(round_trip(&states).elapsed(), millis(5));
}

#[test]
fn ticking_timers_are_packed_as_durations_are() {
    #[derive(Component, Recordable)]
    struct Cooldown(Timer);

    #[derive(Component, Recordable)]
    struct Age(Duration);

    fn bytes<T: Component<Mutability = Mutable> + Recordable>(
        start: impl Fn(u32) -> T,
        tick: fn(&mut T, Duration),
    ) -> usize {
        let mut game = game();
        game.app.rewind_component::<T>().add_systems(FixedUpdate, move |all: Query<&mut T>| {
            all.into_iter().for_each(|mut it| tick(&mut it, Duration::from_micros(15_625)));
        });
        (0..100).for_each(|index| _ = game.spawn(start(index)));
        (0..3_840).for_each(|_| game.world().run_schedule(bevy::app::FixedMain));
        game.playback().memory_used()
    }
    let timer = |index| Timer::from_seconds(1.0 + index as f32 / 10.0, TimerMode::Repeating);
    let timers = bytes(|index| Cooldown(timer(index)), |it, delta| _ = it.0.tick(delta));
    let durations =
        bytes(|index| Age(Duration::from_millis(index.into())), |it, delta| it.0 += delta);
    assert!(timers < 3 * durations, "{timers} against {durations}");
}

#[test]
fn rotations_directions_and_colors_blend_as_such() {
    let turn = round_trip(&[170.0, -170.0, 3.0].map(Rot2::degrees));
    assert!(turn.is_normalized() && turn.as_degrees().abs() > 179.9);
    assert!(round_trip(&[Dir2::X, Dir2::Y]).abs_diff_eq(*Dir2::NORTH_EAST, 1e-6));
    assert_eq!(
        round_trip(&[Dir3::X, Dir3::NEG_X, Dir3::from_xyz(1.0, 2.0, 3.0).unwrap()]),
        Dir3::X
    );
    assert_eq!(round_trip(&[Dir3A::Z, Dir3A::Z, Dir3A::X]), Dir3A::Z);

    let hues =
        [Color::hsl(350.0, 1.0, 0.5), Color::hsl(30.0, 1.0, 0.5), Color::oklch(0.1, 0.2, 3.0)];
    assert_eq!(round_trip(&hues), Color::hsl(10.0, 1.0, 0.5));
    assert_eq!(round_trip(&[Srgba::BLACK, Srgba::WHITE]), Srgba::gray(0.5));
}

#[test]
fn sprites_lights_names_and_visibility_come_back() {
    let image: Handle<Image> = bevy::asset::uuid_handle!("6a1f0c52-8d3e-4b97-a5c4-0e2d7b913f68");
    let cell = |index: usize| Sprite {
        color: Color::srgb(index as f32, 0.0, 0.0),
        rect: Some(Rect::new(index as f32, 0.0, 8.0, 8.0)),
        ..Sprite::from_atlas_image(image.clone(), TextureAtlas { index, ..default() })
    };
    let between =
        round_trip(&[cell(0), cell(4), Sprite { flip_x: true, ..Sprite::sized(Vec2::ONE) }]);
    assert_eq!(between, Sprite { color: Color::srgb(2.0, 0.0, 0.0), ..cell(0) });
    assert_eq!(round_trip(&[Anchor::CENTER, Anchor::TOP_RIGHT]), Anchor(Vec2::splat(0.25)));

    let lamps = [2.0, 4.0].map(|intensity| PointLight {
        intensity,
        shadow_maps_enabled: true,
        ..default()
    });
    assert_eq!(round_trip(&lamps).intensity, 3.0);
    let spots = [0.25, 0.75].map(|outer_angle| SpotLight { outer_angle, ..default() });
    assert_eq!(round_trip(&spots).outer_angle, 0.5);
    let suns = [2.0, 4.0].map(|illuminance| DirectionalLight { illuminance, ..default() });
    assert_eq!(round_trip(&suns).illuminance, 3.0);

    assert_eq!(round_trip(&["a", "b"].map(Name::new)).as_str(), "a");
    assert_eq!(
        round_trip(&[Visibility::Hidden, Visibility::Visible, default()]),
        Visibility::Hidden
    );
}

#[test]
fn a_sprite_is_saved_with_the_path_or_the_uuid_of_its_assets() {
    let [mut first, mut second] = [(); 2].map(|()| {
        let mut game = game();
        game.app.rewind_component::<Sprite>();
        game
    });
    let atlas = TextureAtlas {
        layout: bevy::asset::uuid_handle!("1347c9b7-c46a-48e7-b7b8-023a354b7cac"),
        index: 3,
    };
    let sprite = Sprite::from_atlas_image(first.world().load_asset("hero.png"), atlas.clone());
    let image_mode = SpriteImageMode::Sliced(TextureSlicer { max_corner_scale: 2.0, ..default() });
    let hero = first.spawn(Sprite { image_mode: image_mode.clone(), ..sprite });
    first.run(2);
    let mut file = Vec::new();
    first.world().resource_mut::<Playback>().save(&mut file).unwrap();

    Playback::load(second.world(), &file[..]).unwrap();
    let (image, loaded) = (second.world().load_asset("hero.png"), second.all::<Sprite>()[0]);
    let loaded = second.get::<Sprite>(loaded).unwrap();
    assert_eq!(
        (&loaded.image, &loaded.texture_atlas, &loaded.image_mode),
        (&image, &Some(atlas), &image_mode)
    );

    let generated = first.world().add_asset(Image::default());
    first.set(hero, Sprite::from_image(generated));
    first.run(1);
    let error = first.world().resource_mut::<Playback>().save(Vec::new()).unwrap_err().to_string();
    assert!(
        error.starts_with("cannot save `Sprite.image`: nothing would find this asset"),
        "{error}"
    );
}

#[test]
fn the_sample_of_format_1_loads() {
    #[derive(Recordable, Debug, Default)]
    struct Looks {
        place: (Transform, Rot2, Rect, Option<(Dir2, Dir3, Dir3A)>),
        time: (Timer, Stopwatch),
        colors: (Color, Srgba),
        sprite: (Sprite, Anchor, Visibility, Name),
        lights: (PointLight, SpotLight, DirectionalLight),
    }
    let rotation = Quat::from_xyzw(0.0, 0.6, 0.0, 0.8);
    let transform = Transform::from_xyz(1.0, 2.0, 3.0).with_rotation(rotation);
    let atlas = TextureAtlas { index: 3, ..default() };
    let mut looks = Looks {
        place: (
            transform,
            Rot2::FRAC_PI_2,
            Rect::new(1.0, 2.0, 3.0, 4.0),
            Some((Dir2::NEG_X, Dir3::Z, Dir3A::Y)),
        ),
        time: (Timer::new(Duration::from_secs(2), TimerMode::Repeating), Stopwatch::new()),
        colors: (Color::oklch(0.1, 0.2, 3.0), Srgba::RED),
        sprite: (
            Sprite::from_atlas_image(default(), atlas),
            Anchor::TOP_RIGHT,
            Visibility::Hidden,
            "hero".into(),
        ),
        lights: (
            PointLight { intensity: 2.0, ..default() },
            SpotLight { outer_angle: 0.5, ..default() },
            default(),
        ),
    };
    looks.time.0.tick(Duration::from_secs(5));
    looks.time.1.tick(Duration::from_secs(7));
    let mut player = AnimationPlayer::default();
    player.play(2.into()).repeat().set_speed(0.5).set_seek_time(0.25);

    let mut playback =
        PlaybackController::new((Recorder::<Looks>::new(), Recorder::<AnimationPlayer>::new()));
    let (mut loaded, mut loaded_player) = default();
    let sample = &include_bytes!("../../../files/format_1/bevy_types.rec")[..];
    let report = playback.load((&mut loaded, &mut loaded_player), sample).unwrap();
    assert_eq!(report.to_string(), "read frames 0..=0");
    assert_eq!(
        format!("{loaded:?} {:?}", loaded_player.animation(2.into())),
        format!("{looks:?} {:?}", player.animation(2.into()))
    );
}
