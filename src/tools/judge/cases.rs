//! A judge's inputs and answers, in the layouts that contests use. No file that belongs to a case
//! is passed over.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::listing::Folders;
use super::naming::{self, ANSWERS, Marked};
use crate::base::diagnostic::{Problem, usage};
use crate::tools::system::walk;

/// Something in a folder of cases that passes or fails.
pub(super) enum CaseFiles {
    Case(JudgeCase),
    /// An answer with no input.
    LoneAnswer(PathBuf),
    /// It may have led to more cases.
    BrokenLink(PathBuf),
}

pub(super) struct JudgeCase {
    pub input: PathBuf,
    /// Where the answer is, or else where it belongs.
    pub answer: PathBuf,
    pub has_answer: bool,
}

impl CaseFiles {
    /// The file that it is named after.
    pub fn file(&self) -> &Path {
        match self {
            Self::Case(case) => &case.input,
            Self::LoneAnswer(file) | Self::BrokenLink(file) => file,
        }
    }

    pub fn case(&self) -> Option<&JudgeCase> {
        if let Self::Case(case) = self {
            Some(case)
        } else {
            None
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        [self.file()]
            .into_iter()
            .chain(self.case().map(|case| case.answer.as_path()))
    }
}

/// What `--cases` names.
pub(super) fn find(root: &Path) -> Result<Vec<CaseFiles>, Problem> {
    let entries = among(root, &walk::walk(root)?, &mut Folders::default());
    if entries.iter().all(|entry| entry.case().is_none()) {
        return Err(
            usage(format!("there is no .in file under {}", root.display()))
                .note("nor any input named as `01`, `x.in.1` or `input/1.txt` is")
                .help("name the folder that holds the tests"),
        );
    }
    Ok(entries)
}

/// Pairs the files that were found under `root`, and keeps their order.
pub(super) fn among(root: &Path, files: &[PathBuf], listing: &mut Folders) -> Vec<CaseFiles> {
    let has_in_files = files.iter().any(|file| is_in_file(file));
    let mut finder = Finder {
        root,
        listing,
        has_in_files,
        answers: HashSet::new(),
        answer_folders: HashSet::new(),
    };
    let cases: Vec<Option<JudgeCase>> = files.iter().map(|file| finder.case(file)).collect();
    let mut entries: Vec<CaseFiles> = files
        .iter()
        .zip(cases)
        .filter_map(|(file, case)| finder.entry(file, case))
        .collect();
    // Several linked folders may lead to one case.
    let mut seen = HashSet::new();
    entries.retain(|entry| seen.insert(entry.files().map(walk::place_of).collect::<Vec<_>>()));
    entries
}

pub(super) fn is_in_file(file: &Path) -> bool {
    file.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("in"))
}

struct Finder<'f> {
    root: &'f Path,
    listing: &'f mut Folders,
    /// Then a file `1` with no answer is more likely a program than an input.
    has_in_files: bool,
    /// The files that answer some input.
    answers: HashSet<PathBuf>,
    answer_folders: HashSet<PathBuf>,
}

/// What is known of a file that may be an input.
#[derive(Default)]
struct InputFile {
    /// Everywhere that its answer may be, the best first.
    places: Vec<PathBuf>,
    /// The place for a new answer, if it is an input even without one.
    new_answer: Option<PathBuf>,
}

impl Finder<'_> {
    fn case(&mut self, input: &Path) -> Option<JudgeCase> {
        let name = input.file_name()?.to_string_lossy();
        let marked = Marked::of(&name);
        let is_named = !self.root.is_dir();
        if !is_named
            && marked
                .as_ref()
                .is_some_and(|marked| !marked.is_input() && marked.is_extension())
        {
            return None;
        }
        let mut candidate = self.by_name(input, &name, marked.as_ref());
        self.by_folder(input, marked.as_ref(), &mut candidate);
        if is_named {
            candidate.places.extend(with_answer_extensions(input));
            candidate
                .new_answer
                .get_or_insert_with(|| input.with_extension("out"));
        }
        let found = self.listing.companions(input, &candidate.places);
        let answer = found.first().cloned().or(candidate.new_answer)?;
        let has_answer = !found.is_empty();
        self.answers.extend(found);
        Some(JudgeCase {
            input: input.into(),
            answer,
            has_answer,
        })
    }

    /// For an answer beside its input.
    fn by_name(&self, input: &Path, name: &str, marked: Option<&Marked>) -> InputFile {
        let mut candidate = InputFile::default();
        if input
            .file_name()
            .is_some_and(|name| name.to_str().is_none())
            && is_in_file(input)
        {
            // Such a name cannot be put together again from its text.
            candidate.places.extend(with_answer_extensions(input));
            candidate.new_answer = Some(input.with_extension("out"));
        } else if let Some(marked) = marked.filter(|marked| marked.is_input()) {
            candidate.places.extend(
                marked
                    .answers()
                    .into_iter()
                    .map(|answer| input.with_file_name(answer)),
            );
            candidate.new_answer = marked
                .is_sure()
                .then(|| input.with_file_name(marked.new_answer()));
        }
        if naming::is_number(name) && !self.has_in_files {
            candidate.places.extend(with_answer_extensions(input));
            candidate.new_answer = Some(input.with_extension("a"));
        } else if !name.contains('.') {
            candidate.places.push(input.with_extension("a"));
        }
        candidate
    }

    /// For an input in `input`, whose answer is in `output`.
    fn by_folder(&mut self, input: &Path, marked: Option<&Marked>, candidate: &mut InputFile) {
        let Some((same_name, is_there)) = self.mirror(input) else {
            return;
        };
        let marked = marked.filter(|marked| marked.is_input());
        let renamed = marked.map_or(same_name.clone(), |marked| {
            same_name.with_file_name(marked.new_answer())
        });
        let answers = marked.map(Marked::answers).unwrap_or_default();
        candidate.places.extend(
            answers
                .into_iter()
                .map(|answer| same_name.with_file_name(answer)),
        );
        candidate.places.push(same_name.clone());
        candidate.places.extend(with_answer_extensions(&same_name));

        let is_number = input
            .file_name()
            .is_some_and(|name| naming::is_number(&name.to_string_lossy()));
        let stands_alone = is_number || marked.is_some_and(Marked::is_extension);
        if is_there || !(stands_alone || self.has_in_files) {
            candidate.new_answer = Some(renamed);
        }
    }

    /// The same path through the folder of answers, and whether that folder is there.
    fn mirror(&mut self, input: &Path) -> Option<(PathBuf, bool)> {
        let parent = input.parent()?;
        let root = self.root.strip_prefix(".").unwrap_or(self.root);
        for folder in parent
            .ancestors()
            .take_while(|&folder| folder == parent || folder.starts_with(root))
        {
            let Some(name) = naming::answers_folder(&folder.file_name()?.to_string_lossy()) else {
                continue;
            };
            let usual = folder.with_file_name(name);
            let rest = input.strip_prefix(folder).ok()?;
            match self
                .listing
                .spellings(&usual)
                .into_iter()
                .find(|answers| answers.is_dir())
            {
                Some(answers) => {
                    self.answer_folders.insert(answers.clone());
                    return Some((answers.join(rest), true));
                }
                None if folder == parent => return Some((usual.join(rest), false)),
                None => {}
            }
        }
        None
    }

    /// Once every input has claimed its answers.
    fn entry(&mut self, file: &Path, case: Option<JudgeCase>) -> Option<CaseFiles> {
        match case {
            _ if self.answers.contains(file) => None,
            Some(case) if case.has_answer || !self.is_among_answers(file) => {
                Some(CaseFiles::Case(case))
            }
            _ if walk::is_broken_link(file) => Some(CaseFiles::BrokenLink(file.into())),
            _ => self
                .is_answer(file)
                .then(|| CaseFiles::LoneAnswer(file.into())),
        }
    }

    fn is_among_answers(&self, file: &Path) -> bool {
        file.ancestors()
            .any(|folder| self.answer_folders.contains(folder))
    }

    fn is_answer(&mut self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let is_polygons = name
            .to_ascii_lowercase()
            .strip_suffix(".a")
            .is_some_and(naming::is_number);
        let is_marked =
            Marked::of(&name).is_some_and(|marked| !marked.is_input() && marked.is_sure());
        if !(is_polygons || is_marked || self.is_among_answers(file)) {
            return false;
        }
        let is_golden = !self
            .listing
            .spellings(&file.with_extension("grid"))
            .is_empty();
        !is_golden && name != "nohup.out" && !(name == "a.out" && is_binary(file))
    }
}

fn with_answer_extensions(input: &Path) -> impl Iterator<Item = PathBuf> {
    ANSWERS
        .into_iter()
        .chain(["a"])
        .map(|extension| input.with_extension(extension))
}

/// A compiled program has a zero in its first few bytes.
fn is_binary(file: &Path) -> bool {
    let mut start = [1; 16];
    file.is_file()
        && std::fs::File::open(file)
            .and_then(|mut file| file.read(&mut start))
            .is_ok()
        && start.contains(&0)
}
