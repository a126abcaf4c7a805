//! A new file that takes the place of an old one at once.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

/// It is beside the old one until it is committed, and is removed if it is dropped before.
pub(crate) struct Replacement {
    file: NamedTempFile,
    path: PathBuf,
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

impl Replacement {
    pub fn of(path: &Path) -> io::Result<Self> {
        // A link stays a link, and the file keeps its permissions.
        let path = match fs::canonicalize(path) {
            Ok(path) => path,
            Err(_) => fs::canonicalize(folder_of(path))?.join(path.file_name().unwrap_or_default()),
        };
        let create = |path: &Path| File::create_new(path);
        let file = Builder::new().prefix(".saving-").make_in(folder_of(&path), create)?;
        if let Ok(old) = fs::metadata(&path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { file, path })
    }

    pub fn file(&mut self) -> &mut File {
        self.file.as_file_mut()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn commit(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist(&self.path)?;
        // The new name then survives a loss of power too. Not every system can sync a folder.
        _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}
