//! The [tape](crate::tape) as an effect for kira 0.12.

use alloc::boxed::Box;

use kira_012::Frame;
use kira_012::effect::{Effect, EffectBuilder};
use kira_012::info::Info;

use crate::tape::{Remote, Tape, TapeError, TapeSettings};

/// Puts a tape on a mixer track. Its handle is the tape's [`Remote`].
///
/// On the main track it rewinds everything. Put it on a sub-track to leave the sounds of a menu
/// alone.
///
/// ```
/// # use kira_012 as kira;
/// use kira::backend::mock::MockBackend;
/// use kira::{AudioManager, AudioManagerSettings};
/// use recorder::kira::TapeBuilder;
/// use recorder::tape::TapeSettings;
/// use recorder::{FixedTimestep, PlaybackController, Recorder};
///
/// let tape = TapeBuilder::new(TapeSettings::new(&FixedTimestep::new(60)?))?;
/// let mut settings = AudioManagerSettings::<MockBackend>::default();
/// let mut remote = settings.main_track_builder.add_effect(tape);
/// let _audio = AudioManager::new(settings).expect("the mock needs no device");
///
/// let mut playback = PlaybackController::new(Recorder::new());
/// playback.update(&mut 0_u32)?;
/// assert_eq!(remote.follow(&playback), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// kira takes no error from an effect, so a cutoff too high for the device is lowered to fit. If
/// the device changes its sample rate, the tape is erased and keeps its memory, which holds fewer
/// seconds at a rate above 48 kHz and above the first one.
#[derive(Debug)]
pub struct TapeBuilder {
    tape: Tape,
    remote: Remote,
}

/// kira names the real rate only when it is too late to report an error.
const LIKELY_RATE: u32 = 48_000;

impl TapeBuilder {
    /// Checks `settings` and allocates the tape.
    ///
    /// # Errors
    /// Those of [`Tape::new`] for 48 kHz stereo.
    pub fn new(settings: TapeSettings) -> Result<Self, TapeError> {
        let (mut tape, remote) = Tape::new(settings, LIKELY_RATE, 2)?;
        tape.erase_and_reserve(LIKELY_RATE).map(|()| Self { tape, remote })
    }
}

impl EffectBuilder for TapeBuilder {
    type Handle = Remote;

    fn build(self) -> (Box<dyn Effect>, Remote) {
        (Box::new(TapeEffect(self.tape)), self.remote)
    }
}

/// With the feature `bevy-kira-audio-027`, for `AudioTrack::add_effect`. Spawn the [`Remote`] that
/// it returns, and the Bevy plugin keeps it informed.
#[cfg(feature = "bevy-kira-audio-027")]
impl bevy_kira_audio::effect::AudioEffect for TapeBuilder {
    type Handle = Remote;

    fn build_effect(self) -> (Box<dyn Effect>, Remote) {
        self.build()
    }
}

struct TapeEffect(Tape);

impl Effect for TapeEffect {
    // Runs on the thread that creates the track, so it may allocate.
    fn init(&mut self, sample_rate: u32, _internal_buffer_size: usize) {
        // Without the memory, the tape stays shorter.
        self.0.erase_and_reserve(sample_rate).ok();
        self.on_change_sample_rate(sample_rate);
    }

    fn on_change_sample_rate(&mut self, sample_rate: u32) {
        // No device has a rate that is refused, and an effect has nobody to tell.
        self.0.set_sample_rate(sample_rate).ok();
    }

    fn process(&mut self, input: &mut [Frame], _dt: f64, _info: &Info) {
        let mut samples = [[0.0; 2]; 256];
        for frames in input.chunks_mut(samples.len()) {
            let samples = &mut samples[..frames.len()];
            samples.iter_mut().zip(&*frames).for_each(|(to, it)| *to = [it.left, it.right]);
            // Only a block of an odd length is refused.
            self.0.process(samples.as_flattened_mut()).ok();
            frames.iter_mut().zip(samples).for_each(|(to, it)| [to.left, to.right] = *it);
        }
    }
}
