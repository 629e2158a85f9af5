//! The parts of a reply that is one page: its items, and the fields that describe the page.

use std::cmp::Reverse;

use toolmill_runtime::path::Path;

use crate::lower::phrase::{Phrase, is_listed};
use crate::schema::{Resolved, Type};

/// How many keys deep items and the fields about a page are looked for.
const DEEPEST: usize = 3;

/// A value in the reply, outside any array.
pub struct Field<'a> {
    keys: Vec<&'a str>,
    /// The words of its last key.
    pub name: Phrase,
    pub value: Resolved<'a>,
}

impl Field<'_> {
    pub fn path(&self) -> Path {
        Path::from_keys(self.keys.iter().copied())
    }

    /// Returns the words of the key of the object that holds it.
    pub fn parent(&self) -> Phrase {
        self.keys.iter().nth_back(1).map(|key| Phrase::of_name(key)).unwrap_or_default()
    }

    /// Whether it is an object with an id, whose fields are its own and not a page's.
    pub fn is_resource(&self) -> bool {
        self.value.field_names().any(|name| name == "id")
    }

    fn parents(&self) -> &[&str] {
        self.keys.split_last().map_or(&[], |(_, parents)| parents)
    }
}

/// Returns the reply and the values in it, the shallowest first.
pub fn fields(reply: Resolved) -> Vec<Field> {
    let mut found = vec![Field { keys: Vec::new(), name: Phrase::default(), value: reply }];
    let mut next = 0;
    while let Some(parent) = found.get(next).filter(|parent| parent.keys.len() < DEEPEST) {
        let is_resource = next > 0 && parent.is_resource();
        let keys = parent.keys.clone();
        let children = parent.value.fields().into_iter().filter(|_| !is_resource);
        found.extend(children.map(|(key, value)| Field {
            keys: [&keys[..], &[key]].concat(),
            name: Phrase::of_name(key),
            value,
        }));
        next += 1;
    }
    found
}

/// Returns the array that holds the items, if one is likelier than all others. `subject` is the
/// words of the tool's name and path.
pub fn items<'f, 'a>(fields: &'f [Field<'a>], subject: &Phrase) -> Option<&'f Field<'a>> {
    #[rustfmt::skip]
    const USUAL: &[&str] = &[
        "collection", "content", "data", "docs", "documents", "edges", "elements", "entities",
        "entries", "hits", "items", "list", "matches", "nodes", "objects", "records", "resources",
        "result", "results", "rows", "value", "values",
    ];
    #[rustfmt::skip]
    const BESIDE_ITEMS: &[&str] = &[
        "aggregation", "error", "facet", "failure", "filter", "include", "included", "link",
        "order", "schema", "sort", "unreachable", "warning",
    ];
    let is_resource = fields.first()?.is_resource();
    let score = |field: &'f Field<'a>| {
        let items = field.value.items()?;
        let Some(last) = field.name.words().last() else { return Some((i32::MAX, field)) };
        let is_usual = field.name.words().len() == 1 && USUAL.contains(&last.as_str());
        let is_subject =
            last != "ids" && subject.words().iter().any(|word| is_listed(&[word], last));
        let is_last_subject = subject.words().last().is_some_and(|word| is_listed(&[word], last));
        let is_beside = !is_subject
            && field.keys.iter().any(|key| {
                let key = Phrase::of_name(key);
                key.ends_with(BESIDE_ITEMS) || (key.is(METADATA) && !is_usual)
            });
        let clues = [(is_usual, 4), (is_subject, 2), (is_last_subject, 1), (items.has_fields(), 2)];
        let score: i32 = clues.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum();
        let is_possible = !is_beside && (!is_resource || is_usual || is_subject);
        is_possible.then_some((score - 3 * field.keys.len() as i32, field))
    };
    let mut arrays = Vec::from_iter(fields.iter().filter_map(score));
    arrays.sort_by_key(|(score, _)| Reverse(*score));
    match arrays[..] {
        [(best, _), (second, _), ..] if best == second => None,
        _ => arrays.first().map(|(_, field)| *field),
    }
}

/// The names of objects that group the fields about a page.
#[rustfmt::skip]
const METADATA: &[&str] = &[
    "cursor", "info", "link", "meta data", "meta", "metadata", "next page", "next", "page * info",
    "page detail", "page meta", "page", "pager", "pagination *", "pagination", "paging *", "paging",
    "response meta", "response metadata", "result info", "result set", "scroll",
];

/// The fields that may describe the page: those beside the items or around them, and those in
/// objects with names such as `meta`.
pub struct Metadata<'f, 'a>(Vec<&'f Field<'a>>);

impl<'f, 'a> Metadata<'f, 'a> {
    pub fn new(fields: &'f [Field<'a>], items: &Field) -> Self {
        let is_about_page = |field: &&Field| {
            let shared =
                field.parents().iter().zip(&items.keys).take_while(|(own, other)| own == other);
            let mut others = field.parents().iter().skip(shared.count());
            let is_single = field.value.items().is_none() && !field.value.has_fields();
            is_single && others.all(|key| Phrase::of_name(key).is(METADATA))
        };
        // A reply that is an array in one branch has none of the fields of its other branches.
        let fields = if items.keys.is_empty() { &[] } else { fields };
        Self(fields.iter().filter(is_about_page).collect())
    }

    /// Returns the shallowest field that `accepts` takes and that is no flag.
    pub fn value(&self, accepts: impl Fn(&Field) -> bool) -> Option<&'f Field<'a>> {
        self.0.iter().copied().find(|field| !field.value.may_be(Type::Boolean) && accepts(field))
    }

    pub fn has_more(&self) -> Option<Path> {
        #[rustfmt::skip]
        const NAMES: &[&str] = &[
            "has more *", "has more", "has next *", "has next", "hasmore", "is truncated",
            "more available", "more item *", "more record", "more result", "more", "next page",
            "next",
        ];
        self.find(Type::Boolean, NAMES)
    }

    pub fn is_last(&self) -> Option<Path> {
        self.find(Type::Boolean, &["done", "is last", "is last page", "last", "last page"])
    }

    pub fn total(&self) -> Option<Path> {
        #[rustfmt::skip]
        const NAMES: &[&str] = &[
            "item total", "num found", "total count", "total element", "total entry count",
            "total entry", "total hit", "total item count", "total item", "total record count",
            "total record", "total result count", "total result", "total row", "total",
        ];
        self.find(Type::Integer, NAMES)
    }

    pub fn total_pages(&self) -> Option<Path> {
        #[rustfmt::skip]
        const NAMES: &[&str] = &[
            "nb page", "num page", "number of page", "page total", "total page count", "total page",
        ];
        self.find(Type::Integer, NAMES)
    }

    fn find(&self, ty: Type, names: &[&str]) -> Option<Path> {
        let found = self.0.iter().find(|field| field.value.may_be(ty) && field.name.is(names));
        found.map(|field| field.path())
    }
}
