// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The schemas that the spec gives a name, which tools share.

use toolmill_runtime::prelude::*;

choice! {
    /// The schema `Algorithm`.
    pub enum Algorithm {
        Sha256 = "sha256",
        Sha384 = "sha384",
        Sha512 = "sha512",
    }
}

object! {
    /// Count the prime numbers below a bound.
    pub struct CountPrimes {
        #[required]
        pub below: i64,
        #[constant]
        pub kind: count_primes::Kind,
    }
}

/// The types in [`CountPrimes`].
pub mod count_primes {
    use toolmill_runtime::prelude::*;

    choice! {
        pub enum Kind {
            CountPrimes = "count_primes",
        }
    }
}

choice! {
    /// The schema `Encoding`.
    pub enum Encoding {
        Base64 = "base64",
        Base64url = "base64url",
        Hex = "hex",
        Percent = "percent",
    }
}

object! {
    /// Hash an uploaded file.
    pub struct HashFile {
        pub algorithm: Option<Algorithm>,
        #[name = "fileId"]
        #[required]
        pub file_id: i64,
        #[constant]
        pub kind: hash_file::Kind,
    }
}

/// The types in [`HashFile`].
pub mod hash_file {
    use toolmill_runtime::prelude::*;

    choice! {
        pub enum Kind {
            HashFile = "hash_file",
        }
    }
}

choice! {
    /// The schema `JobStatus`.
    pub enum JobStatus {
        Running = "running",
        Succeeded = "succeeded",
        Failed = "failed",
        Cancelled = "cancelled",
    }
}

/// Words to file it under.
pub type Labels = Vec<String>;

choice! {
    /// What the text is written in.
    pub enum Language {
        Text = "text",
        Json = "json",
        Markdown = "markdown",
        Python = "python",
        Rust = "rust",
        Shell = "shell",
    }
}

object! {
    /// Do nothing for a while.
    pub struct Sleep {
        #[constant]
        pub kind: sleep::Kind,
        #[required]
        pub seconds: Number,
    }
}

/// The types in [`Sleep`].
pub mod sleep {
    use toolmill_runtime::prelude::*;

    choice! {
        pub enum Kind {
            Sleep = "sleep",
        }
    }
}

one_of! {
    /// The work to do.
    pub enum Task {
        CountPrimes(CountPrimes),
        HashFile(HashFile),
        Sleep(Sleep),
    }
}
