//! Finding files, reading them within the limit, and replacing them whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::base::diagnostic::{Problem, Source};
use crate::base::{encoding, escape, limits};

const STANDARD_INPUT: &str = "-";

pub(crate) fn name_of(path: &Path) -> String {
    if is_standard_input(path) {
        "<stdin>".into()
    } else {
        path.display().to_string()
    }
}

pub(crate) fn is_standard_input(path: &Path) -> bool {
    path == Path::new(STANDARD_INPUT)
}

/// A file that the user named, or standard input for `-`.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Problem> {
    let bytes = if is_standard_input(path) {
        read_all(io::stdin(), 0)
    } else {
        read_file(path)
    };
    bytes.map_err(|error| Problem::unreadable(&name_of(path), &error))
}

/// A file that a script named. A pipe or a device could keep it waiting for ever.
pub(crate) fn read_regular(path: &Path) -> io::Result<Vec<u8>> {
    let kind = fs::metadata(path)?.file_type();
    if kind.is_file() || kind.is_dir() {
        read_file(path)
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    read_all(file, size)
}

fn read_all(reader: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let most = limits::SOURCE_SIZE.most as u64;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(if size > most { 0 } else { size as usize + 1 })?;
    if size > most || reader.take(most + 1).read_to_end(&mut bytes)? as u64 > most {
        Err(io::Error::other(format!(
            "it is {}",
            limits::SOURCE_SIZE.exceeded().message()
        )))
    } else {
        Ok(bytes)
    }
}

/// A script, and the warning that its encoding was guessed.
pub(crate) fn read_script(path: &Path, name: &str) -> Result<(Source, Option<Problem>), Problem> {
    let (text, encoding) = encoding::decode(read(path)?);
    let warning = encoding
        .guess()
        .filter(|_| !text.contains('\0'))
        .map(|guess| Problem::guessed_encoding(name, guess));
    Ok((
        Source::new(name, (!is_standard_input(path)).then(|| path.into()), text),
        warning,
    ))
}

/// Where a write to a path really goes.
enum Destination {
    /// A regular file, which may not exist yet, at the end of any links.
    File(PathBuf),
    /// A device, a pipe, or a file that is held open, as behind `/dev/fd/3`. It is added to and
    /// never replaced.
    Stream,
}

fn destination(path: &Path) -> io::Result<Destination> {
    const MOST_LINKS: usize = 40;
    if fs::metadata(path).is_ok_and(|old| !old.is_file()) {
        return Ok(Destination::Stream);
    }
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let folder = path.with_file_name("").canonicalize()?;
        if folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev")) {
            return Ok(Destination::Stream);
        }
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => {
                return Ok(Destination::File(
                    folder.join(path.file_name().unwrap_or_default()),
                ));
            }
        }
    }
    Err(io::Error::other("its links go round in a circle"))
}

/// Whether two paths lead to one file, even one that does not exist yet.
pub(crate) fn is_same(a: &Path, b: &Path) -> bool {
    match (destination(a), destination(b)) {
        (Ok(Destination::File(a)), Ok(Destination::File(b))) => a == b,
        _ => {
            a == b
                || a.canonicalize()
                    .is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
        }
    }
}

/// Our own standard output or error, if the path names it. Opened afresh, it would have an offset
/// of its own.
#[cfg(unix)]
fn own_stream(path: &Path) -> Option<File> {
    opened_as(path, io::stdout()).or_else(|| opened_as(path, io::stderr()))
}

#[cfg(unix)]
fn opened_as(path: &Path, stream: impl std::os::fd::AsFd) -> Option<File> {
    use std::os::unix::fs::MetadataExt;
    let named = fs::metadata(path).ok()?;
    let file = File::from(stream.as_fd().try_clone_to_owned().ok()?);
    file.metadata()
        .is_ok_and(|own| (own.dev(), own.ino()) == (named.dev(), named.ino()))
        .then_some(file)
}

/// Whether standard input comes from that file.
pub(crate) fn is_our_input(path: &Path) -> bool {
    #[cfg(unix)]
    return opened_as(path, io::stdin()).is_some();
    #[cfg(not(unix))]
    return path == Path::new(STANDARD_INPUT);
}

#[cfg(not(unix))]
fn own_stream(_: &Path) -> Option<File> {
    None
}

/// A failure leaves the old file whole. Links are followed.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<(), Problem> {
    let write = || match (own_stream(path), destination(path)?) {
        (Some(mut stream), _) => stream.write_all(bytes),
        (_, Destination::Stream) => File::options().append(true).open(path)?.write_all(bytes),
        // Root could write it, but its owner has said no.
        _ if fs::metadata(path).is_ok_and(|old| old.permissions().readonly()) => {
            Err(io::Error::other("it is read-only"))
        }
        (_, Destination::File(path)) => {
            let _whole = super::signals::critical();
            super::whole::write(&path, bytes)
        }
    };
    write().map_err(|error| Problem::unwritable(&name_of(path), &error))
}

/// Writes a new file. `false` if there is one already, which is left alone.
pub(crate) fn create(path: &Path, bytes: &[u8]) -> Result<bool, Problem> {
    let Ok(Destination::File(file)) = destination(path) else {
        return replace(path, bytes).map(|()| true);
    };
    // Taking the name first is what makes sure that nothing is overwritten.
    match File::create_new(&file) {
        Ok(_) => replace(path, bytes)
            .map(|()| true)
            .inspect_err(|_| _ = fs::remove_file(&file)),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(Problem::unwritable(&name_of(path), &error)),
    }
}

/// A game's name wins over a file's, since `lagno` beside the program is the program. `./lagno` is
/// the file.
pub(crate) fn names_game(name: &str) -> bool {
    crate::lang::library::find(name).is_ok()
        || (name.chars().all(crate::lang::syntax::is_name_char) && !Path::new(name).is_file())
}

/// The statement that opens a game of the library or a script.
pub(crate) fn use_of(game: &str) -> Result<String, Problem> {
    Ok(format!(
        "use {}",
        if names_game(game) {
            crate::lang::library::find(game)?.name.into()
        } else {
            escape::quoted(game)
        }
    ))
}

/// Our folder in the one that an XDG variable names, or else in `usual` under the user's home. It
/// is made if need be.
pub(crate) fn own_folder(variable: &str, usual: &str) -> Option<PathBuf> {
    // The XDG specification has a relative path ignored, and a new folder private.
    let folder = |name| {
        std::env::var_os(name)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
    };
    let own = folder(variable)
        .or_else(|| folder("LOCALAPPDATA").filter(|_| cfg!(windows)))
        .or_else(|| Some(folder("HOME")?.join(usual)))?
        .join("lagno");
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&own).ok().map(|()| own)
}
