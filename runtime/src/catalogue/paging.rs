//! How a list is split into pages.

use serde::{Deserialize, Serialize};

use crate::path::Path;

/// How to get from one page of a list to the next.
///
/// A path into the reply starts at the whole reply, outside any envelope. A path to an argument is
/// its name, or for a value inside one, a path such as `body.page.cursor`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Paging {
    /// The argument that selects the page.
    pub argument: Path,
    /// The array of items in the reply, or `.` if the reply is the array.
    pub items: Path,
    /// Where the argument's next value comes from.
    #[serde(flatten)]
    pub style: PagingStyle,
    /// The argument that sets the size of a page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<Path>,
    /// The size to ask for when many pages are fetched and the caller gave none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_size: Option<u64>,
    /// The field that is `false` on the last page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub has_more: Option<Path>,
    /// The field that is `true` on the last page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is_last: Option<Path>,
    /// The field that counts the items of all pages.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<Path>,
    /// The field that counts the pages.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total_pages: Option<Path>,
}

/// Where the next value of [`Paging::argument`] comes from. A `Link` header fills any gap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "style", rename_all = "lowercase")]
pub enum PagingStyle {
    /// A field of the reply, which is missing, null or empty on the last page.
    Cursor {
        /// The field. It holds the value itself, or the next page's URL.
        next: Path,
    },
    /// A header of the reply, which is missing or empty on the last page.
    Header {
        /// The header's name.
        header: String,
    },
    /// The URL in the `Link` header, which has no `next` relation on the last page.
    Link,
    /// A field of the page's last item, such as its id or a cursor of its own.
    Item {
        /// The field, starting at the item.
        field: Path,
    },
    /// The number of the page, plus one.
    Page {
        /// The number of the first page.
        first: u64,
    },
    /// The position of the page's first item, plus the number of its items.
    Offset {
        /// The position of the list's first item.
        #[serde(default, skip_serializing_if = "super::format::is_default")]
        first: u64,
    },
}
