/// Whether `table`, which has spaces between its words, has `word`.
pub fn is_among(word: &str, table: &str) -> bool {
    table.as_bytes().split(|&byte| byte == b' ').any(|known| known == word.as_bytes())
}
