//! Tracks the config's entries that may apply to several tools, and refuses those that apply to
//! none.

use std::collections::BTreeMap;

use crate::config::ConfigFile;
use crate::refusal::Refusal;

/// For the keys of each entry, why it is stale, or `None` once it has applied to some tool.
#[derive(Default)]
pub struct Usage(BTreeMap<Vec<String>, Option<&'static str>>);

impl Usage {
    /// Records whether the entry at `keys` applies to one tool. `otherwise` follows the last key in
    /// the refusal.
    pub fn record(&mut self, keys: &[&str], is_used: bool, otherwise: &'static str) {
        let keys = keys.iter().map(|&key| key.to_owned()).collect();
        let why = self.0.entry(keys).or_insert(Some(otherwise));
        if is_used {
            *why = None;
        }
    }

    pub fn refuse_unused(self, config: &ConfigFile, refusals: &mut Vec<Refusal>) {
        for (keys, why) in &self.0 {
            if let (Some(last), Some(why)) = (keys.last(), why) {
                let keys = Vec::from_iter(keys.iter().map(String::as_str));
                // `--fix` doesn't settle these: to drop a misspelt safeguard would fail open.
                let refusal = config.refuse(keys, format!("`{last}` {why}"));
                refusals.push(refusal.help("correct or remove it"));
            }
        }
    }
}
