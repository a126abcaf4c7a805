//! Making a second world show what a follower of the history has.

use core::hash::Hash;

use super::Mirror;
use crate::buffer::Buffer;
use crate::timeline::Playhead;
use crate::world::adapter::Adapter;
use crate::world::history::{CROWD, Follower, History, News};

/// The heaps of a source, which go back to it even if the game's code panics.
struct Borrowed<'a, E: Copy + Eq + Hash>(&'a mut Follower<E>, &'a mut History<E>);

impl<E: Copy + Eq + Hash> Drop for Borrowed<'_, E> {
    fn drop(&mut self) {
        self.0.exchange_heaps(self.1);
        self.1.columns_mut().iter_mut().for_each(|column| column.values_mut().reach_lists());
    }
}

impl<A: Adapter> Mirror<A> {
    /// Moves `follower` to the playhead, and shows that. `live` is the mirror of its `source`.
    pub fn show_beside(
        &mut self,
        follower: &mut Follower<A::Entity>,
        (source, live): (&mut History<A::Entity>, &Self),
        world: &mut A::World,
        playhead: Playhead<'_>,
    ) {
        (self.world_id, self.is_second) = (self.adapter.world_id(world), true);
        let mut news = core::mem::take(&mut self.buffers.news);
        let moment = (playhead.frame, playhead.fraction);
        let is_all_new = follower.seek(source, moment, &mut |id, what| news.push((id, what)));
        if news.len() > CROWD {
            self.directory.expect(follower.shown.lives().ids().len());
            self.tables.changed.expect(news.len());
            self.buffers.revivals.hold(news.len());
        }
        for (id, what) in news.drain(..) {
            match what {
                News::Came => {
                    self.tables.add_loaded(id, false);
                    self.directory.add(id, follower.shown.names().get(id));
                }
                News::Renamed => self.directory.note_name(id),
                News::Changed => {}
            }
            self.tables.changed.since_restore.insert(id);
        }
        self.buffers.news = news;
        if is_all_new {
            live.links[self.links.len()..].iter().zip(self.links.len()..).for_each(
                |(link, column)| {
                    self.add_link(link.component.clone(), !live.unsteady.contains(&column));
                },
            );
            self.tables.change_all();
        }
        self.take_census(&mut follower.shown, world);

        follower.exchange_heaps(source);
        let Borrowed(Follower { shown, .. }, _) = &mut Borrowed(follower, source);
        self.write(shown, world, playhead, false);
        shown.forget_hidden();
        self.follow_range(shown);
        self.adapter.flush(world);
        self.tables.changed.since_record.clear();
    }

    /// Completes the mapping of a second world. A handle that names nobody in the frame must not lead to
    /// whoever has it here.
    pub(super) fn map_unshown(&mut self, history: &History<A::Entity>) {
        let Some(dangling) = A::SAVED_HANDLES.map(|it| (it.dangling)()) else { return };
        self.directory.shield_renamed(dangling);
        let Self { tables, directory, others, .. } = self;
        // A census makes each a changed one when it first finds it.
        let is_other = |id| tables[id].is_alive && !history.lives().is_member(id);
        let changed = tables.changed.since_restore.as_slice().iter().copied();
        changed.filter(|&id| is_other(id)).for_each(|id| others.insert(id));
        others.retain(is_other);
        others
            .as_slice()
            .iter()
            .for_each(|&id| directory.map_other(directory.handle(id), dangling));
    }
}
