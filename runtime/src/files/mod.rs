//! The folder that `file:` reads from and `save_to` writes to.

#[cfg(feature = "files")]
mod folder;

use std::io;

use bytes::Bytes;
use futures_util::future::BoxFuture;

#[cfg(feature = "files")]
pub use folder::Folder;

use crate::advice::either;
use crate::upstream::Upload;

/// A folder that no path or link leads out of. It is a trait so that the rest of the runtime builds
/// where there is no file system.
pub trait Files: Send + Sync {
    /// Returns the file as an upload, whose placeholder changes when the file does.
    fn open(&self, path: &str) -> io::Result<Upload>;

    /// Returns the content of a file, or `None` if it has more than `limit` bytes.
    fn read(&self, path: &str, limit: usize) -> io::Result<Option<Vec<u8>>>;

    /// Returns the names in a folder, in order. Those of folders end in `/`.
    fn list(&self, path: &str) -> io::Result<Vec<String>>;

    /// Fails unless a file could be created at `path`, where there is none yet.
    fn check_new(&self, path: &str) -> io::Result<()>;

    fn create(&self, path: &str) -> io::Result<Box<dyn NewFile>>;
}

/// A file that is being written. It gets its name when it is committed, and is removed if it is
/// dropped before that.
pub trait NewFile: Send {
    fn write(&mut self, bytes: Bytes) -> BoxFuture<'_, io::Result<()>>;

    fn commit(self: Box<Self>) -> BoxFuture<'static, io::Result<()>>;
}

/// What a call that needs the folder is told where there is none.
pub fn no_folder() -> &'static str {
    either(
        "this server touches no files; whoever runs it can name a folder with `--files DIR`",
        "this server touches no files",
    )
}
