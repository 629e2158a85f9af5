//! The generator's commands, on specs of each size and kind.

use anyhow::Result;
use xshell::cmd;

use super::table::{self, Figure::Seconds};
use super::{meter, workshop::Workshop};

const SPECS: [(&str, &str); 5] = [
    ("Petstore, 23 kB of YAML", "petstore.yaml"),
    ("Kubernetes, 4 MB of JSON", "kubernetes.json"),
    ("GitHub, 13 MB of JSON", "github.json"),
    ("Stripe, 4 MB of YAML", "stripe.yaml"),
    ("DigitalOcean, many files of YAML", "digitalocean/DigitalOcean-public.v2.yaml"),
];

pub fn time(workshop: &Workshop) -> Result<()> {
    let toolmill = &workshop.toolmill;
    for (name, file) in SPECS {
        let spec = workshop.spec(file)?;
        let cpu = workshop.medians(|| {
            let (folder, init) = workshop.init("timed", &spec)?;
            let run = |command: &str| {
                let (words, config) = (command.split(' '), folder.join("spec/toolmill.toml"));
                meter::cpu(cmd!(workshop.shell, "{toolmill} {words...} --config {config}"))
            };
            Ok([meter::cpu(init)?, run("codegen --check")?, run("diff")?, run("report")?])
        })?;
        table::several(
            &format!("{name}: CPU of `init`, `codegen --check`, `diff`, `report`"),
            &cpu.map(Seconds),
        );
    }
    Ok(())
}
