//! Keeping a recording in step with the history.

use alloc::boxed::Box;

use super::saving::Purpose;
use crate::controller::PlaybackController;
use crate::controller::capture::Inspection;
use crate::format::Error;
use crate::inspect::Recording;
use crate::timeline::Timeline;

impl<R: Timeline> PlaybackController<R> {
    /// The history as a [`Recording`], to ask questions of. That is a copy, which counts in no budget.
    ///
    /// The first call goes through every frame. From then on each update adds its changes, until
    /// [`stop_inspecting`](Self::stop_inspecting), a clear or a load. It works where a save would not: a field that cannot be saved is
    /// [opaque](crate::inspect::Value::Opaque), and a timeline that takes no part in files is left out.
    ///
    /// # Errors
    /// [`Error::TooLarge`], and [`Error::Playback`] if the controller refuses all calls just now.
    pub fn inspect(&mut self) -> Result<&Recording, Error> {
        self.feed_inspection(None);
        let new = || Box::new(Inspection { recording: Recording::new(), capture: None });
        let mut inspection = self.files.inspection.take().unwrap_or_else(new);
        if let (None, Some(range)) = (&inspection.capture, self.range()) {
            self.status.check_mode()?;
            self.recorder.verify_history(self.range())?;
            self.check_branching()?;
            let Inspection { recording, capture } = &mut *inspection;
            let take = &mut |step: &_| recording.add(step);
            *capture = Some(self.write_past(take, range.into_inner(), Purpose::Inspection)?);
            recording.set_metadata(&self.files.metadata);
        }
        Ok(&self.files.inspection.insert(inspection).recording)
    }

    /// Frees the copy that [`inspect`](Self::inspect) has made, and spares each update its work.
    pub fn stop_inspecting(&mut self) {
        if self.files.inspection.take().is_some() {
            self.stop_watching();
        }
    }

    pub(super) fn feed_inspection(&mut self, frame: Option<u64>) {
        let capture = self.files.inspection.iter().find_map(|it| it.capture.as_ref());
        let is_due = capture.is_some() && self.is_due(capture, frame);
        let Some(mut inspection) = self.files.inspection.take() else { return };
        let Inspection { recording, capture } = &mut *inspection;
        if let Some(capture) = capture.as_mut().filter(|_| is_due) {
            let playhead = self.notes().playhead;
            capture.output.shares_watches = self.files.stream.is_some();
            let fed = self.guarded(|this| this.take_step(capture, frame, playhead));
            // The next call to `inspect` starts anew, and meets the error if that is still there.
            if fed.and_then(|()| recording.add(&capture.output.step)).is_err() {
                return self.stop_watching();
            }
            capture.output.step.clear();
        }
        self.range().into_iter().for_each(|range| recording.discard_before(*range.start()));
        self.files.inspection = Some(inspection);
    }
}
