//! Who is calling, and what of theirs goes on to the API.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use http::{Extensions, HeaderMap, HeaderValue};

use super::Secret;

/// Who is calling. The default is the server's own user, as over stdio.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub(crate) id: Option<Arc<str>>,
    /// Set if the caller may only read.
    pub(crate) read_only: Option<ReadOnly>,
    pub(crate) key: Key,
    /// Set for callers over HTTP, who share the calls in flight.
    pub(crate) share: Option<ShareKey>,
    pub(crate) traceparent: Option<HeaderValue>,
    pub(crate) forwarded: Option<Arc<Forwarded>>,
    pub(crate) extensions: Option<Arc<Extensions>>,
}

/// Whose credential a call uses.
#[derive(Clone, Debug, Default)]
pub(crate) enum Key {
    #[default]
    Servers,
    Callers(Secret),
    /// The caller should have sent a key, and may not use the server's.
    Missing,
}

/// The state of a request whose token may only read. Clones share it, so that the HTTP layer learns
/// what became of the call, whichever tool it went through.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReadOnly(Arc<AtomicBool>);

#[cfg_attr(not(all(feature = "mount", feature = "network")), allow(dead_code))]
impl ReadOnly {
    pub(crate) fn record_refusal(&self) {
        self.0.store(true, Relaxed);
    }

    /// Returns whether the call was refused because it writes.
    pub(crate) fn was_refused(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// Callers with the same key count as one for their share of the calls in flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ShareKey(u64);

impl ShareKey {
    pub(crate) fn of(identity: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        identity.hash(&mut hasher);
        Self(hasher.finish())
    }
}

impl Caller {
    /// A caller whom the host knows as `id`, and who uses the server's credential.
    pub fn new(id: impl Into<Arc<str>>) -> Self {
        Self::default().with_id(id)
    }

    /// Names the caller. The log shows the id, and sealed secrets and confirmations are bound to it.
    #[must_use]
    pub fn with_id(self, id: impl Into<Arc<str>>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// Attaches a value of the host's, such as a role. It replaces any of the same type, and
    /// doesn't reach the API.
    #[must_use]
    pub fn with_extension<T: Clone + Send + Sync + 'static>(mut self, value: T) -> Self {
        Arc::make_mut(self.extensions.get_or_insert_default()).insert(value);
        self
    }

    /// Returns the value of this type that the host attached.
    pub fn extension<T: Send + Sync + 'static>(&self) -> Option<&T> {
        self.extensions.as_ref()?.get()
    }

    /// A caller whose own key goes to the API, in place of any credential of the server's.
    pub fn with_key(key: impl Into<String>) -> Self {
        let key = Secret::new(key);
        let [a, b, c, d, e, f, ..] = key.digest();
        let id = format!("key:{:012x}", u64::from_be_bytes([0, 0, a, b, c, d, e, f]));
        Self { id: Some(id.into()), key: Key::Callers(key), ..Self::default() }
    }

    /// Returns the caller's name: the host's for them, a token's subject, or the start of a key's hash.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// Returns a hash of the caller's own API key, if they brought one.
    pub(crate) fn key_digest(&self) -> Option<[u8; 32]> {
        match &self.key {
            Key::Callers(key) => Some(key.digest()),
            Key::Servers | Key::Missing => None,
        }
    }

    /// Returns whether the caller may only read.
    pub fn read_only(&self) -> bool {
        self.read_only.is_some()
    }

    /// Passes on a W3C `traceparent`. Text of any other shape is ignored.
    #[must_use]
    pub fn with_traceparent(mut self, traceparent: impl AsRef<str>) -> Self {
        let traceparent = traceparent.as_ref();
        let is_hex = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-');
        if traceparent.split('-').map(str::len).eq([2, 32, 16, 2])
            && traceparent.bytes().all(is_hex)
        {
            self.traceparent = traceparent.parse().ok();
        }
        self
    }
}

/// What the hook of [`Gate::forward`](crate::gate::Gate::forward) adds to a caller's API requests.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Forwarded {
    /// Headers, which replace any of the same name that a tool's arguments set.
    pub headers: HeaderMap,
    /// Extensions, which an API in this process can read.
    pub extensions: Extensions,
}

impl fmt::Debug for Forwarded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.headers.keys()).finish()
    }
}
