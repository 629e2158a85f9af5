//! A change to the config that settles a refusal.

use std::fmt;

use toml_edit::{Array, DocumentMut, Item, Key, Table, TableLike, Value};

/// A change to `toolmill.toml` that settles a refusal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Decision {
    keys: Vec<String>,
    action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Set(String),
    Append(String),
    /// Takes out an entry, or the item of a list that the last key spells.
    Remove,
    /// Deletes an exclusion. Its entry goes too if nothing is left in it, unless that must be kept.
    Lift {
        keeps_entry: bool,
    },
}

impl Decision {
    pub(crate) fn set<'k>(
        keys: impl IntoIterator<Item = &'k str>,
        text: impl Into<String>,
    ) -> Self {
        Self::new(keys, Action::Set(text.into()))
    }

    pub(crate) fn append<'k>(
        keys: impl IntoIterator<Item = &'k str>,
        item: impl Into<String>,
    ) -> Self {
        Self::new(keys, Action::Append(item.into()))
    }

    pub(crate) fn remove(keys: &[&str]) -> Self {
        Self::new(keys.iter().copied(), Action::Remove)
    }

    pub(crate) fn lift(operation: &str, keeps_entry: bool) -> Self {
        Self::new(["tools", operation, "exclude"], Action::Lift { keeps_entry })
    }

    fn new<'k>(keys: impl IntoIterator<Item = &'k str>, action: Action) -> Self {
        Self { keys: keys.into_iter().map(str::to_owned).collect(), action }
    }

    /// Whether it leaves an operation out.
    pub fn excludes(&self) -> bool {
        matches!(self.action, Action::Set(_))
            && matches!(&self.keys[..], [_, _, key] if key == "exclude")
    }

    /// What it decides about. One run decides each subject once, and so comes to an end.
    pub(crate) fn subject(&self) -> (&[String], Option<&str>) {
        match &self.action {
            Action::Append(item) => (&self.keys, Some(item)),
            Action::Set(_) | Action::Remove | Action::Lift { .. } => (&self.keys, None),
        }
    }

    /// The lines that a person would write.
    pub(crate) fn config_lines(&self) -> String {
        if self.action == Action::Remove {
            return self.to_string();
        }
        let mut document = DocumentMut::new();
        self.apply(&mut document);
        document.to_string().trim().to_owned()
    }

    pub(crate) fn apply(&self, document: &mut DocumentMut) {
        let Some((key, tables)) = self.keys.split_last() else { return };
        match &self.action {
            Action::Set(text) => {
                if let Some(table) = table_at(document, tables) {
                    let mut value = Value::from(text);
                    if let Some(old) = table.get(key).and_then(Item::as_value) {
                        *value.decor_mut() = old.decor().clone();
                    }
                    *table.entry(key).or_insert(Item::None) = value.into();
                }
            }
            Action::Append(item) => {
                let table = table_at(document, tables);
                let list = table.map(|table| table.entry(key).or_insert(Array::new().into()));
                if let Some(list) = list.and_then(Item::as_array_mut) {
                    append(list, item);
                }
            }
            Action::Remove => retire(document, tables, key),
            Action::Lift { keeps_entry } => lift(document, &tables[1], *keeps_entry),
        }
    }
}

/// The table at `keys`, made if need be.
fn table_at<'d>(document: &'d mut DocumentMut, keys: &[String]) -> Option<&'d mut dyn TableLike> {
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for key in keys {
        if !table.contains_key(key) {
            let mut made = Table::new();
            made.set_implicit(true);
            table.insert(key, made.into());
        }
        table = table.get_mut(key)?.as_table_like_mut()?;
    }
    Some(table)
}

/// Past a few items a list gets a line for each, so that a diff shows which one is new.
fn append(list: &mut Array, item: &str) {
    list.push(item);
    if list.len() > 3 {
        for item in list.iter_mut() {
            let prefix = item.decor().prefix().and_then(|prefix| prefix.as_str());
            if !prefix.is_some_and(|prefix| prefix.contains('\n')) {
                item.decor_mut().set_prefix("\n    ");
            }
        }
        list.set_trailing_comma(true);
        if !list.trailing().as_str().is_some_and(|trailing| trailing.contains('\n')) {
            list.set_trailing("\n");
        }
    }
}

fn lift(document: &mut DocumentMut, operation: &str, keeps_entry: bool) {
    let Some(tools) = document["tools"].as_table_like_mut() else { return };
    let Some(item) = tools.get_mut(operation) else { return };
    let prefix = item.as_table().and_then(|table| table.decor().prefix()?.as_str());
    let has_comment = prefix.is_some_and(|prefix| prefix.contains('#'));
    let Some(entry) = item.as_table_like_mut() else { return };
    entry.remove("exclude");
    if entry.is_empty() && (keeps_entry || has_comment) {
        if let Some(table) = item.as_table_mut() {
            table.set_dotted(false);
            table.set_implicit(false);
        }
    } else if entry.is_empty() {
        tools.remove(operation);
    }
}

/// Moves an entry into a comment at the end of the file, so that nothing a person wrote is lost.
fn retire(document: &mut DocumentMut, parents: &[String], key: &str) {
    let parent = parents
        .iter()
        .try_fold(document.as_item_mut(), |item, key| item.as_table_like_mut()?.get_mut(key));
    let mut retired = DocumentMut::new();
    match parent {
        Some(Item::Value(Value::Array(list))) => {
            let Some(index) = list.iter().position(|item| item.as_str() == Some(key)) else {
                return;
            };
            let mut alone = Array::new();
            alone.push_formatted(list.remove(index));
            if let Some((name, tables)) = parents.split_last()
                && let Some(table) = table_at(&mut retired, tables)
            {
                table.insert(name, alone.into());
            }
        }
        Some(item) => {
            let Some(table) = item.as_table_like_mut() else { return };
            if let (Some(name), Some(entry)) = (table.key(key).cloned(), table.remove(key))
                && let Some(table) = table_at(&mut retired, parents)
            {
                table.entry_format(&name).or_insert(entry);
            }
        }
        None => return,
    }
    let mut trailing = document.trailing().as_str().unwrap_or_default().to_owned();
    trailing.push_str("\n# Matches nothing in the spec:\n");
    for line in retired.to_string().lines().filter(|line| !line.trim().is_empty()) {
        trailing.push_str(&format!("# {line}\n"));
    }
    document.set_trailing(trailing);
}

/// Keys as TOML spells them in a row.
pub fn dotted(keys: &[String]) -> String {
    keys.iter().map(|key| Key::new(key).to_string()).collect::<Vec<_>>().join(".")
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys = dotted(&self.keys);
        match &self.action {
            Action::Set(text) => write!(f, "{keys} = {text:?}"),
            Action::Append(item) => write!(f, "{keys} += {item:?}"),
            Action::Remove => write!(f, "remove {keys}"),
            Action::Lift { .. } => write!(f, "remove {keys}, whose cause is gone"),
        }
    }
}
