//! Each watch holds a connection, and a cluster can serve more kinds than a shell allows open files.

use nix::sys::resource::{Resource, getrlimit, rlim_t, setrlimit};

/// macOS refuses more than 10,240, even where the hard limit reads as none.
const WANTED: rlim_t = if cfg!(target_os = "macos") {
    10_240
} else {
    65_536
};

/// If the system refuses, a walk of few kinds still works, and one of many says what it lacks.
pub fn raise_limit() {
    if let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, raised(soft, hard, WANTED), hard);
    }
}

fn raised(soft: rlim_t, hard: rlim_t, wanted: rlim_t) -> rlim_t {
    wanted.min(hard).max(soft)
}

#[cfg(test)]
mod tests {
    use nix::sys::resource::RLIM_INFINITY;

    use super::raised;

    #[test]
    fn the_limit_rises_within_the_hard_one_and_never_falls() {
        assert_eq!(raised(256, RLIM_INFINITY, 10_240), 10_240);
        assert_eq!(raised(1024, 4096, 10_240), 4096);
        assert_eq!(raised(100_000, 100_000, 10_240), 100_000);
    }
}
