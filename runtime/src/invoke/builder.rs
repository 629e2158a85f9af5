//! The settings of a server or a client, and the checks that stop a wrong one at start-up.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, OnceLock};

use wildmatch::WildMatch;

use super::file_tools::FileTool;
use super::host::HostRules;
use super::policy::{Policy, Rules, Verdict};
use super::registry::Backend;
use super::reveal::RevealSecret;
use super::supplied::{self, Target};
use super::{Entry, Handler, Invoker, Kind, Registry, Shared};
use crate::arguments::Variables;
use crate::catalogue::{Api, BUILT_IN_TOOLS, Catalogue, Destructive, Expose, Tool};
use crate::clock::Clock;
use crate::files::Files;
use crate::reply::{DEFAULT_BUDGET, MIN_BUDGET};
use crate::secrets::Sealer;
use crate::text::ticked;
use crate::upstream::{SetupError, Upstream, drop_unused_scopes};

const MIN_KEY_BYTES: usize = 32;

/// Every run-time setting of a server, or of a typed client.
///
/// A generated crate's `server()` returns one, with the defaults of its toolmill.toml.
///
/// ```
/// use toolmill_runtime::upstream::Upstream;
/// use toolmill_runtime::{BuildError, Builder, Server};
///
/// fn configure(builder: Builder) -> Result<Server, BuildError> {
///     builder
///         .upstream(Upstream::default().credentials_from_env())
///         .toolsets(["issues", "pulls"])
///         .allow(["delete_label"])
///         .deny(["*_transfer"])
///         .build()
/// }
/// ```
#[must_use]
pub struct Builder {
    api: &'static Api,
    pub(crate) catalogue: Catalogue,
    upstream: Upstream,
    pub(crate) hand_written: Vec<Box<dyn Handler>>,
    /// The generated tools that hand-written ones replace.
    pub(crate) replaced: Vec<&'static str>,
    pub(super) host: HostRules,
    /// Settings that only later layers know the types of.
    pub(crate) extensions: http::Extensions,
    merged: Vec<Builder>,
    rules: Rules,
    expose: Option<Expose>,
    reply_budget: Option<usize>,
    variables: BTreeMap<String, String>,
    pub(crate) confirmation_key: Option<Vec<u8>>,
    clock: Option<Clock>,
    #[cfg(feature = "files")]
    files: Option<std::path::PathBuf>,
    #[cfg(feature = "script")]
    pub(crate) script_engine: Option<std::path::PathBuf>,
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
    /// A glob of tools to allow, confirm or deny matches none.
    #[error("`{0}` matches no tool, so it would allow, confirm or deny nothing")]
    UnmatchedGlob(String),
    /// A tool to replace, or an operation to keep for Rust code, doesn't exist.
    #[error("`{0}` matches no generated tool")]
    UnknownOperation(String),
    /// The host supplies an argument that no tool has.
    #[error("no tool has an argument `{0}` to supply")]
    UnknownArgument(String),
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
    #[error("a reply budget of {0} bytes is too small; the least is {MIN_BUDGET}")]
    ReplyBudget(usize),
    /// The confirmation key is too short.
    #[error("the confirmation key needs at least {MIN_KEY_BYTES} bytes")]
    ConfirmationKey,
    /// The server is in code mode, and no executable can run its scripts.
    #[error(
        "code mode needs the feature `script` of toolmill-runtime, and `runtime::script::init();` \
         as the first line of `main`; to serve without scripts, set `.expose(Expose::Search)`"
    )]
    NoScriptEngine,
    /// The settings for reaching an API are wrong.
    #[error(transparent)]
    Upstream(#[from] SetupError),
}

impl Builder {
    pub(crate) fn new(api: &'static Api) -> Self {
        Self {
            api,
            catalogue: api.catalogue(),
            upstream: Upstream::default(),
            hand_written: Vec::new(),
            replaced: Vec::new(),
            host: HostRules::default(),
            extensions: http::Extensions::new(),
            merged: Vec::new(),
            rules: Rules::default(),
            expose: None,
            reply_budget: None,
            variables: BTreeMap::new(),
            confirmation_key: None,
            clock: None,
            #[cfg(feature = "files")]
            files: None,
            #[cfg(feature = "script")]
            script_engine: None,
        }
    }

    /// Returns the settings of the API as a whole.
    pub fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    /// Sets how to reach the API.
    pub fn upstream(mut self, upstream: Upstream) -> Self {
        self.upstream = upstream;
        self
    }

    /// Returns the settings for reaching the API, to change in place.
    pub fn upstream_mut(&mut self) -> &mut Upstream {
        &mut self.upstream
    }

    /// Turns off every tool outside these toolsets.
    pub fn toolsets(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.rules.toolsets = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Turns off every tool that changes something.
    pub fn read_only(mut self, read_only: bool) -> Self {
        self.rules.read_only = read_only;
        self
    }

    /// Sets whether to list every tool, or a few that find and call the others.
    pub fn expose(mut self, expose: Expose) -> Self {
        self.expose = Some(expose);
        self
    }

    /// Sets what to do with a destructive call.
    pub fn destructive(mut self, destructive: Destructive) -> Self {
        self.rules.destructive = Some(destructive);
        self
    }

    /// Runs the tools whose names match these globs without asking.
    ///
    /// Globs outrank [`destructive`](Self::destructive), and the strictest that matches wins. None
    /// turns on what [`read_only`](Self::read_only) or [`toolsets`](Self::toolsets) turned off.
    pub fn allow(self, globs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.by_name(globs, Destructive::Allow)
    }

    /// Asks the user before each call of the tools whose names match these globs.
    pub fn confirm(self, globs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.by_name(globs, Destructive::Confirm)
    }

    /// Turns off the tools whose names match these globs.
    pub fn deny(self, globs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.by_name(globs, Destructive::Deny)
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

    /// Sets the secret of 32 bytes or more that signs confirmations and seals secrets. Replicas
    /// must share it.
    ///
    /// Without one, a sealed secret opens only in the process that sealed it, unless its caller
    /// brought an API key of their own.
    pub fn confirmation_key(mut self, key: impl Into<Vec<u8>>) -> Self {
        self.confirmation_key = Some(key.into());
        self
    }

    /// Sets the timers for deadlines, retries and polling, where the executor isn't tokio.
    /// [`Upstream::clock`] does the same.
    pub fn clock(mut self, clock: Clock) -> Self {
        self.clock = Some(clock);
        self
    }

    /// Lets calls upload from this folder with `file:`, and save replies in it with `save_to`.
    /// Nothing is overwritten, and no path or link leads out of it. Such a server can't be mounted,
    /// since all its callers would share the folder.
    #[cfg(feature = "files")]
    pub fn files(mut self, folder: impl Into<std::path::PathBuf>) -> Self {
        self.files = Some(folder.into());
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

    /// Returns how the server shows its tools: as the largest of its APIs needs.
    pub(crate) fn exposure(&self) -> Expose {
        let merged = self.merged.iter().map(Self::exposure);
        let of_apis = [self.catalogue.expose].into_iter().chain(merged);
        let mut for_large_apis = of_apis.filter(|expose| *expose != Expose::List);
        self.expose.or_else(|| for_large_apis.next()).unwrap_or(Expose::List)
    }

    /// Checks the settings, and returns the tools with these built-in ones beside them. It reads
    /// no definition and opens no connection.
    pub(crate) fn build_invoker(mut self, built_in: Vec<Kind>) -> Result<Invoker, BuildError> {
        let key = self.confirmation_key.take();
        if key.as_ref().is_some_and(|key| key.len() < MIN_KEY_BYTES) {
            return Err(BuildError::ConfirmationKey);
        }
        // The generator has already ruled out clashes within one API.
        let may_clash = !self.merged.is_empty() || !self.hand_written.is_empty();
        let files = self.open_folder()?;
        let mut registry = Registry::default();
        self.register(&mut registry, &[], &HostRules::default())?;
        if may_clash && let clashes @ [_, ..] = registry.clashes().as_slice() {
            return Err(BuildError::NameClash(clashes.to_vec()));
        }
        for tool in built_in.into_iter().chain([Kind::BuiltIn(Box::new(RevealSecret))]) {
            registry.add_built_in(tool);
        }
        for tool in [FileTool::Read, FileTool::Write, FileTool::List] {
            registry.add_built_in(Kind::BuiltIn(Box::new(tool)));
        }
        check_globs(&registry)?;
        check_host_rules(&registry)?;
        let clock = registry.main().connection.clock().clone();
        let supplied = registry.backends.iter().flat_map(|backend| &backend.host.supplied);
        let supplied: Vec<_> = supplied.cloned().collect();
        let sealer =
            Sealer::new(key).bound_to(move |caller| supplied::fingerprint(&supplied, caller));
        Ok(Invoker(Arc::new(Shared { registry, clock, sealer, files })))
    }

    fn open_folder(&self) -> Result<Option<Arc<dyn Files>>, SetupError> {
        #[cfg(feature = "files")]
        if let Some(path) = &self.files {
            let setting = "the folder for files".to_owned();
            let folder = crate::files::Folder::new(path).map_err(|cause| SetupError::File {
                setting,
                path: path.clone(),
                cause,
            })?;
            return Ok(Some(Arc::new(folder)));
        }
        Ok(None)
    }

    fn by_name(
        mut self,
        globs: impl IntoIterator<Item = impl AsRef<str>>,
        action: Destructive,
    ) -> Self {
        let rules = globs.into_iter().map(|glob| (WildMatch::new(glob.as_ref()), action));
        self.rules.by_name.extend(rules);
        self
    }

    fn known_toolsets(&self) -> BTreeSet<&str> {
        let generated = self.catalogue.toolsets.keys().map(String::as_str);
        let hand_written = self.hand_written.iter().flat_map(|tool| tool.metadata().toolsets);
        let merged = self.merged.iter().flat_map(Self::known_toolsets);
        generated.chain(hand_written.copied()).chain(merged).collect()
    }

    fn check_names(&self) -> Result<(), BuildError> {
        let known = self.known_toolsets();
        let mut wanted = self.rules.toolsets.iter().flatten();
        if let Some(name) = wanted.find(|name| !known.contains(name.as_str())) {
            let known = known.into_iter().map(str::to_owned).collect();
            return Err(BuildError::UnknownToolset { name: name.clone(), known });
        }
        let is_generated = |name: &str| self.api.tools().any(|tool| tool.name == name);
        if let Some(name) = self.replaced.iter().find(|name| !is_generated(name)) {
            return Err(BuildError::UnknownOperation((*name).to_owned()));
        }
        for name in self.hand_written.iter().map(|tool| tool.metadata().name) {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
            if !(1..=64).contains(&name.len()) || !name.chars().all(is_plain) {
                return Err(BuildError::ToolName(name.to_owned()));
            }
            if BUILT_IN_TOOLS.contains(&name) {
                return Err(BuildError::NameClash(vec![name.to_owned()]));
            }
        }
        Ok(())
    }

    fn register(
        mut self,
        registry: &mut Registry,
        outer: &[Rules],
        outer_host: &HostRules,
    ) -> Result<(), BuildError> {
        self.check_names()?;
        let rules = [outer, &[self.rules]].concat();
        let host = outer_host.followed_by(self.host);
        let budget = self.reply_budget.or(self.catalogue.replies.budget).unwrap_or(DEFAULT_BUDGET);
        if budget < MIN_BUDGET {
            return Err(BuildError::ReplyBudget(budget));
        }
        let upstream = match self.clock.clone() {
            Some(clock) => self.upstream.clock(clock),
            None => self.upstream,
        };
        let policy = Policy { rules: rules.clone(), default: self.catalogue.destructive };
        drop_unused_scopes(&mut self.catalogue, self.api, |tool| {
            !matches!(policy.verdict(tool.name, tool.effect, tool.toolsets), Verdict::Off(_))
        });
        let backend = Backend {
            api: self.api,
            connection: upstream.connect(&self.catalogue)?,
            policy,
            hooks: host.hooks.as_slice().into(),
            host: host.clone(),
            budget,
            variables: Variables::new(self.variables.clone()),
            catalogue: self.catalogue,
            shapes: OnceLock::new(),
        };
        let hand_written = self.hand_written.into_iter().map(Kind::HandWritten);
        let is_replaced = |tool: &&Tool| self.replaced.contains(&tool.name);
        let generated = self.api.tools().filter(|tool| !is_replaced(tool)).map(Kind::Generated);
        let replaced = self.api.tools().filter(is_replaced).collect();
        registry.add_api(backend, hand_written.chain(generated), replaced);
        for mut other in self.merged {
            other.reply_budget = other.reply_budget.or(self.reply_budget);
            other.clock = self.clock.clone().or(other.clock);
            other.variables = self.variables.clone().into_iter().chain(other.variables).collect();
            other.register(registry, &rules, &host)?;
        }
        Ok(())
    }
}

/// Refuses a glob that matches nothing: a misspelt one would leave a tool on that should be off.
fn check_globs(registry: &Registry) -> Result<(), BuildError> {
    let names =
        || registry.api_tools().iter().chain(registry.built_in_tools()).map(|tool| tool.name());
    let rules = registry.backends.iter().flat_map(|backend| &backend.policy.rules);
    let mut globs = rules.flat_map(|rules| &rules.by_name).map(|(glob, _)| glob);
    match globs.find(|glob| !names().any(|name| glob.matches(name))) {
        Some(glob) => Err(BuildError::UnmatchedGlob(glob.pattern())),
        None => Ok(()),
    }
}

/// Refuses a name that matches nothing: a misspelt one would leave to a model what the host meant
/// to keep. Only a supplied argument has definitions read, up to the first that has it.
fn check_host_rules(registry: &Registry) -> Result<(), BuildError> {
    let operations = || registry.backends.iter().flat_map(|backend| backend.api.tools());
    for host in registry.backends.iter().map(|backend| &backend.host) {
        let is_unmatched = |glob: &&WildMatch| !operations().any(|tool| glob.matches(tool.name));
        if let Some(glob) = host.rust_only.iter().find(is_unmatched) {
            return Err(BuildError::UnknownOperation(glob.pattern()));
        }
        for supplied in &host.supplied {
            let replaced =
                registry.api_tools().iter().filter_map(|tool| registry.operation(tool.name()));
            let mut definitions =
                registry.api_tools().iter().chain(replaced).map(Entry::full_definition);
            if let Target::Argument(name) = &supplied.target
                && !definitions.any(|definition| supplied.argument_in(&definition).is_some())
            {
                return Err(BuildError::UnknownArgument(name.clone()));
            }
        }
    }
    Ok(())
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("name", &self.catalogue.name).finish_non_exhaustive()
    }
}
