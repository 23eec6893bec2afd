//! The check of a run's outputs, before any work: each can be written, and none takes the place of a file that matters.

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;

use super::{
    file::{Destination, Identity, cannot_write},
    picture::Format,
};

/// Something that a run will write.
#[derive(Clone, Copy, Debug)]
pub enum Output<'p> {
    /// The numbers, on standard output.
    Report,
    /// The draws.
    Draws(&'p Path),
    /// A picture or a film.
    Picture(&'p Path),
}

/// An output that can be written.
struct Cleared {
    /// What messages call it.
    name: String,
    destination: Destination,
    identity: Option<Identity>,
}

/// Refuses outputs that cannot be written, or that would go in the same place as each other or as one of `inputs`.
pub fn check(outputs: &[Output], inputs: &[PathBuf]) -> Result<()> {
    let outputs: Vec<_> = outputs.iter().map(Output::clear).collect::<Result<_>>()?;
    for (index, output) in outputs.iter().enumerate() {
        for earlier in &outputs[..index] {
            let both = format!("{} and {}", earlier.name, output.name);
            match (&earlier.destination, &output.destination) {
                (Destination::Stdout, Destination::Stdout) => {
                    bail!("only one thing can go to standard output, and {both} would both go there")
                }
                _ => ensure!(!earlier.is_with(output)?, "{both} name the same file; give each its own"),
            }
        }
    }
    for input in inputs {
        for output in &outputs {
            let name = if input == "-" { "standard input".into() } else { input.to_string_lossy() };
            let clash = format!("{} would overwrite {name}, which this run reads", output.name);
            ensure!(!output.reaches(input)?, "{clash}; write to another file");
        }
    }
    Ok(())
}

impl Output<'_> {
    fn clear(&self) -> Result<Cleared> {
        let (name, path) = match *self {
            Self::Report => ("the report".to_owned(), Path::new("-")),
            Self::Draws(path) => (format!("--draws {}", path.display()), path),
            Self::Picture(path) => (format!("--render {}", path.display()), path),
        };
        let destination = writable(path)?;
        if let Self::Picture(path) = self {
            Format::of(path)?;
        }
        let identity = match destination {
            Destination::Stdout => Identity::of_open(Handle::stdout()),
            _ => Identity::of(path),
        };
        Ok(Cleared { name, destination, identity })
    }
}

impl Cleared {
    /// Whether both would be written in one place.
    fn is_with(&self, other: &Self) -> Result<bool> {
        Ok(self.identity.is_some() && self.identity == other.identity || self.is_named_as(&other.destination)?)
    }

    /// Whether it would be written in a file that is read.
    fn reaches(&self, input: &Path) -> Result<bool> {
        let read = if input == "-" { Identity::of_open(Handle::stdin()) } else { Identity::of(input) };
        // A socket is read and written at once without harm.
        if matches!(read, Some(Identity::File(_))) && self.identity == read {
            return Ok(true);
        }
        // Some network and USB drives give each spelling of a name an identity of its own.
        let folded = |name: &Path| name.to_string_lossy().to_lowercase();
        match (&self.destination, &Destination::of(input)) {
            (Destination::File { name, .. }, Ok(input @ Destination::File { name: other, .. })) => {
                Ok(folded(name) == folded(other) && self.is_named_as(input)?)
            }
            _ => Ok(false),
        }
    }

    /// Whether the file system takes two names for one. Only it knows, so they are tried in a scratch folder.
    fn is_named_as(&self, other: &Destination) -> Result<bool> {
        let (Destination::File { folder, name }, Destination::File { folder: other_folder, name: other_name }) =
            (&self.destination, other)
        else {
            return Ok(false);
        };
        let scratch = tempfile::Builder::new().prefix(".monte-").tempdir_in(folder)?;
        File::create_new(scratch.path().join(name))?;
        Ok(other_folder.join(scratch.path().file_name().unwrap_or_default()).join(other_name).exists())
    }
}

/// Where a path leads, once it is known that the system lets us write there. Nothing is changed.
pub(super) fn writable(path: &Path) -> Result<Destination> {
    let try_out = || {
        let destination = Destination::of(path)?;
        match &destination {
            Destination::Stdout => {}
            Destination::Stream => try_stream(path)?,
            Destination::File { folder, .. } => {
                // Renaming a draft over a protected file would succeed, so the protection is looked at here.
                ensure!(!fs::metadata(path).is_ok_and(|file| file.permissions().readonly()), "it is read-only");
                match File::options().write(true).open(path) {
                    Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
                    _ => {}
                }
                let refusal =
                    |error: io::Error| format!("no file can be made in {}: {}", folder.display(), error.kind());
                tempfile::tempfile_in(folder).map_err(refusal).map_err(anyhow::Error::msg)?;
            }
        }
        Ok(destination)
    };
    try_out().with_context(cannot_write(path))
}

fn try_stream(path: &Path) -> io::Result<()> {
    // Opening a named pipe would wait for its reader, and closing it would send that reader away.
    #[cfg(unix)]
    if std::os::unix::fs::FileTypeExt::is_fifo(&fs::metadata(path)?.file_type()) {
        return Ok(rustix::fs::access(path, rustix::fs::Access::WRITE_OK)?);
    }
    File::options().append(true).open(path).map(drop)
}
