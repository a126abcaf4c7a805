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
    /// Gives it those that have just been collected in playback.
    fn release_refused(&mut self, controller: &mut Controller);
}

pub(super) struct RelayOf<M: Message> {
    cursor: MessageCursor<M>,
    held: Vec<M>,
    refused: Vec<M>,
}

impl<M: Message> Default for RelayOf<M> {
    fn default() -> Self {
        Self { cursor: MessageCursor::default(), held: Vec::new(), refused: Vec::new() }
    }
}

impl<M: Message + Recordable + Clone> Relay for RelayOf<M> {
    fn collect(&mut self, controller: &mut Controller, world: &World) {
        let Some(messages) = world.get_resource::<Messages<M>>() else { return };
        self.refused.clear();
        for message in self.cursor.read(messages) {
            // In playback a message belongs to no frame, unless a commit follows.
            if controller.emit(message.clone()).is_err() {
                self.refused.push(message.clone());
            }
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

    fn release_refused(&mut self, controller: &mut Controller) {
        self.refused.drain(..).for_each(|message| _ = controller.emit(message));
    }
}
