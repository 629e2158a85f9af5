//! Request bodies that are read as they are sent.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{fmt, io};

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt, TryStreamExt};
use sha2::{Digest, Sha256};

use crate::request::FileInfo;
use crate::typed::Binary;

pub(super) type ByteStream = BoxStream<'static, io::Result<Bytes>>;

/// The content of a file to send, which is never held in memory as a whole.
///
/// Put its [`placeholder`](Self::placeholder) where the operation takes the file's bytes, and make
/// the call through [`Client::with_upload`](crate::Client::with_upload).
#[derive(Clone)]
pub struct Upload {
    pub(crate) info: FileInfo,
    length: u64,
    open: Arc<dyn Fn() -> ByteStream + Send + Sync>,
}

impl Upload {
    /// Returns a file of this name and exact length. `open` returns its content, and is called
    /// again if the request is redirected or retried.
    pub fn new<S>(
        name: impl Into<String>,
        length: u64,
        open: impl Fn() -> S + Send + Sync + 'static,
    ) -> Self
    where
        S: Stream<Item = io::Result<Bytes>> + Send + 'static,
    {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self::identified(name.into(), length, &COUNT.fetch_add(1, Relaxed).to_string(), open)
    }

    /// Does the same with a placeholder that depends on `identity` alone, so that the same file
    /// gives the same arguments when a call is made again with the user's answer.
    pub(crate) fn identified<S>(
        name: String,
        length: u64,
        identity: &str,
        open: impl Fn() -> S + Send + Sync + 'static,
    ) -> Self
    where
        S: Stream<Item = io::Result<Bytes>> + Send + 'static,
    {
        let placeholder = Sha256::digest(format!("toolmill upload {length} {identity}")).into();
        let media_type = mime_guess::from_path(&name).first_raw();
        let open = Arc::new(move || open().boxed());
        Self { info: FileInfo { placeholder, name, media_type }, length, open }
    }

    /// Returns the value that stands for the file in an operation's arguments.
    pub fn placeholder(&self) -> Binary {
        Binary(self.info.placeholder.into())
    }

    /// Returns whether `arguments` hold its placeholder.
    pub(crate) fn is_in(&self, arguments: &serde_json::Value) -> bool {
        arguments.to_string().contains(&BASE64_STANDARD.encode(self.info.placeholder))
    }
}

impl fmt::Debug for Upload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { info, length, .. } = self;
        f.debug_struct("Upload").field("name", &info.name).field("length", length).finish()
    }
}

/// In the extensions of a request: the body to send in place of its own.
#[derive(Clone)]
pub(crate) struct StreamedBody {
    segments: Vec<Segment>,
    /// How many bytes have been handed to the connection, in all attempts.
    sent: Arc<AtomicU64>,
}

#[derive(Clone)]
enum Segment {
    Bytes(Bytes),
    Upload(Upload),
}

impl StreamedBody {
    /// Returns `body` with each upload in the place of its placeholder, or else the first upload
    /// whose placeholder isn't there as plain bytes.
    pub(crate) fn of<'a>(body: &Bytes, uploads: &'a [Upload]) -> Result<Self, &'a Upload> {
        let mut places = Vec::new();
        for upload in uploads {
            let count = places.len();
            let starts = memchr::memmem::find_iter(body, &upload.info.placeholder);
            places.extend(starts.map(|start| (start, upload)));
            if places.len() == count {
                return Err(upload);
            }
        }
        places.sort_by_key(|(start, _)| *start);
        places.dedup_by_key(|(start, _)| *start);
        let mut segments = Vec::new();
        let mut copied = 0;
        for (start, upload) in places {
            segments.extend([
                Segment::Bytes(body.slice(copied..start)),
                Segment::Upload(upload.clone()),
            ]);
            copied = start + upload.info.placeholder.len();
        }
        segments.push(Segment::Bytes(body.slice(copied..)));
        Ok(Self { segments, sent: Arc::default() })
    }

    pub(crate) fn length(&self) -> u64 {
        let length = |segment: &Segment| match segment {
            Segment::Bytes(bytes) => bytes.len() as u64,
            Segment::Upload(upload) => upload.length,
        };
        self.segments.iter().map(length).sum()
    }

    pub(crate) fn sent(&self) -> u64 {
        self.sent.load(Relaxed)
    }

    pub(super) fn open(&self) -> ByteStream {
        let open = |segment| match segment {
            Segment::Bytes(bytes) => stream::iter([Ok(bytes)]).boxed(),
            Segment::Upload(upload) => exactly(upload.length, (upload.open)()),
        };
        let sent = self.sent.clone();
        let chunks = stream::iter(self.segments.clone()).flat_map(open);
        let chunks = chunks.try_filter(|chunk| std::future::ready(!chunk.is_empty()));
        chunks.inspect_ok(move |chunk| _ = sent.fetch_add(chunk.len() as u64, Relaxed)).boxed()
    }
}

/// Fails the stream unless it has this length. The last chunk is held back until that is known, so
/// that the API never gets a complete request with the wrong content.
fn exactly(length: u64, chunks: ByteStream) -> ByteStream {
    let changed =
        || io::Error::other("the file's length is not as stated, or changed as it was sent");
    let next = move |(mut chunks, left): (stream::Fuse<ByteStream>, u64)| async move {
        let Some(chunk) = chunks.try_next().await? else {
            return if left == 0 { Ok(None) } else { Err(changed()) };
        };
        let left = left.checked_sub(chunk.len() as u64).ok_or_else(changed)?;
        while left == 0
            && let Some(extra) = chunks.try_next().await?
        {
            if !extra.is_empty() {
                return Err(changed());
            }
        }
        Ok(Some((chunk, (chunks, left))))
    };
    stream::try_unfold((chunks.fuse(), length), next).boxed()
}
