//! A second playhead in a history, which does not move the first.

use alloc::vec::Vec;
use core::hash::Hash;

use hashbrown::HashMap;

use super::column::Column;
use super::frames::History;
use super::lives::Serial;
use super::slots::{Location, WORD_TYPES, owner_of};
use crate::bits::ones;
use crate::buffer::{Buffer, append, lengthen, with_growth};
use crate::index::{EntityId, Row, Slot};
use crate::prefetch::AT_ONCE;
use crate::track::Track;
use crate::world::rooms::Rooms;

/// This many entities are worth being handled together.
pub const CROWD: usize = 128;

/// It has matrices of its own, which it moves by the logs of its *source*. To a mirror, `shown` is a
/// history like any other. But that has only one frame, whose entities are replaced as the playhead moves,
/// and its ids are its own, as the mirror adds those of a second world to them.
///
/// Invariant: the rows of `shown` are numbered as those of the source. Its columns have no heaps, but
/// while they have [borrowed](Self::exchange_heaps) the source's.
pub struct Follower<E> {
    pub shown: History<E>,
    owners: Track,
    presence: Vec<Track>,
    /// The frame that it is at, and how often the source had been cut by then.
    at: Option<(u64, u64)>,
    /// By the slots of the source.
    members: Vec<Option<Member<E>>>,
    /// By the ids of `shown`, the slot in the source.
    slots: Vec<Slot>,
    /// By the ids of the source.
    ids: HashMap<EntityId, EntityId>,
    /// The slots to look at, and the names that are others at the cursor of the source.
    touched: Vec<Slot>,
    names: HashMap<EntityId, E>,
}

/// An entity of the source that has a tracked component in the frame shown.
#[derive(Clone, Copy)]
struct Member<E> {
    source: (EntityId, Option<Serial>),
    id: EntityId,
    name: E,
}

/// What a move has done to an entity of `shown`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum News {
    Came,
    Renamed,
    Changed,
}

impl<E: Copy + Eq + Hash> Follower<E> {
    pub fn new() -> Self {
        let (presence, members, slots, ids, touched, names) = Default::default();
        let (shown, owners) = (History::with_one_frame(), Track::new(0));
        Self { shown, owners, presence, at: None, members, slots, ids, touched, names }
    }

    /// The entity of `shown` for one of the source.
    pub fn id_of(&self, source: &History<E>, id: EntityId) -> Option<EntityId> {
        self.ids.get(&id).copied().filter(|&own| self.source_of(source, own) == Some(id))
    }

    /// The entity of the source for one of `shown`, unless the source has forgotten it since.
    pub fn source_of(&self, source: &History<E>, own: EntityId) -> Option<EntityId> {
        let member =
            self.members[self.slots.get(own.index())?.index()].filter(|it| it.id == own)?;
        Some(member.source.0).filter(|&id| source.lives().serial(id) == member.source.1)
    }

    /// Moves to a moment of `source`, and tells whether every entity has to be looked at.
    pub fn seek(
        &mut self,
        source: &mut History<E>,
        (frame, fraction): (u64, f32),
        tell: &mut dyn FnMut(EntityId, News),
    ) -> bool {
        let from = self.kept_frame(source);
        match from {
            Some(from) => self.touched.extend(
                source
                    .renames(from, frame)
                    .filter_map(|(_, id, _)| self.ids.get(&id).map(|own| self.slots[own.index()])),
            ),
            None => self.copy(source),
        }
        self.at = Some((frame, source.cuts().count()));
        let (owners, presence) = source.slot_tracks();
        for (own, source) in
            self.presence.iter_mut().zip(presence).chain([(&mut self.owners, owners)])
        {
            own.follow(
                source,
                (frame, false),
                Some(&mut |Row(slot), _, _| append(&mut self.touched, Slot(slot))),
            );
        }
        self.find_names(source, frame);
        let is_new = self.shown.follow_columns(source, (frame, fraction));
        self.update_members(source, tell, from.is_none() || is_new);
        self.find_jumps(source, (frame, fraction));
        from.is_none() || is_new
    }

    /// The frame that it is at, if the logs of `source` still lead on from there.
    fn kept_frame(&self, source: &History<E>) -> Option<u64> {
        let ((at, cuts), columns) = (self.at?, self.shown.columns());
        // The copy of a column that began after that frame is at a later one.
        let is_together = || columns.iter().all(Column::is_active);
        let is_spared =
            cuts == source.cuts().count() || (source.cuts().have_spared(at, cuts) && is_together());
        let is_kept = is_spared && source.span(&(at..=at)).is_ok();
        (is_kept && columns.len() == source.columns().len()).then_some(at)
    }

    /// Starts again from where the source is.
    fn copy(&mut self, source: &mut History<E>) {
        self.shown.copy_columns(source);
        self.ids.reserve(source.slot_count().saturating_sub(self.ids.len()));
        let (owners, presence) = source.slot_tracks();
        self.owners = Track::beside(owners);
        self.presence = presence.iter_mut().map(Track::beside).collect();
    }

    fn find_names(&mut self, source: &History<E>, frame: u64) {
        self.names.clear();
        let renames = source.renames(frame, source.cursor());
        // The rename that is nearest to the frame counts.
        if frame < source.cursor() {
            self.names.extend(renames.rev().map(|(_, id, [before, _])| (id, before)));
        } else {
            self.names.extend(renames.map(|(_, id, [_, after])| (id, after)));
        }
    }

    /// Who has a slot in the frame shown, if it has any tracked component.
    fn owner(&self, slot: Slot) -> Option<(EntityId, Location)> {
        let has_types =
            |track: &Track| track.matrix().words().get(slot.index()).is_some_and(|&it| it != 0);
        self.presence.iter().any(has_types).then(|| owner_of(&self.owners, slot)).flatten()
    }

    fn update_members(
        &mut self,
        source: &History<E>,
        tell: &mut dyn FnMut(EntityId, News),
        all: bool,
    ) {
        lengthen(&mut self.members, source.slot_count(), None);
        if all {
            self.touched.clear();
            self.touched.extend((0..self.members.len()).map(Slot::new));
        } else {
            self.touched.sort_unstable();
            self.touched.dedup();
        }
        // All go before any comes, as an entity can have another slot in this frame.
        for index in 0..self.touched.len() {
            let slot = self.touched[index];
            let owner = || self.owner(slot).map(|(id, _)| (id, source.lives().serial(id)));
            if let Some(gone) = self.members[slot.index()].filter(|it| Some(it.source) != owner()) {
                self.members[slot.index()] = None;
                self.ids.remove(&gone.source.0);
                self.shown.hide(gone.id);
                tell(gone.id, News::Changed);
            }
        }
        self.prepare_for_crowd();
        let mut touched = core::mem::take(&mut self.touched);
        for slots in touched.chunks(AT_ONCE) {
            let (mut pairs, mut len) = ([(Slot(0), Slot(0)); AT_ONCE], 0);
            let mut owners = [None; AT_ONCE];
            for (owner, &slot) in owners.iter_mut().zip(slots) {
                *owner = self.owner(slot);
                if let Some((id, _)) = *owner {
                    source.lives().prefetch(id);
                    source.names().prefetch(id);
                }
            }
            for (owner, &slot) in owners.iter().zip(slots) {
                if let Some(owner) = *owner {
                    (pairs[len], len) =
                        ((self.show_owner(source, slot, owner, tell), slot), len + 1);
                }
            }
            self.shown.share_rows(source, &pairs[..len]);
        }
        touched.clear();
        self.touched = touched;
    }

    /// Brings the member for a slot of the source up to date. Returns its own slot.
    fn show_owner(
        &mut self,
        source: &History<E>,
        slot: Slot,
        (id, location): (EntityId, Location),
        tell: &mut dyn FnMut(EntityId, News),
    ) -> Slot {
        let name = self.names.get(&id).copied().unwrap_or_else(|| source.names().get(id));
        let known = self.members[slot.index()];
        let own = known.map_or_else(|| self.shown.lives_mut().add_member(), |it| it.id);
        let types = self.presence.iter().map(|track| track.matrix().words()[slot.index()]);
        let (own_slot, is_reshaped) = self.shown.show((own, name), location, types);
        self.members[slot.index()] =
            Some(Member { source: (id, source.lives().serial(id)), id: own, name });
        match known {
            None => {
                lengthen(&mut self.slots, own.index() + 1, slot);
                self.slots[own.index()] = slot;
                self.ids.insert(id, own);
                tell(own, News::Came);
            }
            Some(known) if known.name != name => tell(own, News::Renamed),
            Some(_) if is_reshaped => tell(own, News::Changed),
            Some(_) => {}
        }
        own_slot
    }

    /// If many may come, makes room for them. It also puts those with the same types together, so that a
    /// world can spawn them at once.
    fn prepare_for_crowd(&mut self) {
        // The same for the same types, and 0 for a slot in which nobody comes.
        let key = |slot: Slot| {
            let words = self.presence.iter().filter_map(|it| it.matrix().words().get(slot.index()));
            let types = words.fold(0, |hash: u32, word| hash.rotate_left(13) ^ word);
            if self.members[slot.index()].is_none() { types } else { 0 }
        };
        if self.touched.iter().filter(|&&slot| key(slot) != 0).nth(CROWD).is_none() {
            return;
        }
        let mut keyed: Vec<_> = self.touched.iter().map(|&slot| (key(slot), slot)).collect();
        keyed.sort_by_key(|&(key, _)| key);
        let known = self.shown.lives().count();
        let ids = known + keyed.len() - keyed.partition_point(|&(key, _)| key == 0);
        self.touched.iter_mut().zip(keyed).for_each(|(slot, (_, sorted))| *slot = sorted);
        // Room for a few more would have to be made again in every step of a world that grows.
        if ids > with_growth(known) {
            self.shown.fit(Rooms::for_crowd(ids), 0);
            self.slots.hold(ids);
        }
    }

    /// Finds those that are not to be blended: they jump, or lose a value that has references.
    fn find_jumps(&mut self, source: &mut History<E>, (frame, fraction): (u64, f32)) {
        self.shown.forget_teleports();
        if fraction == 0.0 {
            return;
        }
        for id in source.teleports_to(frame + 1).filter_map(|id| self.ids.get(&id)) {
            self.shown.show_teleport(*id);
        }
        let columns = self.shown.columns().chunks(WORD_TYPES);
        let is_fragile = |column: &Column| column.ty().blends && column.ty().has_references;
        if !columns.clone().flatten().any(is_fragile) {
            return;
        }
        let mut losers = Vec::new();
        for ((own, source), columns) in
            self.presence.iter_mut().zip(source.slot_tracks().1).zip(columns)
        {
            let mut changes = Vec::new();
            own.follow(source, (frame + 1, false), None);
            own.follow(
                source,
                (frame, false),
                Some(&mut |row, _, next| changes.push((row, next[0]))),
            );
            changes.retain(|&(row, next)| {
                ones((own.row(row)[0] & !next).into()).any(|bit| is_fragile(&columns[bit]))
            });
            losers
                .extend(changes.into_iter().filter_map(|(row, _)| *self.members.get(row.index())?));
        }
        losers.into_iter().for_each(|member| self.shown.show_teleport(member.id));
    }

    /// Borrows the heaps of the source, or gives them back.
    pub fn exchange_heaps(&mut self, source: &mut History<E>) {
        for (own, source) in self.shown.columns_mut().iter_mut().zip(source.columns_mut()) {
            own.values_mut().exchange_heaps(source.values_mut());
        }
    }

    /// The memory of all but `shown`.
    pub fn bytes(&self) -> usize {
        let tracks =
            self.presence.iter().chain([&self.owners]).map(|it| it.footprint(0, 0).total());
        let lists = self.members.bytes() + self.slots.bytes() + self.touched.bytes();
        tracks.sum::<usize>() + lists + self.ids.allocation_size() + self.names.allocation_size()
    }
}
