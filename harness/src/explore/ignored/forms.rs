//! The kinds as which a chart can run the same pods, such as a Deployment or a StatefulSet.

use std::collections::BTreeSet;

use regex::regex;

use crate::explore::model::Model;
use crate::explore::plan::Solver;
use crate::explore::reader::{File, Site};
use crate::explore::values::{Configuration, Key};

#[derive(Clone)]
pub struct Form<'a> {
    pub kind: String,
    pub site: &'a Site,
    /// Those that its template reads.
    pub keys: BTreeSet<&'a Key>,
}

/// Each pair comes in both orders.
pub fn twin_forms<'a>(solver: &Solver<'a>) -> Vec<[Form<'a>; 2]> {
    let forms = forms(solver.model);
    let pairs = forms
        .iter()
        .flat_map(|own| forms.iter().map(move |other| [own, other]));
    let twins = pairs.filter(|[own, other]| are_twins(own, other, solver));
    twins.map(|it| it.map(Form::clone)).collect()
}

fn forms<'a>(model: &'a Model) -> Vec<Form<'a>> {
    let keys_of = |file: File| {
        let uses = model.reading.uses.iter();
        uses.filter(|it| it.1.iter().any(|it| it.site.file == file))
            .map(|it| it.0)
            .collect()
    };
    let form = |site: &'a Site| {
        let (file, templates) = (site.file, &model.charts.templates);
        let text = model
            .charts
            .text(&Some(&templates[file]).filter(|it| it.chart == 0)?.path);
        let kind = regex!(r"(?m)^kind: (\w+)").captures(&text)?;
        ["Deployment", "StatefulSet", "DaemonSet"]
            .contains(&&kind[1])
            .then_some(())?;
        Some(Form {
            kind: kind[1].to_owned(),
            site,
            keys: keys_of(file),
        })
    };
    let by_file = model.reading.objects.chunk_by(|a, b| a.file == b.file);
    by_file.filter_map(|it| form(&it[0])).collect()
}

/// They read mostly the same keys, and values choose between them.
fn are_twins(own: &Form, other: &Form, solver: &Solver) -> bool {
    let both = own.site.guard.and(&other.site.guard);
    let has_own_switch = |form: &Form| {
        let mut switches = form.site.guard.keys().flat_map(Key::names);
        switches.any(|it| it.eq_ignore_ascii_case(&form.kind))
    };
    own.kind != other.kind
        && own.keys.intersection(&other.keys).count() * 3 >= own.keys.union(&other.keys).count() * 2
        && (has_own_switch(own) && has_own_switch(other)
            || solver.solve(&both, &Configuration::default()).is_none())
}
