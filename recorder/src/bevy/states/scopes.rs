//! The entities that are scoped to a state.

use alloc::vec::Vec;

use bevy_app::App;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_state::prelude::*;
use bevy_state::state::{
    EnterSchedules, ExitSchedules, StateTransitionSystems as Step, TransitionSchedules,
};
use bevy_state::state_scoped::*;

use crate::bevy::commands::RewindCommandsExt;
use crate::bevy::hiding::{Family, Hidden};
use crate::bevy::markers::{Immune, Rewind};
use crate::bevy::playback::Playback;
use crate::bevy::register::RewindAppExt;
use crate::bevy_shared::edit;

/// On an entity that a transition disables or enables, together with its descendants.
#[derive(Component, Clone, Default)]
#[require(Rewind)]
struct Switched;

pub fn add<S: States>(app: &mut App) {
    mark::<DespawnOnExit<S>, Rewind>(app).copy_on_despawn::<DespawnOnExit<S>>();
    mark::<DespawnOnEnter<S>, Rewind>(app).copy_on_despawn::<DespawnOnEnter<S>>();
    mark::<DespawnWhen<S>, Rewind>(app);
    mark::<DisableOnExit<S>, Switched>(app).copy_on_despawn::<DisableOnExit<S>>();
    mark::<DisableOnEnter<S>, Switched>(app).copy_on_despawn::<DisableOnEnter<S>>();
    mark::<DisableWhen<S>, Switched>(app);
    mark::<EnableOnExit<S>, Switched>(app).copy_on_despawn::<EnableOnExit<S>>();
    mark::<EnableOnEnter<S>, Switched>(app).copy_on_despawn::<EnableOnEnter<S>>();
    mark::<EnableWhen<S>, Switched>(app);

    let exit =
        despawn_scoped(|it: &DespawnOnExit<S>, change| change.exited.as_ref() == Some(&it.0));
    let enter =
        despawn_scoped(|it: &DespawnOnEnter<S>, change| change.entered.as_ref() == Some(&it.0));
    let when =
        despawn_scoped(|it: &DespawnWhen<S>, change| (it.state_transition_evaluator)(change));
    let systems = (
        exit.in_set(Step::ExitSchedules)
            .after(ExitSchedules::<S>::default())
            .before(despawn_entities_on_exit_state::<S>),
        when.in_set(Step::TransitionSchedules)
            .after(TransitionSchedules::<S>::default())
            .before(despawn_entities_when_state::<S>),
        // What `OnEnter` spawns is not meant.
        enter
            .in_set(Step::EnterSchedules)
            .before(EnterSchedules::<S>::default())
            .before(despawn_entities_on_enter_state::<S>),
    );
    app.add_systems(
        StateTransition,
        systems.run_if(resource_exists::<Messages<StateTransitionEvent<S>>>),
    );
}

pub fn add_once(app: &mut App) {
    app.rewind_component::<Disabled>().skip_on_despawn::<Switched>();
    app.add_observer(|it: On<Add<Disabled>>, all: SwitchedOnes, commands: Commands| {
        pass_on(it.entity, true, all, commands)
    });
    app.add_observer(|it: On<Remove<Disabled>>, all: SwitchedOnes, commands: Commands| {
        pass_on(it.entity, false, all, commands)
    });
}

/// Gives each entity with a `T` the marker `M`. Bevy's own systems would also find a hidden one, so
/// that is without its `T`.
fn mark<T: Component, M: Component + Default>(app: &mut App) -> &mut App {
    let world = app.world_mut();
    let present: Vec<_> =
        world.query_filtered::<Entity, (With<T>, Allow<Disabled>)>().iter(world).collect();
    present.into_iter().for_each(|it| edit(world, it, |it| _ = it.insert_if_new(M::default())));
    app.remove_while_hidden::<T>().add_observer(|it: On<Add<T>>, mut commands: Commands| {
        commands.entity(it.entity).try_insert_if_new(M::default());
    })
}

type Scoped<'w, 's, T> = Query<'w, 's, (Entity, &'static T), (Without<Immune>, Allow<Disabled>)>;

/// A system that does before Bevy's own what that would, so that a rewind can undo it.
fn despawn_scoped<S: States, T: Component>(
    is_due: fn(&T, &StateTransitionEvent<S>) -> bool,
) -> impl FnMut(MessageReader<StateTransitionEvent<S>>, Scoped<T>, Commands) {
    move |mut changes, scoped, mut commands| {
        let change = changes.read().last();
        if let Some(change) =
            change.filter(|it| it.entered != it.exited || it.allow_same_state_transitions)
        {
            let due = scoped.iter().filter(|(_, scope)| is_due(scope, change));
            due.for_each(|(entity, _)| commands.entity(entity).despawn_rewindable());
        }
    }
}

type SwitchedOnes<'w, 's> = (
    Option<Res<'w, Playback>>,
    Query<'w, 's, (), (With<Switched>, Without<Hidden>, Allow<Disabled>)>,
);

/// A restore reaches only the descendants that have a marker.
fn pass_on(
    root: Entity,
    is_disabled: bool,
    (playback, switched): SwitchedOnes,
    mut commands: Commands,
) {
    if playback.is_some_and(|it| it.is_restoring()) && switched.contains(root) {
        commands.queue(move |world: &mut World| {
            let mut family = Family::default();
            family.gather_unmarked(world, root);
            for &member in &family[1..] {
                edit(world, member, |it| {
                    _ = if is_disabled { it.insert(Disabled) } else { it.remove::<Disabled>() }
                });
            }
        });
    }
}
