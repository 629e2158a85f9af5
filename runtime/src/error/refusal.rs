//! Why a call is not allowed, and what would allow it.

use crate::advice::either;
use crate::catalogue::Effect;

/// Why a call is not allowed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// A setting turns the tool off.
    #[non_exhaustive]
    Off {
        /// The setting.
        setting: Setting,
        /// The environment variable for it.
        variable: String,
        /// What the call would do that the tool doesn't always do, if that is why it is off.
        cause: Option<String>,
    },
    /// The caller may only read.
    ReadOnlyCaller,
    /// [`Builder::authorize`](crate::Builder::authorize) doesn't let this caller make the call.
    #[non_exhaustive]
    NotPermitted {
        /// What the call would do that the tool doesn't always do, if that is why.
        cause: Option<String>,
    },
    /// A hook refused it, for this reason.
    ByHook(String),
    /// The host supplies the argument or header of this name, and has no value for this caller.
    NotSupplied(String),
    /// The call does more than the tool that makes it declares.
    #[non_exhaustive]
    OverCeiling {
        /// The effect of the calling tool.
        ceiling: Effect,
        /// The effect of this call.
        effect: Effect,
    },
    /// The arguments belong to a tool of the same name in another API.
    OtherApi,
    /// The call needs confirmation, and nobody can be asked.
    #[non_exhaustive]
    CannotAsk {
        /// The settings that would let it run without a question.
        remedy: String,
    },
    /// The user was asked, and said no.
    Declined,
    /// The question was cancelled or failed, so the user may never have seen it.
    #[non_exhaustive]
    Unanswered {
        /// The settings that would let the call run without a question.
        remedy: String,
    },
}

/// A setting that turns a tool off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Setting {
    /// `--toolsets`, which leaves out this toolset.
    Toolsets(&'static str),
    /// `--read-only`.
    ReadOnly,
    /// `--destructive deny`.
    Destructive,
    /// `--deny`.
    Deny,
}

impl Setting {
    /// Returns the setting as the command line spells it.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Toolsets(_) => "--toolsets",
            Self::ReadOnly => "--read-only",
            Self::Destructive => "--destructive deny",
            Self::Deny => "--deny",
        }
    }

    /// Returns the setting as whoever runs this process spells it.
    pub(crate) fn name(self) -> &'static str {
        let method = match self {
            Self::Toolsets(_) => "Builder::toolsets",
            Self::ReadOnly => "Builder::read_only",
            Self::Destructive => "Builder::destructive(Deny)",
            Self::Deny => "Builder::deny",
        };
        either(self.flag(), method)
    }

    /// Returns the end of its environment variable's name.
    pub(crate) fn variable_suffix(self) -> &'static str {
        match self {
            Self::Toolsets(_) => "MCP_TOOLSETS",
            Self::ReadOnly => "MCP_READ_ONLY",
            Self::Destructive => "MCP_DESTRUCTIVE",
            Self::Deny => "MCP_DENY",
        }
    }

    fn remedy(self) -> String {
        let flag = self.name();
        match self {
            Self::Toolsets(toolset) => format!("add `{toolset}` to `{flag}`"),
            Self::ReadOnly => format!("start it without `{flag}`"),
            Self::Destructive => format!("change `{flag}` to `confirm` or `allow`"),
            Self::Deny => format!("take it out of `{flag}`"),
        }
    }
}

impl Refusal {
    pub(super) fn explain(&self, tool: &str) -> String {
        match self {
            Self::Off { setting, variable, cause } => {
                let remedy = format!("whoever runs this server can {}", setting.remedy());
                let remedy = either(format!("{remedy} ({variable})"), remedy);
                match cause {
                    None => format!("`{tool}` is off. To turn it on, {remedy}."),
                    Some(cause) => format!(
                        "This call of `{tool}` {cause}, which is off. Nothing was sent. To turn \
                         that on, {remedy}."
                    ),
                }
            }
            Self::ReadOnlyCaller => {
                format!(
                    "`{tool}` does more than read, and this caller's token has a read-only scope."
                )
            }
            Self::NotPermitted { cause: None } => {
                format!("This caller may not use `{tool}`, so it was not sent.")
            }
            Self::NotPermitted { cause: Some(cause) } => format!(
                "This call of `{tool}` {cause}, which this caller may not do. Nothing was sent."
            ),
            Self::ByHook(reason) => format!("`{tool}` was refused: {reason}"),
            Self::NotSupplied(name) => format!(
                "The server has no `{name}` for this caller, so `{tool}` was not sent. No argument \
                 can give it: tell the user."
            ),
            Self::OverCeiling { ceiling, effect } => format!(
                "A {} tool can't make this call of `{tool}`, which is {}. Nothing was sent.",
                adjective(*ceiling),
                adjective(*effect),
            ),
            Self::OtherApi => format!("This server's `{tool}` belongs to another API."),
            Self::CannotAsk { remedy } => format!(
                "`{tool}` needs the user's confirmation, and this client can't ask for it. \
                 Nothing was sent. Whoever runs this server can {remedy}."
            ),
            Self::Declined => format!(
                "The user did not confirm `{tool}`, so nothing was sent. Don't try again unless \
                 they ask."
            ),
            Self::Unanswered { remedy } => format!(
                "`{tool}` needs confirmation, and the question was cancelled or couldn't be \
                 shown, so nothing was sent. If this client can't show questions, whoever runs \
                 this server can {remedy}."
            ),
        }
    }
}

fn adjective(effect: Effect) -> &'static str {
    match effect {
        Effect::Read => "read",
        Effect::Write => "write",
        Effect::Destroy => "destructive",
    }
}
