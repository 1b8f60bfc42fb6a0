/// Whether `word` is in `table`, a list of words separated by spaces.
pub fn is_among(word: &str, table: &str) -> bool {
    table.as_bytes().split(|&byte| byte == b' ').any(|known| known == word.as_bytes())
}
