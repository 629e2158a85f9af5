//! Finding a thing by the name that a user half remembers.

use std::fmt;

use crate::error::CallError;
use crate::text::{NEAR, clip, folded, likeness, ticked, words};

const MAX_CANDIDATES: usize = 10;

/// The one item that `wanted` plainly means.
///
/// It tries the exact name, then the name without case and punctuation, then the names that hold
/// all of its words. It never chooses between equals and never corrects a typo: those come back as
/// [`NoMatch::candidates`].
///
/// ```
/// use toolmill_runtime::find_by_name;
///
/// let services = ["billing-api", "billing-worker", "web"];
/// assert_eq!(find_by_name("Billing API", services, |name| name).unwrap(), "billing-api");
/// assert_eq!(find_by_name("worker", services, |name| name).unwrap(), "billing-worker");
///
/// let miss = find_by_name("biling-api", services, |name| name).unwrap_err();
/// assert_eq!(miss.candidates[0], "billing-api");
/// ```
pub fn find_by_name<T>(
    wanted: &str,
    items: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> &str,
) -> Result<T, NoMatch<T>> {
    let mut items: Vec<_> =
        items.into_iter().map(|item| (Fit::of(wanted, name(&item)), item)).collect();
    items.sort_by(|(a, _), (b, _)| b.partial_cmp(a).unwrap_or(std::cmp::Ordering::Equal));

    let best = items.first().map_or(Fit::Like(0.0), |(fit, _)| *fit);
    let reason = match best {
        Fit::Like(likeness) if likeness < NEAR => Reason::NothingNear,
        Fit::Like(_) => Reason::NearMisses,
        _ => Reason::Several,
    };
    items.retain(|(fit, _)| match reason {
        Reason::Several => *fit == best,
        Reason::NearMisses => *fit >= Fit::Like(NEAR),
        Reason::NothingNear => true,
    });
    if let (Reason::Several, 1) = (reason, items.len()) {
        return Ok(items.remove(0).1);
    }
    let count = items.len();
    let candidates: Vec<_> = items.into_iter().take(MAX_CANDIDATES).map(|(_, item)| item).collect();
    let offers = candidates.iter().map(|item| ticked([name(item)])).collect();
    let wanted = clip(wanted, 100);
    let opening = match reason {
        Reason::Several => format!("`{wanted}` could mean any of {count}: "),
        Reason::NearMisses => format!("Nothing is named `{wanted}`. The nearest: "),
        _ if count == 0 => format!("Nothing is named `{wanted}`: there are none at all"),
        _ => format!("Nothing is named like `{wanted}`. Among the {count} are "),
    };
    Err(NoMatch { candidates, opening, offers })
}

/// No item, or more than one, has the name. As a [`CallError`] it offers the candidates' names.
#[derive(Clone, Debug)]
pub struct NoMatch<T> {
    /// Up to ten items that may have been meant, the likeliest first.
    pub candidates: Vec<T>,
    opening: String,
    offers: Vec<String>,
}

impl<T> NoMatch<T> {
    /// Follows each name with what tells its item from a namesake, such as an id.
    ///
    /// ```
    /// let miss = toolmill_runtime::find_by_name("web", [("web", 7), ("web", 9)], |item| item.0);
    /// let message = miss.unwrap_err().detailed(|item| item.1).to_string();
    /// assert_eq!(message, "`web` could mean any of 2: `web` (7), `web` (9).");
    /// ```
    #[must_use]
    pub fn detailed<D: fmt::Display>(mut self, detail: impl Fn(&T) -> D) -> Self {
        for (offer, item) in self.offers.iter_mut().zip(&self.candidates) {
            *offer += &format!(" ({})", detail(item));
        }
        self
    }
}

#[derive(Clone, Copy)]
enum Reason {
    Several,
    NearMisses,
    NothingNear,
}

/// From worst to best.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Fit {
    Like(f64),
    HoldsTheWords,
    SameLetters,
    Exact,
}

impl Fit {
    fn of(wanted: &str, name: &str) -> Self {
        let (wanted_letters, letters) = (folded(wanted), folded(name));
        let mut words = words(wanted).map(folded);
        if wanted == name {
            Self::Exact
        } else if wanted_letters.is_empty() {
            Self::Like(0.0)
        } else if wanted_letters == letters {
            Self::SameLetters
        } else if words.all(|word| holds_word(name, &word)) {
            Self::HoldsTheWords
        } else {
            Self::Like(likeness(&wanted_letters, &letters))
        }
    }
}

/// Whole words only: `api-1` must not find `api-10`.
fn holds_word(name: &str, word: &str) -> bool {
    words(name).any(|own| folded(own) == word)
}

impl<T> fmt::Display for NoMatch<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}.", self.opening, self.offers.join(", "))
    }
}

impl<T: fmt::Debug> std::error::Error for NoMatch<T> {}

impl<T> From<NoMatch<T>> for CallError {
    fn from(miss: NoMatch<T>) -> Self {
        Self::new(miss)
    }
}
