//! The field names that plainly say that a value is a credential.

/// How such names end, in lower case and without punctuation.
#[rustfmt::skip]
const ENDINGS: &[&str] = &[
    "accesstoken", "apikey", "apitoken", "authtoken", "bearertoken", "bottoken", "connectionstring",
    "connectionuri", "encryptionkey", "identitytoken", "kubeconfig", "masterkey", "mnemonic",
    "passphrase", "passwd", "password", "personaltoken", "privatekey", "privatetoken",
    "recoverycodes", "refreshtoken", "secret", "secretaccesskey", "secretbinary", "secretkey",
    "secretstring", "secrettoken", "secretvalue", "securitytoken", "sessiontoken", "sharedkey",
    "signingkey", "streamkey", "unlockkey",
];

const LONGEST_ENDING: usize = 16;

/// Whole names, in the same form.
const NAMES: &[&str] = &["cvc", "cvv", "idtoken", "jwt", "token"];

/// First words that make the value a fact about a secret, and not the secret.
const HARMLESS_PREFIXES: &[&str] = &["hashed", "masked", "redacted"];

/// Returns whether a field's name alone says that its text is a credential, as `password` and
/// `accessToken` do. It runs on every key of every reply, so it doesn't allocate.
pub fn is_secret_name(name: &str) -> bool {
    let letters = || name.bytes().filter(u8::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase());
    let mut buffer = [0; LONGEST_ENDING];
    let mut start = LONGEST_ENDING;
    for letter in letters().rev().take(LONGEST_ENDING) {
        start -= 1;
        buffer[start] = letter;
    }
    let tail = &buffer[start..];
    // Comparing the last letter first spares nearly every call to `memcmp`.
    let is_ending =
        |end: &&str| end.as_bytes().last() == tail.last() && tail.ends_with(end.as_bytes());
    let starts_with = |prefix: &&str| letters().take(prefix.len()).eq(prefix.bytes());
    (ENDINGS.iter().any(is_ending) || NAMES.iter().any(|whole| whole.as_bytes() == tail))
        && !HARMLESS_PREFIXES.iter().any(starts_with)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_counts_by_its_ending_in_any_casing() {
        for ending in ENDINGS {
            assert!(is_secret_name(&format!("a_rather_long_prefix_{ending}")), "{ending}");
        }
        for name in ["token", "X-Api-Key", "clientSecret", "ID_TOKEN"] {
            assert!(is_secret_name(name), "{name}");
        }
        for name in ["", "page_token", "secret_name", "masked_api_key", "sort_key", "größe"] {
            assert!(!is_secret_name(name), "{name}");
        }
    }
}
