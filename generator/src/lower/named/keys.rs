//! A key for each named schema: unique, and safe in a `$ref` and as a file's name.

use std::collections::BTreeMap;

use crate::load::Spec;
use crate::naming::{self, Spelling};
use crate::schema::Target;

const LONGEST: usize = 100;

pub fn keys(targets: &[Target], spec: &Spec) -> Vec<String> {
    let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
    targets.iter().for_each(|target| *uses.entry(&target.name).or_default() += 1);
    let folder = spec.root.parent().unwrap_or("".as_ref());
    let spelling = |Target { name, place, .. }: &Target| {
        if *place.file == *spec.root {
            return (name.clone(), place.pointer.clone());
        }
        // Two files may use one name, and then their own tell them apart.
        let stem = place.file.file_stem().unwrap_or_default().to_string_lossy();
        let is_shared = uses[name.as_str()] > 1 && stem != *name;
        let file = place.file.strip_prefix(folder).unwrap_or(&place.file);
        let steps: Vec<_> = file.iter().map(|step| step.to_string_lossy()).collect();
        let identity = format!("{}#{}", steps.join("/"), place.pointer);
        (if is_shared { format!("{stem}_{name}") } else { name.clone() }, identity)
    };
    let spellings: Vec<(String, String)> = targets.iter().map(spelling).collect();
    let spellings = spellings.iter().map(|(text, identity)| Spelling { text, identity });
    naming::distinct(spellings, key, str::to_lowercase)
}

fn key(text: &str) -> String {
    let mut key = naming::argument(&deunicode::deunicode(text));
    if key.len() > LONGEST {
        key = format!("{}_{}", &key[key.len() - LONGEST..], naming::tag(text));
    }
    match key.trim_start_matches(['.', '-']) {
        "" => "schema".to_owned(),
        key => key.to_owned(),
    }
}
