//! Finding the id of a message that can't be parsed, so that its sender isn't left waiting.

use rmcp::model::RequestId;

/// Only this much of a top-level member is kept, which is enough for any id in use.
const MAX_MEMBER_BYTES: usize = 1024;

/// What the top-level members of a JSON-RPC message say about it.
///
/// The scanner follows only strings and brackets. So it works in constant memory, on text that is
/// no valid JSON, and wherever the id stands: some clients put it after the parameters.
#[derive(Default)]
pub struct Envelope {
    /// The id, if it is a valid one.
    pub id: Option<RequestId>,
    has_id: bool,
    has_method: bool,
    has_outcome: bool,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    /// The text of the current top-level member, without what is nested in it.
    member: Vec<u8>,
}

impl Envelope {
    pub fn of(text: &[u8]) -> Self {
        let mut envelope = Self::default();
        envelope.scan(text);
        envelope
    }

    pub fn is_notification(&self) -> bool {
        self.has_method && !self.has_id && self.depth == 0
    }

    pub fn is_response(&self) -> bool {
        self.has_outcome && !self.has_method
    }

    /// Reads the next part of the message.
    pub fn scan(&mut self, text: &[u8]) {
        for &byte in text {
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' if self.is_in_string => self.is_escaped = true,
                b'"' => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => {}
                b'{' | b'[' => {
                    self.depth += 1;
                    continue;
                }
                b',' | b'}' | b']' => {
                    if self.depth == 1 {
                        self.end_member();
                    }
                    self.depth = self.depth.saturating_sub(usize::from(byte != b','));
                    continue;
                }
                _ => {}
            }
            if self.depth == 1 && self.member.len() < MAX_MEMBER_BYTES {
                self.member.push(byte);
            }
        }
    }

    fn end_member(&mut self) {
        let mut parts = self.member.splitn(2, |&byte| byte == b':');
        match (parts.next().map(<[u8]>::trim_ascii), parts.next()) {
            (Some(br#""id""#), Some(value)) => {
                self.has_id = true;
                self.id = serde_json::from_slice(value).ok();
            }
            (Some(br#""method""#), Some(_)) => self.has_method = true,
            (Some(br#""result""# | br#""error""#), Some(_)) => self.has_outcome = true,
            _ => {}
        }
        self.member.clear();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_id_is_the_top_level_one_wherever_the_text_is_split() {
        for (text, id) in [
            (r#"{"id":7,"params":{"id":8,"#, json!(7)),
            (r#"{"params":{"id":8,"a":[NaN,"}\"\\"]}, "id" : "a,:\"}" }"#, json!("a,:\"}")),
            (r#"{"method":"\"id\":1,","id":2}"#, json!(2)),
            (r#"{"params":{"id":8}}"#, json!(null)),
            (r#"{"id":12"#, json!(null)),
            (r#"{"id":[1]}"#, json!(null)),
            (r#"[{"id":1}]"#, json!(null)),
            (r#"}}"id":1,"#, json!(null)),
        ] {
            for split in 0..text.len() {
                let mut envelope = Envelope::of(&text.as_bytes()[..split]);
                envelope.scan(&text.as_bytes()[split..]);
                assert_eq!(json!(envelope.id), id, "{text}");
            }
        }
    }
}
