//! Code mode on Render's spec, beside FastMCP's.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};
use xshell::cmd;

use super::api::{self, Api, MARK};
use super::meter;
use super::peers::{self, Contender};
use super::session::{Session, Wiring};
use super::table::Figure::{self, Bytes, Seconds};
use super::table::{self, Goal::Ahead};
use super::workshop::Workshop;

const CALLS: usize = 40;
const REPEATS: usize = 25;
/// What the API takes to answer.
const DELAY: Duration = Duration::from_millis(3);
/// Between scripts. A model takes far longer to write the next one.
const PAUSE: Duration = Duration::from_millis(20);

/// A server, and the two scripts as calls in its language.
struct Runner {
    contender: Contender,
    trivial: Value,
    with_calls: Value,
}

pub fn race(workshop: &Workshop) -> Result<()> {
    let api = Api::slow(&api::service(), DELAY)?;
    let url = &api.url;
    let server = workshop.server("render.json")?;
    let javascript = |script| json!({"name": "run_read_script", "arguments": {"script": script}});
    let python = |code| json!({"name": "execute", "arguments": {"code": code}});
    let ours = cmd!(workshop.shell, "{server} --base-url {url} --expose code");
    let runners = [
        Runner {
            contender: Contender::new("Toolmill", ours),
            trivial: javascript("return 1".to_owned()),
            with_calls: javascript(format!(
                "let reply; for (let n = 0; n < {CALLS}; n++) \
                 reply = await api.retrieve_service({{serviceId: `srv-${{n}}`}}); return reply"
            )),
        },
        Runner {
            contender: peers::code_mode(workshop, &workshop.spec("render.json")?, url)?,
            trivial: python("return 1".to_owned()),
            with_calls: python(format!(
                "for n in range({CALLS}):\n  reply = await call_tool('retrieve_service', \
                 {{'serviceId': f'srv-{{n}}'}})\nreturn reply"
            )),
        },
    ];

    let figures = workshop.race(&runners, |runner| lap(runner, &api))?;
    let measures = [
        ("Render in code mode: spawn to the tool list", Seconds as fn(f64) -> Figure, 10.0),
        ("Render in code mode: peak memory, with child processes", Bytes, 4.0),
        ("Render in code mode: the script `return 1`", Seconds, 2.0),
        ("Render in code mode: a script's overhead on 40 calls", Seconds, 5.0),
    ];
    for (index, (measure, unit, lead)) in measures.into_iter().enumerate() {
        let peer = (runners[1].contender.name, unit(figures[1][index]));
        table::compared(measure, unit(figures[0][index]), peer, Some(Ahead(lead)));
    }
    Ok(())
}

fn lap(runner: &Runner, api: &Api) -> Result<[f64; 4]> {
    let mut session = Session::open(runner.contender.command(), Wiring::Pipes)?;
    let mut samples = Vec::new();
    for _ in 0..REPEATS {
        thread::sleep(PAUSE);
        let trivial = session.time_of(&runner.trivial, "1")?;
        let direct = time_of_direct_calls(api)?;
        let scripted = api.expecting(CALLS, || session.time_of(&runner.with_calls, MARK))?;
        samples.push([trivial, scripted - direct]);
    }
    let [trivial, overhead] = meter::medians(&samples);

    // Halfway through a script, every process that a server uses is alive.
    let server = session.process.0.id();
    let memory = thread::spawn(move || {
        thread::sleep(DELAY * CALLS as u32 / 2);
        meter::peak_memory_of_tree(server)
    });
    session.time_of(&runner.with_calls, MARK)?;
    let memory = memory.join().expect("reading /proc doesn't panic")?;
    Ok([session.start_up, memory, trivial, overhead])
}

/// Returns the seconds that the script's requests take on a bare socket.
fn time_of_direct_calls(api: &Api) -> Result<f64> {
    let mut stream = BufReader::new(TcpStream::connect(api.url.trim_start_matches("http://"))?);
    let mut body = api::service().to_string().into_bytes();
    let started = Instant::now();
    for _ in 0..CALLS {
        stream.get_mut().write_all(b"GET / HTTP/1.1\r\n\r\n")?;
        while stream.skip_until(b'\n')? > "\r\n".len() {}
        stream.read_exact(&mut body)?;
    }
    Ok(started.elapsed().as_secs_f64())
}
