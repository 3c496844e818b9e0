//! Asks the real ResourceManager, through `scripts/hadoop`.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use super::case::{Case, Verdict};

/// Writes the cases to `recording`, each with this release's verdict.
pub fn record(cases: &[Case], release: &str, recording: &Path) {
    let (questions, answers) = (recording.with_extension("questions"), recording.with_extension("answers"));
    write_lines(&questions, cases);
    let status = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/hadoop"))
        .args([release, "judge"])
        .stdin(File::open(&questions).unwrap())
        .stdout(File::create(&answers).unwrap())
        .status()
        .unwrap();
    assert!(status.success(), "the judge failed: its verdicts so far are in {}", answers.display());
    let verdicts = std::fs::read_to_string(&answers).unwrap();
    assert_eq!(verdicts.lines().count(), cases.len());
    let answered = cases.iter().zip(verdicts.lines()).map(|(case, line)| {
        let verdict: Verdict = serde_json::from_str(line).unwrap();
        Case { verdicts: [(release.to_owned(), verdict)].into(), ..case.clone() }
    });
    write_lines(recording, &answered.collect::<Vec<_>>());
    for scratch in [questions, answers] {
        std::fs::remove_file(scratch).unwrap();
    }
}

fn write_lines(path: &Path, cases: &[Case]) {
    let mut file = File::create(path).unwrap();
    for case in cases {
        writeln!(file, "{}", serde_json::to_string(case).unwrap()).unwrap();
    }
}
