//! The dotted paths that name parts of a reply.

use super::{Definition, Replies};

impl Replies {
    /// The paths to redact in the replies of `tool`. One may start at the envelope or at its data.
    pub(crate) fn secret_paths(&self, tool: &Definition) -> Vec<String> {
        let data = self.envelope.as_ref().and_then(|envelope| envelope.data.as_ref());
        let both = |path: &String| [Some(path.clone()), data.map(|data| format!("{data}.{path}"))];
        self.redact.iter().chain(&tool.redact).flat_map(both).flatten().collect()
    }

    /// Whether the value that `keys` lead to, through arrays, is redacted in the replies of `tool`.
    pub fn redacts(&self, tool: &Definition, keys: &[&str]) -> bool {
        let paths = self.secret_paths(tool);
        let mut rests = Vec::from_iter(paths.iter().map(String::as_str));
        keys.iter().any(|key| {
            rests = beyond(key, &rests);
            rests.contains(&"")
        })
    }
}

/// What is left of each path that leads through `key`. A step `*` is any key, and `**` any number
/// of steps.
pub(crate) fn beyond<'a>(key: &str, paths: &[&'a str]) -> Vec<&'a str> {
    let mut rests = Vec::new();
    for &path in paths {
        let step = path.strip_prefix("**.").inspect(|_| rests.push(path)).unwrap_or(path);
        rests.extend([key, "*", "**"].into_iter().filter_map(|name| after_step(step, name)));
    }
    // `items[].key` is another way to write `items.key`.
    rests.iter_mut().for_each(|rest| *rest = rest.trim_start_matches(['[', ']', '.']));
    rests.sort_unstable();
    rests.dedup();
    rests
}

/// The rest of a dotted path that opens with the whole of `step`, which may itself hold dots.
pub(crate) fn after_step<'a>(path: &'a str, step: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(step)?;
    rest.strip_prefix('.').or((rest.is_empty() || rest.starts_with('[')).then_some(rest))
}
