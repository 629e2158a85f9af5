//! Works out how each list is paged. Where the spec doesn't tell, the tool gets no paging and a
//! doubt for `report`.

mod arguments;
mod overrides;
mod reply;
mod styles;

use toolmill_runtime::catalogue::{Paging, PagingStyle};
use toolmill_runtime::path::Path;

use super::effect;
use super::operations::segments;
use super::phrase::Phrase;
use super::select::Selected;
use crate::config::ConfigFile;
use crate::model::ToolModel;
use crate::refusal::Refusal;
use crate::schema::{NamedSchema, Resolved};
use arguments::{Candidate, Role};
use reply::{Field, Metadata};
use styles::List;

/// What a tool takes and returns.
struct Signature<'a> {
    arguments: Vec<Candidate<'a>>,
    /// The reply itself, then the values in it.
    fields: Vec<Field<'a>>,
    headers: &'a [String],
    /// The words of its name and its path.
    subject: Phrase,
    /// Whether its path or name is that of a list in JSON, whatever its reply is said to be.
    is_collection: bool,
}

/// Gives `tool` its paging, or else the reason why it has none though it seems to be paged.
pub fn apply(
    tool: &mut ToolModel,
    selected: &Selected,
    schemas: &[NamedSchema],
    reply_schemas: &[NamedSchema],
    config: &ConfigFile,
) -> Result<(), Refusal> {
    let entry =
        selected.entries.iter().find_map(|(key, entry)| Some((*key, entry.paging.as_ref()?)));
    // To fetch more pages of a write would repeat it.
    if entry.is_none() && !effect::seems_to_read(&tool.definition) {
        return Ok(());
    }
    let arguments = arguments::candidates(tool, schemas);
    if entry.is_none() && arguments.iter().all(|argument| argument.role == Role::Other) {
        return Ok(());
    }
    let signature = Signature::of(tool, arguments, reply_schemas);
    let (paging, doubt) = match entry {
        Some((key, given)) => {
            let refuse = |why| config.refuse(["tools", key, "paging"], why).operation(&tool.id);
            if given != false && !effect::seems_to_read(&tool.definition) {
                return Err(refuse("only a read is paged: set `effect = \"read\"`".to_owned()));
            }
            (overrides::apply(given, &signature).map_err(refuse)?, None)
        }
        None => match signature.paging(None) {
            Ok(paging) => (Some(paging), None),
            Err(doubt) => {
                (None, signature.argument().map(|argument| (argument.path.clone(), doubt)))
            }
        },
    };
    tool.paging_doubt = doubt;
    tool.definition.paging = paging;
    Ok(())
}

impl<'a> Signature<'a> {
    fn of(tool: &'a ToolModel, arguments: Vec<Candidate<'a>>, replies: &'a [NamedSchema]) -> Self {
        let schema = tool.reply.json_schema();
        let path = segments(&tool.id.path).filter(|part| !part.contains('{'));
        let subject = Vec::from_iter([tool.definition.name.as_str()].into_iter().chain(path));
        let media_types = &tool.definition.reply.media_types;
        let is_json =
            media_types.is_empty() || media_types.iter().any(|name| name.contains("json"));
        let last = segments(&tool.id.path).next_back().unwrap_or_default();
        let is_collection = last.trim_end_matches(".json").ends_with('s')
            || Phrase::of_name(&tool.definition.name).contains(&["list", "search"]);
        Self {
            arguments,
            fields: reply::fields(Resolved::new(schema, replies)),
            is_collection: is_json && is_collection,
            headers: &tool.definition.reply.headers,
            subject: Phrase::of_name(&subject.join(" ")),
        }
    }

    /// Returns the argument that most likely selects a page.
    fn argument(&self) -> Option<&Candidate<'a>> {
        self.arguments.iter().find(|argument| argument.role < Role::Size)
    }

    /// Returns the paging of the list at `items`, or of the likeliest list, or else what is unclear.
    fn paging(&self, items: Option<&Path>) -> Result<Paging, &'static str> {
        let items = match items {
            Some(path) => self.fields.iter().find(|field| field.path() == *path),
            None => reply::items(&self.fields, &self.subject).or_else(|| self.undescribed_list()),
        };
        let has_array = self.fields.iter().any(|field| field.value.items().is_some());
        let items = items.ok_or(match has_array {
            true => "it is unclear which array holds the items",
            false => "the spec describes no list in the reply",
        })?;
        let list = List {
            arguments: &self.arguments,
            item: items.value.through_arrays(),
            metadata: Metadata::new(&self.fields, items),
            headers: self.headers,
        };
        let (argument, style) =
            list.style().ok_or("it is unclear where its next value comes from")?;
        // Beside a cursor, a total is often an estimate.
        let counts = matches!(style, PagingStyle::Page { .. } | PagingStyle::Offset { .. });
        let size = self.size();
        Ok(Paging {
            argument: argument.path.clone(),
            items: items.path(),
            size: size.map(|size| size.path.clone()),
            max_size: size.and_then(Candidate::largest),
            has_more: list.metadata.has_more(),
            is_last: list.metadata.is_last(),
            total: list.metadata.total().filter(|_| counts),
            total_pages: list
                .metadata
                .total_pages()
                .filter(|_| matches!(style, PagingStyle::Page { .. })),
            style,
        })
    }

    /// Returns the whole reply if the spec leaves it out or describes one item in its place, and a
    /// number and a size show all the same that it is a page.
    fn undescribed_list(&self) -> Option<&Field<'a>> {
        let reply = self.fields.first()?;
        let is_unknown = !reply.value.has_fields() || reply.is_resource();
        let counts = self.argument().is_some_and(|argument| {
            matches!(argument.role, Role::Page | Role::Offset) && argument.is_numeric()
        });
        (is_unknown && self.is_collection && counts && self.size().is_some()).then_some(reply)
    }

    /// Returns the argument that sets a page's size. A word such as `size` may also be a filter.
    fn size(&self) -> Option<&Candidate<'a>> {
        let sizes = self.arguments.iter().filter(|argument| argument.role == Role::Size);
        sizes.min_by_key(|size| (size.name.words().len() == 1, !size.name.is(&["limit"])))
    }
}
