//! Whether a spec that parses can be trusted to replace the stored one.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use crate::Error;
use crate::config::ConfigFile;
use crate::load::Spec;
use crate::lower::operations::{self, Operation};
use crate::words::{code, count};

/// Losing more than this many, and more than a fifth of all, is more likely a fault than a release.
const FEW: usize = 2;

/// Refuses another API, and a spec that has lost much.
pub fn succeeds(old: &Spec, new: &Spec, config: &ConfigFile) -> Result<(), Error> {
    let refuse =
        |why: String| Err(Error::Source(format!("{why}. If that is right, pass `--force`")));
    let is_much =
        |lost: usize, all: usize| (lost > FEW && 5 * lost > all) || (lost > 0 && lost == all);

    let [before, after] = [old, new].map(|spec| operations::all(spec, config, &mut Vec::new()));
    let names =
        |it: &Operation| [Some(it.id.route()), it.operation_id.clone()].into_iter().flatten();
    let known: HashSet<String> = after.iter().flat_map(names).collect();
    let lost = before.iter().filter(|it| !names(it).any(|name| known.contains(&name))).count();

    let [was, is] = [old, new].map(|spec| {
        spec.root().find(&["info"]).and_then(|it| it.text("title")).unwrap_or_default()
    });
    if was != is && lost > 0 && 2 * lost >= before.len() {
        return refuse(format!("describes another API: {}, not {}", code(is), code(was)));
    }
    if is_much(lost, before.len()) {
        return refuse(format!(
            "lacks {lost} of the stored spec's {}",
            count(before.len(), "operation")
        ));
    }

    // YAML that is cut off still parses, and what it lacks is often the components at its end.
    let mut references = BTreeSet::new();
    collect_references(new.root().value, &mut references);
    let leads = |spec: &Spec, reference: &str| spec.root().resolve(reference).is_ok();
    let broken = references.iter().filter(|it| !leads(new, it) && leads(old, it)).count();
    if is_much(broken, references.len()) {
        return refuse(format!(
            "looks cut off: it lacks the targets of {}",
            count(broken, "reference")
        ));
    }
    Ok(())
}

/// Refuses a spec that would be completed by files on disk, which no fetch has brought up to date.
pub fn stands_alone(spec: &Spec, config: &ConfigFile, body: &str) -> Result<(), Error> {
    let is_overlay = |path| config.overlays.iter().any(|it| config.resolve(it) == path);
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

fn collect_references<'v>(value: &'v Value, references: &mut BTreeSet<&'v str>) {
    references.extend(value["$ref"].as_str());
    let entries = value.as_object().into_iter().flat_map(|it| it.values());
    entries
        .chain(value.as_array().into_iter().flatten())
        .for_each(|it| collect_references(it, references));
}
