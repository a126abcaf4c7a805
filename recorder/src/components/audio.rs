use crate::Recordable;

/// What a sound is doing, so that it can go on from the right place after a rewind. `C` is
/// whatever names a clip in the game.
///
/// It is not playing while time is paused, and plays again on resume if it did at that frame.
///
/// ```
/// use recorder::components::AudioSource;
///
/// let mut music = AudioSource::new("theme");
/// music.pitch = 2.0;
/// music.advance(0.25);
/// assert_eq!(music.position, 0.5);
/// ```
#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
#[record(on_pause = Self::fall_silent, blend = Self::between, bound = "C: Recordable + Copy + PartialEq")]
pub struct AudioSource<C = &'static str> {
    /// The clip.
    pub clip: C,
    /// How far into the clip it is, in seconds.
    pub position: f64,
    /// As a factor of the amplitude.
    pub volume: f32,
    /// As a factor of the playback rate.
    pub pitch: f32,
    /// Whether it plays.
    #[record(resume_only)]
    pub playing: bool,
}

impl<C> AudioSource<C> {
    /// Playing `clip` from its start.
    pub const fn new(clip: C) -> Self {
        Self { clip, position: 0.0, volume: 1.0, pitch: 1.0, playing: true }
    }

    /// Moves the position on by `seconds` of game time, if it is playing.
    pub fn advance(&mut self, seconds: f32) {
        if self.playing {
            self.position += f64::from(seconds) * f64::from(self.pitch);
        }
    }

    fn fall_silent(&mut self) {
        self.playing = false;
    }

    fn between(from: &Self, to: &Self, fraction: f32) -> Self
    where
        C: Copy + PartialEq,
    {
        if from.clip != to.clip {
            return *from;
        }
        // Going against the pitch is a loop or a restart, not a sweep through the clip.
        let played = to.position - from.position;
        let played = if played * f64::from(from.pitch) < 0.0 { 0.0 } else { played };
        Self {
            position: from.position + played * f64::from(fraction),
            volume: super::lerp::lerp(from.volume, to.volume, fraction),
            pitch: super::lerp::lerp(from.pitch, to.pitch, fraction),
            ..*from
        }
    }
}
