use crate::xml::{Document, decode, encode};

const BODY: &str = "<c><property><name>k</name><value>zoë</value></property></c>";

fn declared(encoding: &str) -> String {
    format!("<?xml version='1.0' encoding='{encoding}'?>{BODY}")
}

#[test]
fn every_encoding_reads_the_same_and_is_saved_as_it_came() {
    let utf16 =
        |text: String, unit: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect();
    let latin1 = |text: String| text.chars().map(|c| c as u8).collect();
    let files: [Vec<u8>; 7] = [
        BODY.into(),
        format!("\u{feff}{}", declared("UTF-8")).into(),
        latin1(declared("ISO-8859-1") + "<!-- \u{80} -->"),
        latin1(declared("windows-1252")),
        utf16(declared("UTF-16"), u16::to_le_bytes),
        utf16(declared("UTF-16"), u16::to_be_bytes),
        utf16(BODY.into(), u16::to_be_bytes),
    ];
    for bytes in files {
        let document = Document::parse(&decode(&bytes).unwrap()).unwrap();
        assert_eq!(document.get("k"), Some("zoë"));
        assert_eq!(encode(document.text(), &bytes).unwrap(), bytes);
        let saved = encode(document.set("k", " 研究€").unwrap().text(), &bytes).unwrap();
        assert_eq!(Document::parse(&decode(&saved).unwrap()).unwrap().get("k"), Some(" 研究€"));
    }
}

#[test]
fn what_does_not_fit_the_encoding_is_located() {
    let error = Document::parse(&decode(b"<c>\n<!-- caf\xe9 -->\n</c>").unwrap()).unwrap_err();
    assert!(error.line == 2 && error.message.contains("encoding"), "{error}");
    let error = encode(&(declared("ISO-8859-1") + "\n<!-- € -->"), &[]).unwrap_err();
    assert!(error.line == 2 && error.message.contains("&#8364;"), "{error}");
    assert!(decode(declared("KLINGON").as_bytes()).unwrap_err().message.contains("KLINGON"));
}
