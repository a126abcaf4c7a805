//! Several timelines driven as one.

use super::{Load, Playhead, Retention, Timeline};
use crate::{Divergence, Error, Footprint, Handles, MemoryReport};

/// Calls a method on each timeline, with the handles that those before it changed. If those after
/// it change any, it is called again with them too. `$or` combines the results.
macro_rules! in_turn {
    ($all:ident.$method:ident($state:ident, $playhead:ident), $or:expr; $i:tt) => {
        $all.$i.$method(&mut $state.$i, $playhead)
    };
    ($all:ident.$method:ident($state:ident, $playhead:ident), $or:expr; $i:tt $($later:tt)+) => {{
        let mut own = $all.$i.$method(&mut $state.$i, $playhead);
        let passed_on = $playhead.after(&$all.$i);
        let others = in_turn!($all.$method($state, passed_on), $or; $($later)+);
        if $(!$all.$later.handles().is_empty())||+ {
            $(let $playhead = $playhead.after(&$all.$later);)+
            own = $all.$i.$method(&mut $state.$i, $playhead);
        }
        $or(own, others)
    }};
}

/// Resumes each timeline once, with the handles that all others changed.
macro_rules! resume_each {
    ($all:ident, $state:ident, $playhead:ident;) => {};
    ($all:ident, $state:ident, $playhead:ident; $i:tt $($later:tt)*) => {
        {
            $(let $playhead = $playhead.after(&$all.$later);)*
            $all.$i.resume(&mut $state.$i, $playhead);
        }
        #[allow(unused_variables)]
        let $playhead = $playhead.after(&$all.$i);
        resume_each!($all, $state, $playhead; $($later)*);
    };
}

macro_rules! tuple_timeline {
    ($($T:ident $i:tt),+) => {
        impl<$($T: Timeline),+> Timeline for ($($T,)+) {
            type State<'a> = ($($T::State<'a>,)+);

            fn record(&mut self, state: &mut Self::State<'_>, frame: u64) {
                $(self.$i.record(&mut state.$i, frame);)+
            }

            fn restore(&mut self, state: &mut Self::State<'_>, playhead: Playhead<'_>) {
                in_turn!(self.restore(state, playhead), |(), ()| (); $($i)+);
            }

            fn truncate_after(&mut self, frame: u64) {
                $(self.$i.truncate_after(frame);)+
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
                resume_each!(self, state, playhead; $($i)+);
            }

            fn compare(
                &mut self,
                state: &mut Self::State<'_>,
                playhead: Playhead<'_>,
            ) -> Option<Divergence> {
                in_turn!(self.compare(state, playhead), Option::or; $($i)+)
            }

            fn report(&self, report: &mut MemoryReport) {
                $(self.$i.report(report);)+
            }

            fn handles(&self) -> Handles<'_> {
                let all = [$(self.$i.handles()),+];
                all.into_iter().find(|handles| !handles.is_empty()).unwrap_or_default()
            }
        }
    };
}

tuple_timeline!(A 0);
tuple_timeline!(A 0, B 1);
tuple_timeline!(A 0, B 1, C 2);
tuple_timeline!(A 0, B 1, C 2, D 3);
tuple_timeline!(A 0, B 1, C 2, D 3, E 4);
tuple_timeline!(A 0, B 1, C 2, D 3, E 4, F 5);
tuple_timeline!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
tuple_timeline!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
