//! SHA-256 checksums: of a file, and as releases publish them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

/// In lower-case hex.
pub fn sha256_file(path: &Path) -> io::Result<String> {
    let (mut file, mut hash, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 64 << 10]);
    while let count @ 1.. = file.read(&mut buffer)? {
        hash.update(&buffer[..count]);
    }
    Ok(hex::encode(hash.finalize()))
}

/// The sum for the file `name`, from a bare sum or from the lines that `sha256sum` prints.
pub(super) fn published(text: &str, name: &str) -> Option<String> {
    text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        let sum = words.next()?;
        let is_sum = sum.len() == 64 && sum.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_ours = match words.next() {
            Some(file) => Path::new(file.trim_start_matches('*')).ends_with(name),
            None => text.trim() == sum,
        };
        (is_sum && is_ours).then(|| sum.to_ascii_lowercase())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_sum_of_the_named_file_is_taken() {
        let (a, b) = ("a".repeat(64), "b".repeat(64));
        assert_eq!(published(&a.to_uppercase(), "x"), Some(a.clone()));
        let list = format!("{a}  prefix-x.tar.gz\r\n{b} *./x.tar.gz\r\n");
        assert_eq!(published(&list, "x.tar.gz"), Some(b.clone()));
        assert_eq!(published(&list, "y.tar.gz"), None);
        assert_eq!(published(&format!("{a}\n{b}\n"), "x"), None);
        assert_eq!(published("<html>Sign in</html>", "x"), None);
    }
}
