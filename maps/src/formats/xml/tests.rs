use super::XmlReader;
use crate::MapError;

/// Each child of the root as `line name id text`.
fn children(bytes: &[u8]) -> Result<Vec<String>, MapError> {
    let mut xml = XmlReader::new("a.xml", bytes)?;
    let mut found = Vec::new();
    while xml.next_child(1)? {
        let start = format!("{} {} {}", xml.line(), xml.name(), xml.attribute("id")?.unwrap_or_default());
        found.push(format!("{start} {}", xml.text()?));
    }
    Ok(found)
}

fn error(text: &str) -> String {
    children(text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn gives_local_names_and_unescaped_text() {
    let text = "<r>\n<g:a xmlns:id='no' uid='no' g:id='&lt;1'> x &amp; <b>y</b><![CDATA[<]]>&#228; </g:a>\r\n<c/></r>";
    assert_eq!(children(text.as_bytes()).unwrap(), ["2 a <1 x & y<ä", "3 c  "]);
}

#[test]
fn skips_what_is_not_asked_for() {
    let mut xml = XmlReader::new("a.xml", &b"<r><a><b><c/></b><d/></a><e>t<f/></e></r>"[..]).unwrap();
    assert!(xml.next_child(1).unwrap() && xml.next_descendant(2).unwrap());
    assert_eq!((xml.name(), xml.depth()), ("b", 3));
    assert!(xml.next_child(1).unwrap());
    assert_eq!(xml.text_or_child().unwrap(), ("t", true));
    assert!(!xml.next_child(1).unwrap() && !xml.next_child(1).unwrap());
}

#[test]
fn decodes_by_mark_or_declaration() {
    let text = |encoding: &str| format!("<?xml version='1.0' encoding='{encoding}'?><r><a>ß</a></r>");
    let marked = format!("\u{feff}{}", text("UTF-16"));
    let files: [Vec<u8>; 6] = [
        text("ISO-8859-1").chars().map(|c| c as u8).collect(),
        text("UTF-16").into(),
        text("UTF-16").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
    ];
    for file in files {
        assert_eq!(children(&file).unwrap(), ["1 a  ß"]);
    }
    assert_eq!(error(&text("runes")), "a.xml:1: the encoding `runes` is unknown");
    assert_eq!(children(b"<r>\n<a>\xdf</a></r>").unwrap_err().to_string(), "a.xml:2: the text is not valid UTF-8");
}

#[test]
fn reports_faults_with_their_line() {
    assert!(error("<r>\n<a>\n</b></r>").starts_with("a.xml:3: malformed XML"));
    assert!(error("<r>\n<a id=1/></r>").starts_with("a.xml:2: malformed XML"));
    assert!(error("<r/>\n<r/>").starts_with("a.xml:2: the element `r` follows"));
    assert!(error("<!DOCTYPE r [<!ENTITY e 'x'>]>\n<r><a>&e;</a></r>").starts_with("a.xml:2: `&e;` is not"));
    assert!(error(&"<a>".repeat(100_000)).contains("nested more than"));
    let long = format!("<r>{}<a", "<a/>\n".repeat(50_000));
    assert!(error(&long).starts_with("a.xml:50001: the file is cut off"));
}

#[test]
fn no_cut_goes_unnoticed() {
    let text = "<?xml version='1.0'?><!-- c --><r><a id='1'>x&amp;<![CDATA[y]]></a><b/></r>";
    assert!((0..text.len()).all(|end| children(&text.as_bytes()[..end]).is_err()));
}
