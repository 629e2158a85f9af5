//! The media types that an operation takes, and which of them to send.

use toolmill_runtime::request::BodyFormat;

use crate::config::ConfigFile;
use crate::load::Node;
use crate::lower::media::{self, Content};
use crate::lower::operations::Operation;
use crate::lower::select::Selected;
use crate::refusal::{Code, Refusal};
use crate::schema;

const OCTETS: &str = "application/octet-stream";

pub struct Offers<'s> {
    /// What describes the body and says whether it is required.
    pub holder: Node<'s>,
    offers: Vec<Offer<'s>>,
}

pub struct Offer<'s> {
    pub media_type: String,
    pub declaration: Declaration<'s>,
    pub content: Content,
}

#[derive(Clone)]
pub enum Declaration<'s> {
    /// A Media Type Object, or Swagger 2.0's parameter in `body`.
    Media(Node<'s>),
    /// Swagger 2.0's parameters in `formData`.
    Fields(Vec<Node<'s>>),
}

impl<'s> Offers<'s> {
    pub fn of(operation: &Operation<'s>, parameters: &[Node<'s>]) -> Result<Self, Refusal> {
        if let Some(holder) = operation.node.field("requestBody")? {
            let offer = |(media_type, media): (&str, Node<'s>)| {
                Ok(Offer::new(media_type, Declaration::Media(media.follow()?)))
            };
            let offers = holder.map("content")?.into_iter().map(offer).collect::<Result<_, _>>()?;
            return Ok(Self { holder, offers });
        }
        let (holder, declaration) =
            match (parameters.iter().find(|node| node.value["in"] == "body"), parameters) {
                (Some(whole), _) => (whole.clone(), Declaration::Media(whole.clone())),
                (None, [first, ..]) => (first.clone(), Declaration::Fields(parameters.to_vec())),
                (None, []) => {
                    return Ok(Self { holder: operation.node.clone(), offers: Vec::new() });
                }
            };
        let offer = |media_type| Offer::new(media_type, declaration.clone());
        let offers = consumed(operation, &declaration).into_iter().map(offer).collect();
        Ok(Self { holder, offers })
    }

    /// Only the one that the config names, if it names one.
    pub fn narrowed(mut self, selected: &Selected, config: &ConfigFile) -> Result<Self, Refusal> {
        let Some(chosen) = &selected.settings.media_type else { return Ok(self) };
        let offered = self.listed();
        self.offers.retain(|offer| media::essence(&offer.media_type) == media::essence(chosen));
        if self.offers.is_empty() {
            let keys = ["tools", &selected.operation.id.key, "media_type"];
            return Err(
                config.stale(&keys, format!("the operation takes {offered}, and no `{chosen}`"))
            );
        }
        Ok(self)
    }

    /// The one to send, unless there is no body.
    pub fn best(&self) -> Result<Option<(&Offer<'s>, BodyFormat)>, Refusal> {
        let sendable = self.offers.iter().filter_map(|offer| Some((offer, offer.format()?)));
        let best = sendable.min_by_key(|(offer, format)| {
            (media::rank(&offer.media_type, *format, offer.content), &offer.media_type)
        });
        if best.is_none() && !self.offers.is_empty() {
            let message = format!("this body can't be sent as {}", self.listed());
            return Err(self.holder.refuse(Code::Unsupported, message));
        }
        Ok(best)
    }

    /// The runtime picks among these by what the bytes show, and else takes the first.
    pub fn binary_media_types(&self) -> String {
        let binary = self.offers.iter().filter(|offer| offer.format() == Some(BodyFormat::Binary));
        let mut media_types: Vec<&str> = binary.map(|offer| offer.media_type.as_str()).collect();
        media_types.sort_by_key(|media_type| (*media_type != OCTETS, *media_type));
        media_types.join(", ")
    }

    fn listed(&self) -> String {
        let named = self.offers.iter().take(5).map(|offer| format!("`{}`", offer.media_type));
        match (named.collect::<Vec<_>>().join(", "), self.offers.len()) {
            (_, 0) => "no body".to_owned(),
            (named, 1..=5) => named,
            (named, _) => named + " and others",
        }
    }
}

impl<'s> Offer<'s> {
    fn new(media_type: &str, declaration: Declaration<'s>) -> Self {
        Self { media_type: media_type.to_owned(), content: declaration.content(), declaration }
    }

    pub fn schema(&self) -> Option<Node<'s>> {
        self.declaration.schema()
    }

    fn format(&self) -> Option<BodyFormat> {
        media::format(&self.media_type, self.content)
    }
}

impl<'s> Declaration<'s> {
    fn schema(&self) -> Option<Node<'s>> {
        match self {
            Self::Media(media) => media.get("schema").or_else(|| media.get("itemSchema")),
            Self::Fields(_) => None,
        }
    }

    fn content(&self) -> Content {
        match self {
            Self::Media(_) => media::content(self.schema().as_ref()),
            Self::Fields(fields) if fields.iter().any(schema::declares_bytes) => {
                Content::StructuredWithFile
            }
            Self::Fields(_) => Content::Structured,
        }
    }
}

/// Swagger 2.0's `consumes`. It often stands for a whole API, so only what suits this body counts.
fn consumed<'s>(operation: &Operation<'s>, declaration: &Declaration) -> Vec<&'s str> {
    type Suits = fn(Option<BodyFormat>) -> bool;
    let (suits, usual): (Suits, _) = match (declaration, declaration.content()) {
        (Declaration::Media(_), Content::Bytes) => (|format| format.is_none(), OCTETS),
        (Declaration::Media(_), _) => (|_| true, "application/json"),
        (_, Content::StructuredWithFile) => {
            (|format| format == Some(BodyFormat::Multipart), "multipart/form-data")
        }
        _ => (
            |format| matches!(format, Some(BodyFormat::Form | BodyFormat::Multipart)),
            "application/x-www-form-urlencoded",
        ),
    };
    let mut listed =
        operation.inherited("consumes").map(|list| schema::strings(list.value)).unwrap_or_default();
    listed.retain(|media_type| suits(media::format_of(media_type)));
    if listed.is_empty() { vec![usual] } else { listed }
}
