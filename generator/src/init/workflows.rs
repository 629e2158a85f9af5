//! The GitHub workflows of a new crate. They only call commands, which hold all of the logic.

use std::path::Path;

use super::workspace::relative;
use super::{Options, Scaffold, fill};

const WEEKLY: &str = "schedule:\n  - cron: \"17 5 * * 1\"\n";

/// Adds them under `root`, the folder of the workspace that the crate in `folder` belongs to.
pub fn add(root: &Path, folder: &Path, name: &str, options: &Options, scaffold: &mut Scaffold) {
    let config = serde_json::Value::from(relative(root, &folder.join("spec/toolmill.toml")));
    let (toolmill, install) = match options.from {
        Some(_) => ("cargo xtask", String::new()),
        None => (
            "toolmill",
            fill(
                include_str!("templates/install.yml.in"),
                &[("version", env!("CARGO_PKG_VERSION"))],
            ),
        ),
    };
    let schedule = match options.url() {
        Some(_) => textwrap::indent(WEEKLY, "  "),
        None => textwrap::indent(
            &format!("Once toolmill.toml has `urls` under `[source]`:\n{WEEKLY}"),
            "  # ",
        ),
    };
    let values = [
        ("name", name),
        ("toolmill", toolmill),
        ("install", &install),
        ("schedule", &schedule),
        ("config", &config.to_string()),
    ];
    for (job, template) in [
        ("tools", include_str!("templates/tools.yml.in")),
        ("sync", include_str!("templates/sync.yml.in")),
    ] {
        let path = root.join(format!(".github/workflows/{name}-{job}.yml"));
        if !path.exists() {
            scaffold.new.add(path, fill(template, &values));
        }
    }
    if root.ancestors().position(|folder| folder.join(".git").exists()).is_some_and(|up| up > 0) {
        scaffold.notes.push(format!(
            "GitHub runs workflows only from a repository's root: move {} there, and \
             correct `CONFIG` in each",
            root.join(".github").display()
        ));
    }
}
