//! Saying what an app records.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;

use bevy_app::App;
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;

use super::history::History;
use super::playback::Playback;
use super::writer::Trackable;
use crate::schema::Schema;
use crate::{Crossing, Recordable};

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
    fn rewind_message<M: Message + Recordable + Clone>(&mut self) -> &mut Self;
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
        None => app.world_mut().get_resource_or_init::<Early>().0.push(Box::new(add)),
    }
    app
}

fn track(app: &mut App, add: impl FnOnce(&mut History) + Send + Sync + 'static) -> &mut App {
    // Whoever has the `App` is outside any system, so the controller is there.
    register(app, |playback| _ = playback.controller.as_mut().map(|it| add(it.recorder_mut())))
}

impl RewindAppExt for App {
    fn rewind_component_with<T: Trackable>(&mut self, schema: impl Schema<T>) -> &mut Self {
        track(self, |history| history.entities.start_tracking_with(schema))
    }

    fn rewind_resource_with<R: Resource + Trackable>(
        &mut self,
        schema: impl Schema<R>,
    ) -> &mut Self {
        track(self, |history| history.resources.start_tracking_with(schema))
    }

    fn rewind_message<M: Message + Recordable + Clone>(&mut self) -> &mut Self {
        register(self.add_message::<M>().add_message::<Crossing<M>>(), |playback| {
            let relays = &mut playback.relays;
            if !relays.iter().any(|relay| (&**relay as &dyn Any).is::<MessageCursor<M>>()) {
                relays.push(Box::new(MessageCursor::<M>::default()));
            }
        })
    }
}
