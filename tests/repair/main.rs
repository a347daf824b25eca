//! `cpss repair`, as a user calls it.

mod brute_force;
#[path = "../common/mod.rs"]
mod common;
mod edits;
mod festo;
mod writing;

use std::fs;
use std::path::PathBuf;

use common::{EXACTLY, Output, cpss_in};
use cpss_compiler::Files;
use cpss_repair::{Kind, Request};
use serde_json::Value;
use tempfile::TempDir;

const ROBOT: &str = "agent Robot in S { stay exponential(rate = 1); }\n";

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn cpss(&self, args: &[&str]) -> Output {
        cpss_in(self.0.path(), args)
    }

    /// Repairs the query `q` of `m.cpss`.
    fn repair(&self, options: &[&str]) -> Output {
        self.cpss(&[&["repair", "m.cpss", "--query", "q"], options].concat())
    }

    fn assert_all_hold(&self, model: &str) {
        let output = self.cpss(&["run", model, "--runs", "100"]);
        assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
    }
}

/// For any repair of the query `q`, even one that makes it hold vacuously.
fn request(files: &(dyn Files + Sync), path: PathBuf) -> Request<'_> {
    Request {
        files,
        path,
        settings: Vec::new(),
        query: "q".to_owned(),
        kinds: Kind::ALL.into(),
        kept: Vec::new(),
        new_name: None,
        allows_vacuous: true,
        states: EXACTLY,
    }
}

/// One field of each repair, whose texts are joined.
fn listed(report: &Value, field: &str) -> Vec<String> {
    let joined = |repair: &Value| {
        repair[field].as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect::<Vec<_>>().join("; ")
    };
    report["repairs"].as_array().unwrap().iter().map(joined).collect()
}

/// All smallest repairs.
fn smallest(model: &str, options: &[&str]) -> Vec<String> {
    let report = Folder::with(&[("m.cpss", model)]).repair(&[&["--all", "--json"], options].concat()).json();
    assert!(report["complete"] == true && report["smallest"] != false, "{report:#}");
    listed(&report, "edits")
}
