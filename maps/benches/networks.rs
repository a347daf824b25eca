//! Loads a generated town of a million places from each network format, and from an occupancy map.
//!
//! `cargo bench -p cpss-maps --bench networks [-- FORMAT]`. The PBF file needs `osmium` to write it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use cpss_maps::{LoadOptions, Stream, load};

const SIDE: usize = 1000;
/// Every row is a street, and every tenth column. Each is written in pieces of this many links.
const BLOCK: usize = 10;

type Writer = fn(&mut dyn Write) -> io::Result<()>;

fn main() -> io::Result<()> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("networks");
    fs::create_dir_all(&folder)?;
    let writers: [(&str, Writer); 5] = [
        ("osm", write_osm),
        ("geojson", write_geojson),
        ("graphml", write_graphml),
        ("yaml", write_yaml),
        ("pgm", write_pgm),
    ];
    let town = folder.join("town");
    for (extension, write) in writers {
        let mut file = BufWriter::new(File::create(town.with_extension(extension))?);
        write(&mut file)?;
        file.flush()?;
    }
    let conversion =
        Command::new("osmium").args(["cat", "town.osm", "-o", "town.pbf", "-O"]).current_dir(&folder).status();
    let has_pbf = conversion.is_ok_and(|status| status.success());

    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let merged = Some(true);
    for (extension, merge) in
        [("osm", None), ("osm", merged), ("pbf", None), ("geojson", None), ("graphml", None), ("yaml", None)]
    {
        if extension == "pbf" && !has_pbf {
            println!("pbf: skipped without osmium");
        } else if wanted.as_deref().is_none_or(|wanted| wanted == extension) {
            measure(&town.with_extension(extension), &LoadOptions { merge, ..Default::default() })?;
        }
    }
    fs::remove_dir_all(folder)
}

fn measure(path: &Path, options: &LoadOptions) -> io::Result<()> {
    let (start, cpu_start) = (Instant::now(), cpu_seconds());
    let map =
        load(path, options, &|path| File::open(path).map(|file| Box::new(file) as Stream)).map_err(io::Error::other)?;
    let cpu =
        cpu_seconds().zip(cpu_start).map_or(String::new(), |(end, start)| format!(", {:.2} s of CPU", end - start));
    println!(
        "{}{}: {} MB, {} places, {} links, {:.2} s{cpu}",
        path.extension().unwrap_or_default().display(),
        if options.merge.is_some() { " merged" } else { "" },
        path.metadata()?.len() / 1_000_000,
        map.places,
        map.links.len(),
        start.elapsed().as_secs_f64(),
    );
    Ok(())
}

/// On Linux. Unlike the clock, it does not count what else the machine is doing.
fn cpu_seconds() -> Option<f64> {
    let nanoseconds: f64 = fs::read_to_string("/proc/self/schedstat").ok()?.split(' ').next()?.parse().ok()?;
    Some(nanoseconds / 1e9)
}

fn degrees(node: usize) -> (f64, f64) {
    (8.0 + (node % SIDE) as f64 * 3e-4, 50.0 + (node / SIDE) as f64 * 2e-4)
}

/// The nodes of each piece of street.
fn streets() -> impl Iterator<Item = Vec<usize>> {
    let pieces = || (0..SIDE).step_by(BLOCK).map(|start| start..SIDE.min(start + BLOCK + 1));
    let rows = (0..SIDE).flat_map(move |y| pieces().map(move |xs| xs.map(|x| y * SIDE + x).collect()));
    let columns =
        (0..SIDE).step_by(BLOCK).flat_map(move |x| pieces().map(move |ys| ys.map(|y| y * SIDE + x).collect()));
    rows.chain(columns)
}

fn write_osm(file: &mut dyn Write) -> io::Result<()> {
    writeln!(file, r#"<osm version="0.6">"#)?;
    for node in 0..SIDE * SIDE {
        let ((lon, lat), id) = (degrees(node), node + 1);
        writeln!(
            file,
            r#"  <node id="{id}" version="1" timestamp="2020-01-01T00:00:00Z" lat="{lat:.7}" lon="{lon:.7}"/>"#
        )?;
    }
    for (id, nodes) in (1..).zip(streets()) {
        writeln!(file, r#"  <way id="{id}">"#)?;
        nodes.iter().try_for_each(|node| writeln!(file, r#"    <nd ref="{}"/>"#, node + 1))?;
        writeln!(file, r#"    <tag k="highway" v="residential"/><tag k="name" v="Street {id}"/></way>"#)?;
    }
    writeln!(file, "</osm>")
}

fn write_geojson(file: &mut dyn Write) -> io::Result<()> {
    writeln!(file, r#"{{"type": "FeatureCollection", "features": ["#)?;
    for (id, nodes) in streets().enumerate() {
        let points = Vec::from_iter(nodes.into_iter().map(degrees).map(|(lon, lat)| format!("[{lon:.7}, {lat:.7}]")));
        let comma = if id == 0 { "" } else { "," };
        write!(
            file,
            r#"{comma}{{"type": "Feature", "properties": {{"kind": "residential", "name": "Street {id}"}}, "#
        )?;
        writeln!(file, r#""geometry": {{"type": "LineString", "coordinates": [{}]}}}}"#, points.join(", "))?;
    }
    writeln!(file, "]}}")
}

fn write_graphml(file: &mut dyn Write) -> io::Result<()> {
    writeln!(file, r#"<graphml><key id="x"/><key id="y"/><key id="length"/><key id="crs"/>"#)?;
    writeln!(file, r#"<graph edgedefault="undirected"><data key="crs">epsg:4326</data>"#)?;
    for node in 0..SIDE * SIDE {
        let (lon, lat) = degrees(node);
        writeln!(file, r#"  <node id="{node}"><data key="x">{lon:.7}</data><data key="y">{lat:.7}</data></node>"#)?;
    }
    for nodes in streets() {
        for (from, to) in nodes.iter().zip(&nodes[1..]) {
            writeln!(
                file,
                r#"  <edge source="{from}" target="{to}"><data key="length">2{}.5</data></edge>"#,
                from % 7
            )?;
        }
    }
    writeln!(file, "</graph></graphml>")
}

fn write_yaml(file: &mut dyn Write) -> io::Result<()> {
    writeln!(file, "image: town.pgm\nresolution: 0.05\norigin: [0, 0, 0]\nfree_thresh: 0.196\noccupied_thresh: 0.65")
}

fn write_pgm(file: &mut dyn Write) -> io::Result<()> {
    writeln!(file, "P5 {SIDE} {SIDE} 255")?;
    file.write_all(&vec![254; SIDE * SIDE])
}
