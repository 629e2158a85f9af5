//! Proposes what `sync` wrote as a pull request on GitHub, through `git` and `gh`.
//!
//! Each server has one branch, of one commit on top of `HEAD`. That is made in an index of its
//! own, so the checkout's branch and index stay as they are, and nothing else gets into it.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::diff::Diff;
use crate::files::absolute;
use crate::program::Program;
use crate::words::{code, count};
use crate::{Decision, Error};

const LABEL: &str = "breaking";
const COMMITTER: (&str, &str) = ("Toolmill", "toolmill@noreply.invalid");
/// How many decisions the description names.
const NAMED: usize = 40;

pub struct PullRequest<'a> {
    /// A folder in the repository.
    pub folder: &'a Path,
    pub server: &'a str,
    /// What was written or removed.
    pub files: Vec<PathBuf>,
    pub diff: &'a Diff,
    pub decisions: &'a [Decision],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Open {
    url: String,
    is_draft: bool,
    is_cross_repository: bool,
    labels: Vec<Label>,
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

impl PullRequest<'_> {
    /// Opens it, or updates the one that is open, and returns its URL. A label that can't be set is
    /// no reason to fail, so that error goes to `unlabelled`.
    pub fn publish(&self, unlabelled: impl FnOnce(Error)) -> Result<String, Error> {
        let branch = format!("toolmill/{}", self.server);
        let title = format!("Follow the {} API: {}", self.server, self.diff.summary());
        let open = self.find_open(&branch)?;
        self.push(&self.commit(&title)?, &branch, open.as_ref())?;

        let text = ["--title", &title, "--body-file", "-"];
        let is_draft = !self.decisions.is_empty();
        let was_labelled =
            open.iter().flat_map(|open| &open.labels).any(|label| label.name == LABEL);
        let url = if let Some(open) = open {
            self.gh(&["pr", "edit", &open.url]).args(text).output_for(self.body().as_bytes())?;
            if is_draft && !open.is_draft {
                self.gh(&["pr", "ready", &open.url, "--undo"]).output()?;
            }
            open.url
        } else {
            let base = self.git(&["branch", "--show-current"]).output()?;
            let mut create = self.gh(&["pr", "create"]).args(text).args(["--head", &branch]);
            create = create.args(base.lines().flat_map(|base| ["--base", base]));
            if is_draft {
                create = create.args(["--draft"]);
            }
            create.output_for(self.body().as_bytes())?.trim().to_owned()
        };
        if was_labelled != self.diff.is_breaking() {
            self.set_label(&url, !was_labelled).unwrap_or_else(unlabelled);
        }
        Ok(url)
    }

    fn set_label(&self, url: &str, is_breaking: bool) -> Result<(), Error> {
        if is_breaking {
            // This fails if the label exists. If it fails otherwise, so will adding the label.
            drop(self.gh(&["label", "create", LABEL, "--color", "d73a4a"]).output());
        }
        let flag = if is_breaking { "--add-label" } else { "--remove-label" };
        self.gh(&["pr", "edit", url, flag, LABEL]).output().map(drop)
    }

    fn body(&self) -> String {
        let mut body = self.diff.to_markdown();
        if !self.decisions.is_empty() {
            let decisions = count(self.decisions.len(), "decision");
            body += &format!(
                "\n### Decisions\n\nThis is a draft, because it proposes {decisions} in \
                 `toolmill.toml`.\n\n"
            );
            body.extend(
                self.decisions.iter().take(NAMED).map(|decision| format!("- {}\n", code(decision))),
            );
        }
        body
    }

    fn find_open(&self, branch: &str) -> Result<Option<Open>, Error> {
        let fields = "url,isDraft,isCrossRepository,labels";
        let listed = self
            .gh(&["pr", "list", "--state", "open", "--head", branch, "--json", fields])
            .output()?;
        let open: Vec<Open> = serde_json::from_str(&listed).map_err(|error| Error::Program {
            command: "gh pr".to_owned(),
            why: format!("printed no list of pull requests: {error}"),
        })?;
        // A fork may have a branch of the same name.
        Ok(open.into_iter().find(|open| !open.is_cross_repository))
    }

    fn commit(&self, message: &str) -> Result<String, Error> {
        let scratch = tempfile::tempdir().map_err(Error::io("write in", &std::env::temp_dir()))?;
        let git = |arguments: &[&str]| {
            let git = self.git(arguments).env("GIT_INDEX_FILE", scratch.path().join("index"));
            ["AUTHOR", "COMMITTER"].iter().fold(git, |git, role| {
                git.env(&format!("GIT_{role}_NAME"), COMMITTER.0)
                    .env(&format!("GIT_{role}_EMAIL"), COMMITTER.1)
            })
        };
        let mut paths = Vec::new();
        for file in &self.files {
            paths.extend(absolute(file)?.as_os_str().as_encoded_bytes().iter().chain(b"\0"));
        }
        git(&["read-tree", "HEAD"]).output()?;
        git(&["update-index", "--add", "--remove", "-z", "--stdin"]).output_for(&paths)?;
        let tree = git(&["write-tree"]).output()?;
        let commit = git(&["commit-tree", tree.trim(), "-p", "HEAD", "-m", message]).output()?;
        Ok(commit.trim().to_owned())
    }

    /// Replaces the branch, unless someone has put work of their own into the open pull request.
    fn push(&self, commit: &str, branch: &str, open: Option<&Open>) -> Result<(), Error> {
        let target = format!("refs/heads/{branch}");
        let mut force = "--force".to_owned();
        if let Some(open) = open {
            self.git(&["fetch", "--quiet", "origin", &target]).output()?;
            let ask = |of: &str, format: &str| {
                let answer =
                    self.git(&["show", "--no-patch", &format!("--format={format}"), of]).output();
                answer.map(|text| text.trim().to_owned())
            };
            if ask("FETCH_HEAD", "%ce")? != COMMITTER.1 {
                let why = format!(
                    "would lose commits that others added to {}: merge or close it first",
                    open.url
                );
                return Err(Error::Program { command: "git push".to_owned(), why });
            }
            if ask("FETCH_HEAD", "%T")? == ask(commit, "%T")? {
                return Ok(());
            }
            force = format!("--force-with-lease={target}:{}", ask("FETCH_HEAD", "%H")?);
        }
        self.git(&["push", "--quiet", &force, "origin", &format!("{commit}:{target}")])
            .output()
            .map(drop)
    }

    fn git(&self, arguments: &[&str]) -> Program {
        Program::new("git", self.folder).args(arguments)
    }

    fn gh(&self, arguments: &[&str]) -> Program {
        Program::new("gh", self.folder).args(arguments)
    }
}
