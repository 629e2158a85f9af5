//! The one path of every call, whoever makes it: an MCP client, a built-in or hand-written tool, a
//! script, the typed client or the command line.
//!
//! ```text
//! find the tool -> hooks -> policy -> open sealed secrets -> validate -> consent -> send or run
//!   -> decode -> hide secrets -> envelope -> next page -> reply_fields -> budget -> Outcome
//! ```

mod builder;
mod call;
mod collect;
mod conceal;
mod context;
mod continuation;
mod entry;
mod events;
mod example;
mod file_tools;
mod headers;
mod hint;
mod hook;
mod hooked;
mod host;
mod list;
mod log;
mod note;
mod outcome;
mod pager;
mod policy;
mod question;
mod registry;
mod response;
mod reveal;
mod save;
mod send;
mod shorten;
mod supplied;
mod view;

use std::fmt;
use std::sync::Arc;

use serde_json::{Map, Value};

pub use builder::{BuildError, Builder};
pub use call::Call;
pub use context::{Audience, Consent, Context, Progress, Streaming};
pub use entry::{Entry, Handler, Kind, Metadata};
pub use events::Events;
pub use hook::{Endpoint, Next, ToolCall};
pub use host::ToolInfo;
pub use log::log_refusal;
pub use note::Note;
pub use outcome::{OpenBody, Outcome};
pub use pager::{MAX_PAGES, Pager};
pub use policy::Verdict;
pub use registry::{Backend, Registry, Toolset};
pub use reveal::REVEAL_SECRET;
pub use save::Destination;
pub use view::View;

use self::log::Record;
use crate::clock::Clock;
use crate::error::CallError;
use crate::files::Files;
use crate::secrets::Sealer;
use crate::upstream::Caller;

/// The arguments of a call.
pub type Arguments = Map<String, Value>;

/// The tools of one or more APIs, ready to be called. It is cheap to clone.
#[derive(Clone)]
pub struct Invoker(Arc<Shared>);

struct Shared {
    registry: Registry,
    clock: Clock,
    sealer: Sealer,
    files: Option<Arc<dyn Files>>,
}

impl Invoker {
    /// Calls a tool, and logs the call. Dropping the future cancels it.
    pub async fn invoke(
        &self,
        tool: &str,
        arguments: Arguments,
        context: &Context,
    ) -> Result<Outcome, CallError> {
        match self.hooked_entry(tool, context) {
            Some(entry) => Box::pin(self.invoke_hooked(entry, arguments, context)).await,
            None => self.invoke_unhooked(tool, arguments, context, true).await,
        }
    }

    async fn invoke_unhooked(
        &self,
        tool: &str,
        arguments: Arguments,
        context: &Context,
        shortens: bool,
    ) -> Result<Outcome, CallError> {
        let mut record = Record::start(&context.caller, self.registry().get(tool));
        let result = async {
            let call = Call { shortens, ..self.prepare(tool, arguments, context)? };
            call.check_consent()?;
            call.run(&mut record).await
        };
        let result = result.await;
        record.finish(&result);
        result
    }

    pub fn registry(&self) -> &Registry {
        &self.0.registry
    }

    /// Returns the folder that `file:` and `save_to` refer to, if there is one.
    pub fn files(&self) -> Option<&Arc<dyn Files>> {
        self.0.files.as_ref()
    }

    /// Returns what a confirmation is bound to, beside the caller's id.
    pub fn binding_of(&self, caller: &Caller) -> String {
        self.0.sealer.binding_of(caller)
    }

    pub fn clock(&self) -> &Clock {
        &self.0.clock
    }
}

impl fmt::Debug for Invoker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.registry().main().catalogue.name;
        f.debug_struct("Invoker").field("name", name).finish_non_exhaustive()
    }
}
