//! The rows at one moment, written to the game's values or compared with them.

use alloc::string::String;

use super::Values;
use crate::bits::{self, MASK_LEN, ones};
use crate::findings::Divergence;
use crate::handles::Handles;
use crate::heap::Difference;
use crate::index::{Place, Row};
use crate::schema::{Between, Fields, Reader, Scratch, Slice, SliceMut};
use crate::shape::{FieldShares, Kind, ListForm};
use crate::timeline::Playhead;
use crate::track::Touched;
use crate::values::value_type::ValueType;

/// What to write to the game's values.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub frame: u64,
    /// How far towards the next frame.
    pub fraction: f32,
    pub handles: &'a Handles<'a>,
    pub fields: Fields,
}

impl Values {
    /// Gets the track ready for a moment.
    pub fn seek(&mut self, frame: u64, fraction: f32) {
        let mut mark = |_, place, _: &[u32]| _ = self.stale.insert(place);
        let touched = self.watches_seeks.then_some(&mut mark as Touched<'_>);
        if fraction > 0.0 && self.ty.blends {
            self.track.straddle(frame, touched);
            // The track may have had both frames ready, and so touched nothing.
            self.mark_moving();
        } else {
            self.track.seek_watching(frame, touched);
        }
    }

    /// Writes the rows from `place` on to the values from `first` on, for those in `mask`. Those in
    /// `jumping` are not blended. Returns the mask of the values that had to change.
    pub fn write(
        &mut self,
        moment: Moment<'_>,
        (values, first): (&mut dyn SliceMut, usize),
        place: Place,
        (mask, jumping): (u64, u64),
    ) -> u64 {
        let len = bits::span(mask);
        let is_blended = moment.fraction > 0.0 && self.ty.blends;
        let moving = if is_blended { self.track.moving(place, len) } else { 0 };
        let (moving, resting) = (mask & moving & !jumping, mask & !(moving & !jumping));
        // Comparing first leaves the memory of what rests clean.
        let is_dense = 2 * resting.count_ones() as usize > len;
        let is_compared = is_dense && !self.is_busy && !self.ty.is_inexact;
        let mut write = |this: &mut Self, mask: u64, blended: u64| {
            this.read(
                moment,
                (place, len),
                (mask, blended != 0),
                |View { ty, words, reader, scratch }| {
                    let Some(handles) = ty.relevant(moment.handles) else {
                        let is_compared = is_compared && blended == 0;
                        let mask = if is_compared {
                            mask & values.differing(first, words, reader)
                        } else {
                            mask
                        };
                        return if mask == 0 { 0 } else { values.load(first, mask, words, reader) };
                    };
                    ty.load_mapped((words, reader), handles, (values, first, mask), scratch)
                },
            )
        };
        let changed = if resting == 0 { 0 } else { write(self, resting, 0) };
        self.is_busy = self.ty.is_busy(changed, len);
        changed | if moving == 0 { 0 } else { write(self, moving, moving) }
    }

    /// Like [`Self::write`] for any number of rows, for as long as they mostly rest and need only be compared.
    /// Returns how many that was, and the mask of the changes among the first 64.
    pub fn write_resting(
        &mut self,
        moment: Moment<'_>,
        (values, first): (&mut dyn SliceMut, usize),
        place: Place,
        len: usize,
    ) -> (usize, u64) {
        if !self.is_calm(moment) {
            return (0, 0);
        }
        let Self { ty, is_busy, .. } = self;
        let reader = &mut Reader::new(&self.heap, &mut self.cache);
        reader.fields = moment.fields;
        let words = self.track.matrix().rows(place, len);
        let (mut done, mut first_changes) = (0, 0);
        for words in words.chunks(MASK_LEN * ty.width) {
            let (at, step) = (first + done, MASK_LEN.min(len - done));
            if let mask @ 1.. = values.differing(at, words, reader) {
                let changed = values.load(at, mask, words, reader);
                first_changes |= changed.unbounded_shl(done as u32);
                *is_busy = ty.is_busy(changed, step);
            }
            done += step;
            if *is_busy {
                break;
            }
        }
        (done, first_changes)
    }

    /// Like [`Self::write_resting`], for as long as few are stale. It writes only those.
    pub fn write_stale(
        &mut self,
        moment: Moment<'_>,
        (values, first): (&mut dyn SliceMut, usize),
        place: Place,
        len: usize,
    ) -> (usize, u64) {
        let (mut offsets, room, mut first_changes) = (0..len, &mut [0; _], 0);
        while !offsets.is_empty() && self.is_calm(moment) {
            let start = offsets.start;
            let stale = self.next_stale((values.span(), first, place), &mut offsets, room);
            let reader = &mut Reader::new(&self.heap, &mut self.cache);
            reader.fields = moment.fields;
            for &offset in stale {
                let words = self.track.matrix().at(Place(place.0 + offset));
                let changed = values.load(first + offset as usize, 1, words, reader);
                first_changes |= changed.unbounded_shl(offset);
            }
            self.is_busy = 4 * stale.len() > offsets.start - start;
        }
        (offsets.start, first_changes)
    }

    /// Whether the rows can be loaded as they are in the matrix, with nothing that [`Self::read`] prepares.
    #[inline]
    fn is_plain(&self, moment: Moment<'_>) -> bool {
        let (ty, is_blended) = (&self.ty, moment.fraction > 0.0 && self.ty.blends);
        !is_blended
            && !ty.has_kept
            && !self.heap.has_edits()
            && ty.relevant(moment.handles).is_none()
    }

    /// Whether they are plain, and few values have had to change.
    #[inline]
    fn is_calm(&self, moment: Moment<'_>) -> bool {
        !self.is_busy && !self.ty.is_inexact && self.is_plain(moment)
    }

    /// Like [`Self::write`] for all of `len` rows and with no result, if that is quicker. Tells
    /// whether it was.
    pub fn overwrite(
        &mut self,
        moment: Moment<'_>,
        (values, first): (&mut dyn SliceMut, usize),
        place: Place,
        len: usize,
    ) -> bool {
        self.is_busy && self.is_plain(moment) && {
            let reader = &mut Reader::new(&self.heap, &mut self.cache);
            reader.fields = moment.fields;
            values.overwrite(first, self.track.matrix().rows(place, len), reader)
        }
    }

    /// Like [`Self::write`], for the first of `values`.
    pub fn write_one(&mut self, moment: Moment<'_>, values: &mut dyn SliceMut, row: Row) -> bool {
        self.ty.width > 0 && self.write(moment, (values, 0), self.place_of(row), (1, 0)) != 0
    }

    /// Lends the words of `row`, not blended, to `build`, with the handles that the value then needs.
    pub fn build(&mut self, moment: Moment<'_>, row: Row, build: Build<'_>) {
        self.read(
            moment,
            (self.place_of(row), 1),
            (1, false),
            |View { ty, words, reader, .. }| {
                build(words, reader, ty.relevant(moment.handles));
            },
        );
    }

    /// Like [`Self::build`] for many rows, whose words it lends one after another.
    pub fn build_all(&mut self, moment: Moment<'_>, rows: &[Row], build: Build<'_>) {
        let words = self.track.copy_rows(moment.frame, rows);
        if self.heap.has_edits() {
            for row in words.chunks(self.ty.width) {
                self.heap.reach_all(&self.ty.shapes, self.ty.root, (row, 0));
            }
        }
        let mut reader = Reader::new(&self.heap, &mut self.cache);
        (reader.skipped, reader.fields) = (Some((&self.skipped, rows)), moment.fields);
        build(&words, &mut reader, self.ty.relevant(moment.handles));
    }

    /// The first difference between `row` and the first of `values`, which is of `entity`.
    pub fn compare(
        &mut self,
        playhead: &Playhead<'_>,
        values: &dyn Slice,
        row: Row,
        entity: &dyn Fn() -> Option<String>,
    ) -> Option<Divergence> {
        let Playhead { frame, ref handles, .. } = *playhead;
        let moment = Moment { frame, fraction: 0.0, handles, fields: Fields::All };
        self.cache.has_seen_disorder = false;
        self.read(
            moment,
            (self.place_of(row), 1),
            (1, false),
            |View { ty, words, reader, scratch, .. }| {
                let (found, uncompared) =
                    ty.compare((words, reader), ty.relevant(handles), values, scratch);
                scratch.finish();
                if core::mem::take(&mut reader.cache.has_seen_disorder) && found.is_none() {
                    let is_hashed = |kind: &Kind| {
                        matches!(kind, Kind::List { form: ListForm::Map { is_hashed: true }, .. })
                    };
                    FieldShares::paths(&ty.shapes, ty.root, is_hashed)
                        .for_each(|it| playhead.note_reordered(ty.name, &it));
                }
                for field in uncompared {
                    let uncompared = Divergence::uncompared(frame, ty.name, field);
                    playhead.note_uncompared(Divergence { entity: entity(), ..uncompared });
                }
                let Difference { path, recorded, repeated } = found?;
                let divergence = Divergence::new(frame, ty.name, recorded, repeated);
                Some(Divergence { entity: entity(), field: path, ..divergence })
            },
        )
    }

    /// Lends `len` rows from `place` on, as they are at `moment`. Those that are not in `mask` have
    /// any words.
    #[inline]
    fn read<R>(
        &mut self,
        Moment { frame, fraction, fields, .. }: Moment<'_>,
        (place, len): (Place, usize),
        (mask, is_blended): (u64, bool),
        action: impl FnOnce(View<'_, '_>) -> R,
    ) -> R {
        let rows = self.rows_from(place, len);
        let Self { ty, track, scratch, .. } = self;
        if self.heap.has_edits() {
            let words = track.words_from(frame, (place, len), mask);
            ones(mask).for_each(|row| {
                self.heap.reach_all(&ty.shapes, ty.root, (&words[row * ty.width..], 0))
            });
        }
        let mut reader = Reader::new(&self.heap, &mut self.cache);
        reader.skipped = rows.as_ref().map(|rows| (&self.skipped, &rows[..]));
        reader.fields = fields;
        let words = if is_blended {
            let frames = track.both_frames((place, len));
            let (words, targets) =
                self.blender.blend((&ty.shapes, ty.root), frames, mask, fraction);
            reader.between = Some(Between { targets, fraction, heap: &mut self.blend_heap });
            words
        } else {
            track.words_from(frame, (place, len), mask)
        };
        action(View { ty, words, reader: &mut reader, scratch })
    }
}

type Build<'a> = &'a mut dyn FnMut(&[u32], &mut Reader<'_>, Option<&Handles<'_>>);

/// Some rows at one moment.
struct View<'a, 'r> {
    ty: &'a ValueType,
    words: &'a [u32],
    reader: &'a mut Reader<'r>,
    scratch: &'a mut Scratch,
}
