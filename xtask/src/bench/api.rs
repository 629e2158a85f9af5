//! The API behind every server under test: one canned reply, on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};
use xshell::{Shell, cmd};

/// What a right result holds, wherever in it a server puts the reply.
pub const MARK: &str = "r-19";

pub struct Api {
    pub url: String,
    answers: Arc<Answers>,
}

struct Answers {
    response: String,
    delay: Duration,
    count: AtomicUsize,
}

/// A reply of about 900 bytes.
pub fn service() -> Value {
    let route = |n| json!({"id": format!("r-{n}"), "path": "/a/b/c", "weight": n});
    let routes: Vec<Value> = (0..20).map(route).collect();
    json!({"id": "srv-1", "name": "api", "type": "web_service", "routes": routes})
}

impl Api {
    pub fn plain(reply: &Value) -> Result<Self> {
        Self::slow(reply, Duration::ZERO)
    }

    /// An API that takes `delay` to answer.
    pub fn slow(reply: &Value, delay: Duration) -> Result<Self> {
        Self::start("http", reply, delay, Ok)
    }

    /// The API over TLS, and the file in `folder` that holds its certificate.
    pub fn secure(reply: &Value, shell: &Shell, folder: &Path) -> Result<(Self, PathBuf)> {
        let (key, certificate) = (folder.join("key.pem"), folder.join("certificate.pem"));
        let make = cmd!(
            shell,
            "openssl req -x509 -newkey rsa:2048 -nodes -keyout {key} -out {certificate}
             -subj /CN=bench -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
        );
        make.quiet().ignore_stderr().run()?;
        let chain = vec![CertificateDer::from_pem_file(&certificate)?];
        #[allow(deprecated, reason = "the provider is the one that the generator turns on")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = ServerConfig::builder_with_provider(provider);
        let config = config.with_safe_default_protocol_versions()?.with_no_client_auth();
        let config = Arc::new(config.with_single_cert(chain, PrivateKeyDer::from_pem_file(key)?)?);
        let api = Self::start("https", reply, Duration::ZERO, move |stream| {
            let connection = ServerConnection::new(config.clone()).map_err(io::Error::other)?;
            Ok(StreamOwned::new(connection, stream))
        })?;
        Ok((api, certificate))
    }

    /// Runs `calls`, and makes sure that no server answered one from a cache.
    pub fn expecting<T>(&self, count: usize, calls: impl FnOnce() -> Result<T>) -> Result<T> {
        self.answers.count.store(0, Relaxed);
        let outcome = calls()?;
        let requests = self.answers.count.load(Relaxed);
        ensure!(requests == count, "{count} calls made {requests} requests");
        Ok(outcome)
    }

    fn start<S: Read + Write + Send + 'static>(
        scheme: &str,
        reply: &Value,
        delay: Duration,
        wrap: impl Fn(TcpStream) -> io::Result<S> + Send + 'static,
    ) -> Result<Self> {
        let body = reply.to_string();
        let head = "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length";
        let response = format!("{head}: {}\r\n\r\n{body}", body.len());
        let answers = Arc::new(Answers { response, delay, count: AtomicUsize::new(0) });
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let url = format!("{scheme}://{}", listener.local_addr()?);
        let api = Self { url, answers: answers.clone() };
        thread::spawn(move || -> io::Result<()> {
            loop {
                let (stream, _) = listener.accept()?;
                stream.set_nodelay(true)?;
                let (stream, answers) = (wrap(stream)?, answers.clone());
                thread::spawn(move || answers.serve(BufReader::new(stream)));
            }
        });
        Ok(api)
    }
}

impl Answers {
    fn serve(&self, mut stream: BufReader<impl Read + Write>) -> io::Result<()> {
        let (mut line, mut length) = (String::new(), 0);
        while stream.read_line(&mut line)? > 0 {
            if let Some(value) = line.to_ascii_lowercase().strip_prefix("content-length:") {
                length = value.trim().parse().map_err(io::Error::other)?;
            } else if line == "\r\n" {
                io::copy(&mut stream.by_ref().take(std::mem::take(&mut length)), &mut io::sink())?;
                self.count.fetch_add(1, Relaxed);
                thread::sleep(self.delay);
                stream.get_mut().write_all(self.response.as_bytes())?;
            }
            line.clear();
        }
        Ok(())
    }
}
