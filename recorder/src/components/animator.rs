use super::lerp::lerp;
use crate::Recordable;

/// Where a character is in its animations: `LAYERS` layers that each play a state `S`, and
/// `PARAMETERS` numbers for the game to choose states by.
///
/// `S` is whatever names a state in the game, usually an enum that derives `Recordable`.
///
/// ```
/// use recorder::components::{Animation, Animator};
///
/// let mut animator: Animator = Animator::new([Animation::looping("idle", 2.0)]);
/// animator.layers[0].cross_fade(Animation::looping("run", 0.5), 0.5);
///
/// animator.advance(0.125);
/// let [(run, weight), _] = animator.layers[0].weights().collect::<Vec<_>>()[..] else { panic!() };
/// assert_eq!((run.state, run.time, weight), ("run", 0.25, 0.25));
///
/// animator.advance(0.375);
/// assert!(animator.layers[0].fade.is_none());
/// ```
#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
#[record(bound = "S: Recordable + Copy + PartialEq")]
pub struct Animator<S = &'static str, const LAYERS: usize = 1, const PARAMETERS: usize = 0> {
    /// The layers, from the base up.
    pub layers: [Layer<S>; LAYERS],
    /// The game's own inputs to its choice of states, such as a running speed.
    pub parameters: [f32; PARAMETERS],
    /// A factor on the time of all layers.
    pub speed: f32,
}

/// One layer of an [`Animator`].
#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
#[record(blend = Self::between, bound = "S: Recordable + Copy + PartialEq")]
#[non_exhaustive]
pub struct Layer<S> {
    /// What it plays, or is fading to.
    pub animation: Animation<S>,
    /// The cross-fade in progress.
    pub fade: Option<CrossFade<S>>,
    /// How much the layer counts, from 0 to 1.
    pub weight: f32,
}

/// A state, and how far it has played.
#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
#[record(blend = Self::between, bound = "S: Recordable + Copy + PartialEq")]
#[non_exhaustive]
pub struct Animation<S> {
    /// The state.
    pub state: S,
    /// The normalized time: 0 at the start, and 1 at the end.
    pub time: f32,
    /// The length in seconds.
    pub duration: f32,
    /// Whether it starts again at the end, or else stays there.
    pub looping: bool,
}

/// An animation on its way out.
#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
#[record(bound = "S: Recordable + Copy + PartialEq")]
#[non_exhaustive]
pub struct CrossFade<S> {
    /// The animation, which plays on while it fades.
    pub from: Animation<S>,
    /// How far the fade is, from 0 to 1.
    pub progress: f32,
    /// The length of the fade in seconds.
    pub duration: f32,
}

impl<S: Copy, const LAYERS: usize, const PARAMETERS: usize> Animator<S, LAYERS, PARAMETERS> {
    /// An animator with one of `animations` on each layer, at full weight.
    pub fn new(animations: [Animation<S>; LAYERS]) -> Self {
        let layers = animations.map(|animation| Layer { animation, fade: None, weight: 1.0 });
        Self { layers, parameters: [0.0; PARAMETERS], speed: 1.0 }
    }

    /// Moves every animation and cross-fade on by `seconds` of game time.
    pub fn advance(&mut self, seconds: f32) {
        let seconds = seconds * self.speed;
        for layer in &mut self.layers {
            layer.animation.advance(seconds);
            if let Some(fade) = &mut layer.fade {
                fade.from.advance(seconds);
                fade.progress += seconds.abs() / fade.duration;
            }
            layer.fade = layer.fade.filter(|fade| fade.progress < 1.0);
        }
    }
}

impl<S: Copy> Layer<S> {
    /// Switches to `animation` at once.
    pub fn play(&mut self, animation: Animation<S>) {
        (self.animation, self.fade) = (animation, None);
    }

    /// Switches to `animation` over `seconds`. A fade in progress is cut short.
    pub fn cross_fade(&mut self, animation: Animation<S>, seconds: f32) {
        let fade = CrossFade { from: self.animation, progress: 0.0, duration: seconds };
        (self.animation, self.fade) = (animation, (seconds > 0.0).then_some(fade));
    }

    /// The one or two animations to show, with blend weights that add up to the layer's.
    pub fn weights(&self) -> impl Iterator<Item = (&Animation<S>, f32)> {
        let progress = self.fade.as_ref().map_or(1.0, |fade| fade.progress);
        let fading = self.fade.as_ref().map(|fade| (&fade.from, self.weight * (1.0 - progress)));
        core::iter::once((&self.animation, self.weight * progress)).chain(fading)
    }

    fn between(from: &Self, to: &Self, fraction: f32) -> Self
    where
        S: PartialEq,
    {
        let is_same_state = from.animation.state == to.animation.state;
        let fade = from.fade.map(|fade| match to.fade {
            Some(next) if is_same_state && next.progress >= fade.progress => CrossFade {
                from: Animation::between(&fade.from, &next.from, fraction),
                progress: lerp(fade.progress, next.progress, fraction),
                ..fade
            },
            None if is_same_state => {
                // No frame has where the old animation ended, but it ran the way of the new one.
                let played = to.animation.time - from.animation.time;
                let (mut old, left) = (fade.from, (1.0 - fade.progress) * fade.duration);
                old.advance(libm::copysignf(left * fraction, played - libm::roundf(played)));
                CrossFade { from: old, progress: lerp(fade.progress, 1.0, fraction), ..fade }
            }
            _ => fade,
        });
        let animation = Animation::between(&from.animation, &to.animation, fraction);
        Self { animation, fade, weight: lerp(from.weight, to.weight, fraction) }
    }
}

impl<S> Animation<S> {
    /// `state` from its start, repeating every `duration` seconds.
    pub const fn looping(state: S, duration: f32) -> Self {
        Self { state, time: 0.0, duration, looping: true }
    }

    /// `state` from its start, ending after `duration` seconds.
    pub const fn once(state: S, duration: f32) -> Self {
        Self { state, time: 0.0, duration, looping: false }
    }

    /// Whether it has reached its end, which one that loops never does.
    pub fn is_finished(&self) -> bool {
        !self.looping && self.time >= 1.0
    }

    fn advance(&mut self, seconds: f32) {
        let time = self.time + seconds / self.duration;
        if time.is_finite() {
            self.set_time(time);
        } else if !self.looping && self.duration == 0.0 {
            self.time = 1.0;
        }
    }

    fn set_time(&mut self, time: f32) {
        let wrapped = (time - libm::floorf(time)).min(1.0f32.next_down());
        self.time = if self.looping { wrapped } else { time.clamp(0.0, 1.0) };
    }

    fn between(from: &Self, to: &Self, fraction: f32) -> Self
    where
        S: Copy + PartialEq,
    {
        let (mut between, played) = (*from, to.time - from.time);
        if from.state == to.state {
            // Across the loop point, the short way is on through it. An animation that does not
            // loop can only have been restarted.
            let wraps = libm::roundf(played);
            let played = if from.looping {
                played - wraps
            } else if wraps < 0.0 {
                0.0
            } else {
                played
            };
            between.set_time(from.time + played * fraction);
        }
        between
    }
}
