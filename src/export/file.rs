//! Where a path leads, and writing there whole or not at all.

use std::{
    fs::{self, File, Metadata},
    io::{self, BufWriter, ErrorKind, Write},
    path::{Component, Path, PathBuf, Prefix, is_separator},
};

use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;

/// As many symbolic links in a row as Linux follows.
const MOST_LINKS: usize = 40;

/// What an output's path turns out to name.
#[derive(Debug, PartialEq, Eq)]
pub enum Destination {
    /// Standard output, as `-` or by any other name.
    Stdout,
    /// A device, a pipe, or a file that the shell holds open. It is added to, and never replaced.
    Stream,
    /// A file to make or replace, at the end of any symbolic links.
    File {
        /// The folder that it lies in, which exists.
        folder: PathBuf,
        /// Its name there.
        name: PathBuf,
    },
}

impl Destination {
    /// Follows a path, and says why if nothing can be written at its end.
    pub fn of(path: &Path) -> Result<Self> {
        if path == "-" || Identity::of(path).is_some_and(|it| Some(it) == Identity::of_open(Handle::stdout())) {
            return Ok(Self::Stdout);
        } else if is_windows_device(path) {
            return Ok(Self::Stream);
        }
        match fs::metadata(path) {
            Ok(existing) if existing.is_dir() => bail!("it is a folder"),
            Ok(existing) if !existing.is_file() => return Ok(Self::Stream),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
        // The links are followed one by one, since the last may lead to a file that is yet to be made.
        let (mut path, descriptors) = (path.to_owned(), fs::canonicalize("/dev/fd").ok());
        for _ in 0..MOST_LINKS {
            let ends_as_folder = path.to_string_lossy().trim_end_matches('.').ends_with(is_separator);
            let name = path.file_name().filter(|_| !ends_as_folder).context("it names a folder, not a file")?.into();
            let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new(".")).to_owned();
            ensure!(folder.is_dir(), "there is no folder {}", folder.display());
            if descriptors.is_some() && fs::canonicalize(&folder).ok() == descriptors {
                return Ok(Self::Stream);
            }
            match fs::read_link(&path) {
                Ok(target) => path = folder.join(target),
                Err(_) => return Ok(Self::File { folder, name }),
            }
        }
        bail!("it leads through too many symbolic links")
    }
}

/// Whether this is one of Windows's devices, such as `NUL`, which are in every folder and have no metadata.
fn is_windows_device(path: &Path) -> bool {
    std::path::absolute(path).is_ok_and(|path| {
        matches!(path.components().next(), Some(Component::Prefix(prefix)) if matches!(prefix.kind(), Prefix::DeviceNS(_)))
    })
}

/// What all the names of one file or pipe have in common. A device has none, as nothing in it can be lost.
#[derive(PartialEq)]
pub(super) enum Identity {
    File(Handle),
    /// A pipe or a socket, by device and inode. Opening it would wait for its other end.
    #[cfg(unix)]
    Pipe(u64, u64),
}

impl Identity {
    pub fn of(path: &Path) -> Option<Self> {
        let found = fs::metadata(path).ok()?;
        if found.is_file() { Handle::from_path(path).ok().map(Self::File) } else { Self::of_pipe(&found) }
    }

    pub fn of_open(handle: io::Result<Handle>) -> Option<Self> {
        let handle = handle.ok()?;
        let found = handle.as_file().metadata().ok()?;
        if found.is_file() { Some(Self::File(handle)) } else { Self::of_pipe(&found) }
    }

    #[cfg(unix)]
    fn of_pipe(found: &Metadata) -> Option<Self> {
        use std::os::unix::fs::{FileTypeExt, MetadataExt};
        (found.file_type().is_fifo() || found.file_type().is_socket()).then(|| Self::Pipe(found.dev(), found.ino()))
    }

    #[cfg(not(unix))]
    fn of_pipe(_: &Metadata) -> Option<Self> {
        None
    }
}

/// The opening of every message about an output that failed.
pub(super) fn cannot_write(path: &Path) -> impl FnOnce() -> String {
    move || format!("cannot write {}", path.display())
}

/// Fills the file at `path`, or standard output for `-`. If `fill` fails, any earlier file there is untouched.
pub fn write_whole(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let buffered = |target: &mut dyn Write| {
        let mut writer = BufWriter::with_capacity(1 << 16, target);
        fill(&mut writer)?;
        Ok(writer.flush()?)
    };
    if path == "-" {
        return buffered(&mut io::stdout().lock());
    }
    let write = || match Destination::of(path)? {
        Destination::Stdout => buffered(&mut io::stdout().lock()),
        Destination::Stream => buffered(&mut File::options().append(true).open(path)?),
        Destination::File { folder, name } => {
            let mut draft =
                tempfile::Builder::new().prefix(".monte-").make_in(&folder, |draft| File::create_new(draft))?;
            // A drive without permissions refuses this, and is none the worse.
            _ = fs::metadata(path).and_then(|existing| draft.as_file().set_permissions(existing.permissions()));
            buffered(draft.as_file_mut())?;
            draft.persist(folder.join(name))?;
            Ok(())
        }
    };
    write().with_context(cannot_write(path))
}
