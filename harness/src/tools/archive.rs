//! Takes one file out of a tar.gz. No path in the archive is ever written to.

use std::fs::File;
use std::io;
use std::path::Path;

pub(super) async fn extract(archive: &Path, member: String, to: &Path) -> io::Result<()> {
    let (archive, mut to) = (File::open(archive)?, File::create(to)?);
    let copy = move || {
        let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(archive));
        for entry in archive.entries()? {
            let mut entry = entry?;
            if entry.header().entry_type().is_file() && entry.path()?.ends_with(&member) {
                return io::copy(&mut entry, &mut to).map(drop);
            }
        }
        Err(io::Error::other(format!("it holds no {member}")))
    };
    tokio::task::spawn_blocking(copy).await?
}
