//! Recording the game's messages as events, and announcing those that playback crosses.

use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;

use super::history::Controller;
use crate::{Crossing, Recordable};

impl<M: Send + Sync + 'static> Message for Crossing<M> {}

/// Carries one message type between the world and the history.
pub(super) trait Relay: core::any::Any + Send + Sync {
    fn collect(&mut self, controller: &mut Controller, world: &World);
    fn announce(&self, controller: &mut Controller, world: &mut World);
}

impl<M: Message + Recordable + Clone> Relay for MessageCursor<M> {
    fn collect(&mut self, controller: &mut Controller, world: &World) {
        let Some(messages) = world.get_resource::<Messages<M>>() else { return };
        for message in self.read(messages) {
            // This is refused in playback, where a message belongs to no frame.
            controller.emit(message.clone()).ok();
        }
    }

    fn announce(&self, controller: &mut Controller, world: &mut World) {
        for crossing in controller.take_crossed::<M>() {
            world.write_message(crossing);
        }
    }
}
