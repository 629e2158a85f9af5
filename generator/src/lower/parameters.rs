//! An operation's parameters: where each goes, and in which style.

use openapiv3::{Parameter, PathStyle, QueryStyle};

use toolmill_runtime::catalogue::Slot;
use toolmill_runtime::request::{BodyFormat, Escape, Layout, Location, Style};

use super::operations::Operation;
use super::{media, skeleton, template};
use crate::load::{Dialect, Node};
use crate::prose;
use crate::refusal::{Code, Collect, Place, Refusal};
use crate::schema::{Annotations, Reader, Schema, Type};

/// Something that a request can carry: a parameter, a body, or a field of one.
pub struct Input {
    pub slot: Slot,
    pub place: Place,
    pub schema: Schema,
    pub required: bool,
}

impl Input {
    /// The property `name` of `object`, a body's schema that stands at `place`.
    pub fn field(object: &Schema, place: &Place, name: &str) -> Self {
        Self {
            slot: Slot { location: Location::Field, name: name.to_owned(), style: None },
            place: place.join("properties").join(name),
            schema: object.properties.get(name).cloned().unwrap_or_default(),
            required: object.required.contains(name),
        }
    }
}

/// The parameters that apply to `operation`: its own, and those of its path that it doesn't
/// override.
pub fn declared<'s>(operation: &Operation<'s>, faults: &mut Vec<Refusal>) -> Vec<Node<'s>> {
    let identity = |node: &Node| {
        let location = node.text("in").unwrap_or_default();
        let name = node.text("name").unwrap_or_default();
        match location.as_ref() {
            "header" => format!("header {}", name.to_lowercase()),
            "body" => "body".to_owned(),
            _ => format!("{location} {name}"),
        }
    };
    let mut all: Vec<(String, Node)> = Vec::new();
    for holder in [&operation.node, &operation.item] {
        let overriding = all.len();
        let listed = holder.list("parameters").collect_into(faults).unwrap_or_default();
        for written in listed {
            let Some(node) = written.follow().collect_into(faults) else { continue };
            let identity = identity(&node);
            match all.iter().position(|(other, _)| *other == identity) {
                None => all.push((identity, node)),
                Some(index) if index < overriding || says_the_same(&all[index].1, &node) => {}
                Some(index) => {
                    let message =
                        format!("the parameter `{identity}` is declared twice, in different ways");
                    faults.push(
                        node.refuse(Code::InvalidSpec, message)
                            .related(&all[index].1.place, "first here"),
                    );
                }
            }
        }
    }
    all.into_iter().map(|(_, node)| node).collect()
}

fn says_the_same(first: &Node, second: &Node) -> bool {
    let keys =
        ["schema", "content", "type", "items", "enum", "style", "explode", "collectionFormat"];
    first.is("required") == second.is("required")
        && keys.iter().all(|key| first.value[key] == second.value[key])
}

/// Where a parameter goes. Its schema is read apart, since that of a hidden one doesn't count.
pub fn locate(node: &Node, path: &str) -> Result<Input, Refusal> {
    let location = node.text("in").unwrap_or_default();
    let is_whole_query = location == "querystring";
    let parameter = skeleton::parameter(node, if is_whole_query { "query" } else { &location })?;
    let data = parameter.parameter_data_ref();
    let (location, layout, mut escape) = match &parameter {
        Parameter::Query { .. } if is_whole_query => {
            (Location::QueryString, Layout::Form, Escape::All)
        }
        Parameter::Query { style, allow_reserved, .. } => {
            let escape = if *allow_reserved { Escape::AllowReserved } else { Escape::All };
            (Location::Query, query_layout(style), escape)
        }
        Parameter::Path { style: PathStyle::Simple, .. } => {
            (Location::Path, Layout::Simple, Escape::All)
        }
        Parameter::Path { style: PathStyle::Label, .. } => {
            (Location::Path, Layout::Label, Escape::All)
        }
        Parameter::Path { style: PathStyle::Matrix, .. } => {
            (Location::Path, Layout::Matrix, Escape::All)
        }
        Parameter::Header { .. } => (Location::Header, Layout::Simple, Escape::All),
        Parameter::Cookie { .. } => (
            Location::Cookie,
            Layout::Form,
            if node.value["style"] == "cookie" { Escape::Verbatim } else { Escape::All },
        ),
    };
    if location == Location::Header && data.name.parse::<http::HeaderName>().is_err() {
        return Err(
            node.refuse(Code::Unsupported, format!("no header can be called `{}`", data.name))
        );
    }
    let says_multi_segment = |node: &Node| node.is("x-multi-segment");
    let is_multi_segment = says_multi_segment(node)
        || node.get("schema").is_some_and(|schema| says_multi_segment(&schema))
        || template::is_greedy(path, &data.name);
    if location == Location::Path && is_multi_segment {
        escape = Escape::MultiSegment;
    }
    let explodes = layout == Layout::Form && node.value["style"] != "simple";
    let mut style =
        Style::new(layout, layout != Layout::Brackets && data.explode.unwrap_or(explodes));
    if node.spec.dialect == Dialect::Swagger2 && node.value["type"] == "array" {
        style = collection_style(node, layout)?;
    }
    if content(node)?
        .is_some_and(|(media_type, _)| media::format_of(media_type) == Some(BodyFormat::Json))
    {
        style = Style::new(Layout::Json, false);
    }
    style.escape = escape;
    let is_default = style == Style::default_at(location) && !is_whole_query;
    Ok(Input {
        slot: Slot { location, name: data.name.clone(), style: (!is_default).then_some(style) },
        place: node.place.clone(),
        schema: Schema::default(),
        required: data.required || location == Location::Path,
    })
}

pub fn query_layout(style: &QueryStyle) -> Layout {
    match style {
        QueryStyle::Form => Layout::Form,
        QueryStyle::SpaceDelimited => Layout::Spaces,
        QueryStyle::PipeDelimited => Layout::Pipes,
        QueryStyle::DeepObject => Layout::Brackets,
    }
}

/// Swagger 2.0's `collectionFormat`, where commas are spelt as `commas`.
pub fn collection_style(node: &Node, commas: Layout) -> Result<Style, Refusal> {
    Ok(match node.text("collectionFormat").as_deref() {
        None | Some("csv") => Style::new(commas, false),
        Some("multi") => Style::new(commas, commas == Layout::Form),
        Some("ssv") => Style::new(Layout::Spaces, false),
        Some("tsv") => Style::new(Layout::Tabs, false),
        Some("pipes") => Style::new(Layout::Pipes, false),
        Some(other) => {
            return Err(
                node.refuse(Code::InvalidSpec, format!("`{other}` is no `collectionFormat`"))
            );
        }
    })
}

fn content<'s>(node: &Node<'s>) -> Result<Option<(&'s str, Node<'s>)>, Refusal> {
    Ok(node.map("content")?.into_iter().next())
}

/// A parameter's schema, with what the parameter says of itself.
pub fn schema<'s>(node: &Node<'s>, reader: &mut Reader<'s>, faults: &mut Vec<Refusal>) -> Schema {
    let in_content = || content(node).ok()??.1.follow().ok()?.get("schema");
    // In Swagger 2.0 a parameter is its own schema.
    let schema =
        node.get("schema").or_else(in_content).or_else(|| node.get("type").map(|_| node.clone()));
    let read = schema.map_or(Schema::of_type(Type::String), |schema| reader.read(&schema, faults));
    described(read, node)
}

/// Returns `schema` with the description of the parameter or body that holds it.
pub fn described(schema: Schema, holder: &Node) -> Schema {
    schema.annotated(&Annotations {
        description: holder.text("description").and_then(|text| prose::description(&text, false)),
        deprecated: holder.is("deprecated"),
        ..Annotations::default()
    })
}

/// Whether the transport sets this header itself, so that no argument may.
pub fn is_reserved_header(slot: &Slot) -> bool {
    const RESERVED: &[&str] = &[
        "accept",
        "accept-encoding",
        "authorization",
        "connection",
        "content-length",
        "content-type",
        "expect",
        "host",
        "keep-alive",
        "proxy-authorization",
        "te",
        "trailer",
        "transfer-encoding",
        "upgrade",
    ];
    slot.location == Location::Header && RESERVED.contains(&slot.name.to_lowercase().as_str())
}
