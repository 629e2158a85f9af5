//! Whether one field holds a live credential.

use toolmill_runtime::catalogue::is_secret_name;

use super::owner::Owner;
use super::words::*;
use crate::lower::phrase::Phrase;
use crate::schema::{Resolved, Type};

/// A field, and what stands around it.
pub struct Field<'a> {
    name: Phrase,
    value: &'a Resolved<'a>,
    /// The sentences of its description.
    sentences: Vec<Phrase>,
    owner: Owner,
    siblings: &'a [&'a str],
}

/// The first rule that has an answer decides.
const RULES: &[fn(&Field) -> Option<bool>] = &[
    |field| field.is_about_a_secret().then_some(false),
    |field| (field.value.has_format(&["password"]) || field.value.is_write_only()).then_some(true),
    |field| field.is_described_as_reference().then_some(false),
    |field| field.is_described_as_secret().then_some(true),
    |field| field.is_content_of_owner().then_some(true),
    |field| field.name.ends_with(&["token"]).then(|| field.is_secret_token()),
    |field| field.name.ends_with(&["key"]).then(|| field.is_secret_key()),
    |field| field.name.ends_with(URLS).then(|| field.is_secret_url()),
    |field| Some(field.has_secret_name()),
];

/// Returns whether the value of the field `name` is a secret. `siblings` are its object's fields.
pub fn is_secret(name: &str, value: &Resolved, owner: Owner, siblings: &[&str]) -> bool {
    if !may_hold_secret(name, value) || !is_worth_reading(name, value, owner) {
        return false;
    }
    let sentences = Phrase::sentences(value.description());
    let field = Field { name: without_encoding(name), value, sentences, owner, siblings };
    RULES.iter().find_map(|rule| rule(&field)) == Some(true)
}

/// Whether a value of this type can be a secret. Only free text can under any name.
fn may_hold_secret(name: &str, value: &Resolved) -> bool {
    let is_named = || is_secret_name(name) && !name.eq_ignore_ascii_case("token");
    if value.has_fields() {
        // Text beside an object is mostly the id of a resource that the API expands on request.
        value.may_be_free_text() && is_named()
    } else if value.is_map() {
        is_named() || Phrase::of_name(name).ends_with(&["credential"])
    } else {
        let is_digits =
            ["cvc", "cvv", "otp", "pin"].iter().any(|own| name.eq_ignore_ascii_case(own));
        value.may_be_free_text() || (is_digits && value.may_be(Type::Integer))
    }
}

/// A quick test that nearly all fields fail, since splitting them into words is the costly part.
fn is_worth_reading(name: &str, value: &Resolved, owner: Owner) -> bool {
    let name = name.to_ascii_lowercase();
    let description = value.description().to_ascii_lowercase();
    let has_clue = owner != Owner::Other
        || value.has_format(&["password"])
        || value.is_write_only()
        || is_secret_name(&name)
        || NAME_STEMS.iter().any(|stem| name.contains(stem))
        || DESCRIPTION_STEMS.iter().any(|stem| description.contains(stem));
    has_clue && !value.has_format(&["date", "date-time", "email"])
}

/// Returns the words of a name without those that only say how the value is written, so that
/// `privateKeyPem` is `private key`.
fn without_encoding(name: &str) -> Phrase {
    let name = Phrase::of_name(
        name.trim_end_matches(|c: char| c.is_ascii_digit() && !name.ends_with("64")),
    );
    let is_encoding = |word: &String| ENCODINGS.contains(&word.as_str());
    match name.words().iter().rposition(|word| !is_encoding(word)) {
        Some(last) if !name.ends_with(&["connection string"]) => {
            name.words()[..=last].iter().cloned().collect()
        }
        _ => name,
    }
}

impl Field<'_> {
    /// Whether the name is that of a fact about a secret, or of something public.
    fn is_about_a_secret(&self) -> bool {
        let is_plain_secret = is_secret_name(&self.name.words().concat());
        let is_position = self.name.ends_with(&["token", "key"]) && self.name.contains(POSITIONS);
        let is_public = self.name.contains(&["public", "publishable", "pub"])
            && !self.name.ends_with(&["password", "secret"]);
        self.name.ends_with(FACTS)
            || self.name.starts_with(&["has", "is", "hashed", "masked", "obfuscated", "redacted"])
            || is_public
            || (is_position && !is_plain_secret)
    }

    fn is_described_as_reference(&self) -> bool {
        let subject = self.subject();
        // A loose description, such as "The identifier that signs requests", can't clear a name
        // such as `api_key`.
        if is_secret_name(&self.name.words().concat()) && !self.name.is(&["secret", "token"]) {
            return subject.ends_with(&["arn", "name", "path", "reference"])
                && !self.says(CONFIDENTIAL);
        }
        let is_fact =
            subject.ends_with(FACTS) && !self.says(CONFIDENTIAL) && !self.says(AUTHENTICATES);
        is_fact
            || subject.starts_with(&["whether", "true", "indicate"])
            || subject.ends_with(&["public key", "certificate"])
            || self.says(REFERENCES)
    }

    fn is_described_as_secret(&self) -> bool {
        let subject = self.subject();
        let is_token = subject.ends_with(&["token", "key", "code"]) && self.says(AUTHENTICATES);
        let is_named = subject.ends_with(CREDENTIALS)
            || (self.owner == Owner::Credential && subject.starts_with(&["token"]));
        self.says(CONFIDENTIAL) || ((is_token || is_named) && !self.says(PAGING))
    }

    fn is_content_of_owner(&self) -> bool {
        let is_value = self.name.is(&["value"]);
        match self.owner {
            Owner::Credential if self.name.is(&["key"]) => {
                !self.has_sibling(&["value", "secret", "token"])
            }
            Owner::Credential => self.name.is(CONTENTS) || self.name.is(&["code", "sha"]),
            Owner::Secret => self.name.is(CONTENTS),
            Owner::Variable => is_value,
            Owner::Webhook | Owner::Other => is_value && self.has_sibling(SECRECY_FLAGS),
        }
    }

    fn is_secret_token(&self) -> bool {
        let is_bare = self.name.is(&["token"]);
        let has_other_meaning = self.says(PAGING)
            || self.says(OTHER_TOKEN_TOPICS)
            || self.name.contains(OTHER_TOKENS)
            || (is_bare && self.has_sibling(OTHER_TOKEN_SIBLINGS));
        !has_other_meaning || (!is_bare && self.has_secret_name())
    }

    fn is_secret_key(&self) -> bool {
        // Beside a secret, these are the half of a pair that says whose it is.
        if self.name.ends_with(&["access key", "app key", "client key", "consumer key"])
            && !self.name.contains(&["secret"])
        {
            return !self.has_sibling(&["secret", "secret key", "secret access key"]);
        }
        let is_one_of_two = self.name.ends_with(&["primary key", "secondary key"])
            && self.has_sibling(&["secondary key"]);
        self.has_secret_name() || self.name.ends_with(SECRET_KEYS) || is_one_of_two
    }

    fn is_secret_url(&self) -> bool {
        let is_bare = self.name.is(URLS);
        let is_webhook = self.owner == Owner::Webhook
            && self.has_sibling(&["token"])
            && self.has_sibling(&["channel", "channel id"]);
        let is_connection = self.has_sibling(&["password"]) && self.has_sibling(&["port"]);
        let mut examples = self.value.examples().filter_map(|example| example.as_str());
        self.name.contains(SECRET_URLS)
            || ((is_bare || self.name.starts_with(&["private"])) && (is_webhook || is_connection))
            || self.says(SECRET_URL_TOPICS)
            || examples.any(has_credential)
    }

    /// In an address, a PIN is a postal code.
    fn has_secret_name(&self) -> bool {
        if self.name.ends_with(&["pin", "pin code"]) && self.has_sibling(&["city", "country"]) {
            return false;
        }
        is_secret_name(&self.name.words().concat())
            || self.name.ends_with(SECRET_ENDINGS)
            || (self.name.is(SECRET_NAMES) && !self.value.has_format(&["uri", "url"]))
    }

    /// Returns what the description says that the field is: `api key` for "The API key of a user".
    fn subject(&self) -> Phrase {
        let mut words = self.sentences.first().map(Phrase::words).unwrap_or_default();
        let linking =
            words.iter().take(3).position(|word| ["is", "contains"].contains(&word.as_str()));
        if let Some(verb) = linking {
            words = &words[verb + 1..];
        }
        let is_opening = |word: &&String| OPENINGS.contains(&word.as_str());
        let words = words.iter().skip_while(is_opening);
        words.take_while(|word| !SUBJECT_ENDS.contains(&word.as_str())).cloned().collect()
    }

    fn says(&self, patterns: &[&str]) -> bool {
        self.sentences.iter().any(|sentence| sentence.contains(patterns))
    }

    fn has_sibling(&self, endings: &[&str]) -> bool {
        let names = self.siblings.iter().map(|name| Phrase::of_name(name));
        names.into_iter().any(|name| name.ends_with(endings))
    }
}

/// Whether `url` has a password, or a query parameter that authenticates.
fn has_credential(url: &str) -> bool {
    let authority = url.split_once("://").and_then(|(_, rest)| rest.split('/').next());
    let login = authority.and_then(|authority| authority.rsplit_once('@'));
    let mut parameters = url.split(['?', '&']).skip(1).filter_map(|pair| pair.split_once('='));
    login.is_some_and(|(login, _)| login.contains(':'))
        || parameters.any(|(name, _)| name != "token" && is_secret_name(name))
}
