//! The words by which secrets are told from what only looks like them. Most lists hold patterns
//! of a [`Phrase`](crate::lower::phrase::Phrase).

/// Parts of every name that a rule can accept without help from the field's surroundings.
#[rustfmt::skip]
pub const NAME_STEMS: &[&str] = &[
    "auth", "card", "code", "config", "connection", "cookie", "cred", "dsn", "jwt", "key", "link",
    "otp", "pan", "pass", "pem", "phrase", "pin", "psk", "pwd", "sas", "secret", "token", "uri",
    "url", "value",
];
/// Parts of every description that a rule can accept.
#[rustfmt::skip]
pub const DESCRIPTION_STEMS: &[&str] = &[
    " key", "card number", "confidential", "connection string", "credential", "once", "pass",
    "secret", "token",
];
/// Last words that only say how a value is written.
#[rustfmt::skip]
pub const ENCODINGS: &[&str] = &[
    "b64", "base64", "binary", "bytes", "content", "data", "hex", "json", "material", "pem",
    "plain", "plaintext", "raw", "string", "text", "value",
];
/// Last words of a name or a subject that is a fact about a thing, and never its content.
#[rustfmt::skip]
pub const FACTS: &[&str] = &[
    "algorithm", "alias", "arn", "at", "count", "date", "description", "eight", "email",
    "expiration", "expiry", "fingerprint", "format", "four", "hint", "id", "identifier", "kind",
    "label", "last", "length", "location", "message", "method", "mode", "name", "namespace", "path",
    "policy", "prefix", "preview", "reason", "ref", "reference", "region", "scope", "sid", "slug",
    "state", "status", "suffix", "time", "timestamp", "title", "type", "username", "uuid",
    "version",
];
/// Words that make a token or a key a position in a list, or the mark of one request.
#[rustfmt::skip]
pub const POSITIONS: &[&str] = &[
    "continuation", "continue", "cursor", "delta", "idempotency", "next", "page", "pagination",
    "paging", "prev", "previous", "resume", "scroll", "skip", "sync",
];

#[rustfmt::skip]
pub const SECRET_NAMES: &[&str] = &[
    "auth header", "auth", "authorization header", "authorization", "card number", "cookie", "dsn",
    "otp", "pan", "pass", "pem", "pin",
];
#[rustfmt::skip]
pub const SECRET_ENDINGS: &[&str] = &[
    "admin pass", "backup code", "credential", "db pass", "device code", "full card number",
    "jit config", "jwt", "kube config", "p12 cert", "p12", "pass phrase", "passcode", "pfx",
    "pin code", "pkcs12", "psk", "pwd", "recovery code", "recovery phrase", "root pass", "sas",
    "security code", "seed phrase", "session cookie", "smtp pass", "totp seed", "user pass",
];
#[rustfmt::skip]
pub const SECRET_KEYS: &[&str] = &[
    "account key", "activation key", "admin key", "application key", "auth key",
    "authentication key", "authorization key", "ca key", "decryption key", "hmac key", "ingest key",
    "ingestion key", "integration key", "licence key", "license key", "priv key", "readonly key",
    "recovery key", "registration key", "root key", "security key", "server key", "service key",
    "session key", "signature key", "storage key", "streaming key", "symmetric key", "webhook key",
    "write key",
];
/// The fields that hold the content of a secret or a credential.
#[rustfmt::skip]
pub const CONTENTS: &[&str] = &[
    "content", "data", "decrypted", "full", "payload", "plain text", "plain", "plaintext", "raw",
    "string data", "text", "value",
];
/// Fields that say whether the `value` beside them is a secret, so that it may be one.
pub const SECRECY_FLAGS: &[&str] =
    &["is encrypted", "masked", "secret", "secure", "secured", "sensitive"];

pub const URLS: &[&str] = &["link", "uri", "url"];
#[rustfmt::skip]
pub const SECRET_URLS: &[&str] = &[
    "amqp", "connection uri", "connection url", "database uri", "database url", "db url",
    "incoming webhook", "login link", "magic", "mongo", "mongodb", "otpauth", "password reset",
    "postgres", "pre signed", "presigned", "redis", "reset password", "sas", "signed uri",
    "signed url", "totp",
];
#[rustfmt::skip]
pub const SECRET_URL_TOPICS: &[&str] = &[
    "connection string", "contain * password", "contain * secret", "contain * token",
    "include * credential", "include * password", "include * token", "including * password",
    "including * token", "incoming webhook", "pre signed", "presigned", "sas",
    "shared access signature",
];

/// Words that make a token the name of something.
#[rustfmt::skip]
pub const OTHER_TOKENS: &[&str] = &[
    "account", "bank", "base", "block", "card", "change", "client request", "concurrency",
    "correlation", "dedup", "end", "file", "from", "input", "lock", "marker", "max", "native",
    "order", "output", "payment", "query", "quote", "request", "search", "start", "state", "stop",
    "task", "to", "total", "tracking", "transaction", "version",
];
/// What the descriptions of such tokens speak of.
#[rustfmt::skip]
pub const OTHER_TOKEN_TOPICS: &[&str] = &[
    "blockchain", "contract address", "idempotency", "idempotent", "identifies", "tokenizer",
    "unique identifier",
];
/// The fields beside a token that is a piece of text or a currency.
#[rustfmt::skip]
pub const OTHER_TOKEN_SIBLINGS: &[&str] =
    &["amount", "chain", "decimals", "lemma", "logprob", "offset", "position", "symbol"];

/// Words that may stand before the subject of a description.
#[rustfmt::skip]
pub const OPENINGS: &[&str] =
    &["a", "an", "gets", "only", "optional", "output", "required", "specifies", "the", "this"];
/// Words that follow the subject of a description.
#[rustfmt::skip]
pub const SUBJECT_ENDS: &[&str] = &[
    "about", "as", "assigned", "associated", "at", "by", "can", "e", "for", "from", "given", "if",
    "in", "is", "needed", "of", "on", "provided", "required", "that", "to", "used", "was", "when",
    "where", "which", "with", "you", "your",
];
/// Subjects that are credentials.
#[rustfmt::skip]
pub const CREDENTIALS: &[&str] = &[
    "access token", "api key", "api token", "auth token", "authentication token", "bearer token",
    "client secret", "connection string", "full * card number", "key value * secret", "passphrase",
    "password", "private key", "refresh token", "secret key", "secret value", "shared secret",
    "signing secret", "token value",
];
#[rustfmt::skip]
pub const AUTHENTICATES: &[&str] = &[
    "authorization header", "bearer", "for authenticating", "for authentication", "to authenticate",
    "to authorize", "to log in", "to sign in", "to sign",
];
#[rustfmt::skip]
pub const CONFIDENTIAL: &[&str] = &[
    "keep * confidential", "keep * secret", "kept confidential", "kept secret",
    "not be shown again", "only * displayed once", "only * shown once", "only returned once",
    "returned only once", "shown only once", "t be shown again", "treat * as a password",
    "treat * like a password", "treated as a password", "treated as a secret",
];
/// What says that a field names a secret that is kept elsewhere.
#[rustfmt::skip]
pub const REFERENCES: &[&str] = &[
    "arn of * secret", "id of * kms", "id or name", "key of the secret", "kms key name",
    "name of * secret", "name or id", "reference to * secret", "resource name of",
];
#[rustfmt::skip]
pub const PAGING: &[&str] = &[
    "continuation", "more result", "next page", "next set", "paginate", "paginated", "pagination",
    "paging",
];
/// Words that make an object that is called a token no credential.
#[rustfmt::skip]
pub const OTHER_TOKEN_OWNERS: &[&str] =
    &["card", "continuation", "erc", "next", "nft", "page", "payment", "syntax", "text", "word"];
