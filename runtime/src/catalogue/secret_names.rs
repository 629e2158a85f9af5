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

/// Whole names, in the same form.
const NAMES: &[&str] = &["cvc", "cvv", "idtoken", "jwt", "token"];

/// First words that make the value a fact about a secret, and not the secret.
const HARMLESS_PREFIXES: &[&str] = &["hashed", "masked", "redacted"];

/// Returns whether a field's name alone says that its text is a credential, as `password` and
/// `accessToken` do. It runs on every key of every reply, so it doesn't allocate.
pub fn is_secret_name(name: &str) -> bool {
    let letters = || name.bytes().filter(u8::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase());
    let ends_with = |end: &&str| letters().rev().take(end.len()).eq(end.bytes().rev());
    let starts_with = |start: &&str| letters().take(start.len()).eq(start.bytes());
    (ENDINGS.iter().any(ends_with) || NAMES.iter().any(|whole| letters().eq(whole.bytes())))
        && !HARMLESS_PREFIXES.iter().any(starts_with)
}
