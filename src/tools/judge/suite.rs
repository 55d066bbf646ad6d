//! The scripts that are to be tested, each with its golden files and its folder of cases.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::cases::{self, CaseFiles};
use super::listing::Folders;
use super::trial::Trial;
use crate::base::diagnostic::Problem;
use crate::tools::system::context::Context;
use crate::tools::system::{files, walk};

pub(super) struct Suite {
    pub script: PathBuf,
    pub goldens: Goldens,
    /// From the folder that has the script's name.
    pub cases: Vec<CaseFiles>,
}

/// Those that are there.
pub(super) struct Goldens {
    pub input: Option<PathBuf>,
    pub output: Option<PathBuf>,
    pub errors: Option<PathBuf>,
}

impl Goldens {
    fn of(script: &Path, listing: &mut Folders) -> Self {
        let [input, output, errors] = ["in", "out", "err"].map(|extension| {
            let places = [
                script.with_extension(extension),
                script.with_extension(format!("{extension}.txt")),
            ];
            listing.companions(script, &places).into_iter().next()
        });
        Self {
            input,
            output,
            errors,
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        [&self.input, &self.output, &self.errors]
            .into_iter()
            .filter_map(Option::as_deref)
    }
}

impl Suite {
    /// All that it is made of.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        [self.script.as_path()]
            .into_iter()
            .chain(self.goldens.files())
            .chain(self.cases.iter().flat_map(CaseFiles::files))
    }
}

pub(super) fn find(context: &Context, paths: &[PathBuf]) -> Result<Vec<Suite>, Problem> {
    let mut scripts = Vec::new();
    for path in paths {
        let files = walk::walk(path)?;
        for link in files
            .iter()
            .filter(|file| file.extension().is_none() && walk::is_broken_link(file))
        {
            context.report_problem(broken_link(link).warning());
        }
        scripts.extend(walk::scripts_among(path, files)?);
    }
    let mut seen = HashSet::new();
    scripts.retain(|script| seen.insert(walk::place_of(script)));

    let mut suites = Vec::new();
    let mut listing = Folders::default();
    for script in scripts {
        let mut cases = cases_of(&script, &mut listing)?;
        // One that cannot start fails once, and not for each case.
        if !cases.is_empty()
            && !Trial::new(context, &script, "").is_ok_and(|trial| trial.can_start())
        {
            cases.clear();
        }
        suites.push(Suite {
            goldens: Goldens::of(&script, &mut listing),
            cases,
            script,
        });
    }
    Ok(suites)
}

pub(super) fn broken_link(link: &Path) -> Problem {
    Problem::unreadable(
        &files::name_of(link),
        &std::io::Error::other("it is a link that leads nowhere"),
    )
    .help("any tests behind it are not run; mend the link, or remove it")
}

fn folder_of_cases(script: &Path, listing: &mut Folders) -> Option<PathBuf> {
    let mut spellings = listing.spellings(&script.with_extension(""));
    if listing.spellings(script).len() > 1 {
        spellings.retain(|folder| *folder == script.with_extension(""));
    }
    spellings
        .into_iter()
        .find(|folder| folder.is_dir() || walk::is_broken_link(folder))
}

fn cases_of(script: &Path, listing: &mut Folders) -> Result<Vec<CaseFiles>, Problem> {
    let Some(folder) = folder_of_cases(script, listing) else {
        return Ok(Vec::new());
    };
    if !folder.is_dir() {
        return Ok(vec![CaseFiles::BrokenLink(folder)]);
    }
    let mut files = walk::walk(&folder)?;
    // A script in the folder keeps its own golden files and cases.
    let mut taken = HashSet::new();
    for inner in files.iter().filter(|file| walk::is_script(file)) {
        taken.extend(Goldens::of(inner, listing).files().map(PathBuf::from));
        taken.extend(folder_of_cases(inner, listing));
    }
    files.retain(|file| !file.ancestors().any(|part| taken.contains(part)));

    let entries = cases::among(&folder, &files, listing);
    // With no answer and no `.in` file, it holds something else, such as the script's levels.
    let is_evidence = |entry: &CaseFiles| {
        entry
            .case()
            .is_none_or(|case| case.has_answer || cases::is_in_file(&case.input))
    };
    Ok(if entries.iter().any(is_evidence) {
        entries
    } else {
        Vec::new()
    })
}
