//! Several timelines driven as one.

use core::any::{Any, TypeId};
use core::ops::RangeInclusive;

use super::contract::{Playhead, Timeline};
use crate::branch::BranchEdit;
use crate::checksum::Checksum;
use crate::error::Error;
use crate::findings::Divergence;
use crate::handles::{HandleMap, Handles};
use crate::memory::{Footprint, MemoryReport};
use crate::retention::{Load, Retention};

/// One timeline of a tuple, with its state.
trait Member {
    fn handles(&self) -> Handles<'_>;
    fn call(&mut self, method: Method, playhead: Playhead<'_>) -> Option<Divergence>;
}

#[derive(Clone, Copy)]
enum Method {
    Restore,
    Resume,
    Compare,
}

impl<T: Timeline> Member for (&mut T, &mut T::State<'_>) {
    fn handles(&self) -> Handles<'_> {
        self.0.handles()
    }

    fn call(&mut self, method: Method, playhead: Playhead<'_>) -> Option<Divergence> {
        match method {
            Method::Restore => self.0.restore(self.1, playhead),
            Method::Resume => self.0.resume(self.1, playhead),
            Method::Compare => return self.0.compare(self.1, playhead),
        }
        None
    }
}

/// The members on either side of one.
struct Others<'a, 'm>([&'a [&'m mut dyn Member]; 2]);

impl Others<'_, '_> {
    fn all_handles(&self) -> impl Iterator<Item = Handles<'_>> {
        self.0.iter().flat_map(|side| side.iter()).map(|member| member.handles())
    }
}

impl HandleMap for Others<'_, '_> {
    fn maps(&self, handle_type: TypeId) -> bool {
        self.all_handles().any(|handles| handles.maps_type(handle_type))
    }

    fn map(&self, value: &mut dyn Any) {
        self.all_handles().for_each(|handles| handles.visit_any(value));
    }
}

/// Calls a member with the handles that those before it changed, and if `with_later` those after.
fn call(
    members: &mut [&mut dyn Member],
    (index, with_later): (usize, bool),
    method: Method,
    playhead: Playhead<'_>,
) -> Option<Divergence> {
    let (earlier, rest) = members.split_at_mut(index);
    let (member, later) = rest.split_first_mut()?;
    let others = Others([earlier, if with_later { later } else { &[] }]);
    if others.all_handles().all(|handles| handles.is_empty()) {
        return member.call(method, playhead);
    }
    let handles = Handles::new(&others).before(&playhead.handles);
    member.call(method, Playhead { handles, ..playhead })
}

/// Calls each member in turn. One whose followers turn out to change handles is called again.
fn call_in_turn<const LEN: usize>(
    mut members: [&mut dyn Member; LEN],
    method: Method,
    playhead: Playhead<'_>,
) -> Option<Divergence> {
    let mut found: [_; LEN] =
        core::array::from_fn(|i| call(&mut members, (i, false), method, playhead));
    let last_to_change = members.iter().rposition(|member| !member.handles().is_empty());
    for index in (0..last_to_change.unwrap_or(0)).rev() {
        found[index] = call(&mut members, (index, true), method, playhead);
    }
    found.into_iter().find_map(|found| playhead.unless_uncompared(found))
}

macro_rules! tuple_timeline {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $next:tt $($rest:tt)*) => {
        tuple_timeline!($($done)* $next);
        tuple_timeline!([$($done)* $next] $($rest)*);
    };
    ($(($T:ident $i:tt))+) => {
        /// The handles that any of the timelines changed.
        impl<$($T: Timeline),+> HandleMap for ($($T,)+) {
            fn maps(&self, handle_type: TypeId) -> bool {
                $(self.$i.handles().maps_type(handle_type))||+
            }

            fn map(&self, value: &mut dyn Any) {
                $(self.$i.handles().visit_any(value);)+
            }
        }

        impl<$($T: Timeline),+> Timeline for ($($T,)+) {
            type State<'a> = ($($T::State<'a>,)+);

            fn record(&mut self, state: &mut Self::State<'_>, frame: u64) {
                $(self.$i.record(&mut state.$i, frame);)+
            }

            fn restore(&mut self, state: &mut Self::State<'_>, playhead: Playhead<'_>) {
                call_in_turn([$(&mut (&mut self.$i, &mut state.$i)),+], Method::Restore, playhead);
            }

            fn truncate_after(&mut self, frame: u64) {
                $(self.$i.truncate_after(frame);)+
            }

            fn branch(&mut self, edit: BranchEdit) -> Result<(), Error> {
                $(self.$i.branch(edit)?;)+
                Ok(())
            }

            fn checksum(&mut self, frame: u64) -> Result<u64, Error> {
                Ok(Checksum::START$(.and(self.$i.checksum(frame)?))+.0)
            }

            fn discard_before(&mut self, frame: u64) {
                $(self.$i.discard_before(frame);)+
            }

            fn clear(&mut self) {
                $(self.$i.clear();)+
            }

            fn footprint(&self) -> Footprint {
                [$(self.$i.footprint()),+].into_iter().sum()
            }

            fn check(&self, state: &Self::State<'_>) -> Result<(), Error> {
                $(self.$i.check(&state.$i)?;)+
                Ok(())
            }

            fn verify_history(&self, range: Option<RangeInclusive<u64>>) -> Result<(), Error> {
                $(self.$i.verify_history(range.clone())?;)+
                Ok(())
            }

            fn undo_record(&mut self, newest: Option<u64>) {
                $(self.$i.undo_record(newest);)+
            }

            fn bytes_to_reserve(&self, frames: usize, load: Load) -> usize {
                0_usize $(.saturating_add(self.$i.bytes_to_reserve(frames, load)))+
            }

            fn configure(&mut self, retention: Retention) {
                $(self.$i.configure(retention);)+
            }

            fn reserve(&mut self, state: &mut Self::State<'_>, frames: usize, load: Load) {
                $(self.$i.reserve(&mut state.$i, frames, load);)+
            }

            fn prepare(&mut self, state: &mut Self::State<'_>, frame: u64) {
                $(self.$i.prepare(&mut state.$i, frame);)+
            }

            fn pause(&mut self, state: &mut Self::State<'_>) {
                $(self.$i.pause(&mut state.$i);)+
            }

            fn resume(&mut self, state: &mut Self::State<'_>, playhead: Playhead<'_>) {
                let members: &mut [&mut dyn Member] = &mut [$(&mut (&mut self.$i, &mut state.$i)),+];
                $(call(members, ($i, true), Method::Resume, playhead);)+
            }

            fn compare(
                &mut self,
                state: &mut Self::State<'_>,
                playhead: Playhead<'_>,
            ) -> Option<Divergence> {
                call_in_turn([$(&mut (&mut self.$i, &mut state.$i)),+], Method::Compare, playhead)
            }

            fn report(&self, report: &mut MemoryReport) {
                $(self.$i.report(report);)+
            }

            #[cfg(feature = "file")]
            fn file_parts(&mut self, parts: &mut crate::format::Parts<'_>) {
                $(self.$i.file_parts(parts);)+
            }

            #[cfg(feature = "file")]
            fn loaded(&mut self, state: &mut Self::State<'_>, range: RangeInclusive<u64>) {
                $(self.$i.loaded(&mut state.$i, range.clone());)+
            }

            fn handles(&self) -> Handles<'_> {
                if $(self.$i.handles().is_empty())&&+ { Handles::default() } else { Handles::new(self) }
            }
        }
    };
}

tuple_timeline!([]
    (A 0) (B 1) (C 2) (D 3) (E 4) (F 5) (G 6) (H 7)
    (I 8) (J 9) (K 10) (L 11) (M 12) (N 13) (O 14) (P 15)
);
