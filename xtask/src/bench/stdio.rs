//! Servers for Render's spec over stdio.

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

pub fn race(workshop: &Workshop) -> Result<()> {
    let (api, server) = (Api::plain(&api::service())?, workshop.server("render.json")?);
    let url = &api.url;
    let ours = cmd!(workshop.shell, "{server} --base-url {url} --expose list");
    let mut contenders = vec![Contender::new("Toolmill", ours)];
    contenders.extend(peers::stdio(workshop, &workshop.spec("render.json")?, url)?);

    let figures = workshop.race(&contenders, |contender| {
        let [start_up, memory, on_pipes] = lap(contender, Wiring::Pipes, &api)?;
        let [.., on_sockets] = lap(contender, Wiring::Sockets, &api)?;
        Ok([start_up, memory, on_pipes, on_sockets])
    })?;
    let measures = [
        ("Render: spawn to the whole tool list", Seconds as fn(f64) -> Figure, 20.0),
        ("Render: peak memory after 2,000 calls", Bytes, 8.0),
        ("Render: CPU a call, stdio on pipes", Seconds, 10.0),
        ("Render: CPU a call, stdio on sockets", Seconds, 10.0),
    ];
    for (index, (measure, unit, lead)) in measures.into_iter().enumerate() {
        let mut peers: Vec<_> = contenders
            .iter()
            .zip(&figures)
            .skip(1)
            .map(|(it, all)| (it.name, all[index]))
            .collect();
        peers.sort_by(|(_, left), (_, right)| left.total_cmp(right));
        let (best, figure) = peers[0];
        table::compared(measure, unit(figures[0][index]), (best, unit(figure)), Some(Ahead(lead)));
        for (name, figure) in &peers[1..] {
            eprintln!("    {name}: {}", unit(*figure));
        }
    }
    Ok(())
}

fn lap(contender: &Contender, wiring: Wiring, api: &Api) -> Result<[f64; 3]> {
    let mut session = Session::open(contender.command(), wiring)?;
    let listed = session.tools.len();
    ensure!(listed >= OPERATIONS, "{} lists only {listed} tools", contender.name);
    let call = session::retrieve_service(&session.tools)?;
    session.cpu_a_call(WARM_UP, &call, MARK)?;
    let cpu = api.expecting(CALLS, || session.cpu_a_call(CALLS, &call, MARK))?;
    Ok([session.start_up, session.process.peak_memory()?, cpu])
}
