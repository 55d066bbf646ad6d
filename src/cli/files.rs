//! Reading files within the limit, and replacing them whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::diagnostic::{Problem, Source};
use crate::{limits, text};

const STANDARD_INPUT: &str = "-";

pub(super) fn name_of(path: &Path) -> String {
    if is_standard_input(path) { "<stdin>".into() } else { path.display().to_string() }
}

pub(super) fn is_standard_input(path: &Path) -> bool {
    path == Path::new(STANDARD_INPUT)
}

/// A file that the user named, or standard input for `-`.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, Problem> {
    let bytes = if is_standard_input(path) { read_all(io::stdin(), 0) } else { read_file(path) };
    bytes.map_err(|error| Problem::unreadable(&name_of(path), &error))
}

/// A file that a script named. A pipe or a device could keep it waiting for ever.
pub(super) fn read_regular(path: &Path) -> io::Result<Vec<u8>> {
    let kind = fs::metadata(path)?.file_type();
    if kind.is_file() || kind.is_dir() { read_file(path) } else { Err(io::Error::other("it is not a regular file")) }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    read_all(file, size)
}

fn read_all(reader: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let most = limits::SOURCE_SIZE.most as u64;
    let mut bytes = Vec::with_capacity(if size > most { 0 } else { size as usize + 1 });
    if size > most || reader.take(most + 1).read_to_end(&mut bytes)? as u64 > most {
        Err(io::Error::other(format!("it is {}", limits::SOURCE_SIZE.exceeded().message())))
    } else {
        Ok(bytes)
    }
}

/// A script, and the warning that its encoding was guessed.
pub(super) fn read_script(path: &Path, name: &str) -> Result<(Source, Option<Problem>), Problem> {
    let (text, encoding) = text::decode(read(path)?);
    let warning = encoding.guess().filter(|_| !text.contains('\0')).map(|guess| Problem::guessed_encoding(name, guess));
    Ok((Source::new(name, (!is_standard_input(path)).then(|| path.into()), text), warning))
}

/// Writes beside the file and then renames, so that a failure leaves the old one whole.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> Result<(), Problem> {
    let write = || match fs::metadata(path) {
        // A device or a pipe is written to, never replaced.
        Ok(old) if !old.is_file() => File::options().write(true).open(path)?.write_all(bytes),
        // A rename would go through, but the file's owner has said no.
        Ok(old) if old.permissions().readonly() => Err(io::Error::other("it is read-only")),
        _ => {
            let mut file = AtomicWriteFile::open(fs::canonicalize(path).as_deref().unwrap_or(path))?;
            file.write_all(bytes)?;
            file.commit()
        }
    };
    write().map_err(|error| Problem::unwritable(&name_of(path), &error))
}

/// Writes a new file. `false` if there is one already, which is left alone.
pub(super) fn create(path: &Path, bytes: &[u8]) -> Result<bool, Problem> {
    // Taking the name first is what makes sure that nothing is overwritten.
    match File::create_new(path) {
        Ok(_) => replace(path, bytes).map(|()| true).inspect_err(|_| _ = fs::remove_file(path)),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(Problem::unwritable(&name_of(path), &error)),
    }
}
