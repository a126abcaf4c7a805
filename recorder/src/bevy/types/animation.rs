//! Animation players and their transitions. Their fields are private, so reflection writes them.

use alloc::vec::Vec;

use bevy_animation::graph::AnimationNodeIndex;
use bevy_animation::transition::{AnimationTransition, AnimationTransitions, advance_transitions};
use bevy_animation::{
    ActiveAnimation, AnimationPlayer, RepeatAnimation, advance_animations, animate_targets,
};
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_reflect::structs::{DynamicStruct, GetField, Struct};
use bevy_reflect::{FromReflect, Reflect};

use crate::Recordable;
use crate::bevy::markers::{Immune, Rewind};
use crate::bevy::playback::Playback;
use crate::bevy::register::{RewindAppExt, when_recorded};
use crate::schema::{Schema, via};

pub fn register(app: &mut App) {
    app.copy_on_despawn::<AnimationPlayer>().copy_on_despawn::<AnimationTransitions>();
    when_recorded::<AnimationPlayer>(app, |app| {
        let systems = (
            hold.before(advance_transitions),
            put_back.after(advance_animations).before(animate_targets),
        );
        let is_playback = |playback: Res<Playback>| playback.is_playback();
        app.rewind_component::<AnimationTransitions>()
            .init_resource::<Held>()
            .add_systems(PostUpdate, systems.run_if(is_playback));
    });
}

/// Bevy advances every player by its own clock. In playback, that is undone before it is sampled.
#[derive(Resource, Default)]
struct Held(Vec<(Entity, AnimationPlayer, Option<AnimationTransitions>)>);

type Players<'w, 's> = Query<
    'w,
    's,
    (Entity, &'static mut AnimationPlayer, Option<&'static mut AnimationTransitions>),
    (With<Rewind>, Without<Immune>),
>;

fn hold(players: Players, mut held: ResMut<Held>) {
    held.0.clear();
    held.0.extend(
        players.iter().map(|(entity, player, fades)| (entity, player.clone(), fades.cloned())),
    );
}

fn put_back(mut players: Players, mut held: ResMut<Held>) {
    for (entity, mut player, fades) in held.0.drain(..) {
        let Ok((_, mut current, current_fades)) = players.get_mut(entity) else { continue };
        // An animation fires the events between its last time and this one.
        for (_, animation) in player.playing_animations_mut() {
            set(animation.set_seek_time(animation.seek_time()), "just_completed", false);
        }
        *current = player;
        current_fades.zip(fades).into_iter().for_each(|(mut current, fades)| *current = fades);
    }
}

fn get<T: Reflect + Clone + Default>(from: &impl Struct, field: &str) -> T {
    from.get_field(field).cloned().unwrap_or_default()
}

fn set<T: Reflect>(of: &mut impl Struct, field: &str, value: T) {
    if let Some(field) = of.get_field_mut(field) {
        *field = value;
    }
}

#[derive(Recordable, Clone, PartialEq)]
enum Repeat {
    Never,
    Count(u32),
    Forever,
}

#[derive(Recordable, Clone, PartialEq)]
struct Active {
    node: u32,
    weight: f32,
    repeat: Repeat,
    speed: f32,
    elapsed: f32,
    seek_time: f32,
    last_seek_time: Option<f32>,
    completions: u32,
    just_completed: bool,
    is_paused: bool,
}

impl Active {
    fn of(node: AnimationNodeIndex, it: &ActiveAnimation) -> Self {
        Self {
            node: node.index() as u32,
            weight: it.weight(),
            repeat: match it.repeat_mode() {
                RepeatAnimation::Never => Repeat::Never,
                RepeatAnimation::Count(count) => Repeat::Count(count),
                RepeatAnimation::Forever => Repeat::Forever,
            },
            speed: it.speed(),
            elapsed: it.elapsed(),
            seek_time: it.seek_time(),
            last_seek_time: it.last_seek_time(),
            completions: it.completions(),
            just_completed: it.just_completed(),
            is_paused: it.is_paused(),
        }
    }

    fn play_on(self, player: &mut AnimationPlayer) {
        let it = player.play(self.node.into());
        it.set_weight(self.weight).set_speed(self.speed).set_seek_time(self.seek_time);
        it.set_repeat(match self.repeat {
            Repeat::Never => RepeatAnimation::Never,
            Repeat::Count(count) => RepeatAnimation::Count(count),
            Repeat::Forever => RepeatAnimation::Forever,
        });
        set(it, "elapsed", self.elapsed);
        set(it, "last_seek_time", self.last_seek_time);
        set(it, "completions", self.completions);
        set(it, "just_completed", self.just_completed);
        set(it, "paused", self.is_paused);
    }
}

/// In the order of their nodes. The two of a cross-fade are fields, so that they are packed.
#[derive(Recordable)]
struct Playing {
    first: Option<Active>,
    second: Option<Active>,
    others: Vec<Active>,
}

impl Playing {
    fn of(player: &AnimationPlayer) -> Self {
        let mut all: Vec<_> =
            player.playing_animations().map(|(&node, it)| Active::of(node, it)).collect();
        all.sort_unstable_by_key(|it| it.node);
        let mut all = all.into_iter();
        Self { first: all.next(), second: all.next(), others: all.collect() }
    }

    fn into_player(self) -> AnimationPlayer {
        let mut player = AnimationPlayer::default();
        self.first
            .into_iter()
            .chain(self.second)
            .chain(self.others)
            .for_each(|it| it.play_on(&mut player));
        player
    }
}

fn between(from: &AnimationPlayer, to: &AnimationPlayer, fraction: f32) -> AnimationPlayer {
    let mut player = from.clone();
    for (&node, it) in player.playing_animations_mut() {
        // One that has started again in between stays where it was.
        let Some(next) = to.animation(node).filter(|next| next.elapsed() >= it.elapsed()) else {
            continue;
        };
        let step = match next.completions() == it.completions() {
            true => next.seek_time() - it.seek_time(),
            // Not back through the whole clip, at the end of a loop.
            false => (next.elapsed() - it.elapsed()) * it.speed(),
        };
        let weight = it.weight() + (next.weight() - it.weight()) * fraction;
        it.set_seek_time(it.seek_time() + step * fraction).set_weight(weight);
    }
    player
}

impl Recordable for AnimationPlayer {
    fn schema() -> impl Schema<Self> {
        via(Playing::of, Playing::into_player).blend(between)
    }
}

#[derive(Recordable, Clone, PartialEq)]
struct Fade {
    node: u32,
    weight: f32,
    decline_per_second: f32,
}

#[derive(Recordable)]
struct Fades {
    main: Option<u32>,
    fading: Vec<Fade>,
}

impl Fades {
    fn of(transitions: &AnimationTransitions) -> Self {
        let fading =
            transitions.get_field::<Vec<AnimationTransition>>("transitions").into_iter().flatten();
        let fade = |it| Fade {
            node: get::<AnimationNodeIndex>(it, "animation").index() as u32,
            weight: get(it, "current_weight"),
            decline_per_second: get(it, "weight_decline_per_sec"),
        };
        let main = transitions.get_main_animation().map(|node| node.index() as u32);
        Self { main, fading: fading.map(fade).collect() }
    }

    fn into_transitions(self) -> AnimationTransitions {
        let transition = |fade: Fade| {
            let mut fields = DynamicStruct::default();
            fields.insert("animation", AnimationNodeIndex::from(fade.node));
            fields.insert("current_weight", fade.weight);
            fields.insert("weight_decline_per_sec", fade.decline_per_second);
            AnimationTransition::from_reflect(&fields)
        };
        let mut transitions = AnimationTransitions::new();
        set(&mut transitions, "main_animation", self.main.map(AnimationNodeIndex::from));
        set(
            &mut transitions,
            "transitions",
            self.fading.into_iter().filter_map(transition).collect::<Vec<_>>(),
        );
        transitions
    }
}

impl Recordable for AnimationTransitions {
    fn schema() -> impl Schema<Self> {
        // The player has the weights that are shown.
        via(Fades::of, Fades::into_transitions).step()
    }
}
