//! The timeline of the messages that each watcher is yet to read.
//!
//! The cursor of a `MessageReader` is out of reach. So a reader that should see other messages than
//! the world has is shown a buffer of its own for one run: the *view*. That ends on the same id as
//! the real buffer, and so leaves the cursor in the right place.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::type_name;
use core::mem::replace;
use core::ops::Range;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SystemWithAccess;
use bevy_ecs::system::{CombinatorSystem, Combine, RunSystemError, ScheduleSystem};

use super::changes::RECENT_FRAMES;
use super::watchers::Watchers;
use crate::bevy::notices::Restore;
use crate::bevy_shared::keeps_frames_in;
use crate::{Footprint, MemoryReport, Playhead, Recordable, Recorder, Timeline};

/// A message, with the [name](super::names::Names::short) of the watcher that is yet to read it.
type Letter<M> = (u32, M);

pub struct Unread<M> {
    frames: Recorder<Vec<Letter<M>>>,
    /// Only kept for its memory.
    letters: Vec<Letter<M>>,
}

struct Reader<M> {
    watcher: u32,
    /// The id of the first message that came after its last run.
    cursor: usize,
    /// What it is to read before the world's.
    backlog: Vec<M>,
}

#[derive(Resource)]
struct Readers<M: Message> {
    all: Vec<Reader<M>>,
    /// The ids of the messages that belong to the abandoned future, or that a restore has caused.
    void: Vec<Range<usize>>,
    /// The first of those in the restore under way.
    void_from: usize,
    /// The frames for which the backlogs are kept, as messages expire.
    frames_left: usize,
    /// The real buffer, while a view is in its place.
    real: Option<Messages<M>>,
    /// Used views. Ids can only be counted up to, so a new one has far to go.
    spares: Vec<Messages<M>>,
}

fn next_id<M: Message>(messages: &Messages<M>) -> usize {
    messages.oldest_message_count() + messages.len()
}

/// Empties `messages`, and uses up its ids below `next`.
fn skip_to<M: Message + Clone>(messages: &mut Messages<M>, next: usize, filler: &M) {
    messages.clear();
    for _ in next_id(messages)..next {
        messages.write(filler.clone());
        messages.clear();
    }
}

impl<M: Message + Clone> Readers<M> {
    fn unread<'a>(
        &'a self,
        reader: &'a Reader<M>,
        real: &'a Messages<M>,
    ) -> impl Iterator<Item = &'a M> {
        let ids = reader.cursor.max(real.oldest_message_count())..next_id(real);
        let ids = ids.filter(|id| !self.void.iter().any(|void| void.contains(id)));
        reader.backlog.iter().chain(ids.filter_map(|id| Some(real.get_message(id)?.0)))
    }

    fn make_void(&mut self, real: &Messages<M>) {
        self.void.push(replace(&mut self.void_from, next_id(real))..next_id(real));
        self.void.retain(|void| void.end > void.start.max(real.oldest_message_count()));
    }

    fn open_view(&mut self, watcher: u32, real: &mut Messages<M>) -> Option<()> {
        let reader = self.all.iter().find(|it| it.watcher == watcher)?;
        let first = reader.cursor.max(real.oldest_message_count());
        if reader.backlog.is_empty() && self.void.iter().all(|void| void.end <= first) {
            return None;
        }
        let unread: Vec<_> = self.unread(reader, real).cloned().collect();
        let start = next_id(real).checked_sub(unread.len())?;
        let filler = unread.first().or_else(|| Some(real.get_message(first)?.0))?;
        let spare = self.spares.iter().position(|spare| next_id(spare) <= start);
        let mut view = spare.map(|index| self.spares.swap_remove(index)).unwrap_or_default();
        skip_to(&mut view, start, filler);
        view.extend(unread);
        self.real = Some(replace(real, view));
        Some(())
    }

    fn close_view(&mut self, watcher: u32, shown: &mut Messages<M>, has_run: bool) {
        if let Some(real) = self.real.take() {
            shown.clear();
            self.spares.push(replace(shown, real));
        }
        if has_run {
            self.all.retain(|it| it.watcher != watcher);
            let at = self.all.partition_point(|it| it.watcher < watcher);
            self.all.insert(at, Reader { watcher, cursor: next_id(shown), backlog: Vec::new() });
        }
    }

    fn deliver(&mut self, letters: &[Letter<M>], real: &mut Messages<M>) {
        self.make_void(real);
        self.all.iter_mut().for_each(|reader| reader.backlog.clear());
        let Some(filler) = letters.first().map(|letter| letter.1.clone()) else { return };
        // After a load, a reader may not have run yet.
        for &(watcher, _) in letters {
            if let Err(at) = self.all.binary_search_by_key(&watcher, |it| it.watcher) {
                self.all.insert(at, Reader { watcher, cursor: 0, backlog: Vec::new() });
            }
        }
        for index in 0..self.all.len() {
            let reader = &self.all[index];
            let own = letters.iter().filter(|it| it.0 == reader.watcher).map(|it| &it.1);
            self.all[index].backlog = own.chain(self.unread(reader, real)).cloned().collect();
        }
        // A backlog needs ids that no cursor has passed.
        let longest = self.all.iter().map(|reader| reader.backlog.len()).max().unwrap_or(0);
        skip_to(real, next_id(real) + longest, &filler);
        self.frames_left = RECENT_FRAMES;
    }
}

type Both<'w, M> = (ResMut<'w, Readers<M>>, ResMut<'w, Messages<M>>);

/// Runs its second system, and then its first, whose tick is the one that counts.
struct SecondFirst;

impl<A: System<In = (), Out = ()>, B: System<In = (), Out = ()>> Combine<A, B> for SecondFirst {
    type In = ();
    type Out = ();

    fn combine<T>(
        (): (),
        data: &mut T,
        a: impl FnOnce((), &mut T) -> Result<(), RunSystemError>,
        b: impl FnOnce((), &mut T) -> Result<(), RunSystemError>,
    ) -> Result<(), RunSystemError> {
        // A failure has been given to the error handler already.
        b((), data).ok();
        a((), data).or(Ok(()))
    }
}

/// Runs its second system in any case, and tells it whether the first was not skipped.
struct Finally;

impl<A: System<In = (), Out = ()>, B: System<In = In<bool>, Out = ()>> Combine<A, B> for Finally {
    type In = ();
    type Out = ();

    fn combine<T>(
        (): (),
        data: &mut T,
        a: impl FnOnce((), &mut T) -> Result<(), RunSystemError>,
        b: impl FnOnce(bool, &mut T) -> Result<(), RunSystemError>,
    ) -> Result<(), RunSystemError> {
        let has_run = !matches!(a((), data), Err(RunSystemError::Skipped(_)));
        b(has_run, data).or(Ok(()))
    }
}

fn wrap<M: Message + Clone>(system: SystemWithAccess, watcher: u32) -> ScheduleSystem {
    let name = system.name();
    let open = IntoSystem::into_system(move |(mut readers, mut real): Both<M>| {
        readers.open_view(watcher, real.bypass_change_detection());
    });
    let close = IntoSystem::into_system(move |In(has_run), (mut readers, mut shown): Both<M>| {
        readers.close_view(watcher, shown.bypass_change_detection(), has_run);
    });
    let closed = CombinatorSystem::<Finally, _, _>::new(system, close, name.clone());
    Box::new(CombinatorSystem::<SecondFirst, _, _>::new(closed, open, name))
}

impl<M: Message + Recordable + Clone> Unread<M> {
    /// `None` if the world has one for this type.
    pub fn new(world: &mut World) -> Option<Self> {
        if world.contains_resource::<Readers<M>>() {
            return None;
        }
        let (all, void, spares) = (Vec::new(), Vec::new(), Vec::new());
        world.insert_resource(Readers::<M> {
            all,
            void,
            void_from: 0,
            frames_left: 0,
            real: None,
            spares,
        });
        let id = world.register_component::<Messages<M>>();
        Watchers::add_wrap(world, id, wrap::<M>);
        world.add_observer(|event: On<Restore>, (mut readers, real): Both<M>| match *event {
            Restore::Begins { .. } => readers.void_from = next_id(&real),
            Restore::Ends { .. } => readers.make_void(&real),
        });
        Some(Self { frames: Recorder::new(), letters: Vec::new() })
    }
}

impl<M: Message + Recordable + Clone> Timeline for Unread<M> {
    type State<'a> = &'a mut World;

    fn record(&mut self, world: &mut &mut World, frame: u64) {
        let Some((readers, real)) = world.get_resource::<Readers<M>>().zip(world.get_resource())
        else {
            return;
        };
        self.letters.clear();
        for reader in &readers.all {
            self.letters
                .extend(readers.unread(reader, real).map(|it| (reader.watcher, it.clone())));
        }
        // A load would give the first value that there is to all earlier frames.
        if !readers.all.is_empty() || self.frames.range().is_none() {
            // Frames come in order.
            self.frames.record(frame, &self.letters).ok();
        }
        let mut readers = world.resource_mut::<Readers<M>>();
        readers.frames_left = readers.frames_left.saturating_sub(1);
        if readers.frames_left == 0 {
            readers.all.iter_mut().for_each(|reader| reader.backlog.clear());
        }
    }

    fn restore(&mut self, _: &mut &mut World, _: Playhead<'_>) {}

    /// What play has written, also in a determinism check, comes back only from a frame.
    fn pause(&mut self, world: &mut &mut World) {
        if let Some(mut readers) = world.get_resource_mut::<Readers<M>>() {
            readers.void_from = 0;
        }
    }

    fn resume(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        self.letters.clear();
        Timeline::restore(&mut self.frames, &mut &mut self.letters, playhead);
        if let Some(watchers) = world.get_resource::<Watchers>() {
            self.letters.iter_mut().for_each(|(name, _)| *name = watchers.current_name(*name));
        }
        world.try_resource_scope(|world, mut readers: Mut<Readers<M>>| {
            if let Some(mut real) = world.get_resource_mut::<Messages<M>>() {
                readers.deliver(&self.letters, &mut real);
            }
        });
    }

    keeps_frames_in!(frames);

    #[cfg(feature = "file")]
    fn file_parts(&mut self, parts: &mut crate::file::Parts<'_>) {
        parts.scope("unread", |parts| self.frames.file_parts(parts));
    }

    #[cfg(feature = "file")]
    fn loaded(&mut self, _: &mut &mut World, range: core::ops::RangeInclusive<u64>) {
        self.frames.loaded(&mut &mut Vec::new(), range);
    }

    fn footprint(&self) -> Footprint {
        self.frames.footprint() + Footprint::fixed(self.letters.capacity() * size_of::<Letter<M>>())
    }

    fn report(&self, report: &mut MemoryReport) {
        report.push(type_name::<Messages<M>>(), self.footprint().total());
    }
}
