//! Whether a spec that parses can be trusted to replace the stored one.

use std::collections::HashSet;

use super::truncation;
use crate::Error;
use crate::config::ConfigFile;
use crate::load::Spec;
use crate::lower::operations::{self, Operation};
use crate::words::{code, count};

/// Losing more than this many, and more than a fifth of all, is more likely a fault than a release.
const FEW: usize = 2;

/// Refuses another API, a spec that has lost many operations, and one whose `text` was cut off.
pub fn succeeds(old: &Spec, new: &Spec, text: &str, config: &ConfigFile) -> Result<(), Error> {
    let refuse =
        |why: String| Err(Error::Source(format!("{why}. If that is right, pass `--force`")));

    let [before, after] = [old, new].map(|spec| operations::all(spec, config, &mut Vec::new()));
    let names = |operation: &Operation| {
        [Some(operation.id.route()), operation.operation_id.clone()].into_iter().flatten()
    };
    let known: HashSet<String> = after.iter().flat_map(names).collect();
    let lost = before
        .iter()
        .filter(|operation| !names(operation).any(|name| known.contains(&name)))
        .count();

    let [was, is] = [old, new].map(|spec| {
        spec.root().find(&["info"]).and_then(|info| info.text("title")).unwrap_or_default()
    });
    if was != is && lost > 0 && 2 * lost >= before.len() {
        return refuse(format!("describes another API: {}, not {}", code(is), code(was)));
    }
    if (lost > FEW && 5 * lost > before.len()) || (lost > 0 && lost == before.len()) {
        return refuse(format!(
            "lacks {lost} of the stored spec's {}",
            count(before.len(), "operation")
        ));
    }
    match truncation::find_sign(old, new, text) {
        Some(sign) => refuse(format!("looks cut off: {sign}")),
        None => Ok(()),
    }
}

/// Refuses a spec that would be completed by files on disk, which no fetch has brought up to date.
pub fn stands_alone(spec: &Spec, config: &ConfigFile, body: &str) -> Result<(), Error> {
    let is_overlay = |path| config.overlays.iter().any(|overlay| config.resolve(overlay) == path);
    let others = spec.paths().filter(|path| *path != spec.root && !is_overlay(*path));
    match others.filter_map(|path| path.file_name()?.to_str()).find(|name| body.contains(name)) {
        None => Ok(()),
        Some(name) => Err(Error::Source(format!(
            "refers to {}, and only one file is fetched: name a bundled spec, or a `command` \
             that prints one",
            code(name)
        ))),
    }
}
