//! Runs the examples in the source's doc comments, so that each rule stands beside an input that shows it.
//!
//! An `example` block holds one or more examples. Each has optional `lenient:` and `schema:` lines, the lines of the
//! input, and a last line with `=>` and then the JSON that comes back, or the word `refused`.

use std::fs;
use std::path::{Path, PathBuf};

use llmend::internals::repair::{Options, repair};
use llmend::internals::schema::Schema;
use serde_json::Value;

struct Example {
    /// The file and line.
    place: String,
    lenient: Vec<String>,
    schema: String,
    input: String,
    /// `None` for a refusal.
    expected: Option<Value>,
}

fn source_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { source_files(&path) } else { vec![path] }).collect()
}

fn examples_in(path: &Path) -> Vec<Example> {
    let source = fs::read_to_string(path).unwrap();
    let (mut examples, mut is_in_block, mut schema, mut input) = (Vec::new(), false, "true", Vec::new());
    let mut lenient = Vec::new();
    for (index, line) in source.lines().enumerate() {
        let place = format!("{}:{}", path.display(), index + 1);
        let Some(comment) = line.trim_start().strip_prefix("///") else {
            assert!(!is_in_block, "{place}: an example has no `=>` line");
            continue;
        };
        let line = comment.strip_prefix(' ').unwrap_or(comment);
        if !is_in_block {
            is_in_block = line.starts_with("```") && line.ends_with("example");
        } else if input.is_empty() && matches!(line, "```" | "````") {
            is_in_block = false;
        } else if let Some(given) = line.strip_prefix("schema: ") {
            schema = given;
        } else if let Some(kinds) = line.strip_prefix("lenient: ") {
            lenient = kinds.split(' ').map(str::to_owned).collect();
        } else if let Some(result) = line.strip_prefix("=> ") {
            let expected = (result != "refused").then(|| serde_json::from_str(result).expect(&place));
            let lenient = std::mem::take(&mut lenient);
            examples.push(Example { place, lenient, schema: schema.to_owned(), input: input.join("\n"), expected });
            (schema, input) = ("true", Vec::new());
        } else {
            input.push(line);
        }
    }
    examples
}

#[test]
fn each_rule_does_what_its_example_shows() {
    let examples: Vec<_> = source_files(Path::new("src")).iter().flat_map(|path| examples_in(path)).collect();
    assert!(!examples.is_empty(), "no example was found");
    let mut faults = Vec::new();
    for Example { place, lenient, schema, input, expected } in examples {
        let schema = match Schema::new(&schema) {
            // Without that feature, there is no validator for what the shapes do not hold.
            Err(_) if cfg!(not(feature = "full")) => continue,
            schema => schema.expect(&place),
        };
        let options = Options { lenient: lenient.into(), ..Options::default() };
        let outcome = repair(&input, &schema, &options);
        let json = outcome.json().filter(|_| outcome.failure.is_none());
        if json.as_deref().map(|json| serde_json::from_str::<Value>(json).unwrap()) != expected {
            faults.push(format!("{place}: {input}\n  gave {}", json.as_deref().unwrap_or("a refusal")));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
