use axum::Json;
use axum::extract::Query;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256, Sha384, Sha512};
use uuid::Uuid;

use super::Problem;

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Algorithm {
    #[default]
    Sha256,
    Sha384,
    Sha512,
}

impl Algorithm {
    pub fn digest(self, bytes: &[u8]) -> Value {
        let digest = match self {
            Self::Sha256 => hex::encode(Sha256::digest(bytes)),
            Self::Sha384 => hex::encode(Sha384::digest(bytes)),
            Self::Sha512 => hex::encode(Sha512::digest(bytes)),
        };
        json!({"algorithm": self, "digest": digest})
    }
}

#[derive(Deserialize)]
pub struct Hash {
    text: String,
    #[serde(default)]
    algorithm: Algorithm,
}

pub async fn hash(Json(Hash { text, algorithm }): Json<Hash>) -> Json<Value> {
    Json(algorithm.digest(text.as_bytes()))
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Encoding {
    Base64,
    Base64url,
    Hex,
    Percent,
}

#[derive(Deserialize)]
pub struct Conversion {
    text: String,
    encoding: Encoding,
}

pub async fn encode(Json(Conversion { text, encoding }): Json<Conversion>) -> Json<Value> {
    let text = match encoding {
        Encoding::Base64 => BASE64_STANDARD.encode(text),
        Encoding::Base64url => BASE64_URL_SAFE_NO_PAD.encode(text),
        Encoding::Hex => hex::encode(text),
        Encoding::Percent => utf8_percent_encode(&text, NON_ALPHANUMERIC).to_string(),
    };
    Json(json!({"text": text}))
}

pub async fn decode(
    Json(Conversion { text, encoding }): Json<Conversion>,
) -> Result<Json<Value>, Problem> {
    let bytes = match encoding {
        Encoding::Base64 => BASE64_STANDARD.decode(text).map_err(Problem::invalid)?,
        Encoding::Base64url => {
            BASE64_URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).map_err(Problem::invalid)?
        }
        Encoding::Hex => hex::decode(text).map_err(Problem::invalid)?,
        Encoding::Percent => percent_decode_str(&text).collect(),
    };
    Ok(Json(json!({"text": String::from_utf8(bytes).map_err(Problem::invalid)?})))
}

#[derive(Deserialize)]
pub struct Count {
    count: Option<u8>,
}

pub async fn uuids(Query(Count { count }): Query<Count>) -> Json<Vec<String>> {
    Json((0..count.unwrap_or(1)).map(|_| Uuid::new_v4().to_string()).collect())
}
