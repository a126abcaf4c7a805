//! The part of a column that knows its type. The hot loops are here.

use alloc::sync::Arc;
use core::any::Any;
use core::marker::PhantomData;

use super::clip::{Part, cut};
use super::column::NO_ROW;
use super::{Access, Adapter, Storage};
use crate::schema::{Codec, Feature, Hook, Mode};
use crate::track::RowHistory;
use crate::values::Values;
use crate::{Divergence, PartMemory, Playhead};

/// A world, with the adapter that reaches into it.
pub(super) struct Stage<'a, A: Adapter> {
    pub adapter: &'a mut A,
    pub world: &'a mut A::World,
}

/// One entity's row, at one moment.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a, E> {
    pub values: &'a Values,
    pub playhead: &'a Playhead<'a>,
    pub row: u32,
    pub entity: E,
}

pub(super) trait Component<A: Adapter>: Send + Sync {
    fn storage(&self, stage: &Stage<'_, A>, table: usize) -> Storage;

    fn is_on(&self, stage: &Stage<'_, A>, entity: A::Entity) -> bool;

    /// Records a table, given with the place of each position's row. Tells whether it left out any, which it does
    /// only if `trusts_changes`.
    fn capture_table(
        &self,
        stage: &mut Stage<'_, A>,
        values: &mut Values,
        table: (usize, &[u32]),
        trusts_changes: bool,
    ) -> bool;

    fn capture(
        &self,
        stage: &Stage<'_, A>,
        values: &mut Values,
        at: (A::Entity, u32),
        is_fresh: bool,
    );

    /// Remembers the skipped fields of a component that is about to go.
    fn keep(&self, stage: &Stage<'_, A>, values: &mut Values, at: (A::Entity, u32));

    fn write_table(
        &self,
        stage: &mut Stage<'_, A>,
        values: &Values,
        table: (usize, &[u32]),
        playhead: &Playhead<'_>,
    );

    fn write(&self, stage: &mut Stage<'_, A>, cell: Cell<'_, A::Entity>, mode: Mode);

    /// Inserts the component, as paused.
    fn insert(&self, stage: &mut Stage<'_, A>, cell: Cell<'_, A::Entity>);

    fn remove(&self, stage: &mut Stage<'_, A>, entity: A::Entity);

    fn hook(&self, stage: &mut Stage<'_, A>, entity: A::Entity, hook: Hook);

    fn compare(&self, stage: &Stage<'_, A>, cell: Cell<'_, A::Entity>) -> Option<Divergence>;

    fn cut(&self, values: &Values, row: u32, past: &Past) -> Arc<dyn Part<A>>;

    /// The `Arc<dyn Codec<T>>`.
    fn schema(&self) -> &dyn Any;

    fn report(&self, values: &Values, overhead: usize) -> PartMemory;
}

/// One entity's component over a span of frames.
pub(super) struct Past {
    pub first: u64,
    pub last: u64,
    pub presence: RowHistory,
    pub words: RowHistory,
}

impl Past {
    pub fn at(&self, frame: u64) -> Option<&[u32]> {
        (frame >= self.first && self.presence.at(frame) != [0]).then(|| self.words.at(frame))
    }
}

/// The schema twice: as its own type for the hot loops, and as `dyn` to keep the rest small.
pub(super) struct Typed<A, T, S> {
    schema: Arc<S>,
    erased: Arc<dyn Codec<T>>,
    adapter: PhantomData<fn() -> A>,
}

impl<A, T, S: Codec<T>> Typed<A, T, S> {
    pub fn new(schema: S) -> Self {
        let schema = Arc::new(schema);
        Self { erased: schema.clone(), schema, adapter: PhantomData }
    }
}

/// Gives each hot loop a function, and so the registers, to itself.
#[inline(never)]
fn modify_column<A: Access<T>, T>(
    stage: &mut Stage<'_, A>,
    table: usize,
    write: impl FnMut(usize, &mut T) -> bool,
) {
    stage.adapter.modify_column(stage.world, table, write);
}

impl<A: Access<T>, T: 'static, S: Codec<T>> Component<A> for Typed<A, T, S> {
    fn storage(&self, stage: &Stage<'_, A>, table: usize) -> Storage {
        stage.adapter.storage(stage.world, table)
    }

    fn is_on(&self, stage: &Stage<'_, A>, entity: A::Entity) -> bool {
        stage.adapter.get(stage.world, entity, |_| ()).is_some()
    }

    fn capture_table(
        &self,
        stage: &mut Stage<'_, A>,
        values: &mut Values,
        (table, places): (usize, &[u32]),
        trusts_changes: bool,
    ) -> bool {
        let mut is_partial = false;
        stage.adapter.read_column(stage.world, table, |column, changed| {
            let changed = changed.filter(|changed| trusts_changes && changed.len() < column.len());
            is_partial = changed.is_some();
            let seated = |position: usize| places.get(position).copied().zip(column.get(position));
            let mut keep = |(place, value)| {
                if place != NO_ROW {
                    let row = values.track.matrix().row_at(place);
                    self.erased.keep(value, row, 0, &mut values.stores);
                }
            };
            let has_kept = self.schema.has(Feature::Kept, 0);
            if let Some(changed) = changed {
                let changed = changed.iter().filter_map(|&position| seated(position as usize));
                changed.clone().filter(|_| has_kept).for_each(keep);
                values.capture_some(&*self.schema, changed);
            } else {
                if has_kept {
                    (0..column.len()).filter_map(seated).for_each(&mut keep);
                }
                values.capture_all(&*self.schema, places, column);
            }
        });
        is_partial
    }

    fn capture(
        &self,
        stage: &Stage<'_, A>,
        values: &mut Values,
        at: (A::Entity, u32),
        is_fresh: bool,
    ) {
        let capture = |value: &T| values.capture(&*self.erased, at.1, value, is_fresh);
        stage.adapter.get(stage.world, at.0, capture);
    }

    fn keep(&self, stage: &Stage<'_, A>, values: &mut Values, (entity, row): (A::Entity, u32)) {
        let keep = |value: &T| self.erased.keep(value, row, 0, &mut values.stores);
        stage.adapter.get(stage.world, entity, keep);
    }

    fn write_table(
        &self,
        stage: &mut Stage<'_, A>,
        values: &Values,
        (table, places): (usize, &[u32]),
        playhead: &Playhead<'_>,
    ) {
        let (schema, view) = (&*self.schema, values.view(&*self.erased, playhead, Mode::Seek));
        let place = move |position: usize| places.get(position).copied().unwrap_or(NO_ROW);
        if !view.is_plain() {
            modify_column(stage, table, |at, value| {
                place(at) != NO_ROW && view.write(values.track.matrix().row_at(place(at)), value)
            });
        } else if view.is_blended() {
            modify_column(
                stage,
                table,
                #[inline(always)]
                move |at, value| view.blend(schema, place(at), value),
            );
        } else {
            modify_column(
                stage,
                table,
                #[inline(always)]
                move |at, value| view.load(schema, place(at), value),
            );
        }
    }

    fn write(&self, stage: &mut Stage<'_, A>, cell: Cell<'_, A::Entity>, mode: Mode) {
        let view = cell.values.view(&*self.erased, cell.playhead, mode);
        stage.adapter.modify(stage.world, cell.entity, |value| view.write(cell.row, value));
    }

    fn insert(&self, stage: &mut Stage<'_, A>, cell: Cell<'_, A::Entity>) {
        let view = cell.values.view(&*self.erased, cell.playhead, Mode::Seek);
        if let Some(mut value) = view.build(cell.row) {
            self.schema.hook(&mut value, Hook::Pause);
            stage.adapter.insert(stage.world, cell.entity, value);
        }
    }

    fn remove(&self, stage: &mut Stage<'_, A>, entity: A::Entity) {
        stage.adapter.remove(stage.world, entity);
    }

    fn hook(&self, stage: &mut Stage<'_, A>, entity: A::Entity, hook: Hook) {
        stage.adapter.modify(stage.world, entity, |value| {
            self.erased.hook(value, hook);
            true
        });
    }

    fn compare(&self, stage: &Stage<'_, A>, cell: Cell<'_, A::Entity>) -> Option<Divergence> {
        let view = cell.values.view(&*self.erased, cell.playhead, Mode::Resume);
        let compare = |value: &T| view.compare(cell.playhead.frame, cell.row, value);
        stage.adapter.get(stage.world, cell.entity, compare)?
    }

    fn cut(&self, values: &Values, row: u32, past: &Past) -> Arc<dyn Part<A>> {
        cut(&self.erased, values, row, past)
    }

    fn schema(&self) -> &dyn Any {
        &self.erased
    }

    fn report(&self, values: &Values, overhead: usize) -> PartMemory {
        values.report(&*self.erased, overhead)
    }
}
