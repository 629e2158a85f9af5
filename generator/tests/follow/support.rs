//! A project in a temporary folder, the command, and a web server on loopback.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tempfile::TempDir;
use toolmill::Project;
use toolmill::diff::{Diff, Snapshot};

pub const CONFIG: &str = r#"
name = "shop"
spec = "openapi.json"
recursive = ["Filter"]
toolsets.orders.tags = ["Orders"]
toolsets.reports.tags = ["Reports"]
"#;

pub fn shop() -> Value {
    yaml(include_str!("shop.yaml"))
}

pub fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

/// `spec` with `value` at `pointer`, or with nothing there. `-` appends to a list.
pub fn edited(mut spec: Value, pointer: &str, value: Option<Value>) -> Value {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    let key = key.replace("~1", "/");
    match (spec.pointer_mut(parent).unwrap_or_else(|| panic!("no {parent}")), value) {
        (Value::Object(map), Some(value)) => drop(map.insert(key, value)),
        (Value::Object(map), None) => drop(map.remove(&key).unwrap()),
        (Value::Array(list), Some(value)) if key == "-" => list.push(value),
        (Value::Array(list), None) => drop(list.remove(key.parse().unwrap())),
        _ => panic!("can't edit {pointer}"),
    }
    spec
}

pub fn snapshot(spec: &Value, more_config: &str) -> Snapshot {
    Snapshot::of(&Folder::with(spec, more_config).project().generate().unwrap())
}

/// The diff from the shop's spec to `spec`.
pub fn diff_to(spec: &Value) -> Diff {
    Diff::between(&snapshot(&shop(), ""), &snapshot(spec, ""))
}

pub struct Folder(TempDir);

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(spec: &Value, more_config: &str) -> Self {
        let folder = Self::empty();
        folder.write("spec/openapi.json", &spec.to_string());
        folder.write("spec/toolmill.toml", &format!("{CONFIG}{more_config}\n"));
        folder
    }

    /// The shop, with its code generated.
    pub fn generated(more_config: &str) -> Self {
        let folder = Self::with(&shop(), more_config);
        folder.project().generate().unwrap().write().unwrap();
        folder
    }

    pub fn project(&self) -> Project {
        Project::open(self.path("spec/toolmill.toml")).unwrap()
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn contents(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn under(path: &Path) -> Vec<(PathBuf, Vec<u8>)> {
            match fs::read_dir(path) {
                Ok(entries) => entries.flat_map(|entry| under(&entry.unwrap().path())).collect(),
                Err(_) => vec![(path.to_owned(), fs::read(path).unwrap())],
            }
        }
        under(self.0.path()).into_iter().collect()
    }

    /// Runs `toolmill` with the words of `line`.
    pub fn run(&self, line: &str) -> Ran {
        self.run_with(line, &[])
    }

    pub fn run_with(&self, line: &str, variables: &[(&str, &str)]) -> Ran {
        self.execute(env!("CARGO_BIN_EXE_toolmill"), line, variables)
    }

    pub fn git(&self, line: &str) -> String {
        let ran = self.execute(
            "git",
            &format!("-c user.name=Test -c user.email=test@example.com {line}"),
            &[],
        );
        assert_eq!(ran.status, 0, "git {line}: {}", ran.stderr);
        ran.stdout
    }

    pub fn commit_all(&self) {
        for line in ["init --initial-branch main", "add --all", "commit --message Work"] {
            self.git(line);
        }
    }

    fn execute(&self, program: &str, line: &str, variables: &[(&str, &str)]) -> Ran {
        let mut command = Command::new(program);
        // Neither a proxy nor the git settings of whoever runs the tests may take part.
        command.env("NO_PROXY", "*").env("no_proxy", "*");
        command.env("GIT_CONFIG_GLOBAL", self.path("none")).env("GIT_CONFIG_NOSYSTEM", "1");
        command.current_dir(self.0.path()).args(line.split(' ')).envs(variables.iter().copied());
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    /// Asserts the exit status, and that `words` were printed.
    #[track_caller]
    pub fn gave(&self, status: i32, words: &str) {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert!(
            self.status == status && said.contains(words),
            "not {status} and {words:?}, but {}:\n{said}",
            self.status
        );
    }
}

/// Answers each path with the text that it was given, and any other with 404.
#[derive(Clone)]
pub struct Site {
    pub url: String,
    replies: Arc<Mutex<HashMap<String, String>>>,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Site {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let site = Self { url, replies: Arc::default(), requests: Arc::default() };
        let serving = site.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
                let reply = serving
                    .replies
                    .lock()
                    .unwrap()
                    .get(head.split(' ').nth(1).unwrap_or_default())
                    .cloned();
                serving.requests.lock().unwrap().push(head);
                let reply = reply.unwrap_or("404 Not Found\r\nContent-Length: 0\r\n\r\n".into());
                drop(write!(stream, "HTTP/1.1 {reply}"));
            }
        });
        site
    }

    pub fn serve(&self, path: &str, body: impl ToString) {
        let body = body.to_string();
        self.reply(path, &format!("200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len()));
    }

    pub fn redirect(&self, path: &str, to: &str) {
        self.reply(path, &format!("302 Found\r\nLocation: {to}\r\nContent-Length: 0\r\n\r\n"));
    }

    /// `reply` starts with the status.
    pub fn reply(&self, path: &str, reply: &str) {
        self.replies.lock().unwrap().insert(path.into(), reply.into());
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }

    /// The config's line for a source at `/spec`.
    pub fn source(&self) -> String {
        format!("source.urls = [\"{}/spec\"]\n", self.url)
    }
}
