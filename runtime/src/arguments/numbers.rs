//! Whether the numbers in JSON text survive being parsed.

use crate::json;

/// Returns whether every number in valid JSON is a 64-bit integer, or a decimal that a 64-bit float
/// gives back with the same digits.
pub fn are_exact(json: &str) -> bool {
    let outside_strings = json::strings(json).map(|(between, _)| between);
    let is_separator = |c: char| c.is_whitespace() || "[]{}:,".contains(c);
    let tokens = outside_strings.flat_map(|text| text.split(is_separator));
    tokens.filter(|token| token.starts_with(|c: char| c == '-' || c.is_ascii_digit())).all(is_exact)
}

fn is_exact(number: &str) -> bool {
    let Ok(parsed) = number.parse::<serde_json::Number>() else { return false };
    let is_integer = !number.contains(['.', 'e', 'E']);
    !parsed.is_f64() || (!is_integer && digits(&parsed.to_string()) == digits(number))
}

/// Returns the significant digits of a number.
fn digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
}
