//! `cpss space`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use cpss_compiler::Files;
use cpss_compiler::model::SpaceId;
use cpss_maps::{Drawing, LoadOptions, Topology};

use crate::Status;
use crate::arguments::SpaceArgs;
use crate::console::say;
use crate::disk::{self, Disk};
use crate::output::{self, Replaces, Target};
use crate::report::SpaceSummary;

/// How every drawing starts, which tells it from a picture that must not be replaced.
const OPENING: &str = "<!-- A drawing of cpss. -->\n";
const EARLIER_DRAWING: Replaces = Replaces::Only(
    |start| start.is_empty() || start.starts_with(OPENING.as_bytes()),
    "exists and is not a drawing of cpss; choose another name",
);

pub fn space(args: &SpaceArgs, out: &mut impl Write) -> Result<Status> {
    if let Some(picture) = &args.svg {
        ensure!(disk::has_extension(picture, "svg"), "the name after `--svg` must end in .svg");
    }
    let options = args.map.options();
    let (mut summaries, mut pictures) = (Vec::new(), Vec::new());
    if disk::has_extension(&args.model.file, "cpss") {
        ensure!(options == LoadOptions::default(), "the options for maps do not apply to a model; its `load` has them");
        let Some(model) = super::compile(&args.model) else { return Ok(Status::Error) };
        let world = &model.network.world;
        ensure!(!world.spaces.is_empty(), "the model has no space");
        for (id, space) in (0..).map(SpaceId::new).zip(&world.spaces) {
            summaries.push(SpaceSummary::of_model(world, id));
            let path =
                |path: &PathBuf| if world.spaces.len() == 1 { path.clone() } else { suffixed(path, &space.name) };
            pictures.extend(args.svg.as_ref().map(|file| (path(file), world.drawing(id).svg(&space.name))));
        }
    } else {
        ensure!(args.model.settings.is_empty(), "`--set` is for a model, and this is a map");
        let (name, map) = (args.model.file.display().to_string(), load(&args.model.file, &options)?);
        map.omission.iter().for_each(|omission| say!("warning: {omission}"));
        pictures.extend(args.svg.clone().map(|path| (path, Drawing::new(&map, None).svg(&name))));
        summaries.push(SpaceSummary::of_map(name, &map));
    }
    let claim = |(path, svg): (PathBuf, String)| Ok((Target::claim(path, EARLIER_DRAWING)?, format!("{OPENING}{svg}")));
    let pictures = pictures.into_iter().map(claim).collect::<Result<Vec<_>>>()?;
    output::write_all(&pictures)?;
    if args.json {
        writeln!(out, "{:#}", SpaceSummary::all_as_json(&summaries))?;
    } else {
        summaries.iter().try_for_each(|summary| summary.write(out))?;
        pictures.iter().try_for_each(|(file, _)| writeln!(out, "wrote {}", file.path().display()))?;
    }
    Ok(Status::Fine)
}

fn load(file: &Path, options: &LoadOptions) -> Result<Topology> {
    cpss_maps::load(file, options, &|path| Disk.open(path)).map(Topology::from).map_err(|error| {
        let hint = error.hint.as_ref().map_or(String::new(), |hint| format!("\nhelp: {hint}"));
        anyhow!("{error}{hint}")
    })
}

fn suffixed(path: &Path, space: &str) -> PathBuf {
    path.with_extension(format!("{space}.svg"))
}
