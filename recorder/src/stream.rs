//! The two ends of a stream: the controller's feed, and the writer that the game may give a thread.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;
use std::io::{self, Write};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::format::{Error, FileWriter, Result, Step};

/// A step waits this long for its chunk to end, and then this long for that to be written.
const LONGEST_CHUNK: Duration = Duration::from_secs(2);
const LONGEST_COMPRESSION: Duration = Duration::from_secs(1);

/// Waking a thread costs the game more than most steps do. So it looks for itself this often, unless
/// this many bytes wait.
const PAUSE: Duration = Duration::from_millis(100);
const WORTH_WAKING: usize = 1 << 20;

/// Beyond this many waiting bytes, the game waits for the thread, or the stream gives up.
const MOST_WAITING: usize = 1 << 27;
const MOST_SPARE: usize = 16;

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
}

#[derive(Default)]
struct Queue {
    steps: VecDeque<Step>,
    bytes: usize,
    /// Steps that have been written, for their memory.
    spare: Vec<Step>,
    /// Whether either end has let go.
    is_closed: bool,
    has_thread: bool,
    failure: Option<Error>,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn close(&self) {
        self.lock().is_closed = true;
        self.changed.notify_all();
    }
}

pub(crate) struct Feed(Arc<Shared>);

impl Feed {
    pub fn open<W: Write>(file: W, writer: FileWriter) -> (Self, Stream<W>) {
        let (shared, (open_for, ended_for)) = (Arc::<Shared>::default(), Default::default());
        let stream = Stream {
            shared: shared.clone(),
            file: Some(file),
            writer: Some(writer),
            has_failed: false,
            open_for,
            ended_for,
            pieces: 0,
        };
        (Self(shared), stream)
    }

    /// Takes `step`, and leaves an empty one. Tells whether the stream goes on.
    pub fn send(&self, step: &mut Step) -> Result<bool> {
        let is_busy =
            |queue: &mut Queue| queue.bytes > MOST_WAITING && queue.has_thread && !queue.is_closed;
        let mut queue = self
            .0
            .changed
            .wait_while(self.0.lock(), is_busy)
            .unwrap_or_else(PoisonError::into_inner);
        if queue.is_closed {
            return Ok(false);
        } else if queue.bytes > MOST_WAITING {
            return Err(Error::FellBehind);
        }
        let (before, spare) = (queue.bytes, queue.spare.pop().unwrap_or_default());
        queue.bytes += step.bytes();
        queue.steps.push_back(core::mem::replace(step, spare));
        if queue.has_thread && (before..queue.bytes).contains(&WORTH_WAKING) {
            self.0.changed.notify_all();
        }
        Ok(true)
    }

    pub fn is_open(&self) -> bool {
        !self.0.lock().is_closed
    }

    pub fn fail(&self, error: Error) {
        self.0.lock().failure = Some(error);
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// Compresses and writes what a controller [streams](crate::PlaybackController::stream). Either give it
/// a thread, to [`run`](Self::run) on, or call [`write`](Self::write) in each frame. A step is then in
/// the file within three seconds, and [`recover`](crate::PlaybackController::recover) loads whatever a
/// crash leaves of that.
///
/// ```
/// use recorder::{PlaybackController, Recorder};
///
/// let mut playback = PlaybackController::new(Recorder::new());
/// let stream = playback.stream(Vec::new())?;
/// let thread = std::thread::spawn(|| stream.run());
///
/// (0..100).try_for_each(|mut score| playback.update(&mut score))?;
/// playback.end_stream();
/// let file = thread.join().unwrap()?;
///
/// let mut score = 0;
/// playback.load(&mut score, &file[..])?;
/// assert_eq!(score, 99);
/// # Ok::<(), recorder::file::Error>(())
/// ```
///
/// After an error it has ended, the game plays on, and the file can be recovered. Dropping it
/// [finishes](Self::finish) the file, with no word of an error.
#[must_use = "nothing is written unless it is given time"]
pub struct Stream<W: Write> {
    shared: Arc<Shared>,
    /// It has this until it gives it back.
    file: Option<W>,
    /// `None` once it has finished or failed.
    writer: Option<FileWriter>,
    has_failed: bool,
    /// How long the open chunk has had a step, and how long ago the one before it ended.
    open_for: Duration,
    ended_for: Duration,
    /// The pieces that that one had.
    pieces: usize,
}

impl<W: Write> Stream<W> {
    /// Does a frame's share of the work, for a game without threads. `elapsed` is the time since the
    /// last call.
    ///
    /// # Errors
    /// [`Error::Io`], and what kept the controller from going on: [`Error::Unsaveable`],
    /// [`Error::TooLarge`] or [`Error::FellBehind`].
    pub fn write(&mut self, elapsed: Duration) -> core::result::Result<(), Error> {
        let Some(writer) = &self.writer else { return self.outcome() };
        self.open_for = if writer.has_open_chunk() {
            self.open_for.saturating_add(elapsed)
        } else {
            Duration::ZERO
        };
        self.ended_for = self.ended_for.saturating_add(elapsed);
        self.work(|this, writer, file| {
            if let Some(late) = this.open_for.checked_sub(LONGEST_CHUNK) {
                writer.end_chunk(file)?;
                this.note_end(writer, late);
            }
            // A chunk is written by the time that it is due, or that the next is full.
            let due = this.ended_for.div_duration_f64(LONGEST_COMPRESSION).max(writer.fullness());
            let left = ((1.0 - due) * this.pieces as f64) as usize;
            writer.compress(file, writer.pieces().saturating_sub(left))
        })
    }

    /// Writes all that the controller has captured, at once. Call it before the game waits for long, as
    /// one with turns does, or is suspended.
    ///
    /// # Errors
    /// As for [`write`](Self::write).
    pub fn flush(&mut self) -> core::result::Result<(), Error> {
        self.work(|_, writer, file| writer.flush(file))
    }

    /// Writes until the controller ends the stream, and returns the finished file. Call it on a thread of
    /// its own. If that falls 128 MiB behind, updates wait for it.
    ///
    /// # Errors
    /// As for [`write`](Self::write).
    pub fn run(mut self) -> core::result::Result<W, Error> {
        let mut last = Instant::now();
        self.shared.lock().has_thread = true;
        while self.writer.is_some() {
            let is_idle = |queue: &mut Queue| queue.bytes <= WORTH_WAKING && !queue.is_closed;
            drop(self.shared.changed.wait_timeout_while(self.shared.lock(), PAUSE, is_idle));
            // There is no frame to spare here.
            self.ended_for = LONGEST_COMPRESSION;
            self.write(core::mem::replace(&mut last, Instant::now()).elapsed())?;
        }
        self.finish()
    }

    /// Ends the stream with what the controller has captured so far, and returns the finished file.
    ///
    /// # Errors
    /// As for [`write`](Self::write).
    pub fn finish(mut self) -> core::result::Result<W, Error> {
        self.shared.close();
        self.flush()?;
        Ok(self.file.take().expect("only this takes the file"))
    }

    /// Whether nothing more will be added to the file: after an error, a load, or any other end.
    #[must_use]
    pub fn has_ended(&self) -> bool {
        self.shared.lock().is_closed
    }

    fn outcome(&self) -> Result {
        if self.has_failed {
            Err(io::Error::other("this stream has failed before").into())
        } else {
            Ok(())
        }
    }

    fn note_end(&mut self, writer: &FileWriter, ago: Duration) {
        (self.open_for, self.ended_for, self.pieces) = (Duration::ZERO, ago, writer.pieces());
    }

    /// Takes the steps that wait, and does `more`. If the stream is closed, it finishes the file instead.
    fn work(
        &mut self,
        more: impl FnOnce(&mut Self, &mut FileWriter, &mut dyn Write) -> Result,
    ) -> Result {
        let Some((mut writer, mut file)) =
            self.writer.take().and_then(|it| Some((it, self.file.take()?)))
        else {
            return self.outcome();
        };
        let is_closed = self.shared.lock().is_closed;
        let mut done = self.take_steps(&mut writer, &mut file);
        done = done.and_then(|()| match is_closed.then(|| self.shared.lock().failure.take()) {
            // Without its end, the file tells that frames are missing.
            Some(Some(failure)) => writer.flush(&mut file).and(Err(failure)),
            Some(None) => writer.finish(&mut file),
            None => more(self, &mut writer, &mut file),
        });
        (self.file, self.has_failed) = (Some(file), done.is_err());
        self.writer = (!is_closed && done.is_ok()).then_some(writer);
        if self.has_failed {
            self.shared.close();
            self.shared.lock().steps.clear();
        }
        done
    }

    fn take_steps(&mut self, writer: &mut FileWriter, file: &mut dyn Write) -> Result {
        let count = self.shared.lock().steps.len();
        for _ in 0..count {
            let Some(mut step) = self.shared.lock().steps.pop_front() else { break };
            writer.add(file, &step)?;
            if step.is_first || !writer.has_open_chunk() {
                self.note_end(writer, Duration::ZERO);
            }
            let bytes = step.bytes();
            step.clear();
            let mut queue = self.shared.lock();
            if queue.bytes > MOST_WAITING {
                self.shared.changed.notify_all();
            }
            queue.bytes -= bytes;
            if queue.spare.len() < MOST_SPARE {
                queue.spare.push(step);
            }
        }
        Ok(())
    }
}

impl<W: Write> Drop for Stream<W> {
    fn drop(&mut self) {
        self.shared.close();
        if !std::thread::panicking() {
            _ = self.flush();
        }
    }
}

impl<W: Write> fmt::Debug for Stream<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("has_ended", &self.has_ended()).finish_non_exhaustive()
    }
}
