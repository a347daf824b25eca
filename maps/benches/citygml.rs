//! Loads a generated CityGML file of 500 MB, and fails if that takes over 15 s or 300 MB.
//!
//! Run with `cargo bench -p cpss-maps --bench citygml`. Memory and processor time are measured on Linux only.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use cpss_maps::{Graph, LoadOptions, Stream, load};
use fastrand::Rng;

const FILE_BYTES: usize = 500_000_000;
const MOST_SECONDS: f64 = 15.0;
const MOST_MEGABYTES: f64 = 300.0;

const BLOCKS_PER_ROW: usize = 70;
const HOUSES_PER_SIDE: usize = 8;
const HOUSE_WIDTH: f64 = 10.0;
const STREET_WIDTH: f64 = 10.0;
const BLOCK: [f64; 2] = [100.0, 60.0];

type Corner = [f64; 3];

fn main() -> io::Result<()> {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("city.gml");
    write_city(&path)?;
    let (start, processor_start) = (Instant::now(), processor_seconds());
    let loaded = load(&path, &LoadOptions::default(), &|path| File::open(path).map(|file| Box::new(file) as Stream));
    let elapsed = start.elapsed().as_secs_f64();
    let seconds = processor_seconds().zip(processor_start).map_or(elapsed, |(end, start)| end - start);
    let megabytes = peak_megabytes();
    fs::remove_file(&path)?;

    let map = loaded.map_err(io::Error::other)?;
    println!(
        "{} places, {} links: {seconds:.1} s of processor time, {elapsed:.1} s in all",
        map.places,
        map.links.len()
    );
    if let Some(megabytes) = megabytes {
        println!("at most {megabytes:.0} MB of memory");
        assert!(megabytes < MOST_MEGABYTES);
    }
    assert!(seconds < MOST_SECONDS);
    assert_eq!(Graph::new(map.places, map.links).components().len(), 1);
    Ok(())
}

fn processor_seconds() -> Option<f64> {
    let nanoseconds: f64 = fs::read_to_string("/proc/self/schedstat").ok()?.split(' ').next()?.parse().ok()?;
    Some(nanoseconds / 1e9)
}

fn peak_megabytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0 / 1e6)
}

fn write_city(path: &Path) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    file.write_all(
        br#"<CityModel xmlns="http://www.opengis.net/citygml/2.0" xmlns:gml="http://www.opengis.net/gml"
  xmlns:bldg="http://www.opengis.net/citygml/building/2.0" xmlns:gen="http://www.opengis.net/citygml/generics/2.0"
  xmlns:tran="http://www.opengis.net/citygml/transportation/2.0" xmlns:xlink="http://www.w3.org/1999/xlink">
<gml:boundedBy><gml:Envelope srsName="EPSG:25832"/></gml:boundedBy>
"#,
    )?;
    let (mut random, mut written) = (Rng::with_seed(1), 0);
    for index in 0.. {
        if written >= FILE_BYTES {
            break;
        }
        for object in block(index, &mut random) {
            writeln!(file, "<cityObjectMember>{object}</cityObjectMember>")?;
            written += object.len() + "<cityObjectMember></cityObjectMember>\n".len();
        }
    }
    file.write_all(b"</CityModel>\n")?;
    file.flush()
}

/// Two terraces, with a street to the south and one to the west.
fn block(index: usize, random: &mut Rng) -> Vec<String> {
    let x = 360_000.0 + (index % BLOCKS_PER_ROW) as f64 * BLOCK[0];
    let y = 5_700_000.0 + (index / BLOCKS_PER_ROW) as f64 * BLOCK[1];
    let mut objects = vec![
        road(&format!("south-{index}"), [x, y], [x + BLOCK[0], y + STREET_WIDTH]),
        road(&format!("west-{index}"), [x, y + STREET_WIDTH], [x + STREET_WIDTH, y + BLOCK[1]]),
    ];
    for number in 0..2 * HOUSES_PER_SIDE {
        let west = x + STREET_WIDTH + 5.0 + (number / 2) as f64 * HOUSE_WIDTH;
        let south = y + STREET_WIDTH + 2.0 + (number % 2) as f64 * 30.0 + random.f64() * 2.0;
        let north_east = [west + HOUSE_WIDTH, south + 9.0 + random.f64() * 4.0];
        objects.push(house(&format!("house-{index}-{number}"), [west, south], north_east, 6.0 + random.f64() * 9.0));
    }
    objects
}

fn road(id: &str, [west, south]: [f64; 2], [east, north]: [f64; 2]) -> String {
    let corners = [[west, south, 0.0], [east, south, 0.0], [east, north, 0.0], [west, north, 0.0]];
    let surface = multi_surface(&format!("{id}-surface"), &corners);
    format!(r#"<tran:Road gml:id="{id}"><tran:lod1MultiSurface>{surface}</tran:lod1MultiSurface></tran:Road>"#)
}

/// In level of detail 2, with a gable roof and a solid made of references.
fn house(id: &str, [west, south]: [f64; 2], [east, north]: [f64; 2], eaves: f64) -> String {
    let level = |z| [[west, south, z], [east, south, z], [east, north, z], [west, north, z]];
    let ([a, b, c, d], [e, f, g, h]) = (level(0.0), level(eaves));
    let [ridge_west, ridge_east] = [west, east].map(|x| [x, south.midpoint(north), eaves + 3.0]);
    let faces: [(&str, &[Corner]); 7] = [
        ("Ground", &[a, d, c, b]),
        ("Wall", &[a, b, f, e]),
        ("Wall", &[b, c, g, ridge_east, f]),
        ("Wall", &[c, d, h, g]),
        ("Wall", &[d, a, e, ridge_west, h]),
        ("Roof", &[e, f, ridge_east, ridge_west]),
        ("Roof", &[g, h, ridge_west, ridge_east]),
    ];
    let (mut members, mut boundaries) = (String::new(), String::new());
    for (index, (kind, corners)) in faces.into_iter().enumerate() {
        members += &format!("<gml:surfaceMember xlink:href=\"#{id}-{index}\"/>\n");
        let surface = multi_surface(&format!("{id}-{index}"), corners);
        boundaries += &format!(
            "<bldg:boundedBy><bldg:{kind}Surface><bldg:lod2MultiSurface>\n{surface}\n\
             </bldg:lod2MultiSurface></bldg:{kind}Surface></bldg:boundedBy>\n"
        );
    }
    let (height, storeys) = (eaves + 3.0, (eaves / 3.0).floor());
    format!(
        r#"<bldg:Building gml:id="{id}">
<gen:stringAttribute name="parcel"><gen:value>parcel of {id}</gen:value></gen:stringAttribute>
<bldg:function>1000</bldg:function><bldg:measuredHeight uom="m">{height:.3}</bldg:measuredHeight>
<bldg:storeysAboveGround>{storeys}</bldg:storeysAboveGround>
<bldg:lod2Solid><gml:Solid><gml:exterior><gml:CompositeSurface>
{members}</gml:CompositeSurface></gml:exterior></gml:Solid></bldg:lod2Solid>
{boundaries}</bldg:Building>"#
    )
}

fn multi_surface(id: &str, corners: &[Corner]) -> String {
    let numbers: Vec<_> = corners.iter().chain(&corners[..1]).flatten().map(|number| format!("{number:.3}")).collect();
    format!(
        "<gml:MultiSurface><gml:surfaceMember><gml:Polygon gml:id=\"{id}\"><gml:exterior><gml:LinearRing>\
         <gml:posList srsDimension=\"3\">{}</gml:posList>\
         </gml:LinearRing></gml:exterior></gml:Polygon></gml:surfaceMember></gml:MultiSurface>",
        numbers.join(" ")
    )
}
