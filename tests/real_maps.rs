//! Models on published maps. The maps are not part of the project, so these tests skip without them.

mod common;

fn map(name: &str) -> Option<String> {
    let path = common::root().join("../shared/maps").join(name);
    path.exists().then(|| path.display().to_string()).or_else(|| {
        eprintln!("skipped: there is no {}", path.display());
        None
    })
}

#[test]
fn robots_take_shortest_paths_through_berlin() {
    let Some(berlin) = map("movingai/Berlin_1_256.map") else { return };
    let space = common::cpss(&["space", &berlin, "--json"]).json();
    assert_eq!(space["places"], 47_540);
    let setting = format!("MAP={berlin}");
    let args =
        ["run", "tests/models/city_grid.cpss", "--set", &setting, "--query", "all_that_can", "--runs", "4", "--json"];
    assert_eq!(common::cpss(&args).json()["queries"][0]["estimate"], 1.0);
}

#[test]
fn robots_meet_in_the_london_underground() {
    let Some((links, stations)) = map("csv/london.connections.csv").zip(map("csv/london.stations.csv")) else { return };
    let [links, stations] = [format!("LINKS={links}"), format!("STATIONS={stations}")];
    let args = ["run", "tests/models/underground.cpss", "--set", &links, "--set", &stations, "--runs", "20", "--json"];
    assert_eq!(common::cpss(&args).json()["queries"][0]["estimate"], 1.0);
}

/// The answer to a query of an example, with another declaration of its space.
fn estimate_with_space(example: &str, space: &str, query: &str) -> f64 {
    let source = std::fs::read_to_string(common::root().join("examples").join(example)).unwrap();
    let start = source.find("\nspace ").unwrap();
    let end = start + source[start..].find("\n}\n").unwrap() + 2;
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join(example), [&source[..start], space, &source[end..]].join("\n")).unwrap();
    let output = common::cpss_in(
        directory.path(),
        &["run", example, "--query", query, "--runs", "200", "--seed", "1", "--json"],
    );
    assert!(!output.stderr.contains("W002"), "{}", output.stderr);
    output.json()["queries"][0]["estimate"].as_f64().unwrap()
}

#[test]
fn the_rescue_needs_only_another_space() {
    let Some((essen, streets)) = map("citygml/essen_lod2_v1.gml").zip(map("osm/neukoelln.osm")) else { return };
    let sources = [
        (format!("load({essen:?})"), "attr building: bool;"),
        (format!("largest_component(load({streets:?}, directed = false, merge = true))"), "attr building = true;"),
    ];
    for (source, buildings) in sources {
        let space = format!(
            "space City = {source} {{
               {buildings}
               attr debris = sample(10);
               attr station = sample(STATIONS);
               attr station_rank = here.station ? 0 : 1;
               attr to_station = min(s in City where s.station: hops(here, s));
             }}"
        );
        assert!(estimate_with_space("rescue.cpss", &space, "goal") > 0.5, "{source}");
    }
}

#[test]
fn the_evacuation_needs_only_another_space() {
    let Some(duplex) = map("ifc/Duplex_A_20110907.ifc") else { return };
    let space = format!(
        "space Building = largest_component(load({duplex:?})) {{
           attr room: bool;
           attr outside: bool;
           var burning = false;
           link metres: real = column(\"width\");
           link width = max(1, floor(metres / 0.6));
           link var passing = 0;
           every exponential(rate = count(p in neighbors(here) where p.burning) / SPREAD) when here.room && !here.burning {{
             here.burning = true;
           }}
         }}"
    );
    let casualties = estimate_with_space("evacuation.cpss", &space, "casualties");
    assert!(casualties > 0.0 && casualties < 15.0, "{casualties}");
}
