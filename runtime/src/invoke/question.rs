//! A call as text for a person: the question before it runs, and the request of a dry run.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::policy::Verdict;
use super::{Call, REVEAL_SECRET};
use crate::advice::either;
use crate::error::Setting;
use crate::json;
use crate::reply::fit;
use crate::text::clip;
use crate::upstream::{Scrubber, StreamedBody};

/// The most characters that are shown of one string.
const MAX_STRING_CHARACTERS: usize = 400;
/// The most bytes that are shown of one argument, or of the URL.
const MAX_ARGUMENT_BYTES: usize = 4_000;
const MAX_URL_BYTES: usize = 500;

impl Call<'_> {
    /// Returns the question that the user is asked about this call.
    pub(super) fn question(&self) -> String {
        let name = self.entry.name();
        let reason = match (&self.raised_by, self.verdict) {
            _ if name == REVEAL_SECRET => "shows a secret to the model".to_owned(),
            (Some(argument), _) => format!("may delete or overwrite data, since {argument}"),
            (None, Verdict::Confirm) => {
                "may delete or overwrite data, or can't be undone".to_owned()
            }
            (None, Verdict::Allow) => "passes on a secret".to_owned(),
            (None, _) => "needs your confirmation".to_owned(),
        };
        format!("`{name}` {reason}. Go ahead?\n\n{}", self.description())
    }

    /// Returns the request line, and then a line for every argument, with long values shortened,
    /// base64 text decoded, and secrets named and not shown.
    pub fn description(&self) -> String {
        let mut lines = Vec::new();
        if self.request.is_some() {
            let preview = self.preview();
            lines
                .push(clip(preview.lines().next().unwrap_or_default(), MAX_URL_BYTES).into_owned());
        }
        let accepted = self.arguments.as_object().into_iter().flatten();
        let supplied = self.entry.supplied_arguments();
        let accepted =
            accepted.filter(|(name, _)| supplied.iter().all(|(other, _)| other != *name));
        let arguments = accepted.map(|(name, value)| {
            // Such a value is shown as it was given: with a secret's name, or a file's.
            let given = self.given.as_ref().and_then(|given| given.get(name)).filter(|given| {
                self.secrets.iter().any(|found| found.argument == *name)
                    || given.to_string().contains("\"file:")
            });
            (name.as_str(), given.unwrap_or(value))
        });
        let fixed = self.definition().request.fixed.iter();
        for (name, value) in arguments.chain(fixed.map(|fixed| (&*fixed.slot.name, &fixed.value))) {
            let shown = fit(&self.readable(value).to_string(), MAX_ARGUMENT_BYTES).json;
            lines.push(format!("{}: {shown}", json::quoted(name).trim_matches('"')));
        }
        for found in self.secrets.iter().filter(|_| self.entry.name() != REVEAL_SECRET) {
            lines.push(format!("It sends {} in `{}`.", found.secret.origin(), found.argument));
        }
        if let Some(destination) = &self.destination {
            lines.push(format!("It saves the reply as {}.", json::quoted(&destination.path)));
        }
        // These reorder or hide the text around them.
        let is_invisible = |c| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        lines.join("\n").replace(is_invisible, "\u{fffd}")
    }

    /// Returns the HTTP request as it would go out, with its credentials and secrets masked.
    pub fn preview(&self) -> String {
        let Some(request) = &self.request else {
            return format!("`{}` sends no request of its own.", self.entry.name());
        };
        let connection = &self.entry.backend.connection;
        let mut request = request.clone();
        if let Some(body) = request.extensions().get::<StreamedBody>() {
            *request.body_mut() = format!("({} bytes, streamed from a file)", body.length()).into();
        }
        let preview = connection.preview(self.definition(), &request, &self.context.caller);
        let mut scrubber = Scrubber::default();
        self.secrets
            .iter()
            .for_each(|found| scrubber.add_with_mark(&found.secret.text(), "[secret]"));
        scrubber.text(&preview, true).into_owned()
    }

    /// Returns the settings that would let this call run without a question.
    pub fn remedy(&self) -> String {
        let variable = |suffix| self.invoker.registry().main().catalogue.variable(suffix);
        let name = self.entry.name();
        match self.verdict {
            Verdict::ConfirmByName => either(
                format!("take it out of `--confirm` ({})", variable("MCP_CONFIRM")),
                "take it out of `Builder::confirm`".to_owned(),
            ),
            verdict => {
                let name = if verdict == Verdict::Allow { REVEAL_SECRET } else { name };
                let variable = variable(Setting::Destructive.variable_suffix());
                either(
                    format!(
                        "start it with `--allow {name}`, or for all such calls with \
                         `--destructive allow` ({variable}=allow)"
                    ),
                    format!(
                        "add `{name}` to `Builder::allow`, or for all such calls set \
                         `Builder::destructive` to `Allow`"
                    ),
                )
            }
        }
    }

    fn readable(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => {
                let mut text = decoded(text);
                for found in &self.secrets {
                    text =
                        text.replace(&found.mark, &format!("<{}>", found.secret.origin())).into();
                }
                shortened(&text).into()
            }
            Value::Array(items) => items.iter().map(|item| self.readable(item)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(key, field)| (key.clone(), self.readable(field))).collect()
            }
            _ => value.clone(),
        }
    }
}

/// Returns the text that `text` encodes, if it is base64 of text, and else `text` itself.
fn decoded(text: &str) -> Cow<'_, str> {
    // A short word is often valid base64 by chance.
    let may_be_base64 = text.len() >= 12 || (text.len() >= 4 && text.ends_with('='));
    let bytes = may_be_base64.then(|| BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok());
    let plain = bytes.flatten().and_then(|bytes| String::from_utf8(bytes).ok());
    match plain.filter(|plain| plain.chars().all(|c| !c.is_control() || c.is_whitespace())) {
        Some(plain) => format!("(base64 of) {plain}").into(),
        None => text.into(),
    }
}

/// Returns both ends of a long string, and how much is between them.
fn shortened(text: &str) -> String {
    let length = text.chars().count();
    if length <= MAX_STRING_CHARACTERS {
        return text.to_owned();
    }
    let tail_length = MAX_STRING_CHARACTERS / 4;
    let head: String = text.chars().take(MAX_STRING_CHARACTERS - tail_length).collect();
    let tail: String = text.chars().skip(length - tail_length).collect();
    format!("{head} … ({} more characters) … {tail}", length - MAX_STRING_CHARACTERS)
}
