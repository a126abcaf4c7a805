//! The history of any number of values of one type: a track, read and written through a schema.

use core::borrow::Borrow;
use core::marker::PhantomData;

use crate::schema::{Codec, Difference, Feature, Layout, Mode, Next, Sink, Source, Stores};
use crate::track::{Editor, Track, words_at};
use crate::{Divergence, Footprint, Handles, PartMemory, Playhead, Retention};

/// It is not generic. The methods that need the type take the schema that it was made for.
pub(crate) struct Values {
    pub track: Track,
    pub stores: Stores,
    pub has_pools: bool,
    pub has_kept: bool,
    pub has_hooks: bool,
    pub is_inexact: bool,
}

pub(crate) fn layout_of<T: 'static>(schema: &dyn Codec<T>) -> Layout {
    let mut layout = Layout::default();
    schema.describe(&mut layout);
    layout
}

impl Values {
    pub fn new<T: 'static>(schema: &dyn Codec<T>) -> Self {
        Self {
            track: Track::new(schema.width()),
            stores: layout_of(schema).stores,
            has_pools: schema.has(Feature::Pool, 0),
            has_kept: schema.has(Feature::Kept, 0),
            has_hooks: schema.has(Feature::Hook, 0),
            is_inexact: schema.has(Feature::Inexact, 0),
        }
    }

    pub fn configure(&mut self, retention: Retention) {
        self.track.configure(retention);
        self.stores.set_recycling(retention.budget.is_none());
    }

    pub fn grow(&mut self, rows: usize) {
        self.track.grow(rows);
        self.track.hold_for_playback();
    }

    pub fn begin(&mut self, frame: u64) {
        self.track.begin();
        self.stores.frame = frame;
    }

    /// Records `value` in `row`, and tells whether it had changed. A fresh row held no value.
    pub fn capture<T: 'static>(
        &mut self,
        schema: &dyn Codec<T>,
        row: u32,
        value: &T,
        is_fresh: bool,
    ) -> bool {
        if self.has_kept {
            schema.keep(value, row, 0, &mut self.stores);
        }
        let (width, stored) = (self.track.width(), self.source(row, self.track.row(row)));
        let differs = is_fresh || schema.differs(value, stored) != 0;
        if differs && width > 0 {
            let stores = &mut self.stores;
            self.track.change(row, width, |words| {
                schema.store(value, Sink { words, lane: 0, stores, is_fresh, heap: None });
            });
        }
        differs
    }

    /// Like [`Self::capture`] for each of `values`, but for skipped fields. Given the schema's own
    /// type, a row takes a few vector instructions.
    pub fn capture_all<T, S: Codec<T>>(
        &mut self,
        schema: &S,
        places: &[u32],
        values: &[impl Borrow<T>],
    ) {
        let mut editor = Storing { schema, stores: &mut self.stores, value: PhantomData };
        self.track.change_all(places, values, &mut editor);
    }

    /// Like [`Self::capture_all`], for values that are scattered. Going through them in rounds
    /// lets their cache misses overlap.
    pub fn capture_some<'a, T: 'a, S: Codec<T>>(
        &mut self,
        schema: &S,
        mut values: impl Iterator<Item = (u32, &'a T)>,
    ) {
        const ROUND: usize = 64;
        while let Some((place, value)) = values.next() {
            let (mut places, mut round, mut len) = ([place; ROUND], [value; ROUND], 1);
            for next in values.by_ref().take(ROUND - 1) {
                (places[len], round[len]) = next;
                len += 1;
            }
            self.capture_all::<T, S>(schema, &places[..len], &round[..len]);
        }
    }

    /// Notes that `row` holds no value in the frame being recorded.
    pub fn release(&mut self, row: u32) {
        if self.has_pools {
            let width = self.track.width();
            self.track.change(row, width, |words| self.stores.release(words, 0..width));
        }
    }

    pub fn source<'a>(&'a self, row: u32, words: &'a [u32]) -> Source<'a> {
        Source { words, lane: 0, row, stores: &self.stores }
    }

    /// Gets the track ready for [`Self::view`].
    pub fn seek(&mut self, playhead: Playhead<'_>) {
        if playhead.fraction > 0.0 {
            self.track.straddle(playhead.frame);
        } else {
            self.track.seek(playhead.frame);
        }
    }

    pub fn view<'a, T: 'static>(
        &'a self,
        schema: &'a dyn Codec<T>,
        playhead: &'a Playhead<'a>,
        mode: Mode,
    ) -> View<'a, T> {
        let Playhead { frame, fraction, handles } = playhead;
        let maps_handles = !handles.is_empty() && schema.has(Feature::Handle(handles), 0);
        View {
            values: self,
            schema,
            matrix: self.track.words_of(*frame),
            next: (*fraction > 0.0).then(|| (self.track.words_of(frame + 1), *fraction)),
            handles: maps_handles.then_some(handles),
            mode,
        }
    }

    pub fn truncate_after(&mut self, frame: u64) {
        self.track.truncate_after(frame);
        self.stores.truncate_after(frame);
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.track.discard_before(frame);
        self.stores.discard_before(frame);
    }

    pub fn hold_rows(&mut self, rows: usize) {
        self.track.hold_rows(rows);
        self.track.hold_for_playback();
    }

    pub fn reserve(&mut self, frames: usize, rows: usize, changing: usize) {
        self.track.reserve(frames, rows, changing);
        self.track.hold_for_playback();
        self.stores.reserve(rows, (frames + 1) * changing);
    }

    pub fn clear(&mut self) {
        self.track.clear();
        self.stores.clear();
    }

    pub fn footprint(&self) -> Footprint {
        self.track.footprint() + self.stores.footprints().map(|(_, footprint)| footprint).sum()
    }

    /// This type's part of a report, with `overhead` bytes that belong to no field.
    pub fn report<T: 'static>(&self, schema: &dyn Codec<T>, overhead: usize) -> PartMemory {
        let Layout { mut fields, lanes, .. } = layout_of(schema);
        let stored = self.stores.footprints().map(|(lane, footprint)| (lane, footprint.total()));
        for (lane, bytes) in self.track.lane_bytes().into_iter().enumerate().chain(stored) {
            fields[lanes[lane]].bytes += bytes;
        }
        let bytes = self.footprint().total() + overhead;
        PartMemory { name: core::any::type_name::<T>(), bytes, fields }
    }
}

struct Storing<'a, T, S> {
    schema: &'a S,
    stores: &'a mut Stores,
    value: PhantomData<T>,
}

impl<T, S: Codec<T>, Item: Borrow<T>> Editor<Item> for Storing<'_, T, S> {
    #[inline(always)]
    fn width(&self) -> usize {
        self.schema.width()
    }

    #[inline(always)]
    fn writes_every_word(&self) -> bool {
        let has = |feature| self.schema.has(feature, 0);
        !(has(Feature::Variants)
            || has(Feature::Pool)
            || has(Feature::Kept)
            || has(Feature::Inexact))
    }

    #[inline(always)]
    fn differs(&self, item: &Item, words: &[u32]) -> bool {
        self.schema.differs(item.borrow(), Source { words, lane: 0, row: 0, stores: self.stores })
            != 0
    }

    #[inline(always)]
    fn store(&mut self, item: &Item, words: &mut [u32]) {
        self.schema.store(
            item.borrow(),
            Sink { words, lane: 0, stores: self.stores, is_fresh: false, heap: None },
        );
    }
}

/// The values at one moment of playback.
pub(crate) struct View<'a, T> {
    values: &'a Values,
    schema: &'a dyn Codec<T>,
    matrix: &'a [u32],
    next: Option<(&'a [u32], f32)>,
    /// The changed handles, if this type could hold one.
    handles: Option<&'a Handles<'a>>,
    mode: Mode,
}

impl<T: 'static> View<'_, T> {
    /// The words of `row`, and those of the next frame if they are to be blended.
    fn locate(&self, row: u32) -> (Source<'_>, Option<Next<'_>>) {
        let (place, width) = (self.values.track.matrix().place_of(row), self.values.track.width());
        let words = &self.matrix[place as usize * width..][..width];
        (self.values.source(row, words), self.next(place, width))
    }

    /// Whether [`Self::load`] and [`Self::blend`] do all that [`Self::write`] does.
    pub const fn is_plain(&self) -> bool {
        self.handles.is_none() && !self.values.is_inexact
    }

    pub const fn is_blended(&self) -> bool {
        self.next.is_some()
    }

    /// Like [`Self::write`], for the row at `place`, if there is one.
    #[inline(always)]
    pub fn load<S: Codec<T>>(&self, schema: &S, place: u32, value: &mut T) -> bool {
        let Some(words) = words_at(self.matrix.len(), place, schema.width()) else { return false };
        let stored =
            self.values.source(self.values.track.matrix().row_at(place), &self.matrix[words]);
        // Comparing first leaves the memory of what rests clean.
        schema.differs(value, stored) != 0 && schema.load(value, stored, Mode::Seek)
    }

    #[inline(always)]
    pub fn blend<S: Codec<T>>(&self, schema: &S, place: u32, value: &mut T) -> bool {
        let Some(words) = words_at(self.matrix.len(), place, schema.width()) else { return false };
        let stored =
            self.values.source(self.values.track.matrix().row_at(place), &self.matrix[words]);
        match self.next(place, schema.width()) {
            Some(next) if differ(next.words, stored.words) => {
                schema.load_between(value, stored, next)
            }
            _ => self.load(schema, place, value),
        }
    }

    #[inline(always)]
    fn next(&self, place: u32, width: usize) -> Option<Next<'_>> {
        let (matrix, fraction) = self.next?;
        Some(Next { words: &matrix[place as usize * width..][..width], fraction })
    }

    /// Makes `value` that of `row`, and tells whether it had to change.
    pub fn write(&self, row: u32, value: &mut T) -> bool {
        let schema = self.schema;
        if self.handles.is_some() || self.mode == Mode::Thaw {
            let built = self.build(row);
            return built.is_some_and(|mut built| schema.assign(value, &mut built, self.mode));
        }
        let (stored, next) = self.locate(row);
        match next {
            Some(next) => schema.load_between(value, stored, next),
            None => schema.load(value, stored, self.mode),
        }
    }

    pub fn build(&self, row: u32) -> Option<T> {
        let schema = self.schema;
        let (stored, next) = self.locate(row);
        let mut value = schema.build(stored)?;
        if let Some(next) = next {
            schema.load_between(&mut value, stored, next);
        }
        if let Some(handles) = self.handles {
            schema.map_handles(&mut value, handles);
        }
        Some(value)
    }

    pub fn compare(&self, frame: u64, row: u32, value: &T) -> Option<Divergence> {
        let difference = self.schema.explain(&self.build(row)?, value)?;
        let Difference { path, recorded, repeated } = difference;
        let name = core::any::type_name::<T>();
        Some(Divergence { field: path, ..Divergence::new(frame, name, recorded, repeated) })
    }
}

#[inline(always)]
fn differ(a: &[u32], b: &[u32]) -> bool {
    a.iter().zip(b).fold(0, |bits, (a, b)| bits | (a ^ b)) != 0
}
