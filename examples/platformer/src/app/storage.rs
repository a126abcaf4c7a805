//! Where the one save is kept: in a file on the desktop, and in a browser in its IndexedDB. Also a copy of the
//! history among the player's downloads.

use recorder::file::{Error, Stream};

pub use place::{Save, download, read, start};

#[cfg(not(target_arch = "wasm32"))]
mod place {
    use std::path::PathBuf;
    use std::{fs, io};

    use super::{Error, Stream};

    pub type Save = Stream<fs::File>;

    fn path() -> io::Result<PathBuf> {
        let folder = dirs::data_dir().ok_or(io::ErrorKind::NotFound)?.join("second-thoughts");
        fs::create_dir_all(&folder)?;
        Ok(folder.join("save.rec"))
    }

    pub fn read() -> Option<Vec<u8>> {
        path().and_then(fs::read).ok()
    }

    pub fn start(playback: &mut platformer::Playback) -> Result<Save, Error> {
        playback.stream_to_path(path()?)
    }

    /// It replaces no file. Returns where it is.
    pub fn download(playback: &mut platformer::Playback, name: &str) -> Result<String, Error> {
        let folder = dirs::download_dir().filter(|it| it.is_dir()).unwrap_or_default();
        let mut path = folder.join(format!("{name}.rec"));
        for number in 2.. {
            if !path.exists() {
                break;
            }
            path = folder.join(format!("{name}-{number}.rec"));
        }
        playback.save_to_path(&path).map(|()| path.display().to_string())
    }
}

#[cfg(target_arch = "wasm32")]
mod place {
    use std::io;

    use super::{Error, Stream};
    use crate::app::browser;

    pub type Save = Stream<Database>;

    /// The page stores all that a frame writes in one transaction, so the old save goes only when the
    /// new one has the history so far.
    pub struct Database {
        is_new: bool,
    }

    impl io::Write for Database {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            match browser::store(bytes, std::mem::take(&mut self.is_new)) {
                true => Ok(bytes.len()),
                false => Err(io::Error::other("the browser stores nothing for this page")),
            }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    pub fn read() -> Option<Vec<u8>> {
        Some(browser::stored()).filter(|file| !file.is_empty())
    }

    pub fn start(playback: &mut platformer::Playback) -> Result<Save, Error> {
        playback.stream(Database { is_new: true })
    }

    pub fn download(playback: &mut platformer::Playback, name: &str) -> Result<String, Error> {
        let mut file = Vec::new();
        playback.save(&mut file)?;
        browser::download(&format!("{name}.rec"), &file);
        Ok("your downloads".into())
    }
}
