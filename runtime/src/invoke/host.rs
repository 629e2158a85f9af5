//! What a host decides in code: who may use which tools, and which values it supplies itself.

use std::sync::Arc;

use http::HeaderName;
use serde_json::Value;
use wildmatch::WildMatch;

use super::Builder;
use super::hook::Hook;
use super::supplied::{Supplied, Target};
use crate::catalogue::Effect;
use crate::upstream::Caller;

type Predicate = Arc<dyn Fn(&Caller, ToolInfo<'_>) -> bool + Send + Sync>;

/// A tool, as [`Builder::authorize`] and hooks see it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ToolInfo<'a> {
    /// The name that a model calls it by.
    pub name: &'a str,
    /// What it does to the API's data.
    pub effect: Effect,
    /// The toolsets that it is in. A built-in tool is in none.
    pub toolsets: &'a [&'static str],
}

/// The host's rules for one API's tools: its builder's, and those of each that it was merged into.
#[derive(Clone, Default)]
pub struct HostRules {
    pub hooks: Vec<Hook>,
    pub predicates: Vec<Predicate>,
    pub supplied: Vec<Supplied>,
    pub rust_only: Vec<WildMatch>,
}

impl HostRules {
    /// Returns these rules followed by `inner`.
    pub(super) fn followed_by(&self, inner: Self) -> Self {
        let mut all = self.clone();
        all.hooks.extend(inner.hooks);
        all.predicates.extend(inner.predicates);
        all.supplied.extend(inner.supplied);
        all.rust_only.extend(inner.rust_only);
        all
    }

    pub fn permits(&self, caller: &Caller, tool: ToolInfo<'_>) -> bool {
        self.predicates.iter().all(|permits| permits(caller, tool))
    }

    pub fn is_rust_only(&self, name: &str) -> bool {
        self.rust_only.iter().any(|glob| glob.matches(name))
    }
}

impl Builder {
    /// Lets a caller use only the tools for which `permits` returns true. No list, search or error
    /// shows them the others, and no route calls one for them, a hand-written tool included.
    ///
    /// A call whose arguments make it destructive is checked again with that effect. With several
    /// predicates, all must agree.
    ///
    /// ```
    /// use toolmill_runtime::{Builder, Effect};
    ///
    /// #[derive(Clone)]
    /// struct Admin;
    ///
    /// fn only_admins_write(builder: Builder) -> Builder {
    ///     builder.authorize(|caller, tool| {
    ///         tool.effect == Effect::Read || caller.extension::<Admin>().is_some()
    ///     })
    /// }
    /// ```
    pub fn authorize(
        mut self,
        permits: impl Fn(&Caller, ToolInfo<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.host.predicates.push(Arc::new(permits));
        self
    }

    /// Hides the operations whose names match these globs from models and scripts. A
    /// [`Client`](crate::Client) can still call them.
    pub fn rust_only(mut self, globs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.host.rust_only.extend(globs.into_iter().map(|glob| WildMatch::new(glob.as_ref())));
        self
    }

    /// Gives the argument `name` its value from the caller, in every tool that has it.
    ///
    /// A model neither sees nor sets it, and a value from Rust code is replaced. If `value` returns
    /// `None`, the call is refused.
    pub fn supply_argument<T: Into<Value>>(
        mut self,
        name: impl Into<String>,
        value: impl Fn(&Caller) -> Option<T> + Send + Sync + 'static,
    ) -> Self {
        let value = Arc::new(move |caller: &Caller| value(caller).map(Into::into));
        self.host.supplied.push(Supplied { target: Target::Argument(name.into()), value });
        self
    }

    /// Sends a header with every request to the API, whether or not the spec declares it.
    ///
    /// An argument for that header is treated as in [`supply_argument`](Self::supply_argument). If
    /// `value` returns `None`, or text that no header can hold, the call is refused.
    pub fn supply_header<T: Into<Value>>(
        mut self,
        name: HeaderName,
        value: impl Fn(&Caller) -> Option<T> + Send + Sync + 'static,
    ) -> Self {
        let value = Arc::new(move |caller: &Caller| value(caller).map(Into::into));
        self.host.supplied.push(Supplied { target: Target::Header(name), value });
        self
    }
}
