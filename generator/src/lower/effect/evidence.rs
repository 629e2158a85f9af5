//! What a spec says about an operation, in the form that the effect rules read.

use toolmill_runtime::catalogue::Effect;

use super::verbs;
use crate::load::Node;
use crate::lower::operations::{Operation, segments};
use crate::lower::parameters;
use crate::lower::phrase::{Phrase, is_listed};
use crate::prose;

pub struct Evidence<'a> {
    pub method: &'a str,
    /// The operationId, without words that only repeat the method or a path parameter.
    pub name: Phrase,
    /// The first sentence of the summary, or else of the description.
    pub headline: Phrase,
    /// The sentences of the summary and the description.
    pub sentences: Vec<Phrase>,
    /// The path's literal segments.
    pub path: Phrase,
    /// What the path ends in, unless that is a parameter: `revoke all` for `/keys:revokeAll`.
    pub path_end: Phrase,
    /// Whether the path ends in a word that follows one resource, as `/keys/{id}/revoke` does.
    pub acts_on_resource: bool,
    pub name_verbs: Vec<String>,
    pub headline_verbs: Vec<String>,
    pub path_verbs: Vec<String>,
    operation: &'a Operation<'a>,
}

impl<'a> Evidence<'a> {
    pub fn of(operation: &'a Operation<'a>) -> Self {
        let method = operation.id.method.as_str();
        let path = operation.id.path.as_str();
        let text = |key| operation.node.text(key).map(|text| prose::plain(&text));
        let mut sentences = summary_sentences(&text("summary").unwrap_or_default());
        // No rule reads past the headline of these methods, and most operations have one of them.
        if sentences.is_empty() || !matches!(method, "GET" | "DELETE") {
            sentences.extend(Phrase::sentences(&text("description").unwrap_or_default()));
        }
        let headline = sentences.first().cloned().unwrap_or_default();
        let name = name_of(operation);
        let path_end = path_end(path);
        let literals = segments(path).filter(|segment| !segment.starts_with('{'));
        let ends_in_action = |segment: &str| segment.contains("}:") || !segment.starts_with('{');
        let last_two = Vec::from_iter(segments(path).rev().take(2));
        let mut verbs_by_sentence = sentences.iter().take(2).map(verbs::of_sentence);
        Self {
            method,
            name_verbs: verbs::of_name(&name),
            headline_verbs: verbs_by_sentence.find(|verbs| !verbs.is_empty()).unwrap_or_default(),
            path_verbs: path_verbs(&path_end),
            acts_on_resource: last_two.first().copied().is_some_and(ends_in_action)
                && last_two.iter().any(|segment| segment.starts_with('{')),
            path: Phrase::of_name(&Vec::from_iter(literals).join(" ")),
            name,
            headline,
            sentences,
            path_end,
            operation,
        }
    }

    /// Whether HTTP defines the method as changing nothing.
    pub fn has_safe_method(&self) -> bool {
        matches!(self.method, "GET" | "HEAD" | "OPTIONS" | "QUERY")
    }

    /// The verbs of the name, the headline and the path.
    pub fn verbs(&self) -> impl Iterator<Item = &str> {
        let sources = [&self.name_verbs, &self.headline_verbs, &self.path_verbs];
        sources.into_iter().flatten().map(String::as_str)
    }

    pub fn has_verb(&self, list: &[&str]) -> bool {
        self.verbs().any(|verb| is_listed(list, verb))
    }

    /// Whether the name, the headline or the end of the path holds one of `patterns`.
    pub fn mentions(&self, patterns: &[&str]) -> bool {
        [&self.name, &self.headline, &self.path_end].iter().any(|phrase| phrase.contains(patterns))
    }

    /// Whether the operation is about one of `nouns`: its path ends in it, or its verb acts on it.
    pub fn is_about(&self, nouns: &[&str]) -> bool {
        let headline = up_to_object(&self.headline);
        self.path_end.ends_with(nouns)
            || up_to_object(&self.name).ends_with(nouns)
            || (headline.words().len() <= 6 && headline.ends_with(nouns))
    }

    /// Whether the headline's second word is an article, so that its first is surely a verb.
    pub fn headline_has_object(&self) -> bool {
        self.headline.words().get(1).is_some_and(|word| ["a", "an", "the"].contains(&word.as_str()))
    }

    pub fn path_ends_in_plural(&self) -> bool {
        self.path_end.words().last().is_some_and(|word| word.ends_with('s'))
    }

    /// Whether a sentence of the summary or the description asserts one of `patterns`.
    pub fn says(&self, patterns: &[&str]) -> bool {
        self.sentences.iter().any(|sentence| sentence.asserts(patterns))
    }

    /// Whether the operation adds to the collection that its path ends in.
    pub fn creates(&self) -> bool {
        let says_otherwise = |verbs: &[String]| {
            verbs
                .first()
                .is_some_and(|verb| !is_listed(verbs::CREATES, verb) && !verbs::may_be_noun(verb))
        };
        let is_lookup = self.has_verb(verbs::LOOKUPS) && !self.has_verb(verbs::CREATES);
        !self.path_end.is_empty()
            && !is_lookup
            && !says_otherwise(&self.name_verbs)
            && !says_otherwise(&self.headline_verbs)
    }

    /// Whether the path ends in a call such as `views.open` or `views:open`.
    pub fn has_dotted_call(&self) -> bool {
        let last = segments(&self.operation.id.path).next_back().unwrap_or_default();
        last.trim_end_matches(".json").contains(['.', ':'])
    }

    pub fn has_status(&self, status: &str) -> bool {
        self.operation.node.find(&["responses", status]).is_some()
    }

    /// Whether the request has a body, or query parameters that may stand in for one.
    pub fn has_content(&self) -> bool {
        let is_content = |parameter: &Node| {
            matches!(parameter.value["in"].as_str(), Some("body" | "formData" | "query"))
        };
        self.operation.node.get("requestBody").is_some() || self.parameters().iter().any(is_content)
    }

    /// Whether the request requires a parameter or body field whose name ends in one of `nouns`.
    pub fn requires(&self, nouns: &[&str]) -> bool {
        let parameters = self.parameters();
        let body = self.operation.node.find(&["requestBody", "content"]);
        let media = body.iter().flat_map(Node::entries).map(|(_, media)| media);
        let holders = media.chain(parameters.iter().cloned());
        let fields = holders.filter_map(|holder| holder.find(&["schema", "required"]));
        let required = parameters
            .iter()
            .filter(|parameter| parameter.is("required") && parameter.value["in"] != "path");
        let names = required.filter_map(|parameter| parameter.get("name"));
        let mut names = names.chain(fields.flat_map(|list| list.items()));
        names.any(|name| name.scalar().is_some_and(|name| Phrase::of_name(&name).ends_with(nouns)))
    }

    fn parameters(&self) -> Vec<Node<'a>> {
        parameters::declared(self.operation, &mut Vec::new())
    }
}

/// Returns the strongest effect among `verbs`.
pub fn strongest(verbs: &[String]) -> Option<Effect> {
    verbs.iter().filter_map(|verb| verbs::effect_of(verb)).max()
}

fn summary_sentences(summary: &str) -> Vec<Phrase> {
    // "Keys - Revoke a key" and "Keys: Revoke a key" open with a scope.
    let scoped = summary.split_once(" - ").or_else(|| summary.split_once(": "));
    let is_scope = |(scope, _): &(&str, &str)| !scope.trim().contains(' ');
    let summary = scoped.filter(is_scope).map_or(summary, |(_, rest)| rest);
    if summary.contains(' ') || summary.is_empty() {
        Phrase::sentences(&summary.replace('/', " or "))
    } else {
        vec![Phrase::of_name(summary)]
    }
}

/// Returns a name or a headline up to its object: `create refund` for "Create refund for order".
fn up_to_object(phrase: &Phrase) -> Phrase {
    const ENDS: &[&str] = &["by", "for", "from", "of", "on", "to", "using", "via", "with"];
    const TRAILING: &[&str] = &["add", "create", "new"];
    let words = phrase.words();
    let end = words.iter().position(|word| ENDS.contains(&word.as_str())).unwrap_or(words.len());
    let is_trailing = words[..end].last().is_some_and(|last| TRAILING.contains(&last.as_str()));
    words[..end - usize::from(is_trailing)].iter().cloned().collect()
}

fn name_of(operation: &Operation) -> Phrase {
    let id = operation.operation_id.as_deref().unwrap_or_default();
    let method = operation.id.method.as_str();
    let id = id.strip_prefix(method).and_then(|rest| rest.strip_prefix('_')).unwrap_or(id);
    // In `keys/revoke`, `cloud.keys.revoke` and `Keys_Revoke`, the last part says what is done.
    let is_scoped = id.starts_with(char::is_uppercase);
    let last = id.rsplit(|c| matches!(c, '/' | '.') || (c == '_' && is_scoped)).next();
    let last = Phrase::of_name(last.unwrap_or_default());
    let has_verb = last
        .words()
        .iter()
        .any(|word| verbs::is_base_form(word) && !word.eq_ignore_ascii_case(method));
    let whole = Phrase::of_name(id);
    let name = if has_verb || last.is(&["get"]) { last } else { whole };
    if method == "GET" {
        return name;
    }
    // A name such as `PostRefundsRefund` only repeats `POST /refunds/{refund}`.
    let repeats_route = name.words().first().is_some_and(|word| word.eq_ignore_ascii_case(method));
    let parameters = segments(&operation.id.path).filter(|segment| segment.starts_with('{'));
    let parameters = Phrase::of_name(&Vec::from_iter(parameters).join(" "));
    let is_repeated = |word: &&String| {
        word.eq_ignore_ascii_case(method) || (repeats_route && parameters.words().contains(word))
    };
    name.words().iter().filter(|word| !is_repeated(word)).cloned().collect()
}

fn path_end(path: &str) -> Phrase {
    // A fixed query or a fragment may name the call, as in `/?Action=DeleteKey`.
    let call = path.split_once(['?', '#']).and_then(|(_, query)| query.rsplit_once('='));
    let call = call.map(|(_, call)| call).filter(|call| call.starts_with(char::is_uppercase));
    let segment = call.or_else(|| segments(path).next_back()).unwrap_or_default();
    let is_format = |part: &&str| ["json", "xml", "php", "{format}"].contains(part);
    let last = segment.rsplit(['.', ':']).find(|part| !is_format(part)).unwrap_or_default();
    if last.contains('{') { Phrase::default() } else { Phrase::of_name(last) }
}

/// Returns the verb that the path's end opens with. `reset-tokens` may be a collection, so among
/// several words one that may be a noun doesn't count.
fn path_verbs(path_end: &Phrase) -> Vec<String> {
    let is_qualifier = |word: &&String| ["batch", "bulk", "force"].contains(&word.as_str());
    let words = Vec::from_iter(path_end.words().iter().skip_while(is_qualifier));
    let verb = words.first().filter(|word| verbs::is_base_form(word));
    let verb = verb.filter(|word| words.len() == 1 || !verbs::may_be_noun(word));
    verb.map(|verb| (*verb).clone()).into_iter().collect()
}
