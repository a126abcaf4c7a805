//! The functions that `web/plugin.js` gives to the game.

#![allow(unsafe_code)]

// SAFETY: the plugin defines each of these with these parameters, and none calls back into the
// game. Those marked safe pass only numbers, so they cannot touch the game's memory.
#[link(wasm_import_module = "env")]
unsafe extern "C" {
    /// 0 until the first click or key.
    pub safe fn audio_sample_rate() -> u32;
    pub safe fn audio_frames_wanted() -> u32;
    /// Lets scripts on the page, such as the browser test, see what the game is doing.
    pub safe fn publish_state(player_x: f32, player_y: f32, playhead: f64, is_playback: bool);
    fn audio_queue(samples: *const f32, len: usize);
}

/// Plays interleaved samples after those that are queued already.
pub fn queue_stereo(samples: &[f32]) {
    // SAFETY: the plugin only reads `len` floats from the pointer, and copies them before it returns.
    unsafe { audio_queue(samples.as_ptr(), samples.len()) }
}
