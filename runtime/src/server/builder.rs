//! A server's settings, and the checks that stop a wrong one at start-up.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use rmcp::model::RequestStateCodec;

use super::policy::Policy;
use super::{Backend, Kind, Registry, Server, Shared, confirm};
use crate::arguments::Variables;
use crate::catalogue::{Api, Catalogue, Destructive, Expose};
use crate::clock::Clock;
use crate::hand_written::HandWritten;
use crate::reply::{DEFAULT_BUDGET, LEAST_BUDGET};
use crate::search::BuiltIn;
use crate::text::ticked;
use crate::upstream::{SetupError, Upstream};

/// Every run-time setting of a [`Server`].
#[must_use]
pub struct Builder {
    api: &'static Api,
    catalogue: Catalogue,
    upstream: Upstream,
    hand_written: Vec<HandWritten>,
    merged: Vec<Builder>,
    toolsets: Option<BTreeSet<String>>,
    read_only: bool,
    destructive: Option<Destructive>,
    expose: Option<Expose>,
    reply_budget: Option<usize>,
    variables: BTreeMap<String, String>,
    confirmation_key: Option<Vec<u8>>,
    clock: Option<Clock>,
}

/// Why a server can't start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// A toolset was asked for that doesn't exist.
    #[error("there is no toolset `{name}`; the toolsets are {}", ticked(known))]
    UnknownToolset {
        /// The name that was given.
        name: String,
        /// The names that exist.
        known: Vec<String>,
    },
    /// Tools of different APIs, or hand-written ones, share these names.
    #[error(
        "more than one tool is named {}; rename them, or set a `prefix` in toolmill.toml",
        ticked(.0)
    )]
    NameClash(Vec<String>),
    /// A hand-written tool has a name that clients reject.
    #[error("`{0}` can't name a tool: use 1 to 64 letters, digits, `_` and `-`")]
    ToolName(String),
    /// The reply budget leaves no room for a reply.
    #[error("a reply budget of {0} bytes is too small; the least is {LEAST_BUDGET}")]
    ReplyBudget(usize),
    /// The confirmation key is too short.
    #[error("the confirmation key needs at least {} bytes", RequestStateCodec::MIN_KEY_LENGTH)]
    ConfirmationKey,
    /// The settings for reaching an API are wrong.
    #[error(transparent)]
    Upstream(#[from] SetupError),
}

impl Builder {
    pub(super) fn new(api: &'static Api) -> Self {
        Self {
            api,
            catalogue: api.catalogue(),
            upstream: Upstream::default(),
            hand_written: Vec::new(),
            merged: Vec::new(),
            toolsets: None,
            read_only: false,
            destructive: None,
            expose: None,
            reply_budget: None,
            variables: BTreeMap::new(),
            confirmation_key: None,
            clock: None,
        }
    }

    /// What holds for the API as a whole.
    pub fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    /// Says how to reach the API.
    pub fn upstream(mut self, upstream: Upstream) -> Self {
        self.upstream = upstream;
        self
    }

    /// How the API is reached, to change in place.
    pub fn upstream_mut(&mut self) -> &mut Upstream {
        &mut self.upstream
    }

    /// Turns off every tool outside these toolsets.
    pub fn toolsets(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.toolsets = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Turns off every tool that changes something.
    pub fn read_only(mut self, read_only: bool) -> Self {
        self.read_only = read_only;
        self
    }

    /// Says whether to list every tool, or a few that find and call the others.
    pub fn expose(mut self, expose: Expose) -> Self {
        self.expose = Some(expose);
        self
    }

    /// Says what to do when a tool would destroy something.
    pub fn destructive(mut self, destructive: Destructive) -> Self {
        self.destructive = Some(destructive);
        self
    }

    /// Sets the most bytes of text in a result.
    pub fn reply_budget(mut self, bytes: usize) -> Self {
        self.reply_budget = Some(bytes);
        self
    }

    /// Supplies a variable that arguments default from, in place of the process's environment.
    pub fn variable(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    /// Signs requests for confirmation with a secret of 32 bytes or more, which replicas share.
    pub fn confirmation_key(mut self, key: impl Into<Vec<u8>>) -> Self {
        self.confirmation_key = Some(key.into());
        self
    }

    /// Sets the timers for deadlines, retries and polling, where the executor isn't tokio.
    pub fn clock(mut self, clock: Clock) -> Self {
        self.clock = Some(clock);
        self
    }

    /// Adds a hand-written tool.
    pub fn tool(mut self, tool: HandWritten) -> Self {
        self.hand_written.push(tool);
        self
    }

    /// Serves another API behind the same endpoint, through that builder's own upstream.
    ///
    /// Its tools obey the limits of both builders. This one names the server, and its `expose`,
    /// `clock` and `confirmation_key` hold for all.
    pub fn merge(mut self, other: Self) -> Self {
        self.merged.push(other);
        self
    }

    /// Checks the settings and makes the server. It reads no definition and opens no connection.
    pub fn build(mut self) -> Result<Server, BuildError> {
        let key = self.confirmation_key.take().unwrap_or_else(|| confirm::PUBLIC_KEY.into());
        let confirmations =
            RequestStateCodec::try_new(key).map_err(|_| BuildError::ConfirmationKey)?;
        let (expose, clock) = (self.exposure(), self.clock.clone().unwrap_or_default());
        let may_clash = !self.merged.is_empty() || !self.hand_written.is_empty();

        let mut registry = Registry::default();
        self.register(&mut registry, Policy::default())?;
        // The generator has already ruled out clashes within one API.
        if may_clash && let clashes @ [_, ..] = registry.clashes().as_slice() {
            return Err(BuildError::NameClash(clashes.to_vec()));
        }
        let (index, built_in, listing) = Default::default();
        let shared = Shared { registry, expose, clock, index, built_in, confirmations, listing };
        Ok(Server(Arc::new(shared)))
    }

    fn exposure(&self) -> Expose {
        let any_is_large = self.merged.iter().any(|other| other.exposure() == Expose::Search);
        self.expose.unwrap_or(if any_is_large { Expose::Search } else { self.catalogue.expose })
    }

    fn known_toolsets(&self) -> BTreeSet<&str> {
        let generated = self.catalogue.toolsets.keys().map(String::as_str);
        let hand_written = self.hand_written.iter().map(|tool| tool.toolset);
        generated
            .chain(hand_written)
            .chain(self.merged.iter().flat_map(Self::known_toolsets))
            .collect()
    }

    fn check(&self) -> Result<(), BuildError> {
        let known = self.known_toolsets();
        if let Some(name) = self.toolsets.iter().flatten().find(|it| !known.contains(it.as_str())) {
            let known = known.into_iter().map(str::to_owned).collect();
            return Err(BuildError::UnknownToolset { name: name.clone(), known });
        }
        for &HandWritten { name, .. } in &self.hand_written {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
            if !(1..=64).contains(&name.len()) || !name.chars().all(is_plain) {
                return Err(BuildError::ToolName(name.to_owned()));
            }
            if BuiltIn::named(name).is_some() {
                return Err(BuildError::NameClash(vec![name.to_owned()]));
            }
        }
        Ok(())
    }

    fn register(self, registry: &mut Registry, outer: Policy) -> Result<(), BuildError> {
        self.check()?;
        let policy = outer.narrowed(self.toolsets, self.read_only, self.destructive);
        let budget = self.reply_budget.or(self.catalogue.replies.budget).unwrap_or(DEFAULT_BUDGET);
        if budget < LEAST_BUDGET {
            return Err(BuildError::ReplyBudget(budget));
        }
        let upstream = match self.clock.clone() {
            Some(clock) => self.upstream.clock(clock),
            None => self.upstream,
        };
        let backend = Backend {
            api: self.api,
            connection: upstream.connect(&self.catalogue)?,
            policy: policy.clone().or_by_default(self.catalogue.destructive),
            budget,
            variables: Variables::new(self.variables.clone()),
            catalogue: self.catalogue,
        };
        let hand_written = self.hand_written.into_iter().map(Box::new).map(Kind::HandWritten);
        registry.add(backend, hand_written.chain(self.api.tools().map(Kind::Generated)));
        for mut other in self.merged {
            other.reply_budget = other.reply_budget.or(self.reply_budget);
            other.clock = self.clock.clone().or(other.clock);
            other.variables = self.variables.clone().into_iter().chain(other.variables).collect();
            other.register(registry, policy.clone())?;
        }
        Ok(())
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("name", &self.catalogue.name).finish_non_exhaustive()
    }
}
