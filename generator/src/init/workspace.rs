//! Where a new crate stands: in a workspace of its own or in its host's, with or without an xtask.

use std::fs;
use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Table, Value};

use super::Scaffold;
use crate::Error;
use crate::files::absolute;

pub struct Placement {
    /// The absolute paths of the workspace and of the crate.
    pub root: PathBuf,
    pub folder: PathBuf,
    /// The keys of the dependency on the runtime that say where it is.
    pub runtime: String,
    /// What follows the crate's manifest if it is a workspace by itself.
    pub workspace_table: String,
}

pub fn place(
    out: &Path,
    name: &str,
    from: Option<&str>,
    scaffold: &mut Scaffold,
) -> Result<Placement, Error> {
    let folder = absolute(out)?;
    let checkout = from
        .filter(|from| !from.contains("://"))
        .map(|path| absolute(path.as_ref()))
        .transpose()?;
    if let Some(checkout) =
        checkout.as_ref().filter(|path| !path.join("runtime/Cargo.toml").is_file())
    {
        return Err(Error::InTheWay {
            path: checkout.clone(),
            why: "is no checkout of Toolmill, and no git URL",
        });
    }
    let source = |crate_folder: &str, user: &Path| match (&checkout, from) {
        (Some(checkout), _) => {
            format!("path = {}", Value::from(relative(user, &checkout.join(crate_folder))))
        }
        (None, Some(url)) => format!("git = {}", Value::from(url)),
        (None, None) => "path = \"vendor/toolmill-runtime\"".to_owned(),
    };

    let host = folder
        .ancestors()
        .skip(1)
        .find_map(|root| Some((root, workspace_manifest(root, &folder)?)));
    let root = host.as_ref().map_or(folder.as_path(), |(root, _)| root);
    let mut manifest =
        host.as_ref().map_or_else(DocumentMut::new, |(_, manifest)| manifest.clone());
    manifest.entry("workspace").or_insert(Table::new().into());
    let member = relative(root, &folder);
    let repository = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
    if let Some(checkout) = checkout.as_ref().filter(|path| !path.starts_with(repository)) {
        scaffold.notes.push(format!(
            "the crate and its workflows need {}, which is outside the repository: for CI, check \
             Toolmill out at that relative path, or depend on it by a git URL",
            relative(repository, checkout)
        ));
    }
    if host.is_some() {
        add_member(&mut manifest, &member);
        scaffold.notes.push(format!("`{name}` joins the workspace at {}", root.display()));
    }
    if from.is_none() {
        if has_vendored_runtime(root, &manifest) {
            let why = "has a copy of the runtime, and Cargo takes no second one: \
                       make this workspace's crates with `--from`";
            return Err(Error::InTheWay { path: root.to_owned(), why });
        }
        push(&mut manifest, &["workspace", "exclude"], &relative(root, &folder.join("vendor")));
    } else {
        if host.is_some() {
            push(
                &mut manifest,
                &["workspace", "metadata", "toolmill", "configs"],
                &format!("{member}/spec/toolmill.toml"),
            );
        }
        add_xtask(root, &source("generator", &root.join("xtask")), &mut manifest, scaffold)?;
    }

    let runtime = source("runtime", &folder);
    let workspace_table = if host.is_some() {
        scaffold.amended.add(root.join("Cargo.toml"), manifest.to_string());
        String::new()
    } else {
        // Cargo takes profiles from a workspace's root alone, and a host has its own.
        format!("\n{manifest}\n{}", include_str!("templates/profile.toml.in"))
    };
    Ok(Placement { root: root.to_owned(), folder: folder.clone(), runtime, workspace_table })
}

/// The manifest in `root`, if it is that of a workspace that would take in `folder`.
fn workspace_manifest(root: &Path, folder: &Path) -> Option<DocumentMut> {
    let manifest: DocumentMut = fs::read_to_string(root.join("Cargo.toml")).ok()?.parse().ok()?;
    let is_excluded = listed(&manifest, "exclude")
        .chain(["target"])
        .any(|excluded| folder.starts_with(root.join(excluded)));
    (manifest.contains_key("workspace") && !is_excluded).then_some(manifest)
}

fn has_vendored_runtime(root: &Path, manifest: &DocumentMut) -> bool {
    listed(manifest, "exclude").any(|folder| root.join(folder).join("toolmill-runtime").is_dir())
}

/// The strings in one of the lists under `[workspace]`.
fn listed<'m>(manifest: &'m DocumentMut, key: &str) -> impl Iterator<Item = &'m str> + use<'m> {
    let list = manifest.get("workspace").and_then(|workspace| workspace.get(key)?.as_array());
    list.into_iter().flatten().filter_map(Value::as_str)
}

fn add_xtask(
    root: &Path,
    generator: &str,
    manifest: &mut DocumentMut,
    scaffold: &mut Scaffold,
) -> Result<(), Error> {
    if let Ok(existing) = fs::read_to_string(root.join("xtask/Cargo.toml")) {
        if !existing.contains("toolmill") {
            scaffold.notes.push(format!(
                "the workspace has an xtask: make it depend on `toolmill = {{ {generator} }}` \
                 and pass `codegen` on to `toolmill::cli::run`"
            ));
        }
        return Ok(());
    }
    add_member(manifest, "xtask");
    let xtask = include_str!("templates/xtask.Cargo.toml.in").replace("{{generator}}", generator);
    scaffold.new.add(root.join("xtask/Cargo.toml"), xtask);
    scaffold
        .new
        .add(root.join("xtask/src/main.rs"), include_str!("templates/xtask.rs.in").to_owned());

    let path = root.join(".cargo/config.toml");
    let text = if path.exists() {
        fs::read_to_string(&path).map_err(Error::io("read", &path))?
    } else {
        String::new()
    };
    let mut config: DocumentMut = text
        .parse()
        .map_err(|_| Error::InTheWay { path: path.clone(), why: "is no valid TOML" })?;
    if let Some(aliases) = config.entry("alias").or_insert(Table::new().into()).as_table_like_mut()
    {
        aliases.entry("xtask").or_insert("run --quiet --package xtask --".into());
    }
    scaffold.amended.add(path, config.to_string());
    Ok(())
}

fn add_member(manifest: &mut DocumentMut, member: &str) {
    let covers = |pattern: &str| {
        let glob = globset::GlobBuilder::new(pattern).literal_separator(true).build();
        glob.is_ok_and(|glob| glob.compile_matcher().is_match(member))
    };
    if !listed(manifest, "members").any(covers) {
        push(manifest, &["workspace", "members"], member);
    }
}

fn push(manifest: &mut DocumentMut, keys: &[&str], item: &str) {
    crate::Decision::append(keys.iter().copied(), item).apply(manifest);
}

/// The way from one absolute path to another, as a manifest spells it.
pub fn relative(from: &Path, to: &Path) -> String {
    let shared = from.iter().zip(to).take_while(|(left, right)| left == right).count();
    let up = from.iter().skip(shared).map(|_| "..".as_ref());
    let steps: Vec<_> = PathBuf::from_iter(up.chain(to.iter().skip(shared)))
        .iter()
        .map(|part| part.to_string_lossy().into_owned())
        .collect();
    steps.join("/")
}
