//! Grids from ROS occupancy maps.

mod common;
mod networks;

use std::io::Cursor;

use common::*;
use cpss_maps::{LoadOptions, Map, MapError};
use image::{ImageFormat, RgbaImage};
use networks::*;

const YAML: &str = "image: room.pgm
resolution: 0.05
origin: [10.0, 20.0, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
";
/// Free, unknown, occupied and free.
const SHADES: &[u8] = b"P2 4 1 255 254 205 0 206 ";

fn load_map(yaml: &str, image: &[u8], cell: Option<f64>) -> Result<Map, MapError> {
    load_files(
        &[("maps/a.yaml", yaml.as_bytes()), ("maps/room.pgm", image)],
        &LoadOptions { cell, ..Default::default() },
    )
}

fn cells(map: Result<Map, MapError>) -> Vec<(u32, u32)> {
    map.unwrap().grid.unwrap().cells
}

fn pgm(rows: &[&str]) -> Vec<u8> {
    let pixels = rows.concat().into_bytes().into_iter().map(|pixel| if pixel == b'.' { 254 } else { 0 });
    format!("P5\n# a comment\n{} {}\n255\n", rows[0].len(), rows.len()).bytes().chain(pixels).collect()
}

fn encoded(pixels: &[[u8; 4]], format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_raw(pixels.len() as u32, 1, pixels.concat()).unwrap().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn millimetres(map: &Map) -> [Vec<f64>; 2] {
    ["east", "north"].map(|axis| reals(&map.place_table, axis).iter().map(|metres| (metres * 1000.0).round()).collect())
}

#[test]
fn published_maps() {
    for (path, expected) in samples("ros/") {
        let map = load_path(&path, &LoadOptions::default()).unwrap();
        let grid = map.grid.as_ref().unwrap();
        assert_eq!(grid.width, expected["width"]);
        assert_eq!(grid.height, expected["height"]);
        assert_eq!(map.places, expected["passable_cells"]);
        assert_eq!(reals(&map.link_table, "length")[0], expected["resolution"]);
        assert_connections(&map, &expected);
    }
}

#[test]
fn thresholds_and_modes() {
    let free_with = |old: &str, new: &str| cells(load_map(&YAML.replace(old, new), SHADES, None));
    assert_eq!(free_with("negate: 0", ""), [(0, 0), (3, 0)]);
    assert_eq!(free_with("0.196", "0.25"), [(0, 0), (1, 0), (3, 0)]);
    assert_eq!(free_with("negate: 0", "negate: 1"), [(2, 0)]);
    assert_eq!(free_with("negate: 0", "negate: true"), [(2, 0)]);
    assert_eq!(free_with("negate: 0", "mode: scale"), [(0, 0), (3, 0)]);
    assert_eq!(free_with("negate: 0", "mode: Raw"), [(2, 0)]);
    assert_eq!(cells(load_map(YAML, b"P2 2 1 1000 700 900 ", None)), [(1, 0)]);
}

#[test]
fn colours_are_averaged_and_transparency_is_unknown() {
    let pixels = [[255, 255, 255, 255], [255, 255, 255, 254], [255, 255, 0, 255], [255, 150, 255, 255]];
    for format in [ImageFormat::Png, ImageFormat::Bmp] {
        assert_eq!(cells(load_map(YAML, &encoded(&pixels, format), None)), [(0, 0), (3, 0)]);
    }
}

#[test]
fn positions_follow_the_origin() {
    let image = pgm(&["#.", ".#"]);
    assert_eq!(millimetres(&load_map(YAML, &image, None).unwrap()), [[10075.0, 10025.0], [20075.0, 20025.0]]);
    let turned = load_map(&YAML.replace(" 0]", " 1.5707963]"), &image, None).unwrap();
    assert_eq!(millimetres(&turned), [[9925.0, 9975.0], [20075.0, 20025.0]]);
}

#[test]
fn a_coarse_cell_is_free_only_if_all_its_pixels_are() {
    let image = pgm(&["##########", ".........#", ".........#", "........##"]);
    let map = load_map(YAML, &image, Some(0.15)).unwrap();
    assert_eq!(millimetres(&map), [[10075.0, 10225.0], [20075.0, 20075.0]]);
    assert_eq!(reals(&map.link_table, "length"), [0.15]);
    // The third pixel lies in two cells of two and a half.
    assert_eq!(cells(load_map(YAML, &pgm(&["........", "..#.....", "........"]), Some(0.125))), [(2, 0)]);
    assert_eq!(cells(load_map(&YAML.replace("0.05", "0.0500000007"), SHADES, Some(0.05))).len(), 2);

    for cell in [0.01, 0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_fails(load_map(YAML, &image, Some(cell)), "maps/a.yaml:", "at least the size of a pixel");
    }
    assert_fails(load_map(YAML, &image, Some(1e30)), "maps/a.yaml: the map has no free cell", "smaller `cell`");
}

#[test]
fn faults_name_their_file() {
    let changed = |old: &str, new: &str| load_map(&YAML.replace(old, new), SHADES, None);
    assert_fails(changed("room", "hall"), "maps/a.yaml:1:", "maps/hall.pgm: there is no such file");
    assert_fails(changed("0.05", "fine"), "maps/a.yaml:2:", "");
    assert_fails(changed("0.05", "0"), "maps/a.yaml:2:", "above 0");
    assert_fails(changed(", 0]", "]"), "maps/a.yaml:3:", "three numbers");
    assert_fails(changed("negate: 0", "mode: binary"), "maps/a.yaml:4:", "`binary`");
    assert_fails(changed("0.196", "19.6"), "maps/a.yaml:6:", "from 0 to 1");
    assert_fails(changed("resolution", "scale"), "maps/a.yaml:", "missing field `resolution`");
    assert_fails(load_map(YAML, b"P5 4 4 255 ab", None), "maps/room.pgm:", "cut off");
    assert_fails(load_map(YAML, b"P5 60000 60000 255 ab", None), "maps/room.pgm:", "the limit is");
    assert_fails(load_map(YAML, b"GIF89a", None), "maps/room.pgm:", "PGM, PNG or BMP");
}

#[test]
fn damage_causes_no_panic() {
    let pixels = [[255; 4]; 6];
    load_damaged(&[("a.yaml", YAML.as_bytes()), ("room.pgm", SHADES)], 0);
    for image in [pgm(&["..#", "..."]), encoded(&pixels, ImageFormat::Png), encoded(&pixels, ImageFormat::Bmp)] {
        load_damaged(&[("a.yaml", YAML.as_bytes()), ("room.pgm", &image)], 1);
    }
}
