//! What a process costs, as the kernel counts it. Times are in seconds, and memory in bytes.

use std::process::{Child, Command};
use std::{array, fs};

use anyhow::{Context, Result, ensure};
use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use nix::time::clock_getcpuclockid;
use nix::unistd::Pid;

/// A server, which ends when this is dropped.
pub struct Process(pub Child);

impl Process {
    /// Starts `command` behind a dead proxy, since a published spec names real hosts.
    pub fn start(command: &mut Command) -> Result<Self> {
        let dead = "http://127.0.0.1:1";
        for (name, value) in [("http", dead), ("https", dead), ("no", "127.0.0.1")] {
            let name = format!("{name}_proxy");
            command.env(name.to_uppercase(), value).env(name, value);
        }
        let child = command.spawn();
        Ok(Self(child.with_context(|| format!("can't start {:?}", command.get_program()))?))
    }

    /// The CPU time so far, of all threads.
    pub fn cpu(&self) -> Result<f64> {
        Ok(clock_getcpuclockid(self.pid()?)?.now()?.num_nanoseconds() as f64 / 1e9)
    }

    /// Keeps the main thread to one core, and to the next one on the next `turn`.
    pub fn take_core(&self, turn: usize) -> Result<()> {
        let (ours, mut one) = (sched_getaffinity(Pid::this())?, CpuSet::new());
        let cores =
            Vec::from_iter((0..CpuSet::count()).filter(|&core| ours.is_set(core) == Ok(true)));
        one.set(cores[turn % cores.len()])?;
        Ok(sched_setaffinity(self.pid()?, &one)?)
    }

    pub fn peak_memory(&self) -> Result<f64> {
        peak_memory_of(self.0.id())
    }

    fn pid(&self) -> Result<Pid> {
        Ok(Pid::from_raw(self.0.id().try_into()?))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // This fails only if it has ended already.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Runs `command` to its end, and shows what it said only if it fails.
pub fn run(command: impl Into<Command>) -> Result<()> {
    stderr_of(&mut command.into()).map(drop)
}

/// Runs `command` to its end, for the CPU time of it and of all that it starts.
pub fn cpu(command: impl Into<Command>) -> Result<f64> {
    let before = cpu_of_children()?;
    run(command)?;
    Ok(cpu_of_children()? - before)
}

/// Runs `command` under GNU time, since a child of ours would inherit our own peak.
pub fn peak_memory(command: impl Into<Command>) -> Result<f64> {
    let (command, mut timed) = (command.into(), Command::new("time"));
    timed.arg("--format=%M").arg(command.get_program()).args(command.get_args());
    timed.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    kilobytes(stderr_of(&mut timed)?.lines().last().unwrap_or_default())
}

/// Returns the sum of the peak resident sizes of a process and its living descendants.
pub fn peak_memory_of_tree(root: u32) -> Result<f64> {
    let mut total = peak_memory_of(root)?;
    for entry in fs::read_dir("/proc")? {
        let Ok(pid) = entry?.file_name().to_string_lossy().parse() else { continue };
        // A process may have ended since it was listed.
        if status_field(pid, "PPid:").is_ok_and(|parent| parent == root.to_string()) {
            total += peak_memory_of_tree(pid).unwrap_or_default();
        }
    }
    Ok(total)
}

fn peak_memory_of(pid: u32) -> Result<f64> {
    kilobytes(status_field(pid, "VmHWM:")?.trim_end_matches("kB"))
}

fn status_field(pid: u32, name: &str) -> Result<String> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let value = status.lines().find_map(|line| line.strip_prefix(name));
    Ok(value.context("the process has exited")?.trim().to_owned())
}

/// The median of each figure.
pub fn medians<const N: usize>(laps: &[[f64; N]]) -> [f64; N] {
    array::from_fn(|figure| {
        let mut values: Vec<f64> = laps.iter().map(|lap| lap[figure]).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    })
}

fn stderr_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("can't run {command:?}"))?;
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    ensure!(output.status.success(), "{command:?} failed:\n{said}");
    Ok(said)
}

fn cpu_of_children() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

fn kilobytes(text: &str) -> Result<f64> {
    Ok(text.trim().parse::<f64>()? * 1024.0)
}
