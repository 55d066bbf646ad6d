//! Giving a regular file new contents, whole or not at all, and changing nothing else about it.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

/// The path ends in no link. The file need not exist.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A rename asks only for leave to write the folder, so the file is asked first.
    let old = match File::options().write(true).open(path) {
        Ok(old) => old,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return commit(AtomicWriteFile::open(path)?, bytes);
        }
        Err(error) => return Err(error),
    };
    match successor(path, &old) {
        Ok(new) => commit(new, bytes),
        Err(error) if is_forbidden(&error) => overwrite(path, bytes),
        Err(error) => Err(error),
    }
}

fn commit(mut new: AtomicWriteFile, bytes: &[u8]) -> io::Result<()> {
    new.write_all(bytes)?;
    new.commit()
}

/// An owner that a container has no number for is "invalid".
fn is_forbidden(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidInput, PermissionDenied, ReadOnlyFilesystem, Unsupported};
    matches!(
        error.kind(),
        PermissionDenied | InvalidInput | ReadOnlyFilesystem | Unsupported
    )
}

/// An empty file beside the old one, with its owner, group, mode and extended attributes, which
/// hold its access list.
#[cfg(unix)]
fn successor(path: &Path, old: &File) -> io::Result<AtomicWriteFile> {
    use std::os::unix::fs::{MetadataExt, fchown};

    use atomic_write_file::unix::OpenOptionsExt;
    use xattr::FileExt;

    // The crate copies the mode. It would leave its file behind if it could not copy the owner.
    let new = AtomicWriteFile::options()
        .preserve_owner(false)
        .open(path)?;
    let owned = old.metadata()?;
    fchown(new.as_file(), Some(owned.uid()), Some(owned.gid()))?;
    for name in old.list_xattr().into_iter().flatten() {
        if let Some(value) = old.get_xattr(&name)? {
            new.as_file().set_xattr(&name, &value)?;
        }
    }
    Ok(new)
}

#[cfg(not(unix))]
fn successor(path: &Path, _: &File) -> io::Result<AtomicWriteFile> {
    AtomicWriteFile::open(path)
}

/// For a file that we may write, but whose like we may not make. A failure puts the old contents
/// back.
fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    // Only what is written over can be lost, since the rest is cut off last.
    let length = file.metadata()?.len();
    let mut covered = Vec::new();
    (&file).take(bytes.len() as u64).read_to_end(&mut covered)?;
    let mut fill = |start: &[u8], length: u64| {
        file.rewind()?;
        file.write_all(start)?;
        file.sync_data()?;
        file.set_len(length)
    };
    fill(bytes, bytes.len() as u64).inspect_err(|_| _ = fill(&covered, length))
}
