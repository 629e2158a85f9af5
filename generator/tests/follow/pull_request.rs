//! `sync --pull-request`, with a real `git`, a bare repository, and a `gh` that takes notes.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Folder, Ran, Site, edited, shop, yaml};

const GH: &str = r#"#!/bin/sh
cd "$(dirname "$0")"
echo "$*" >>calls
case "$*" in
"pr list"*) cat open ;;
"label create"* | *-label\ *) [ ! -e no-labels ] ;;
*--body-file*) cat >body && echo https://github.example/pull/1 ;;
esac
"#;

struct Repository {
    site: Site,
    work: Folder,
    /// The remote, and `gh` with its notes.
    github: Folder,
}

impl Repository {
    fn new() -> Self {
        let site = Site::start();
        let github = Folder::empty();
        let work = Folder::generated(&site.source());
        github.git("init --bare");
        github.write("gh", GH);
        github.write("open", "[]");
        fs::set_permissions(github.path("gh"), fs::Permissions::from_mode(0o755)).unwrap();
        work.commit_all();
        work.git(&format!("remote add origin {}", github.path("").display()));
        Self { site, work, github }
    }

    /// Syncs from a fresh checkout, as the workflow does.
    fn sync(&self) -> Ran {
        self.work.git("reset --hard");
        self.work.git("clean -d --force src");
        self.github.write("calls", "");
        let path = format!("{}:{}", self.github.path("").display(), std::env::var("PATH").unwrap());
        self.work.run_with("sync --fix --pull-request --exit-zero", &[("PATH", &path)])
    }
}

#[test]
fn a_run_that_changes_no_tool_opens_nothing() {
    let repository = Repository::new();
    repository.site.serve("/spec", edited(shop(), "/info/version", Some(json!("2"))));
    repository.sync().gave(0, "no change to the tools");
    assert_eq!(repository.github.read("calls") + &repository.github.git("branch"), "");
}

#[test]
fn a_pull_request_opens_where_it_cannot_be_labelled() {
    let repository = Repository::new();
    repository.github.write("no-labels", "");
    repository.site.serve("/spec", edited(shop(), "/paths/~1totals", None));
    let ran = repository.sync();
    ran.gave(0, "Proposed https://github.example/pull/1");
    ran.gave(0, "Unlabelled");
}

#[test]
fn a_change_is_proposed_then_updated_and_never_over_a_reviewers_work() {
    let repository = Repository::new();
    let Repository { site, work, github } = &repository;
    work.write("notes.txt", "Not part of it.");
    let stock = yaml("{get: {operationId: getStock, tags: ['$(stock)']}}");
    site.serve(
        "/spec",
        edited(edited(shop(), "/paths/~1totals", None), "/paths/~1stock", Some(stock)),
    );
    repository.sync().gave(0, "Proposed https://github.example/pull/1");

    let created = "pr create --title Follow the shop API: 1 breaking, 2 additive changes --body-file - \
                   --head toolmill/shop --base main --draft\n\
                   label create breaking --color d73a4a\n\
                   pr edit https://github.example/pull/1 --add-label breaking\n";
    assert!(github.read("calls").ends_with(created), "{}", github.read("calls"));
    let body = github.read("body");
    assert!(
        body.contains("- `get_totals`: removed")
            && body.contains("- `toolsets.stock.tags += \"$(stock)\"`"),
        "{body}"
    );
    let files = github.git("show --no-renames --name-status --format= toolmill/shop");
    for file in [
        "M\tspec/openapi.json",
        "M\tspec/toolmill.toml",
        "D\tsrc/generated/catalogue/get_totals.json",
        "A\tsrc/generated/stock.rs",
    ] {
        assert!(files.contains(file) && !files.contains("notes.txt"), "{files}");
    }
    assert_eq!(
        work.git("diff --cached --name-only") + &work.git("branch --show-current"),
        "main\n"
    );

    let open = json!([{"url": "URL", "isDraft": true, "isCrossRepository": false, "labels": [{"name": "breaking"}]}]);
    github.write("open", &open.to_string());
    site.serve("/spec", edited(shop(), "/paths/~1totals/get/summary", Some(json!("Get totals"))));
    repository.sync().gave(0, "Proposed URL");
    let edited = "pr edit URL --title Follow the shop API: 1 wording change --body-file -\n\
                  pr edit URL --remove-label breaking\n";
    assert!(github.read("calls").ends_with(edited), "{}", github.read("calls"));
    assert_eq!(
        github.git("log --format=%s toolmill/shop"),
        "Follow the shop API: 1 wording change\nWork\n"
    );

    let theirs = github.git("commit-tree toolmill/shop^{tree} -p toolmill/shop -m Mend");
    github.git(&format!("update-ref refs/heads/toolmill/shop {}", theirs.trim()));
    repository.sync().gave(1, "would lose commits that others added to URL");
    assert_eq!(github.git("rev-parse toolmill/shop"), theirs);
}
