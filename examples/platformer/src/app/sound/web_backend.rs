//! A kira backend for a page that has no audio thread: it renders a little ahead in each frame.

use std::convert::Infallible;

use kira::backend::{Backend, Renderer};

use crate::app::browser;

const CHANNELS: u16 = 2;

pub struct WebBackend {
    renderer: Option<Renderer>,
    samples: Vec<f32>,
}

impl WebBackend {
    /// Tops up the page's queue of sound.
    pub fn render_ahead(&mut self) {
        let frames = browser::audio_frames_wanted() as usize;
        let Some(renderer) = self.renderer.as_mut().filter(|_| frames > 0) else { return };
        self.samples.resize(frames * usize::from(CHANNELS), 0.0);
        renderer.on_start_processing();
        renderer.process(&mut self.samples, CHANNELS);
        browser::queue_stereo(&self.samples);
    }
}

impl Backend for WebBackend {
    type Settings = ();
    type Error = Infallible;

    fn setup((): (), _internal_buffer_size: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self { renderer: None, samples: Vec::new() }, browser::audio_sample_rate()))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.renderer = Some(renderer);
        Ok(())
    }
}
