//! Saying what an app records.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::marker::PhantomData;

use bevy_app::{App, Startup};
use bevy_ecs::component::ComponentMutability;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::Relationship;
use hashbrown::HashMap;

use super::adapter::{Trackable, Writer};
use super::copies::{Copier, value_of};
use super::driver::NO_PLUGIN;
use super::gameplay::{Removed, Scans, Unread, announce_removals};
use super::hiding::Rules;
use super::history::History;
use super::messages::RelayOf;
use super::notices::PlaybackFailed;
use super::playback::Playback;
use super::relations::{Listed, Observed, RelationAccess, Relations};
use super::timelines::Find;
use crate::schema::Schema;
use crate::{Crossing, Error, Recordable, Timeline};

/// Adds to [`App`]. These can be called before or after [`RewindPlugin`](super::RewindPlugin) is
/// added, and registering a type again changes nothing.
pub trait RewindAppExt: sealed::Sealed {
    /// Records components of type `T` on the entities that have [`Rewind`](super::Rewind).
    /// `ChildOf` is always recorded.
    fn rewind_component<T: Trackable + Recordable>(&mut self) -> &mut Self {
        self.rewind_component_with(T::schema())
    }

    /// Like [`rewind_component`](Self::rewind_component), for a type that is not `Recordable`. See
    /// [`schema`](crate::schema).
    fn rewind_component_with<T: Trackable>(&mut self, schema: impl Schema<T>) -> &mut Self;

    /// Records the relationship `R` and the order of its sources. A hidden entity leaves it, and
    /// takes its sources along if the target has `linked_spawn`.
    ///
    /// [`rewind_component`](Self::rewind_component) does the same for a relationship, except that it
    /// knows only the order in which the links were inserted, and inserts them again to restore it.
    ///
    /// ```
    /// use bevy_app::App;
    /// use bevy_ecs::prelude::*;
    /// use recorder::Recordable;
    /// use recorder::bevy::{RewindAppExt, RewindPlugin};
    ///
    /// #[derive(Component, Recordable, Clone)]
    /// #[relationship(relationship_target = Inventory)]
    /// struct ItemOf(Entity);
    ///
    /// #[derive(Component)]
    /// #[relationship_target(relationship = ItemOf, linked_spawn)]
    /// struct Inventory(Vec<Entity>);
    ///
    /// App::new().add_plugins(RewindPlugin::default()).rewind_relationship::<ItemOf>();
    /// ```
    fn rewind_relationship<R: Relationship + Trackable + Recordable>(&mut self) -> &mut Self;

    /// Says what hiding means for a component that has an effect even on a `Disabled` entity.
    /// `hide` runs just before an entity with a `T` is hidden. `show` runs once it is back, and is
    /// given what `hide` returned. If it never comes back, that is dropped, and the usual hooks and
    /// observers see it despawned.
    ///
    /// ```
    /// use bevy_app::{App, FixedMain};
    /// use bevy_ecs::prelude::*;
    /// use recorder::bevy::{Rewind, RewindAppExt, RewindCommandsExt, RewindPlugin};
    ///
    /// #[derive(Component)]
    /// struct Hum(f32);
    ///
    /// fn set_volume(entity: &mut EntityWorldMut, volume: f32) -> f32 {
    ///     entity.get_mut::<Hum>().map_or(0.0, |mut hum| std::mem::replace(&mut hum.0, volume))
    /// }
    ///
    /// let mut app = App::new();
    /// app.add_plugins(RewindPlugin::default())
    ///     .while_hidden::<Hum, _>(|it| set_volume(it, 0.0), |it, old| _ = set_volume(it, old));
    /// let world = app.world_mut();
    /// let fridge = world.spawn((Hum(0.8), Rewind)).id();
    /// world.run_schedule(FixedMain);
    /// world.commands().entity(fridge).despawn_rewindable();
    /// world.flush();
    /// assert_eq!(world.get::<Hum>(fridge).unwrap().0, 0.0);
    /// ```
    fn while_hidden<T: Component, S: Send + Sync + 'static>(
        &mut self,
        hide: fn(&mut EntityWorldMut) -> S,
        show: fn(&mut EntityWorldMut, S),
    ) -> &mut Self;

    /// The usual case of [`while_hidden`](Self::while_hidden): a hidden entity does not have its
    /// `T`, so whatever cleans up after a removal does.
    fn remove_while_hidden<T: Component>(&mut self) -> &mut Self {
        self.while_hidden::<T, _>(|it| it.take::<T>(), |it, value| _ = value.map(|v| it.insert(v)))
    }

    /// [With copies](super::RewindPlugin::with_despawn_copies), clones a `T` at the moment when its
    /// entity is despawned. Without this, a type that is not reflected is cloned in every tick that
    /// changes it, and one that also has hooks or observers cannot be copied.
    fn copy_on_despawn<T: Component + Clone>(&mut self) -> &mut Self;

    /// Lets an entity come back from a plain `despawn` without its `T`, and without a warning: for
    /// a type that a hook or a system derives again, or whose copy would be stale.
    fn skip_on_despawn<T: Component>(&mut self) -> &mut Self;

    /// Records the resource `R`, and whether it exists.
    fn rewind_resource<R: Resource + Trackable + Recordable>(&mut self) -> &mut Self {
        self.rewind_resource_with(R::schema())
    }

    /// Like [`rewind_resource`](Self::rewind_resource), for a type that is not `Recordable`.
    fn rewind_resource_with<R: Resource + Trackable>(
        &mut self,
        schema: impl Schema<R>,
    ) -> &mut Self;

    /// Adds the message `M`, and records each one that is written during live play. Whenever the
    /// playhead crosses one, a [`Crossing<M>`] message is written; `M` itself is not repeated.
    /// This includes [`rewind_unread`](Self::rewind_unread).
    fn rewind_message<M: Message + Recordable + Clone>(&mut self) -> &mut Self;

    /// Adds the message `M`, and records only those that gameplay has not read when a frame ends.
    /// After a resume each system reads those once, and none from the abandoned future.
    fn rewind_unread<M: Message + Recordable + Clone>(&mut self) -> &mut Self;

    /// Adds the message [`Removed<T>`], to read in place of `RemovedComponents<T>`. That also
    /// reports what a restore removes, and Bevy lets nobody change it.
    ///
    /// ```
    /// use bevy_app::prelude::*;
    /// use bevy_ecs::prelude::*;
    /// use recorder::bevy::{Removed, RewindAppExt, RewindPlugin, is_recording};
    ///
    /// # #[derive(Component)] struct Enemy;
    /// # #[derive(Resource)] struct Kills(usize);
    /// fn count(mut removed: MessageReader<Removed<Enemy>>, mut kills: ResMut<Kills>) {
    ///     kills.0 += removed.read().count();
    /// }
    ///
    /// let mut app = App::new();
    /// app.add_plugins(RewindPlugin::default()).insert_resource(Kills(0));
    /// app.rewind_removals::<Enemy>().add_systems(Update, count.run_if(is_recording));
    /// app.world_mut().spawn(Enemy).despawn();
    /// app.update();
    /// assert_eq!(app.world().resource::<Kills>().0, 1);
    /// ```
    fn rewind_removals<T: Component>(&mut self) -> &mut Self;

    /// Drives one more [`Timeline`], after the entities and resources. `state` finds what it records:
    /// a part of a resource, or with `|world| Some(world)`, the whole world. While that gives
    /// `None`, time does not move, and [`PlaybackFailed`] says so.
    ///
    /// ```
    /// use bevy_app::{App, FixedMain};
    /// use bevy_ecs::prelude::*;
    /// use recorder::Recorder;
    /// use recorder::bevy::{Playback, RewindAppExt, RewindPlugin};
    ///
    /// #[derive(Resource, Default)]
    /// struct Script {
    ///     line: u32,
    /// }
    ///
    /// let mut app = App::new();
    /// app.add_plugins(RewindPlugin::default()).insert_resource(Script { line: 7 });
    /// app.rewind_timeline(Recorder::<u32>::new(), |world| {
    ///     Some(&mut world.get_resource_mut::<Script>()?.into_inner().line)
    /// });
    /// app.world_mut().run_schedule(FixedMain);
    /// let lines = app.world().resource::<Playback>().timeline::<Recorder<u32>>().unwrap();
    /// assert_eq!(lines.get(1), Ok(7));
    /// ```
    ///
    /// An app has one timeline of each type. A second is reported by `PlaybackFailed`, and needs a
    /// type of its own.
    fn rewind_timeline<T, S: 'static>(
        &mut self,
        timeline: T,
        state: fn(&mut World) -> Option<&mut S>,
    ) -> &mut Self
    where
        T: for<'a> Timeline<State<'a> = &'a mut S> + Send + Sync + 'static;
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for bevy_app::App {}
}

type Registration = Box<dyn FnOnce(&mut Playback) + Send + Sync>;

/// The registrations that came before the plugin.
#[derive(Resource, Default)]
pub(super) struct Early(pub Vec<Registration>);

fn register(app: &mut App, add: impl FnOnce(&mut Playback) + Send + Sync + 'static) -> &mut App {
    match app.world_mut().get_resource_mut::<Playback>() {
        Some(mut playback) => add(&mut playback),
        None => {
            if !app.world().contains_resource::<Early>() {
                app.add_message::<PlaybackFailed>().add_systems(Startup, report_missing_plugin);
            }
            app.world_mut().get_resource_or_init::<Early>().0.push(Box::new(add));
        }
    }
    app
}

fn report_missing_plugin(world: &mut World) {
    if world.contains_resource::<Early>() {
        PlaybackFailed::report(world, NO_PLUGIN);
    }
}

/// Marks that the app has a timeline of type `T`, even before it has the plugin.
#[derive(Resource)]
struct HasTimeline<T>(PhantomData<T>);

pub(super) fn track(
    app: &mut App,
    add: impl FnOnce(&mut History) + Send + Sync + 'static,
) -> &mut App {
    // Whoever has the `App` is outside any system, so the controller is there.
    register(app, |playback| _ = playback.controller.as_mut().map(|it| add(it.recorder_mut())))
}

/// What to do once a component type is recorded, or `None` if it is.
#[derive(Resource, Default)]
struct Companions(HashMap<TypeId, Option<fn(&mut App)>>);

#[cfg(feature = "bevy-animation-020")]
pub(super) fn when_recorded<T: Component>(app: &mut App, add: fn(&mut App)) {
    let companions = &mut app.world_mut().get_resource_or_init::<Companions>().into_inner().0;
    if companions.entry(TypeId::of::<T>()).or_insert(Some(add)).is_none() {
        add(app);
    }
}

fn add_companions<T: Component>(app: &mut App) {
    let companions = &mut app.world_mut().get_resource_or_init::<Companions>().into_inner().0;
    companions.insert(TypeId::of::<T>(), None).flatten().into_iter().for_each(|add| add(app));
}

fn follow<R: RelationAccess<Link: Trackable>>(app: &mut App) -> &mut App {
    // A descendant without a marker is not recorded, and needs its link to be one.
    let copy =
        |it: EntityRef| it.get().and_then(<R::Link as Component>::Mutability::copy).map(value_of);
    Copier::set::<R::Link>(app.world_mut(), Some(copy));
    Relations::add::<R>(app.world_mut(), true);
    track(app, |history| history.orders.add::<R>(&mut history.entities))
}

impl RewindAppExt for App {
    fn rewind_component_with<T: Trackable>(&mut self, schema: impl Schema<T>) -> &mut Self {
        track(self, |history| history.entities.start_tracking_with(schema));
        add_companions::<T>(self);
        let world = self.world_mut();
        let id = world.register_component::<T>();
        Copier::note_recorded::<T>(world);
        Scans::add_component::<T>(world);
        let is_link = T::relationship_accessor().is_some() && !T::Mutability::MUTABLE;
        if !is_link || Relations::knows(world, id) || world.component_id::<ChildOf>() == Some(id) {
            return self;
        }
        Observed::<T>::start(world, T::Mutability::copy);
        follow::<Observed<T>>(self)
    }

    fn rewind_relationship<R: Relationship + Trackable + Recordable>(&mut self) -> &mut Self {
        Copier::note_recorded::<R>(self.world_mut());
        Scans::add_component::<R>(self.world_mut());
        Scans::add_component::<R::RelationshipTarget>(self.world_mut());
        follow::<Listed<R>>(track(self, |history| history.entities.start_tracking::<R>()))
    }

    fn while_hidden<T: Component, S: Send + Sync + 'static>(
        &mut self,
        hide: fn(&mut EntityWorldMut) -> S,
        show: fn(&mut EntityWorldMut, S),
    ) -> &mut Self {
        Rules::add::<T, S>(self.world_mut(), hide, show);
        self
    }

    fn copy_on_despawn<T: Component + Clone>(&mut self) -> &mut Self {
        Copier::set::<T>(self.world_mut(), Some(|it| it.get::<T>().cloned().map(value_of)));
        self
    }

    fn skip_on_despawn<T: Component>(&mut self) -> &mut Self {
        Copier::set::<T>(self.world_mut(), None);
        self
    }

    fn rewind_resource_with<R: Resource + Trackable>(
        &mut self,
        schema: impl Schema<R>,
    ) -> &mut Self {
        Scans::add_resource::<R>(self.world_mut());
        track(self, |history| history.resources.start_tracking_with(schema))
    }

    fn rewind_message<M: Message + Recordable + Clone>(&mut self) -> &mut Self {
        register(self.rewind_unread::<M>().add_message::<Crossing<M>>(), |playback| {
            #[cfg(feature = "file")]
            playback.controller.iter_mut().for_each(|it| it.register_events::<M>());
            let relays = &mut playback.relays;
            if !relays.iter().any(|relay| (&**relay as &dyn Any).is::<RelayOf<M>>()) {
                relays.push(Box::new(RelayOf::<M>::default()));
            }
        })
    }

    fn rewind_unread<M: Message + Recordable + Clone>(&mut self) -> &mut Self {
        match Unread::<M>::new(self.add_message::<M>().world_mut()) {
            Some(unread) => self.rewind_timeline(unread, |world| Some(world)),
            None => self,
        }
    }

    fn rewind_removals<T: Component>(&mut self) -> &mut Self {
        if !self.world().contains_resource::<Messages<Removed<T>>>() {
            announce_removals::<T>(self.world_mut());
        }
        self.rewind_unread::<Removed<T>>()
    }

    fn rewind_timeline<T, S: 'static>(&mut self, timeline: T, state: Find<S>) -> &mut Self
    where
        T: for<'a> Timeline<State<'a> = &'a mut S> + Send + Sync + 'static,
    {
        if self.world().contains_resource::<HasTimeline<T>>() {
            let error = Error::Refused("the app has a timeline of that type: wrap the second one");
            PlaybackFailed::report(self.world_mut(), error);
            return self;
        }
        self.insert_resource(HasTimeline::<T>(PhantomData));
        track(self, move |history| history.timelines.add(timeline, state))
    }
}
