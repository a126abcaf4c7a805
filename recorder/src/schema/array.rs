//! Arrays, element by element.

use super::{Codec, Difference, Feature, Hook, Layout, Mode, Next, Sink, Source, Stores};
use crate::Handles;

pub struct Array<S>(pub S);

impl<S> Array<S> {
    /// How many elements share a word, if they are narrow enough to.
    #[inline(always)]
    fn per_word<E>(&self) -> Option<usize>
    where
        S: Codec<E>,
    {
        (self.0.width() == 1 && self.0.bits() <= 16).then(|| (32 / self.0.bits()) as usize)
    }

    /// Calls `read` with the place of element `index`.
    #[inline(always)]
    fn at<E, R>(&self, index: usize, stored: Source<'_>, read: impl FnOnce(Source<'_>) -> R) -> R
    where
        S: Codec<E>,
    {
        let Some(per_word) = self.per_word() else {
            return read(stored.skip(index * self.0.width()));
        };
        let word =
            stored.skip(index / per_word).word() >> ((index % per_word) as u32 * self.0.bits());
        read(Source { words: &[word & ((1 << self.0.bits()) - 1)], lane: 0, ..stored })
    }
}

impl<E, S: Codec<E>, const N: usize> Codec<[E; N]> for Array<S> {
    #[inline(always)]
    fn width(&self) -> usize {
        self.per_word().map_or(N * self.0.width(), |per_word| N.div_ceil(per_word))
    }

    fn describe(&self, layout: &mut Layout) {
        match self.per_word() {
            Some(per_word) => layout.numbers(N.div_ceil(per_word)),
            None => (0..N).for_each(|_| self.0.describe(layout)),
        }
    }

    #[inline(always)]
    fn has(&self, feature: Feature<'_>, depth: u8) -> bool {
        self.0.has(feature, depth)
    }

    #[inline(always)]
    fn differs(&self, value: &[E; N], stored: Source<'_>) -> u32 {
        let mut differs = 0;
        for (index, element) in value.iter().enumerate() {
            differs |= self.at(index, stored, |stored| self.0.differs(element, stored));
        }
        differs
    }

    #[inline(always)]
    fn store(&self, value: &[E; N], mut sink: Sink<'_>) {
        let Some(per_word) = self.per_word() else {
            for (index, element) in value.iter().enumerate() {
                self.0.store(element, sink.skip(index * self.0.width()));
            }
            return;
        };
        for (lane, elements) in (sink.lane..).zip(value.chunks(per_word)) {
            let mut packed = 0;
            for (index, element) in (0..).zip(elements) {
                let mut words = [0];
                let one = Sink { words: &mut words, lane: 0, is_fresh: true, ..sink.skip(0) };
                self.0.store(element, one);
                packed |= words[0] << (index * self.0.bits());
            }
            sink.words[lane] = packed;
        }
    }

    #[inline(always)]
    fn load(&self, value: &mut [E; N], stored: Source<'_>, mode: Mode) -> bool {
        let mut changed = false;
        for (index, element) in value.iter_mut().enumerate() {
            changed |= self.at(index, stored, |stored| self.0.load(element, stored, mode));
        }
        changed
    }

    #[inline(always)]
    fn load_between(&self, value: &mut [E; N], stored: Source<'_>, next: Next<'_>) -> bool {
        if self.per_word().is_some() {
            return self.load(value, stored, Mode::Seek);
        }
        let mut changed = false;
        for (index, element) in value.iter_mut().enumerate() {
            changed |= self.0.load_between(element, stored.skip(index * self.0.width()), next);
        }
        changed
    }

    #[inline(always)]
    fn build(&self, stored: Source<'_>) -> Option<[E; N]> {
        let element = |index| self.at(index, stored, |stored| self.0.build(stored));
        if !self.0.has(Feature::Pool, 0) && !self.0.has(Feature::Kept, 0) {
            return Some(core::array::from_fn(|index| element(index).expect("words always build")));
        }
        // `try_from_fn` is not stable yet.
        let built: [Option<E>; N] = core::array::from_fn(element);
        built.iter().all(Option::is_some).then(|| built.map(Option::unwrap))
    }

    #[inline]
    fn same(&self, a: &[E; N], b: &[E; N]) -> bool {
        a.iter().zip(b).all(|(a, b)| self.0.same(a, b))
    }

    #[inline(always)]
    fn assign(&self, value: &mut [E; N], from: &mut [E; N], mode: Mode) -> bool {
        let mut changed = false;
        for (element, from) in value.iter_mut().zip(from) {
            changed |= self.0.assign(element, from, mode);
        }
        changed
    }

    fn map_handles(&self, value: &mut [E; N], handles: &Handles<'_>) {
        value.iter_mut().for_each(|element| self.0.map_handles(element, handles));
    }

    fn heap(&self, value: &[E; N]) -> usize {
        value.iter().map(|element| self.0.heap(element)).sum()
    }

    fn hook(&self, value: &mut [E; N], hook: Hook) {
        value.iter_mut().for_each(|element| self.0.hook(element, hook));
    }

    fn keep(&self, value: &[E; N], row: u32, lane: usize, stores: &mut Stores) {
        for (index, element) in value.iter().enumerate() {
            self.0.keep(element, row, lane + index * self.0.width(), stores);
        }
    }

    fn explain(&self, recorded: &[E; N], repeated: &[E; N]) -> Option<Difference> {
        explain_elements(&self.0, recorded.iter().zip(repeated))
    }
}

pub(super) fn explain_elements<'a, E: 'a>(
    element: &impl Codec<E>,
    pairs: impl Iterator<Item = (&'a E, &'a E)>,
) -> Option<Difference> {
    pairs.enumerate().find_map(|(index, (recorded, repeated))| {
        Some(element.explain(recorded, repeated)?.within(format_args!("[{index}]")))
    })
}
