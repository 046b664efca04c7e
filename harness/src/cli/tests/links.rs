//! Every relative link of the manual leads to a file, and to a heading if it names one.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::page::{Page, repository};

fn links(page: &Page) -> impl Iterator<Item = String> {
    page.events().filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.into_string())
        }
        _ => None,
    })
}

/// The anchors that GitHub gives to the page's headings.
fn anchors(page: &Page) -> Vec<String> {
    let (mut anchors, mut text) = (Vec::new(), String::new());
    for event in page.events() {
        match event {
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Text(part) | Event::Code(part) => text += &part,
            Event::End(TagEnd::Heading(_)) => {
                text.retain(|it| it.is_alphanumeric() || " -_".contains(it));
                anchors.push(text.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

#[test]
fn every_relative_link_and_anchor_exists() {
    let mut broken = Vec::new();
    for page in Page::all() {
        for link in links(&page).filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = match file {
                "" => page.path.clone(),
                _ => page.path.with_file_name(file),
            };
            let has_anchor = |target| anchors(&Page::read(target)).contains(&anchor.into());
            if !(target.exists() && (anchor.is_empty() || has_anchor(target))) {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = Page::read(repository().join("README.md"));
    let linked = Vec::from_iter(links(&readme).map(|link| repository().join(link)));
    for Page { path, .. } in Page::all() {
        assert!(path == readme.path || linked.contains(&path), "{path:?}");
    }
}
