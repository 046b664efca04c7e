//! The list of cases is complete.

use crate::findings::cases::{HANGING_ON_KIND, ON_KIND, ON_LOCAL};
use crate::findings::gitops::BREAKS;
use crate::support::in_repository;

#[test]
fn every_folder_is_a_case() {
    let folders = ["cases", "gitops"].map(|it| in_repository("tests/findings").join(it));
    let folders = folders
        .iter()
        .flat_map(|it| it.read_dir().unwrap())
        .map(Result::unwrap);
    let mut names = Vec::from_iter(
        folders
            .filter(|it| it.path().is_dir())
            .map(|it| it.file_name().into_string().unwrap()),
    );
    names.retain(|name| {
        ON_LOCAL
            .iter()
            .chain(ON_KIND)
            .chain(HANGING_ON_KIND)
            .chain(BREAKS)
            .all(|case| case.name != name)
    });
    assert_eq!(names, [""; 0]);
}
