//! The commands that help to write a model: `fmt`, `new` and `completions`.

mod common;

use std::fs;

use common::{cpss, cpss_in};
use tempfile::TempDir;

const MESSY: &str = "var größe=1;// 𝄞\n";
const TIDY: &str = "var größe = 1;   // 𝄞\n";

fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    folder
}

fn text_of(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn fmt_searches_a_directory_for_visible_models() {
    let names = ["a.cpss", "deep/b.cpss", ".hidden/c.cpss", "notes.txt"];
    let folder = folder_with(&names.map(|name| (name, MESSY.as_bytes())));
    let output = cpss_in(folder.path(), &["fmt", "."]);
    assert_eq!((output.status, output.stdout.lines().count()), (0, 2));
    assert_eq!(names.map(|name| text_of(&folder, name)), [TIDY, TIDY, MESSY, MESSY]);
    assert_eq!(cpss_in(folder.path(), &["fmt", "."]).stdout, "");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4, "no temporary file is left");
}

#[test]
fn fmt_check_names_a_file_and_leaves_it() {
    let folder = folder_with(&[("messy.cpss", MESSY.as_bytes()), ("tidy.cpss", TIDY.as_bytes())]);
    let output = cpss_in(folder.path(), &["fmt", "--check", "messy.cpss", "tidy.cpss"]);
    assert_eq!((output.status, output.stdout.as_str()), (1, "messy.cpss is not formatted\n"));
    assert_eq!(text_of(&folder, "messy.cpss"), MESSY);
    assert_eq!(cpss_in(folder.path(), &["fmt", "--check", "tidy.cpss"]).status, 0);
}

#[test]
fn fmt_reports_each_bad_file_and_goes_on() {
    let bad: [(&str, &[u8]); 2] = [("broken.cpss", b"var a=1;\nvar b=;"), ("latin1.cpss", b"var a=1;// \xe9")];
    let folder = folder_with(&[bad[0], bad[1], ("good.cpss", MESSY.as_bytes())]);
    let files = ["broken.cpss", "latin1.cpss", "absent.cpss", "good.cpss"];
    let output = cpss_in(folder.path(), &[&["fmt", "--message-format", "short"], &files[..]].concat());
    assert_eq!(output.status, 2);
    for message in ["broken.cpss:2:7: error", "latin1.cpss: it is not UTF-8", "cannot read absent.cpss"] {
        assert!(output.stderr.contains(message), "{}", output.stderr);
    }
    for (name, contents) in bad {
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), contents);
    }
    assert_eq!(text_of(&folder, "good.cpss"), TIDY);
}

#[test]
fn fmt_keeps_the_encoding_and_the_line_ends() {
    let encodings: [fn(String) -> Vec<u8>; 3] = [
        String::into_bytes,
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let as_on_windows = |text: &str| encode(format!("\u{feff}{}", text.replace('\n', "\r\n")));
        let folder = folder_with(&[("m.cpss", &as_on_windows(MESSY))]);
        assert_eq!(cpss_in(folder.path(), &["fmt", "m.cpss"]).status, 0);
        assert_eq!(fs::read(folder.path().join("m.cpss")).unwrap(), as_on_windows(TIDY));
    }
}

#[cfg(unix)]
#[test]
fn fmt_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = folder_with(&[("real/m.cpss", MESSY.as_bytes())]);
    let (real, link) = (folder.path().join("real/m.cpss"), folder.path().join("link.cpss"));
    symlink("real/m.cpss", &link).unwrap();

    fs::set_permissions(&real, PermissionsExt::from_mode(0o444)).unwrap();
    assert!(cpss_in(folder.path(), &["fmt", "link.cpss"]).stderr.contains("it is read-only"));
    assert_eq!(text_of(&folder, "real/m.cpss"), MESSY);

    fs::set_permissions(&real, PermissionsExt::from_mode(0o664)).unwrap();
    assert_eq!(cpss_in(folder.path(), &["fmt", "link.cpss"]).status, 0);
    assert!(link.is_symlink());
    assert_eq!(text_of(&folder, "real/m.cpss"), TIDY);
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o664);
}

#[test]
fn a_new_model_is_formatted_and_runs_without_a_warning() {
    let folder = folder_with(&[]);
    let output = cpss_in(folder.path(), &["new", "fleet/v1.2"]);
    assert_eq!(output.stdout, "wrote fleet/v1.2.cpss\nTo run it: cpss run fleet/v1.2.cpss\n");
    assert_eq!(cpss_in(folder.path(), &["fmt", "--check", "fleet/v1.2.cpss"]).status, 0);
    let run = cpss_in(folder.path(), &["run", "fleet/v1.2.cpss", "--seed", "1", "--runs", "500", "--json"]);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    assert!((0.1..0.9).contains(&run.json()["queries"][0]["estimate"].as_f64().unwrap()));
}

#[test]
fn new_never_overwrites() {
    let folder = folder_with(&[("mine.cpss", MESSY.as_bytes())]);
    for (name, reason) in [("mine", "it exists"), ("mine.cpss", "it exists"), (".", "directory"), ("a/", "directory")] {
        let output = cpss_in(folder.path(), &["new", name]);
        assert!(output.status == 2 && output.stderr.contains(reason), "{name}: {}", output.stderr);
    }
    assert_eq!(text_of(&folder, "mine.cpss"), MESSY);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn completions_know_the_commands_and_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = cpss(&["completions", shell]).stdout;
        assert!(script.contains("fmt") && script.contains("max-steps"), "{shell}");
    }
}
