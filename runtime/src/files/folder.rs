//! A folder on disk, confined by cap-std.

use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use cap_std::fs::{Dir, File, OpenOptions};
use futures_util::future::BoxFuture;
use futures_util::{Stream, TryFutureExt, stream};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufWriter};

use super::{Files, NewFile};
use crate::upstream::Upload;

/// How much is read or written at once. Each such step is handed to another thread.
const CHUNK_BYTES: usize = 1 << 20;

pub struct Folder {
    dir: Arc<Dir>,
    /// Its absolute path, by which a model may know it too.
    path: PathBuf,
}

impl Folder {
    pub fn new(path: &Path) -> io::Result<Self> {
        let dir = Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
        Ok(Self { dir: dir.into(), path: std::path::absolute(path)? })
    }

    fn relative<'a>(&self, path: &'a str) -> &'a Path {
        Path::new(path).strip_prefix(&self.path).unwrap_or(Path::new(path))
    }
}

impl Files for Folder {
    fn open(&self, path: &str) -> io::Result<Upload> {
        let path = self.relative(path).to_owned();
        let metadata = open_regular(&self.dir, &path)?.metadata()?;
        let identity = format!("{path:?} {:?}", metadata.modified().ok());
        let name = file_name(&path);
        let dir = self.dir.clone();
        let open = move || chunks(open_regular(&dir, &path).map(File::into_std));
        Ok(Upload::identified(name, metadata.len(), &identity, open))
    }

    fn read(&self, path: &str, limit: usize) -> io::Result<Option<Vec<u8>>> {
        let file = open_regular(&self.dir, self.relative(path))?;
        let mut content = Vec::new();
        if file.metadata()?.len() > limit as u64 {
            return Ok(None);
        }
        file.take(limit as u64 + 1).read_to_end(&mut content)?;
        Ok(Some(content).filter(|content| content.len() <= limit))
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.dir.read_dir(Path::new(".").join(self.relative(path)))? {
            let entry = entry?;
            let slash = if entry.file_type()?.is_dir() { "/" } else { "" };
            names.push(format!("{}{slash}", entry.file_name().display()));
        }
        names.sort();
        Ok(names)
    }

    fn check_new(&self, path: &str) -> io::Result<()> {
        let path = self.relative(path);
        let goes_up = path.components().any(|part| part == std::path::Component::ParentDir);
        if goes_up
            || path.file_name().is_none()
            || path.as_os_str().as_encoded_bytes().ends_with(b"/")
        {
            return Err(io::Error::other("it must name a file inside the folder"));
        }
        match self.dir.symlink_metadata(path) {
            Ok(_) => Err(already_exists()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            Err(error) => Err(error),
        }
    }

    fn create(&self, path: &str) -> io::Result<Box<dyn NewFile>> {
        self.check_new(path)?;
        let temporary = PathBuf::from(format!(
            ".toolmill-{:016x}.part",
            getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?
        ));
        let file = create_new(&self.dir, &temporary)?.into_std();
        Ok(Box::new(Partial {
            writer: Some(BufWriter::with_capacity(CHUNK_BYTES, file.into())),
            dir: self.dir.clone(),
            temporary,
            path: self.relative(path).to_owned(),
        }))
    }
}

impl Upload {
    /// Returns the file at `path`, under its own name.
    pub fn from_path(path: impl Into<PathBuf>) -> io::Result<Self> {
        let path = path.into();
        let length = std::fs::metadata(&path)?.len();
        Ok(Self::new(file_name(&path), length, move || chunks(std::fs::File::open(&path))))
    }
}

/// A file under a temporary name.
struct Partial {
    writer: Option<BufWriter<tokio::fs::File>>,
    dir: Arc<Dir>,
    temporary: PathBuf,
    path: PathBuf,
}

impl NewFile for Partial {
    fn write(&mut self, bytes: Bytes) -> BoxFuture<'_, io::Result<()>> {
        Box::pin(async move {
            match &mut self.writer {
                Some(writer) => writer.write_all(&bytes).await,
                None => Ok(()),
            }
        })
    }

    fn commit(mut self: Box<Self>) -> BoxFuture<'static, io::Result<()>> {
        Box::pin(async move {
            if let Some(mut writer) = self.writer.take() {
                writer.flush().await?;
            }
            if let Some(parent) = self.path.parent().filter(|parent| *parent != Path::new("")) {
                self.dir.create_dir_all(parent)?;
            }
            // Taking the name first means that the rename replaces nothing but this empty file.
            create_new(&self.dir, &self.path)?;
            self.dir.rename(&self.temporary, &self.dir, &self.path)
        })
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        // Some systems can't remove a file that is open. After a commit there is none to remove.
        self.writer = None;
        self.dir.remove_file(&self.temporary).ok();
    }
}

/// Opens a file, but no pipe or device, whose opening could block for ever.
fn open_regular(dir: &Dir, path: &Path) -> io::Result<File> {
    if !dir.metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    dir.open(path)
}

fn create_new(dir: &Dir, path: &Path) -> io::Result<File> {
    let created = dir.open_with(path, OpenOptions::new().write(true).create_new(true));
    created.map_err(
        |error| if error.kind() == ErrorKind::AlreadyExists { already_exists() } else { error },
    )
}

fn already_exists() -> io::Error {
    io::Error::new(ErrorKind::AlreadyExists, "it exists already, and nothing is overwritten")
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn chunks(file: io::Result<std::fs::File>) -> impl Stream<Item = io::Result<Bytes>> + use<> {
    let next = async |mut file: tokio::fs::File| {
        let mut chunk = BytesMut::with_capacity(CHUNK_BYTES);
        let count = file.read_buf(&mut chunk).await?;
        Ok((count > 0).then(|| (chunk.freeze(), file)))
    };
    std::future::ready(file)
        .map_ok(move |file| stream::try_unfold(file.into(), next))
        .try_flatten_stream()
}
