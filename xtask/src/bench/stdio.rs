//! Servers for Render's spec over stdio.

use std::time::Duration;

use anyhow::{Result, ensure};
use xshell::cmd;

use super::api::{self, Api, MARK};
use super::peers::{self, Contender};
use super::session::{self, Session, Wiring};
use super::table::Figure::{self, Bytes, Seconds};
use super::table::{self, Goal::Ahead};
use super::workshop::Workshop;

pub const CALLS: usize = 2_000;
pub const WARM_UP: usize = CALLS / 10;
const OPERATIONS: usize = 207;
/// What the API takes to answer, and the client to call again.
const PAUSE: Duration = Duration::from_millis(1);

pub fn race(workshop: &Workshop) -> Result<()> {
    let (shell, api) = (workshop.shell, Api::slow(&api::service(), PAUSE)?);
    let (url, server, relay) =
        (&api.url, workshop.server("render.json")?, workshop.example("relay")?);
    let ours = cmd!(shell, "{server} --base-url {url} --expose list");
    let mut contenders = vec![Contender::new("Toolmill", ours)];
    contenders.extend(peers::stdio(workshop, &workshop.spec("render.json")?, url)?);

    let figures = workshop.race(&contenders, |contender| {
        let [start_up, memory, on_pipes] = lap(contender, OPERATIONS, Wiring::Pipes, &api)?;
        let [.., on_sockets] = lap(contender, OPERATIONS, Wiring::Sockets, &api)?;
        Ok([start_up, memory, on_pipes, on_sockets])
    })?;
    let best_peer = |index: usize, unit: fn(f64) -> Figure| {
        let peers =
            contenders.iter().zip(&figures).skip(1).map(|(peer, all)| (peer.name, all[index]));
        let best = peers.min_by(|(_, left), (_, right)| left.total_cmp(right));
        best.map(|(name, figure)| (name, unit(figure))).expect("there are peers")
    };
    let measures = [
        ("Render: spawn to the whole tool list", Seconds as fn(f64) -> Figure, 20.0),
        ("Render: peak memory after 2,000 calls", Bytes, 8.0),
        ("Render: CPU a call, stdio on pipes", Seconds, 10.0),
        ("Render: CPU a call, stdio on sockets", Seconds, 10.0),
    ];
    for (index, (measure, unit, lead)) in measures.into_iter().enumerate() {
        table::compared(
            measure,
            unit(figures[0][index]),
            best_peer(index, unit),
            Some(Ahead(lead)),
        );
    }

    let relay = Contender::new("the relay", cmd!(shell, "{relay} {url}"));
    let [.., floor] = workshop.medians(|| lap(&relay, 1, Wiring::Pipes, &api))?;
    table::floor("The relay: CPU a call, stdio on pipes", Seconds(floor), best_peer(2, Seconds));
    Ok(())
}

fn lap(contender: &Contender, tools: usize, wiring: Wiring, api: &Api) -> Result<[f64; 3]> {
    let mut session = Session::open(contender.command(), wiring)?;
    let listed = session.tools.len();
    ensure!(listed >= tools, "{} lists only {listed} tools", contender.name);
    let call = session::retrieve_service(&session.tools)?;
    // Otherwise a server's code stays in the caches from call to call, as it never does in use, and
    // a compiled server gains the most from that.
    session.cooling = Some(PAUSE);
    session.cpu_a_call(WARM_UP, &call, MARK)?;
    let cpu = api.expecting(CALLS, || session.cpu_a_call(CALLS, &call, MARK))?;
    Ok([session.start_up, session.process.peak_memory()?, cpu])
}
