//! Calls that no peer is raced on, each beside its floor. They go to the toolbox's server.

use anyhow::Result;
use serde_json::{Value, json};
use xshell::cmd;

use super::api::{self, Api, MARK};
use super::meter;
use super::session::{Session, Wiring};
use super::table::{self, Figure::Seconds};
use super::workshop::Workshop;

const LARGE: usize = 5 << 20;
const IN_PROCESS_CALLS: u32 = 50_000;

pub fn time(workshop: &Workshop) -> Result<()> {
    let (shell, server, probe) = (workshop.shell, workshop.toolbox()?, workshop.example("probe")?);
    let file_of = |name: &str, value: &Value| {
        let file = workshop.folder.join(name);
        shell.write_file(&file, value.to_string()).map(|()| file)
    };

    let (reply, count) = (file_of("reply.json", &api::service())?, IN_PROCESS_CALLS.to_string());
    for (measure, way) in [("a tool call in process", "tool"), ("the typed client", "typed")] {
        let run = || meter::cpu(cmd!(shell, "{probe} {way} {reply} {count}"));
        let [cpu] = workshop.medians(|| Ok([run()? / f64::from(IN_PROCESS_CALLS)]))?;
        table::plain(&format!("CPU of {measure}"), Seconds(cpu));
    }

    let open = |api: &Api, flags: &[&str]| {
        let url = &api.url;
        Session::open(cmd!(shell, "{server} --base-url {url} {flags...}").into(), Wiring::Pipes)
    };
    let get_job = json!({"name": "get_job", "arguments": {"id": 1}});
    let many = json!(vec![api::service(); LARGE / api::service().to_string().len()]);
    let base64 = "AAEC".repeat(LARGE / 3);
    let upload = json!({"name": "upload_file", "arguments": {"file": base64}});
    for (measure, reply, call, large) in [
        ("CPU of a 5 MB reply", &many, &get_job, &many),
        ("CPU of a 5 MB upload", &api::service(), &upload, &upload),
    ] {
        let (api, file) = (Api::plain(reply)?, file_of("large.json", large)?);
        let [cpu, parsing] = workshop.medians(|| {
            let cpu = api.expecting(3, || open(&api, &[])?.cpu_a_call(3, call, "srv-1"))?;
            Ok([cpu, meter::cpu(cmd!(shell, "{probe} parse {file}"))?])
        })?;
        table::compared(measure, Seconds(cpu), ("serde_json's parse", Seconds(parsing)), None);
    }

    let plain = Api::plain(&api::service())?;
    let (secure, certificate) = Api::secure(&api::service(), shell, &workshop.folder)?;
    let trust = ["--ca-file", &certificate.to_string_lossy()];
    let first = |api, flags| open(api, flags)?.cpu_a_call(1, &get_job, MARK);
    let [secure, plain] =
        workshop.medians(|| Ok([first(&secure, &trust)?, first(&plain, &[])?]))?;
    table::compared(
        "CPU of the first call over TLS",
        Seconds(secure),
        ("no TLS", Seconds(plain)),
        None,
    );
    Ok(())
}
