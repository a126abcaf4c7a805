//! The functions that `web/plugin.js` and `web/storage.js` give to the game.

#![allow(unsafe_code)]

// SAFETY: the plugin defines each of these with these parameters, and none calls back into the
// game. Those marked safe pass only numbers, so they cannot touch the game's memory.
#[link(wasm_import_module = "env")]
unsafe extern "C" {
    /// 0 until the first click or key.
    pub safe fn audio_sample_rate() -> u32;
    pub safe fn audio_frames_wanted() -> u32;
    /// Lets scripts on the page, such as the browser test, see what the game is doing.
    pub safe fn publish_state(
        player_x: f32,
        player_y: f32,
        playhead: f64,
        is_playback: bool,
        room: u32,
        has_notice: bool,
    );
    fn audio_queue(samples: *const f32, len: usize);
    safe fn save_len() -> usize;
    fn save_read(to: *mut u8, len: usize);
    fn save_write(bytes: *const u8, len: usize, is_new: bool) -> bool;
    fn file_download(name: *const u8, name_len: usize, bytes: *const u8, len: usize);
}

/// Plays interleaved samples after those that are queued already.
pub fn queue_stereo(samples: &[f32]) {
    // SAFETY: the plugin only reads `len` floats from the pointer, and copies them before it returns.
    unsafe { audio_queue(samples.as_ptr(), samples.len()) }
}

/// The save that the page found when it was loaded.
pub fn stored() -> Vec<u8> {
    let mut file = vec![0; save_len()];
    // SAFETY: the plugin only writes `len` bytes to the pointer.
    unsafe { save_read(file.as_mut_ptr(), file.len()) };
    file
}

/// Appends to the save, or replaces it if it `is_new`. Tells whether the page can still store any.
pub fn store(bytes: &[u8], is_new: bool) -> bool {
    // SAFETY: the plugin only reads `len` bytes from the pointer, and copies them before it returns.
    unsafe { save_write(bytes.as_ptr(), bytes.len(), is_new) }
}

/// Has the browser download a file.
pub fn download(name: &str, file: &[u8]) {
    // SAFETY: the plugin only reads that many bytes from each pointer, and copies them before it returns.
    unsafe { file_download(name.as_ptr(), name.len(), file.as_ptr(), file.len()) }
}
