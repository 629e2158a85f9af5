// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The schemas that the spec gives a name, as replies have them.

use toolmill_runtime::prelude::*;

reply_choice! {
    /// The schema `Algorithm`.
    pub enum Algorithm {
        Sha256 = "sha256",
        Sha384 = "sha384",
        Sha512 = "sha512",
    }
}

reply_object! {
    /// Count the prime numbers below a bound.
    pub struct CountPrimes {
        #[required]
        pub below: i64,
        #[required]
        pub kind: count_primes::Kind,
        #[undeclared]
        pub extra: Map<Value>,
    }
}

/// The types in [`CountPrimes`].
pub mod count_primes {
    use toolmill_runtime::prelude::*;

    reply_choice! {
        pub enum Kind {
            CountPrimes = "count_primes",
        }
    }
}

reply_object! {
    /// The schema `Digest`.
    pub struct Digest {
        pub algorithm: Option<Algorithm>,
        pub digest: Option<String>,
        #[undeclared]
        pub extra: Map<Value>,
    }
}

reply_object! {
    /// The schema `File`.
    pub struct File {
        pub id: Option<Integer>,
        #[name = "mediaType"]
        pub media_type: Option<String>,
        pub name: Option<String>,
        pub note: Option<String>,
        /// In bytes.
        pub size: Option<Integer>,
        #[undeclared]
        pub extra: Map<Value>,
    }
}

reply_object! {
    /// Hash an uploaded file.
    pub struct HashFile {
        pub algorithm: Option<Algorithm>,
        #[name = "fileId"]
        #[required]
        pub file_id: i64,
        #[required]
        pub kind: hash_file::Kind,
        #[undeclared]
        pub extra: Map<Value>,
    }
}

/// The types in [`HashFile`].
pub mod hash_file {
    use toolmill_runtime::prelude::*;

    reply_choice! {
        pub enum Kind {
            HashFile = "hash_file",
        }
    }
}

reply_object! {
    /// The schema `Job`.
    pub struct Job {
        pub id: Option<Integer>,
        /// What the task found, or why it failed. Null until then.
        pub result: Option<Value>,
        pub status: Option<JobStatus>,
        /// The work to do.
        pub task: Option<Task>,
        #[undeclared]
        pub extra: Map<Value>,
    }
}

reply_choice! {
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

reply_choice! {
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

reply_object! {
    /// The schema `Paste`.
    pub struct Paste {
        /// The text to keep.
        #[required]
        pub content: String,
        #[required]
        pub id: Integer,
        /// Words to file it under.
        pub labels: Option<Labels>,
        /// What the text is written in.
        pub language: Option<Language>,
        pub title: Option<String>,
        #[undeclared]
        pub extra: Map<Value>,
    }
}

reply_object! {
    /// Do nothing for a while.
    pub struct Sleep {
        #[required]
        pub kind: sleep::Kind,
        #[required]
        pub seconds: Number,
        #[undeclared]
        pub extra: Map<Value>,
    }
}

/// The types in [`Sleep`].
pub mod sleep {
    use toolmill_runtime::prelude::*;

    reply_choice! {
        pub enum Kind {
            Sleep = "sleep",
        }
    }
}

reply_one_of! {
    /// The work to do.
    pub enum Task {
        CountPrimes(CountPrimes),
        HashFile(HashFile),
        Sleep(Sleep),
    }
}
