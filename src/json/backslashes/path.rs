//! Windows paths, in which `\temp` and `\new` are folders.

use std::ops::Range;

use super::validity::{escapes, has_invalid_escape, is_invalid};
use crate::words::is_among;

/// Folders whose names start like an escape, and are common at the root of a drive.
const COMMON_FOLDERS: &str = "new news node nodejs notes nginx repo repos report reports release releases resources \
    results root run temp templates test tests tmp tools training";

/// The paths in `content` that have unescaped backslashes.
pub fn find(content: &str, has_invalid_escape: bool, follows_paths: bool) -> Vec<Range<usize>> {
    if is_driveless_path(content, follows_paths) {
        return std::iter::once(0..content.len()).collect();
    }
    let mut paths = Vec::<Range<usize>>::new();
    let mut searched_to = 0;
    for (colon, _) in content.match_indices(":\\") {
        let Some(drive) = colon.checked_sub(1).filter(|&drive| drive >= searched_to && is_drive(content, drive)) else {
            continue;
        };
        let path = drive..end_of_path(content, drive);
        searched_to = path.end;
        let is_expected = drive == 0 && (has_invalid_escape || (follows_paths && path.end == content.len()));
        if path.len() > 2 && (is_expected || is_plainly_a_path(content, &path)) {
            paths.push(path);
        }
    }
    paths
}

/// Whether the backslash at `at` is one of the separators of `path`, and not escaped.
///
/// ```example
/// ["\\office\scans\may", "C:\\Users\bob"]
/// => ["\\\\office\\scans\\may", "C:\\Users\\bob"]
/// ```
pub fn is_separator(content: &str, path: &Range<usize>, at: usize) -> bool {
    let names_server = at == path.start && !content[path.clone()].trim_start_matches('\\').contains("\\\\");
    names_server || !content[at + 1..].starts_with('\\')
}

/// Whether the backslash that ends `content` is a path's, rather than the escape of the quote after it.
pub fn ends_in_path_separator(content: &str) -> bool {
    let has_drive = content.get(1..3) == Some(":\\") && is_drive(content, 0) && !content.contains("\\\\");
    let is_path = (has_drive && end_of_path(content, 0) == content.len()) || is_driveless_path(content, false);
    is_path && (has_drive || content.strip_suffix('\\').is_some_and(has_invalid_escape))
}

/// Whether the byte at `letter` can be a drive letter. The `y` in `for x in y:\n` is not one.
fn is_drive(content: &str, letter: usize) -> bool {
    let bytes = content.as_bytes();
    let starts_word = match &bytes[..letter] {
        [.., b'\\', b'n' | b't'] | [] => true,
        [.., previous] => !previous.is_ascii_alphanumeric() && !b"_\\.".contains(previous),
    };
    let is_capital = bytes[letter].is_ascii_uppercase() || letter == 0 || is_invalid(content, letter + 2);
    bytes[letter].is_ascii_alphabetic() && starts_word && is_capital
}

/// Whether `escape` is a real line break or tab: `\n`, `\r` or `\t` with no lower-case letter after it.
fn is_layout(escape: &[u8]) -> bool {
    matches!(escape, [b'\\', b'n' | b't' | b'r', rest @ ..] if !rest.first().is_some_and(u8::is_ascii_lowercase))
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || "_-.~%$() *&+@#".contains(c)
}

fn has_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.ends_with('\\')
            && (1..=5).contains(&extension.len())
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

/// Finds the end of the path at `drive`. Folder names may hold a few spaces. A file name or a sentence's end stops it.
///
/// ```example
/// ["Saved C:\temp\new folder\run.log\nnext", "copy D:\a\b E:\temp\x"]
/// => ["Saved C:\\temp\\new folder\\run.log\nnext", "copy D:\\a\\b E:\\temp\\x"]
/// ```
fn end_of_path(content: &str, drive: usize) -> usize {
    let mut at = drive + 2;
    while content[at..].starts_with('\\') && !is_layout(&content.as_bytes()[at..]) {
        let rest = content[at + 1..].strip_prefix('\\').unwrap_or(&content[at + 1..]);
        if content[at + 1..].starts_with(['"', '\'', '/']) {
            break;
        }
        let name = &rest[..rest.find(|c| !is_name_char(c)).unwrap_or(rest.len())];
        at = content.len() - rest.len();
        let is_file = has_extension(name) && !name.ends_with(|c: char| c.is_ascii_digit()) && !name.starts_with('.');
        let is_before_line = rest[name.len()..].starts_with("\\n");
        let is_sentence = name.ends_with(['.', ' ']) && name != ".." || name.matches(' ').count() > 3;
        if is_sentence || (is_file && is_before_line) || !rest[name.len()..].starts_with('\\') {
            return at + name.find(' ').unwrap_or(name.len());
        }
        at += name.len();
    }
    at
}

/// Whether the text after a drive letter can only be a path. After `Option C:`, a line break is more likely.
///
/// ```example
/// ["C:\temp\new", "del D:\build", "Option C:\nrent it", "A:\tyes\nB:\tno", "Exhibit D:\ninvoice.pdf"]
/// => ["C:\\temp\\new", "del D:\\build", "Option C:\nrent it", "A:\tyes\nB:\tno", "Exhibit D:\ninvoice.pdf"]
/// ```
fn is_plainly_a_path(content: &str, path: &Range<usize>) -> bool {
    let folders = &content[path.start + 2..path.end];
    if escapes(folders).any(|at| is_invalid(folders, at) || folders[at + 1..].starts_with(['b', 'f'])) {
        return true;
    }
    let mut names = folders.split('\\').skip(1);
    let first = names.next().unwrap_or_default();
    let is_common = is_among(first.split('.').next().unwrap_or(first), COMMON_FOLDERS);
    let has_mixed_initials = names.any(|name| name.get(..1) != first.get(..1) || !name.starts_with(['n', 't']));
    let earlier_word = content[..path.start].strip_suffix(' ').and_then(|before| before.rsplit(' ').next());
    let is_titled = earlier_word.is_some_and(|word| word.starts_with(char::is_uppercase)) && !is_common;
    let is_label =
        b"ABQ".contains(&content.as_bytes()[path.start]) || is_titled || content[path.end..].starts_with(':');
    let is_whole = path.len() == content.len() && !folders.contains(' ');
    let is_likely = is_common || has_extension(folders) || (has_mixed_initials && !folders.contains(' '));
    !folders.contains("\\\\") && !is_label && (is_likely || (is_whole && first.starts_with('r')))
}

/// Whether the whole of `content` is a path with no drive letter.
///
/// ```example
/// ["one\ntwo.txt", "src\utils\new.ts", "%APPDATA%\Code\logs", "lib\test.js", ".\build"]
/// => ["one\ntwo.txt", "src\\utils\\new.ts", "%APPDATA%\\Code\\logs", "lib\\test.js", ".\\build"]
/// ```
fn is_driveless_path(content: &str, follows_paths: bool) -> bool {
    let has_lines = || escapes(content).any(|at| is_layout(&content.as_bytes()[at..]));
    if !content.chars().all(|c| c == '\\' || (is_name_char(c) && !"*&+@#".contains(c))) || has_lines() {
        return false;
    }
    // `\_` and `\$` are Markdown escapes, and `\d` belongs to a regular expression. None of them starts a folder name.
    let is_name = |part: &str| part.len() > 1 && part.starts_with(char::is_alphanumeric);
    let has_plain_folder = escapes(content).any(|at| is_invalid(content, at) && is_name(&content[at + 1..]));
    let is_rooted = [".\\", "..\\", "~\\", "%", "HK"].iter().any(|root| content.starts_with(root))
        || (content.starts_with("\\\\") && !content.contains(" \\"));
    let is_nested =
        !content.contains([' ', '(']) && content.split('\\').all(is_name) && content.split('\\').count() > 2;
    let names_file = has_extension(content) && !content.contains(" \\");
    // A list of file names separated by `\n` or `\t` has several extensions, and no `\b`, `\f` or `\r`.
    let has_odd_control = escapes(content).any(|at| content[at + 1..].starts_with(['b', 'f', 'r']));
    let is_one_file = names_file && content.trim_start_matches('.').matches('.').count() == 1;
    let is_unescaped = !content.trim_start_matches('\\').contains("\\\\") && !content.contains(' ');
    (is_rooted && has_invalid_escape(content))
        || (is_unescaped && has_odd_control && (is_rooted || is_one_file))
        || (has_plain_folder && (names_file || is_nested || content.ends_with('\\')))
        || (follows_paths && names_file && !content.contains(' '))
}
