//! Text in any encoding, and files written whole.

use crate::{BVH, FBX, assert_refused};
use sinew_rig::{Import, files};

const NAMES: [(&[u8], &str, &str); 2] =
    [(b"C\x9cur", "Cœur", "windows-1252"), (b"\x93\xaa\x83\x8a\x83\x7b\x83\x93", "頭リボン", "Shift_JIS")];

#[test]
fn names_in_legacy_encodings_arrive_whole_in_every_text_format() {
    let bvh: [&[u8]; 2] = [include_bytes!("samples/windows-1252.bvh"), include_bytes!("samples/shift-jis.bvh")];
    for ((raw, name, encoding), bvh) in NAMES.into_iter().zip(bvh) {
        let named = |text: &str| text.split('@').map(str::as_bytes).collect::<Vec<_>>().join(raw);
        let json = named(r#"{"asset":{"version":"2.0"},"nodes":[{"name":"@"}],"skins":[{"joints":[0]}]}"#);
        let length = (json.len() as u32).to_le_bytes();
        let glb = [&b"glTF\x02\0\0\0\0\0\0\0"[..], &length, b"JSON", &json].concat();
        for file in [bvh.to_vec(), json, glb, named(&FBX.replace("Model::Elbow", "Model::@"))] {
            let model = Import::new().read(&file).unwrap();
            assert!(model.skeleton.joint(name).is_ok(), "no {name} in {:?}", model.skeleton);
            assert!(model.warnings.iter().any(|warning| warning.contains(encoding)), "{:?}", model.warnings);
        }
    }
}

/// Appends a record of a binary FBX file. `inside` appends its children.
fn record(file: &mut Vec<u8>, name: &str, values: &[Vec<u8>], inside: impl Fn(&mut Vec<u8>)) {
    let start = file.len();
    file.extend([0, values.len(), values.concat().len()].iter().flat_map(|&n| (n as u32).to_le_bytes()));
    file.extend([&[name.len() as u8], name.as_bytes(), &values.concat()].concat());
    inside(file);
    file.extend([0; 13]);
    let end = file.len() as u32;
    file[start..start + 4].copy_from_slice(&end.to_le_bytes());
}

#[test]
fn names_in_legacy_encodings_arrive_whole_in_a_binary_fbx() {
    let text = |bytes: &[u8]| [b"S", &(bytes.len() as u32).to_le_bytes()[..], bytes].concat();
    let id = |id: u64| [b"L", &id.to_le_bytes()[..]].concat();
    for (raw, name, encoding) in NAMES {
        let mut file = b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0".to_vec();
        record(&mut file, "Objects", &[], |file| {
            record(file, "Model", &[id(7), text(&[raw, b"\0\x01Model"].concat()), text(b"LimbNode")], |_| {});
        });
        record(&mut file, "Connections", &[], |file| record(file, "C", &[text(b"OO"), id(7), id(0)], |_| {}));
        file.extend([0; 200]);
        let model = Import::new().read(&file).unwrap();
        assert!(model.skeleton.joint(name).is_ok(), "no {name} in {:?}", model.skeleton);
        assert!(matches!(&model.warnings[..], [only] if only.contains(encoding)), "{:?}", model.warnings);
    }
}

#[test]
fn an_error_that_the_encoding_may_have_caused_says_so() {
    // The second byte of Shift JIS's 表 is a backslash.
    let json = b"{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"name\":\"\x95\x5c\"}]}";
    assert_refused(json, "save it as UTF-8");
    let length = (json.len() as u32).to_le_bytes();
    assert_refused([&b"glTF\x02\0\0\0\0\0\0\0"[..], &length, b"JSON", json].concat(), "save it as UTF-8");
}

#[test]
fn text_that_cannot_be_trusted_names_its_encoding() {
    assert_refused(BVH.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), "UTF-16 without");
    let wide = format!("\u{feff}{BVH}").chars().flat_map(|c| u32::from(c).to_le_bytes()).collect::<Vec<_>>();
    assert_refused(wide, "UTF-32");
    assert!(files::decode_text(b"\xef\xbb\xbfC\x9cur").unwrap().warning.unwrap().contains("not valid"));
    for clean in ["", "plain", "Cœur 頭", "\u{feff}Cœur"] {
        let text = files::decode_text(clean.as_bytes()).unwrap();
        assert_eq!((&*text.content, text.warning), (clean.trim_start_matches('\u{feff}'), None));
    }
}

#[cfg(unix)]
#[test]
fn a_write_keeps_the_mode_follows_links_and_refuses_what_is_read_only() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [real, link, circle] = ["real", "link", "circle"].map(|name| folder.path().join(name));
    symlink("real", &link).unwrap();
    files::write(&link, "first").unwrap();
    fs::set_permissions(&real, Permissions::from_mode(0o600)).unwrap();
    files::write(&link, "second").unwrap();
    assert!(link.is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    fs::set_permissions(&real, Permissions::from_mode(0o444)).unwrap();
    assert!(files::write(&link, "third").unwrap_err().to_string().contains("read-only"));
    assert!(files::check_writable(&real).is_err());
    assert_eq!(fs::read_to_string(&real).unwrap(), "second");
    symlink("circle", &circle).unwrap();
    assert!(files::write(&circle, "").unwrap_err().to_string().contains("loop"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 3, "no temporary file stays behind");
}
