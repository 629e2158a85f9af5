//! An MCP client over stdio that does no more than it must, and the messages that any client sends.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::meter::Process;

/// The newest version that all of the peers speak.
pub const PROTOCOL: &str = "2025-11-25";

#[derive(Clone, Copy)]
pub enum Wiring {
    Pipes,
    /// As clients written for Node hand over.
    Sockets,
}

pub struct Session {
    pub process: Process,
    pub tools: Vec<String>,
    /// Seconds from the spawn to the last byte of the tool list.
    pub start_up: f64,
    /// If set, each call comes after this pause, and finds the server on another core.
    pub cooling: Option<Duration>,
    input: Box<dyn Write>,
    output: BufReader<Box<dyn Read>>,
    last_id: usize,
    last_arrival: Instant,
}

impl Session {
    pub fn open(mut command: Command, wiring: Wiring) -> Result<Self> {
        let input: Box<dyn Write>;
        let output: Box<dyn Read>;
        match wiring {
            Wiring::Pipes => {
                let ((stdin, writer), (reader, stdout)) = (io::pipe()?, io::pipe()?);
                command.stdin(stdin).stdout(stdout);
                (input, output) = (Box::new(writer), Box::new(reader));
            }
            Wiring::Sockets => {
                let ((stdin, writer), (reader, stdout)) =
                    (UnixStream::pair()?, UnixStream::pair()?);
                command.stdin(OwnedFd::from(stdin)).stdout(OwnedFd::from(stdout));
                (input, output) = (Box::new(writer), Box::new(reader));
            }
        }
        let spawned = Instant::now();
        let process = Process::start(command.stderr(Stdio::null()))?;
        // It holds the server's ends, and would hide the server's exit.
        drop(command);
        let (output, tools) = (BufReader::with_capacity(1 << 20, output), Vec::new());
        let mut session = Self {
            process,
            tools,
            start_up: 0.0,
            cooling: None,
            input,
            output,
            last_id: 0,
            last_arrival: spawned,
        };

        session.request("initialize", &greeting())?;
        session.send(&initialized())?;
        let list = session.request("tools/list", &json!({}))?;
        session.start_up = (session.last_arrival - spawned).as_secs_f64();
        session.tools = tool_names(&list)?;
        Ok(session)
    }

    /// The server's CPU time for a call, over `count` of them whose results must hold `mark`.
    pub fn cpu_a_call(&mut self, count: usize, call: &Value, mark: &str) -> Result<f64> {
        let before = self.process.cpu()?;
        for turn in 0..count {
            if let Some(pause) = self.cooling {
                thread::sleep(pause);
                self.process.take_core(turn)?;
            }
            check(&self.request("tools/call", call)?, mark)?;
        }
        Ok((self.process.cpu()? - before) / count as f64)
    }

    /// Returns the seconds until the result of `call`, which must hold `mark`.
    pub fn time_of(&mut self, call: &Value, mark: &str) -> Result<f64> {
        let sent = Instant::now();
        check(&self.request("tools/call", call)?, mark)?;
        Ok((self.last_arrival - sent).as_secs_f64())
    }

    fn request(&mut self, method: &str, params: &Value) -> Result<Value> {
        self.last_id += 1;
        self.send(&request(self.last_id, method, params))?;
        loop {
            let mut line = String::new();
            ensure!(self.output.read_line(&mut line)? > 0, "the server has exited");
            self.last_arrival = Instant::now();
            if let Some(result) = result_in(&line)? {
                return Ok(result);
            }
        }
    }

    fn send(&mut self, message: &Value) -> io::Result<()> {
        self.input.write_all(format!("{message}\n").as_bytes())
    }
}

pub fn request(id: usize, method: &str, params: &Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

pub fn greeting() -> Value {
    let client = json!({"name": "bench", "version": "1"});
    json!({"protocolVersion": PROTOCOL, "capabilities": {}, "clientInfo": client})
}

pub fn initialized() -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
}

/// The result in a message, unless that is a notification.
pub fn result_in(message: &str) -> Result<Option<Value>> {
    let mut message: Value = serde_json::from_str(message)?;
    ensure!(message["error"].is_null(), "the server said {}", message["error"]);
    Ok(message.get_mut("result").map(Value::take))
}

pub fn tool_names(list: &Value) -> Result<Vec<String>> {
    ensure!(list["nextCursor"].is_null(), "the tool list has several pages");
    let tools = list["tools"].as_array().context("no tool list")?;
    Ok(tools.iter().filter_map(|tool| tool["name"].as_str()).map(str::to_owned).collect())
}

/// The call that is raced on Render's spec, under whichever name this server has for it.
pub fn retrieve_service(tools: &[String]) -> Result<Value> {
    let names =
        ["retrieve_service", "retrieve-service", "retrieve-svc", "rtrv-service", "rtrv-svc"];
    let name = tools.iter().find(|tool| names.contains(&tool.as_str()));
    let name = name.context("no tool retrieves a service")?;
    Ok(json!({"name": name, "arguments": {"serviceId": "srv-1"}}))
}

pub fn check(result: &Value, mark: &str) -> Result<()> {
    let text = result.to_string();
    ensure!(result["isError"] != true && text.contains(mark), "a wrong result: {text:.300}");
    Ok(())
}
