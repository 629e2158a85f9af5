//! Who makes a call, for whom, and with what authority.

use std::sync::{Arc, Mutex, PoisonError};

use futures_util::future::BoxFuture;

use super::{Destination, View};
use crate::catalogue::Effect;
use crate::consent::{Approval, CallDigest};
use crate::upstream::{Caller, Upload};

/// Reports a message to a client that asked for progress.
pub type Progress = Arc<dyn Fn(String) -> BoxFuture<'static, ()> + Send + Sync>;

/// Everything about a call but its tool and its arguments.
#[derive(Clone)]
pub struct Context {
    pub caller: Caller,
    pub audience: Audience,
    /// Whether a `Client` makes the call.
    pub is_from_rust: bool,
    /// The greatest effect that the call may have: that of the tool which makes it, if one does.
    pub ceiling: Effect,
    pub consent: Consent,
    pub progress: Option<Progress>,
    pub streaming: Streaming,
    /// The files whose placeholders the arguments may hold.
    pub uploads: Vec<Upload>,
    /// Where a model's reply is saved, if the arguments don't say.
    pub output: Option<Destination>,
}

/// How a reply is read that may be long or never end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Streaming {
    /// To its end.
    Off,
    /// A stream of events is read until it ends, goes quiet or fills the budget.
    Collect,
    /// A stream of events is left open in the outcome.
    Events,
    /// Any body is left open in the outcome, as the bytes that come.
    Chunks,
}

/// Who reads the outcome.
#[derive(Clone, Debug)]
pub enum Audience {
    /// A model. Secrets are hidden, and the reply is narrowed and cut to the budget. The view
    /// comes from a tool that calls on the model's behalf, and outranks one in the arguments.
    Model(View),
    /// A hand-written tool or a script, whose result may reach a model. Secrets are hidden.
    Tool,
    /// The host's own code, which sees the reply whole.
    Host,
    /// Code that wants the bytes as they came.
    Download,
}

/// What happens to a call that needs the user's confirmation.
#[derive(Clone)]
pub enum Consent {
    /// Nobody can be asked, so it is refused.
    Unavailable,
    /// It fails with the question to ask.
    Ask,
    /// It runs if the user's answer covers it, and otherwise fails with a new question.
    Approved(Arc<Mutex<Approval>>),
    /// It is made by a hand-written tool that was allowed to run. That covers its effect, but not
    /// a rule that names it, nor a secret.
    Inherited,
    /// It runs: the user confirmed the tool that makes it, or the host's own code does.
    Granted,
}

impl Context {
    /// Returns the context of a model's call.
    pub fn for_model(caller: Caller, consent: Consent) -> Self {
        let audience = Audience::Model(View::default());
        Self {
            caller,
            audience,
            is_from_rust: false,
            ceiling: Effect::Destroy,
            consent,
            progress: None,
            streaming: Streaming::Collect,
            uploads: Vec::new(),
            output: None,
        }
    }

    /// Returns the context of a call by the host's own code.
    pub fn for_host() -> Self {
        Self {
            audience: Audience::Host,
            streaming: Streaming::Off,
            ..Self::for_model(Caller::default(), Consent::Granted)
        }
    }

    /// Reports progress, if the client asked for it.
    pub async fn report(&self, message: &str) {
        if let Some(progress) = &self.progress {
            progress(message.to_owned()).await;
        }
    }
}

impl Consent {
    pub(crate) fn approved(approval: Approval) -> Self {
        Self::Approved(Arc::new(Mutex::new(approval)))
    }

    /// Returns what the tool that asked the question kept in it.
    #[cfg(feature = "script")]
    pub(crate) fn state(&self) -> Option<serde_json::Value> {
        let Self::Approved(approval) = self else { return None };
        Some(approval.lock().unwrap_or_else(PoisonError::into_inner).state.clone())
    }

    /// Uses up the approval of one call, and returns whether there was one.
    pub(super) fn take(&self, call: &CallDigest) -> bool {
        let Self::Approved(approval) = self else { return false };
        let calls = &mut approval.lock().unwrap_or_else(PoisonError::into_inner).calls;
        let position = calls.iter().position(|approved| approved == call);
        position.map(|position| calls.swap_remove(position)).is_some()
    }
}
