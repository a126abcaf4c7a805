//! Recording the game's messages as events, and announcing those that playback crosses.

use alloc::vec::Vec;

use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;

use super::history::Controller;
use crate::{Crossing, Recordable};

impl<M: Send + Sync + 'static> Message for Crossing<M> {}

/// Carries one message type between the world and the history.
pub(super) trait Relay: core::any::Any + Send + Sync {
    fn collect(&mut self, controller: &mut Controller, world: &World);
    fn announce(&self, controller: &mut Controller, world: &mut World);
    /// Copies the messages of the frame that is yet to be recorded.
    fn hold_unrecorded(&mut self, controller: &Controller);
    /// Gives those to the next frame.
    fn release(&mut self, controller: &mut Controller);
}

pub(super) struct RelayOf<M: Message> {
    cursor: MessageCursor<M>,
    held: Vec<M>,
}

impl<M: Message> Default for RelayOf<M> {
    fn default() -> Self {
        Self { cursor: MessageCursor::default(), held: Vec::new() }
    }
}

impl<M: Message + Recordable + Clone> Relay for RelayOf<M> {
    fn collect(&mut self, controller: &mut Controller, world: &World) {
        let Some(messages) = world.get_resource::<Messages<M>>() else { return };
        for message in self.cursor.read(messages) {
            // This is refused in playback, where a message belongs to no frame.
            controller.emit(message.clone()).ok();
        }
    }

    fn announce(&self, controller: &mut Controller, world: &mut World) {
        for crossing in controller.take_crossed::<M>() {
            world.write_message(crossing);
        }
    }

    fn hold_unrecorded(&mut self, controller: &Controller) {
        let later = controller.events::<M>().rev().take_while(|it| it.0 > controller.frame());
        self.held.extend(later.map(|(_, message)| message.clone()));
    }

    fn release(&mut self, controller: &mut Controller) {
        for message in self.held.drain(..).rev() {
            // After a resume that failed, the controller has kept its own.
            controller.emit(message).ok();
        }
    }
}
