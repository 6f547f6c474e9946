//! The shape of the source: no folder imports one that imports it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

type Imports = BTreeMap<String, BTreeSet<String>>;

/// The names that follow `crate::` in a text, and those that lead each entry of a list in braces there.
fn roots(text: &str) -> Vec<String> {
    let word =
        |text: &str| text.trim_start().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect::<String>();
    let mut names: Vec<String> = Vec::new();
    for rest in text.split("crate::").skip(1) {
        let mut depth: u32 = 0;
        for (at, letter) in rest.char_indices() {
            depth = depth + u32::from(letter == '{') - u32::from(letter == '}');
            match (depth, letter) {
                (0, _) => break,
                (1, '{' | ',') => names.push(word(&rest[at + 1..])),
                _ => {}
            }
        }
        names.push(word(rest));
    }
    names.retain(|name| !name.is_empty());
    names
}

/// `depth` is the number of modules between the file and the crate's root.
fn read(path: &Path, depth: usize, names: &mut BTreeSet<String>) {
    if path.is_dir() {
        return path.read_dir().unwrap().for_each(|entry| read(&entry.unwrap().path(), depth + 1, names));
    }
    let depth: usize = depth - usize::from(path.ends_with("mod.rs"));
    // The soak lends its harness to other folders' tests, and is no part of the program.
    if path.extension().is_some_and(|extension| extension == "rs") && !path.ends_with("tests.rs") {
        let text: String = std::fs::read_to_string(path).unwrap();
        names.extend(roots(&text.replace(&format!("\nuse {}", "super::".repeat(depth)), "\nuse crate::")));
    }
}

/// A chain of imports that ends where it has been before.
fn cycle(imports: &Imports, chain: &[&str]) -> Option<String> {
    let last: &str = chain[chain.len() - 1];
    imports[last].iter().filter(|next| *next != last).find_map(|next| {
        let longer: Vec<&str> = [chain, &[next.as_str()]].concat();
        if chain.contains(&next.as_str()) { Some(longer.join(" -> ")) } else { cycle(imports, &longer) }
    })
}

#[test]
fn no_folder_imports_one_that_imports_it() {
    let mut imports: Imports = Imports::new();
    for path in Path::new(env!("CARGO_MANIFEST_DIR")).join("src").read_dir().unwrap().map(|entry| entry.unwrap().path())
    {
        let name: String = path.file_stem().unwrap().to_str().unwrap().into();
        if name != "lib" && name != "main" {
            read(&path, 1, imports.entry(name).or_default());
        }
    }
    imports.values_mut().for_each(|names| names.retain(|name| name != "Error" && name != "TICK"));
    for (folder, name) in imports.iter().flat_map(|(folder, names)| names.iter().map(move |name| (folder, name))) {
        assert!(imports.contains_key(name), "`{folder}` takes `{name}` from the root, which hides where it comes from");
    }
    assert!(imports["duel"].contains("sim") && imports["cli"].contains("duel"), "{imports:?}");
    assert_eq!(imports.keys().find_map(|folder| cycle(&imports, &[folder])), None);

    imports.get_mut("sim").unwrap().insert("cli".into());
    assert!(cycle(&imports, &["sim"]).is_some());
}
