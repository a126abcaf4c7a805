//! A game and an audio device on one thread.

use recorder::tape::{Cue, Remote, Tape, TapeSettings};
use recorder::{FixedTimestep, PlaybackController, Recorder};

pub fn settings() -> TapeSettings {
    TapeSettings::new(&FixedTimestep::new(60).unwrap())
        .with_length(std::time::Duration::from_secs(20))
}

pub struct Rig {
    pub playback: PlaybackController<Recorder<u32>>,
    /// A function of the music's time.
    pub music: Box<dyn Fn(f64) -> f32>,
    /// The left channel of all that was rendered.
    pub heard: Vec<f32>,
    pub cues: Vec<Cue>,
    /// Seconds of audio per second of the game.
    pub audio_clock: f64,
    tape: Tape,
    remote: Remote,
    sample_rate: f64,
    channels: usize,
    block: Vec<f32>,
    time: f64,
    owed: f64,
}

impl Rig {
    /// 48 kHz stereo, with one block per tick.
    pub fn new(music: impl Fn(f64) -> f32 + 'static) -> Self {
        Self::with(settings(), (48_000, 2, 800), music)
    }

    pub fn with(
        settings: TapeSettings,
        (sample_rate, channels, block): (u32, u16, usize),
        music: impl Fn(f64) -> f32 + 'static,
    ) -> Self {
        let (tape, remote) = Tape::new(settings, sample_rate, channels).unwrap();
        Self {
            playback: PlaybackController::new(Recorder::new()),
            music: Box::new(music),
            heard: Vec::new(),
            cues: Vec::new(),
            audio_clock: 1.0,
            tape,
            remote,
            sample_rate: sample_rate.into(),
            channels: channels.into(),
            block: vec![0.0; block * usize::from(channels)],
            time: 0.0,
            owed: 0.0,
        }
    }

    pub fn live(&mut self, ticks: u32) -> &[f32] {
        self.playback.resume(&mut 0).unwrap();
        self.run(ticks)
    }

    pub fn play(&mut self, speed: f64, ticks: u32) -> &[f32] {
        self.playback.play(&mut 0, speed).unwrap();
        self.run(ticks)
    }

    pub fn seek(&mut self, frame: u64) {
        self.playback.seek(&mut 0, frame).unwrap();
    }

    fn run(&mut self, ticks: u32) -> &[f32] {
        let start = self.heard.len();
        for _ in 0..ticks {
            self.playback.update(&mut 0).unwrap();
            if let Some(cue) = self.remote.follow(&self.playback) {
                self.time = cue.seconds;
                self.cues.push(cue);
            }
            self.render(1);
        }
        &self.heard[start..]
    }

    /// Lets the audio run for the time of `ticks`, whatever the game does.
    pub fn render(&mut self, ticks: u32) -> &[f32] {
        let start = self.heard.len();
        self.owed += f64::from(ticks) * self.audio_clock * self.sample_rate / 60.0;
        while self.owed > 0.0 {
            for sample in self.block.chunks_mut(self.channels) {
                let value = (self.music)(self.time);
                sample.fill(-value);
                sample[0] = value;
                self.time += 1.0 / self.sample_rate;
                self.owed -= 1.0;
            }
            let allocations = allocation_counter::measure(|| {
                self.tape.process(&mut self.block).unwrap();
            });
            assert_eq!((allocations.count_total, allocations.count_current), (0, 0));
            for sample in self.block.chunks(self.channels) {
                assert!(sample[1..].iter().all(|&right| right == -sample[0]), "channels mixed");
                self.heard.push(sample[0]);
            }
        }
        &self.heard[start..]
    }
}
