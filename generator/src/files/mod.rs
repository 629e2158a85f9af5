//! Files in memory, and the one step that compares them with the disk or writes them to it.

pub mod origin;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Error;
use origin::Origin;

/// Paths and their text.
#[derive(Default)]
pub struct Files {
    texts: BTreeMap<PathBuf, String>,
    /// The folders from which files that are no longer generated are removed.
    folders: Vec<(PathBuf, FindOrigins)>,
}

/// Returns the origin of each of the given files in a folder.
type FindOrigins = fn(&Path, &[PathBuf]) -> Vec<Origin>;

/// One way in which the disk differs from what is generated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The file.
    pub path: PathBuf,
    /// How it differs.
    pub kind: ChangeKind,
}

/// How a file differs from what is generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// It has other text.
    Stale,
    /// It isn't there.
    Missing,
    /// It is no longer generated.
    Leftover,
}

impl Files {
    pub fn add(&mut self, path: PathBuf, text: String) {
        self.texts.insert(path, text);
    }

    /// Adds all that `folder` should hold.
    pub fn own_folder(
        &mut self,
        folder: PathBuf,
        find_origins: FindOrigins,
        files: impl IntoIterator<Item = (String, String)>,
    ) {
        self.texts.extend(files.into_iter().map(|(path, text)| (folder.join(path), text)));
        self.folders.push((folder, find_origins));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.texts.iter().map(|(path, text)| (path.as_path(), text.as_str()))
    }

    /// Returns the files in the owned folders that aren't generated and are left as they are.
    pub fn foreign(&self) -> Result<Vec<PathBuf>, Error> {
        let others = self.others()?.into_iter();
        Ok(others
            .filter(|(_, origin)| *origin != Origin::Generator)
            .map(|(path, _)| path)
            .collect())
    }

    /// Returns the files in the owned folders that aren't in `texts`, or an error if writing would
    /// replace someone else's file.
    fn others(&self) -> Result<Vec<(PathBuf, Origin)>, Error> {
        let wanted = BTreeSet::from_iter(self.texts.keys().map(|path| without_case(path)));
        let mut others = Vec::new();
        for (folder, find_origins) in &self.folders {
            let present = files_under(folder).map_err(Error::io("list", folder))?;
            let origins = find_origins(folder, &present);
            if let Some(first) = present.first().filter(|_| !origins.contains(&Origin::Generator)) {
                let why = "is in a folder that holds files that toolmill didn't write, and none \
                           that it did: move them, or name another folder in the config";
                return Err(Error::InTheWay { path: first.clone(), why });
            }
            for (path, origin) in present.into_iter().zip(origins) {
                if origin == Origin::Foreign && wanted.contains(&without_case(&path)) {
                    let why = "wasn't written by toolmill, which needs that name: move it";
                    return Err(Error::InTheWay { path, why });
                }
                if !self.texts.contains_key(&path) {
                    others.push((path, origin));
                }
            }
        }
        Ok(others)
    }

    /// Returns how the disk differs. Leftovers come first, so that they are removed first.
    pub fn changes(&self) -> Result<Vec<Change>, Error> {
        let leftovers =
            self.others()?.into_iter().filter(|(_, origin)| *origin == Origin::Generator);
        let mut changes =
            Vec::from_iter(leftovers.map(|(path, _)| Change { path, kind: ChangeKind::Leftover }));
        let removed = BTreeSet::from_iter(changes.iter().map(|change| without_case(&change.path)));
        for (path, text) in &self.texts {
            let kind = match fs::read(path) {
                // Where case is ignored, what was read is the leftover that is about to go.
                Ok(_) if removed.contains(&without_case(path)) => ChangeKind::Missing,
                // Git on Windows checks files out with CRLF.
                Ok(bytes) if String::from_utf8_lossy(&bytes).lines().eq(text.lines()) => continue,
                Ok(_) => ChangeKind::Stale,
                Err(error) if error.kind() == io::ErrorKind::NotFound => ChangeKind::Missing,
                Err(error) => return Err(Error::io("read", path)(error)),
            };
            changes.push(Change { path: path.clone(), kind });
        }
        Ok(changes)
    }

    pub fn write(&self) -> Result<Vec<Change>, Error> {
        let changes = self.changes()?;
        for Change { path, kind } in &changes {
            match kind {
                ChangeKind::Leftover => remove(path).map_err(Error::io("remove", path)),
                ChangeKind::Missing => {
                    create(path, &self.texts[path]).map_err(Error::io("write", path))
                }
                ChangeKind::Stale => {
                    replace(path, &self.texts[path]).map_err(Error::io("write", path))
                }
            }?;
        }
        Ok(changes)
    }
}

/// Links are not followed, and hidden files, such as a file manager leaves, are passed over.
pub fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut folders = if folder.is_dir() { vec![folder.to_owned()] } else { Vec::new() };
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let list = if entry.file_type()?.is_dir() { &mut folders } else { &mut files };
            if !entry.file_name().as_encoded_bytes().starts_with(b".") {
                list.push(entry.path());
            }
        }
    }
    files.sort();
    Ok(files)
}

/// Returns a path as a file system that ignores case compares it.
fn without_case(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, text)
}

/// Swaps in the new text whole, so that a full disk can't cost a user their config.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = path.canonicalize()?;
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().set_permissions(path.metadata()?.permissions())?;
    file.persist(path)?;
    Ok(())
}

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path)?;
    match path.parent() {
        Some(folder) if fs::read_dir(folder)?.next().is_none() => fs::remove_dir(folder),
        _ => Ok(()),
    }
}

/// `path` from the root, tidied. An empty path is the current folder, as `tidy` writes it.
#[cfg(feature = "cli")]
pub fn absolute(path: &Path) -> Result<PathBuf, Error> {
    let absolute = std::path::absolute(Path::new(".").join(path));
    absolute.map(|absolute| tidy(&absolute)).map_err(Error::io("find", path))
}

/// `path` without `.`, and without each `..` that follows a folder's name.
pub fn tidy(path: &Path) -> PathBuf {
    use std::path::Component::{CurDir, Normal, ParentDir};
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match (component, tidied.components().next_back()) {
            (CurDir, _) => {}
            (ParentDir, Some(Normal(_))) => drop(tidied.pop()),
            _ => tidied.push(component),
        }
    }
    tidied
}
