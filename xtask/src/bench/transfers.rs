//! A file of 1 GB, up and down through the toolbox's server, against curl.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::json;
use xshell::cmd;

use super::meter;
use super::session::{Session, Wiring};
use super::table::Figure::{Bytes, Seconds};
use super::table::{self, Goal::Within};
use super::workshop::Workshop;

const FILE_BYTES: usize = 1 << 30;
const BLOCK_BYTES: usize = 1 << 20;
const MEMORY_GOAL: f64 = (50 << 20) as f64;

pub fn race(workshop: &Workshop) -> Result<()> {
    let shell = workshop.shell;
    let server = workshop.toolbox()?;
    let url = start_api()?;
    let temporary = shell.create_temp_dir()?;
    let folder = temporary.path();
    let upload = folder.join("up.bin");
    let download = folder.join("down.bin");
    write_blocks(&mut File::create(&upload)?)?;

    let [up, curl_up, down, curl_down, memory] = workshop.medians(|| {
        let command = cmd!(shell, "{server} --base-url {url} --files {folder}");
        let mut session = Session::open(command.into(), Wiring::Pipes)?;
        let call = json!({"name": "upload_file", "arguments": {"file": "file:up.bin"}});
        let up = session.time_of(&call, "whole")?;
        let call = json!({"name": "download_file", "arguments": {"id": 1, "save_to": "down.bin"}});
        let down = session.time_of(&call, "down.bin")?;
        remove_whole(&download)?;

        let curl = || cmd!(shell, "curl --silent --fail --noproxy 127.0.0.1 --header Expect:");
        let form = format!("file=@{}", upload.display());
        let curl_up = seconds(curl().args(["--form", &form, &url]))?;
        let curl_down = seconds(curl().arg("--output").arg(&download).arg(&url))?;
        remove_whole(&download)?;
        Ok([up, curl_up, down, curl_down, session.process.peak_memory()?])
    })?;
    table::compared("Uploading 1 GB", Seconds(up), ("curl", Seconds(curl_up)), Some(Within(2.0)));
    table::compared(
        "Downloading 1 GB",
        Seconds(down),
        ("curl", Seconds(curl_down)),
        Some(Within(2.0)),
    );
    table::below("Peak memory for both", Bytes(memory), Bytes(MEMORY_GOAL));
    Ok(())
}

fn seconds(command: xshell::Cmd<'_>) -> Result<f64> {
    let started = Instant::now();
    meter::run(command)?;
    Ok(started.elapsed().as_secs_f64())
}

fn remove_whole(path: &Path) -> Result<()> {
    ensure!(fs::metadata(path)?.len() == FILE_BYTES as u64, "the download is incomplete");
    Ok(fs::remove_file(path)?)
}

fn write_blocks(output: &mut impl Write) -> io::Result<()> {
    let block: Vec<u8> = (0..=250).cycle().take(BLOCK_BYTES).collect();
    (0..FILE_BYTES / BLOCK_BYTES).try_for_each(|_| output.write_all(&block))
}

/// Starts an API that reads any body, and answers a request without one with the file.
fn start_api() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    thread::spawn(move || listener.incoming().flatten().for_each(|stream| _ = answer(stream)));
    Ok(url)
}

fn answer(stream: TcpStream) -> io::Result<()> {
    let mut stream = BufReader::with_capacity(BLOCK_BYTES, stream);
    let mut length = 0;
    for line in stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()) {
        if let Some(value) = line.to_ascii_lowercase().strip_prefix("content-length:") {
            length = value.trim().parse().map_err(io::Error::other)?;
        }
    }
    let received = io::copy(&mut stream.by_ref().take(length), &mut io::sink())?;
    let stream = stream.get_mut();
    write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\n")?;
    if length == 0 {
        write!(stream, "content-type: application/zip\r\ncontent-length: {FILE_BYTES}\r\n\r\n")?;
        return write_blocks(stream);
    }
    let verdict = if received > FILE_BYTES as u64 { "whole" } else { "short" };
    write!(stream, "content-length: {}\r\n\r\n{verdict}", verdict.len())
}
